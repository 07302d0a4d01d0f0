"""The structures of the curvature matrix (thesis section 3.1.2), one per file."""

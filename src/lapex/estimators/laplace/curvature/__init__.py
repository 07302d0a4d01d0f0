"""The shapes that the curvature may take (thesis section 3.1.2), one to a file."""

"""Measures of novelty (thesis section 4.3.2), one per file."""

"""The Laplace approximation (thesis section 3.1)."""

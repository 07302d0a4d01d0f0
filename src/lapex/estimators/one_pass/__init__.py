"""Classifiers whose uncertainty takes one forward pass."""

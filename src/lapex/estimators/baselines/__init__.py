"""Simple models from scikit-learn, which a network has to beat to be worth its cost."""

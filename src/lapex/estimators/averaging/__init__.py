"""Methods built on the iterates of a constant learning rate."""

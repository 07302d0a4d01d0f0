"""The two-headed MLP with a leading member axis, and its training loop."""

"""Active learning: which rows of a pool to label next, so that a regression learns fastest."""

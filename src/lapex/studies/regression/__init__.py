"""Chapter 3 of the thesis: regression on simulated data and on Boston housing."""

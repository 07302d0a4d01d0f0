"""Sparsification curves on the simulated data."""

from lapex.reporting.curves import regression_curves

draw = regression_curves

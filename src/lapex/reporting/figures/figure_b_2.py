"""Sparsification curves on Boston."""

from lapex.reporting.curves import regression_curves

draw = regression_curves

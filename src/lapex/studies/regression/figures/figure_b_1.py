from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.report import sparsification

TITLE = "Sparsification on the simulated data"
CAPTION = sparsification.CAPTION
READS = largest_scale(runs_of(["simulated"], "predictions"))

draw = sparsification.regression_curves

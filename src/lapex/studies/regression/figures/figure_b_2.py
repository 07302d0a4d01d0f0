from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.report import sparsification

TITLE = "Sparsification on Boston"
CAPTION = sparsification.CAPTION
READS = largest_scale(runs_of(["boston"], "predictions"))

draw = sparsification.regression_curves

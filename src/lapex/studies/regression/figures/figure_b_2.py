from lapex.pipeline.inputs import largest_scale, runs_of
from lapex.reporting.sparsification import regression_curves

TITLE = "Sparsification on Boston"
CAPTION = (
    "Means over seeds. The shaded gap is the AUSE: the smaller it is, the better a method's "
    "uncertainty ranks its errors."
)
READS = largest_scale(runs_of(["boston"], "predictions"))

draw = regression_curves

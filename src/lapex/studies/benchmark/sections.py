"""The benchmark's section of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "speed",
        "Must linearised Laplace be slow?",
        Part.OURS,
        introduction=[
            "The thesis found linearised Laplace too slow beyond MountainCar, and left a faster "
            "way for future work. Its library, laplace-torch, differentiates a prediction by every "
            "weight and then keeps the subnetwork's. lapex computes just those derivatives. We "
            "count a prediction's cost in passes through the ensemble, which is what Laplace "
            "competes with.",
        ],
        claims_on=["benchmark"],
        lists_timings=True,
    ),
]

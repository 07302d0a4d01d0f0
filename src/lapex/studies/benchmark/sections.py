"""The benchmark's section of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "speed",
        "Must linearised Laplace be slow?",
        Part.OURS,
        introduction=[
            "The thesis ran linearised Laplace on MountainCar only, since it is slow, and left a "
            "faster way for future work. Its library, laplace-torch, differentiates a prediction "
            "by every weight and then keeps the subnetwork's. lapex computes just those "
            "derivatives. We count a prediction's cost in passes through the ensemble, which is "
            "what Laplace competes with. The thesis's ensemble has 32 members, and its subnetwork "
            "1,000 weights. The costs below are for lapex's own networks, and the measurements "
            "also have those for a user's torch module.",
            "The thesis gives no timing, so we call a prediction too slow if it costs more than "
            "two passes.",
        ],
        claims_on=["benchmark"],
        lists_timings=True,
    ),
]

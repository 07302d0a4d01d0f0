"""Active learning's section of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "active-learning",
        "Does a network learn more from rows that it chooses?",
        Part.OURS,
        introduction=[
            "The thesis leaves this for future work. A network learns from a few labelled rows, "
            "chooses a batch of a pool to label, and is trained again. The batch is random, or has "
            "the rows of largest variance, or is what lapex's select returns: the rows whose "
            "labels together would most reduce the pool's variance. The networks are small and the "
            "labels few, and a ranking here needn't hold beyond that.",
        ],
        lead="figure_s_21",
        folded="table_s_4 figure_s_17",
    ),
]

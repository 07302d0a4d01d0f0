"""The survey's sections of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "field",
        "A survey of other methods",
        Part.APPENDIX,
        introduction=[
            "The survey sets Laplace beside the methods of Son Nguyen's slides, Uncertainty in "
            "Deep Learning & The case of Bayesian Deep Learning. It adds a classification problem, "
            "MNIST's digits at 14×14. No network trains on an 8 or a 9, so those serve as "
            "unfamiliar inputs. On the digits, full Laplace has Kronecker factors. The survey's "
            "page of the docs explains each method's name.",
            "The networks are small, and a ranking here needn't hold for large ones. The survey "
            "has its own recipe and trains on fewer rows, so its NLLs can't be set beside chapter "
            "3's.",
        ],
        lead="figure_s_4",
        folded="survey figure_s_5 figure_s_6 figure_s_7 figure_s_8 figure_s_9 figure_s_10",
    ),
    Section(
        "experiments",
        "The claims of the survey's slides",
        Part.APPENDIX,
        introduction=[
            "The slides report results on large image classifiers. Here the networks have at most "
            "45,000 weights and train on 2,000 digits, so a verdict says whether a claim carries "
            "over to that size. It doesn't show that the original result is right or wrong. Most "
            "of these tests were written after earlier runs of three of the seeds had been seen.",
        ],
        folded="figure_s_22 table_s_6 table_s_13 figure_s_11 figure_s_12 figure_s_13 "
        "figure_s_14 figure_s_15 figure_s_16 table_s_7",
        claims_on=[
            "digits",
            "diversity",
            "ensemble_size",
            "connectivity",
            "width",
            "blends",
            "architectures",
        ],
    ),
]

"""Chapter 3's sections of the report."""

from lapex.pipeline.study import Part, Section

SECTIONS = [
    Section(
        "laplace",
        "The Laplace approximation",
        Part.THESIS,
        introduction=[
            "Training finds the one set of weights that is most probable, given the data and a "
            "prior belief that weights are small. It is called the maximum a posteriori estimate, "
            "and the tables call that plain network MAP. Other weights nearby would fit almost as "
            "well. Laplace's method describes them by a Gaussian, whose width in each direction "
            "comes from the curvature of the loss.",
            "There are two ways to turn that Gaussian into error bars. The linearised way treats "
            "the network as linear in its weights, which gives the variance of a prediction in "
            "closed form. The sampled way, which the tables call Laplace MC, draws weights from "
            "the Gaussian and runs the network with each. The full curvature is too large for most "
            "networks, so the Gaussian often covers only the last layer, or a subnetwork of the "
            "largest weights.",
        ],
        shown="figure_3_1 figure_3_2",
        folded="figure_s_18 table_s_5",
    ),
    Section(
        "regression",
        "Chapter 3: regression",
        Part.THESIS,
        introduction=[
            "The thesis tries six methods on two data sets: a simulated curve with gaps in its "
            "training data, and the prices of houses in Boston. Three are linearised Laplace, over "
            "all the weights, the last layer or a subnetwork. The others are the plain network, "
            "the deep ensemble and MC dropout, which switches units off at random and takes the "
            "spread of its predictions.",
            "The main score is the negative log-likelihood (NLL), whose unit is the nat. The RMSE "
            "is the root mean squared error. The AUSE says how badly a method's uncertainty ranks "
            "its errors. The coverage is the share of test points inside their 95% intervals. We "
            "use the thesis's own splits of the data, and test its claims on fresh random splits "
            "too. Most settings are from its author's notebooks. In those, dropout trains without "
            "a prior, which seems to be a slip.",
        ],
        lead="figure_s_24",
        shown="table_3_1 figure_3_4 figure_3_5 figure_3_6",
        folded="figure_b_1 figure_b_2 figure_s_1",
        claims_on=["simulated", "boston", "simulated_resampled", "boston_resampled"],
    ),
    Section(
        "choice",
        "Which method should you use for regression?",
        Part.OURS,
        introduction=[
            "The thesis compares the methods on one split of each data set. Here every run has its "
            "own split. Boston is run with the thesis's recipe, and again with lapex's default "
            "one. That has a larger network, and uses cross-validation to stop the training and "
            "correct the variance. It runs on the standard benchmark's splits, which have more "
            "training rows. The trivial baseline is a constant Gaussian, which has the mean and "
            "variance of the training targets whatever the input.",
        ],
        lead="figure_s_19",
        folded="table_s_1",
    ),
]

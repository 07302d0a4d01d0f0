"""Whether a colder posterior, or a wider prior, predicts better (Wenzel et al. 2020)."""

from lapex.studies.survey.experiments.base import ExperimentSetup, Measurements

VALUES = {"temperature": (0.01, 0.1, 1, 3), "prior_scale": (0.1, 0.3, 1, 3)}
COMPARED = ("laplace_full", "sghmc", "mean_field_vi")


def run(setup: ExperimentSetup) -> Measurements:
    found: Measurements = dict(VALUES)
    for option, values in VALUES.items():
        for method in COMPARED:
            models = (setup.fit(method, curvature="kronecker", **{option: v}) for v in values)
            scores = [setup.scores(m.predict(setup.x_test).probabilities) for m in models]
            for metric in ("nll", "ece"):
                found[f"{option}.{metric}.{method}"] = [score[metric] for score in scores]
    return found

"""Figure 3.2's data: the three shapes of curvature, for a small network on the simulated data."""

import torch

from lapex import records
from lapex.estimators.laplace.posterior import SHAPES, Posterior
from lapex.estimators.laplace.subset import Subset
from lapex.estimators.point import Point
from lapex.jobs import hardware
from lapex.jobs.harness import Job
from lapex.jobs.provenance import Provenance
from lapex.loops import Loops
from lapex.runtime import Runtime
from lapex.settings.estimator import EstimatorSettings

HIDDEN = (5, 5)
"""Few enough weights to see each entry."""


def illustrate(job: Job) -> None:
    hardware.use_cpu(job.threads)
    provenance, (seed,) = Provenance(job), job.params.seeds
    data = records.read(job.input[0], "data").group(seed)
    x, y = torch.tensor(data["x_train"]), torch.tensor(data["y_train"][:, None])
    small = job.params.settings["estimator"] | {"hidden": HIDDEN, "precision": "float64"}
    estimator = Point(1, 1, EstimatorSettings.parse(small), Runtime(seed))
    estimator.fit(x, y, Loops())
    subset, arrays = Subset.everything(estimator.network), {}
    for shape in SHAPES:
        posterior = Posterior(subset, shape)
        posterior.fit(x, y)
        posterior.factorise(x.new_ones(1), x.new_ones(1))
        root = posterior.curvature.colour(torch.eye(subset.size, dtype=x.dtype))
        arrays[shape] = torch.linalg.inv(root.T @ root).float().numpy()
    header = provenance.header(layer_ends=[part.span.stop for part in subset.parts.values()])
    records.write(job.output[0], records.Record("curvature", header, arrays))

"""Trains one method on one regression problem, for each seed, and saves its predictions."""

from dataclasses import asdict

from lapex import records
from lapex.api import fit
from lapex.errors import Diverged
from lapex.jobs import hardware
from lapex.jobs.harness import Job
from lapex.jobs.progress import Progress
from lapex.jobs.provenance import Provenance, digest
from lapex.loops import Loops


def train(job: Job) -> None:
    hardware.use_cpu(job.threads)
    provenance, progress = Provenance(job), Progress(job.resources.expected_s)
    splits, settings, seeds = (
        records.read(job.input[0], "data"),
        job.params.settings,
        job.params.seeds,
    )
    arrays: records.Arrays = {}
    diverged = []
    loops = Loops(lambda: progress.report(loops))
    for index in loops.range("seeds", len(seeds)):
        seed, data = seeds[index], splits.group(seeds[index])
        if index == 0 and "x_grid" in data:  # the figures draw the first seed's data
            arrays |= records.grouped("data", data)
        try:
            x, y = data["x_train"], data["y_train"]
            model = fit(settings["method"], x, y, seed=seed, **settings["estimator"])
        except Diverged as error:
            diverged.append({"seed": seed, "step": None, "reason": str(error)})
            continue
        test = {name: data[name] for name in ("y_test", "in_distribution") if name in data}
        arrays |= records.grouped(seed, test | asdict(model.predict(data["x_test"])))
        if "x_grid" in data and "grid.mean" not in arrays:
            arrays |= records.grouped("grid", asdict(model.predict(data["x_grid"])))
    header = provenance.header(digest(None, arrays), diverged=diverged)
    records.write(job.output[0], records.Record("predictions", header, arrays))

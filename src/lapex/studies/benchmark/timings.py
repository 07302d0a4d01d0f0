"""What the report shows of the benchmark's runs."""

from collections.abc import Sequence

from lapex.records import Record
from lapex.report import scores as per_seed
from lapex.report.answers import Timings, final_scores, number
from lapex.studies.benchmark import table


def _sentences(benchmarks: Sequence[Record]) -> list[str]:
    """Our own finding. The thesis only says that laplace-torch's Jacobians are slow."""
    timed = [run for run in benchmarks if run.header["method"] == "laplace"]
    timings = per_seed.gather_from_headers(timed)
    ours, library = (
        final_scores(timings, "benchmark", f"ensemble_passes_{name}").mean()
        for name in ("lapex", "library")
    )
    if ours.empty or library.empty:
        return []
    return [
        f"At HalfCheetah's size, a linearised subnetwork prediction costs {number(ours.item(), 1)} "
        f"forward passes of the ensemble here, and {number(library.item(), 0)} in laplace-torch."
    ]


def summarise(runs: list[Record]) -> Timings:
    return Timings(_sentences(runs), table.caption(runs), table.panels(runs))

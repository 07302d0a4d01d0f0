"""The table of `compare`, with its verdicts and its notes on failures."""

from collections.abc import Iterator, Sequence

import pandas as pd

from lapex.records import Record
from lapex.report.answers import in_a_list
from lapex.report.findings import Findings, digits_for, long_form
from lapex.report.layout import Column, Panel
from lapex.studies.own_table.scores import SPLIT_NAMES, gather, kind_of
from lapex.studies.own_table.verdict import verdict

REGRESSION_CAPTION = (
    "Means over splits with 95% intervals, in the target's units. Lower is better, except that "
    "coverage should be near 95. Coverage and width are those of the 95% prediction intervals. "
    "AUSE is relative to the mean error."
)
CLASSIFICATION_CAPTION = (
    "Means over splits with 95% intervals. Lower is better, except for accuracy. ECE and SCE come "
    "out too high on a small test set, so compare them only with one another."
)
SHARED_ROWS = "The intervals allow for the rows that the splits share (Nadeau and Bengio 2003)."
SPLIT_CAPTIONS = {
    "random": f"Random splits test on a tenth of the rows. {SHARED_ROWS}",
    "groups": f"Each split tests on groups that it didn't train on. {SHARED_ROWS}",
    "time": f"Each split tests on one period, and trains on the rows before it. {SHARED_ROWS}",
    "groups_and_time": "Each split tests on one period of some groups, and trains on the other "
    f"groups' rows before it. {SHARED_ROWS}",
    "test": "Each split trains on the whole table with its own seed, and tests on its own part of "
    "the test file. So the intervals count both the seeds and the test rows.",
    "gap": "A gap split tests on the middle third of one feature (Foong et al. 2019).",
}


def _panel(results: pd.DataFrame, target: str, title: str, suffix: str) -> Panel:
    """The other task's columns are empty, and so are left out."""
    cells = results[results.problem == target]
    digits = digits_for(cells.value[cells.metric == "crps"])
    columns = [("Accuracy, %", "accuracy", 1), ("RMSE", "rmse", digits), ("NLL", "nll", 2)]
    columns += [("Brier", "brier", 3), ("ECE, %", "ece", 1), ("SCE, %", "sce", 1)]
    columns += [("CRPS", "crps", digits), ("Coverage, %", "coverage", 1)]
    columns += [("Width", "width", digits), ("AUSE", "ause", 2), ("Fit, s", "fit_seconds", 1)]
    shown = [Column(name, metric + suffix, digits=d) for name, metric, d in columns]
    return Panel(f"{target}: {title}", target, shown)


def _failures(runs: list[Record]) -> Iterator[str]:
    """One sentence for each cause, with the methods that it stopped."""
    stopped: dict[str, dict[str, None]] = {}
    for run in runs:
        for event in run.header["diverged"][:1]:
            stopped.setdefault(event["reason"], {})[run.header["method"]] = None
    for reason, methods in stopped.items():
        names = in_a_list(methods)
        yield f"{names} failed on a split, and can't be recommended. {reason}"


def findings(runs: list[Record], source: str, cautions: Sequence[str] = ()) -> Findings:
    """`cautions` follow the verdict: what lapex did about the table, and what may mislead."""
    scores, header, kind = gather(runs), runs[0].header, kind_of(runs[0])
    targets, share, in_gaps = (
        header["targets"],
        header["test_share"],
        scores.metric.str.endswith("_gap"),
    )
    results = pd.concat([long_form(scores[~in_gaps], share), long_form(scores[in_gaps])])
    verdicts = []
    for target in targets:
        sentences = verdict(scores[scores.problem == target], share, SPLIT_NAMES[kind])
        verdicts.append(f"{target}: {sentences}" if len(targets) > 1 else sentences)
    captions = [CLASSIFICATION_CAPTION if header["classes"] else REGRESSION_CAPTION]
    captions += [SPLIT_CAPTIONS[key] for key in dict.fromkeys(map(kind_of, runs))]
    gaps = ", ".join(max(run.header["settings"]["gaps"] for run in runs))
    main = [_panel(results, target, SPLIT_NAMES[kind], "") for target in targets]
    of_gaps = [_panel(results, target, f"gap splits ({gaps})", "_gap") for target in targets]
    return Findings(
        f"Predicting {in_a_list(targets)} in {source}",
        [*verdicts, *_failures(runs), *cautions],
        " ".join([*captions, "Times are for one split, on one core."]),
        results,
        [panel for pair in zip(main, of_gaps, strict=True) for panel in pair],
        main,
    )

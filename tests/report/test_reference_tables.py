"""What the code and the docs assume of the committed tables."""

import pytest
from helpers import ROOT

from lapex.report import table_files
from lapex.studies.exploration.scores import TASK_ERROR_TASKS


def cells(stem):
    return table_files.read(ROOT / f"results/reference/tables/{stem}.csv")


def test_task_error_is_kept_for_just_the_tasks_in_which_its_sign_is_right():
    highest = cells("table_s_11").groupby("metric").value.max()
    kept = [task for task in ("running", "flipping") if highest[f"correlation_{task}"] < 0]
    assert tuple(kept) == TASK_ERROR_TASKS


def test_our_backend_repeats_the_rows_that_laplace_torch_gave():
    keys, rows = ["problem", "metric"], "method == 'laplace_full' and metric.str.startswith('nll')"
    ours = cells("table_s_5").query(f"{rows} and utility == 'full'").set_index(keys).value
    theirs = cells("table_3_1").query(rows).set_index(keys).value
    assert len(ours) == 8 and ours.to_dict() == pytest.approx(theirs.to_dict(), abs=0.005)

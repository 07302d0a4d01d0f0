from contextlib import chdir

import pytest
from helpers import ROOT

from lapex import records
from lapex.app.catalogue import CATALOGUE, make_plan
from lapex.report import discussion, page_inputs, table_files


@pytest.fixture(scope="session")
def reference_scores():
    """The per-seed scores of the committed runs, by the name of their file."""
    found = {}
    with chdir(ROOT):
        plan = make_plan(ROOT, {}, has_gpu=False)
        for name, item in CATALOGUE.tables_by_scores().items():
            runs = [records.read(path) for path in plan.paths("reference", item.load().READS)]
            settings = page_inputs.table_settings(plan, "reference", item)
            found[name] = table_files.gather(item.load(), runs, settings)
        timings = map(records.read, page_inputs.finished_timings(plan, "reference"))
        return found | discussion.read_scores([], timings)

from contextlib import chdir

import pytest
from helpers import ROOT

from lapex import records
from lapex.reporting import table_files
from lapex.workflow import report_inputs
from lapex.workflow.catalogue import make_plan, tables_by_scores


@pytest.fixture(scope="session")
def reference_scores():
    """The per-seed scores of the committed runs, by the name of their file."""
    found = {}
    with chdir(ROOT):
        plan = make_plan(ROOT, {}, has_gpu=False)
        for name, item in tables_by_scores().items():
            runs = [records.read(path) for path in plan.paths("reference", item.load().READS)]
            settings = report_inputs.table_settings(plan, "reference", item)
            found[name] = table_files.gather(item.load(), runs, settings)
    return found

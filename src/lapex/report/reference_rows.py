"""Sets the committed reference's rows beside a plug-in's, so that they needn't be trained again."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from lapex import records
from lapex.pipeline.plan import Plan
from lapex.pipeline.reference import has_current_settings
from lapex.pipeline.runs import REFERENCE, reference_files
from lapex.pipeline.selection import is_plugin
from lapex.pipeline.study import Item
from lapex.report import layout, table_files


def paths(plan: Plan, folder: str, table: Item) -> list[str]:
    """The reference's runs that join a table of results/<folder>. Without a plug-in, none do.

    A run joins if the call has no run of its row, and would give that row the same settings. So
    chapter 3's runs join at both the laptop and the thesis scale, and outdated runs never do.
    """
    reads = table.load().READS
    own = [] if folder == REFERENCE else reads(plan.files)
    problems = {file.problem for file in own if is_plugin(file.method, file.option)}
    if not problems:
        return []
    taken = {(file.problem, file.explorer) for file in own}
    joining = {}
    for file in reads(reference_files()):
        is_wanted = file.problem in problems and (file.problem, file.explorer) not in taken
        if is_wanted and has_current_settings(plan, file):
            # If two scales have the run, the larger one's counts.
            joining[replace(file, scale=plan.scale)] = file.path(REFERENCE)
    return list(joining.values())


def build(
    table: Item,
    per_seed: pd.DataFrame,
    reference_paths: Sequence[str],
    settings: table_files.TableSettings,
    list_all: bool,
) -> pd.DataFrame:
    """A table's long form. If the reference's runs join it, the column `source` marks them."""
    module = table.load()
    if not reference_paths or per_seed.empty:
        return table_files.build(module, table.stem, per_seed, list_all)
    runs = [records.read(path) for path in reference_paths]
    for run in runs:
        run.header["scale"] = per_seed.scale.iloc[0]
    committed = table_files.gather(module, runs, settings)
    results = table_files.build(module, table.stem, pd.concat([per_seed, committed]), list_all)
    row = ["problem", "method", "utility"]
    is_committed = pd.MultiIndex.from_frame(results[row]).isin(committed.set_index(row).index)
    return results.assign(source=[layout.FROM_REFERENCE if is_it else "" for is_it in is_committed])

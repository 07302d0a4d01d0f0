"""What the report shows of the benchmark's runs."""

from lapex.records import Record
from lapex.report.answers import Timings
from lapex.studies.benchmark import table


def summarise(runs: list[Record]) -> Timings:
    return Timings(table.caption(runs), table.panels(runs))

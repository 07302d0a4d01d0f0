"""`snakemake --logger lapex`, which shows a progress bar and the errors, and nothing else.

The `lapex` command uses it. Snakemake finds it by this package's name, and its own log file stays
whole.
"""

import logging
import sys

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

BAR = "{percentage:3.0f}% |{bar:30}| {n}/{total} jobs, {elapsed}"


class LogHandler(LogHandlerBase):
    writes_to_stream = has_filter = has_formatter = True
    writes_to_file = needs_rulegraph = False

    def __post_init__(self) -> None:
        self.bar = tqdm(disable=True)
        self.has_failed_job = False

    def emit(self, record: logging.LogRecord) -> None:
        fields = vars(record)
        event = fields.get("event")
        if event == LogEvent.RUN_INFO:
            self.bar = tqdm(total=fields["stats"]["total"], bar_format=BAR, disable=None)
        elif event == LogEvent.PROGRESS:
            self.bar.update()
            if fields["done"] == fields["total"]:
                self.bar.close()
        elif event == LogEvent.JOB_ERROR and not self.has_failed_job:
            self.has_failed_job = True
            logs = ", ".join(fields["log"])
            _say(f"A job of {fields['rule_name']} failed (log: {logs}). --verbose shows more.")
        elif record.levelno >= logging.WARNING:
            # A job that fails names its own cause, which Snakemake's errors would only bury.
            is_about_a_job = self.has_failed_job or fields.get("exception") == "RuleException"
            if not is_about_a_job:
                _say(record.getMessage())


def _say(text: str) -> None:
    tqdm.write(text, file=sys.stderr)

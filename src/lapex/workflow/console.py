"""What a call prints: its plan, its progress and, for a user's study, its results."""

import logging
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from snakemake.common import NOTHING_TO_BE_DONE_MSG
from snakemake.logging import logger
from snakemake_interface_logger_plugins.common import LogEvent
from tqdm import tqdm

from lapex.pipeline.user_study import LEFT_OVER, UserStudy


def say(text: str) -> None:
    tqdm.write(text, file=sys.stderr)


def show_results(workflow: Any, study: UserStudy | None) -> None:
    """Print the table and the verdict of a user's study, if the targets include its report."""
    outputs = {str(path) for job in workflow.dag.jobs for path in job.output}
    if study is None or study.report not in outputs:
        return
    say("\n" + Path(study.path("summary.txt")).read_text(encoding="utf-8").rstrip())
    if left_over := study.flag_left_over(outputs):
        say(
            f"Files left from other data or settings: {len(left_over)}. They are listed in "
            f"{study.path(LEFT_OVER)}."
        )
    say(f"The report is {study.report}.")


class BriefOutput(logging.Filter):
    """Replaces Snakemake's output by a progress bar and its errors. Its log file stays whole."""

    def __init__(self, when_up_to_date: Callable[[], None]) -> None:
        super().__init__()
        self.when_up_to_date = when_up_to_date
        self.bar: Any = None
        self.has_failed_job = False

    def install(self) -> None:
        for handler in logger.handlers:
            if not isinstance(handler, logging.FileHandler):
                handler.addFilter(self)

    def filter(self, record: logging.LogRecord) -> bool:
        fields = vars(record)
        event = fields.get("event")
        if event == LogEvent.RUN_INFO:
            style = "{percentage:3.0f}% |{bar:30}| {n}/{total} jobs, {elapsed}"
            self.bar = tqdm(total=fields["stats"]["total"], bar_format=style, disable=None)
        elif event == LogEvent.PROGRESS:
            self.bar.update()
            if fields["done"] == fields["total"]:
                self.bar.close()
        elif record.msg == NOTHING_TO_BE_DONE_MSG:
            say("Everything is up to date.")
            self.when_up_to_date()
        elif event == LogEvent.JOB_ERROR or fields.get("exception") == "RuleException":
            if event == LogEvent.JOB_ERROR and not self.has_failed_job:
                logs = ", ".join(fields["log"])
                say(f"A job of {fields['rule_name']} failed (log: {logs}). --verbose shows more.")
            self.has_failed_job |= event == LogEvent.JOB_ERROR
        else:
            return record.levelno >= logging.WARNING and not self.has_failed_job
        return False

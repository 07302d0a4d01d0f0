"""Forces the jobs whose outputs aren't current, and says why. Snakemake only says "forced"."""

from functools import cache

from lapex.app.console import say
from lapex.app.rules import Question, stopping_on_mistakes
from lapex.app.snakemake_adapter import Adapter, Wildcards
from lapex.pipeline.console_mode import is_brief
from lapex.pipeline.status import Status, status_of


def rerun_stale_outputs(snakemake: Adapter) -> None:
    def is_stale(rule: str, settings_param: object, wildcards: Wildcards, path: str) -> bool:
        status = Status.UNRECORDED  # a table or a figure has no header
        if isinstance(settings_param, Question):
            with stopping_on_mistakes():
                status = status_of(settings_param.job(wildcards), path)
        if status is Status.CURRENT:
            return False
        if status is not Status.DAMAGED and not snakemake.reruns_on_params:
            return False
        if status is Status.UNRECORDED and snakemake.has_record_of(path):
            return False  # Snakemake compares the params itself
        _explain(snakemake, rule, status)
        return True

    snakemake.force_outputs(is_stale)


@cache
def _explain(snakemake: Adapter, rule: str, status: Status) -> None:
    message = f"Results of {rule} will be made again, because {status.value}."
    snakemake.log(message)
    if is_brief():  # which hides Snakemake's output
        say(message)

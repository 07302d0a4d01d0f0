"""Forces the jobs whose outputs aren't current, and says why. Snakemake only says "forced"."""

from functools import cache

from lapex.app.console import say
from lapex.app.rules import Question, stopping_on_mistakes
from lapex.app.snakemake_adapter import Adapter, Wildcards
from lapex.pipeline.status import Status, status_of


def rerun_stale_outputs(snakemake: Adapter) -> None:
    def is_stale(rule: str, settings: object, wildcards: Wildcards, path: str) -> bool:
        status = Status.UNRECORDED  # a table or a figure has no header
        if isinstance(settings, Question):
            with stopping_on_mistakes():
                status = status_of(settings.job(wildcards), path)
        if status is Status.CURRENT:
            return False
        if status is not Status.DAMAGED and not snakemake.reruns_on_params:
            return False
        if status is Status.UNRECORDED:  # Snakemake compares the params itself, if it can
            return not snakemake.has_record_of(path)
        _explain(rule, status)
        return True

    snakemake.force_outputs(is_stale)


@cache
def _explain(rule: str, status: Status) -> None:
    say(f"Results of {rule} will be made again, because {status.value}.")

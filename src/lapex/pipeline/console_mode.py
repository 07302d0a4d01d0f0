"""Tells Snakemake's process and its jobs that the `lapex` command wants little output."""

import os

BRIEF = "LAPEX_BRIEF"


def is_brief() -> bool:
    return BRIEF in os.environ

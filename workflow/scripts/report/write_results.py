"""Writes the reference's page of results, and the findings in the README."""

from pathlib import Path

from snakemake.iocontainers import Snakemake

from lapex import records
from lapex.app.catalogue import CATALOGUE
from lapex.pipeline.job import job_log
from lapex.report import claims_table, discussion, markdown_pages

snakemake: Snakemake

with job_log(snakemake):
    timings = map(records.read, snakemake.params.timings)
    scores = discussion.read_scores(map(Path, snakemake.input.scores), timings)
    judged = claims_table.read(snakemake.input.claims)
    readme = Path("README.md").read_text(encoding="utf-8")
    records.write_text("README.md", markdown_pages.with_findings(readme, CATALOGUE, scores))
    records.write_text(snakemake.output[0], markdown_pages.results_page(CATALOGUE, scores, judged))

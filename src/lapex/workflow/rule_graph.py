"""The workflow's rule graph, as Snakemake reports it, laid out in rows for the report."""

import os
import re
import subprocess
import sys
from graphlib import TopologicalSorter
from tempfile import TemporaryDirectory
from typing import Any

WIDTH, ROW_HEIGHT = 1190, 74


def _edges(snakefile: str) -> set[tuple[str, str]]:
    """The rules for single tables count as one, and so do those for figures."""
    command = [sys.executable, "-m", "snakemake", "--snakefile", snakefile, "--rulegraph"]
    environment = {key: value for key, value in os.environ.items() if key != "SNAKEMAKE_PROFILE"}
    with TemporaryDirectory() as empty:
        command += ["--cores", "1", "--directory", empty, "--config", "scale=smoke"]
        dot = subprocess.run(command, capture_output=True, text=True, check=True, env=environment)
    names = {
        node: re.sub(r"^(make_table|make_figure)_.*", r"\1_*", name).replace(
            "make_survey", "make_table_*"
        )
        for node, name in re.findall(r'(\d+)\[label = "(\w+)"', dot.stdout)
    }
    return {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", dot.stdout)}


def rule_graph(snakefile: str) -> dict[str, Any]:
    edges = {edge for edge in _edges(snakefile) if edge[1] != "all"}
    # The report reads every run for its provenance, and those arrows would hide the rest.
    feeds_more = {a for a, b in edges if b != "write_report"}
    edges -= {(name, "write_report") for name in feeds_more}
    sorter: TopologicalSorter[str] = TopologicalSorter()
    for before, after in edges:
        sorter.add(after, before)
    sorter.prepare()
    places, row = {}, 0
    while ready := sorted(sorter.get_ready()):
        for index, name in enumerate(ready):
            places[name] = round(WIDTH * (index + 0.5) / len(ready)), 24 + row * ROW_HEIGHT
        sorter.done(*ready)
        row += 1
    return {
        "width": WIDTH,
        "height": (row - 1) * ROW_HEIGHT + 48,
        "nodes": places,
        "edges": [(places[a], places[b]) for a, b in sorted(edges)],
    }

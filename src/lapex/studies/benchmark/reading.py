"""Compares the time and memory of `lapex.read_table` with `pandas.read_csv`'s, on clean files."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from lapex.studies.benchmark import timing
from lapex.studies.benchmark.specs import BenchmarkSpec, Explorations
from lapex.studies.benchmark.timing import Measured, Measurement
from lapex.user_data.tables.reader import read_table

COLUMNS = 10
READERS: dict[str, Callable[[str], pd.DataFrame]] = {"lapex": read_table, "pandas": pd.read_csv}


def measure(sizes: BenchmarkSpec, explorations: Explorations, device: Any) -> Measured:
    rows = sizes.table_rows
    return Measured(list(_measurements(rows, max(1, sizes.repeats // 2))))


def _tables(rows: int) -> dict[str, pd.DataFrame]:
    random = np.random.default_rng(0)
    exact = pd.DataFrame(random.normal(size=(rows, COLUMNS))).add_prefix("x")
    mixed = (100 * exact).round(2)
    mixed["x0"], mixed["x1"] = range(rows), random.choice(["north", "south", "west"], rows)
    mixed["x2"] = mixed["x2"].mask(mixed["x2"] > 200)
    return {"numbers at full precision": exact, "rounded numbers, words and gaps": mixed}


def _measurements(rows: int, repeats: int) -> Iterator[Measurement]:
    for contents, table in _tables(rows).items():
        with tempfile.TemporaryDirectory() as folder:
            table.to_csv(path := Path(folder) / "table.csv", index=False)
            # Each reading has a process of its own, since memory that is reused is faster.
            rounds = [
                [timing.in_fresh_process(costs, reader, str(path)) for reader in READERS]
                for _ in range(repeats)
            ]
        (seconds, memory), (their_seconds, their_memory) = np.median(rounds, axis=0).tolist()
        name = f"A CSV file of {rows:,} × {COLUMNS}, with {contents}"
        detail = f"{seconds:.2f} s against {their_seconds:.2f} s"
        yield Measurement(name, seconds / their_seconds, "× pandas' time", detail)
        detail = f"a peak of {memory:.2f} GB against {their_memory:.2f} GB, with the imports"
        yield Measurement(name, memory / their_memory, "× pandas' memory", detail)


def costs(reader: str, path: str) -> tuple[float, float]:
    """Returns the seconds of one reading, and the process's peak GB."""
    return timing.seconds(lambda: READERS[reader](path)), timing.peak_gb()

"""Splits delimited text into cells."""

import csv
import io
import re
from contextlib import suppress
from statistics import mode

import pandas as pd
import pyarrow.csv
from clevercsv.consistency import ConsistencyDetector
from clevercsv.dialect import SimpleDialect

from lapex.support.errors import LapexError
from lapex.user_data.tables.limits import MOST_PADDING, check_limits

DELIMITERS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
SINGLE_QUOTED = re.compile(r"(?m)(?:^|[\t;|, ])'[^'\n]*'(?:$|[\t;|, ])")


def find_dialect(lines: list[str], usual: str) -> tuple[str, str]:
    """Return the delimiter and the quote. `usual` is the delimiter of a file of one column."""
    has_spaces = all(" " in line for line in lines if line)
    if has_spaces and re.fullmatch(r"[-+,e\d]*\d( +[-+,e\d]*\d)+", lines[-1].strip()):
        return " ", '"'  # numbers with decimal commas would split evenly at the commas too
    sample = "\n".join(lines)
    quotes = "'\"" if '"' not in sample and SINGLE_QUOTED.search(sample) else '"'
    dialects = [SimpleDialect(delimiter, quote, "") for quote in quotes for delimiter in DELIMITERS]
    scores = ConsistencyDetector().compute_consistency_scores(sample, dialects)
    found = max(dialects, key=lambda dialect: scores[dialect].Q or 0)
    best = str(found.delimiter)
    usual = usual or ("\t" if best == " " and not re.search(r"\d", lines[-1]) else "")
    return usual if usual and best not in lines[0].strip() else best, str(found.quotechar)


def _with_arrow(text: str, delimiter: str, quote: str) -> pd.DataFrame | None:
    """Arrow is fast, but needs rows of one width and of one line. Returns None for others."""
    with suppress(pyarrow.ArrowInvalid):
        table = pyarrow.csv.read_csv(
            pyarrow.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(autogenerate_column_names=True, block_size=2**22),
            pyarrow.csv.ParseOptions(
                delimiter=delimiter, quote_char=quote, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(default_column_type=pyarrow.large_string()),
        )
        check_limits(rows=table.num_rows, columns=table.num_columns)
        grid = table.to_pandas()
        grid.index, grid.columns = range(1, len(grid) + 1), range(grid.shape[1])
        has_spaces = any(space in text for space in {" ", "\t", "\xa0"} - {delimiter})
        if quote not in text or len(grid) > text.count("\n", 0, -1):
            return grid.apply(lambda cells: cells.str.strip()) if has_spaces else grid
    return None


def _with_python(text: str, delimiter: str, quote: str) -> dict[int, list[str]]:
    text = re.sub(r"(?m)^ +| +$", "", text.replace("\t", " ")) if delimiter == " " else text
    lines = io.StringIO(text).readlines()
    reader = csv.reader(lines, delimiter=delimiter, quotechar=quote, skipinitialspace=True)
    rows, done = {}, 0
    try:
        for cells in reader:
            if reader.line_num > done + 1:  # a stray quote would swallow the rows below it
                next(csv.reader(lines[done : reader.line_num], reader.dialect, strict=True))
                if any(cell.startswith(delimiter) and "\n" in cell for cell in cells):
                    raise csv.Error  # two lone quotes (ditto marks) were read as a pair
            rows[done + 1], done = [cell.strip() for cell in cells], reader.line_num
    except csv.Error:
        raise LapexError(f"row {done + 1} opens a quote ({quote}) that isn't closed.") from None
    return rows


def _padded(rows: dict[int, list[str]]) -> pd.DataFrame:
    """One very long row mustn't widen all the others, so it first loses its empty last cells."""
    usual = mode(len(cells) for cells in rows.values() if cells) if any(rows.values()) else 0
    for number, cells in rows.items():
        if len(cells) > 2 * usual and (len(cells) - usual) * len(rows) > MOST_PADDING:
            while len(cells) > usual and not cells[-1]:
                cells.pop()
            if len(cells) > 10 * usual:
                raise LapexError(
                    f"row {number} has {len(cells):,} cells, and most rows have {usual}. Fix it."
                )
    width = max(map(len, rows.values()), default=0)
    check_limits(rows=len(rows), columns=width)
    padded = [cells + [None] * (width - len(cells)) for cells in rows.values()]
    return pd.DataFrame(padded, list(rows), dtype="str")


def split(text: str, delimiter: str, quote: str) -> pd.DataFrame:
    """Return the cells by line number. A row that is shorter than others ends in missing values."""
    has_space_before_quote = quote in text and f" {quote}" in text
    if delimiter != " " and not has_space_before_quote:
        grid = _with_arrow(text, delimiter, quote)
        if grid is not None:
            return grid
    return _padded(_with_python(text, delimiter, quote))

"""Reads the cells of one sheet of an Excel or OpenDocument workbook."""

import io
import re
import zipfile
from xml.etree import ElementTree

import pandas as pd

from lapex.support.errors import LapexError, unknown
from lapex.user_data.tables.limits import MOST_PADDING, check_limits

FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>(?!</)')
DIMENSION = re.compile(rb'dimension ref="\w+:([A-Z]+)(\d+)"')


def _column_number(letters: bytes) -> int:
    return sum(26**place * (letter - ord("@")) for place, letter in enumerate(reversed(letters)))


def _xml_paths(archive: zipfile.ZipFile) -> dict[str, str]:
    """The path of each sheet's XML in an .xlsx file, by the sheet's name."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {
        link.attrib["Id"]: link.attrib["Target"].lstrip("/").removeprefix("xl/") for link in links
    }
    sheets = ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
    return {
        sheet.attrib["name"]: f"xl/{paths[link]}"
        for sheet in sheets
        for attribute, link in sheet.items()
        if attribute.endswith("}id")
    }


def _check_stray_cells(name: str, xml: bytes) -> None:
    """The reader fills the whole rectangle around a sheet's cells, however few they are."""
    stated = DIMENSION.search(xml[:2000])
    if stated and _column_number(stated[1]) * int(stated[2]) <= max(MOST_PADDING, len(xml) / 20):
        return
    cells = FILLED_CELL.findall(xml)
    if not cells:
        return
    last_column = max({letters for letters, _ in cells}, key=_column_number)
    rows, columns = max(int(row) for _, row in cells), _column_number(last_column)
    if rows * columns > max(MOST_PADDING, 20 * len(cells)):
        raise LapexError(
            f"sheet '{name}' has only {len(cells):,} cells, and they reach row {rows:,} and column "
            f"{last_column.decode()}. Delete the stray ones."
        )
    check_limits(rows=rows, columns=columns)


def _check_sizes(archive: zipfile.ZipFile, wanted: str | None) -> None:
    # The XML is at least twice as large as the same table in CSV.
    check_limits(bytes=sum(part.file_size for part in archive.infolist()) // 2)
    if "xl/workbook.xml" in archive.namelist():
        for name, path in _xml_paths(archive).items():
            if wanted in (None, name):
                _check_stray_cells(name, archive.read(path))


def _fill_merged_cells(grid: pd.DataFrame, book: pd.ExcelFile, name: str) -> None:
    """A merged cell belongs to all its rows. One that spans columns is a title, and is left."""
    ranges = book.book.get_sheet_by_name(name).merged_cell_ranges or []
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(grid) and left < grid.shape[1]:
            grid.iloc[top : bottom + 1, left] = grid.iloc[top, left]


def read_sheet(data: bytes, name: str | None) -> tuple[pd.DataFrame, str]:
    """Return the cells by row number, and a note. Without a name, the sheet that has a table."""
    if zipfile.is_zipfile(io.BytesIO(data)):
        _check_sizes(zipfile.ZipFile(io.BytesIO(data)), name)
    with pd.ExcelFile(io.BytesIO(data), engine="calamine") as book:
        if name and name not in book.sheet_names:
            raise unknown("sheet", name, book.sheet_names)
        sheets = pd.read_excel(
            book, [name] if name else None, header=None, dtype=object, na_filter=False
        )
        filled = {each: grid.ne("") for each, grid in sheets.items()}
        tables = [each for each, f in filled.items() if min(f.any().sum(), f.any(axis=1).sum()) > 1]
        if len(tables) > 1:
            raise LapexError(
                f"it has tables in the sheets {str(tables)[1:-1]}. Choose one with sheet=."
            )
        name = max(tables or sheets, key=lambda each: len(sheets[each]))
        check_limits(rows=len(grid := sheets[name]), columns=grid.shape[1])
        _fill_merged_cells(grid, book, name)
    grid = grid.replace(r"^\s+|\s+$", "", regex=True)
    return grid.set_axis(grid.index + 1), f"Sheet '{name}' was read."

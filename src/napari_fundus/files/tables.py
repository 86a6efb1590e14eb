"""CSV files that spreadsheets open rightly, and those that they save."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from ..core.types import PathLike
from .writing import replacing

WORKBOOKS = ".xlsx", ".xls", ".ods", ".numbers"


def read_table(path: PathLike) -> list[dict[str, str]]:
    """Read the rows under a header, with commas, semicolons or tabs between the cells. Blank rows are left out."""
    from charset_normalizer import from_bytes

    file = Path(path).expanduser()
    text = from_bytes(file.read_bytes(), cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=0.5).best()
    if file.suffix.lower() in WORKBOOKS or text is None:
        raise ValueError(f"{file.name} is not a text table: save it from the spreadsheet as CSV (UTF-8).")
    lines = io.StringIO(str(text).lstrip("\ufeff"), newline="").readlines()
    lines = [line for line in lines if not line.startswith("sep=")]  # Excel's hint.
    first = next((line for line in lines if line.strip(",;\t\r\n ")), "")
    reader = csv.reader(lines, delimiter=max(",;\t", key=first.count), strict=True)
    try:
        cells = [[cell.strip() for cell in row] for row in reader]
    except csv.Error as error:
        raise ValueError(f"Cannot read {file.name} ({error}): save it from the spreadsheet again.") from error
    header, *rows = [row for row in cells if any(row)] or [[]]
    if twice := next((name for name in header if name and header.count(name) > 1), None):
        raise ValueError(f"{file.name} has two columns headed {twice}: rename one.")
    if long := next((row for row in rows if any(row[len(header) :])), None):
        raise ValueError(
            f"The row of {long[0]} in {file.name} has more cells than the header: check its commas."
        )
    return [{name: cell for name, cell in zip_longest(header, row, fillvalue="") if name} for row in rows]


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[Any, Any]]) -> None:
    """Write a CSV file. Its byte-order mark tells Excel that it is UTF-8."""
    with replacing(path) as partial, open_table(partial) as file:
        print_table(file, columns, rows)


def open_table(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="")


def print_table(file: IO[str], columns: Sequence[str], rows: Iterable[Mapping[Any, Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(map(_cell, columns))
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def print_columns(file: IO[str], columns: Mapping[str, Any]) -> None:
    """Print a table of our own, given as an array for each column. Its numbers get six significant digits."""
    cells = (_rounded(np.asarray(one)) for one in columns.values())
    csv.writer(file).writerows([columns, *zip(*cells, strict=True)])


def _rounded(column: NDArray[Any]) -> list[Any]:
    values: list[Any] = column.tolist()
    if column.dtype.kind != "f":
        return values
    return ["" if math.isnan(value) else f"{value:.6g}" for value in values]


def first_cell(text: str) -> str:
    """Return a user's text as it starts a line of a table, with its comma."""
    csv.writer(line := io.StringIO()).writerow([_cell(text), ""])
    return line.getvalue().removesuffix("\r\n")


def as_text(row: Mapping[str, Any]) -> str:
    """Return one row under its header, for the clipboard."""
    print_table(text := io.StringIO(), list(row), [row])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")):
        return f"'{value}"  # Text, not a formula.
    return "" if isinstance(value, float) and math.isnan(value) else value

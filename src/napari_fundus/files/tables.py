"""CSV files that spreadsheets open rightly."""

import csv
import io
import math
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any

from .writing import replacing


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Mapping[Any, Any]]) -> None:
    """Write a CSV file. Its byte-order mark tells Excel that it is UTF-8."""
    with replacing(path) as partial, open_table(partial) as file:
        print_table(file, columns, rows)


def open_table(path: Path) -> IO[str]:
    return path.open("w", encoding="utf-8-sig", errors="backslashreplace", newline="")


def print_table(file: IO[str], columns: Sequence[str], rows: Iterable[Mapping[Any, Any]]) -> None:
    writer = csv.writer(file)
    writer.writerow(columns)
    writer.writerows([_cell(row.get(column)) for column in columns] for row in rows)


def as_text(row: Mapping[str, Any]) -> str:
    """Return one row under its header, for the clipboard."""
    print_table(text := io.StringIO(), list(row), [row])
    return text.getvalue()


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")):
        return f"'{value}"  # Text, not a formula.
    return "" if isinstance(value, float) and math.isnan(value) else value

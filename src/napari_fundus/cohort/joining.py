"""Joining the user's own table to a cohort's inputs, by file name."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import TypeAlias

from ..core.errors import naming_errors
from ..core.types import PathLike
from ..core.units import check_pixel_size
from ..files.tables import read_table
from .columns import COLUMNS

Cells: TypeAlias = Mapping[str, str]
PIXEL_SIZE = "pixel_size_um"
MOST_NAMED = 5


@dataclass(frozen=True)
class Join:
    """The cells and any pixel size of each input that has a row, and a sentence for each kind of mismatch."""

    cells: Mapping[str, Cells]
    pixel_sizes: Mapping[str, float]
    remarks: list[str]


def join_table(path: PathLike, inputs: Mapping[str, str]) -> Join:
    """Match a table's rows with inputs, given as their paths by their names. A doubtful match is no match."""
    rows, names = read_table(path), defaultdict[str, set[str]](set)
    for name, image in inputs.items():
        for key in (*_endings(name), *_endings(image)):
            names[key].add(name)
    hits = {column: sum(_key(row[column]) in names for row in rows) for column in (rows[0] if rows else ())}
    if not any(hits.values()):
        raise ValueError(f"No column of {path} holds these photographs' file names: add one, headed file.")
    column = max(hits, key=lambda column: (hits[column], "file" in column.lower()))

    found, unmatched, ambiguous = defaultdict[str, list[Cells]](list), list[str](), list[str]()
    for row in rows:
        matches = names.get(_key(row[column]), set())
        if len(matches) != 1:
            (ambiguous if matches else unmatched).append(row[column] or "(blank)")
        elif row not in (earlier := found[next(iter(matches))]):
            earlier.append(row)
    joined = {name: some[0] for name, some in found.items() if len(some) == 1}
    faults = {
        "rows of the table match no photograph": unmatched,
        "rows of the table match several photographs, and are not used": ambiguous,
        "photographs have several rows in the table, and get none": [
            name for name in found if name not in joined
        ],
        "photographs have no row in the table": [name for name in inputs if name not in found],
    }
    return Join(
        {name: _cells(row, column) for name, row in joined.items()},
        {name: size for name, row in joined.items() if (size := _pixel_size(row, row[column]))},
        [f"{len(some)} {what}: {_first_few(some)}." for what, some in faults.items() if some],
    )


def cell_of(cells: Cells, column: str) -> str:
    """Return a cell by its column's name, in any case."""
    return next((value for name, value in cells.items() if name.casefold() == column), "")


def _key(text: str) -> str:
    return unicodedata.normalize("NFC", text).replace("\\", "/").casefold().removeprefix("./").strip("/")


def _endings(path: str) -> Iterator[str]:
    """Yield each way to name a file: with any of its last folders, and with or without its suffix."""
    whole = PurePosixPath(_key(path))
    for parts in (whole.parts, whole.with_suffix("").parts):
        yield from ("/".join(parts[start:]) for start in range(len(parts)))


def _cells(row: Cells, file_column: str) -> Cells:
    others = {
        name: value for name, value in row.items() if name != file_column and name.casefold() != PIXEL_SIZE
    }
    return {f"table_{name}" if name in COLUMNS else name: value for name, value in others.items()}


def _pixel_size(row: Cells, name: str) -> float | None:
    if not (text := cell_of(row, PIXEL_SIZE)):
        return None
    with naming_errors(f"The table's row for {name}"):
        if not re.fullmatch(r"\d*[.,]?\d+", text):
            raise ValueError(f"{PIXEL_SIZE} is {text!r}: give a number of micrometres, or leave it empty.")
        check_pixel_size(size := float(text.replace(",", ".")))
    return size


def _first_few(names: Iterable[str]) -> str:
    names = list(names)
    return ", ".join(names[:MOST_NAMED]) + ", …" * (len(names) > MOST_NAMED)

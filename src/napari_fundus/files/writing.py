"""Writing files so that no reader, and no later run, ever meets half of one."""

import csv
import math
import os
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from typing import IO, Any

OUTPUTS_LIST = ".napari-fundus-outputs"
PARTIAL = ".partial-"


@contextmanager
def replacing(path: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Give a hidden path to write to, which takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = (scratch or path.parent) / f"{PARTIAL}{uuid.uuid4().hex}"
    try:
        yield partial
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_atomically(path: Path, data: bytes, scratch: Path | None = None, durable: bool = False) -> None:
    """Write a file whole or not at all. What is `durable` survives a power cut too, at some cost in time."""
    with replacing(path, scratch) as partial, partial.open("wb") as file:
        file.write(data)
        if durable:
            file.flush()
            os.fsync(file.fileno())


def unused_path(path: Path, label: str) -> Path:
    """Return a free name beside `path`, such as results-edited-1.csv."""
    names = (path.with_stem(f"{path.stem}-{label}-{number}") for number in count(1))
    return next(name for name in names if not name.exists())


def declare_outputs(folder: Path, *names: str) -> None:
    """List what in `folder` is ours, so that it is never taken as input."""
    known = declared_outputs(folder)
    if not known.issuperset(names):
        write_atomically(folder / OUTPUTS_LIST, "\n".join(sorted(known.union(names))).encode())


def declared_outputs(folder: Path) -> set[str]:
    listing = folder / OUTPUTS_LIST
    return set(listing.read_text(encoding="utf-8").splitlines()) if listing.exists() else set()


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


def _cell(value: object) -> object:
    if isinstance(value, str) and value.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")):
        return f"'{value}"  # Text, not a formula.
    return "" if isinstance(value, float) and math.isnan(value) else value


def explain(error: Exception) -> str:
    """Return one line for the user."""
    if isinstance(error, OSError) and error.filename:
        return f"Cannot use {error.filename} ({error.strerror}): free it, make room, or choose another place."
    return " ".join(str(error).split()) or type(error).__name__

"""Writing files so that no reader, and no later run, ever meets half of one."""

import os
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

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

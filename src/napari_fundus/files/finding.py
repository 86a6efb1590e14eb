"""Listing the pictures in files, folders and globs."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from .images import SUFFIXES, PathLike
from .writing import OUTPUTS_LIST, declared_outputs

# Pictures that we may be unable to read. They are inputs all the same, so that none is dropped in silence.
OTHER_PICTURES = (".heic", ".heif", ".avif", ".jp2", ".j2k", ".jxl", ".jfif", ".jpe", ".pnm", ".pbm")
RAW_PICTURES = (".cr2", ".cr3", ".nef", ".arw", ".dng", ".raf", ".orf", ".fda", ".e2e")
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini")


def absolute(path: PathLike) -> Path:
    """Return the path from the root. Links stay as they are, since their names are the user's."""
    return Path(os.path.abspath(Path(path).expanduser()))  # noqa: PTH100


def is_picture(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES + OTHER_PICTURES + RAW_PICTURES)


def expand(pattern: PathLike) -> list[Path]:
    """Return the path itself if it exists, or else what it matches as a glob, since not every shell expands one."""
    path = absolute(pattern)
    if path.exists():
        return [path]
    # The folders that exist are taken to the letter: their names may hold brackets.
    base = next(parent for parent in path.parents if parent.exists() or parent == parent.parent)
    matches = sorted(glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True))  # noqa: PTH207
    if not matches:
        raise ValueError(f"Nothing is found at {pattern}: check the path.")
    return [base / match for match in matches]


def files_under(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield a file, or a folder's files in order, less hidden ones and our own outputs."""
    if not path.is_dir():
        yield path
        return
    if (real := path.resolve()) in ancestors:  # A link back up the tree.
        return
    with os.scandir(path) as listing:
        entries = sorted((entry.name, entry.is_dir()) for entry in listing)
    ours = declared_outputs(path) if (OUTPUTS_LIST, False) in entries else set()
    for name, is_folder in entries:
        if not (name.startswith(".") or name in CLUTTER or name in ours):
            yield from files_under(path / name, (*ancestors, real)) if is_folder else [path / name]

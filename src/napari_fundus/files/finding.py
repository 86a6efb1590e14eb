"""Listing the pictures in files, folders and globs.

`os.path` answers False for a looped link or an overlong name, where `pathlib` may raise.
"""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from ..core.types import PathLike
from .dicom import is_dicom
from .images import SUFFIXES
from .writing import OUTPUTS_LIST, declared_outputs

# Pictures that we may be unable to read. They are inputs all the same, so that none is dropped in silence.
OTHER_PICTURES = (".heic", ".heif", ".avif", ".jp2", ".j2k", ".jxl", ".jfif", ".jpe", ".pnm", ".pbm")
RAW_PICTURES = (".cr2", ".cr3", ".nef", ".arw", ".dng", ".raf", ".orf", ".fda", ".e2e")
CLUTTER = ("__MACOSX", "@eaDir", "$RECYCLE.BIN", "Thumbs.db", "desktop.ini", "DICOMDIR")


def absolute(path: PathLike) -> Path:
    """Return the path from the root. Links stay as they are, since their names are the user's."""
    return Path(os.path.abspath(Path(path).expanduser()))


def is_picture(path: Path) -> bool:
    return path.name.lower().endswith(SUFFIXES + OTHER_PICTURES + RAW_PICTURES) or is_dicom(path)


def is_out_of_reach(path: Path) -> bool:
    """Tell a broken link, or a folder that may not be listed. Either may stand for photographs."""
    return not os.path.exists(path) or os.path.isdir(path)


def existing_part(path: Path) -> Path:
    """Return the path itself if it exists, or else the nearest folder above it that does."""
    return next(one for one in (path, *path.parents) if os.path.exists(one) or one == one.parent)


def expand(pattern: PathLike) -> list[Path]:
    """Return the path itself if it exists, or else what it matches as a glob, since not every shell expands one."""
    path = absolute(pattern)
    if os.path.lexists(path) and (os.path.exists(path) or is_picture(path)):
        return [path]
    base = existing_part(path)  # Folders that exist are taken to the letter: their names may hold brackets.
    matches = sorted(glob.glob(str(path.relative_to(base)), root_dir=base, recursive=True))
    if not any(os.path.exists(base / match) for match in matches):
        raise ValueError(f"Nothing is found at {pattern}: check the path.")
    return [base / match for match in matches]


def files_under(path: Path, ancestors: tuple[Path, ...] = ()) -> Iterator[Path]:
    """Yield a file, or a folder's files in order, less hidden ones and our own outputs.

    A folder that cannot be listed is yielded itself, so that it is reported like any bad file.
    """
    if not os.path.isdir(path):
        yield path
        return
    if (real := path.resolve()) in ancestors:  # A link back up the tree.
        return
    try:
        names = sorted(os.listdir(path))
    except OSError:
        yield path
        return
    ours = declared_outputs(path) if OUTPUTS_LIST in names else set()
    for name in names:
        if not (name.startswith(".") or name in CLUTTER or name in ours):
            yield from files_under(path / name, (*ancestors, real))

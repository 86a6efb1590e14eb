"""Knowing a file, or a picture, by its content."""

import hashlib
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..core.types import Labels, PathLike


@dataclass(frozen=True, slots=True)
class FileState:
    """A file as last seen: its `content` as a digest, and a `stamp` of size and times that spares reading it again."""

    stamp: str
    content: str

    @classmethod
    def of(cls, path: PathLike | None, known: "FileState | None" = None) -> "FileState | None":
        """Return a file's state, or None if there is no file to read."""
        try:
            if path is None or not (status := os.stat(path)).st_size:
                return None
            stamp = f"{status.st_size},{status.st_mtime_ns},{status.st_ctime_ns}"
            return known if known and known.stamp == stamp else cls(stamp, file_digest(path))
        except OSError:
            return None


def file_digest(path: PathLike) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*pictures: NDArray[Any] | None) -> str:
    """Return a fingerprint of pixels, which stays the same when a file is only saved again."""
    fingerprint = hashlib.sha256()
    for picture in pictures:
        if picture is not None:
            fingerprint.update(repr(picture.shape).encode())
            fingerprint.update((np.packbits(picture) if picture.dtype == bool else picture).data)
    return fingerprint.hexdigest()[:32]


def labels_digest(labels: Labels) -> str:
    """Return a fingerprint that for labels of 0 and 1 is that of their mask."""
    return digest(labels != 0 if labels.max() <= 1 else labels.astype(np.uint16))

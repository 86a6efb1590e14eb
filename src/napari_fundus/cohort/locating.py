"""Where a record's photograph is now, and whether a file is that photograph."""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..core.masks import as_region
from ..core.photographs import as_photograph
from ..files.finding import existing_part
from ..files.images import read_photograph
from ..files.masks import read_mask
from ..files.sources import Source
from .fingerprints import FileState, digest
from .records import FoundIn, Record


def relocated(record: Record, folder: Path) -> Record:
    """Return the record with those of its paths that have moved, or been copied, along with the results folder."""
    if record.home == str(folder):
        return record

    def moved(path: str | None) -> str | None:
        with suppress(ValueError):  # On Windows, no relative path leads to another drive.
            if path and os.path.exists(new := os.path.normpath(folder / os.path.relpath(path, record.home))):
                return new
        return None

    old = record.source
    image = moved(old.image)
    if image and os.path.exists(old.image) and record.content is not None:
        state = FileState.of(image)
        image = image if state and state.content == record.content else None  # It may be only a namesake.
    if image is None and os.path.exists(old.image):
        return record  # The results folder has moved alone.
    source = Source(old.name, image or old.image, moved(old.truth) or old.truth, moved(old.fov) or old.fov)
    return replace(record, source=source, home=str(folder) if image else record.home)


def found_in(source: Source) -> FoundIn:
    try:
        root = os.stat(source.root)
        return FoundIn(f"{root.st_dev}:{root.st_ino}", root.st_dev == os.stat(source.image).st_dev)
    except OSError:
        return FoundIn()


def was_deleted(record: Record, searched: set[Path], beside: set[Path]) -> bool:
    """Tell a missing photograph that was deleted from one whose drive is only unplugged.

    It was deleted if its place has just been looked at: it is under a `searched` folder, or in one that other
    inputs lie `beside`.
    """
    path = Path(record.source.image)
    if path.parent not in beside and searched.isdisjoint(path.parents):
        return False
    if (nearest := existing_part(path)) == path:
        return True  # It is an input under another name, or a folder whose link was broken.
    if os.path.islink(nearest / path.relative_to(nearest).parts[0]):
        return False  # The link is broken.
    # The empty folder that a drive was mounted on lies on its parent's drive.
    is_mounted = os.stat(nearest).st_dev != os.stat(existing_part(record.source.root)).st_dev
    return record.found_in.is_on_its_drive or is_mounted


def pixels_key(source: Source, fov: str | None = None) -> str | None:
    """Return the digest of a file's pixels, with those of a field-of-view mask, or None if they cannot be read."""
    try:
        image = as_photograph(read_photograph(source.image)).image
        return digest(image, as_region(read_mask(fov), image.shape) if fov else None)
    except ValueError:
        return None


def shows(source: Source, record: Record) -> bool:
    """Tell whether a file holds a record's photograph, even if it has been saved again with other metadata."""
    if (state := FileState.of(source.image)) and state.content == record.content:
        return True
    if (automatic := record.automatic) is None:
        return record.content is None  # Nothing is known of it, so nothing can be lost.
    fovs = {None, record.source.fov, source.fov} if automatic.photograph == automatic.inputs else {None}
    return any(pixels_key(source, fov) == automatic.photograph for fov in fovs)


def known_by_its_own_pixels(record: Record, source: Source) -> Record:
    """Free a record of format 1 from the field-of-view mask that its photograph's digest included."""
    automatic, fov = record.automatic, record.source.fov
    if automatic is None or not fov or fov == source.fov or record.content is not None:
        return record
    if pixels_key(source, fov) != automatic.photograph:
        return record
    own_key = pixels_key(source) or automatic.photograph
    return replace(record, automatic=replace(automatic, photograph=own_key))

"""Matching a run's inputs with a folder's records, by their content. Each photograph keeps its mask and edits."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..files.sources import Source
from .fingerprints import FileState
from .ledger import Ledger
from .locating import pixels_key, shows, was_deleted
from .records import Record
from .stored_masks import StoredMask


def reconcile(ledger: Ledger, sources: list[Source]) -> None:
    """Follow photographs that were renamed, and clear away those that were deleted or replaced.

    An input whose name is another photograph's is refused, before anything changes.
    """
    by_name = {source.name: source for source in sources}
    searched = {source.root for source in sources}
    beside = {Path(source.image).parent for source in sources}
    newcomers, missing, replaced = dict(by_name), list[Record](), list[Record]()
    for record in ledger.records(unlisted_too=True):
        old, source = record.source, newcomers.pop(record.source.name, None)
        if source is None:
            missing += [] if os.path.exists(old.image) else [record]
        elif source.image == old.image:
            replaced += [record] if _has_changed(record) else []
        elif not shows(source, record):
            raise ValueError(
                f"{source.image} would share the output name {source.name} with another photograph, {old.image}, "
                f"which is in {ledger.folder.path} already: rename its folder, or choose another results folder."
            )

    renamed = _renamed(missing + replaced, list(newcomers.values()))
    moved = {record.source.name for record, source in renamed if _move(ledger, record, source)}
    for record in replaced:
        if record.source.name not in moved:
            note = _place(ledger, record).release()  # Now, since a job may want this edit for another name.
            ledger.put(Record(record.source, record.requested, record.home, note=note))
    for record in missing:
        if record.source.name not in moved and was_deleted(record, searched, beside):
            _place(ledger, record).release()
            ledger.remove(record.source.name)
    ledger.save()


def _has_changed(record: Record) -> bool:
    """Tell whether the file in a record's place now holds another photograph."""
    state = FileState.of(record.source.image, record.files.get("image"))
    if state is None or record.content in (None, state.content):
        return False
    # A file that cannot be read now may be half copied, and says nothing.
    key = record.automatic and pixels_key(record.source)
    return key is not None and record.automatic is not None and key != record.automatic.photograph


def _renamed(lost: list[Record], newcomers: list[Source]) -> list[tuple[Record, Source]]:
    """Pair records that have lost their photograph with new inputs that hold it, namesakes first."""
    by_content: dict[str | None, list[Record]] = defaultdict(list)
    for record in lost:
        if key := record.content or (record.automatic.photograph if record.automatic else None):
            by_content[key].append(record)
    from_format_1 = any(record.content is None and record.automatic for record in lost)
    pairs = []
    for source in newcomers if by_content else ():
        state = FileState.of(source.image)
        found = by_content.get(state.content) if state else None
        if not found and from_format_1:
            found = by_content.get(pixels_key(source)) or by_content.get(pixels_key(source, source.fov))
        if found:
            tail = source.name.partition("/")[2]
            found.sort(key=lambda record: record.source.name.partition("/")[2] == tail)
            pairs.append((found.pop(), source))
    return pairs


def _move(ledger: Ledger, record: Record, source: Source) -> bool:
    """Give a record and its files a new input's name, if that place is free and its name can be used."""
    place = _place(ledger, record)
    if os.path.exists(place.path) and os.path.exists(ledger.folder.mask(source.name)):
        return False
    with suppress(OSError):
        place.move(source.name)
        ledger.remove(record.source.name)
        ledger.put(replace(record, source=replace(record.source, name=source.name, image=source.image)))
        return True
    return False


def _place(ledger: Ledger, record: Record) -> StoredMask:
    return StoredMask(ledger.folder, record.source.name, record.automatic)

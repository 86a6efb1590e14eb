"""Matching a run's inputs with a folder's records, by their content. Each photograph keeps its mask and edits."""

import os
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..files.sources import Source
from .fingerprints import FileState
from .ledger import Ledger
from .locating import found_in, pixels_key, shows, was_deleted
from .records import Record
from .stored_masks import StoredMask


def reconcile(ledger: Ledger, sources: list[Source], may_replace: bool = False) -> None:
    """Follow photographs that were renamed, and clear away those that were deleted or replaced.

    An input whose name is another photograph's is refused, before anything changes.
    """
    newcomers, paths = {source.name: source for source in sources}, {source.image for source in sources}
    missing, replaced, roots_in_use = list[Record](), list[Record](), set[Path]()
    for record in ledger.records(unlisted_too=True):
        old, source = record.source, newcomers.pop(record.source.name, None)
        if source is None:
            # A file that this run gives under another name has been renamed too.
            missing += [record] if old.image in paths or not os.path.isfile(old.image) else []
        elif source.image != old.image and not shows(source, record):
            raise _name_is_taken(ledger, source, f"another photograph, {old.image}")
        elif source.image == old.image and _has_changed(record):
            replaced.append(record)
        else:
            roots_in_use.add(old.root)

    renamed = _renamed(missing + replaced, list(newcomers.values()))
    roots_in_use |= {record.source.root for record, source in renamed if source.root == record.source.root}
    elsewhere = set() if may_replace else _on_another_drive(missing + replaced, sources, roots_in_use)
    for record in replaced:
        if record.source.name in elsewhere:
            raise _name_is_taken(
                ledger, record.source, "a photograph from another drive that had this path", can_redo=True
            )

    moved = {record.source.name for record, source in renamed if _move(ledger, record, source)}
    for record in replaced:
        if record.source.name not in moved:
            note = _place(ledger, record).release()  # Now, since a job may want this edit for another name.
            ledger.put(Record(record.source, record.requested, record.home, note=note))
    searched, beside = {source.root for source in sources}, {Path(path).parent for path in paths}
    for record in missing:
        name = record.source.name
        if name not in moved and name not in elsewhere and was_deleted(record, searched, beside):
            _place(ledger, record).release()
            ledger.remove(name)
    ledger.save()


def _name_is_taken(ledger: Ledger, source: Source, owner: str, can_redo: bool = False) -> ValueError:
    return ValueError(
        f"{source.image} would share the output name {source.name} with {owner}, which is in "
        f"{ledger.folder.path} already: rename its folder, {'add --redo to replace it, ' * can_redo}"
        "or choose another results folder."
    )


def _on_another_drive(lost: list[Record], sources: list[Source], roots_in_use: set[Path]) -> set[str]:
    """Return the names of records whose folder has been swapped for another, as a memory card is.

    It has the same path, but it is a new folder, and holds none of its several photographs.
    """
    now = {root: found_in(source).identity for root, source in {one.root: one for one in sources}.items()}
    by_root: dict[Path, list[str]] = defaultdict(list)
    for record in lost:
        root, then = record.source.root, record.found_in.identity
        if root not in roots_in_use and then and now.get(root, then) != then:
            by_root[root].append(record.source.name)
    return {name for names in by_root.values() if len(names) > 1 for name in names}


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

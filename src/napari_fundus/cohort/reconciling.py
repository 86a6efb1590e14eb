"""Matching a run's inputs with a folder's records, by their content. Each photograph keeps its mask and edits."""

import os
from collections import Counter, defaultdict
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..files.sources import Source
from .fingerprints import FileState
from .ledger import Ledger
from .locating import found_in, pixels_key, shows, was_deleted
from .records import Record
from .stored_masks import StoredMask


class InputFolders:
    """What has become of the folders that earlier runs were given, each known by its identity on its disk."""

    def __init__(self, sources: list[Source]) -> None:
        examples = {source.root: source for source in sources}
        self._given = {root: found_in(source).identity for root, source in examples.items()}
        self._beside = {Path(source.image).parent for source in sources}
        self.sizes = Counter[str]()
        self._seen_in = defaultdict[str, Counter[Path]](Counter)

    def note(self, record: Record, source: Source) -> None:
        """Note that a record's photograph is one of this run's inputs."""
        self._seen_in[record.found_in.identity][source.root] += 1

    def is_swapped(self, record: Record) -> bool:
        """Tell whether another folder has the path of a record's, as with a second memory card."""
        root, then = record.source.root, record.found_in.identity
        return bool(then) and self._given.get(root, then) != then and not self._seen_in[then][root]

    def successor(self, record: Record) -> Path | None:
        """Return the folder of this run that holds at least half of the photographs of a record's folder."""
        then = record.found_in.identity
        most = self._seen_in[then].most_common(1) if then else []
        return next((root for root, count in most if 2 * count >= self.sizes[then]), None)

    def has_successor(self, record: Record) -> bool:
        return self.successor(record) not in (None, record.source.root)

    def has_lost(self, record: Record) -> bool:
        """Tell whether a missing photograph was deleted or left out of a move, and is not just on an absent drive."""
        if self.has_successor(record) and not os.path.exists(record.source.root):
            return True
        return not self.is_swapped(record) and was_deleted(record, set(self._given), self._beside)


def reconcile(ledger: Ledger, sources: list[Source], may_replace: bool = False) -> None:
    """Follow photographs that were renamed, and clear away those that were deleted or replaced.

    An input whose name is another photograph's is refused, before anything changes.
    """
    folders = InputFolders(sources)
    gone, astray, replaced, newcomers = _differences(ledger, sources, folders)
    renamed = _renamed(gone + [record for record, _ in replaced], newcomers)
    for record, source in renamed:
        folders.note(record, source)
    for record, source in replaced:
        _check_replacement(ledger, record, source, folders, may_replace)

    moved = {record.source.name for record, source in renamed if _move(ledger, record, source)}
    for record, _ in replaced:
        if record.source.name not in moved:
            _start_afresh(ledger, record)  # Now, since a job may want its edit for another name.
    cleared = [*filter(folders.has_lost, gone), *filter(folders.has_successor, astray)]
    for record in cleared:
        if record.source.name not in moved:
            StoredMask.of(ledger.folder, record).release()
            ledger.remove(record.source.name)
    ledger.save()


class Differences(NamedTuple):
    """How a folder's records differ from a run's inputs.

    Attributes
    ----------
    gone, astray
        Records with no input. Their files are lost or go by another name, or stayed behind when the project was copied.
    replaced
        Records whose name is now another photograph's, each with that input.
    newcomers
        Inputs with no record.
    """

    gone: list[Record]
    astray: list[Record]
    replaced: list[tuple[Record, Source]]
    newcomers: list[Source]


def _differences(ledger: Ledger, sources: list[Source], folders: InputFolders) -> Differences:
    unmet, paths = {source.name: source for source in sources}, {source.image for source in sources}
    gone, astray, replaced = [], [], []
    for record in ledger.records(unlisted_too=True):
        old, source = record.source, unmet.pop(record.source.name, None)
        folders.sizes[record.found_in.identity] += 1
        if source is None:
            if old.image in paths or not os.path.isfile(old.image):
                gone.append(record)
            elif record.home != str(ledger.folder.path):
                astray.append(record)
        elif _has_changed(record) if source.image == old.image else not shows(source, record):
            replaced.append((record, source))
        else:
            folders.note(record, source)
    return Differences(gone, astray, replaced, list(unmet.values()))


def _check_replacement(
    ledger: Ledger, record: Record, source: Source, folders: InputFolders, redo: bool
) -> None:
    """Let a new photograph take a record's name only if it lies in the same folder, wherever that now is."""
    old = record.source
    if source.image != old.image:
        if os.path.exists(old.image) or folders.successor(record) != source.root:
            raise _name_is_taken(ledger, source, f"another photograph, {old.image}", "")
    elif folders.is_swapped(record) and folders.sizes[record.found_in.identity] > 1 and not redo:
        owner = "one from another drive at this path"
        raise _name_is_taken(ledger, source, owner, "add --redo to replace it, ")


def _name_is_taken(ledger: Ledger, source: Source, owner: str, remedy: str) -> ValueError:
    return ValueError(
        f"{source.image} would share the output name {source.name} with {owner}, which is in "
        f"{ledger.folder.path} already: rename its folder, {remedy}or choose another results folder."
    )


def _has_changed(record: Record) -> bool:
    """Tell whether the file in a record's place now holds another photograph."""
    state = FileState.of(record.source.image, record.files.get("image"))
    if state is None or record.automatic is None or record.content in (None, state.content):
        return False
    # A file that cannot be read now may be half copied, and says nothing.
    return pixels_key(record.source) not in (None, record.automatic.photograph)


def _renamed(lost: list[Record], newcomers: list[Source]) -> list[tuple[Record, Source]]:
    """Pair records that have lost their photograph with new inputs that hold it, namesakes first."""
    by_content: dict[str | None, list[Record]] = defaultdict(list)
    for record in lost:
        for key in filter(None, (record.content, record.photograph_key)):
            by_content[key].append(record)
    # Decoding is slow, so it is kept for files that may only have new metadata, and for records of format 1.
    file_names = {Path(record.source.name).name for record in lost}
    from_format_1 = any(record.content is None and record.automatic for record in lost)
    pairs: dict[str, tuple[Record, Source]] = {}
    for source in newcomers if by_content else ():
        state = FileState.of(source.image)
        found = by_content.get(state.content) if state else None
        if not found and (from_format_1 or Path(source.name).name in file_names):
            found = by_content.get(pixels_key(source))
            found = found or (by_content.get(pixels_key(source, source.fov)) if from_format_1 else None)
        if free := [record for record in found or () if record.source.name not in pairs]:
            tail = source.name.partition("/")[2]
            record = max(free, key=lambda one: one.source.name.partition("/")[2] == tail)
            pairs[record.source.name] = record, source
    return list(pairs.values())


def _move(ledger: Ledger, record: Record, source: Source) -> bool:
    """Give a record and its files a new input's name, if that place is free and its name can be used."""
    place = StoredMask.of(ledger.folder, record)
    if os.path.exists(place.path) and os.path.exists(ledger.folder.mask(source.name)):
        return False
    with suppress(OSError):
        place.move(source.name)
        ledger.remove(record.source.name)
        ledger.put(replace(record, source=replace(record.source, name=source.name, image=source.image)))
        return True
    return False


def _start_afresh(ledger: Ledger, record: Record) -> None:
    """Forget a name's photograph, and with it the truth and the field of view that were that photograph's."""
    note = StoredMask.of(ledger.folder, record).release()
    source = Source(record.source.name, record.source.image)
    fresh = Record(source, record.requested, record.home, note=note)
    # The user's table speaks of the name, whichever photograph has it.
    ledger.put(replace(fresh, cells=record.cells, own_pixel_size_um=record.own_pixel_size_um))

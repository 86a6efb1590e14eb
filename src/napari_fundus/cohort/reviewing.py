"""Listing a results folder for a grader, and saving their edits."""

import shutil
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from ..core.photographs import as_photograph
from ..core.types import Labels, Mask, PathLike
from ..files.finding import absolute
from ..files.images import read_photograph
from ..files.masks import is_black_and_white, read_labels, read_mask, write_labels
from ..files.writing import unused_path
from ..vessels.field import find_field
from ..vessels.pipeline import segment
from ..vessels.results import Segmentation
from .fingerprints import digest
from .folder import Folder
from .job import Job, run
from .ledger import Ledger
from .publishing import publish
from .records import Outcome, Record, Status
from .stored_masks import StoredMask


@dataclass(frozen=True)
class Case:
    """One input as a grader sees it: the saved `labels`, any truth, and a fresh result, which guides tracing."""

    folder: Folder
    record: Record
    result: Segmentation
    labels: Labels
    truth: Mask | None


def read_records(out: PathLike) -> tuple[Folder, list[Record]]:
    """Return a results folder and its records, worst first."""
    with Ledger.open(absolute(out)) as ledger:
        return ledger.folder, list(ledger.records(worst_first=True))


def open_case(folder: Folder, record: Record) -> Case:
    source = record.source
    if not record.outcome.has_mask or record.automatic is None:
        raise ValueError(f"{source.name} has no mask. {record.outcome.message}")
    photograph = as_photograph(read_photograph(source.image))
    fov, truth = (
        read_mask(path, photograph) if path and Path(path).exists() else None
        for path in (source.fov, source.truth)
    )
    if record.automatic.photograph not in (digest(photograph.image), digest(photograph.image, fov)):
        raise ValueError(f"{source.name} has changed since its mask was made: segment the folder again.")
    result = segment(
        photograph, fov=find_field(photograph.image).mask if fov is None else fov, settings=folder.settings
    )
    fitting = truth if truth is not None and truth.shape == result.mask.shape else None
    return Case(folder, record, result, read_labels(folder.mask(source.name), photograph), fitting)


def save_edit(case: Case, labels: Labels, replacing: Labels) -> Record:
    """Save a grader's labels for one input, and redo its row. `replacing` is what they started from."""
    photograph, place = (
        case.result.photograph,
        StoredMask(case.folder, case.record.source.name, case.record.automatic),
    )
    # The edit is safe on the shelf first, since another run may hold the folder.
    write_labels(shelved := place.shelf / f"unsaved-{place.path.name}", labels, photograph.orientation)
    with Ledger.open(case.folder.path) as ledger:
        # Another run may have renamed the photograph meanwhile, or put another under its name.
        keys = digest(photograph.image), place.automatic and place.automatic.photograph
        candidates = chain(filter(None, [ledger.get(place.name)]), ledger.records())
        record = next((one for one in candidates if one.automatic and one.automatic.photograph in keys), None)
        if record is None:
            message = f"Its photograph has left the folder, so the edit is kept as {shelved}."
            return replace(case.record, outcome=Outcome(Status.ERROR, message))
        place = StoredMask(ledger.folder, record.source.name, record.automatic)
        if place.path.exists() and not place.is_ours(found := read_labels(place.path, photograph)):
            # It is someone else's, saved meanwhile, or it has colours that labels would lose.
            is_known = any(np.array_equal(found, known) for known in (replacing, labels))
            if not (is_known and (found.max() > 1 or is_black_and_white(place.path))):
                shutil.copyfile(place.path, unused_path(place.path, "edited"))
        place.take(shelved)
        record = run(Job(ledger.folder, record, may_segment=False))
        ledger.put(record)
        publish(ledger)
    return record

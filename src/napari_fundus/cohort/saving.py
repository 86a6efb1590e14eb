"""Saving a grader's work on one eye, and going back to the automatic result. Neither ever destroys an edit."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np

from ..core.types import Labels
from ..eye import USER, Eye
from ..files.masks import encode_classes, encode_labels, is_black_and_white, read_labels, remark_in
from ..files.writing import unused_path, write_atomically
from .fingerprints import FileState, digest
from .folder import Folder
from .grades import Grade
from .job import Job, run
from .ledger import Ledger
from .publishing import publish
from .recipe import Recipe
from .records import Record
from .reviewing import Case, contents, graders_files
from .stored_masks import StoredMask

PATIENCE = 8  # Seconds to wait for another grader's save to end.
STALE = "Its figures are from before the last edit: run the folder again."


@dataclass(frozen=True)
class Edit:
    """What has changed since a case was opened or saved. None is no change.

    An edit that `starts_anew` was made on another mask than the saved one, so any saved edit is kept beside it.
    `eye` is the eye with the edit made.
    """

    grader: str = ""
    labels: Labels | None = None
    classes: Labels | None = None
    grade: Grade | None = None
    starts_anew: bool = False
    eye: Eye | None = None

    @classmethod
    def of_mask(cls, case: Case, labels: Labels, grade: Grade) -> "Edit":
        return cls(
            labels=None if np.array_equal(labels, case.labels) else labels,
            grade=None if grade == case.grade else grade,
        )

    @classmethod
    def of_eye(cls, case: Case, eye: Eye, grade: Grade) -> "Edit":
        """Return what a whole eye has that a case's files lack. A mask with several labels keeps their values."""
        edit = cls.of_mask(case, np.maximum(case.labels, 1) * eye.vessels, grade.with_landmarks_of(eye))
        is_classed = eye.parts["arteries"].maker == USER and not np.array_equal(eye.classes, case.eye.classes)
        return replace(edit, classes=eye.classes if is_classed else None, eye=eye)

    def applied_to(self, case: Case) -> Case:
        labels = case.labels if self.labels is None else self.labels
        return replace(case, labels=labels, grade=self.grade or case.grade, eye=self.eye or case.eye)


class LeftTheFolderError(ValueError):
    """The case's photograph is no longer in its folder. The edit is safe, and the message says where."""


def save_edit(case: Case, edit: Edit) -> Case:
    """Put an edit in its place, and return the case as it now is. `redo_row` then brings its figures up to date."""
    orientation = case.eye.photograph.orientation
    # Edited classes keep our signature, so that they are ours again if the edit is undone.
    signature = remark_in(case.folder.classes(case.record.source.name))
    files = {
        "mask": None if edit.labels is None else encode_labels(edit.labels, orientation),
        "classes": None if edit.classes is None else encode_classes(edit.classes, orientation, signature),
        "grade": edit.grade and edit.grade.encoded(),
    }
    # The edit is safe on the shelf first, since another run may hold the folder.
    before = StoredMask.of(case.folder, case.record)
    shelved = {role: before.on_shelf(role, "unsaved-") for role, data in files.items() if data}
    for role, path in shelved.items():
        write_atomically(path, files[role] or b"", durable=True)

    with _holding(case, f"the edit is kept in {before.shelf}") as (ledger, record):
        place = StoredMask.of(ledger.folder, record)
        theirs = [role for role in case.seen if _is_anothers(place, role, case, shelved.get(role))]
        keep = [role for role in shelved if role in theirs or _would_be_lost(place, role, edit)]
        kept = [_kept_copy(place.folder, place.folder.editable(place.name)[role]) for role in keep]
        saved = Grade.read(place.folder.grade(place.name))
        if "mask" in shelved:
            place.keep_automatic()
        for role, path in shelved.items():
            place.take(path, role)
        new_clashes = [_clash(edit.grader, kept)] if theirs else []
        grade = replace(edit.grade or saved, clashes=saved.clashes + new_clashes)
        if grade.clashes:
            write_atomically(place.folder.grade(place.name), grade.encoded(), durable=True)
        outcome = record.outcome
        if edit.labels is not None or edit.classes is not None:
            outcome = replace(outcome, edited=True, message=STALE, is_remarkable=True)
        ledger.put(record := replace(record, verdict=grade.cells(), outcome=outcome, is_settled=False))
        seen = graders_files(place.folder, place.name, case.seen)
    return replace(edit.applied_to(case), record=record, grade=grade, seen=seen)


def redo_row(folder: Folder, name: str) -> Record | None:
    """Work out an input's figures again, and rewrite the folder's tables. Return its record, if it still has one."""
    with Ledger.open(folder.path, PATIENCE) as ledger:
        if record := ledger.get(name):
            ledger.put(record := run(Job(ledger.folder, record, may_segment=False)))
            publish(ledger)
        return record


def revert(case: Case) -> Record:
    """Go back to the automatic mask, classes and landmarks. The edits stay beside them, under other names."""
    with _holding(case, "there is nothing to go back to") as (ledger, record):
        folder, name = ledger.folder, record.source.name
        place, grade = StoredMask.of(folder, record), Grade.read(folder.grade(name))
        can_segment = folder.recipe.key == Recipe.today(folder.settings).key
        if place.is_edit("mask") and not (can_segment or folder.automatic(name).exists()):
            raise ValueError("Its automatic mask was made by other weights, and is gone: use Redo all first.")
        for role, path in folder.editable(name).items():
            if place.is_edit(role) and (role != "grade" or grade.landmarks):
                path.rename(unused_path(path, "edited"))
        if grade.landmarks:
            write_atomically(folder.grade(name), replace(grade, landmarks={}).encoded(), durable=True)
        if folder.automatic(name).exists() and not place.path.exists():
            folder.automatic(name).replace(place.path)
        ledger.put(record := run(Job(folder, record, may_segment=can_segment, may_take_back=False)))
        publish(ledger)
    return record


@contextmanager
def _holding(case: Case, otherwise: str) -> Iterator[tuple[Ledger, Record]]:
    """Hold a case's folder, and find its record. A run may have renamed its photograph, or replaced it."""
    with Ledger.open(case.folder.path, PATIENCE) as ledger:
        known, named = case.record.photograph_key, ledger.get(case.record.source.name)
        if not (named and named.automatic and named.photograph_key == known):
            keys, everyone = (digest(case.eye.image), known), chain(filter(None, [named]), ledger.records())
            named = next((one for one in everyone if one.automatic and one.photograph_key in keys), None)
        if named is None:
            raise LeftTheFolderError(f"Its photograph has left the folder, so {otherwise}.")
        yield ledger, named


def _is_anothers(place: StoredMask, role: str, case: Case, ours: Path | None) -> bool:
    """Tell whether someone has saved a file since the case was read, and not with just what is being saved now."""
    now = contents(FileState.of(place.folder.editable(place.name)[role], case.seen[role]))
    return now not in (contents(case.seen[role]), contents(FileState.of(ours))) and place.is_edit(role)


def _would_be_lost(place: StoredMask, role: str, edit: Edit) -> bool:
    """Tell whether a file that is to be replaced holds an edit that the new one did not start from, or colours."""
    if role == "grade" or not place.is_edit(role):
        return False
    if edit.starts_anew or role == "classes":
        return edit.starts_anew
    return not is_black_and_white(place.path) and read_labels(place.path).max() <= 1


def _kept_copy(folder: Folder, path: Path) -> str:
    return Path(shutil.copyfile(path, unused_path(path, "edited"))).relative_to(folder.path).as_posix()


def _clash(grader: str, kept: list[str]) -> str:
    where = f" The other's work is kept as {' and '.join(kept)}." if kept else ""
    return f"Two graders saved this eye: {grader or 'the second'} had not seen the other's changes.{where}"

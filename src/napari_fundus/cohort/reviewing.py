"""Listing a results folder for a grader, and opening one of its eyes."""

from dataclasses import dataclass, replace
from pathlib import Path

from ..core.photographs import as_photograph
from ..core.types import Labels, Mask, PathLike
from ..eye import Eye
from ..files.finding import absolute
from ..files.images import read_photograph
from ..files.masks import read_labels, read_mask
from ..vessels.field import find_field
from ..vessels.pipeline import segment
from .fingerprints import FileState, digest
from .folder import Folder
from .grades import Grade
from .ledger import Ledger
from .records import Record
from .stored_eyes import Painting, edited_classes, stored_eye
from .stored_masks import StoredMask


@dataclass(frozen=True)
class Case:
    """One input as a grader sees it.

    Attributes
    ----------
    eye
        Whole if the folder is measured.
    labels
        The saved mask.
    seen
        The state of the files that a grader can change, by role, from before they were read.
    """

    folder: Folder
    record: Record
    eye: Eye
    labels: Labels
    truth: Mask | None
    grade: Grade
    seen: dict[str, FileState | None]

    def is_current(self) -> bool:
        """Tell whether nobody has saved this eye since."""
        now = graders_files(self.folder, self.record.source.name, self.seen)
        return all(contents(now[role]) == contents(state) for role, state in self.seen.items())


def graders_files(
    folder: Folder, name: str, known: dict[str, FileState | None]
) -> dict[str, FileState | None]:
    return {role: FileState.of(path, known.get(role)) for role, path in folder.editable(name).items()}


def contents(state: FileState | None) -> str | None:
    return state.content if state else None


def read_records(out: PathLike) -> tuple[Folder, list[Record]]:
    """Return a results folder and its records, worst first."""
    with Ledger.open(absolute(out)) as ledger:
        return ledger.folder, list(ledger.records(worst_first=True))


def open_case(folder: Folder, record: Record) -> Case:
    """Read a case for a grader. Its eye has a fresh segmentation, which guides tracing."""
    case = read_case(folder, record)
    result = segment(case.eye.photograph, fov=case.eye.fov, settings=folder.settings)
    return replace(case, eye=replace(case.eye, segmentation=result))


def read_case(folder: Folder, record: Record) -> Case:
    source, automatic = record.source, record.automatic
    if not record.outcome.has_mask or automatic is None:
        raise ValueError(f"{source.name} has no mask. {record.outcome.message}")
    seen = graders_files(folder, source.name, {})
    photograph = as_photograph(read_photograph(source.image))
    fov, truth = (
        read_mask(path, photograph) if path and Path(path).exists() else None
        for path in (source.fov, source.truth)
    )
    if all(automatic.photograph != digest(photograph.image, one) for one in (None, fov)):
        raise ValueError(f"{source.name} has changed since its mask was made: segment the folder again.")
    region = find_field(photograph.image).mask if fov is None else fov
    labels, grade = read_labels(folder.mask(source.name), photograph), Grade.read(folder.grade(source.name))
    is_edited = not StoredMask.of(folder, record).is_ours(labels)
    painting = Painting(labels, is_edited, edited_classes(folder, source.name, photograph))
    eye = stored_eye(folder, record, photograph, region, painting, grade)
    fitting = truth if truth is not None and truth.shape == region.shape else None
    return Case(folder, record, eye, labels, fitting, grade, seen)

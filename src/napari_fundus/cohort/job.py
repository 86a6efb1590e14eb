"""One input of a cohort, from its files to its record. This is what a worker runs."""

import errno
import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ..core.errors import NotAPhotographError, explain
from ..core.masks import as_region
from ..core.orientation import upright
from ..core.photographs import Photograph, as_photograph
from ..core.types import Labels, Mask
from ..evaluation.pictures import thumbnail
from ..eye import vessels_maker
from ..files.images import encode_picture, read_photograph
from ..files.masks import read_mask
from ..files.writing import write_atomically
from ..vessels.field import find_field
from ..vessels.pipeline import segment
from ..vessels.results import Segmentation
from .figures import outcome_of
from .fingerprints import FileState, digest, labels_digest
from .folder import Folder
from .grades import Grade
from .records import AutomaticMask, Findings, Outcome, Record, Status
from .stored_eyes import Painting, edited_classes, store_eye, stored_eye
from .stored_masks import StoredMask

# What a system says of a name that it cannot take. For a path that is too long, Windows says ENOENT.
BAD_NAME = (
    errno.ENAMETOOLONG,
    errno.ENOENT,
    errno.EINVAL,
    errno.EILSEQ,
    errno.ENOTDIR,
    errno.EISDIR,
    errno.EEXIST,
)


@dataclass(frozen=True, slots=True)
class Job:
    """Bring a record up to date. Unless it `may_segment`, only the figures of the mask that is there.

    `token` is a file that the run has just made in the folder, by which a worker knows that it sees the same one.
    """

    folder: Folder
    record: Record
    may_segment: bool = True
    token: Path | None = None
    may_take_back: bool = True

    def files(self, *roles: str) -> dict[str, FileState]:
        """Return the state of those of the record's files that are there: all, or the ones with these roles."""
        source, folder = self.record.source, self.folder
        paths = {"image": source.image, "truth": source.truth, "fov": source.fov}
        results = folder.editable(source.name) | folder.derived(source.name)
        paths |= {role: str(path) for role, path in results.items()}
        states = {role: FileState.of(paths[role], self.record.files.get(role)) for role in roles or paths}
        return {role: state for role, state in states.items() if state}

    def reused(self) -> Record | None:
        """Return the record, with its files' new stamps, if its outcome still holds."""
        record = self.record
        is_of_another_recipe = record.automatic and record.automatic.recipe != self.folder.recipe.key
        if not (record.is_settled and record.is_measured_today) or is_of_another_recipe:
            return None
        files = self.files()
        contents = [{role: state.content for role, state in one.items()} for one in (files, record.files)]
        return replace(record, files=files) if contents[0] == contents[1] else None

    def failed(self, message: str, status: Status = Status.ERROR) -> Record:
        is_final = status == Status.SKIPPED
        # What is known of the last photograph that had a mask is what finds that photograph again.
        files = self.record.files if self.record.automatic and not is_final else self.files()
        return replace(self.record, files=files, outcome=Outcome(status, message), is_settled=is_final)


def run(job: Job) -> Record:
    """Return the new record. A fault of the input goes in its row, and one of the output is raised."""
    if job.token and not os.path.exists(job.token):
        raise ValueError(
            f"A worker cannot see the results folder {job.folder.path}: "
            "every machine must reach the same files, at the same paths."
        )
    try:
        return _updated(job)
    except NotAPhotographError as error:
        return job.failed(explain(error), Status.SKIPPED)
    except OSError as error:
        if error.errno not in BAD_NAME or not os.path.isdir(job.folder.path):
            raise
        return job.failed(
            f"Cannot write its mask ({error.strerror}), as the path is too long, odd or taken: "
            "rename the input, or choose a results folder with a shorter path."
        )
    except Exception as error:
        return job.failed(explain(error))


def _updated(job: Job) -> Record:
    source, notes = job.record.source, [job.record.note]
    # Taken first, so that a change while we work shows next time.
    inputs = job.files("image", "truth", "fov")
    photograph = as_photograph(read_photograph(source.image))
    fov = as_region(read_mask(source.fov, photograph), photograph.image.shape) if source.fov else None
    found = _mask(job, photograph, fov, notes)

    folder, record = job.folder, replace(job.record, automatic=found.automatic)
    grade = Grade.read(folder.grade(source.name))
    eye = stored_eye(folder, record, photograph, found.fov, found.painting, grade)
    picture = upright(thumbnail(eye), photograph.orientation)
    write_atomically(folder.thumbnail(source.name), encode_picture(picture, ".jpg"), folder.path)
    is_edited = found.painting.is_edited or found.painting.classes is not None or bool(grade.landmarks)
    outcome = outcome_of(eye, record, is_edited, [*notes, *grade.clashes])
    if outcome.measures:
        store_eye(folder, source.name, eye)
    return replace(
        record,
        files=inputs | job.files(*folder.editable(source.name), *folder.derived(source.name)),
        outcome=outcome,
        verdict=grade.cells(),
        is_settled=found.is_current and outcome.status == Status.OK,
        note="",
    )


class FoundMask(NamedTuple):
    """The mask that counts, with any edited classes; our own last mask, and whether that is still the one we'd make."""

    fov: Mask
    painting: Painting
    automatic: AutomaticMask
    is_current: bool


def _mask(job: Job, photograph: Photograph, fov: Mask | None, notes: list[str]) -> FoundMask:
    folder, photograph_key = job.folder, digest(photograph.image)
    inputs_key = photograph_key if fov is None else digest(photograph.image, fov)
    place = _place_for(job, {photograph_key, inputs_key}, notes)
    labels, automatic = (
        _stored_labels(job, place, photograph, (photograph_key, inputs_key), notes),
        place.automatic,
    )
    edited = labels is not None and not place.is_ours(labels)

    is_current = labels is not None and _is_current(automatic, inputs_key, folder, None if edited else labels)
    region = fov
    if job.may_segment and (not is_current or (edited and not os.path.exists(folder.automatic(place.name)))):
        result = segment(photograph, fov=fov, settings=folder.settings)
        automatic = _described(result, photograph_key, inputs_key, folder)
        region, is_current = result.fov, True
        place.write_ours(result.mask.view("u1"), photograph, beside_an_edit=edited)
        labels = labels if edited else result.mask.view("u1")
    if labels is None or automatic is None:
        raise ValueError("There is no mask yet: segment this photograph.")
    if not (is_current or edited):
        notes.append("This mask was made with earlier settings or another field of view: segment it again.")
    region = find_field(photograph.image).mask if region is None else region
    painting = Painting(labels, edited, edited_classes(folder, place.name, photograph))
    return FoundMask(region, painting, replace(automatic, photograph=photograph_key), is_current)


def _stored_labels(
    job: Job, place: StoredMask, photograph: Photograph, keys: tuple[str, str], notes: list[str]
) -> Labels | None:
    """Return the mask in a place. An empty place first takes back any edit that was set aside for this photograph."""
    labels = place.read(photograph, notes)
    if labels is None and job.may_segment and job.may_take_back and place.take_back(*keys):
        return place.read(photograph, notes)
    if labels is not None and place.automatic is None and not place.is_ours(labels):
        notes.append("A mask of unknown origin was here already, and is kept: delete it to have it redone.")
    return labels


def _place_for(job: Job, keys: set[str], notes: list[str]) -> StoredMask:
    """Return the place of the mask, cleared first if what is there belongs to another photograph."""
    place = StoredMask.of(job.folder, job.record)
    if place.automatic is None or place.automatic.photograph in keys:
        return place
    if not job.may_segment:
        raise ValueError("The photograph has changed since its mask was made: segment it again.")
    notes.append(place.release())
    return replace(place, automatic=None)


def _is_current(
    automatic: AutomaticMask | None, inputs_key: str, folder: Folder, ours: Labels | None
) -> bool:
    if automatic is None or (automatic.inputs, automatic.recipe) != (inputs_key, folder.recipe.key):
        return False
    return ours is None or labels_digest(ours) == automatic.mask


def _described(result: Segmentation, photograph_key: str, inputs_key: str, folder: Folder) -> AutomaticMask:
    findings = Findings(
        confidence=result.confidence,
        quality=result.quality,
        field_diameter=result.field_diameter,
        polarity=result.polarity,
        mse=result.clustering.mse,
        optimal_mse=result.clustering.optimal_mse,
        version=result.version,
    )
    maker, mask = vessels_maker(result.settings), digest(result.mask)
    recipe = folder.recipe.key
    return AutomaticMask(photograph_key, inputs_key, mask, recipe, maker.name, maker.fingerprint, findings)

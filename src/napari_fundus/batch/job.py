"""One input of a cohort, from its files to its record. This is what a worker runs."""

import errno
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from ..analysis.measures import SUMMARY, measure, square_pixel_size
from ..analysis.pictures import thumbnail
from ..analysis.samples import as_truth
from ..analysis.scores import evaluate
from ..files.images import encode_mask, encode_picture, read_image, read_mask, read_pixel_size
from ..files.writing import explain, unused_path, write_atomically
from ..segmentation.arrays import Mask, NotAPhotographError, as_mask, as_photograph
from ..segmentation.enhancers import ENHANCERS
from ..segmentation.field import find_field
from ..segmentation.pipeline import segment
from ..segmentation.quality import POOR
from .folder import Layout
from .records import ERROR, OK, SCORE_COLUMNS, SKIPPED, Record, digest, stamp_of


@dataclass(frozen=True, slots=True)
class Job:
    """Bring a record up to date. Unless it `may_segment`, only the figures of the mask that is there."""

    layout: Layout
    record: Record
    may_segment: bool = True

    def stamp(self) -> str:
        return self.input_stamp() + self.output_stamp()

    def input_stamp(self) -> str:
        source = self.record.source
        return stamp_of(source.image, source.truth, source.fov)

    def output_stamp(self) -> str:
        name = self.record.source.name
        return stamp_of(self.layout.mask(name), self.layout.thumbnail(name))

    def failed(self, message: str, status: str = ERROR) -> Record:
        source = self.record.source
        row = {"file": source.name, "status": status, "message": message, "source": source.image}
        return replace(self.record, stamp=self.stamp() if status == SKIPPED else "", row=row)


def run(job: Job) -> Record:
    """Return the new record. A fault of the input goes in its row, and one of the output is raised."""
    try:
        return _update(job)
    except NotAPhotographError as error:
        return job.failed(explain(error), SKIPPED)
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return job.failed("The file's name is too long to add .png to: shorten it.")
    except Exception as error:
        return job.failed(explain(error))


def _update(job: Job) -> Record:
    layout, source, made = job.layout, job.record.source, job.record.made
    stamp = job.input_stamp()  # Taken first, so that a change while we work shows next time.
    photo = as_photograph(read_image(source.image))
    fov = as_mask(read_mask(source.fov), "field of view", photo.shape) if source.fov else None
    path, inputs = layout.mask(source.name), digest(photo, fov)
    notes: list[str] = []
    mask = _saved_mask(path, notes)

    is_ours = mask is None or digest(mask) == made.get("mask")
    if job.may_segment and (mask is None or inputs != made.get("inputs")):
        result = segment(photo, fov=fov, settings=layout.settings)
        fov = result.fov
        if is_ours:
            mask = result.mask
            write_atomically(path, encode_mask(mask), scratch=layout.path)
        elif not made and digest(mask) != digest(result.mask):
            notes.append(
                "A mask of unknown origin was here already, and is kept: delete it to have it redone."
            )
        if not made or digest(mask) == digest(result.mask):
            facts = {
                name: getattr(result, name) for name in ("quality", "field_diameter", "polarity", "version")
            }
            facts |= {"mse": result.clustering.mse, "optimal_mse": result.clustering.optimal_mse}
            made = {"inputs": inputs, "mask": digest(result.mask), "facts": facts}
    if mask is None or not made:
        raise ValueError("There is no mask yet: segment this photograph.")
    edited = digest(mask) != made["mask"]
    if inputs != made["inputs"]:
        notes.append(
            f"The input has changed since this mask was {'edited' if edited else 'made'}: delete the mask to redo it."
        )
    mask = as_mask(mask, "edited mask, whose input may have changed,", photo.shape)

    row = {
        "file": source.name,
        "status": OK,
        "edited": edited,
        "source": source.image,
        "truth": source.truth,
        "fov": source.fov,
    }
    row |= made["facts"] | {"mask": path.relative_to(layout.path).as_posix()}
    row["poor_quality"] = row["quality"] < POOR
    region = find_field(photo).mask if fov is None else fov
    try:
        row |= _measures(job, mask, region, row, notes) | _scores(job, mask, region)
    except ValueError as error:
        row["status"] = ERROR
        notes.append(explain(error))
    write_atomically(
        layout.thumbnail(source.name), encode_picture(thumbnail(photo, mask), ".jpg"), scratch=layout.path
    )
    stamp = (
        stamp + job.output_stamp()
        if row["status"] == OK and (job.may_segment or inputs == made["inputs"])
        else ""
    )
    return replace(job.record, stamp=stamp, made=made, row=row | {"message": " ".join(notes)})


def _saved_mask(path: Path, notes: list[str]) -> Mask | None:
    if not path.exists():
        return None
    try:
        return read_mask(path)
    except ValueError:  # No mask at all, but it is not for us to destroy.
        kept = path.rename(unused_path(path, "unreadable"))
        notes.append(f"The saved mask could not be read, and is kept as {kept.name}.")
        return None


def _scores(job: Job, mask: Mask, fov: Mask) -> dict[str, Any]:
    if job.record.source.truth is None:
        return {}
    scores = evaluate(
        mask, as_truth(read_mask(job.record.source.truth)), None if job.record.wanted.whole_image else fov
    )
    return {name: getattr(scores, name) for name in SCORE_COLUMNS}


def _measures(job: Job, mask: Mask, fov: Mask, row: dict[str, Any], notes: list[str]) -> dict[str, Any]:
    wanted = job.record.wanted
    if not wanted.measure:
        return {}
    if (reason := ENHANCERS[job.layout.settings.method].unmeasurable) and not row["edited"]:
        notes.append(f"Not measured: {reason}. Correct the mask, or use another method.")
        return dict.fromkeys(SUMMARY)
    if row["poor_quality"]:
        notes.append("The photograph is too poor for its measures to be trusted.")
    size = wanted.pixel_size_um or square_pixel_size(read_pixel_size(job.record.source.image))
    return dict(measure(mask, fov, size).summary)

"""The scores and measures in an input's row."""

from typing import Any

from ..core.errors import explain
from ..core.masks import as_vessels
from ..evaluation.scores import evaluate
from ..eye import Eye
from ..files.masks import read_mask
from .records import MEASURE_COLUMNS, SCORE_COLUMNS, Outcome, Record, Status


def outcome_of(eye: Eye, record: Record, edited: bool, is_poor: bool, notes: list[str]) -> Outcome:
    """Work out the figures that a record asks for. Each that is left out gets its reason, after the `notes`."""
    notes, status, scores, measures = [*notes], Status.OK, {}, {}
    try:
        if edited:
            as_vessels(eye.vessels, "edited mask", fov=eye.fov)
        scores = _scores(eye, record, notes)
        if record.requested.measure:
            measures = _measures(eye, is_poor and not edited, notes)
    except ValueError as error:
        status = Status.ERROR
        notes.append(explain(error))
    return Outcome(status, " ".join(filter(None, notes)), True, edited, eye.side, scores, measures)


def _scores(eye: Eye, record: Record, notes: list[str]) -> dict[str, Any]:
    if record.source.truth is None:
        notes += ["Not scored, as no truth pairs with it."] if record.requested.expects_truth else []
        return {}
    try:
        truth = as_vessels(read_mask(record.source.truth, eye), "truth", eye.fov.shape, eye.fov)
    except ValueError as error:
        notes.append(f"Not scored. {explain(error)}")
        return {}
    scores = evaluate(eye.vessels, truth, None if record.requested.whole_image else eye.fov)
    return {name: getattr(scores, name) for name in SCORE_COLUMNS}


def _measures(eye: Eye, is_poor: bool, notes: list[str]) -> dict[str, Any]:
    if eye.unmeasurable:
        notes.append(f"Not measured: {eye.unmeasurable}. Correct the mask, or use another method.")
        return dict.fromkeys(MEASURE_COLUMNS)
    notes += ["The mask is too poor for its measures to be trusted."] if is_poor else []
    notes.append(eye.pixel_size.note)
    return {**eye.measures, "pixel_size_um": eye.pixel_size.um}

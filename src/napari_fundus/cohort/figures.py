"""The scores and measures in an input's row."""

from dataclasses import replace
from typing import Any

from ..core.errors import explain
from ..core.masks import as_vessels
from ..evaluation.scores import Scorer
from ..eye import FILE, Eye
from ..files.masks import read_truth
from ..networks import anatomy_fingerprint
from .columns import CLASS_SCORE, SCORE
from .records import Outcome, Record, Status


def outcome_of(eye: Eye, record: Record, edited: bool, notes: list[str]) -> Outcome:
    """Work out the figures that a record asks for. Each that is left out gets its reason, after the `notes`."""
    notes, outcome = [*notes], Outcome(Status.OK, has_mask=True, edited=edited, side=eye.side)
    try:
        if edited:
            as_vessels(eye.vessels, "edited mask", fov=eye.fov)
        outcome = replace(outcome, scores=_scores(eye, record, notes))
        if record.requested.measure:
            measures, why = _measures(eye, notes), eye.measurements.reasons.get("avr", "")
            outcome = replace(outcome, measures=measures, measured_by=anatomy_fingerprint(), why_no_avr=why)
    except ValueError as error:
        outcome = replace(outcome, status=Status.ERROR)
        notes.append(explain(error))
    message = " ".join(filter(None, notes))
    is_routine = outcome.measures and not outcome.why_no_avr and message == eye.measures["note"]
    return replace(outcome, message=message, is_remarkable=not is_routine)


def _scores(eye: Eye, record: Record, notes: list[str]) -> dict[str, Any]:
    if record.source.truth is None:
        if record.requested.expects_truth:
            notes.append("Not scored, as no truth pairs with it.")
        return {}
    try:
        mask, classes = read_truth(record.source.truth, eye.photograph)
        truth = as_vessels(mask, "truth", eye.fov.shape, eye.fov)
    except ValueError as error:
        notes.append(f"Not scored. {explain(error)}")
        return {}
    eye = eye if classes is None else eye.completed()
    has_classes = classes is not None and eye.arteries is not None
    scorer = Scorer(truth, None if record.requested.whole_image else eye.fov, classes)
    scores = scorer.scores(eye.vessels, eye.classes if has_classes else None)
    return {name: getattr(scores, name) for name in (SCORE | CLASS_SCORE if has_classes else SCORE)}


def _measures(eye: Eye, notes: list[str]) -> dict[str, Any]:
    measures = {**eye.measures, "pixel_size_um": eye.pixel_size.um}
    for part, place in [("disc", eye.disc and eye.disc.centre), ("fovea", eye.fovea)]:
        measures |= dict(zip((f"{part}_row", f"{part}_column"), place or (None, None), strict=True))
    note = measures.pop("note")
    if eye.unmeasurable:
        note = f"Not measured: {eye.unmeasurable}. Correct the mask, or use another method."
    notes += [note, eye.pixel_size.note]
    if eye.parts["side"].maker == FILE and (ours := eye.found_side()) not in (None, eye.side):
        notes.append(f"Its file says that it is a {eye.side} eye, but it looks like a {ours} one.")
    return measures

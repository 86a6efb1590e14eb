"""The columns of a results folder's tables, each with its meaning and unit."""

from collections.abc import Iterable
from typing import Any, NamedTuple

from ..evaluation.scores import CLASS_SCORES, SCORES
from ..measures.table import OF_EYES, OF_SEGMENTS, Measure
from ..visits.changes import CHANGES


class Column(NamedTuple):
    """What a column means. A `unit` of "length" is the one that the row's own `unit` names."""

    meaning: str
    unit: str = ""


def _of(measures: Iterable[Measure[Any, Any]]) -> dict[str, Column]:
    return {one.name: Column(one.definition, one.unit) for one in measures}


BASIC = {
    "number": Column("the row's number"),
    "file": Column("the photograph's name"),
    "status": Column("ok; error; or skipped, for a file that is no photograph"),
    "message": Column("why it failed, or why a figure is missing or in pixels"),
    "edited": Column("whether someone has changed its mask, classes or landmarks"),
    "confidence": Column("the Dice that the automatic mask can be expected to score"),
    "quality": Column("how sharply the photograph shows fine vessels, from 0 to 1"),
    "poor_quality": Column("whether the automatic mask is too poor to measure"),
}
VERDICT = {
    "verdict": Column("accepted, ungradable or excluded; empty until a grader has seen it"),
    "comment": Column("the grader's comment"),
    "grader": Column("who gave the verdict"),
    "graded_at": Column("when the verdict was given, as ISO 8601"),
}
SCORE = {"region": Column("where the scores are taken")} | {
    name: Column(f"the mask's {name} against the truth") for name in SCORES
}
CLASS_SCORE = {
    name: Column(f"the {name.replace('_', ' ')}, against a truth in red and blue") for name in CLASS_SCORES
}
UNIT = {"unit": Column("the unit of length: px, um, or um by a named convention")}
MEASURE = _of(OF_EYES) | UNIT | {"pixel_size_um": Column("the size of a pixel that lengths rest on", "um")}
MEASURE |= {
    f"{part}_{axis}": Column(f"the {axis} of the {part}'s centre", "px")
    for part in ("disc", "fovea")
    for axis in ("row", "column")
}
DETAIL = {
    "side": Column(
        "left or right: the grader's word, else a DICOM file's, else the picture's; empty if unsure"
    ),
    "mask": Column("the mask's path in this folder"),
    "field_diameter": Column("the eye's size, which all sizes were scaled by", "px"),
    "polarity": Column("whether vessels were taken to be dark or bright"),
    "mse": Column("the clustering's mean squared error"),
    "optimal_mse": Column("the least mean squared error that is possible"),
    "source": Column("the photograph's path"),
    "truth": Column("the true mask's path"),
    "fov": Column("the path of the field of view's mask"),
    "version": Column("the release that made the mask"),
}
COLUMNS = BASIC | VERDICT | SCORE | CLASS_SCORE | MEASURE | DETAIL

SEGMENT = {
    "file": BASIC["file"],
    "segment": Column("its number in this eye"),
    "class": Column("artery, vein or unknown"),
    **_of(OF_SEGMENTS),
    "disc_distance": Column("from the disc's centre to its middle", "disc diameters"),
    **UNIT,
    "row": Column("the row of its middle", "px"),
    "column": Column("the column of its middle", "px"),
}

CHANGE = {
    "participant": Column("from your table"),
    "side": Column("left or right: from your table, else as in results.csv"),
    "first_visit": Column("the participant's earliest visit for this side"),
    "visit": Column("the visit that is compared with it"),
    "status": Column("ok; error; or skipped, if a grader has left either photograph out"),
    "message": Column("why the pair was not compared, or why a figure is missing"),
    **{
        name + suffix: Column(prefix + one.definition, "0.05 is 5% more")
        for name, one in CHANGES.items()
        for suffix, prefix in [("", ""), ("_se", "the standard error of ")]
    },
    "stretches": Column("how many stretches of vessel were matched"),
    "first_file": Column("the earlier photograph's name"),
    "file": Column("the later photograph's name"),
}

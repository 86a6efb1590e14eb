"""The table of measures. Summaries, CSV files, the Measure widget and the manual all follow it."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Generic, TypeVar

import numpy as np

from ..core.classes import ARTERY, VEIN
from ..core.types import Numbers
from ..geometry.graph import Node, VesselGraph
from ..geometry.vectors import norm
from . import formulas
from .bare_mask import BareMask
from .calibre import SHARED_ERROR, WIDEST, ZONE_B
from .whole_eye import PLURALS, Selection, WholeEye

Subject = TypeVar("Subject")
Value = TypeVar("Value")
CAPITALS = "crae", "crve", "avr", "se", "dd", "b", "c"


@dataclass(frozen=True)
class Measure(Generic[Subject, Value]):
    """One measure. Its `function` works in pixels, and its unit is a length to the given `power`."""

    name: str
    definition: str
    function: Callable[[Subject], Value]
    power: int = 0

    @property
    def unit(self) -> str:
        return (
            "degrees" if self.name.endswith("_angle") else {0: "", 1: "length", -1: "1 / length"}[self.power]
        )

    def title(self, unit: str) -> str:
        """Return its name and unit, for a reader."""
        length = unit.replace("um", "µm").replace(" (", ", ").rstrip(")")  # It names any convention.
        suffix = {0: "", 1: f" ({length})", -1: f" (1/{length})"}[self.power]
        words = " ".join(word.upper() if word in CAPITALS else word for word in self.name.split("_"))
        return words[0].upper() + words[1:] + suffix


OF_SEGMENTS: tuple[Measure[VesselGraph, Numbers], ...] = (
    Measure("length", "L, the length of the centreline", lambda graph: graph.centrelines.lengths, power=1),
    Measure(
        "width",
        "the mean width square to the centreline, away from junctions",
        lambda graph: graph.widths,
        power=1,
    ),
    Measure("tortuosity", "L / chord. A loop has no chord, so it has none.", formulas.arc_over_chord),
    Measure("curvature", "the total turning, in radians, over L", formulas.mean_curvature, power=-1),
    Measure(
        "tortuosity_density",
        "(n − 1) / n · (1 / L) · Σ (arcᵢ / chordᵢ − 1) over the n turns of one sign (Grisan et al. 2008). "
        f"A bend of under {formulas.LEAST_TURN} radians starts no turn.",
        formulas.tortuosity_density,
        power=-1,
    ),
)

OF_MASKS: tuple[Measure[BareMask, float], ...] = (
    Measure(
        "density",
        "vessel area / area of the field of view (or of the image, without one)",
        lambda mask: int(np.count_nonzero(mask.lit)) / mask.area,
    ),
    Measure("length", "Σ L", lambda mask: float(mask.graph.centrelines.lengths.sum()), power=1),
    Measure(
        "width",
        "the segments' mean width, weighted by length",
        lambda mask: formulas.mean_by_length(mask.graph, mask.graph.widths),
        power=1,
    ),
    Measure(
        "tortuosity",
        "as for an eye, in a window of 1/20 of the vessels' extent, on those over a third as wide as the widest",
        BareMask.tortuosity,
    ),
    Measure(
        "branch_points",
        "places where three or more segments meet, whether they fork or cross",
        lambda mask: len(mask.graph.places(Node.FORK, Node.CROSSING)),
    ),
    Measure(
        "fractal_dimension",
        "box counting: minus the slope of log count on log size, for boxes that double from about 1/512 to 1/8 "
        "of the vessels' extent",
        lambda mask: formulas.fractal_dimension(mask.lit, mask.extent),
    ),
)


def _calibre(label: int, eye: WholeEye) -> float:
    return eye.equivalent(label)[0]


def _calibre_error(label: int, eye: WholeEye) -> float:
    value, own = eye.equivalent(label)
    return value * math.hypot(own, SHARED_ERROR)


def _avr(eye: WholeEye) -> float:
    return _calibre(ARTERY, eye) / _calibre(VEIN, eye)


def _avr_error(eye: WholeEye) -> float:
    return _avr(eye) * math.hypot(*(eye.equivalent(label)[1] for label in (ARTERY, VEIN)))


def _in_discs(length: Callable[[WholeEye], float]) -> Callable[[WholeEye], float]:
    return lambda eye: length(eye) / eye.disc.diameter


OF_SELECTIONS: tuple[Measure[Selection, float], ...] = (
    Measure("width", "the mean width along the vessels", Selection.width, power=1),
    Measure("density", "the vessels' area, as width times length, over the area in view", Selection.density),
    Measure(
        "tortuosity",
        "1 + the geometric mean of arc / chord − 1, in a window of a third of a disc diameter that slides along "
        "whole vessels. A straight line has 1.",
        Selection.tortuosity,
    ),
    Measure(
        "fractal_dimension",
        "box counting on the centrelines, for boxes of 1/100 to 1/10 of the eye, as a mean over every placing",
        Selection.fractal_dimension,
    ),
)


def _for_each_selection() -> Iterator[Measure[WholeEye, float]]:
    def of(figure: Measure[Selection, float], label: int | None, in_zone_c: bool, eye: WholeEye) -> float:
        return figure.function(eye.selection(label, in_zone_c))

    for suffix, where in [("", "the field"), ("_zone_c", "zone C")]:
        for prefix, label in [("", None), ("artery_", ARTERY), ("vein_", VEIN)]:
            for one in OF_SELECTIONS:
                definition = f"Of {PLURALS.get(label, 'all vessels')} in {where}: {one.definition}"
                yield Measure(
                    prefix + one.name + suffix, definition, partial(of, one, label, bool(suffix)), one.power
                )


OF_CALIBRES: tuple[Measure[WholeEye, float], ...] = (
    Measure(
        "crae",
        "the central retinal artery equivalent, of the six widest arteries in zone B (Knudtson et al. 2003)",
        partial(_calibre, ARTERY),
        power=1,
    ),
    Measure("crve", "the central retinal vein equivalent, likewise", partial(_calibre, VEIN), power=1),
    Measure("avr", "CRAE / CRVE", _avr),
    Measure("crae_se", "CRAE's standard error", partial(_calibre_error, ARTERY), power=1),
    Measure("crve_se", "CRVE's standard error", partial(_calibre_error, VEIN), power=1),
    Measure("avr_se", "AVR's standard error", _avr_error),
    Measure("crae_dd", "CRAE in disc diameters", _in_discs(partial(_calibre, ARTERY))),
    Measure("crve_dd", "CRVE in disc diameters", _in_discs(partial(_calibre, VEIN))),
    Measure(
        "arteries_used", "the number of arteries in CRAE", lambda eye: min(len(eye.trunks_of(ARTERY)), WIDEST)
    ),
    Measure("veins_used", "the number of veins in CRVE", lambda eye: min(len(eye.trunks_of(VEIN)), WIDEST)),
    Measure("zone_b_in_view", "the share of zone B that is in view", lambda eye: eye.share_in_view(ZONE_B)),
)

OF_LAYOUT: tuple[Measure[WholeEye, float], ...] = (
    Measure("width_dd", "`width` in disc diameters", _in_discs(lambda eye: eye.selection().width())),
    Measure("length", "the centrelines' length", lambda eye: float(eye.selection().lengths.sum()), power=1),
    Measure("forks", "places where a vessel branches. A crossing is none.", lambda eye: len(eye.forks)),
    Measure(
        "branch_points", "the forks, and the places where an artery and a vein cross", WholeEye.branch_points
    ),
    Measure(
        "temporal_angle",
        "the degrees between the main upper and lower temporal vessels, seen from the disc's centre, at 0.7 of the "
        "fovea's distance",
        WholeEye.temporal_angle,
    ),
    Measure("disc_diameter", "that of the circle of equal area", lambda eye: eye.disc.diameter, power=1),
    Measure("disc_fovea_distance", "from centre to centre", lambda eye: float(norm(eye.to_fovea)), power=1),
)

# These differ nearly as much between two photographs of one eye as between eyes: their ICC on RIDB is under 0.6.
UNSTEADY = "density_zone_c", "vein_density_zone_c", "vein_fractal_dimension", "vein_fractal_dimension_zone_c"
OF_EYES = (*OF_CALIBRES, *(one for one in _for_each_selection() if one.name not in UNSTEADY), *OF_LAYOUT)
# Those that a grader, and a reader of the contact sheet, see first.
MAIN = tuple(one for one in OF_EYES if one.name in ("crae", "crve", "avr", "width", "density", "tortuosity"))

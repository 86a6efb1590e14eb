"""The table of measures. Summaries, CSV files, the Measure widget and the manual all follow it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np

from ..core.types import Mask, Numbers
from ..geometry.graph import Node, VesselGraph
from . import formulas

Subject = TypeVar("Subject")
Value = TypeVar("Value")


class Vessels(NamedTuple):
    """What lies in the region that is measured, and that region's `area`."""

    mask: Mask
    graph: VesselGraph
    area: int


@dataclass(frozen=True)
class Measure(Generic[Subject, Value]):
    """One measure. Its `function` works in pixels, and its unit is a length to the given `power`."""

    name: str
    definition: str
    function: Callable[[Subject], Value]
    power: int = 0

    def title(self, unit: str) -> str:
        """Return its name and unit, for a reader."""
        length = unit.replace("um", "µm")
        suffix = {0: "", 1: f" ({length})", -1: f" (1/{length})"}[self.power]
        return self.name.replace("_", " ").capitalize() + suffix


OF_SEGMENTS: tuple[Measure[VesselGraph, Numbers], ...] = (
    Measure("length", "L, the length of the centreline", lambda graph: graph.centrelines.lengths, power=1),
    Measure(
        "width",
        "the mean distance between the mask's edges along the normal, away from junctions",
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

OF_VESSELS: tuple[Measure[Vessels, float], ...] = (
    Measure(
        "density",
        "vessel area / area of the field of view (or of the image, without one)",
        lambda vessels: int(np.count_nonzero(vessels.mask)) / vessels.area,
    ),
    Measure("length", "Σ L", lambda vessels: float(vessels.graph.centrelines.lengths.sum()), power=1),
    Measure(
        "width",
        "the segments' mean width, weighted by length",
        lambda vessels: formulas.mean_by_length(vessels.graph, vessels.graph.widths),
        power=1,
    ),
    Measure(
        "tortuosity",
        "the segments' mean tortuosity, weighted by length, over those that have one",
        lambda vessels: formulas.mean_by_length(vessels.graph, formulas.arc_over_chord(vessels.graph)),
    ),
    Measure(
        "branch_points",
        "places where three or more segments meet, whether they fork or cross",
        lambda vessels: len(vessels.graph.places(Node.FORK, Node.CROSSING)),
    ),
    Measure(
        "fractal_dimension",
        "box counting: minus the slope of log count on log size, for boxes that double from about 1/512 to 1/8 "
        "of the vessels' extent",
        lambda vessels: formulas.fractal_dimension(vessels.mask),
    ),
)

SUMMARY_COLUMNS = (*(measure.name for measure in OF_VESSELS), "unit")

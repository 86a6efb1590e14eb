"""What the measures of a mask's own shape are worked out from."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..core.types import Mask
from ..geometry.courses import Courses
from ..geometry.graph import VesselGraph
from . import formulas

WINDOWS_ACROSS = 20  # A third of a disc diameter is about this share of a 45° field.
SHORTEST_WINDOW = 12  # Pixels.
THINNEST = 0.28, 0.38  # A vessel counts from nothing to fully over these shares of the widest's width.


@dataclass(frozen=True, eq=False)
class BareMask:
    """What lies in the region that is measured, and that region's `area`."""

    lit: Mask
    graph: VesselGraph
    area: int

    @cached_property
    def extent(self) -> float:
        return formulas.extent(self.lit)

    def tortuosity(self) -> float:
        window = max(self.extent / WINDOWS_ACROSS, SHORTEST_WINDOW)
        courses = Courses.of(self.graph, window / 12)
        if not len(widths := self.graph.widths[self.graph.centrelines.owner[courses.source]]):
            return math.nan
        return formulas.tortuosity(
            courses.curves, window, np.interp(widths / np.percentile(widths, 95), THINNEST, (0, 1))
        )

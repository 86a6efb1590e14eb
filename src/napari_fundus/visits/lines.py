"""Points along an eye's vessels, and their partners on another photograph's."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..anatomy.vasculature import SPACING, Vasculature
from ..core.types import Indices, Mask, Numbers, Points
from ..geometry.vectors import dot, square_to, unit
from .warps import Warp

IN_LINE = math.cos(math.radians(30))


class Partners(NamedTuple):
    """For each of some points, the index of the `nearest` on other lines, and how far it lies `across` those.

    A point `is_beside` a line if it runs the same way, and is not beyond the line's end.
    """

    nearest: Indices
    across: Numbers
    along: Numbers
    is_beside: Mask

    def within(self, tolerance: float) -> Mask:
        return self.is_beside & (np.abs(self.across) < tolerance)


@dataclass(frozen=True, eq=False)
class Lines:
    """Points that are about `spacing` apart along vessels, with the vessels' directions there."""

    points: Points
    tangents: Points
    spacing: float

    @classmethod
    def of(cls, vessels: Vasculature, every: int = 1) -> "Lines":
        curves = vessels.courses.curves
        return cls(curves.points[::every], curves.tangents[::every], every * SPACING * vessels.diameter)

    def warped(self, warp: Warp) -> "Lines":
        ways = warp.carry(self.tangents, self.points)
        return Lines(warp(self.points), unit(ways), self.spacing * float(np.hypot(*ways.T).mean()))

    def partners_of(self, other: "Lines") -> Partners:
        nearest = self._tree.query(other.points)[1]
        gaps, ways = other.points - self.points[nearest], self.tangents[nearest]
        along = dot(gaps, ways)
        is_beside = (np.abs(dot(ways, other.tangents)) > IN_LINE) & (np.abs(along) < self.spacing)
        return Partners(nearest, dot(gaps, square_to(ways)), along, is_beside)

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.points)

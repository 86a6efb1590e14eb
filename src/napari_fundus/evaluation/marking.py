"""A grader's labels beside our own mask, and two ways to judge another mask by them."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import REFERENCE_DIAMETER, round_element
from ..core.types import Mask

# Labels are a correction of our mask when this share of its outline is the same, for 3 pixels all round.
# Graders' own labels reach under 0.1, and our mask at a threshold 20 levels away about 0.3.
LEAST_UNTOUCHED = 0.6
EDGE_WEIGHT = 0.1  # Any threshold moves the edges that a grader left alone, which counts for little.


@dataclass(frozen=True, eq=False)
class Marking:
    """The grader's vessels and ours, both within the `region` that was checked, in an eye `diameter` across."""

    truth: Mask
    ours: Mask
    region: Mask
    diameter: float

    def on(self, grid: Grid) -> "Marking":
        return Marking(
            grid.pick(self.truth), grid.pick(self.ours), grid.pick(self.region), self.diameter * grid.zoom
        )

    @cached_property
    def edits(self) -> Mask:
        return self.ours ^ self.truth

    @property
    def are_a_correction(self) -> bool:
        """Whether they are our own mask, changed in places or not at all."""
        near_an_edit = cv2.dilate(self.edits.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
        outline = _near_the_edge(self.ours, 1) & self.ours
        return _count(outline & ~near_an_edit) > LEAST_UNTOUCHED * _count(outline)

    def dice(self, mask: Mask) -> float:
        return 2 * _count(mask & self.truth) / max(_count(mask & self.region) + _count(self.truth), 1)

    def dice_of_edits(self, mask: Mask) -> float:
        """Return the Dice between what a mask changes in ours, and what the grader changed."""
        changed = (mask & self.region) ^ self.ours
        matched, extra = _count(changed & self.edits), changed & ~self.edits
        unwanted = _count(extra) - (1 - EDGE_WEIGHT) * _count(extra & self._edges)
        return 2 * matched / max(matched + unwanted + _count(self.edits), 1)

    @cached_property
    def _edges(self) -> Mask:
        return _near_the_edge(self.truth, max(1.5 * self.diameter / REFERENCE_DIAMETER, 1))


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))


def _near_the_edge(mask: Mask, reach: float) -> Mask:
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, round_element(reach)), bool)

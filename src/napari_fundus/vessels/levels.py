"""An enhanced image as grey levels, and the masks that thresholds draw from those."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import REFERENCE_DIAMETER
from ..core.types import Indices, Mask, Numbers, Picture
from .clustering import LEVELS, Histogram
from .settings import Settings


class Specks(NamedTuple):
    """The flat indices of some pixels, and the area of the piece that each is in."""

    pixels: Indices
    areas: Numbers


@dataclass(frozen=True, eq=False)
class Levels:
    """The `values` 0 to 255 on a grid, with the photograph's field of view and the eye's size in the photograph."""

    values: Picture
    grid: Grid
    fov: Mask
    diameter: float

    @cached_property
    def region(self) -> Mask:
        """The grid's pixels that lie in `fov`; or all, if it is too small to hold one."""
        region = self.grid.pick(self.fov)
        return region if region.any() else ~region

    def histogram(self, clusters: int) -> Histogram:
        return Histogram.of(self.values, self.region, clusters)

    def mask_above(self, threshold: int, settings: Settings) -> Mask:
        """Return the photograph's pixels above the shifted threshold, less the specks."""
        cut, values = shifted(threshold, settings), self.values.copy()
        values.put(self.specks(cut, settings.min_speck).pixels, 0)
        whole = self.grid.restore(values)
        mask: Mask = np.greater(whole, cut, out=whole.view(bool))
        mask &= self.fov
        return mask

    def specks(self, cut: int, area: float) -> Specks:
        """Return the pieces above a level that are smaller than this area, in pixels of a 540-pixel field."""
        is_lit = (self.values > cut) & self.region
        lit = np.flatnonzero(is_lit)
        piece = np.asarray(cv2.connectedComponents(is_lit.view(np.uint8))[1], np.int32).take(lit)
        areas = np.bincount(piece) / (self.diameter * self.grid.zoom / REFERENCE_DIAMETER) ** 2
        is_speck = (areas < area).take(piece)
        return Specks(lit[is_speck], areas.take(piece[is_speck]))


def shifted(threshold: int, settings: Settings) -> int:
    return min(max(threshold + settings.threshold_shift, 0), LEVELS - 2)

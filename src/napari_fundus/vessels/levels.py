"""An enhanced image as grey levels, and the masks that thresholds draw from those."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import REFERENCE_DIAMETER
from ..core.types import Mask, Picture
from .clustering import LEVELS, Histogram
from .settings import Settings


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
        values, cut = self.cleaned(threshold, settings)
        whole = self.grid.restore(values)
        mask: Mask = np.greater(whole, cut, out=whole.view(bool))
        mask &= self.fov
        return mask

    def cleaned(self, threshold: int, settings: Settings) -> tuple[Picture, int]:
        """Return the values with 0 in place of the specks, and the shifted threshold."""
        cut = min(max(threshold + settings.threshold_shift, 0), LEVELS - 2)
        is_lit, values = (self.values > cut) & self.region, self.values.copy()
        lit = np.flatnonzero(is_lit)
        piece = np.asarray(cv2.connectedComponents(is_lit.view(np.uint8))[1], np.int32).take(lit)
        least = settings.min_speck * (self.diameter * self.grid.zoom / REFERENCE_DIAMETER) ** 2
        values.put(lit[(np.bincount(piece) < least).take(piece)], 0)
        return values, cut

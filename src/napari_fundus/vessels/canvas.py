"""The picture that an enhancer works on: the field alone, at a size that suits it, with dark vessels."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import REFERENCE_DIAMETER, eroded, resize
from ..core.types import Mask, Pixels, Plane, Shape

RIM = 3.5  # Reference pixels at the field's edge that mix retina with surround, however sharp it looks.


@dataclass(frozen=True)
class Canvas:
    """A window on a band, resampled.

    Attributes
    ----------
    band
        0 is black and 1 is white.
    inside
        The field of view, less its rim.
    scale, zoom
        Pixels of the canvas per pixel of a 540-pixel field, and per pixel of the photograph.
    grid
        Where it lies in the photograph.
    """

    band: Plane
    inside: Mask
    scale: float
    zoom: float
    grid: Grid

    @classmethod
    def of(
        cls, band: Pixels, white: float, field: Mask, diameter: float, zoom: float, fade: float = 0
    ) -> "Canvas":
        """Show the field of this diameter, `zoom` times its size in the photograph."""
        grid = Grid.over(field, zoom, most_pixels=math.inf)
        plane = _resampled(band[grid.window], white, grid.shape)
        region, scale = grid.pick(field).view(np.uint8), diameter * zoom / REFERENCE_DIAMETER
        inside = eroded(region, max(RIM * scale, fade * zoom))
        return cls(plane, (inside if inside.any() else region).view(bool), scale, zoom, grid)

    def sample(self, plane: Plane) -> Plane:
        """Return enough of a plane's values inside the field for percentiles."""
        step = max(round(2 * self.scale), 1)
        values = plane[::step, ::step][self.inside[::step, ::step]]
        return values if values.size > 1000 else plane[self.inside]

    @cached_property
    def filled(self) -> Plane:
        """The band with the nearest part of the field carried outward, so that the rim is no edge."""
        if self.inside.all():
            return self.band
        step = max(round(2 * self.scale), 1)
        known = self.inside[step // 2 :: step, step // 2 :: step]
        # The darker of the neighbours: a fill brighter than the field's edge would make a valley of it.
        values = cv2.erode(self.band[step // 2 :: step, step // 2 :: step], np.ones((3, 3), np.uint8))[known]
        if not values.size:
            return self.band
        _, nearest = cv2.distanceTransformWithLabels(
            (~known).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        outward = resize(values.take(np.subtract(nearest, 1, dtype=np.intp)), self.band.shape)
        return np.asarray(cv2.copyTo(self.band, self.inside.view(np.uint8), outward))

    def widened(self, plane: Plane, pixels: float) -> Plane:
        """Spread high values by a fraction of the photograph's pixel: a pixel that a vessel grazes is vessel."""
        share = min(pixels * self.zoom, 1)
        spread = cv2.dilate(plane, cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3)))
        return np.asarray(cv2.addWeighted(plane, 1 - share, spread, share, 0, spread))


def _resampled(band: Pixels, white: float, shape: Shape) -> Plane:
    """Return a band as floats, which gives every number type the same canvas."""
    plane = resize(np.multiply(band, 1 / white, dtype=np.float32), shape, cv2.INTER_CUBIC)
    return np.maximum(plane, 0, out=plane)  # Cubic interpolation overshoots at the rim.

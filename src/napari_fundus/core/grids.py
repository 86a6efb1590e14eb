"""A window on a photograph, resampled so that the eye has a set size in it."""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .raster import bounding_window, corner_of, sampled
from .types import Mask, Picture, Plane, Points, Shape, Window

MOST_PIXELS = 3_000_000  # Bounds the memory that a mistaken size of eye can ask for.


@dataclass(frozen=True)
class Grid:
    """Pixels of this `shape`, which cover a `window` of a photograph's `frame`."""

    window: Window
    frame: Shape
    shape: Shape

    @classmethod
    def over(cls, region: Mask, zoom: float) -> "Grid":
        """Return a grid on the box round a region, with `zoom` pixels to each of the photograph's."""
        window = bounding_window(region, margin=1 + int(1 / zoom))
        zoom = min(zoom, math.sqrt(MOST_PIXELS / region[window].size))
        return cls(
            window, region.shape, tuple(max(round(length * zoom), 1) for length in region[window].shape)
        )

    @property
    def zoom(self) -> float:
        return float(self._zooms.mean())

    def take(self, picture: NDArray[Any]) -> Plane:
        """Return one of the photograph's pictures on the grid. A mask gives the share of each pixel that it covers."""
        return sampled(picture[self.window], self.shape)

    def take_labels(self, labels: Picture, *wanted: int) -> list[Plane]:
        """Return the share of each pixel that each of these labels covers."""
        size = 2 * self.shape[1], 2 * self.shape[0]
        part = labels[self.window]
        if part.size > size[0] * size[1]:
            part = np.asarray(cv2.resize(part, size, interpolation=cv2.INTER_NEAREST_EXACT), np.uint8)
        return [sampled(part == label, self.shape) for label in wanted]

    def restore(self, labels: Picture) -> Picture:
        """Return the grid's labels in the photograph's frame."""
        whole = np.zeros(self.frame, np.uint8)
        part = whole[self.window]
        cv2.resize(labels, part.shape[::-1], part, interpolation=cv2.INTER_NEAREST_EXACT)
        return whole

    def to_photograph(self, points: ArrayLike) -> Points:
        return np.asarray(np.add(points, 0.5) / self._zooms - 0.5 + corner_of(self.window))

    def from_photograph(self, points: ArrayLike) -> Points:
        return np.asarray((np.add(points, 0.5) - corner_of(self.window)) * self._zooms - 0.5)

    @property
    def _zooms(self) -> Points:
        return np.divide(
            self.shape,
            [len(range(length)[part]) for length, part in zip(self.frame, self.window, strict=True)],
        )

"""A window on a photograph, resampled so that the eye has a set size in it."""

import math
from dataclasses import dataclass, replace
from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .raster import Array, bounding_window, corner_of, picked, sampled
from .types import Mask, Picture, Plane, Points, Shape, Window

MOST_PIXELS = 3_000_000  # Bounds the memory that a mistaken size of eye can ask for.


@dataclass(frozen=True)
class Grid:
    """Pixels of this `shape`, which cover a `window` of a photograph's `frame`."""

    window: Window
    frame: Shape
    shape: Shape

    @classmethod
    def over(cls, region: Mask, zoom: float, most_pixels: float = MOST_PIXELS) -> "Grid":
        """Return a grid on the box round a region, with `zoom` pixels to each of the photograph's."""
        window = bounding_window(region, margin=1 + int(1 / zoom))
        zoom = min(zoom, math.sqrt(most_pixels / region[window].size))
        shape = tuple(max(round(length * zoom), 1) for length in region[window].shape)
        return cls(window, region.shape, shape)

    def no_finer_than_the_photograph(self) -> "Grid":
        return replace(self, shape=self._spans) if self.zoom > 1 else self

    @property
    def zoom(self) -> float:
        return float(self._zooms.mean())

    def take(self, picture: NDArray[Any]) -> Plane:
        """Return one of the photograph's pictures on the grid. A mask gives the share of each pixel that it covers."""
        return sampled(picture[self.window], self.shape)

    def pick(self, picture: Array) -> Array:
        """Return the photograph's pixel that is nearest to each of the grid's."""
        return picked(cast("Array", picture[self.window]), self.shape)

    def take_labels(self, labels: Picture, *wanted: int) -> list[Plane]:
        """Return the share of each pixel that each of these labels covers."""
        part, twice = labels[self.window], (2 * self.shape[0], 2 * self.shape[1])
        part = picked(part, twice) if part.size > math.prod(twice) else part
        return [sampled(part == label, self.shape) for label in wanted]

    def restore(self, picture: Array, interpolation: int = cv2.INTER_LINEAR) -> Array:
        """Return one of the grid's pictures in the photograph's frame, with 0 around it."""
        whole = np.zeros(self.frame, picture.dtype)
        cv2.resize(picture, self._spans[::-1], whole[self.window], interpolation=interpolation)
        return cast("Array", whole)

    def to_photograph(self, points: ArrayLike) -> Points:
        return np.asarray(np.add(points, 0.5) / self._zooms - 0.5 + corner_of(self.window))

    def from_photograph(self, points: ArrayLike) -> Points:
        return np.asarray((np.add(points, 0.5) - corner_of(self.window)) * self._zooms - 0.5)

    @property
    def _zooms(self) -> Points:
        return np.divide(self.shape, self._spans)

    @property
    def _spans(self) -> Shape:
        """The window's height and width."""
        return tuple(len(range(length)[part]) for length, part in zip(self.frame, self.window, strict=True))

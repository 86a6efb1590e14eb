"""Smooth maps from one photograph to another. The retina is curved and lenses distort, so they are cubics."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import cast

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..core.raster import resize
from ..core.types import Numbers, Pixels, Points, Shape

# The powers of the row and the column in each term.
POWERS = np.array([(row, degree - row) for degree in range(4) for row in range(degree + 1)])
DEGREES = POWERS.sum(axis=1)
CELL = 16  # Pixels between the places at which a whole picture's map is worked out.


@dataclass(frozen=True, eq=False)
class Warp:
    """A polynomial of a point's offset from `centre`, in units of `radius`. Each axis has a column of weights."""

    centre: Points
    radius: float
    weights: Numbers

    @classmethod
    def like(cls, move: Callable[[Points], Points], around: Points) -> "Warp":
        """Return the warp that is most like a function, over the box round some points."""
        return cls._through(places := _spread_over(around), move(places))

    def inverse(self, around: Points) -> "Warp":
        """Return the warp that undoes this one, over the box round some of the points that it takes."""
        return self._through(self(places := _spread_over(around)), places)

    @classmethod
    def _through(cls, points: Points, targets: Points) -> "Warp":
        shell = cls(points.mean(axis=0), float(np.ptp(points, axis=0).max()) / 2 + 1, np.empty(0))
        return replace(shell, weights=np.linalg.lstsq(shell.terms(points), targets)[0].astype(float))

    def __call__(self, points: ArrayLike) -> Points:
        return np.asarray(self.terms(points) @ self.weights)

    def terms(self, points: ArrayLike) -> Numbers:
        offsets = np.subtract(points, self.centre) / self.radius
        powers = np.stack([np.ones_like(offsets), offsets, offsets**2, offsets**2 * offsets], axis=-1)
        return np.asarray(powers[..., 0, POWERS[:, 0]] * powers[..., 1, POWERS[:, 1]])

    def carry(self, vectors: Points, at: Points) -> Points:
        """Return what becomes of short vectors at these points."""
        return self(at + vectors / 2) - self(at - vectors / 2)

    def pull(self, picture: Pixels, shape: Shape) -> Pixels:
        """Return a picture of this shape, each of whose pixels comes from where the warp takes it in `picture`."""
        # One cell more on every side, since enlarging does not carry a slope beyond the outermost places.
        cells = tuple(length // CELL + 3 for length in shape[:2])
        places = (np.indices(cells).reshape(2, -1).T - 0.5) * CELL - 0.5
        coarse = self(places)[:, ::-1].astype(np.float32).reshape(*cells, 2)
        fine = resize(coarse, (cells[0] * CELL, cells[1] * CELL))[CELL:, CELL:][: shape[0], : shape[1]]
        return cast("Pixels", cv2.remap(picture, fine, None, cv2.INTER_LINEAR))


def _spread_over(points: Points) -> Points:
    return np.asarray(points.min(axis=0) + np.argwhere(np.ones((9, 9))) / 8 * np.ptp(points, axis=0))

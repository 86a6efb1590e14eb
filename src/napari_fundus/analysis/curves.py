"""Many polylines in one array, so that each step of measuring is one call for all of them.

Points are complex numbers, column + row * 1j.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from ..segmentation.arrays import Pixels

Points: TypeAlias = NDArray[np.complexfloating]
Numbers: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Curves:
    """The points of all the curves, end to end, and how many belong to each."""

    points: Points
    counts: NDArray[np.intp]

    @classmethod
    def of(cls, curves: Sequence[Points]) -> "Curves":
        return cls(np.concatenate(curves), np.array([len(curve) for curve in curves]))

    @cached_property
    def first(self) -> NDArray[np.intp]:
        return self.last - self.counts + 1

    @cached_property
    def last(self) -> NDArray[np.intp]:
        return np.asarray(self.counts.cumsum() - 1)

    @cached_property
    def owner(self) -> NDArray[np.intp]:
        """The curve that each point belongs to."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def steps(self) -> Points:
        """The step that arrives at each point, which is 0 at a curve's first."""
        steps = np.diff(self.points, prepend=0)
        steps[self.first] = 0
        return steps

    @cached_property
    def lengths(self) -> Numbers:
        return self.total(np.abs(self.steps))

    @cached_property
    def travelled(self) -> Numbers:
        """Each point's distance along its curve."""
        along = np.abs(self.steps).cumsum()
        return np.asarray(along - along[self.first][self.owner])

    @cached_property
    def tangents(self) -> Points:
        return np.asarray(np.exp(1j * np.angle(self.steps + np.append(self.steps[1:], 0))))

    def total(self, values: Pixels) -> Numbers:
        """Add up a value over each curve's points."""
        return np.bincount(self.owner, values, len(self.counts)).astype(float)

    def split(self) -> list[Points]:
        return np.split(self.points, self.first[1:])

    def resampled(self, spacings: Numbers) -> "Curves":
        """Return the curves with evenly spaced points, about a spacing apart on each."""
        counts = np.maximum(np.rint(self.lengths / spacings).astype(np.intp), 2) + 1
        even = Curves(np.zeros(counts.sum(), complex), counts)
        shares = (np.arange(len(even.points)) - even.first[even.owner]) / (counts - 1)[even.owner]
        origins = np.cumsum(self.lengths + 1) - self.lengths  # One ruler for all, with a gap between curves.
        wanted = origins[even.owner] + shares * self.lengths[even.owner]
        return replace(even, points=np.interp(wanted, origins[self.owner] + self.travelled, self.points))

    def smoothed(self, sigma: float) -> "Curves":
        """Return the curves smoothed over `sigma` points, with their ends in place and their bends as wide."""
        reach = int(4 * sigma)
        offsets = np.arange(-reach, reach + 1)
        # Twice a Gaussian, less that Gaussian applied twice, cancels the shrinking of bends.
        once, twice = (np.exp(-(offsets**2) / (spread * sigma**2)) for spread in (2, 4))
        weights = 2 * once / once.sum() - twice / twice.sum()

        # Carry each curve on by turning it about its ends, which keeps a straight line straight.
        padded = Curves(self.points, self.counts + 2 * reach)
        spans, first = (self.counts - 1)[padded.owner], self.first[padded.owner]
        place = np.arange(len(padded.owner)) - padded.first[padded.owner] - reach
        laps, rest = np.divmod(place + spans, 2 * spans)
        rest -= spans
        origins = self.points[first]
        carried = origins + np.sign(rest) * (self.points[first + np.abs(rest)] - origins)
        carried += 2 * laps * (self.points[first + spans] - origins)
        return replace(self, points=np.convolve(carried, weights, "same")[(place >= 0) & (place <= spans)])


def sample(plane: Pixels, points: Points, outside: int = cv2.BORDER_CONSTANT) -> Pixels:
    """Return a plane's values at points of any shape, interpolated."""
    row = 1024  # OpenCV takes a map of up to 32,767 rows.
    places = np.zeros(-(-points.size // row) * row, np.complex64)
    places[: points.size] = points.ravel()
    pairs = places.view(np.float32).reshape(-1, row, 2)
    values = [
        cv2.remap(plane, pairs[start : start + row], None, cv2.INTER_LINEAR, borderMode=outside)
        for start in range(0, len(pairs), row)
    ]
    return np.concatenate(values).ravel()[: points.size].reshape(points.shape)


def first_drop(profiles: Pixels, level: Pixels | float) -> Numbers:
    """Return where each row first falls under `level`, in fractions of a sample; NaN if it never does."""
    below = profiles < np.reshape(level, (-1, 1))
    index, rows = below.argmax(axis=1), np.arange(len(profiles))
    before, after = profiles[rows, index - 1].astype(float), profiles[rows, index].astype(float)
    return np.where(index > 0, index - 1 + (before - level) / np.maximum(before - after, 1e-9), np.nan)

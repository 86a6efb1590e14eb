"""Many polylines as one object, so that each step of measuring is one NumPy call for all of them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from ..core.types import Indices, Mask, Numbers, Points
from .vectors import norm, turn_between, unit


@dataclass(frozen=True)
class Curves:
    """The points of all the curves, end to end, and how many belong to each."""

    points: Points
    counts: Indices

    @classmethod
    def of(cls, curves: Sequence[Points]) -> "Curves":
        counts = np.array([len(one) for one in curves], np.intp)
        return cls(np.concatenate([np.empty((0, 2)), *curves]), counts)

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def spacing(self) -> float:
        """The mean distance from a point to the next."""
        return float(self.lengths.sum()) / max(len(self.points) - len(self), 1)

    def split(self) -> list[Points]:
        """Return an array of points for each curve."""
        return np.split(self.points, self.first[1:]) if len(self) else []

    def strokes(self, every: int) -> tuple[Points, Indices]:
        """Return the curves as (start, step) pairs that each span `every` points, and the curve of each pair."""
        _, place = numbered(self.counts)
        starts = np.flatnonzero((place % every == 0) & (place < self.counts[self.owner] - 1))
        stops = np.minimum(starts + every, self.last[self.owner[starts]])
        steps = self.points[stops] - self.points[starts]
        return np.stack([self.points[starts], steps], axis=1), self.owner[starts]

    # A value for each curve.

    @cached_property
    def first(self) -> Indices:
        return self.last - self.counts + 1

    @cached_property
    def last(self) -> Indices:
        return np.asarray(self.counts.cumsum() - 1)

    @property
    def tips(self) -> Indices:
        """The first and the last point, as (curves, 2)."""
        return np.column_stack([self.first, self.last])

    @cached_property
    def lengths(self) -> Numbers:
        return self.total(norm(self.steps))

    @cached_property
    def chords(self) -> Numbers:
        return norm(self.points[self.last] - self.points[self.first])

    @property
    def middles(self) -> Points:
        return self.points.take(self.first + self.counts // 2, axis=0)

    def total(self, values: Numbers | Mask) -> Numbers:
        """Add up a value over each curve's points."""
        return np.bincount(self.owner, values, len(self)).astype(float)

    def mean(self, values: Numbers, otherwise: Numbers) -> Numbers:
        """Average a value over each curve's points, leaving out NaN. A curve with no value gets `otherwise`."""
        counts = self.total(np.isfinite(values))
        return np.where(counts > 0, self.total(np.nan_to_num(values)) / np.maximum(counts, 1), otherwise)

    # A value for each point.

    @cached_property
    def owner(self) -> Indices:
        """The curve that each point belongs to."""
        return np.repeat(np.arange(len(self)), self.counts)

    @cached_property
    def steps(self) -> Points:
        """The step that arrives at each point, which is none at a curve's first."""
        steps = np.diff(self.points, axis=0, prepend=0)
        steps[self.first] = 0
        return steps

    @cached_property
    def travelled(self) -> Numbers:
        """Each point's distance along its curve."""
        along = norm(self.steps).cumsum()
        return np.asarray(along - along[self.first][self.owner])

    @cached_property
    def tangents(self) -> Points:
        return unit(self.steps + np.roll(self.steps, -1, axis=0))

    @cached_property
    def turning(self) -> Numbers:
        """The angle that the curve turns through at each point."""
        return turn_between(self.steps, np.roll(self.steps, -1, axis=0))

    def running_mean(self, values: Numbers, reach: int, weights: Numbers | float = 1) -> Numbers:
        """Average a value over `reach` points to either side, leaving out NaN. Where all are NaN, so is the mean."""
        here, weights = np.arange(len(values)), np.where(np.isfinite(values), weights, 0)
        starts = np.maximum(here - reach, self.first[self.owner])
        stops = np.minimum(here + reach, self.last[self.owner]) + 1
        sums, counts = (np.append(0, one.cumsum()) for one in (np.nan_to_num(values) * weights, weights))
        count = counts[stops] - counts[starts]
        return np.where(count > 1e-9, (sums[stops] - sums[starts]) / np.maximum(count, 1e-9), np.nan)

    def carry(self, values: Numbers, onto: "Curves") -> Numbers:
        """Return a value of each point here at each point of like curves, by its share of the way along."""
        return np.interp(onto._progress, self._progress, values)

    @cached_property
    def _progress(self) -> Numbers:
        return 2 * self.owner + self.travelled / np.maximum(self.lengths, 1e-9)[self.owner]

    # New curves.

    def moved(self, shifts: ArrayLike) -> "Curves":
        return Curves(self.points + np.asarray(shifts), self.counts)

    def extended(self, tips: Points) -> "Curves":
        """Return the curves with a new first and last point each, from (curves, 2, 2)."""
        places = np.column_stack([self.first, self.last + 1]).ravel()
        return Curves(np.insert(self.points, places, tips.reshape(-1, 2), axis=0), self.counts + 2)

    def pieces(self, kept: Mask) -> tuple["Curves", Indices]:
        """Return the runs of two or more kept points, and where each of their points was."""
        is_linked = np.append(kept[1:] & kept[:-1] & (np.diff(self.owner) == 0), False)[: len(kept)]
        follows = np.roll(is_linked, 1)
        chosen = np.flatnonzero(is_linked | follows)
        return Curves(self.points[chosen], np.bincount(np.cumsum(~follows[chosen]))[1:]), chosen

    def resampled(self, spacings: Numbers) -> "Curves":
        """Return the curves with evenly spaced points, about a spacing apart on each."""
        counts = np.maximum(np.rint(self.lengths / spacings).astype(np.intp), 2) + 1
        owner, place = numbered(counts)
        origins = np.cumsum(self.lengths + 1) - self.lengths  # One ruler for all, with a gap between curves.
        marks = origins[owner] + place / (counts - 1)[owner] * self.lengths[owner]
        ruler = origins[self.owner] + self.travelled
        return Curves(_on_each_axis(lambda axis: np.interp(marks, ruler, axis), self.points), counts)

    def smoothed(self, sigma: float) -> "Curves":
        """Return the curves smoothed over `sigma` points, with their ends in place and their bends as wide."""
        reach = int(4 * sigma)
        offsets = np.arange(-reach, reach + 1)
        # Twice a Gaussian, less that Gaussian applied twice, cancels the shrinking of bends.
        once, twice = (np.exp(-(offsets**2) / (spread * sigma**2)) for spread in (2, 4))
        weights = 2 * once / once.sum() - twice / twice.sum()

        # Carry each curve on by turning it about its ends, which keeps a straight line straight.
        owner, place = numbered(self.counts + 2 * reach)
        spans, first = (self.counts - 1)[owner], self.first[owner]
        laps, rest = np.divmod(place - reach + spans, 2 * spans)
        rest -= spans
        is_own = (place >= reach) & (place - reach <= spans)

        def smooth(axis: Numbers) -> Numbers:
            origins = axis[first]
            carried = origins + np.sign(rest) * (axis[first + np.abs(rest)] - origins)
            return np.convolve(carried + 2 * laps * (axis[first + spans] - origins), weights, "same")[is_own]

        return Curves(_on_each_axis(smooth, self.points), self.counts)


def numbered(counts: Indices) -> tuple[Indices, Indices]:
    """Return each point's curve, and its number within that curve."""
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) - (counts.cumsum() - counts)[owner]


def _on_each_axis(function: Callable[[Numbers], Numbers], points: Points) -> Points:
    return np.column_stack([function(np.ascontiguousarray(axis)) for axis in points.T])

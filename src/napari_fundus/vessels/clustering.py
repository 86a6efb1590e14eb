"""Clustering grey levels. The MSE depends only on the histogram, so nothing here touches a pixel twice."""

from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..core.progress import stop_if_cancelled
from ..core.types import Indices, Mask, Numbers, Picture, Plane
from ..optimizers import OPTIMIZERS
from ..optimizers.search import Point
from .settings import Settings

LEVELS = 256
MOST_ATTEMPTS = 40  # At two clusters, the weakest optimiser reaches the optimal partition in 1 run of 3.
MOST_TRIALS = 500_000  # A few seconds' worth of agents times cycles, after which there is no new attempt.


@dataclass(frozen=True, eq=False)
class Clustering:
    """Where an optimiser put the centres, on grey levels 0 to 255.

    Attributes
    ----------
    mse, optimal_mse
        The mean squared distance to the nearest centre, and the least that any centres give.
    threshold
        The last level that is not in the brightest cluster.
    is_optimal
        Whether the centres split the pixels exactly as the optimal ones do.
    curve
        The best MSE after each cycle of the run that found the centres.
    """

    centres: Numbers
    mse: float
    optimal_mse: float
    threshold: int
    is_optimal: bool
    restarts: int
    curve: Numbers = field(repr=False)

    @property
    def gap(self) -> float:
        """How far the MSE is above the exact optimum."""
        return max(self.mse - self.optimal_mse, 0.0)


class Histogram:
    """Counts of the 256 grey levels, with the running sums that make an MSE cost one step per centre."""

    def __init__(self, counts: ArrayLike, clusters: int) -> None:
        self.counts = np.asarray(counts, float)
        self.clusters = clusters
        self.bounds = [(0.0, LEVELS - 1.0)] * clusters
        levels = np.arange(LEVELS)
        self._pixels: list[float] = np.append(0, self.counts.cumsum()).tolist()
        self._sums: list[float] = np.append(0, (self.counts * levels).cumsum()).tolist()
        self._squares = float(self.counts @ levels**2)

    @classmethod
    def of(cls, levels: Picture, region: Mask, clusters: int) -> "Histogram":
        return cls(
            cv2.calcHist([levels], [0], region.view(np.uint8), [LEVELS], [0, LEVELS]).ravel(), clusters
        )

    def mse(self, centres: Point) -> float:
        """Return the mean squared distance from each pixel to its nearest centre."""
        pixels, sums = self._pixels, self._sums
        centre, *brighter = sorted(centres)
        total, start = self._squares, 0
        for following in brighter:
            stop = _first_level_above((centre + following) / 2)
            total += centre * (centre * (pixels[stop] - pixels[start]) - 2 * (sums[stop] - sums[start]))
            centre, start = following, stop
        total += centre * (centre * (pixels[-1] - pixels[start]) - 2 * (sums[-1] - sums[start]))
        return total / pixels[-1]

    def partition(self, centres: Point) -> list[float]:
        """Return how many pixels lie below each boundary between clusters."""
        return [self._pixels[_first_level_above((low + high) / 2)] for low, high in pairwise(sorted(centres))]

    def threshold(self, centres: Point) -> int:
        """Return the last level in use below the brightest cluster, so one partition has one threshold."""
        return max(self._pixels.index(self.partition(centres)[-1]) - 1, 0)

    @cached_property
    def optimum(self) -> list[float]:
        """The centres with the least MSE, by dynamic programming over the cuts between levels in use."""
        edges = np.append(np.flatnonzero(self.counts), LEVELS)
        if len(edges) <= self.clusters:
            # Each level gets a centre to itself, and spare ones go to the lowest.
            return [float(level) for level in np.pad(edges[:-1], (self.clusters + 1 - len(edges), 0), "edge")]
        pixels, sums = np.array(self._pixels)[edges], np.array(self._sums)[edges]
        every = np.arange(len(edges))

        def explained(start: Indices | int, stop: Indices) -> Numbers:
            """Return what a cluster of these levels takes off the sum of squares."""
            size = pixels[stop] - pixels[start]
            return np.where(size > 0, (sums[stop] - sums[start]) ** 2 / np.maximum(size, 1), -np.inf)

        best, choices = explained(0, every), []
        for cluster in range(2, self.clusters + 1):
            stops = every if cluster < self.clusters else every[-1:]
            totals = best[:, None] + explained(every[:, None], stops)
            best = totals.max(axis=0)
            choices.append(totals.argmax(axis=0))
        cuts = [-1]
        for choice in reversed(choices):
            cuts.insert(0, choice[cuts[0]])
        return [float((sums[b] - sums[a]) / (pixels[b] - pixels[a])) for a, b in pairwise([0, *cuts])]


def _first_level_above(boundary: float) -> int:
    return 0 if boundary < 0 else int(boundary) + 1 if boundary < LEVELS else LEVELS


def to_levels(enhanced: Plane) -> Picture:
    """Round 0..1 to the grey levels 0..255."""
    return np.asarray(cv2.convertScaleAbs(enhanced, alpha=LEVELS - 1), np.uint8)


def cluster(histogram: Histogram, settings: Settings) -> Clustering:
    """Run the chosen optimiser until it has the optimal partition, restarting it if it ends without."""
    goal, rng = histogram.partition(histogram.optimum), np.random.default_rng(settings.seed)

    def attempt() -> list[tuple[Point, float]]:
        if settings.optimizer == "exact":
            return [(histogram.optimum, histogram.mse(histogram.optimum))]
        optimizer, history = OPTIMIZERS[settings.optimizer], list[tuple[Point, float]]()
        for centres, mse in optimizer(
            histogram.mse, histogram.bounds, settings.population, settings.cycles, rng
        ):
            stop_if_cancelled()
            has_moved = not history or mse < history[-1][1]
            history.append((centres, mse))
            if has_moved and histogram.partition(centres) == goal:
                break
        return history

    def shortfall(history: list[tuple[Point, float]]) -> tuple[bool, bool, float]:
        centres, mse = history[-1]
        partition = histogram.partition(centres)
        return partition != goal, partition[-1] != goal[-1], mse  # The last boundary alone makes the mask.

    attempts = [attempt()]
    most = min(MOST_ATTEMPTS, MOST_TRIALS / (settings.population * settings.cycles))
    while shortfall(attempts[-1])[0] and len(attempts) < most:
        attempts.append(attempt())
    history = min(attempts, key=shortfall)
    centres, mse = history[-1]
    return Clustering(
        centres=np.sort(centres),
        mse=mse,
        optimal_mse=histogram.mse(histogram.optimum),
        threshold=histogram.threshold(centres),
        is_optimal=histogram.partition(centres) == goal,
        restarts=len(attempts) - 1,
        curve=np.array([value for _, value in history]),
    )

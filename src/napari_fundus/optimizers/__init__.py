"""Optimisers for any function on a box. Nothing here knows of images."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..core.progress import Progress, quietly
from .aoa import aoa
from .qio import qio
from .sca import sca
from .search import Optimizer, Point

OPTIMIZERS: dict[str, Optimizer] = {"qio": qio, "sca": sca, "aoa": aoa}


@dataclass(frozen=True, eq=False)
class Minimum:
    """The best point found, its value, and the best value after each cycle."""

    x: NDArray[np.float64]
    fun: float
    curve: NDArray[np.float64] = field(repr=False)


def find_optimizer(optimizer: str | Optimizer) -> Optimizer:
    """Return the optimiser with this name. A function stands for itself."""
    if callable(optimizer):
        return optimizer
    if optimizer not in OPTIMIZERS:
        raise ValueError(f"There is no optimizer {optimizer!r} here: choose one of {', '.join(OPTIMIZERS)}.")
    return OPTIMIZERS[optimizer]


def minimize(
    objective: Callable[[NDArray[np.float64]], float],
    bounds: ArrayLike,
    optimizer: str | Optimizer = "qio",
    population: int = 10,
    cycles: int = 100,
    seed: int | None = 0,
    progress: Progress = quietly,
) -> Minimum:
    """Minimise a function on a box, in one run of full length.

    Parameters
    ----------
    objective
        Takes a 1-D array and returns a number. NaN counts as the worst value.
    bounds
        A (low, high) pair for each coordinate.
    optimizer
        "qio", "sca", "aoa", or a function of your own.

    Examples
    --------
    >>> best = minimize(lambda x: (x[0] - 3) ** 2, [(-10, 10)])
    >>> round(float(best.x[0]), 3)
    3.0
    """
    box = np.asarray(bounds, float)
    if box.ndim != 2 or box.shape[1] != 2 or not np.isfinite(box).all() or (box[:, 0] >= box[:, 1]).any():
        raise ValueError("The bounds must be finite (low, high) pairs with low < high, one per coordinate.")
    if population < 1 or cycles < 1:
        raise ValueError(f"The population ({population}) and the cycles ({cycles}) must be at least 1.")

    def value_at(point: Point) -> float:
        value = float(objective(np.array(point, float)))
        return math.inf if math.isnan(value) else value

    pairs = [(low, high) for low, high in box.tolist()]
    history = []
    for best in find_optimizer(optimizer)(value_at, pairs, population, cycles, np.random.default_rng(seed)):
        history.append(best)
        progress(len(history), cycles)
    x, fun = history[-1]
    return Minimum(np.array(x, float), fun, np.array([value for _, value in history]))

"""What every optimiser is given, and what it gives back.

Agents are lists of plain floats: with a handful of coordinates, those are several times faster than arrays.
"""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, count
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Point: TypeAlias = Sequence[float]
Bounds: TypeAlias = Sequence[tuple[float, float]]
Objective: TypeAlias = Callable[[Point], float]
Draw: TypeAlias = Callable[[], float]
Cycles: TypeAlias = Iterator[tuple[Point, float]]
Optimizer: TypeAlias = Callable[[Objective, Bounds, int, int, np.random.Generator], Cycles]
"""Called with (objective, bounds, population, cycles, rng). Yields the best point and value after each cycle."""

EPS = 2.0**-52


def one_at_a_time(draw_many: Callable[[int], NDArray[np.float64]]) -> Draw:
    """Serve a generator's numbers singly, at the cost of drawing them in bulk."""
    return chain.from_iterable(draw_many(512).tolist() for _ in count()).__next__


def scatter(
    objective: Objective, bounds: Bounds, population: int, uniform: Draw
) -> tuple[list[Point], list[float]]:
    """Return agents spread uniformly over the box, and their values."""
    agents: list[Point] = [
        [low + uniform() * (high - low) for low, high in bounds] for _ in range(population)
    ]
    return agents, [objective(agent) for agent in agents]


def clamp(x: float, low: float, high: float) -> float:
    return low if x < low else high if x > high else x

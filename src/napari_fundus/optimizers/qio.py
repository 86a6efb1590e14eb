"""Quadratic interpolation optimisation (Zhao et al. 2023, doi:10.1016/j.cma.2023.116446)."""

from collections.abc import Iterator
from math import cos, log, nan, pi
from operator import itemgetter

import numpy as np

from .search import EPS, Bounds, Cycles, Draw, Objective, Point, one_at_a_time, scatter

_value = itemgetter(1)


def qio(
    objective: Objective, bounds: Bounds, population: int, cycles: int, rng: np.random.Generator
) -> Cycles:
    """Move each agent to near the lowest point of a parabola through three others, if that is better."""
    if population < 4:
        raise ValueError(f"QIO needs a population of at least 4, not {population}: raise it.")
    uniform, normal = one_at_a_time(rng.random), one_at_a_time(rng.standard_normal)
    agents = list(zip(*scatter(objective, bounds, population, uniform), strict=True))
    best = min(reversed(agents), key=_value)
    spans = [high - low for low, high in bounds]

    for cycle, teams in enumerate(_partners(rng, population, cycles), start=1):
        wander = cos(pi * cycle / (2 * cycles)) * (0.7 + 0.15 * (cos(5 * pi * cycle / cycles) + 1))
        refine = 1 - (cycle - 1) / cycles
        for index, (a, b, c) in enumerate(teams):
            agent = agents[index]
            if uniform() < 0.5:  # Explore.
                guess = interpolate([agent, agents[a], agents[b]], bounds, uniform)
                weight = 3 * normal() * wander
                jump = log((1 - uniform()) / (1 - uniform())) if uniform() < 0.05 else 0.0
                trial = [g + weight * (x - g) + jump for g, x in zip(guess, agents[c][0], strict=False)]
            else:  # Exploit.
                guess = interpolate([agents[a], agents[b], best], bounds, uniform)
                weight = 3 * normal() * refine
                axis = int(uniform() * len(bounds))
                pull = (1 if uniform() < 0.5 else 2) * agent[0][axis] / spans[axis]
                trial = [g + weight * (p - pull * s) for g, p, s in zip(guess, best[0], spans, strict=False)]
            for axis, (low, high) in enumerate(bounds):
                if not low <= trial[axis] <= high:
                    trial[axis] = low + uniform() * (high - low)
            if (value := objective(trial)) < agent[1]:
                agents[index] = trial, value
        best = min(best, *agents, key=_value)
        yield best


def interpolate(three: list[tuple[Point, float]], bounds: Bounds, uniform: Draw) -> list[float]:
    """Return the generalised quadratic interpolation (GQI) of three points with their values."""
    (first, fi), (second, fj), (third, fk) = sorted(three, key=_value)

    def vertex(p: float, q: float, r: float, low: float, high: float) -> float:
        # The authors' form and order of terms: their rounding steers the agents once those are close.
        above = (q * q - r * r) * fi + (r * r - p * p) * fj + (p * p - q * q) * fk
        below = 2 * ((q - r) * fi + (r - p) * fj + (p - q) * fk) + EPS
        x = above / below if below else nan
        return x if low <= x <= high else low + uniform() * (high - low)

    guess = []
    for xi, xj, xk, (low, high) in zip(first, second, third, bounds, strict=False):
        if xj <= xi <= xk or xk <= xi <= xj:
            x = vertex(xi, xj, xk, low, high)
        elif xi <= xj <= xk or xi >= xj >= xk:
            x = vertex(xi, xj, xk, low, high)
            if not (x < xj if xi < xj else x > xj):
                x = vertex(xi, xj, 3 * xi - 2 * xj, low, high)
        else:
            x = vertex(xi, 2 * xi - xk, xk, low, high)
        guess.append(x)
    return guess


def _partners(rng: np.random.Generator, population: int, cycles: int) -> Iterator[list[list[int]]]:
    """Yield, for each cycle, three different other agents for each agent."""
    for done in range(0, cycles, 16):
        a, b, c = (rng.integers(1, population - k, (min(16, cycles - done), population)) for k in range(3))
        b += b >= a
        c += c >= np.minimum(a, b)
        c += c >= np.maximum(a, b)
        yield from ((np.stack([a, b, c], axis=-1) + np.arange(population)[:, None]) % population).tolist()

"""The sine cosine algorithm (Mirjalili 2016, doi:10.1016/j.knosys.2015.12.022)."""

from math import cos, sin, tau

import numpy as np

from .search import Bounds, Cycles, Objective, clamp, one_at_a_time, scatter


def sca(
    objective: Objective, bounds: Bounds, population: int, cycles: int, rng: np.random.Generator
) -> Cycles:
    """Swing every agent about its place, by a shrinking share of its distance from the best point."""
    uniform = one_at_a_time(rng.random)
    agents, values = scatter(objective, bounds, population, uniform)
    best_value = min(values)
    best = agents[values.index(best_value)]
    yield best, best_value  # The start counts as the first cycle.

    def swing(x: float, target: float, reach: float) -> float:
        wave = sin if uniform() < 0.5 else cos
        return x + reach * wave(tau * uniform()) * abs(2 * uniform() * target - x)

    for cycle in range(2, cycles + 1):
        reach = 2 - 2 * cycle / cycles
        agents = [
            [
                clamp(swing(x, p, reach), low, high)
                for x, p, (low, high) in zip(agent, best, bounds, strict=False)
            ]
            for agent in agents
        ]
        for agent in agents:
            if (value := objective(agent)) < best_value:
                best, best_value = agent, value
        yield best, best_value

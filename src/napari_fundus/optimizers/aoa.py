"""The arithmetic optimisation algorithm (Abualigah et al. 2021)."""

import numpy as np

from .search import EPS, Bounds, Cycles, Objective, clamp, one_at_a_time, scatter


def aoa(
    objective: Objective, bounds: Bounds, population: int, cycles: int, rng: np.random.Generator
) -> Cycles:
    """Try the best point divided, multiplied, less or plus a shrinking step, coordinate by coordinate."""
    uniform = one_at_a_time(rng.random)
    agents, values = scatter(objective, bounds, population, uniform)
    best_value = min(values)
    best = agents[values.index(best_value)]
    middles = [0.499 * (high - low) + low for low, high in bounds]

    for cycle in range(1, cycles + 1):
        scaling = 0.2 + 0.8 * cycle / cycles  # MOA
        step = 1 - cycle**0.2 / cycles**0.2  # MOP
        for _ in range(population):
            trial = []
            for p, middle, (low, high) in zip(best, middles, bounds, strict=False):
                if uniform() < scaling:
                    x = p / (step + EPS) * middle if uniform() < 0.5 else p * step * middle
                else:
                    x = p - step * middle if uniform() < 0.5 else p + step * middle
                trial.append(clamp(x, low, high))
            if (value := objective(trial)) < best_value:
                best, best_value = trial, value
        yield best, best_value

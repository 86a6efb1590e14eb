from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import mannwhitneyu

import napari_fundus as nf
from napari_fundus.optimizers.qio import interpolate
from napari_fundus.vessels.clustering import Histogram

REFERENCE = Path(__file__).parents[1] / "reference"
COUNTS = pd.read_csv(REFERENCE / "histogram.csv")["count"]
NAMES = ["qio", "sca", "aoa"]
PROBLEMS = {
    "shifted_sphere": (lambda x: ((x - [12, -33, 47, 5, -71]) ** 2).sum(), [(-100, 100)] * 5),
    "rosenbrock": (lambda x: (100 * (x[1:] - x[:-1] ** 2) ** 2 + (x[:-1] - 1) ** 2).sum(), [(-30, 30)] * 5),
    "shifted_rastrigin": (
        lambda x: ((x - 1.5) ** 2 - 10 * np.cos(2 * np.pi * (x - 1.5)) + 10).sum(),
        [(-5.12, 5.12)] * 5,
    ),
    "histogram_k2": (Histogram(COUNTS, 2).mse, [(0, 255)] * 2),
    "histogram_k4": (Histogram(COUNTS, 4).mse, [(0, 255)] * 4),
}


def test_interpolation_matches_the_authors_program():
    for row in pd.read_csv(REFERENCE / "gqi.csv", float_precision="round_trip").itertuples():
        three = [([row.x1], row.f1), ([row.x2], row.f2), ([row.x3], row.f3)]
        assert interpolate(three, [(-1e6, 1e6)], uniform=None) == [pytest.approx(row.result, rel=1e-12)]


@pytest.mark.parametrize("problem", PROBLEMS)
@pytest.mark.parametrize("optimizer", NAMES)
def test_runs_are_distributed_as_the_authors_are(optimizer, problem):
    theirs = pd.read_csv(REFERENCE / "runs.csv").query(
        "optimizer == @optimizer.upper() and problem == @problem"
    )
    curves = np.array([nf.minimize(*PROBLEMS[problem], optimizer, seed=seed).curve for seed in range(50)])
    assert len(theirs) == 50
    assert mannwhitneyu(curves[:, 9], theirs.best_at_cycle_10).pvalue > 0.001
    assert mannwhitneyu(curves[:, -1], theirs.final).pvalue > 0.001


@given(st.sampled_from(NAMES), st.integers(4, 9), st.integers(1, 20), st.integers(0, 99), st.floats(-50, 50))
def test_a_run_keeps_its_budget_and_box_and_returns_the_best_seen(optimizer, population, cycles, seed, low):
    seen = []

    def objective(x):
        seen.append((float((x**2).sum()), *x))
        return seen[-1][0]

    best = nf.minimize(objective, [(low, low + 7), (2, 3)], optimizer, population, cycles, seed)
    assert len(seen) == population * (cycles + (optimizer != "sca"))
    assert all(low <= x <= low + 7 and 2 <= y <= 3 for _, x, y in seen)
    assert best.fun == min(seen)[0] == best.curve[-1] == (best.x**2).sum()
    assert len(best.curve) == cycles
    assert (np.diff(best.curve) <= 0).all()


@pytest.mark.parametrize("optimizer", NAMES)
def test_the_seed_decides_the_run(optimizer):
    first, again, other = (
        nf.minimize(*PROBLEMS["shifted_sphere"], optimizer, seed=seed).fun for seed in (1, 1, 2)
    )
    assert first == again != other


@pytest.mark.parametrize("optimizer", NAMES)
def test_nan_is_never_the_best(optimizer):
    assert 0 <= nf.minimize(lambda x: x[0] if x[0] >= 0 else np.nan, [(-1, 1)], optimizer).fun < 0.1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"bounds": [(1, 0)]}, "low < high"),
        ({"bounds": []}, "bounds"),
        ({"optimizer": "exact"}, "exact"),
        ({"population": 3}, "at least 4"),
        ({"cycles": 0}, "cycles"),
    ],
)
def test_bad_input(options, cause):
    with pytest.raises(ValueError, match=cause):
        nf.minimize(sum, **{"bounds": [(0, 1)]} | options)

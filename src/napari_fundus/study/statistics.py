"""The study's tables, from its runs."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.stats import mannwhitneyu

from ..evaluation.scores import SCORES

ALPHA = 0.05
DECIMALS = 9  # MSEs that agree this far differ by rounding alone, and rank as ties.
TEST_COLUMNS = ["image", "first", "second", "p", "effect_size"]


def tabulate(rows: list[dict[str, Any]]) -> tuple[pd.DataFrame, pd.DataFrame, pd.DataFrame, pd.DataFrame]:
    """Return the tables of runs, of images and optimisers, of tests, and of optimisers."""
    runs = pd.DataFrame(rows)
    means = ["gap", "reached_optimum", "optimal_mask", "cycles_to_settle", "cpu_seconds"]
    means += [score for score in SCORES if score in runs]
    grouped = runs.groupby(["image", "optimizer"], sort=False)
    spread = grouped["mse"].agg(mse_least="min", mse_mean="mean", mse_std="std")
    summary = spread.join([grouped[["optimal_mse"]].first(), grouped[means].mean()]).reset_index()

    tests = _rank_sum_tests(runs)
    overview = summary.groupby("optimizer", sort=False)[["mse_mean", "mse_std", *means]].mean().reset_index()
    overview.insert(1, "tests_won", [int((tests["winner"] == name).sum()) for name in overview["optimizer"]])
    if "region" in runs:
        for table in (summary, overview):
            table["region"] = runs["region"].dropna().iloc[0]
    return runs, summary, tests, overview


def _rank_sum_tests(runs: pd.DataFrame) -> pd.DataFrame:
    rows = []
    for image, group in runs.groupby("image", sort=False):
        samples = {
            name: mse.to_numpy().round(DECIMALS)
            for name, mse in group.groupby("optimizer", sort=False)["mse"]
        }
        for (first, a), (second, b) in combinations(samples.items(), 2):
            # The rank-biserial correlation: 1 when every run of the first is lower, -1 when every one is higher.
            effect = float(np.sign(b[:, None] - a).mean())
            rows.append((image, first, second, mannwhitneyu(a, b).pvalue if effect else 1.0, effect))
    tests = pd.DataFrame(rows, columns=TEST_COLUMNS)
    tests.insert(4, "p_holm", holm(tests["p"].to_numpy(float)))
    lower = tests["first"].where(tests["effect_size"] > 0, tests["second"])
    return tests.assign(winner=lower.where(tests["p_holm"] < ALPHA, "tie"))


def holm(p: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return p-values corrected for there being many, by Holm's step-down method."""
    order = np.argsort(p)
    corrected = np.empty_like(p)
    corrected[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return corrected

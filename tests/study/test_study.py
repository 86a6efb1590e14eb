import numpy as np
import pandas as pd
import pytest
from scipy.stats import mannwhitneyu

import napari_fundus as nf


def fixed(objective, bounds, population, cycles, rng):
    for _ in range(cycles):
        yield [10, 200], objective([10, 200])


@pytest.fixture(scope="module")
def study(photo, truth):
    return nf.compare_optimizers({"a": photo, "b": photo}, [truth, truth], runs=8)


def test_runs_are_full_length_independent_and_scored(study, photo, truth):
    assert len(study.runs) == 2 * 3 * 8
    curves = np.concatenate([runs.curves for trial in study.trials for runs in trial.runs.values()])
    assert curves.shape == (48, 100)
    assert len(set(curves[:, 0])) > 44  # AOA's first cycle can end in a corner of the box twice.
    exact = nf.segment(photo, "bottomhat", optimizer="exact")
    assert np.allclose(study.runs.optimal_mse, exact.clustering.mse)
    assert set(study.runs.query("optimal_mask").accuracy) == {nf.evaluate(exact.mask, truth).accuracy}


def test_the_tables_follow_from_the_runs(study):
    qio, aoa = study.runs.mse[24:32], study.runs.mse[40:]
    row = study.summary.iloc[-1]
    assert (row.image, row.optimizer, row.mse_least, row.mse_std) == (
        "b",
        "aoa",
        aoa.min(),
        pytest.approx(np.std(aoa, ddof=1)),
    )
    test = study.tests.query("image == 'b' and first == 'qio' and second == 'aoa'").iloc[0]
    theirs = mannwhitneyu(qio.round(9), aoa.round(9))
    assert (test.p, test.effect_size, test.winner) == (theirs.pvalue, 1 - theirs.statistic / 32, "qio")
    ranked = study.tests.sort_values("p")
    assert np.allclose(ranked.p_holm, np.minimum((ranked.p * [6, 5, 4, 3, 2, 1]).cummax(), 1))


def test_the_same_seed_gives_the_same_runs_on_any_number_of_workers(study, photo, truth):
    again = nf.compare_optimizers({"a": photo, "b": photo}, [truth, truth], runs=8, workers=2)
    pd.testing.assert_frame_equal(*(one.runs.drop(columns="cpu_seconds") for one in (study, again)))


def test_own_optimisers_join_and_identical_samples_tie(photo):
    study = nf.compare_optimizers(photo, runs=3, optimizers={"one": fixed, "two": fixed})
    assert study.tests[["p", "p_holm", "effect_size", "winner"]].to_numpy().tolist() == [[1, 1, 0, "tie"]]


def test_bad_input_stops_it_before_any_run(photo, truth):
    def never(*_):
        pytest.fail("a run started")

    with pytest.raises(ValueError, match="at least 2 runs"):
        nf.compare_optimizers([photo], runs=1, optimizers=[never])
    with pytest.raises(ValueError, match=r"image 2: The truth has shape \(9, 640\)"):
        nf.compare_optimizers([photo, photo], [truth, truth[:9]], optimizers=[never])
    with pytest.raises(ValueError, match="must yield"):
        nf.compare_optimizers([photo], optimizers=[lambda *_: ([1, 2], 3.0)])

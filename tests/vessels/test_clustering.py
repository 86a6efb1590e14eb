from itertools import combinations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import napari_fundus as nf
from napari_fundus.vessels.clustering import Histogram

pixel_lists = st.lists(st.integers(0, 255), min_size=1, max_size=9).map(np.array)


def brute_mse(pixels, centres):
    return ((pixels[:, None] - np.array(centres)) ** 2).min(axis=1).mean()


@pytest.mark.parametrize(("clusters", "optimum"), [(2, 328.999990340), (4, 115.227359843)])
def test_reference_optima(clusters, optimum):
    histogram = Histogram(
        pd.read_csv(Path(__file__).parents[1] / "reference/histogram.csv")["count"], clusters
    )
    assert histogram.mse(histogram.optimum) == pytest.approx(optimum, abs=1e-8)


@given(pixel_lists, st.lists(st.floats(-40, 300), min_size=2, max_size=5))
def test_the_histogram_gives_the_pixels_mse(pixels, centres):
    histogram = Histogram(np.bincount(pixels, minlength=256), len(centres))
    assert histogram.mse(centres) == pytest.approx(brute_mse(pixels, centres), abs=1e-8)


@given(pixel_lists, st.integers(2, 4))
def test_the_optimum_is_that_of_trying_every_split(pixels, clusters):
    histogram, ranked = Histogram(np.bincount(pixels, minlength=256), clusters), np.sort(pixels)
    splits = (np.split(ranked, cuts) for cuts in combinations(range(1, len(ranked)), clusters - 1))
    least = min((brute_mse(pixels, [part.mean() for part in parts]) for parts in splits), default=0)
    assert len(histogram.optimum) == clusters
    assert histogram.mse(histogram.optimum) == pytest.approx(least, abs=1e-8)


@pytest.mark.parametrize("method", ["bottomhat", "network"])
@pytest.mark.parametrize(("optimizer", "seeds"), [("qio", 200), ("sca", 30), ("aoa", 30)])
def test_every_seed_gives_the_optimal_mask(photo, method, optimizer, seeds):
    ready = nf.preprocess(photo, method=method)
    exact = nf.segment(ready, optimizer="exact").mask
    for seed in range(seeds):
        assert np.array_equal(nf.segment(ready, optimizer=optimizer, seed=seed).mask, exact)


def test_the_optimisers_own_centres_make_the_mask(photo):
    result = nf.segment(photo, "ridge", optimizer="aoa", cycles=1, population=4, clusters=4, min_speck=0)
    levels, found = np.rint(result.enhanced * 255), result.clustering
    assert not found.is_optimal
    assert found.gap == found.mse - found.optimal_mse > 0
    assert (
        found.mse == found.curve[-1] == pytest.approx(brute_mse(levels[result.fov], found.centres), rel=1e-4)
    )
    assert np.mean(result.mask != (levels > found.centres[-2:].mean())) < 1e-4

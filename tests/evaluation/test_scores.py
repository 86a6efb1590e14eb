import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from scipy.stats import mannwhitneyu
from skimage.morphology import thin

import napari_fundus as nf

masks = arrays(bool, (9, 12), elements=st.booleans(), fill=st.nothing())


def test_a_worked_example():
    scores = nf.evaluate([[1, 1, 1, 1, 0, 0, 0, 0, 0, 0]], [[1, 1, 1, 0, 1, 1, 0, 0, 0, 0]])
    assert (scores.tp, scores.fp, scores.fn, scores.tn, scores.region) == (3, 1, 2, 4, "whole image")
    assert (scores.sensitivity, scores.specificity, scores.accuracy, scores.precision) == (
        0.6,
        0.8,
        0.7,
        0.75,
    )
    assert (scores.dice, scores.mcc) == pytest.approx((6 / 9, 10 / math.sqrt(600)))


@given(masks, masks, masks)
def test_scores_agree_with_the_error_map_and_with_correlation(prediction, truth, fov):
    fov[0, :2], prediction[0, :2], truth[0, :2] = True, (True, False), (True, False)
    scores, errors = nf.evaluate(prediction, truth, fov), nf.error_map(prediction, truth)
    assert np.bincount(errors[fov], minlength=4).tolist() == [scores.tn, scores.tp, scores.fp, scores.fn]
    assert scores.mcc == pytest.approx(np.corrcoef(prediction[fov], truth[fov])[0, 1])
    assert scores.region == "field of view"


@given(masks, masks)
def test_cl_dice_is_that_of_scikit_images_skeletons(prediction, truth):
    prediction[:2, :2] = truth[:2, :2] = [[True, False], [False, False]]
    precision, recall = truth[thin(prediction)].mean(), prediction[thin(truth)].mean()
    assert nf.evaluate(prediction, truth).cl_dice == pytest.approx(
        2 * precision * recall / (precision + recall)
    )


def test_an_empty_truth_gives_nan(truth):
    scores = nf.evaluate(truth, np.zeros_like(truth))
    assert np.isnan([scores.sensitivity, scores.mcc, scores.cl_dice]).all()
    assert math.isnan(nf.evaluate(truth * 0, truth * 0).dice)


def test_bad_input(photo, truth):
    with pytest.raises(ValueError, match=r"\(640, 640\).*\(600, 640\)"):
        nf.evaluate(truth, truth[:600])
    for picture in (photo, nf.retina(), nf.retina()[..., 1] / 255, nf.retina() // 4):
        with pytest.raises(ValueError, match="looks like a photograph"):
            nf.evaluate(truth, picture)


def test_the_area_under_the_roc_curve_is_the_rank_sum_statistic(result, truth):
    vessel, other = (result.enhanced[result.fov & side] for side in (truth, ~truth))
    expected = mannwhitneyu(vessel, other).statistic / vessel.size / other.size
    assert nf.evaluate(result, truth, result.fov).auc == pytest.approx(expected, abs=1e-6)
    assert math.isnan(nf.evaluate(result.mask, truth).auc)

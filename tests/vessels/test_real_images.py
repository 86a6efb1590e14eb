"""Floors on the tuning splits. benchmarks/accuracy.py reports on the test splits."""

import numpy as np
import pytest
from mishaps import MISHAPS

import napari_fundus as nf


@pytest.fixture(scope="module")
def drive(cases):
    return [case.load() for case in cases("DRIVE", "tune")]


@pytest.mark.parametrize(("method", "least"), [("bottomhat", 0.7), ("ridge", 0.75), ("network", 0.78)])
def test_dice_on_drive(drive, method, least):
    assert (
        np.mean([nf.evaluate(nf.segment(image, method).mask, truth, fov).dice for image, truth, fov in drive])
        > least
    )


def test_fields_of_view(cases, drive):
    for image, _, fov in [*drive, *(case.load() for case in cases("HRF", "tune")[:3])]:
        found = nf.field_of_view(image)
        assert (found & fov).sum() / (found | fov).sum() > 0.98


@pytest.mark.parametrize("mishap", MISHAPS)
def test_mishaps_cost_little(drive, mishap):
    losses = []
    for image, truth, fov in drive[:4]:
        spoilt, move = MISHAPS[mishap](image, fov)
        masks = move(nf.segment(image).mask), nf.segment(spoilt).mask
        losses.append(np.subtract(*(nf.evaluate(mask, move(truth), move(fov)).dice for mask in masks)))
    assert np.mean(losses) < 0.04


@pytest.mark.parametrize("has_a_round_rim", [False, True])
def test_a_wide_field_is_worked_at_the_scale_of_its_anatomy(cases, has_a_round_rim):
    scores, sizes = [], []
    for image, truth, region in (case.load() for case in cases("AV-WIDE", "tune")):
        if has_a_round_rim:
            rows, columns = np.indices(truth.shape)
            region = np.hypot(rows - len(truth) / 2, columns - truth.shape[1] / 2) < len(truth) / 2 - 4
        result = nf.segment(image * region[..., None])
        sizes.append(result.field_diameter / len(truth))
        scores.append(nf.evaluate(result.mask, truth, region).dice)
    assert np.median(sizes) < 0.65
    assert np.mean(scores) > 0.7


def test_confidence_is_near_the_dice(drive):
    results = [nf.segment(image) for image, *_ in drive]
    dice = [
        nf.evaluate(result.mask, *labels).dice for result, (_, *labels) in zip(results, drive, strict=True)
    ]
    assert np.abs(np.subtract([result.confidence for result in results], dice)).mean() < 0.04

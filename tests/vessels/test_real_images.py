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

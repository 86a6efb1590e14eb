import cv2
import numpy as np
import pytest

import napari_fundus as nf


@pytest.fixture(scope="module")
def photos(small_phantoms):
    return [photo for photo, _ in small_phantoms]


def test_it_learns_a_graders_style_and_reports_segments_own_dice(photos):
    truths = [nf.segment(photo, "bottomhat", threshold_shift=90, clip=99).mask for photo in photos]
    tuned = nf.calibrate(photos[:2], truths[:2], method="bottomhat")
    results = [nf.segment(photo, settings=tuned.settings) for photo in photos]
    dice = [
        nf.evaluate(result.mask, truth, result.fov).dice
        for result, truth in zip(results, truths, strict=True)
    ]
    assert tuned.after == tuned.curve[-1] == pytest.approx(np.mean(dice[:2]))
    assert min(tuned.held_out, dice[2]) > tuned.before + 0.1
    assert not tuned.kept_defaults


def test_defaults_stay_when_the_gain_does_not_carry_over(photos):
    truths = [
        nf.segment(photo, threshold_shift=shift).mask for photo, shift in zip(photos, (-90, 90), strict=False)
    ]
    tuned = nf.calibrate(photos[:2], truths)
    assert tuned.held_out < tuned.before == tuned.after
    assert tuned.settings == nf.Settings()
    assert "kept" in str(tuned)


def test_only_the_checked_region_counts(photos):
    truth, checked = nf.segment(photos[0], threshold_shift=70).mask, np.zeros((320, 320), bool)
    checked[:160], truth[160:, :100] = True, True
    tuned = nf.calibrate(photos[0], truth, regions=checked, optimizer="sca")
    assert tuned.settings.threshold_shift == pytest.approx(70, abs=12)
    assert tuned.held_out is None


def test_it_finds_the_scale(photo, truth):
    wrong = nf.calibrate(photo, truth, method="ridge", field_diameter=2400)
    assert 300 <= wrong.settings.field_diameter <= 900
    assert wrong.after > wrong.before + 0.1


def test_a_corrected_mask_is_judged_by_what_the_grader_changed():
    image = cv2.resize(nf.retina(), (900, 900), interpolation=cv2.INTER_AREA)
    photos, corrected = [image, image[::-1]], []
    for result in map(
        nf.segment, photos
    ):  # The grader adds faint vessels, and leaves the others' edges alone.
        beside = cv2.dilate(result.mask.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
        corrected.append(result.mask | (result.shifted(-60).mask & ~beside))
        assert nf.evaluate(result.mask, corrected[-1]).dice > 0.95
    tuned = nf.calibrate(photos, corrected)
    assert (tuned.by_edits, tuned.before, tuned.kept_defaults) == (True, 0, False)
    assert tuned.settings.threshold_shift == pytest.approx(-60, abs=20)
    assert "your edits" in str(tuned)


def test_edits_that_no_setting_makes_change_no_setting(photo, result):
    corrected = result.mask.copy()
    corrected[400:404, 420:520] = True
    tuned = nf.calibrate(photo, corrected)
    assert (tuned.by_edits, tuned.kept_defaults) == (True, True)


@pytest.mark.parametrize(
    ("truths", "cause"),
    [
        ([np.zeros((320, 320))], "no vessel"),
        ([np.ones((9, 8))], r"image 1.*\(9, 8\)"),
        ([], "0 truths"),
        (None, "no truth"),
    ],
)
def test_bad_labels(photos, truths, cause):
    with pytest.raises(ValueError, match=cause):
        nf.calibrate(photos[:1], truths)

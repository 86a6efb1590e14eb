"""What the field network finds, on pictures that it never trained on."""

import cv2
import numpy as np
import pytest
from mishaps import FLAWS
from others import OTHERS

import napari_fundus as nf

ROWS, COLUMNS = np.mgrid[:640, :640]
AWAY = np.hypot(ROWS - 319.5, COLUMNS - 319.5)
DISC = AWAY < 300


def dice(a, b):
    return nf.evaluate(a, b).dice


@pytest.fixture(scope="module")
def retina():
    return cv2.resize(nf.retina(), (700, 700), interpolation=cv2.INTER_AREA)


def test_a_round_rim_comes_out_round_without_its_notch(photo):
    notched = cv2.circle(photo.copy(), (545, 110), 14, photo[120, 520].tolist(), -1)
    assert np.abs(AWAY[nf.field_of_view(notched) ^ DISC] - 300).max(initial=0) < 2


def test_two_fields_side_by_side(retina):
    apart, both = nf.segment(retina), nf.segment(np.hstack([retina, retina]))
    assert dice(both.mask, np.hstack([apart.mask] * 2)) > 0.93
    assert both.field_diameter == pytest.approx(apart.field_diameter, rel=0.02)


@pytest.mark.parametrize("size", [(640, 480), (500, 700)])
def test_an_oval_field(photo, size):
    assert dice(nf.field_of_view(cv2.resize(photo, size)), cv2.resize(DISC * 1.0, size) > 0.5) > 0.99


def test_an_angiogram_from_a_colour_sensor(retina):
    result = nf.segment(retina)
    green = ((np.percentile(retina[result.fov, 1], 99) - retina[..., 1]) * 3).clip(0, 255) * result.fov
    angiogram = nf.segment(np.uint8(green[..., None] * [0, 1, 0]))
    assert angiogram.polarity == "bright"
    assert dice(angiogram.mask, result.mask) > 0.8


def test_lashes_are_no_vessels_and_the_rest_is_unharmed(retina):
    image, lashes = retina[130:570, 130:570], np.zeros((440, 440), np.float32)
    for column in range(20, 440, 37):
        cv2.fillPoly(
            lashes, [np.array([(column - 7, 440), (column + 7, 440), (column + column % 60 - 30, 330)])], 1
        )
    mask = nf.segment(np.uint8(image * (1 - 0.75 * cv2.GaussianBlur(lashes, (0, 0), 2))[..., None])).mask
    assert mask[lashes > 0].mean() < 0.05
    assert dice(mask[:300], nf.segment(image).mask[:300]) > 0.9


def test_a_closed_lid_is_refused():
    lid = np.array([230, 170, 140]) * (1 - 0.4 * ((ROWS[..., None] - 250) / 300) ** 2)
    with pytest.raises(ValueError, match="no retina"):
        nf.segment(np.uint8((lid + np.random.default_rng(0).normal(0, 2, lid.shape)) * DISC[..., None]))


@pytest.mark.parametrize("name", ["astronaut", "cat", "galaxies", "portrait", "brain"])
def test_a_red_picture_in_a_round_field_is_refused(name):
    picture = np.atleast_3d(cv2.resize(np.float32(OTHERS[name]()), (640, 640)))
    with pytest.raises(ValueError, match="no retina"):
        nf.segment(np.uint8(picture * DISC[..., None] * [1, 0.5, 0.25]))


def test_a_noisy_retina_is_not_refused(retina):
    clean = nf.segment(retina)
    assert nf.evaluate(nf.segment(FLAWS["noisy"](retina, clean.fov)).mask, clean.mask).dice > 0.7


@pytest.mark.parametrize("flaw", ["soft", "blurred", "hazy", "very dark"])
def test_a_flaw_lowers_confidence_and_is_never_refused(retina, flaw):
    clean = nf.segment(retina)
    assert 0 < nf.segment(FLAWS[flaw](retina, clean.fov)).confidence < clean.confidence < 1


def test_grain_passes_for_sharpness_but_lowers_confidence():
    eye = nf.phantom_eye()
    grain = np.random.default_rng(0).normal(0, 1, eye.image.shape) * eye.fov[..., None]
    results = [nf.segment(np.uint8(np.clip(eye.image + sigma * grain, 0, 255))) for sigma in (0, 6, 12, 20)]
    assert results[-1].quality > results[0].quality
    assert np.diff([one.confidence for one in results]).max() < -0.01


def test_confidence_follows_the_threshold_and_is_only_the_networks(retina):
    result = nf.segment(retina)
    assert max(result.shifted(shift).confidence for shift in (-100, 120)) < result.confidence - 0.02
    assert np.isnan(nf.segment(retina, "ridge").confidence)

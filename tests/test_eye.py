import dataclasses

import numpy as np
import pytest

import napari_fundus as nf
from napari_fundus.core.photographs import Photograph, Spacing

TOP = np.arange(640)[:, None].repeat(640, 1) < 320


@pytest.fixture
def eye(result):
    return nf.Eye.of(result)


def test_each_part_knows_its_maker(eye, photo):
    makers = {name: part.maker for name, part in eye.parts.items()}
    assert (makers["fov"].name, makers["vessels"].name) == ("field", "network")
    assert makers["fov"].fingerprint != makers["vessels"].fingerprint
    assert nf.Eye.of(nf.segment(photo, fov=TOP)).parts["fov"].maker.name == "user"
    assert (eye.disc, eye.fovea, eye.side, eye.arteries) == (None,) * 4
    with pytest.raises(dataclasses.FrozenInstanceError):
        eye.pixel_size_um = 3


def test_an_edit_redoes_what_depends_on_it(eye, photo):
    half = eye.edited(fov=eye.fov & TOP)
    assert np.array_equal(half.vessels, nf.segment(photo, fov=eye.fov & TOP).mask)
    assert half.measures["length"] < 0.7 * eye.measures["length"]
    assert eye.vessels[~TOP].any()


def test_an_edit_never_replaces_a_part_of_the_users(eye, truth):
    mine = eye.edited(vessels=truth).edited(fov=eye.fov & TOP)
    assert np.array_equal(mine.vessels, truth)
    assert mine.measures["length"] < 0.7 * eye.edited(vessels=truth).measures["length"]


def test_landmarks_have_a_place(eye):
    square = np.zeros((640, 640), bool)
    square[100:141, 200:241] = True
    marked = eye.edited(disc=square, fovea=(320, 360), side="left")
    assert (marked.disc.centre, marked.fovea, marked.side) == (pytest.approx((120, 220)), (320, 360), "left")
    assert marked.disc.diameter == pytest.approx(41 * 2 / np.pi**0.5, rel=0.001)
    assert np.array_equal(marked.disc.mask, square)
    assert marked.edited(disc=None).disc is None
    for bad, cause in [
        ({"side": "up"}, "no side"),
        ({"fovea": (-9, 0)}, "outside"),
        ({"lens": 1}, "no part"),
    ]:
        with pytest.raises(ValueError, match=cause):
            eye.edited(**bad)


def test_functions_take_a_result_or_an_eye(eye, result, truth):
    for owner in (result, eye):
        assert nf.measure(owner).summary == nf.measure(result.mask, result.fov).summary
        assert nf.evaluate(owner, truth, owner) == nf.evaluate(result.mask, truth, result.fov)
        assert np.array_equal(nf.segment(owner).mask, result.mask)
        assert np.array_equal(
            nf.trace(owner, (300, 200), (250, 250)), nf.trace(result.image, (300, 200), (250, 250))
        )


def test_measuring_a_result_keeps_to_the_rules_of_units(photo):
    def result(*spacing):
        return nf.segment(Photograph(photo, spacing=Spacing(*spacing)))

    assert nf.measure(result(20, 20)).summary == nf.measure(nf.segment(photo), pixel_size_um=20).summary
    for spacing, typed, cause in [((20, 40), 30, "not square"), ((20, 20), 190, "No eye fits")]:
        with pytest.raises(ValueError, match=cause):
            nf.measure(result(*spacing), pixel_size_um=typed)

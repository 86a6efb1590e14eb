import cv2
import numpy as np
import pytest
from drawn_eyes import drawn_eye
from visits import warped_pair

import napari_fundus as nf


@pytest.fixture(scope="module")
def eye(photo):
    return nf.analyze(photo)


@pytest.mark.parametrize(("degrees", "zoom", "overlap"), [(15, 0.5, 1), (-15, 1, 0.4), (170, 0.8, 1)])
def test_a_known_warp_is_found(degrees, zoom, overlap):
    image = nf.retina()
    first, second, to_first = warped_pair(image, nf.field_of_view(image), degrees, zoom, overlap)
    visits = nf.align(first, second)
    points = np.argwhere(visits.second.vessels)[::20]
    points = points[to_first(points)[:, 1] < first.shape[1]]
    assert np.linalg.norm(visits.to_first(points) - to_first(points), axis=1).mean() < len(image) / 500
    laid = visits.second_on_first()
    is_shared = cv2.erode(np.uint8(laid[..., 0] > 50), np.ones((15, 15))) > 0
    assert np.abs(laid.astype(int) - first)[is_shared].mean() < 2


def test_an_eye_has_not_changed_from_itself(eye):
    visits = nf.align(eye, eye)
    assert [visits.changes[name] for name in ("artery_width", "vein_width", "tortuosity")] == pytest.approx(
        [0, 0, 0], abs=1e-3
    )
    assert visits.to_first([[300, 200]]) == pytest.approx(np.array([[300, 200]]), abs=0.01)
    assert {"artery", "vein"} <= set(visits.stretches["class"])


@pytest.mark.parametrize("side", [900, 1100])
def test_veins_that_widen_are_found_at_any_magnification(side):
    first, second = (
        nf.analyze(one.image).edited(arteries=one.arteries, veins=one.veins)
        for one in (drawn_eye(900, 0.8), drawn_eye(side, 0.8 * side / 900, widening=(1, 1.05), shot=1))
    )
    forwards, backwards = nf.align(first, second).changes, nf.align(second, first).changes
    assert (forwards["artery_width"], forwards["vein_width"]) == pytest.approx((0, 0.05), abs=0.015)
    assert backwards["vein_width"] == pytest.approx(1 / 1.05 - 1, abs=0.015)
    assert 0 < forwards["vein_width_se"] < 0.025


def test_focus_and_light_do_not_pass_for_width():
    image = nf.retina()
    softer = np.uint8(200 * (cv2.GaussianBlur(image, (0, 0), 1.8) / 255) ** 1.2)
    changes = nf.align(image, softer).changes
    assert (changes["artery_width"], changes["vein_width"]) == pytest.approx((0, 0), abs=0.02)


def test_swapping_the_visits_undoes_each_change():
    eyes = (
        nf.analyze(nf.retina()),
        nf.analyze(cv2.resize(nf.retina(), (900, 900), interpolation=cv2.INTER_AREA)),
    )
    forwards, backwards = nf.align(*eyes).changes, nf.align(*eyes[::-1]).changes
    for name in ("artery_width", "vein_width", "tortuosity"):
        assert (1 + forwards[name]) * (1 + backwards[name]) == pytest.approx(1, abs=0.012)


def test_a_graders_classes_hold_for_both_visits(eye):
    swapped = eye.edited(arteries=eye.veins, veins=eye.arteries)
    counts = [nf.align(*pair).stretches["class"].value_counts() for pair in [(eye, eye), (eye, swapped)]]
    assert (counts[1].artery, counts[1].vein) == pytest.approx((counts[0].vein, counts[0].artery), abs=2)


def test_grey_photographs_give_a_change_in_tortuosity_alone(photo):
    changes = nf.align(photo[..., 1], photo[4:, 7:, 1]).changes
    assert np.isnan(changes["artery_width"])
    assert "only in colour" in changes["note"]
    assert abs(changes["tortuosity"]) < 0.1


def test_other_eyes_are_refused(eye, photo):
    with pytest.raises(ValueError, match="different eyes"):
        nf.align(eye, nf.phantom(1)[0])
    with pytest.raises(ValueError, match="the first is a left eye, and the second a right"):
        nf.align(eye, photo[:, ::-1])
    with pytest.raises(ValueError, match="second photograph shows too few vessels"):
        nf.align(eye, eye.edited(vessels=np.zeros_like(eye.fov)))
    with pytest.raises(ValueError, match="row, column"):
        nf.align(eye, eye).to_first([1, 2, 3])

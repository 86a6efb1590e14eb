import math

import cv2
import numpy as np
import pytest
from drawn_eyes import drawn_eye

import napari_fundus as nf
from napari_fundus.measures.calibre import knudtson


def analyzed(drawn, image=None, **options):
    eye = nf.analyze(drawn.image if image is None else image, **options)
    return eye.edited(arteries=drawn.arteries, veins=drawn.veins, disc=drawn.disc)


@pytest.fixture(scope="module")
def drawn():
    return drawn_eye()


@pytest.fixture(scope="module")
def eye(drawn):
    return analyzed(drawn)


@pytest.mark.parametrize(
    ("widths", "factor", "expected"),
    [
        ([110, 100, 90, 80, 70, 60], 0.88, 151.527),
        ([70, 110, 100, 90, 80], 0.88, 150.291),
        ([110, 100, 90, 80], 0.88, 148.151),
        ([150, 130, 110, 100, 80, 70], 0.95, 235.298),
    ],
)
def test_knudtsons_formula(widths, factor, expected):
    assert knudtson(widths, factor) == pytest.approx(expected, abs=0.001)


def test_known_widths(eye, drawn):
    assert (eye.measures["crae"], eye.measures["crve"]) == pytest.approx((drawn.crae, drawn.crve), rel=0.06)
    assert [eye.measures[name] for name in ("arteries_used", "veins_used", "zone_b_in_view")] == [6, 6, 1]
    assert 0.01 < eye.measures["crae_se"] / eye.measures["crae"] < 0.06
    assert eye.measures["crve_dd"] == pytest.approx(eye.measures["crve"] / (0.15 * 900), rel=0.005)


def test_widths_come_from_the_photograph_and_not_the_mask(eye, drawn):
    wider = (cv2.dilate(np.uint8(one), np.ones((3, 3), np.uint8)) for one in (drawn.arteries, drawn.veins))
    other = eye.edited(**dict(zip(("arteries", "veins"), wider, strict=True)))
    assert other.measures["crae"] == pytest.approx(eye.measures["crae"], rel=0.03)


def test_a_vein_counts_though_its_trunk_is_hidden_up_to_a_fork(eye, drawn):
    trunk = next(one for one in eye.measurements.trunks if one.label == 2)
    fork, way = trunk.points[len(trunk.points) // 5], trunk.points[-1] - trunk.points[0]
    veins = cv2.line(np.uint8(drawn.veins), np.int32(fork[::-1]), np.int32((fork - way)[::-1]), 0, 30)
    fork = fork + 0.25 * way
    for turn in (1, -1):  # With a stub to either side, its course starts at a junction.
        tip = fork + 0.4 * turn * np.array([way[1], -way[0]])
        cv2.line(veins, np.int32(fork[::-1]), np.int32(tip[::-1]), 1, 5)
    assert eye.edited(veins=veins).measures["crve"] == pytest.approx(eye.measures["crve"], rel=0.04)


def test_a_trunk_is_not_counted_with_its_daughters(eye, drawn):
    trunk = eye.measurements.trunks[0]
    fork, way = trunk.points[len(trunk.points) // 3], trunk.points[-1] - trunk.points[0]
    tip = fork + 1.5 * np.array([[0.94, 0.34], [-0.34, 0.94]]) @ way
    forked = cv2.line(np.uint8(drawn.arteries), np.int32(fork[::-1]), np.int32(tip[::-1]), 1, 6)
    shadow = cv2.GaussianBlur(np.float32(forked & ~drawn.arteries), (0, 0), 1)[..., None]
    eye = analyzed(drawn._replace(arteries=forked), np.uint8(drawn.image * (1 - shadow * [0.06, 0.2, 0.1])))
    trunks = eye.measurements.trunks
    assert len(trunks) == 12
    assert min(math.dist(one.points[-1], fork) for one in trunks) < 15
    assert eye.edited(excluded=[trunk.points[0]]).measures["arteries_used"] == 5


def test_too_few_vessels_leave_a_blank_and_never_an_avr_of_one(eye, drawn):
    few = eye.edited(veins=drawn.veins & (np.arange(900) < 400)[:, None] & (np.arange(900) < 450))
    assert np.isnan([few.measures["crve"], few.measures["avr"]]).all()
    assert "fewer than 4 veins" in few.measures["note"]
    assert few.measures["crae"] > 0


def test_a_zone_that_is_half_out_of_view(eye):
    half = eye.measured(np.broadcast_to(np.arange(900) < 450, (900, 900)))
    assert half.summary["zone_b_in_view"] == pytest.approx(0.5, abs=0.01)
    assert half.reasons["crae"] == "too little of zone B is in view"
    assert half.summary["density"] == pytest.approx(eye.measures["density"], rel=0.2)


def test_rulers_name_their_convention(photo):
    plain, by_disc, by_fovea = (nf.analyze(photo, ruler=one).measures for one in (None, "disc", "fovea"))
    assert [one["unit"] for one in (plain, by_disc, by_fovea)] == ["px", "um (disc 1800)", "um (fovea 4760)"]
    assert (by_disc["disc_diameter"], by_fovea["disc_fovea_distance"]) == pytest.approx((1800, 4760))
    assert by_disc["crae"] == pytest.approx(1800 * plain["crae_dd"])
    cropped = nf.analyze(photo[:, :350], ruler="fovea")
    assert math.isnan(cropped.measures["width"])
    assert "needs a fovea" in cropped.measurements.reasons["width"]
    for options, cause in [
        ({"ruler": "inch"}, "no ruler"),
        ({"ruler": "disc", "pixel_size_um": 9}, "choose one"),
    ]:
        with pytest.raises(ValueError, match=cause):
            nf.analyze(photo, **options)


def test_an_eye_with_no_vessels(eye):
    none = np.zeros_like(eye.fov)
    empty = eye.edited(arteries=none, veins=none)
    assert (empty.measures["density"], len(empty.segments)) == (0, 0)
    assert np.isnan([empty.measures[name] for name in ("width", "avr", "tortuosity")]).all()

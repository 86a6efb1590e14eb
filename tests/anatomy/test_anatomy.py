import math
from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import napari_fundus as nf
from napari_fundus.core.photographs import Photograph


@pytest.fixture(scope="module")
def true():
    return nf.phantom_eye()


@pytest.fixture(scope="module")
def eye(photo):
    return nf.analyze(photo)


def test_every_part_of_the_phantom_is_found(eye, true):
    assert nf.evaluate(eye, true).class_accuracy > 0.93
    assert np.array_equal(eye.arteries | eye.veins, eye.vessels)
    assert nf.evaluate(eye.disc.mask, true.disc.mask).dice > 0.95
    assert eye.disc.diameter == pytest.approx(2 * math.sqrt(eye.disc.mask.sum() / math.pi), rel=0.005)
    assert math.dist(eye.fovea, true.fovea) < 8
    assert eye.side == "left"
    assert [eye.parts[name].maker.name for name in ("arteries", "disc", "fovea")] == [
        "classes",
        "disc",
        "landmarks",
    ]


def test_crossings_are_both_on_anyones_mask(eye, true):
    theirs = eye.edited(vessels=true.vessels)
    count, pieces = cv2.connectedComponents(np.uint8(true.arteries & true.veins & ~true.disc.mask))
    assert len(set(pieces[theirs.arteries & theirs.veins]) - {0}) > count / 2
    assert np.array_equal(theirs.arteries | theirs.veins, true.vessels)


@settings(max_examples=6)
@given(st.floats(0, 360), st.booleans())
def test_landmarks_turn_with_the_photograph(photo, true, degrees, is_mirrored):
    move = cv2.getRotationMatrix2D((319.5, 319.5), degrees, 1)
    move[0] = [0, 0, 639] - move[0] if is_mirrored else move[0]
    eye = nf.analyze(cv2.warpAffine(photo, move, (640, 640)))
    disc, fovea = (np.flip(move @ [column, row, 1]) for row, column in (true.disc.centre, true.fovea))
    assert math.dist(eye.disc.centre, disc) < 3
    assert math.dist(eye.fovea, fovea) < 12
    across = (fovea - disc)[1] / math.dist(fovea, disc)
    assert eye.side in (
        {None, "left" if across > 0 else "right"}
        if abs(across) < 0.6
        else {"left" if across > 0 else "right"}
    )


@pytest.mark.parametrize(
    ("orientation", "stored"), [(2, np.fliplr), (6, np.rot90), (8, lambda one: np.rot90(one, -1))]
)
def test_the_side_is_that_of_the_upright_photograph(photo, orientation, stored):
    assert nf.analyze(Photograph(stored(photo), orientation=orientation)).side == "left"


def test_a_files_own_side_wins(photo):
    eye = nf.analyze(Photograph(photo, side="right"))
    assert (eye.side, eye.found_side()) == ("right", "left")


def test_what_is_out_of_view_is_none(photo):
    no_fovea, no_disc = nf.analyze(photo[:, :350]), nf.analyze(photo[:, 280:])
    assert (no_fovea.fovea, no_disc.disc) == (None, None)
    assert no_fovea.disc.centre == pytest.approx((320, 200), abs=3)
    assert math.isnan(no_disc.measures["crae"])
    assert "no disc" in no_disc.measures["note"]
    assert no_disc.measures["width"] > 0


def test_a_disc_that_the_frame_cuts_keeps_its_size(photo):
    assert nf.analyze(photo[:, 175:]).disc.diameter == pytest.approx(84, rel=0.08)


@pytest.mark.parametrize("tint", [None, (1, 1, 1), (0, 1, 0), (1, 0.6, 0.3)])
def test_a_grey_photograph_gets_no_classes(photo, tint):
    eye = nf.analyze(photo[..., 1] if tint is None else np.uint8(photo[..., 1:2] * np.array(tint)))
    assert (eye.arteries, eye.veins, eye.side) == (None, None, "left")
    assert "only in colour" in eye.measurements.reasons["avr"]
    assert eye.measures["tortuosity"] > 1


def test_the_number_type_does_not_matter(eye, photo):
    for copy in (photo.astype(np.uint16) * 257, photo / 255):
        measures = nf.analyze(copy).measures
        for name in ("crae", "crve", "width", "density", "disc_diameter"):
            assert measures[name] == pytest.approx(eye.measures[name], rel=0.002)


def test_a_swap_goes_outwards_only(true):
    trunk = true.measurements.trunks[6]  # The widest vein.
    near, clicked = (tuple(np.rint(trunk.points[at]).astype(int)) for at in (0, -1))
    swapped = nf.swap_class(true, clicked)
    changed = np.argwhere(swapped.classes != true.classes)
    assert (swapped.classes[near], set(swapped.classes[*changed.T])) == (2, {1})
    assert np.hypot(*(changed - true.disc.centre).T).max() > 250
    assert np.array_equal(swapped.vessels, true.vessels)


def test_classes_that_the_user_gives_are_never_replaced(eye, true):
    mine = eye.edited(arteries=true.arteries, veins=true.veins)
    assert np.array_equal(mine.vessels, true.vessels)
    later = mine.edited(disc=None, fov=true.fov, vessels=true.arteries)
    assert np.array_equal(later.veins, true.veins)
    assert np.array_equal(later.classes != 0, true.arteries)
    assert not eye.edited(arteries=eye.vessels).veins[eye.classes == 2].any()


def test_the_scores_of_classes():
    red, blue, green, white, black = (255, 0, 0), (0, 0, 255), (0, 255, 0), (255, 255, 255), (0, 0, 0)
    truth = np.uint8([[red, red, red, blue, blue, green, white, black]] * 2)
    scores = nf.evaluate(np.uint8([[red, green, black, blue, red, green, red, blue]] * 2), truth)
    assert (scores.class_accuracy, scores.artery_dice, scores.vein_dice) == (2 / 4, 6 / 8, 4 / 7)


def test_a_poor_mask_is_not_measured_until_it_is_edited(eye, true):
    poor = replace(eye, is_poor=True)
    assert poor.measurements.reasons["width"] == "the mask's confidence is low"
    assert poor.edited(vessels=true.vessels).measures["avr"] > 0


@pytest.mark.parametrize("name", ["DRIVE", "LES-AV"])
def test_real_arteries_and_veins(cases, name):
    pairs = (
        (nf.analyze(nf.read_image(one.image)), nf.read_image(one.classes)) for one in cases(name, "tune")[:6]
    )
    assert np.mean([nf.evaluate(*pair).class_accuracy for pair in pairs]) > 0.9

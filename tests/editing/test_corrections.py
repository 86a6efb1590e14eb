import cv2
import numpy as np
import pytest
import shapes

import napari_fundus as nf


@pytest.mark.parametrize(("width", "polarity"), [(3, "dark"), (7, "dark"), (7, "bright")])
def test_a_trace_follows_the_vessel_at_its_width(width, polarity):
    vessel = np.pad(shapes.draw([(shapes.wave(160, 18, 1), width)], square_ends=True), 60)
    image = cv2.GaussianBlur(120 + vessel * (30.0 if polarity == "bright" else -30.0), (0, 0), 0.7)
    image += np.random.default_rng(0).normal(0, 2, image.shape)
    ready = nf.preprocess(image, fov=np.ones_like(vessel), field_diameter=540, polarity=polarity)
    lit = np.argwhere(vessel.T)[:, ::-1]
    traced = nf.trace(ready, lit[:width].mean(axis=0), lit[-width:].mean(axis=0))
    assert nf.evaluate(traced, vessel).dice > 0.85


def test_a_trace_from_a_point_to_itself_is_a_dot(result):
    assert 0 < nf.trace(result, (320, 170), (320, 170)).sum() < 200


def test_a_branch_comes_off_and_leaves_its_parent_whole():
    trunk, twig = (shapes.line(300), 12), (150 + shapes.line(100) * np.exp(1j), 5)
    both, parent = shapes.draw([trunk, twig]), shapes.draw([trunk])
    tip = np.argwhere(both)[-40]
    left = both & ~nf.branch_at(both, tip + np.array([0, 4]))
    assert not left[len(parent) :].any()
    assert (left[: len(parent)] != parent).sum() < 12


def test_a_lone_piece_comes_off_whole():
    mask = np.zeros((90, 90), bool)
    mask[10:15, 10:70] = mask[40, 40] = True
    assert nf.branch_at(mask, (12, 30)).sum() == 300
    assert nf.branch_at(mask, (41, 41)).sum() == 1
    with pytest.raises(ValueError, match="no vessel"):
        nf.branch_at(mask, (80, 80))
    with pytest.raises(ValueError, match="outside"):
        nf.branch_at(mask, (-5, 80))

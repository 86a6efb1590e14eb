import numpy as np
import pytest
import shapes
from hypothesis import given
from hypothesis import strategies as st

import napari_fundus as nf
from napari_fundus.geometry.graph import Node

LINE = shapes.line(300) - 150


def kinds(found):
    return {kind.name: count for kind in Node if (count := len(found.graph.places(kind)))}


@given(st.floats(0, 360), st.floats(30, 90), st.floats(5, 12))
def test_a_crossing_is_no_fork(turn, angle, width):
    found = kinds(
        nf.measure(shapes.draw([(LINE, width), (LINE * np.exp(1j * np.radians(angle)), width)], turn))
    )
    assert (found["END"], set(found)) == (4, {"END", "CROSSING"})


@given(st.floats(0, 360), st.sampled_from([0, 12, 60]))
def test_twigs_on_both_sides_of_a_trunk_are_no_crossing(turn, apart):
    twigs = [(start + shapes.line(100) * np.exp(side * 0.9j), 6) for start, side in [(0, 1), (apart, -1)]]
    assert set(kinds(nf.measure(shapes.draw([(LINE, 9), *twigs], turn)))) == {"END", "FORK"}


@given(st.integers(60, 120), st.floats(10, 80))
def test_a_region_selects_vessels_and_makes_no_ends(radius, turn):
    mask = shapes.draw([(LINE, 14)], turn)
    centre = np.argwhere(mask).mean(axis=0)
    region = np.hypot(*(np.indices(mask.shape).T - centre).T) < radius
    found = nf.measure(mask, region)
    assert kinds(found) == {"CUT": 2}
    assert found.summary["length"] == pytest.approx(2 * radius, abs=5)
    assert found.summary["width"] == pytest.approx(14, abs=0.4)
    assert found.summary["tortuosity"] == pytest.approx(1, abs=0.001)


def test_a_region_that_grazes_a_vessel_does_not_make_it_thin():
    mask, region = np.zeros((2, 60, 300), bool)
    mask[20:32], region[:29] = True, True
    assert nf.measure(mask, region).summary["width"] == pytest.approx(12, abs=0.1)


@pytest.mark.parametrize(("gap", "segments"), [(2, 1), (3, 1), (8, 2)])
def test_a_hairline_is_joined_over_a_small_gap(gap, segments):
    mask = np.zeros((20, 120), bool)
    mask[10, 10:110], mask[10, 60 : 60 + gap] = True, False
    assert len(nf.measure(mask).segments) == segments

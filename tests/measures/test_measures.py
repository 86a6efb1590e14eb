import math
import tracemalloc

import cv2
import numpy as np
import pytest
import shapes
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import napari_fundus as nf

angles, widths = st.floats(0, 360), st.floats(4, 30)
CURVES = {"line": shapes.line(500), "arc": shapes.arc(200, 120), "wave": shapes.wave(600, 30, 2)}


@pytest.mark.parametrize("name", CURVES)
@given(angles, widths, st.booleans())
def test_one_vessel_at_any_angle(name, angle, width, square_ends):
    curve = CURVES[name]
    mask, length = shapes.draw([(curve, width)], angle, square_ends), shapes.length(curve)
    found = nf.measure(mask)
    assert len(found.segments) == 1
    assert found.summary["length"] == pytest.approx(length, rel=0.01)
    area = mask.sum() - (0 if square_ends else math.pi * width**2 / 4)
    assert found.summary["width"] == pytest.approx(area / length, rel=0.03, abs=0.25)
    tortuosity = length / abs(curve[-1] - curve[0])
    assert found.segments.tortuosity[0] == pytest.approx(tortuosity, rel=0.002 if name == "line" else 0.01)


@given(angles, widths)
def test_the_summarys_tortuosity_is_that_of_a_sliding_window(angle, width):
    line, ring = (
        nf.measure(shapes.draw([(one, width)], angle)) for one in (CURVES["line"], shapes.arc(400, 300))
    )
    half_turn = (800 + width) / 20 / 400 / 2  # The window is a twentieth of the extent.
    assert line.summary["tortuosity"] == pytest.approx(1, abs=7e-4)
    assert ring.summary["tortuosity"] == pytest.approx(half_turn / math.sin(half_turn), abs=1.5e-4)


def test_side_branches_do_not_change_a_vessels_tortuosity():
    wave = shapes.wave(900, 20, 4)
    twigs = [(wave[at] + 1j * shapes.line(40), 3) for at in range(250, 3000, 333)]
    alone, cut = (nf.measure(shapes.draw([(wave, 12), *more])) for more in ([], twigs))
    assert len(cut.segments) > 15
    assert cut.summary["tortuosity"] - 1 == pytest.approx(alone.summary["tortuosity"] - 1, rel=0.15)


def test_a_mask_of_noise_is_refused_before_it_takes_much_memory():
    noise = np.random.default_rng(0).random((1000, 1000)) < 0.5
    tracemalloc.start()
    with pytest.raises(ValueError, match="noise"):
        nf.measure(noise)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 200e6


@given(angles, widths)
def test_a_tree(angle, width):
    tree = shapes.tree(2, width)
    found = nf.measure(shapes.draw(tree, angle))
    assert (found.summary["branch_points"], len(found.segments)) == (3, 7)
    assert found.summary["length"] == pytest.approx(sum(shapes.length(curve) for curve, _ in tree), rel=0.01)


def test_a_crossing_is_one_branch_point():
    found = nf.measure(shapes.draw([(shapes.line(200) - 100, 9), (1j * (shapes.line(200) - 100), 7)], 20))
    assert (found.summary["branch_points"], len(found.segments)) == (1, 4)


def test_curvature_and_tortuosity_density():
    arc = nf.measure(shapes.draw([(shapes.arc(100, 150), 8)], 10)).segments.iloc[0]
    assert arc.curvature == pytest.approx(1 / 100, rel=0.08)
    assert arc.tortuosity_density == 0  # One turn.
    curve = shapes.wave(400, 25, 2)  # Four equal turns.
    expected = 3 / 4 * 4 * (shapes.length(curve) / 400 - 1) / shapes.length(curve)
    assert nf.measure(shapes.draw([(curve, 6)], 35)).segments.tortuosity_density[0] == pytest.approx(
        expected, rel=0.1
    )


def test_fractal_dimension_of_known_sets():
    rows, columns = np.mgrid[:512, :512]
    for mask, dimension in [(rows & columns == 0, math.log2(3)), (rows == 9, 1), (rows >= 0, 2)]:
        assert nf.measure(mask).summary["fractal_dimension"] == pytest.approx(dimension, abs=0.02)


def test_units_and_region(truth):
    half = np.zeros_like(truth)
    half[:320] = True
    plain, scaled = nf.measure(truth, half), nf.measure(truth, half, pixel_size_um=2.5)
    assert plain.summary["density"] == truth[:320].mean() == scaled.summary["density"]
    assert (plain.summary["unit"], *set(scaled.segments.unit)) == ("px", "um")
    for name, factor in {"length": 2.5, "width": 2.5, "tortuosity": 1, "curvature": 0.4}.items():
        assert np.allclose(scaled.segments[name], plain.segments[name] * factor, equal_nan=True)
    with pytest.raises(ValueError, match="pixel size"):
        nf.measure(truth, pixel_size_um=0)


def test_an_empty_mask():
    found = nf.measure(np.zeros((50, 50), bool))
    assert (found.summary["density"], found.summary["length"], len(found.segments)) == (0, 0, 0)
    assert np.isnan([found.summary[name] for name in ("width", "tortuosity", "fractal_dimension")]).all()


def test_a_loop_does_not_spoil_the_means():
    found = nf.measure(shapes.draw([(shapes.arc(60, 360), 6), (shapes.line(200) + 100, 6)]))
    assert found.summary["length"] == pytest.approx(200 + 120 * math.pi, rel=0.01)
    assert found.summary["tortuosity"] == pytest.approx(1, abs=0.002)
    assert found.segments.tortuosity.isna().sum() == 1


@given(arrays(bool, (20, 24), elements=st.booleans(), fill=st.nothing()), st.integers(1, 4))
def test_any_mask_can_be_measured(cells, size):
    segments = nf.measure(cells.repeat(size, 0).repeat(size, 1)).segments
    assert np.isfinite(segments[["length", "width", "curvature"]]).all(axis=None)
    assert not (segments.tortuosity < 1).any()


def test_a_real_mask_turned(cases):
    truth = np.pad(cases("HRF", "tune")[0].load()[1], ((700, 700), (100, 100)))
    turn = cv2.getRotationMatrix2D((1850, 1870), 40, 1)
    before = nf.measure(truth).summary
    after = nf.measure(cv2.warpAffine(truth.astype(np.float32), turn, truth.shape[::-1])[::-1] >= 0.5).summary
    for name in ("density", "length", "width", "tortuosity", "fractal_dimension"):
        assert after[name] == pytest.approx(before[name], rel=0.03)

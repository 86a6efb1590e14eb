import numpy as np
import pandas as pd
import pytest
from qtpy.QtCore import Qt

import napari_fundus as nf


@pytest.fixture
def later(photo):
    return np.roll(photo, (6, -9), axis=(0, 1))


@pytest.fixture
def widget(viewer, photo, later, dock, click):
    viewer.add_image(photo, name="first")
    viewer.add_image(later, name="later")
    widget = dock("Compare visits")
    assert click(widget).startswith("Artery width")
    return widget


def test_the_second_lies_on_the_first_and_flickers(viewer, widget, photo, later, qtbot, tmp_path):
    overlay = viewer.layers["first second visit"]
    assert np.abs(overlay.data.astype(int) - photo).mean() < 1
    assert [layer.name for layer in viewer.layers if layer.visible] == [
        "first",
        overlay.name,
        "first change in width",
    ]
    qtbot.keyClick(viewer.window._qt_viewer.canvas.native, Qt.Key.Key_F)
    assert (overlay.visible, widget.showing.text()) == (False, "Showing the first visit: first")
    widget.save("stretches", tmp_path / "stretches.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "stretches.csv"), nf.align(photo, later).stretches)


def test_corrections_count_and_are_followed(viewer, widget, later, click, qtbot):
    whole = len(widget.visits.stretches)
    mask = nf.show(nf.segment(viewer.layers["later"]), viewer)
    click(widget)
    before = widget.visits
    mask.data = mask.data * (np.arange(640)[:, None] < 320)
    qtbot.waitUntil(lambda: widget.visits not in (before, None), timeout=20_000)
    assert 0.3 * whole < len(widget.visits.stretches) < 0.7 * whole


def test_another_eye_is_refused_and_leaves_no_figures(viewer, widget, click):
    widget.second.value = viewer.add_image(nf.phantom(1)[0])
    assert "different eyes" in click(widget)
    assert widget.visits is None

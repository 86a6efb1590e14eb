import numpy as np
import pytest

import napari_fundus as nf


@pytest.fixture
def mouse(viewer, qtbot):
    """Click on a pixel of a layer, with Qt's own mouse events."""
    from qtpy.QtCore import QPoint, Qt

    def click(layer, point, drag=0):
        viewer.scene.camera.zoom, viewer.scene.camera.center = 2, tuple(layer.data_to_world(point))
        qtbot.wait(30)
        canvas = viewer.window._qt_viewer.canvas.native
        centre = canvas.rect().center()
        qtbot.mousePress(canvas, Qt.MouseButton.LeftButton, pos=centre)
        if drag:
            qtbot.wait(30)
            qtbot.mouseMove(canvas, centre + QPoint(drag, 0))
        qtbot.mouseRelease(canvas, Qt.MouseButton.LeftButton, pos=centre + QPoint(drag, 0))

    return click


@pytest.fixture
def line(truth):
    """The centreline of a long stretch of the phantom's vessels."""
    found = nf.measure(truth)
    return found.centrelines[found.segments.query("width > 4").length.idxmax()]


def test_remove_then_trace_with_keys_mouse_and_undo(viewer, image, vessels, dock, click, mouse, line, qtbot):
    image.scale = vessels.scale = (1.5, 1.5)
    evaluate, widget, on_line = dock("Evaluate"), dock("Correct"), tuple(np.rint(line[8:-8]).astype(int).T)
    click(evaluate)

    def dice():
        return viewer.layers["phantom vessels errors"].metadata["scores"].dice

    whole, before = vessels.data.copy(), dice()
    canvas = viewer.window._qt_viewer.canvas.native

    qtbot.keyClick(canvas, "r")
    assert widget.tool.value == "remove"
    mouse(vessels, line[len(line) // 2], drag=40)
    assert np.array_equal(vessels.data, whole)
    mouse(vessels, line[len(line) // 2])
    assert not vessels.data[on_line].any()
    qtbot.waitUntil(lambda: dice() < before, timeout=20_000)
    assert (viewer.layers["phantom vessels errors"].data[on_line] == 3).all()
    gapped, lowered = vessels.data.copy(), dice()

    qtbot.keyClick(canvas, "t")
    mouse(vessels, line[0])
    mouse(vessels, line[-1])
    assert vessels.data[on_line].all()
    qtbot.waitUntil(lambda: dice() > lowered, timeout=20_000)

    assert viewer.layers.selection.active is vessels
    for earlier in (gapped, whole):
        vessels.undo()
        assert np.array_equal(vessels.data, earlier)
    qtbot.waitUntil(lambda: dice() == before, timeout=20_000)


def test_tracing_on_a_mask_from_elsewhere(viewer, image, dock, mouse, line, qtbot):
    blank, widget = viewer.add_labels(np.zeros((640, 640), np.uint8)), dock("Correct")
    widget.vessels.value, widget.tool.value = blank, "trace"
    qtbot.waitUntil(lambda: not widget.runner.busy, timeout=20_000)
    mouse(blank, line[0])
    mouse(blank, line[-1])
    assert blank.data[*np.rint(line).astype(int).T].mean() > 0.95

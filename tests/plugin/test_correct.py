import numpy as np
import pytest

import napari_fundus as nf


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
    assert vessels.data[on_line].mean() < 0.3
    qtbot.waitUntil(lambda: dice() < before, timeout=20_000)
    assert (viewer.layers["phantom vessels errors"].data[on_line] == 3).mean() > 0.7
    gapped, lowered = vessels.data.copy(), dice()

    qtbot.keyClick(canvas, "t")
    mouse(vessels, line[0])
    mouse(vessels, line[-1])
    assert vessels.data[on_line].mean() > 0.97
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


def test_a_tool_is_in_hand_only_while_it_shows(viewer, vessels, dock, mouse, line, qtbot):
    from qtpy.QtCore import QEvent, Qt
    from qtpy.QtWidgets import QApplication

    widget, before, canvas = dock("Correct"), vessels.data.copy(), viewer.window._qt_viewer.canvas.native
    qtbot.wait(200)
    qtbot.keyClick(canvas, "r")
    QApplication.sendEvent(canvas, QEvent(QEvent.Type.Enter))
    assert QApplication.overrideCursor().shape() == Qt.CursorShape.ForbiddenCursor
    dock("Batch")
    mouse(vessels, line[len(line) // 2])
    qtbot.waitUntil(lambda: widget.tool.value == "off")
    qtbot.keyClick(canvas, "r")
    assert (widget.tool.value, QApplication.overrideCursor()) == ("off", None)
    assert np.array_equal(vessels.data, before)


def test_the_tools_keep_classes(viewer, dock, mouse, qtbot):
    eye = nf.analyze(nf.phantom_eye())
    layer, widget = nf.show(eye, viewer), dock("Correct")
    line = eye.measurements.centrelines[eye.segments.query("`class` == 'vein' and width > 4").length.idxmax()]
    middle = tuple(np.rint(line[len(line) // 2]).astype(int))
    for tool, points, label in [("remove", [middle], 0), ("trace", line[[0, -1]], 2), ("swap", [middle], 1)]:
        widget.tool.value = tool
        qtbot.waitUntil(lambda: not widget.runner.busy, timeout=20_000)
        for point in points:
            mouse(layer, point)
        assert layer.data[middle] == label

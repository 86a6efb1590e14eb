import pytest

import napari_fundus as nf


@pytest.fixture
def dock(viewer):
    """Open a widget through the real manifest."""
    return lambda name: viewer.window.add_plugin_dock_widget("napari-fundus", name, tabify=True)[1]


@pytest.fixture
def click(viewer, qtbot):
    """Click a widget's main button, or another, and return its outcome once the work has ended."""

    def click(widget, button=None):
        (button or widget.call_button).native.click()
        qtbot.waitUntil(lambda: not widget.runner.busy, timeout=60_000)
        return widget.runner.outcome.text()

    return click


@pytest.fixture
def image(viewer):
    """The phantom's layer, with its truth above it."""
    return viewer.open_sample("napari-fundus", "phantom")[0]


@pytest.fixture
def vessels(viewer, image, result):
    return nf.show(result, viewer)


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

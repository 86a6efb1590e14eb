"""Opening napari from the command line."""

import os
import sys
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from ..eye import Eye

BACKENDS = ("PyQt6", "PySide6", "PyQt5")
DOCKED = ("Segment", "Correct", "Evaluate", "Measure", "Compare visits", "Batch")


def obstacle() -> str | None:
    """Return why no window can open, if none can."""
    if not any(find_spec(backend) for backend in BACKENDS):
        return "there is no Qt backend: install napari-fundus with its gui extra"
    if sys.platform not in ("win32", "darwin") and not (
        os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")
    ):
        return "there is no display"
    return None


def view(paths: Sequence[Path] = (), eye: Eye | None = None) -> None:
    """Run napari until the user closes it, with these files or this eye, and the widgets docked."""
    if reason := obstacle():
        raise ValueError(f"Cannot open napari, as {reason}.")
    import napari
    from qtpy.QtCore import QTimer

    from .binding import show
    from .io import read_layers

    layers = [layer for path in paths for layer in read_layers(str(path))]
    viewer = napari.Viewer()
    for data, options, _ in layers:
        viewer.add_image(data, **options)
    if eye is not None:
        show(eye, viewer)
    docks = [viewer.window.add_plugin_dock_widget("napari-fundus", name, tabify=True)[0] for name in DOCKED]
    for once_laid_out in (docks[0].raise_, viewer.fit_to_view):
        QTimer.singleShot(100, once_laid_out)
    napari.run()

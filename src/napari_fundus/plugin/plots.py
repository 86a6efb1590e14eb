"""Plots in a widget, one under another, in the colours of napari's theme."""

from napari import Viewer
from napari.utils.theme import get_theme
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QLabel, QSizePolicy

from ..core.steps import InBackground
from ..study.plots import Painter, in_one_ink
from .panels import WIDTH, listen
from .running import Runner


class Plot(QLabel):
    """A picture of some plots, which is drawn in the background."""

    def __init__(self, viewer: Viewer, runner: Runner, tooltip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._viewer, self._painters = viewer, list[Painter]()
        listen(self, viewer.events.theme, lambda _: runner.attempt(lambda: self.draw(*self._painters)))
        self.hide()

    async def draw(self, *painters: Painter) -> None:
        if not painters:
            return
        self._painters, parent = list(painters), self.parentWidget()
        width, sharpness = (parent.width() if parent else WIDTH) - 24, self.devicePixelRatioF()
        ink = get_theme(self._viewer.theme).text.as_hex()
        rgba = await InBackground(lambda _: in_one_ink(painters, width, sharpness, ink))
        image = QImage(rgba.tobytes(), rgba.shape[1], len(rgba), QImage.Format.Format_RGBA8888)
        picture = QPixmap.fromImage(image.copy())
        picture.setDevicePixelRatio(sharpness)
        self.setPixmap(picture)
        self.show()

"""A table and a plot, for the widgets' results."""

from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from napari import Viewer
from napari.utils.theme import get_theme
from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt
from qtpy.QtGui import QImage, QPixmap
from qtpy.QtWidgets import QAbstractItemView, QLabel, QSizePolicy, QTableView

from ..analysis.plots import as_pixels
from ..files.pages import brief
from ..segmentation.arrays import Pixels
from .background import Background, Task
from .choices import listen

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Row = Mapping[Any, Any]


class _Rows(QAbstractTableModel):  # type: ignore[misc]
    def __init__(self, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        super().__init__()
        self.keys, self.titles, self.rows = list(columns), list(columns.values()), rows

    def rowCount(self, parent: QModelIndex | None = None) -> int:  # noqa: N802
        return len(self.rows)

    def columnCount(self, parent: QModelIndex | None = None) -> int:  # noqa: N802
        return len(self.keys)

    def data(self, index: QModelIndex, role: int = Qt.ItemDataRole.DisplayRole) -> str | None:
        if role != Qt.ItemDataRole.DisplayRole:
            return None
        value = self.rows[index.row()].get(self.keys[index.column()])
        return "yes" if value is True else "" if value is False else brief(value)

    def headerData(self, section: int, way: Qt.Orientation, role: int = 0) -> str | None:  # noqa: N802
        is_title = role == Qt.ItemDataRole.DisplayRole and way == Qt.Orientation.Horizontal
        return self.titles[section] if is_title else None


class Table(QTableView):  # type: ignore[misc]
    """Read-only rows. Only those in sight are drawn, so a hundred thousand cost nothing."""

    def __init__(self, tooltip: str, on_click: Callable[[int], object] = lambda row: None) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(21)
        self.horizontalHeader().setResizeContentsPrecision(20)
        self.horizontalHeader().setStretchLastSection(True)
        self.clicked.connect(lambda index: on_click(index.row()))
        self.hide()

    def fill(self, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        """Show these keys of the rows, under these titles."""
        self._rows = _Rows(columns, rows)
        self.setModel(self._rows)
        self.resizeColumnsToContents()
        self.setColumnWidth(0, min(self.columnWidth(0), 150))
        self.setMaximumHeight(21 * len(rows) + 48)
        self.show()


class Plot(QLabel):  # type: ignore[misc]
    """Plots, one under another, in the colours of napari's theme. They are drawn in the background."""

    def __init__(self, viewer: Viewer, tooltip: str, each: int = 140) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self._viewer, self._each, self._background = viewer, each, Background(self)
        self._painters: Sequence[Callable[[Axes], object]] = ()
        listen(self, viewer.events.theme, lambda _: self.draw(*self._painters))
        self.hide()

    def draw(self, *painters: Callable[["Axes"], object]) -> None:
        self._painters = painters
        if painters:
            ink = get_theme(self._viewer.theme).text.as_hex()
            size = self.parentWidget().width() - 24, self._each * len(painters)
            sharpness = self.devicePixelRatioF()
            self._background.start(lambda _: _render(painters, size, sharpness, ink), self._display)

    def _display(self, task: Task) -> None:
        picture = as_pixmap(task.future.result())
        picture.setDevicePixelRatio(self.devicePixelRatioF())
        self.setPixmap(picture)
        self.show()


def as_pixmap(rgba: Pixels) -> QPixmap:
    height, width = rgba.shape[:2]
    return QPixmap.fromImage(QImage(rgba.tobytes(), width, height, QImage.Format.Format_RGBA8888).copy())


def _render(
    painters: Sequence[Callable[["Axes"], object]], size: tuple[int, int], sharpness: float, ink: str
) -> Pixels:
    from matplotlib.figure import Figure

    figure = Figure((size[0] / 80, size[1] / 80), dpi=80 * sharpness, facecolor="none", layout="constrained")
    for axes, paint in zip(figure.subplots(len(painters), squeeze=False)[:, 0], painters, strict=True):
        paint(axes)
        axes.set_facecolor("none")
        axes.tick_params(colors=ink)
        axes.spines[["top", "right"]].set_visible(False)
        for part in (
            axes.xaxis.label,
            axes.yaxis.label,
            *axes.spines.values(),
            *(axes.get_legend().get_texts() if axes.get_legend() else ()),
        ):
            part.set_color(ink)
    return as_pixels(figure)

"""Pieces of a widget that only show things."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import Any, TypeAlias

from magicgui.widgets import Container, Widget
from qtpy.QtCore import QAbstractTableModel, QModelIndex, Qt
from qtpy.QtWidgets import (
    QAbstractItemView,
    QBoxLayout,
    QHBoxLayout,
    QLabel,
    QScrollArea,
    QSizePolicy,
    QTableView,
    QTabWidget,
    QVBoxLayout,
    QWidget,
)

from ..files.pages import brief

Row: TypeAlias = Mapping[Any, Any]
LABEL_WIDTH = 104


def row(*controls: Widget) -> QWidget:
    line = QWidget()
    layout = QHBoxLayout(line)
    layout.setContentsMargins(0, 2, 0, 2)
    for control in controls:
        layout.addWidget(control.native)
    return line


def column(layout: QBoxLayout, parts: Iterable[Widget | QWidget]) -> None:
    """Add parts, one under another. Tables and tabs take the height that is left."""
    for part in parts:
        stretch = 99 if isinstance(part, Table | QTabWidget) else 0
        layout.addWidget(part.native if isinstance(part, Widget) else part, stretch)
    layout.setSpacing(2)
    layout.addStretch(1)


def page(*parts: Widget | QWidget, scrolls: bool = False) -> QWidget:
    """Return parts, one under another, for a tab."""
    column(layout := QVBoxLayout(whole := QWidget()), parts)
    layout.setContentsMargins(0, 4, 0, 0)
    if not scrolls:
        return whole
    area = QScrollArea()
    area.setWidgetResizable(True)
    area.setFrameShape(QScrollArea.Shape.NoFrame)
    area.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    area.setWidget(whole)
    return area


def align_labels(form: Container[Any]) -> None:
    for label in form.native.findChildren(QLabel):
        if label.text() in {control.label for control in form}:
            label.setFixedWidth(LABEL_WIDTH)


def text_line(text: str = "", rich: bool = False) -> QLabel:
    """Return a label that wraps, and can be copied from. Users' text goes only into plain ones."""
    label = QLabel(text)
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    # Its own width is ignored, so that a long path widens nothing.
    policy = QSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
    policy.setHeightForWidth(True)
    label.setSizePolicy(policy)
    return label


class _Rows(QAbstractTableModel):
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
        return self.titles[section] if is_title and 0 <= section < len(self.titles) else None


class Table(QTableView):
    """Read-only rows. Only those in sight are drawn, so a hundred thousand cost nothing."""

    fills_its_space = False

    def __init__(self, tooltip: str, on_click: Callable[[int], object] = lambda row: None) -> None:
        super().__init__()
        self.setToolTip(tooltip)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.setWordWrap(False)
        if (rows := self.verticalHeader()) and (columns := self.horizontalHeader()):
            rows.hide()
            rows.setDefaultSectionSize(21)
            columns.setResizeContentsPrecision(20)
            columns.setStretchLastSection(True)
        self.clicked.connect(lambda index: on_click(index.row()))
        self.hide()

    def fill(self, columns: Mapping[str, str], rows: Sequence[Row]) -> None:
        """Show those of these keys that the first rows have, under these titles. With no columns, it hides."""
        used = {key: title for key, title in columns.items() if any(key in row for row in islice(rows, 200))}
        scrolled = bar.value() if (bar := self.verticalScrollBar()) else 0
        self._rows = _Rows(used, rows)
        self.setModel(self._rows)
        if bar:
            bar.setValue(scrolled)
        self.resizeColumnsToContents()
        self.setColumnWidth(0, min(self.columnWidth(0), 150))
        self.setMaximumHeight(16_000 if self.fills_its_space else self.rowHeight(0) * len(rows) + 48)
        self.setVisible(bool(columns))

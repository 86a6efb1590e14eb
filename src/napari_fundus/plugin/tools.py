"""The mouse tools for a layer of vessels. A tool is in hand only while its buttons are on show."""

from collections.abc import Awaitable, Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from magicgui.widgets import RadioButtons
from napari import Viewer
from napari.layers import Labels
from qtpy.QtCore import QEvent, QObject, Qt
from qtpy.QtGui import QCursor
from qtpy.QtWidgets import QApplication, QWidget

from ..core.masks import as_mask
from ..core.raster import REFERENCE_DIAMETER
from ..core.types import Labels as LabelArray
from ..core.types import Mask, Point, Points
from ..editing.branches import REACH, branch_at, swapped, without_branch
from ..editing.tracing import trace, with_traced
from ..vessels.results import Enhancement, Segmentation
from .eye_layers import binding_of
from .keys import Keys
from .masks import holds_classes
from .outputs import find, publish
from .placement import frame_shape, shown_index
from .running import Runner

OFF, TRACE, REMOVE, SWAP = "off", "trace", "remove", "swap"
KEYS = {TRACE: "T", REMOVE: "R", SWAP: "W"}
HINTS = {
    OFF: "Choose a tool. napari's brush and eraser work on the layer too.",
    TRACE: "Click both ends of a missed vessel.",
    REMOVE: "Click a false branch.",
    SWAP: "Click an artery that is a vein, or the other way round. It changes from there outwards.",
}
CURSORS = {
    TRACE: Qt.CursorShape.CrossCursor,
    REMOVE: Qt.CursorShape.ForbiddenCursor,
    SWAP: Qt.CursorShape.PointingHandCursor,
}
START = "trace start"
STILL = 4  # Screen pixels that the mouse may move in a click. More is a drag, which pans.


class Tools(QObject):
    """The `choice` of tool. `layer` gives the layer to edit, and `guide` its enhanced photograph.

    Each edit is one undo step of the layer.
    """

    def __init__(
        self,
        viewer: Viewer,
        runner: Runner,
        owner: QWidget,
        layer: Callable[[], Labels],
        guide: Callable[[Labels], Awaitable[Enhancement | Segmentation]],
    ) -> None:
        super().__init__(owner)
        self._viewer, self._runner, self._layer, self._guide = viewer, runner, layer, guide
        choices = [("None", OFF), *((f"{tool.capitalize()} ({key})", tool) for tool, key in KEYS.items())]
        tooltip = "What a click in the image does. A tool's key again puts it down."
        self.choice = RadioButtons(choices=choices, orientation="horizontal", tooltip=tooltip)
        self.choice.value = OFF
        self.choice.native.layout().setContentsMargins(0, 0, 0, 0)
        self.choice.changed.connect(lambda: runner.attempt(self._take_up))
        self.keys = Keys(owner, {}, self.put_down)
        for tool, key in KEYS.items():
            self.keys.actions[key] = partial(self._toggle, tool)
        self._start: tuple[Labels, Point] | None = None
        self._in_hand, self._has_cursor = OFF, False

    def put_down(self) -> None:
        self.choice.value = OFF

    def forget_start(self) -> None:
        start, self._start = self._start, None
        if start and start[0] in self._viewer.layers and find(self._viewer, start[0], START) is not None:
            self._show_marks(start[0], [])  # napari takes most of a second to remove a layer.

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        """Show the tool's cursor over the image. napari sets its own at every change of mode, so ours overrides it."""
        if event and event.type() in (QEvent.Type.Enter, QEvent.Type.Leave, QEvent.Type.MouseMove):
            self._show_cursor(event.type() != QEvent.Type.Leave and self._is_armed())
        return False

    def _show_cursor(self, shown: bool) -> None:
        if self._has_cursor and not shown:
            QApplication.restoreOverrideCursor()
        elif shown and not self._has_cursor:
            QApplication.setOverrideCursor(QCursor(CURSORS[self.choice.value]))
        self._has_cursor = shown

    def _is_armed(self) -> bool:
        active = self._viewer.layers.selection.active
        is_drawing = active is not None and active.mode != "pan_zoom"
        return self.choice.value != OFF and self.keys.is_on_show() and not is_drawing

    def _toggle(self, tool: str) -> None:
        self.choice.value = OFF if self.choice.value == tool else tool

    def _take_up(self) -> None:
        if self.choice.value == self._in_hand:  # magicgui reports a change whenever it is docked.
            return
        self._in_hand = self.choice.value
        self.forget_start()
        self._show_cursor(False)
        self._runner.say(HINTS[self.choice.value])
        # napari has no public name for the widget that shows the image.
        canvas, callbacks = self._viewer.window._qt_viewer.canvas.native, self._viewer.mouse_drag_callbacks
        canvas.removeEventFilter(self)
        callbacks[:] = [one for one in callbacks if one != self._on_press]
        if self.choice.value != OFF:
            canvas.installEventFilter(self)
            callbacks.append(self._on_press)
            layer = self._layer()
            self._viewer.layers.selection.active, layer.mode, layer.visible = layer, "pan_zoom", True
            self._show_cursor(canvas.underMouse())
            if self.choice.value == TRACE:
                # So that the first trace does not wait for it.
                self._runner.attempt(lambda: self._guide(layer))

    def _on_press(self, viewer: Viewer, event: Any) -> Iterator[None]:
        if event.button != 1 or not self._is_armed():
            return
        position, pressed_at = event.position, np.array(event.pos)
        yield
        while event.type == "mouse_move":
            if np.abs(event.pos - pressed_at).max() > STILL:
                return
            yield
        self._runner.attempt(lambda: self._click(position), queue=True)

    async def _click(self, position: Any) -> None:
        layer = self._layer()
        (row, column), (height, width) = layer.world_to_data(position)[-2:], frame_shape(layer)
        if not (0 <= row <= height - 1 and 0 <= column <= width - 1):
            return None
        labels, point = layer.data[shown_index(self._viewer, layer)], (row, column)
        if self.choice.value == REMOVE:
            new = _removed(layer, labels, point)
        elif self.choice.value == SWAP:
            new = _swapped(layer, labels, point)
        elif self._start is None:
            self._start = layer, point
            self._show_marks(layer, [point])
            return self._runner.say("Now click the other end.")
        else:
            ends = np.array([self._start[1], point])
            self.forget_start()
            new = _traced(layer, labels, trace(await self._guide(layer), *ends), ends)
        return self._paint(layer, labels, new)

    def _paint(self, layer: Labels, old: LabelArray, new: LabelArray) -> None:
        rows, columns = np.divmod(np.flatnonzero(old != new), old.shape[1])
        picture = (np.full(len(rows), at) for at in shown_index(self._viewer, layer))
        layer.data_setitem((*picture, rows, columns), new[rows, columns])
        self._viewer.layers.selection.active = layer  # So that Ctrl+Z reaches it.
        self._runner.say(f"Changed {len(rows)} pixels. {HINTS[self.choice.value]}")

    def _show_marks(self, layer: Labels, points: list[Point]) -> None:
        marks, size = np.reshape(points, (-1, 2)), max(frame_shape(layer)) / 120
        publish(self._viewer, layer, START, "points", marks, select=False, size=size, face_color="yellow")


def _removed(layer: Labels, labels: LabelArray, point: Point) -> LabelArray:
    return without_branch(labels, point) if holds_classes(layer) else labels * ~branch_at(labels != 0, point)


def _swapped(layer: Labels, classes: LabelArray, point: Point) -> LabelArray:
    if not holds_classes(layer):
        raise ValueError(f"{layer.name} has no arteries and veins: use Measure to find them first.")
    binding = binding_of(layer)
    pixels, label = swapped(classes, point, binding.eye.disc if binding else None)
    return np.where(pixels, classes.dtype.type(label), classes)


def _traced(layer: Labels, labels: LabelArray, traced: Mask, ends: Points) -> LabelArray:
    is_free = traced & ~as_mask(labels != 0, "mask", traced.shape)
    if holds_classes(layer):
        return with_traced(labels, traced, ends, REACH * max(labels.shape) / REFERENCE_DIAMETER)
    return np.where(is_free, labels.dtype.type(layer.selected_label or 1), labels)

"""Correct: trace a missed vessel, or remove a false branch, with the mouse."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from magicgui.widgets import RadioButtons
from napari import Viewer
from napari.layers import Labels

from ...core.masks import as_mask
from ...core.steps import InBackground
from ...core.types import Mask, Point
from ...editing.branches import branch_at
from ...editing.tracing import trace
from ...vessels.pipeline import preprocess
from ...vessels.results import Enhancement, Segmentation
from ..binding import results_of
from ..choices import LayerChoice, photograph_menu, required, vessels_menu
from ..outputs import find, publish
from ..panels import Panel, lay_out
from ..photographs import later_photograph
from ..placement import frame_shape, shown_index
from ..views import text_line

OFF, TRACE, REMOVE = "off", "trace", "remove"
KEYS = {TRACE: "T", REMOVE: "R"}
TITLES = {OFF: "None", TRACE: f"Trace a vessel ({KEYS[TRACE]})", REMOVE: f"Remove a branch ({KEYS[REMOVE]})"}
HINTS = {
    OFF: "Choose a tool. napari's brush and eraser work on the layer too.",
    TRACE: "Click both ends of a missed vessel.",
    REMOVE: "Click a false branch.",
}
START = "trace start"
STILL = 4  # Screen pixels that the mouse may move in a click. More is a drag, which pans.


class Correct(Panel):
    """Edit a mask of vessels. Each edit is one undo step of its layer."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Undo", "Take back the last edit, as Ctrl+Z does.")
        self.vessels = LayerChoice(**vessels_menu("Vessels", "The mask to correct."))
        self.image = LayerChoice(**photograph_menu())
        self.image.tooltip = "The photograph to trace on, for a mask that Segment or Batch did not make."
        choices = [(title, tool) for tool, title in TITLES.items()]
        self.tool = RadioButtons(choices=choices, label="Tool", tooltip="What a click in the image does.")
        self.tool.value = OFF
        self.extend([self.vessels, self.image, self.tool])
        lay_out(self, self.runner, [], [text_line("Drag to pan. A tool's key again puts it down.")])
        self._start: tuple[Labels, Point] | None = None
        self._enhanced: tuple[object, Enhancement] | None = None
        self._displaced_keys: dict[str, Any] = {}
        self.tool.changed.connect(lambda: self.runner.attempt(self._take_up))
        self.vessels.changed.connect(self._forget_start)
        self.native_parent_changed.connect(self._hold_input)
        self.runner.say(HINTS[OFF])

    def run(self) -> None:
        self._layer().undo()

    def _layer(self) -> Labels:
        layer = required(self.vessels.value, "Vessels")
        if not (isinstance(layer, Labels) and isinstance(layer.data, np.ndarray)):
            raise ValueError(f"{layer.name} cannot be edited: choose a Labels layer that is held in memory.")
        return layer

    def reset_choices(self, *_: Any) -> None:
        """Leave the tools out, which would report a change whenever the layers do."""
        self.vessels.reset_choices()
        self.image.reset_choices()

    def _hold_input(self, parent: object) -> None:
        """Take the keys and the mouse while the widget is docked, and hand them back when it closes."""
        if parent is not None and not self._displaced_keys:
            self.viewer.mouse_drag_callbacks.append(self._on_press)
            for tool, key in KEYS.items():
                toggle = partial(self._toggle, tool)
                self._displaced_keys[key] = self.viewer.bind_key(key, toggle, overwrite=True)
        elif parent is None and self._displaced_keys:
            self.viewer.mouse_drag_callbacks.remove(self._on_press)
            while self._displaced_keys:
                self.viewer.bind_key(*self._displaced_keys.popitem(), overwrite=True)

    def _toggle(self, tool: str, viewer: Viewer) -> None:
        self.tool.value = OFF if self.tool.value == tool else tool

    async def _take_up(self) -> None:
        self._forget_start()
        self.runner.say(HINTS[self.tool.value])
        if self.tool.value != OFF:
            layer = self._layer()
            self.viewer.layers.selection.active, layer.mode, layer.visible = layer, "pan_zoom", True
            if self.tool.value == TRACE:
                await self._guide(layer)

    async def _guide(self, layer: Labels) -> Enhancement | Segmentation:
        """Return the enhanced photograph."""
        if (result := results_of(layer).get(shown_index(self.viewer, layer))) is not None:
            return result
        image = required(self.image.value, "Image")
        key = image.unique_id, shown_index(self.viewer, image)
        if self._enhanced is None or self._enhanced[0] != key:
            photograph = later_photograph(self.viewer, image)
            self._enhanced = key, await InBackground(lambda _: preprocess(photograph()))
        return self._enhanced[1]

    def _on_press(self, viewer: Viewer, event: Any) -> Iterator[None]:
        active = viewer.layers.selection.active
        if self.tool.value == OFF or event.button != 1 or (active is not None and active.mode != "pan_zoom"):
            return
        position, pressed_at = event.position, np.array(event.pos)
        yield
        while event.type == "mouse_move":
            if np.abs(event.pos - pressed_at).max() > STILL:
                return
            yield
        self.runner.attempt(lambda: self._click(position))

    async def _click(self, position: Any) -> None:
        layer = self._layer()
        (row, column), (height, width) = layer.world_to_data(position)[-2:], frame_shape(layer)
        if not (0 <= row <= height - 1 and 0 <= column <= width - 1):
            return
        mask = layer.data[shown_index(self.viewer, layer)] != 0
        if self.tool.value == REMOVE:
            self._paint(layer, branch_at(mask, (row, column)), 0)
        elif self._start is None:
            self._start = layer, (row, column)
            self._show_marks(layer, [(row, column)])
            self.runner.say("Now click the other end.")
        else:
            traced = trace(await self._guide(layer), self._start[1], (row, column))
            self._forget_start()
            self._paint(layer, traced & ~as_mask(mask, "mask", traced.shape), layer.selected_label or 1)

    def _paint(self, layer: Labels, pixels: Mask, label: int) -> None:
        rows, columns = np.divmod(np.flatnonzero(pixels), pixels.shape[1])
        picture = (np.full(len(rows), at) for at in shown_index(self.viewer, layer))
        layer.data_setitem((*picture, rows, columns), label)
        self.viewer.layers.selection.active = layer  # So that Ctrl+Z reaches it.
        self.runner.say(f"{'Added' if label else 'Removed'} {len(rows)} pixels. {HINTS[self.tool.value]}")

    def _forget_start(self) -> None:
        start, self._start = self._start, None
        if start and start[0] in self.viewer.layers and find(self.viewer, start[0], START) is not None:
            self._show_marks(start[0], [])  # napari takes most of a second to remove a layer.

    def _show_marks(self, layer: Labels, points: list[Point]) -> None:
        marks, size = np.reshape(points, (-1, 2)), max(frame_shape(layer)) / 120
        publish(self.viewer, layer, START, "points", marks, select=False, size=size, face_color="yellow")

"""Correct: trace a missed vessel, or remove a false branch, with the mouse."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
from magicgui.widgets import RadioButtons
from napari import Viewer
from napari.layers import Labels, Layer

from ...analysis.corrections import branch_at, trace
from ...segmentation.arrays import as_mask
from ...segmentation.pipeline import Enhancement, preprocess
from ..choices import photograph_choice, vessels_choice
from ..inputs import frame_shape, later_photograph, shown_index
from ..outputs import find, publish
from ..panel import Panel, form, text_line
from ..results import result_shown

OFF, TRACE, REMOVE = "off", "trace", "remove"
KEYS = {TRACE: "T", REMOVE: "R"}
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
        self.vessels = vessels_choice(self.viewer, "Vessels", "The mask to correct.", kinds=(Labels,))
        self.image = photograph_choice(self.viewer)
        self.image.tooltip = "The photograph to trace on, for a mask that Segment or Batch did not make."
        names = [
            ("None", OFF),
            (f"Trace a vessel ({KEYS[TRACE]})", TRACE),
            (f"Remove a branch ({KEYS[REMOVE]})", REMOVE),
        ]
        self.tool = RadioButtons(choices=names, label="Tool", tooltip="What a click in the image does.")
        self.tool.value = OFF
        self.lay_out(
            [form(self.vessels, self.image, self.tool)],
            [text_line("Drag to pan. A tool's key again puts it down.")],
        )
        self._start: tuple[float, float] | None = None
        self._prepared: tuple[Any, Enhancement] | None = None
        self.tool.changed.connect(lambda: self.attempt(self._take_up))
        self.vessels.changed.connect(self._forget_start)
        self.outcome.setText(HINTS[OFF])

        self.viewer.mouse_drag_callbacks.append(self._on_press)
        for tool, key in KEYS.items():
            self.viewer.bind_key(key, partial(self._toggle, tool), overwrite=True)

    def run(self) -> None:
        self.vessels.layer().undo()

    def _toggle(self, tool: str, viewer: Viewer) -> None:
        if self.is_open:
            self.tool.value = OFF if self.tool.value == tool else tool

    def _take_up(self) -> None:
        self._forget_start()
        if self.tool.value != OFF:
            layer = self.vessels.layer()
            self.viewer.layers.selection.active, layer.mode, layer.visible = layer, "pan_zoom", True
        if self.tool.value == TRACE:
            self._guide()
        self.outcome.setText(HINTS[self.tool.value])

    def _guide(self) -> Enhancement | None:
        """Return the enhanced photograph or, while it is being made, None."""
        if (made := result_shown(self.viewer, self.vessels.layer())) is not None:
            return made
        image = self.image.layer()
        wanted, photograph = (
            (image.unique_id, shown_index(self.viewer, image)),
            later_photograph(self.viewer, image),
        )
        if self._prepared is not None and self._prepared[0] == wanted:
            return self._prepared[1]
        self.start(
            lambda _: preprocess(photograph()), lambda ready: setattr(self, "_prepared", (wanted, ready))
        )
        return None

    def _on_press(self, viewer: Viewer, event: Any) -> Iterator[None]:
        active = viewer.layers.selection.active
        if (
            not self.is_open
            or self.tool.value == OFF
            or event.button != 1
            or (active is not None and active.mode != "pan_zoom")
        ):
            return
        position, pressed_at = event.position, np.array(event.pos)
        yield
        while event.type == "mouse_move":
            if np.abs(event.pos - pressed_at).max() > STILL:
                return
            yield
        self.attempt(lambda: self._click(position))

    def _click(self, position: Any) -> None:
        layer = self.vessels.layer()
        if not isinstance(layer.data, np.ndarray):
            raise ValueError(
                f"{layer.name} is not held in memory, so it cannot be edited: choose another layer."
            )
        index, (row, column) = shown_index(self.viewer, layer), layer.world_to_data(position)[-2:]
        height, width = frame_shape(layer)
        if not (0 <= row <= height - 1 and 0 <= column <= width - 1):
            return
        mask = layer.data[index] != 0
        if self.tool.value == REMOVE:
            pixels, label = branch_at(mask, (row, column)), 0
        elif self._start is None:
            self._mark_start(layer, (row, column))
            return
        elif (guide := self._guide()) is None:
            self.outcome.setText("The photograph is being enhanced. Click again in a moment.")
            return
        else:
            start = self._start
            self._forget_start()
            pixels, label = trace(guide, start, (row, column)), layer.selected_label or 1
            pixels = pixels & ~as_mask(mask, "mask", pixels.shape)
        rows, columns = np.divmod(np.flatnonzero(pixels), width)
        layer.data_setitem((*(np.full(len(rows), at) for at in index), rows, columns), label)
        self.viewer.layers.selection.active = layer  # So that Ctrl+Z reaches it.
        self.outcome.setText(
            f"{'Added' if label else 'Removed'} {len(rows)} pixels. {HINTS[self.tool.value]}"
        )

    def _mark_start(self, layer: Layer, point: tuple[float, float]) -> None:
        self._start, self._marked = point, layer
        self._show_marks([point])
        self.outcome.setText("Now click the other end.")

    def _forget_start(self) -> None:
        marked, self._start = self._start is not None, None
        if marked and find(self.viewer, self._marked, START) is not None:
            self._show_marks([])  # napari takes most of a second to remove a layer.

    def _show_marks(self, points: list[tuple[float, float]]) -> None:
        size = max(frame_shape(self._marked)) / 120
        publish(
            self.viewer,
            self._marked,
            START,
            "points",
            np.reshape(points, (-1, 2)),
            select=False,
            size=size,
            face_color="yellow",
        )

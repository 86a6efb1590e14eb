"""Correct: trace a missed vessel, remove a false branch or swap a vessel's class, with the mouse."""

import numpy as np
from napari import Viewer
from napari.layers import Labels

from ...core.steps import InBackground
from ...vessels.pipeline import preprocess
from ...vessels.results import Enhancement, Segmentation
from ..binding import results_of
from ..choices import LayerChoice, photograph_menu, required, vessels_menu
from ..eye_layers import binding_of
from ..panels import Panel, lay_out
from ..photographs import later_photograph
from ..placement import shown_index
from ..tools import HINTS, OFF, Tools
from ..views import text_line


class Correct(Panel):
    """Edit a mask of vessels. Each edit is one undo step of its layer."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Undo", "Take back the last edit, as Ctrl+Z does.")
        self.vessels = LayerChoice(**vessels_menu("Vessels", "The mask to correct."))
        self.image = LayerChoice(**photograph_menu())
        self.image.tooltip = "The photograph to trace on, for a mask that was not made here."
        self.tools = Tools(self.viewer, self.runner, self.native, self._layer, self._guide)
        self.tool = self.tools.choice
        self.extend([self.vessels, self.image])
        lay_out(self, self.runner, [self.tool], [text_line("Drag to pan. A tool's key again puts it down.")])
        self.tool.orientation = "vertical"
        self._enhanced: tuple[object, Enhancement] | None = None
        self.vessels.changed.connect(lambda: self.tools.forget_start())
        self.runner.say(HINTS[OFF])

    def run(self) -> None:
        self._layer().undo()

    def _layer(self) -> Labels:
        layer = required(self.vessels.value, "Vessels")
        if not (isinstance(layer, Labels) and isinstance(layer.data, np.ndarray)):
            raise ValueError(f"{layer.name} cannot be edited: choose a Labels layer that is held in memory.")
        return layer

    async def _guide(self, layer: Labels) -> Enhancement | Segmentation:
        """Return the enhanced photograph."""
        binding, index = binding_of(layer), shown_index(self.viewer, layer)
        if result := binding.eye.segmentation if binding else results_of(layer).get(index):
            return result
        image = required(self.image.value, "Image")
        key = image.unique_id, shown_index(self.viewer, image)
        if self._enhanced is None or self._enhanced[0] != key:
            photograph = later_photograph(self.viewer, image)
            self._enhanced = key, await InBackground(lambda _: preprocess(photograph()))
        return self._enhanced[1]

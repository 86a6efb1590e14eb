"""Calibrate: learn settings for a camera from labelled or corrected images."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from magicgui.widgets import ComboBox
from napari import Viewer
from napari.layers import Layer

from ...core.photographs import Photograph
from ...core.placed_masks import PlacedMask
from ...core.progress import Progress
from ...core.steps import InBackground
from ...evaluation.calibration import Calibration, calibrate
from ...files.writing import write_atomically
from ...optimizers import OPTIMIZERS
from ...study.plots import plot_calibration
from ..choices import LayerChoice, is_ours, is_truth, photograph_menu, region_menu, required, vessels_menu
from ..eye_layers import binding_of
from ..forms import SettingsForm, ask_where_to_save
from ..masks import mask_of, region_of
from ..panels import Panel, lay_out
from ..photographs import later_photograph
from ..placement import shown_index
from ..plots import Plot
from ..views import row, text_line


@dataclass(frozen=True)
class LabelledLayers:
    """One picture and its labels, as they were when the user chose them."""

    name: str
    photograph: Callable[[], Photograph]
    truth: PlacedMask
    region: PlacedMask | None
    threshold_shift: int  # Of our mask, if the labels are a correction of it.


class Calibrate(Panel):
    """Search a method's settings for the best Dice."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Calibrate", "Search on the images added, or else on the one chosen.")
        runner, button, image = self.runner, self.runner.button, LayerChoice(**photograph_menu())
        truth = vessels_menu("Labels", "This image's labels, or a corrected mask.", is_truth, is_ours)
        region = region_menu("Checked region", "Learn only where you have checked the labels.", "everywhere")
        self.image, self.truth, self.region = image, LayerChoice(**truth), LayerChoice(**region)
        self.optimizer = ComboBox(choices=list(OPTIMIZERS), label="Optimiser", tooltip="What searches.")
        self.form = SettingsForm(runner, ("method",), ("band", "polarity", "field_diameter", "seed"))
        self.add_button = button("Add this image", "Keep this image and its labels as they are.", self._add)
        self.added, self.plot = text_line(), Plot(self.viewer, runner, "The best Dice after each cycle.")
        self.use_button = button("Use in Segment", "Set the Segment widget to the result.", self._use)
        saving = button("Save settings…", "Save the result as a settings file.", self.save)
        adding = row(self.add_button, button("Clear", "Forget the images added.", self._clear))
        self._using = row(self.use_button, saving)
        self._using.setEnabled(False)
        self.extend([image, self.truth.follow(image), self.region.follow(image), self.optimizer])
        lay_out(self, runner, [self.form, adding, self.added], [self.plot, self._using])
        self._clear()

    async def run(self) -> None:
        examples, settings = list((self._examples or dict([self._chosen()])).values()), self.form.get()
        settings = replace(settings, threshold_shift=examples[0].threshold_shift or settings.threshold_shift)
        search = partial(calibrate, optimizer=self.optimizer.value, settings=settings)

        def work(progress: Progress) -> Calibration:
            images = {f"{number + 1}. {one.name}": one.photograph() for number, one in enumerate(examples)}
            pairs = list(zip(examples, images.values(), strict=True))
            truths = [one.truth.read(image) for one, image in pairs]
            checked = [one.truth.narrowing(one.region.read(at) if one.region else None) for one, at in pairs]
            return search(images, truths, regions=checked, progress=progress)

        self.found = await InBackground(work)
        self.runner.say(str(self.found))
        self._using.setEnabled(True)
        await self.plot.draw(lambda axes: plot_calibration(axes, self.found))

    def save(self, path: Path | None = None) -> None:
        if path := path or ask_where_to_save(self, "settings.json", "Settings (*.json)"):
            write_atomically(path, self.found.settings.to_json().encode(), durable=True)
            self.runner.say(f"Saved {path}")

    def _chosen(self) -> tuple[object, LabelledLayers]:
        """Return what tells the chosen picture from others, and its layers."""
        image, truth = required(self.image.value, "Image"), required(self.truth.value, "Labels")
        masks = mask_of(self.viewer, truth, "truth", image), region_of(self.viewer, self.region.value, image)
        layers = LabelledLayers(image.name, later_photograph(self.viewer, image), *masks, _shift_of(truth))
        return (image.unique_id, shown_index(self.viewer, image)), layers

    def _add(self) -> None:
        self._examples.update([self._chosen()])
        self.added.setText(", ".join(one.name for one in self._examples.values()))

    def _clear(self) -> None:
        self._examples: dict[object, LabelledLayers] = {}
        self.added.setText("Add two or more images to check that the gain carries over.")

    def _use(self) -> None:
        dock, widget = self.viewer.window.add_plugin_dock_widget("napari-fundus", "Segment", tabify=True)
        widget.form.set(self.found.settings)
        dock.show()
        dock.raise_()


def _shift_of(labels: Layer) -> int:
    """Return the threshold shift that one of our layers of vessels was made with, and 0 for any other layer."""
    if binding := binding_of(labels):
        return (binding.eye.segmentation or binding.eye).settings.threshold_shift
    return int(labels.metadata["settings"]["threshold_shift"]) if is_ours(labels) else 0

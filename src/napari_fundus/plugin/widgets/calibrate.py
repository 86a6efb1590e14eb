"""Calibrate: learn settings for a camera from labelled or corrected images."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from magicgui.widgets import ComboBox
from napari import Viewer

from ...analysis.calibration import Calibration, calibrate
from ...analysis.plots import plot_calibration
from ...files.writing import write_atomically
from ...optimizers import OPTIMIZERS
from ...progress import Progress
from ..choices import photograph_choice, region_choice, vessels_choice
from ..inputs import later_mask, later_photograph, later_region, shown_index
from ..panel import Panel, form, row, text_line
from ..settings_form import SettingsForm
from ..views import Plot

Example = tuple[Callable[[], Any], Callable[[], Any], Callable[[], Any]]


class Calibrate(Panel):
    """Search a method's settings for the best Dice."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(
            napari_viewer, "Calibrate", "Search on the images added or, with none, on the one chosen."
        )
        self.image = photograph_choice(self.viewer)
        self.labels_layer = vessels_choice(
            self.viewer, "Labels", "This image's true vessels: labels, or a corrected mask.", truth_first=True
        ).follow(self.image)
        self.region = region_choice(
            self.viewer,
            self.image,
            "Checked region",
            "Learn only where you have checked the labels.",
            "everywhere",
        )
        self.add_button = self.button(
            "Add this image", "Keep this image and its labels as they are now.", self._add
        )
        self.clear_button = self.button("Clear", "Forget the images added.", self._clear)
        self.added = text_line()
        self.optimizer = ComboBox(
            choices=list(OPTIMIZERS), label="Optimiser", tooltip="What searches the settings."
        )
        self.settings = SettingsForm(self, ("method",), ("band", "polarity", "field_diameter", "seed"))
        self.plot = Plot(self.viewer, "The best Dice after each cycle of the search.")
        self.use_button = self.button("Use in Segment", "Set the Segment widget to the result.", self._use)
        self.save_button = self.button("Save settings…", "Save the result as a settings file.", self._ask)
        self.use_button.enabled = self.save_button.enabled = False
        self.lay_out(
            [
                form(self.image, self.labels_layer, self.region, *self.settings.shown, self.optimizer),
                self.settings.fold,
                row(self.add_button, self.clear_button),
                self.added,
            ],
            [self.plot, row(self.use_button, self.save_button)],
        )
        self.found: Calibration | None = None
        self._clear()

    def run(self) -> None:
        examples = dict((self._examples or dict([self._chosen()])).values())
        settings, optimizer = self.settings.get(), self.optimizer.value

        def work(progress: Progress) -> Calibration:
            images, truths, regions = (
                {name: parts[k]() for name, parts in examples.items()} for k in range(3)
            )
            return calibrate(
                images, truths, regions=regions, optimizer=optimizer, settings=settings, progress=progress
            )

        self.start(work, self._show)

    def save(self, path: Path) -> None:
        if self.found is not None:
            write_atomically(path, self.found.settings.to_json().encode(), durable=True)
            self.outcome.setText(f"Saved {path}")

    def _chosen(self) -> tuple[object, tuple[str, Example]]:
        """Return what tells the chosen picture from others, and its name and parts."""
        image, labels = self.image.layer(), self.labels_layer.layer()
        key = image.unique_id, shown_index(self.viewer, image)
        number = list(self._examples).index(key) if key in self._examples else len(self._examples)
        parts = (
            later_photograph(self.viewer, image),
            later_mask(self.viewer, labels, "truth"),
            later_region(self.viewer, self.region.value, image),
        )
        return key, (f"{number + 1}. {image.name}", parts)

    def _add(self) -> None:
        self._examples.update([self._chosen()])
        self.added.setText(", ".join(name for name, _ in self._examples.values()))

    def _clear(self) -> None:
        self._examples: dict[object, tuple[str, Example]] = {}
        self.added.setText("Add two or more images to check that the gain carries over.")

    def _show(self, found: Calibration) -> None:
        self.found = found
        self.outcome.setText(str(found))
        self.plot.draw(lambda axes: plot_calibration(axes, found))
        self.use_button.enabled = self.save_button.enabled = True

    def _use(self) -> None:
        if self.found is not None:
            dock, widget = self.viewer.window.add_plugin_dock_widget("napari-fundus", "Segment", tabify=True)
            widget.settings.set(self.found.settings)
            dock.show()
            dock.raise_()

    def _ask(self) -> None:
        if path := self.ask_where_to_save("settings.json", "Settings (*.json)"):
            self.save(path)

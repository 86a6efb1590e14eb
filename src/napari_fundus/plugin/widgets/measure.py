"""Measure: a whole eye as editable layers, or a bare mask, with figures that follow every edit."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from magicgui.widgets import ComboBox
from napari import Viewer
from napari.layers import Layer
from qtpy.QtWidgets import QTabWidget

from ...core.placed_masks import PlacedMask
from ...core.steps import InBackground
from ...core.units import choose_pixel_size
from ...eye import Eye, analyze
from ...files.tables import write_table
from ...measures.measuring import Measurements, measure
from ...measures.table import OF_SEGMENTS
from ...vessels.pipeline import segment
from ..binding import later_eye
from ..choices import (
    LayerChoice,
    is_ours,
    is_truth,
    photograph_behind,
    photograph_menu,
    region_menu,
    required,
    vessels_menu,
)
from ..drawings import draw_centrelines, draw_trunks, go_to
from ..eye_layers import EyeLayers, binding_of
from ..forms import UnitChoice, ask_where_to_save
from ..masks import mask_of, region_of
from ..outputs import find, publish
from ..panels import Panel, Watch, lay_out
from ..photographs import later_photograph
from ..placement import frame_shape, spacing_of
from ..views import Table, page, row, text_line

CLASS = "class"


class Measure(Panel):
    """Analyse and measure an eye. A mask with no photograph has only its own shape measured."""

    found: Measurements | None

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(
            napari_viewer, "Measure", "Find the arteries, veins, disc and fovea, and measure them."
        )
        runner, button = self.runner, self.runner.button
        self.image = LayerChoice(**photograph_menu(blank="none"))
        self.vessels = LayerChoice(
            **vessels_menu("Vessels", "A mask to use.", is_ours, self._is_bare, blank="find them")
        )
        self.region = LayerChoice(**region_menu("Region", "Measure only inside this.", "its field of view"))
        self.units = UnitChoice("from the layer")
        names, tooltip = [CLASS, *(one.name for one in OF_SEGMENTS)], "What colours the vessels."
        self.colour_by = ComboBox(choices=names, label="Colour by", tooltip=tooltip)
        self.colour_bar, self.tabs = text_line(rich=True), QTabWidget()
        self.figures = Table("Each figure, or the reason that it is blank.")
        self.trunks = Table(
            "The vessels in CRAE and CRVE. Click one to see it.", runner.on_row(self._visit_trunk)
        )
        self.table = Table("Click a row to go to that segment.", runner.on_row(self._visit))
        tables = {"Figures": self.figures, "Vessels used": self.trunks, "Segments": self.table}
        for title, table in tables.items():
            self.tabs.addTab(page(table), title)
        self.exclude_button = button(
            "Exclude", "Leave out the chosen vessel of those used, or take it back.", self.exclude
        )
        self.save_buttons = row(
            self.exclude_button,
            button("Save figures…", "The whole eye's figures, as CSV.", lambda: self.save("summary")),
            button("Save segments…", "A row for each segment, as CSV.", lambda: self.save("segments")),
        )
        self.vessels.follow(self.image)
        self.region.follow(self.vessels)
        self.extend([self.image, self.vessels, self.region, *self.units, self.colour_by])
        lay_out(self, runner, below=[self.colour_bar, self.tabs, self.save_buttons])
        self.native.setMinimumWidth(345)
        self._watch = Watch(self, runner, self._measure_again, self._clear)
        self.colour_by.changed.connect(self._draw)
        self.layers: EyeLayers | None = None
        self._clear()

    async def run(self) -> None:
        self._clear()
        mask, self._region = self.vessels.value, self.region.value
        if (layers := binding_of(mask)) is None and (later := self._later_eye(mask)):
            source, whole = later
            eye = await InBackground(lambda _: whole())
            layers = EyeLayers(self.viewer, source, eye, followed=mask)
        self.layers, self._measured = layers, layers.classes if layers else mask
        await self._measure_again()
        if mask is not None and (layers is None or mask is not layers.classes):
            mask.visible = False  # It would hide the colours.

    async def exclude(self) -> None:
        """Leave the chosen vessel out of CRAE and CRVE, so that the next widest is used; or take it back."""
        if self.found is None or self.layers is None or (number := self.trunks.currentIndex().row()) < 0:
            raise ValueError("No vessel is chosen: click one under Vessels used.")
        trunk, eye = self.found.trunks[number], self.layers.eye
        kept = [point for point in eye.excluded if not trunk.passes(point)]
        middle = trunk.points[len(trunk.points) // 2]
        self.layers.eye = eye.edited(excluded=kept if trunk.is_excluded else [*kept, middle])
        await self._measure_again()

    def save(self, table: str, path: Path | None = None) -> None:
        """Write the "segments" or the "summary" as CSV."""
        if self.found and (path := path or ask_where_to_save(self, f"{table}.csv", "CSV (*.csv)")):
            if table == "segments":
                write_table(path, list(self.found.segment_columns()), self._rows)
            else:
                write_table(path, list(self.found.summary), [self.found.summary])
            self.runner.say(f"Saved {path}")

    def _is_bare(self, layer: Layer) -> bool:
        """Tell a user's mask that was opened with no photograph, and so must be meant."""
        return is_truth(layer) and photograph_behind(self.viewer, layer) is None

    def _later_eye(self, mask: Layer | None) -> tuple[Layer, Callable[[], Eye]] | None:
        """Return the layer to draw on, and the work of finding the whole eye; or None for a mask with no photograph."""
        if mask is not None and (later := later_eye(self.viewer, mask)):
            return photograph_behind(self.viewer, mask) or mask, lambda: _checked(later()).completed()
        image = required(self.image.value, "Image") if mask is None else self.image.value
        if image is None or (mask is not None and frame_shape(mask) != frame_shape(image)):
            return None
        photograph = later_photograph(self.viewer, image)
        if mask is None:
            return image, lambda: analyze(photograph())
        painted = mask_of(self.viewer, mask, "mask", image)

        def with_the_mask() -> Eye:
            eye = Eye.of(segment(photograph()))
            return eye.edited(vessels=painted.read(eye.photograph)).completed()

        return image, with_the_mask

    async def _measure_again(self) -> None:
        layers, layer = self.layers, self._measured
        drawn = region_of(self.viewer, self._region, layer)
        await (self._measure_eye(layers, drawn) if layers else self._measure_mask(layer, drawn))
        self._watch.start(self.viewer, *(layers.editable if layers else [layer]), self._region)

    async def _measure_mask(self, layer: Layer, drawn: PlacedMask | None) -> None:
        painted, (typed, _) = mask_of(self.viewer, layer, "mask", layer), self.units.chosen()
        size = choose_pixel_size(typed, spacing_of(layer), None)
        found = await InBackground(
            lambda _: measure(painted.read(), drawn.read() if drawn else None, size.um)
        )
        what = layer.name if drawn else f"{layer.name}, over the whole image"
        self._show(found, f"The shape of {what}. Arteries and veins need its photograph. {size.note}")

    async def _measure_eye(self, layers: EyeLayers, drawn: PlacedMask | None) -> None:
        read, (typed, ruler) = layers.read(), self.units.chosen()
        eye, snapshot = await InBackground(lambda _: read())
        if (eye.pixel_size_um, eye.ruler) != (typed, ruler):  # A copy would forget its measures.
            eye = replace(eye, pixel_size_um=typed, ruler=ruler)
        found = await InBackground(lambda _: eye.measured(drawn.read()) if drawn else eye.measurements)
        layers.show(eye, snapshot)
        side = f"{eye.side.capitalize()} eye. " if eye.side else ""
        self._show(found, f"{side}{found.describe()} {eye.pixel_size.note}")

    def _show(self, found: Measurements, text: str) -> None:
        self.found, self._rows = found, found.segment_rows()
        self._draw()
        if self.layers is None:
            look = {"size": max(frame_shape(self._measured)) / 150, "border_color": "black"}
            publish(self.viewer, self._measured, "branch points", "points", found.branch_points, **look)
        else:
            draw_trunks(self.viewer, self.layers.source, found)
        self.runner.say(text)
        self.figures.fill({"title": "Measure", "value": "Value"}, found.figures())
        titles = {"class": "Class", "width": found.titles()["width"], "is_excluded": "Excluded"}
        self.trunks.fill(titles, found.trunk_rows())
        self.table.fill({"segment": "#", "class": "Class"} | found.titles(), self._rows)
        self.save_buttons.setEnabled(True)

    def _clear(self) -> None:
        self.found = None
        for table in (self.figures, self.trunks, self.table):
            table.fill({}, [])
        self.colour_bar.clear()
        self.save_buttons.setEnabled(False)

    @property
    def _ground(self) -> Layer:
        return self.layers.source if self.layers else self._measured

    def _draw(self) -> None:
        if self.found is None:
            return
        name = self.colour_by.value
        by_class = name == CLASS and self.layers is not None
        # Setting it redraws the layer, which passes for an edit and would have us measure without end.
        if self.layers is not None and self.layers.classes.visible != by_class:
            self.layers.classes.visible = by_class
        if not by_class:
            name = "width" if name == CLASS else name
            self.colour_bar.setText(draw_centrelines(self.viewer, self._ground, self.found, name))
        elif (lines := find(self.viewer, self._ground, "centrelines")) is not None:
            lines.visible = False
            self.colour_bar.clear()

    def _visit(self, row: int) -> None:
        if self.found is not None:
            go_to(self.viewer, self._ground, self.found.centrelines[row])

    def _visit_trunk(self, row: int) -> None:
        if self.found is not None:
            go_to(self.viewer, self._ground, self.found.trunks[row].points)


def _checked(eye: Eye) -> Eye:
    if eye.unmeasurable:
        raise ValueError(f"Not measured, as {eye.unmeasurable}: correct the mask, or use another method.")
    return eye

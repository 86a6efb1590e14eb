"""Measure: centrelines in colour, a table of segments, and the mask's summary."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from magicgui.widgets import ComboBox, FloatSpinBox
from napari import Viewer
from napari.layers import Layer
from napari.utils.colormaps import ensure_colormap

from ...core.progress import Progress
from ...core.steps import InBackground
from ...core.types import Numbers
from ...core.units import choose_pixel_size
from ...files.tables import write_table
from ...geometry.curves import Curves
from ...measures.measuring import Measurements, measure
from ...measures.table import OF_SEGMENTS
from ..binding import later_eye
from ..choices import LayerChoice, region_menu, required, vessels_menu
from ..forms import ask_where_to_save
from ..masks import mask_of, region_of
from ..outputs import look_at, publish
from ..panels import Panel, Watch, lay_out
from ..placement import frame_shape, spacing_of
from ..views import Row, Table, row, text_line

POINTS_A_STROKE = 3
COLOUR_BAR = """<table width="100%" cellspacing="0"><tr>{}</tr></table><table width="100%">
<tr><td>{:.3g}</td><td align="center">{}</td><td align="right">{:.3g}</td></tr></table>"""


class Measure(Panel):
    """Measure the vessels of a mask. The figures follow its edits."""

    found: Measurements | None

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Measure", "Measure the vessels, and draw their centrelines.")
        runner = self.runner
        self.vessels = LayerChoice(**vessels_menu("Vessels", "The mask to measure."))
        self.region = LayerChoice(**region_menu("Region", "Measure only inside this.", "its field of view"))
        tooltip = "If you know it. Without it, or a layer scale with a unit, lengths are in pixels."
        self.pixel_size = FloatSpinBox(label="Pixel size (µm)", max=1000, step=0.001, tooltip=tooltip)
        self.pixel_size.native.setSpecialValueText("from the layer")
        names, tooltip = [one.name for one in OF_SEGMENTS], "The measure that colours the centrelines."
        self.colour_by = ComboBox(choices=names, value="width", label="Colour by", tooltip=tooltip)
        self.colour_bar = text_line(rich=True)
        self.table = Table("Click a row to go to that segment.", runner.on_row(self._visit))
        self.save_buttons = row(
            runner.button("Save segments…", "A row for each segment, as CSV.", lambda: self.save("segments")),
            runner.button("Save summary…", "The whole mask's figures, as CSV.", lambda: self.save("summary")),
        )
        self.extend([self.vessels, self.region.follow(self.vessels), self.pixel_size, self.colour_by])
        lay_out(self, runner, below=[self.colour_bar, self.table, self.save_buttons])
        self._watch = Watch(self, runner, lambda: self._measure(*self._chosen), self._clear)
        self.colour_by.changed.connect(self._draw)
        self._clear()

    async def run(self) -> None:
        layer = required(self.vessels.value, "Vessels")
        await self._measure(layer, self.region.value)
        layer.visible = False  # It would hide the centrelines' colours.

    def save(self, table: str, path: Path | None = None) -> None:
        """Write the "segments" or the "summary" as CSV."""
        if self.found and (path := path or ask_where_to_save(self, f"{table}.csv", "CSV (*.csv)")):
            if table == "segments":
                write_table(path, list(self.found.segments.columns), self._rows)
            else:
                write_table(path, list(self.found.summary), [self.found.summary])
            self.runner.say(f"Saved {path}")

    async def _measure(self, layer: Layer, region: Layer | None) -> None:
        self._clear()
        typed, spacing = self.pixel_size.value or None, spacing_of(layer)
        later, painted = later_eye(self.viewer, layer, typed), mask_of(self.viewer, layer, "mask", layer)
        drawn = region_of(self.viewer, region, layer)

        def work(_: Progress) -> tuple[Measurements, Sequence[Row], str]:
            eye, within = later() if later else None, drawn.read() if drawn else None
            size = eye.pixel_size if eye else choose_pixel_size(typed, spacing, None)
            found = eye.measured(within) if eye else measure(painted.read(), within, size.um)
            return found, found.segments.to_dict("records"), size.note

        self._chosen = layer, region
        found, self._rows, note = await InBackground(work)
        self.found, look = found, {"size": max(frame_shape(layer)) / 150, "border_color": "black"}
        self._draw()
        publish(self.viewer, layer, "branch points", "points", found.branch_points, **look)
        where = "" if later or drawn else ", over the whole image"
        self.runner.say(f"{layer.name}{where}: {found.describe()} {note}")
        self.table.fill({"segment": "#"} | found.titles(), self._rows)
        self.save_buttons.setEnabled(True)
        self._watch.start(self.viewer, layer, region)

    def _clear(self) -> None:
        self.found = None
        self.table.fill({}, [])
        self.colour_bar.clear()
        self.save_buttons.setEnabled(False)

    def _draw(self) -> None:
        if self.found is None:
            return
        values, scale = self.found.columns[self.colour_by.value], ensure_colormap("viridis")
        low, high = np.nanpercentile(values, [2, 98]).tolist() if np.isfinite(values).any() else (0, 1)
        shades = scale.map(np.clip(np.nan_to_num((values - low) / max(high - low, 1e-12)), 0, 1))
        shades[np.isnan(values)] = (0.6, 0.6, 0.6, 1)
        self._stroke("centrelines", self.found.graph.centrelines, shades, 1)
        ramp = np.rint(255 * scale.map(np.linspace(0, 1, 30))).astype(int)
        cells = "".join(f'<td style="background: rgb({r}, {g}, {b})"></td>' for r, g, b, _ in ramp)
        self.colour_bar.setText(
            COLOUR_BAR.format(cells, low, self.found.titles()[self.colour_by.value], high)
        )

    def _stroke(self, role: str, curves: Curves, shades: Numbers, weight: float) -> None:
        """Draw curves as vectors, which napari adds far faster than shapes."""
        layer, (strokes, owners) = self._chosen[0], curves.strokes(POINTS_A_STROKE)
        look = {"edge_width": weight * max(frame_shape(layer)) / 300, "vector_style": "line", "opacity": 1}
        colours = shades[owners] if len(curves) else "white"
        publish(self.viewer, layer, role, "vectors", strokes, edge_color=colours, **look)

    def _visit(self, row: int) -> None:
        if self.found is not None:
            line, margin = self.found.centrelines[row], max(frame_shape(self._chosen[0])) / 30
            self._stroke("chosen segment", Curves.of([line]), np.ones((1, 4)), 0.35)
            look_at(self.viewer, self._chosen[0], [line.min(axis=0) - margin, line.max(axis=0) + margin])

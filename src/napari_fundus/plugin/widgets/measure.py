"""Measure: centrelines in colour, a table of segments, and the mask's summary."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from magicgui.widgets import ComboBox, FloatSpinBox
from napari import Viewer
from napari.layers import Layer
from napari.utils.colormaps import ensure_colormap

from ...analysis.curves import Numbers
from ...analysis.measures import SEGMENTS, SUMMARY, Measurements, measure
from ...files.pages import brief
from ...files.writing import write_table
from ...progress import Progress
from ...segmentation.arrays import as_mask
from ...segmentation.enhancers import ENHANCERS
from ...segmentation.pipeline import Segmentation
from ..choices import region_choice, vessels_choice
from ..inputs import frame_shape, later_mask, later_region, pixel_size_um
from ..outputs import look_at, publish
from ..panel import Panel, form, row, text_line
from ..results import result_shown
from ..views import Row, Table

COLOURS = "viridis"
POINTS_A_STROKE = 3


class Measure(Panel):
    """Measure the vessels of a mask."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Measure", "Measure the vessels, and draw their centrelines.")
        self.vessels = vessels_choice(self.viewer, "Vessels", "The mask to measure.")
        self.region = region_choice(
            self.viewer, self.vessels, "Region", "Measure only inside this.", "its field of view"
        )
        self.pixel_size = FloatSpinBox(
            label="Pixel size (µm)",
            max=1000,
            step=0.001,
            tooltip="If you know it. Without it, or a layer scale with a unit, lengths are in pixels.",
        )
        self.pixel_size.native.setSpecialValueText("from the layer")
        self.colour_by = ComboBox(
            choices=list(SEGMENTS),
            value="width",
            label="Colour by",
            tooltip="The measure that colours the centrelines.",
        )
        self.colour_bar = text_line(rich=True)
        self.table = Table(
            "Click a row to go to that segment.", lambda row: self.attempt(lambda: self._visit(row))
        )
        self.export_buttons = row(
            self.button(
                "Save segments…", "Save a row for each segment, as CSV.", lambda: self._ask("segments")
            ),
            self.button(
                "Save summary…", "Save the whole mask's figures, as CSV.", lambda: self._ask("summary")
            ),
        )
        self.export_buttons.enabled = False
        self.lay_out(
            [form(self.vessels, self.region, self.pixel_size, self.colour_by)],
            [self.colour_bar, self.table, self.export_buttons],
        )
        self.found: Measurements | None = None
        self.colour_by.changed.connect(self._draw)

    def run(self) -> None:
        layer = self.vessels.layer()
        painted, drawn = (
            later_mask(self.viewer, layer, "mask"),
            later_region(self.viewer, self.region.value, layer),
        )
        made, size = result_shown(self.viewer, layer), self.pixel_size.value or pixel_size_um(layer)

        def work(_: Progress) -> tuple[Measurements, Sequence[Row]]:
            mask, region = painted(), drawn()
            if (
                isinstance(made, Segmentation)
                and np.array_equal(mask, made.mask)
                and (reason := ENHANCERS[made.settings.method].unmeasurable)
            ):
                raise ValueError(
                    f"This mask cannot be measured, as {reason}: correct it, or use another method."
                )
            if made is not None:
                region = made.fov if region is None else as_mask(region, "region", mask.shape) & made.fov
            found = measure(mask, region, size)
            return found, found.segments.to_dict("records")

        self.start(
            work,
            lambda done: self._show(layer, *done, made is not None or self.region.value is not None),
            needs=layer,
        )

    def save(self, path: Path, table: str) -> None:
        """Write the "segments" or the "summary" as CSV."""
        if self.found is not None:
            write_table(
                path,
                *(
                    (list(self.found.segments), self._rows)
                    if table == "segments"
                    else (SUMMARY, [self.found.summary])
                ),
            )
            self.outcome.setText(f"Saved {path}")

    def _ask(self, table: str) -> None:
        if path := self.ask_where_to_save(f"{table}.csv", "CSV (*.csv)"):
            self.save(path, table)

    def _show(self, layer: Layer, found: Measurements, rows: Sequence[Row], in_region: bool) -> None:
        self.found, self._rows, self._layer, summary = found, rows, layer, found.summary
        unit = str(summary["unit"]).replace("um", "µm")
        self._units = {
            "length": unit,
            "width": unit,
            "curvature": f"1/{unit}",
            "tortuosity_density": f"1/{unit}",
        }
        self.outcome.setText(
            f"Density {summary['density']:.4f}{'' if in_region else ' of the whole image'}. "
            f"Length {summary['length']:.0f} {unit}. Width {summary['width']:.2f} {unit}. "
            f"Tortuosity {summary['tortuosity']:.3f}. {summary['branch_points']} branch points. "
            f"Fractal dimension {summary['fractal_dimension']:.3f}."
        )
        self.table.fill({"segment": "#"} | {name: self._title(name) for name in SEGMENTS}, self._rows)
        self.export_buttons.enabled = True
        layer.visible = False  # It would hide the centrelines' colours.
        self._draw()
        size = max(frame_shape(layer)) / 150
        publish(
            self.viewer,
            layer,
            "branch points",
            "points",
            found.branch_points,
            size=size,
            face_color="white",
            border_color="black",
        )

    def _draw(self) -> None:
        if self.found is None or self._layer not in self.viewer.layers:
            return
        values = self.found.columns[self.colour_by.value]
        known = values[np.isfinite(values)]
        low, high = np.percentile(known, [2, 98]) if known.size else (0, 1)
        scale = ensure_colormap(COLOURS)
        shades = scale.map(np.clip(np.nan_to_num((values - low) / max(high - low, 1e-12)), 0, 1))
        shades[np.isnan(values)] = (0.6, 0.6, 0.6, 1)
        self._stroke("centrelines", self.found.centrelines, shades, 1)
        cells = "".join(
            f'<td style="background: rgb({r:.0f}, {g:.0f}, {b:.0f})"></td>'
            for r, g, b, _ in 255 * scale.map(np.linspace(0, 1, 30))
        )
        self.colour_bar.setText(
            f'<table width="100%" cellspacing="0"><tr>{cells}</tr></table>'
            f'<table width="100%"><tr><td>{brief(float(low))}</td>'
            f'<td align="center">{self._title(self.colour_by.value)}</td>'
            f'<td align="right">{brief(float(high))}</td></tr></table>'
        )

    def _stroke(self, role: str, lines: list[Numbers], shades: Numbers, weight: float) -> None:
        """Draw lines as vectors, which napari adds far faster than shapes."""
        kept = [np.vstack([line[:-1:POINTS_A_STROKE], line[-1]]) for line in lines]
        strokes = [np.stack([line[:-1], np.diff(line, axis=0)], axis=1) for line in kept]
        colours = np.repeat(shades, [len(some) for some in strokes], axis=0) if strokes else "white"
        width = weight * max(frame_shape(self._layer)) / 300
        data = np.concatenate([np.empty((0, 2, 2)), *strokes])
        publish(
            self.viewer,
            self._layer,
            role,
            "vectors",
            data,
            edge_color=colours,
            edge_width=width,
            vector_style="line",
            opacity=1,
        )

    def _visit(self, row: int) -> None:
        if self.found is not None and self._layer in self.viewer.layers:
            line, margin = self.found.centrelines[row], max(frame_shape(self._layer)) / 30
            self._stroke("chosen segment", [line], np.array([[1.0, 1, 1, 1]]), 0.35)
            look_at(self.viewer, self._layer, [line.min(axis=0) - margin, line.max(axis=0) + margin])

    def _title(self, name: str) -> str:
        return name.replace("_", " ").capitalize() + (
            f" ({self._units[name]})" if name in self._units else ""
        )

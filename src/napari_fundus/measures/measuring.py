"""Measuring a mask or a whole eye, by the table of measures."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from ..core.classes import ARTERY, NAMES, VEIN
from ..core.errors import UnmeasurableError
from ..core.masks import HasVessels, MaskLike, as_mask, as_region
from ..core.photographs import HasPhotograph
from ..core.types import Numbers, Points
from ..core.units import PixelSize, check_pixel_size, choose_pixel_size
from ..geometry.centrelines import graph_of
from ..geometry.graph import Node, VesselGraph
from ..geometry.vectors import norm
from .bare_mask import BareMask
from .calibre import WIDEST, Trunk
from .table import OF_EYES, OF_MASKS, OF_SEGMENTS, Measure
from .whole_eye import WholeEye

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """The measures of a mask or an eye.

    Attributes
    ----------
    summary
        The figures of the whole, and their `unit`.
    columns
        Each measure, for each segment. `segments` has them as a table.
    graph
        The segments that were measured, and their ends, forks and crossings, in pixels.
    measures, reasons
        The summary's measures, and why each of them that is blank is so.
    trunks
        The vessels that CRAE and CRVE come from, and any that were excluded, with their widths in pixels.
    pixel_size
        A pixel's length in the summary's unit.
    """

    summary: Mapping[str, Any]
    columns: Mapping[str, Any]
    graph: VesselGraph
    measures: Sequence[Measure[Any, float]] = OF_MASKS
    reasons: Mapping[str, str] = field(default_factory=dict)
    trunks: Sequence[Trunk] = ()
    pixel_size: float = 1

    @cached_property
    def centrelines(self) -> list[Points]:
        """An array of (row, column) for each segment."""
        return self.graph.centrelines.split()

    @property
    def branch_points(self) -> Points:
        return self.graph.places(Node.FORK, Node.CROSSING)

    @cached_property
    def segments(self) -> "DataFrame":
        """A row for each stretch of vessel between branch points, with the pixel at its middle."""
        import pandas as pd

        return pd.DataFrame(self.segment_columns())

    def segment_columns(self) -> dict[str, Any]:
        middles = self.graph.centrelines.middles
        return {
            "segment": np.arange(len(middles)) + 1,
            **self.columns,
            "unit": np.full(len(middles), self.summary["unit"]),
            "row": middles[:, 0],
            "column": middles[:, 1],
        }

    def segment_rows(self) -> list[dict[str, Any]]:
        columns = {name: np.asarray(values).tolist() for name, values in self.segment_columns().items()}
        return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]

    def trunk_rows(self) -> list[dict[str, Any]]:
        return [
            {"class": NAMES[one.label], "width": one.width * self.pixel_size, "is_excluded": one.is_excluded}
            for one in self.trunks
        ]

    def describe(self) -> str:
        """Return an eye's CRAE, CRVE and AVR in words, each with its standard error."""
        figures, unit = self.summary, self.summary["unit"].replace("um", "µm")
        if "avr" in self.reasons:
            return f"No AVR, as {self.reasons['avr']}."
        crae, crve = (f"{figures[name]:.3g} ± {figures[name + '_se']:.2g}" for name in ("crae", "crve"))
        return f"CRAE {crae} and CRVE {crve} {unit}. AVR {figures['avr']:.2f} ± {figures['avr_se']:.2f}."

    def figures(self) -> list[dict[str, Any]]:
        """Return the summary for a reader: each measure's `title`, and its `value` or the reason that it has none."""
        unit = self.summary["unit"]
        return [
            {"title": one.title(unit), "value": self.reasons.get(one.name) or f"{self.summary[one.name]:.5g}"}
            for one in self.measures
        ]

    def titles(self) -> dict[str, str]:
        """Return the title, with its unit, of each measure of a segment."""
        return {one.name: one.title(str(self.summary["unit"])) for one in OF_SEGMENTS}

    def __repr__(self) -> str:
        figures = ", ".join(f"{one.name}={self.summary[one.name]:.5g}" for one in self.measures[:6])
        return f"Measurements({len(self.centrelines)} segments, in {self.summary['unit']}: {figures})"


def measure(mask: MaskLike, fov: MaskLike | None = None, pixel_size_um: float | None = None) -> Measurements:
    """Measure a mask's own shape, inside `fov`.

    Without `fov`, a result or an Eye is measured in its field of view, and a bare mask over the whole image.
    Lengths are in pixels or, given `pixel_size_um` or a photograph that has one, in micrometres.

    Examples
    --------
    >>> mask = np.zeros((40, 220), bool)
    >>> mask[16:24, 10:210] = True
    >>> summary = measure(mask).summary
    >>> round(summary["length"]), round(summary["width"])
    (200, 8)
    """
    pixel_size_um = _pixel_size(mask, pixel_size_um)
    lit = as_mask(mask)
    vessels = BareMask(lit, graph_of(lit), lit.size)
    if fov is None and isinstance(mask, HasVessels):
        fov = mask.fov
    if fov is not None:
        region = as_region(fov, lit.shape)
        # The graph of a mask that lies wholly in the region is whole, even where a tip grazes the edge.
        graph = vessels.graph.within(region) if (lit & ~region).any() else vessels.graph
        vessels = BareMask(lit & region, graph, int(np.count_nonzero(region)))

    size = pixel_size_um or 1
    summary: dict[str, Any] = {
        one.name: one.function(vessels) * (size**one.power if one.power else 1) for one in OF_MASKS
    }
    summary["unit"] = PixelSize(pixel_size_um).unit
    return Measurements(summary, _of_segments(vessels.graph, size), vessels.graph)


def measure_eye(eye: WholeEye, pixel_size: PixelSize) -> Measurements:
    """Work out every measure of an eye. One that cannot be trusted is NaN, and the summary's `note` says why."""
    size = pixel_size.factor
    summary: dict[str, Any] = dict.fromkeys((one.name for one in OF_EYES), math.nan)
    reasons = {}
    for one in OF_EYES:
        try:
            value = one.function(eye)
            if one.power and math.isnan(size):
                raise UnmeasurableError(f"the ruler needs a {pixel_size.ruler} in view")
            summary[one.name] = value * size**one.power if one.power else value
        except UnmeasurableError as error:
            reasons[one.name] = str(error)
    summary |= {"unit": pixel_size.unit, "note": blanks_in_words(reasons)}

    graph, trunks = eye.vasculature.graph.within(eye.region), list[Trunk]()
    columns: dict[str, Any] = {"class": np.array([NAMES[label] for label in graph.classes.tolist()], str)}
    columns |= _of_segments(graph, size)
    columns["disc_distance"] = np.full(len(graph.widths), math.nan)
    with suppress(UnmeasurableError):
        columns["disc_distance"] = norm(graph.centrelines.middles - eye.disc.centre) / eye.disc.diameter
        trunks = [one for label in (ARTERY, VEIN) for one in eye.trunks_of(label)[:WIDEST]]
        trunks += [one for one in eye.trunks if one.is_excluded]
    return Measurements(summary, columns, graph, OF_EYES, reasons, trunks, size)


def _of_segments(graph: VesselGraph, pixel_size: float) -> dict[str, Numbers]:
    return {one.name: one.function(graph) * pixel_size**one.power for one in OF_SEGMENTS}


def blanks_in_words(reasons: Mapping[str, str]) -> str:
    names = defaultdict[str, list[str]](list)
    for name, reason in reasons.items():
        names[reason].append(name)
    return " ".join(
        f"{', '.join(some[:3])}{f' and {len(some) - 3} more' if some[3:] else ''}: blank, as {reason}."
        for reason, some in names.items()
    )


def _pixel_size(mask: MaskLike, typed: float | None) -> float | None:
    if not isinstance(mask, HasPhotograph):
        check_pixel_size(typed)
        return typed
    own = typed or getattr(mask, "pixel_size_um", None)
    size = choose_pixel_size(own, mask.photograph.spacing, getattr(mask, "field_diameter", None))
    if typed is not None and size.um is None:
        raise ValueError(
            f"No eye fits a pixel size of {typed:g} µm at this resolution: check it, or give none."
        )
    return size.um

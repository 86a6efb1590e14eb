"""Measuring a mask, by the table of measures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ..core.masks import HasVessels, MaskLike, as_mask, as_region
from ..core.photographs import HasPhotograph
from ..core.types import Numbers, Points
from ..core.units import check_pixel_size, choose_pixel_size
from ..geometry.centrelines import graph_of
from ..geometry.graph import Node, VesselGraph
from .table import OF_SEGMENTS, OF_VESSELS, Vessels

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """A mask's measures.

    Attributes
    ----------
    summary
        The whole mask's figures, and their `unit`: "px" or "um".
    columns
        Each measure, for each segment. `segments` has them as a table.
    graph
        The segments that were measured, and their ends, forks and crossings, in pixels.
    """

    summary: Mapping[str, float | str]
    columns: Mapping[str, Numbers]
    graph: VesselGraph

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

        middles = np.reshape([line[len(line) // 2] for line in self.centrelines], (-1, 2))
        place = {"unit": self.summary["unit"], "row": middles[:, 0], "column": middles[:, 1]}
        return pd.DataFrame({"segment": np.arange(len(middles)) + 1, **self.columns, **place})

    def describe(self) -> str:
        """Return the summary in words."""
        unit = str(self.summary["unit"])
        return " ".join(
            f"{one.title(unit)} {float(f'{self.summary[one.name]:.4g}'):.10g}." for one in OF_VESSELS
        )

    def titles(self) -> dict[str, str]:
        """Return the title, with its unit, of each measure of a segment."""
        return {one.name: one.title(str(self.summary["unit"])) for one in OF_SEGMENTS}

    def __repr__(self) -> str:
        figures = ", ".join(f"{one.name}={self.summary[one.name]:.5g}" for one in OF_VESSELS)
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
    vessels = Vessels(lit, graph_of(lit), lit.size)
    if fov is None and isinstance(mask, HasVessels):
        fov = mask.fov
    if fov is not None:
        region = as_region(fov, lit.shape)
        # The graph of a mask that lies wholly in the region is whole, even where a tip grazes the edge.
        graph = vessels.graph.within(region) if (lit & ~region).any() else vessels.graph
        vessels = Vessels(lit & region, graph, int(np.count_nonzero(region)))

    size = pixel_size_um or 1
    summary = {one.name: one.function(vessels) * (size**one.power if one.power else 1) for one in OF_VESSELS}
    columns = {one.name: one.function(vessels.graph) * size**one.power for one in OF_SEGMENTS}
    return Measurements({**summary, "unit": "px" if pixel_size_um is None else "um"}, columns, vessels.graph)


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

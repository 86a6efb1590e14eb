"""Length, width, tortuosity and branching. docs/measures.md defines each."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import cv2
import numpy as np
from numpy.typing import ArrayLike

from ..segmentation.arrays import Mask, as_mask, as_region
from ..segmentation.canvas import bounding_window
from .centrelines import find_centrelines
from .curves import Curves, Numbers, Points
from .graph import VesselGraph

if TYPE_CHECKING:
    from pandas import DataFrame

SUMMARY = ("density", "length", "width", "tortuosity", "branch_points", "fractal_dimension", "unit")
SEGMENTS = ("length", "width", "tortuosity", "curvature", "tortuosity_density")
LEAST_TURN = 0.2  # Radians. A smaller bend may be the pixel grid's, and starts no new turn.


@dataclass(frozen=True, eq=False, repr=False)
class Measurements:
    """A mask's measures.

    Attributes
    ----------
    summary
        The whole mask's figures, and their `unit`: "px" or "um".
    columns
        Each measure, for each segment. `segments` has them as a table.
    centrelines, branch_points
        In pixels, as (row, column): an array for each segment, and one array of the junctions.
    """

    summary: Mapping[str, float | str]
    columns: Mapping[str, Numbers]
    centrelines: list[Numbers]
    branch_points: Numbers

    @cached_property
    def segments(self) -> "DataFrame":
        """A row for each stretch of vessel between branch points, with the pixel at its middle."""
        import pandas as pd

        middles = np.reshape([line[len(line) // 2] for line in self.centrelines], (-1, 2))
        place = {"unit": self.summary["unit"], "row": middles[:, 0], "column": middles[:, 1]}
        return pd.DataFrame({"segment": np.arange(len(middles)) + 1, **self.columns, **place})

    def __repr__(self) -> str:
        figures = ", ".join(f"{name}={self.summary[name]:.5g}" for name in SUMMARY[:-1])
        return f"Measurements({len(self.centrelines)} segments, in {self.summary['unit']}: {figures})"


def measure(
    mask: ArrayLike, fov: ArrayLike | None = None, pixel_size_um: float | None = None
) -> Measurements:
    """Measure the vessels of a mask, inside `fov` or over the whole image.

    Lengths are in pixels or, given `pixel_size_um`, in micrometres.

    Examples
    --------
    >>> mask = np.zeros((40, 220), bool)
    >>> mask[16:24, 10:210] = True
    >>> summary = measure(mask).summary
    >>> round(summary["length"]), round(summary["width"])
    (200, 8)
    """
    check_pixel_size(pixel_size_um)
    vessels = as_mask(mask)
    area = vessels.size
    if fov is not None:
        region = as_region(fov, vessels.shape)
        vessels, area = vessels & region, int(np.count_nonzero(region))
    rows, columns = bounding_window(vessels, margin=1)
    vessels, corner = np.ascontiguousarray(vessels[rows, columns]), columns.start + 1j * rows.start

    table, lines, junctions = dict.fromkeys(SEGMENTS, np.empty(0)), [], np.empty(0, complex)
    if (graph := VesselGraph(vessels)).nodes:
        found = find_centrelines(graph)
        table = _describe(found.curves, found.widths, pixel_size_um or 1.0)
        lines = np.split(_as_rows_and_columns(found.curves.points + corner), found.curves.first[1:])
        junctions = found.junctions + corner
    summary: dict[str, float | str] = {
        "density": int(np.count_nonzero(vessels)) / area,
        "length": float(table["length"].sum()),
        "width": _mean(table["width"], table["length"]),
        "tortuosity": _mean(table["tortuosity"], table["length"]),
        "branch_points": len(junctions),
        "fractal_dimension": _fractal_dimension(vessels),
        "unit": "px" if pixel_size_um is None else "um",
    }
    return Measurements(summary, table, lines, _as_rows_and_columns(junctions))


def check_pixel_size(pixel_size_um: float | None) -> None:
    if pixel_size_um is not None and not 0 < pixel_size_um < math.inf:
        raise ValueError(f"The pixel size cannot be {pixel_size_um}: give micrometres above 0, or none.")


def square_pixel_size(spacing: tuple[float, float] | None) -> float | None:
    """Return the side of a pixel, given the spacing of rows and of columns."""
    if spacing is None:
        return None
    if not math.isclose(*spacing, rel_tol=0.01):
        raise ValueError(
            f"The pixels are not square ({spacing[0]:g} by {spacing[1]:g} um): resample the image."
        )
    return sum(spacing) / 2


def _describe(curves: Curves, widths: Numbers, size: float) -> dict[str, Numbers]:
    arcs = np.maximum(curves.lengths, 1e-9)
    chords = np.abs(curves.points[curves.last] - curves.points[curves.first])
    is_loop = (chords < 2 * widths) & (arcs > 3 * chords)
    turning = np.angle(np.append(curves.steps[1:], 0) * curves.steps.conj() + 1e-12)
    return {
        "length": curves.lengths * size,
        "width": widths * size,
        "tortuosity": np.where(is_loop, np.nan, np.maximum(arcs / np.maximum(chords, 1e-9), 1)),
        "curvature": curves.total(np.abs(turning)) / arcs / size,
        "tortuosity_density": np.where(is_loop, np.nan, _twisting(curves, turning) / arcs / size),
    }


def _twisting(curves: Curves, turning: Numbers) -> Numbers:
    """Return Grisan's (n - 1) / n * sum(arc / chord - 1), over each curve's n turns of one sign."""
    # Hysteresis: a stretch that bends one way counts only if it bends far enough in all.
    bend = np.cumsum(np.diff(np.sign(turning) + 4 * curves.owner, prepend=0) != 0)
    clear = np.flatnonzero(np.abs(np.bincount(bend, turning))[bend] > LEAST_TURN)
    before, after = clear[:-1], clear[1:]
    flips = (turning[before] * turning[after] < 0) & (curves.owner[before] == curves.owner[after])
    inflections = (before[flips] + after[flips]) // 2
    starts, stops = (np.sort(np.append(ends, inflections)) for ends in (curves.first, curves.last))
    arcs, chords = (
        curves.travelled[stops] - curves.travelled[starts],
        np.abs(curves.points[stops] - curves.points[starts]),
    )
    excess = np.maximum(arcs / np.maximum(chords, 1e-9) - 1, 0)
    turns = np.bincount(curves.owner[starts])
    return np.asarray((turns - 1) / turns * np.bincount(curves.owner[starts], excess))


def _fractal_dimension(mask: Mask) -> float:
    """Count boxes from 1/512 to 1/8 of the vessels' extent, so that the camera's resolution does not matter."""
    points = cv2.findNonZero(mask.view(np.uint8))
    if points is None or (extent := 2 * cv2.minEnclosingCircle(cv2.convexHull(points))[1]) < 16:
        return math.nan
    boxes, counts = mask[bounding_window(mask)], []
    for _ in range(round(math.log2(extent / 8)) + 1):
        counts.append(np.count_nonzero(boxes))
        boxes = np.pad(boxes, [(0, length % 2) for length in boxes.shape])
        boxes = boxes[::2] | boxes[1::2]
        boxes = boxes[:, ::2] | boxes[:, 1::2]
    counts = counts[-7:]
    return float(-np.polyfit(np.arange(len(counts)), np.log2(counts), 1)[0])


def _mean(values: Numbers, weights: Numbers) -> float:
    known = np.isfinite(values) & (weights > 0)
    return float(np.average(values[known], weights=weights[known])) if known.any() else math.nan


def _as_rows_and_columns(points: Points) -> Numbers:
    return np.column_stack([points.imag, points.real])

"""The measures that take more than a line. Lengths are in pixels."""

import math

import cv2
import numpy as np

from ..core.raster import bounding_window
from ..core.types import Indices, Mask, Numbers, Points
from ..geometry.curves import Curves
from ..geometry.graph import VesselGraph
from ..geometry.vectors import norm

STRAIGHT = 3e-4  # An excess of arc over chord that is within the noise of a centreline.
LEAST_TURN = 0.2  # Radians. A smaller bend may be the pixel grid's, and starts no new turn.


def arc_over_chord(graph: VesselGraph) -> Numbers:
    curves = graph.centrelines
    return _unless_a_loop(graph, np.maximum(curves.lengths / np.maximum(curves.chords, 1e-9), 1))


def mean_curvature(graph: VesselGraph) -> Numbers:
    curves = graph.centrelines
    return curves.total(np.abs(curves.turning)) / np.maximum(curves.lengths, 1e-9)


def tortuosity_density(graph: VesselGraph) -> Numbers:
    """Return Grisan's (n - 1) / n * sum(arc / chord - 1) / length, over each curve's n turns of one sign."""
    curves = graph.centrelines
    starts, stops = (np.sort(np.append(ends, _inflections(curves))) for ends in (curves.first, curves.last))
    arcs = curves.travelled[stops] - curves.travelled[starts]
    excess = np.maximum(arcs / np.maximum(norm(curves.points[stops] - curves.points[starts]), 1e-9) - 1, 0)
    turns, totals = np.bincount(curves.owner[starts]), np.bincount(curves.owner[starts], excess)
    return _unless_a_loop(graph, (turns - 1) / turns * totals / np.maximum(curves.lengths, 1e-9))


def tortuosity(curves: Curves, window: float, weights: Numbers) -> float:
    """Return 1 plus the geometric mean of arc / chord - 1, in a window that slides along evenly spaced points."""
    middles, excess = bends(curves, window, curves.spacing)
    if not (heed := weights[middles]).any():
        return math.nan
    return 1 + max(math.exp(np.average(np.log(excess + STRAIGHT), weights=heed)) - STRAIGHT, 0)


def bends(curves: Curves, window: float, spacing: float) -> tuple[Indices, Numbers]:
    """Return the middle point and the arc / chord - 1 of each window on curves whose points are `spacing` apart."""
    span = max(round(window / max(spacing, 1e-9)), 2)
    starts = np.flatnonzero(curves.owner[span:] == curves.owner[:-span])
    arcs = np.maximum(curves.travelled[starts + span] - curves.travelled[starts], 1e-9)
    chords = np.maximum(norm(curves.points[starts + span] - curves.points[starts]), 1e-9)
    # The excess grows as the square of the arc, which whole numbers of points make a little long or short.
    return starts + span // 2, np.maximum(arcs / chords - 1, 0) * (window / arcs) ** 2


def extent(mask: Mask) -> float:
    """Return the diameter of the least circle that holds a mask."""
    part = np.ascontiguousarray(mask[bounding_window(mask)]).view(np.uint8)
    outlines = cv2.findContours(part, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0] if part.size else ()
    return 2 * cv2.minEnclosingCircle(cv2.convexHull(np.concatenate(outlines)))[1] if outlines else 0.0


def fractal_dimension(mask: Mask, extent: float) -> float:
    """Count boxes from 1/512 to 1/8 of the vessels' extent, so that the camera's resolution does not matter."""
    boxes, counts = np.ascontiguousarray(mask[bounding_window(mask)]), []
    if extent < 16:
        return math.nan
    for _ in range(round(math.log2(extent / 8)) + 1):
        counts.append(np.count_nonzero(boxes))
        boxes = np.pad(boxes, [(0, length % 2) for length in boxes.shape])
        boxes = boxes[::2] | boxes[1::2]
        boxes = boxes[:, ::2] | boxes[:, 1::2]
    counts = counts[-7:]
    return float(-np.polyfit(np.arange(len(counts)), np.log2(counts), 1)[0])


def fractal_dimension_of_lines(points: Points, diameter: float) -> float:
    """Count the boxes that hold a point, from 1/100 to 1/10 of an eye's diameter, as a mean over every placing."""
    if len(points) < 2:
        return math.nan
    sides = np.array([3, 5, 9, 17, 31])
    cells = np.intp((points - points.min(axis=0)) * (300 / diameter)) + sides[-1] // 2
    empty = np.ones(cells.max(axis=0) + sides[-1] // 2 + 1, np.uint8)
    empty[*cells.T] = 0
    distances = cv2.distanceTransform(empty, cv2.DIST_C, 3)
    counts = [np.count_nonzero(distances <= side // 2) / side**2 for side in sides]
    return float(-np.polyfit(np.log(sides), np.log(counts), 1)[0])


def mean_by_length(graph: VesselGraph, values: Numbers) -> float:
    """Average a value of each segment, over those that have one."""
    lengths = graph.centrelines.lengths
    known = np.isfinite(values) & (lengths > 0)
    return float(np.average(values[known], weights=lengths[known])) if known.any() else math.nan


def _unless_a_loop(graph: VesselGraph, values: Numbers) -> Numbers:
    curves = graph.centrelines
    return np.where((curves.chords < 2 * graph.widths) & (curves.lengths > 3 * curves.chords), np.nan, values)


def _inflections(curves: Curves) -> Indices:
    """Return the points between bends of opposite sign, counting only bends that turn far enough in all."""
    turning = curves.turning
    bend = np.cumsum(np.diff(np.sign(turning) + 4 * curves.owner, prepend=0) != 0)
    clear = np.flatnonzero(np.abs(np.bincount(bend, turning))[bend] > LEAST_TURN)
    before, after = clear[:-1], clear[1:]
    flips = (turning[before] * turning[after] < 0) & (curves.owner[before] == curves.owner[after])
    return np.asarray((before[flips] + after[flips]) // 2)

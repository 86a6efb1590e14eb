"""The measures that take more than a line. Lengths are in pixels."""

import math

import cv2
import numpy as np

from ..core.raster import bounding_window
from ..core.types import Indices, Mask, Numbers
from ..geometry.curves import Curves
from ..geometry.graph import VesselGraph
from ..geometry.vectors import norm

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


def fractal_dimension(mask: Mask) -> float:
    """Count boxes from 1/512 to 1/8 of the vessels' extent, so that the camera's resolution does not matter."""
    boxes, counts = np.ascontiguousarray(mask[bounding_window(mask)]), []
    if not boxes.any():
        return math.nan
    outlines, _ = cv2.findContours(boxes.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    if (extent := 2 * cv2.minEnclosingCircle(cv2.convexHull(np.concatenate(outlines)))[1]) < 16:
        return math.nan
    for _ in range(round(math.log2(extent / 8)) + 1):
        counts.append(np.count_nonzero(boxes))
        boxes = np.pad(boxes, [(0, length % 2) for length in boxes.shape])
        boxes = boxes[::2] | boxes[1::2]
        boxes = boxes[:, ::2] | boxes[:, 1::2]
    counts = counts[-7:]
    return float(-np.polyfit(np.arange(len(counts)), np.log2(counts), 1)[0])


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

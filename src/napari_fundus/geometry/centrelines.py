"""Smooth, sub-pixel centrelines and widths, from a skeleton's pixel paths.

A skeleton is right to half a pixel along a vessel, but it hooks at free ends and bends into junctions. So those
stretches are cut off, and rebuilt from the direction of what is left.
"""

import math
from itertools import chain

import numpy as np

from ..core.raster import bounding_window, corner_of
from ..core.types import Mask, Numbers, Picture, Point, Points
from .curves import Curves
from .graph import VesselGraph
from .skeleton import Branch, Skeleton
from .vectors import norm, square_to
from .widths import along_rays, cross_sections, halves, steps_to_edge

JUNCTION_ZONE = 1.6  # Within this many radii of a junction, neither direction nor width is the vessel's own.
SMOOTHING = 3.0  # In points, which lie a pixel or a sixth of the width apart.
STEPS_ACROSS, STEPS_AHEAD = 23, 127  # How finely the mask is sampled beside a point, and beyond an end.
PAINT = 255


def graph_of(mask: Mask) -> VesselGraph:
    """Return the course and width of a mask's vessels, and where they meet."""
    window = bounding_window(mask, margin=1)
    skeleton = Skeleton(np.ascontiguousarray(mask[window]))
    if not (branches := skeleton.branches):
        return VesselGraph.empty()
    paint = skeleton.mask.view(np.uint8) * np.uint8(PAINT)
    junctions = {node: _meeting_point(skeleton, node) for node, met in skeleton.nodes.items() if len(met) > 2}
    ends = np.array([(branch.start, branch.stop) for branch in branches])
    degrees = np.array([[len(skeleton.nodes[node]) for node in pair] for pair in ends.tolist()])
    zones = (JUNCTION_ZONE * skeleton.radii[ends] + 1) * (degrees > 2)
    widths = np.array([2 * skeleton.radii[branch.path].mean() for branch in branches])
    spacings = np.maximum(widths / 6, 1)

    curves = Curves.of([_rebuilt(skeleton, branch, junctions) for branch in branches])
    # The first pass leaves the free ends a little short, and aimed well enough for the second.
    for short_by in (0.2, 0):
        centred, local_widths = _centred(curves.resampled(spacings).smoothed(SMOOTHING), paint, widths, zones)
        # A branch too short to get clear of its junctions stays as wide as its skeleton is deep.
        widths = centred.mean(local_widths, otherwise=widths)
        curves = _capped(centred, paint, widths, degrees == 1, short_by)
    curves = curves.resampled(spacings)
    local_widths = centred.carry(local_widths, curves)
    return VesselGraph.joining(curves.moved(corner_of(window)), ends, widths, local_widths)


def rough_graph_of(mask: Mask, spacing: float) -> VesselGraph:
    """Return a mask's skeleton as it is, with points this far apart. It is right to a pixel or so, and quick."""
    skeleton = Skeleton(mask)
    if not (branches := skeleton.branches):
        return VesselGraph.empty()
    paths = [[branch.start, *branch.path[1:-1], branch.stop] for branch in branches]
    pixels = np.fromiter(chain.from_iterable(paths), np.intp)
    whole = Curves(skeleton.points[pixels], np.array([len(path) for path in paths]))
    curves, widths = whole.resampled(np.full(len(whole), spacing)), 2 * skeleton.radii[pixels]
    ends = pixels[whole.tips]
    return VesselGraph.joining(curves, ends, whole.total(widths) / whole.counts, whole.carry(widths, curves))


def _centred(curves: Curves, paint: Picture, widths: Numbers, zones: Numbers) -> tuple[Curves, Numbers]:
    """Move each point midway between the edges. Return the curves, and each point's width, or NaN by a junction."""
    width = widths[curves.owner]
    step = (width + 2) / STEPS_ACROSS
    sides = halves(cross_sections(paint, curves, step, STEPS_ACROSS))
    left, right = (steps_to_edge(side, PAINT) * step for side in sides)
    to_go, zone = curves.lengths[curves.owner] - curves.travelled, zones[curves.owner]
    clear = (curves.travelled >= zone[:, 0]) & (to_go >= zone[:, 1] - 1e-6) & np.isfinite(left + right)
    off_centre = np.where(clear & (np.abs(left - right) < width / 2 + 1), (left - right) / 2, 0)
    centred = curves.moved(square_to(curves.tangents) * off_centre[:, None]).smoothed(SMOOTHING)

    # Wiggles under half a pixel are the grid's staircase, on a vessel that runs nearly along it.
    course = centred.smoothed(3 * SMOOTHING)
    wiggle = centred.points - course.points
    steadied = course.moved(wiggle * np.minimum(norm(wiggle) / 0.6, 1)[:, None])
    return steadied, np.where(clear, left + right, np.nan)


def _cut(skeleton: Skeleton, branch: Branch, node: int) -> int:
    """Return how many of a branch's pixels, from this node, are not to be trusted."""
    meeting, radius = len(skeleton.nodes[node]), skeleton.radii[node]
    if meeting == 2:  # A closed loop starts anywhere.
        return 0
    if meeting == 1:
        radius = skeleton.radii[branch.leaving(node)[:40]].max()
    return int(min(JUNCTION_ZONE * radius + 1, (len(branch.path) - 1) // 3))


def _meeting_point(skeleton: Skeleton, node: int) -> Point:
    """Return the point nearest to the lines along which a junction's branches arrive."""
    here, radius = skeleton.points[node], float(skeleton.radii[node])
    # Least squares. The first two rows hold the shift small where the lines are nearly parallel.
    normals, distances = [(0.025**0.5, 0.0), (0.0, 0.025**0.5)], [0.0, 0.0]
    for branch in skeleton.nodes[node]:
        path, cut = branch.leaving(node), _cut(skeleton, branch, node)
        chosen = [path[min(index, len(path) - 1)] for index in (cut, cut + int(4 * radius) + 5)]
        near, far = (skeleton.points[chosen] - here).tolist()
        if span := math.dist(near, far):
            normals.append(((far[1] - near[1]) / span, (near[0] - far[0]) / span))
            distances.append(near[0] * normals[-1][0] + near[1] * normals[-1][1])
    design = np.array(normals)
    shift = np.linalg.solve(design.T @ design, design.T @ distances)
    row, column = here + shift * min(1, 2 * radius / max(math.hypot(*shift), 1e-9))
    return row, column


def _rebuilt(skeleton: Skeleton, branch: Branch, junctions: dict[int, Point]) -> Points:
    kept = branch.path[
        _cut(skeleton, branch, branch.start) : len(branch.path) - _cut(skeleton, branch, branch.stop)
    ]
    before, after = ([junctions[node]] if node in junctions else [] for node in (branch.start, branch.stop))
    return np.vstack([*before, skeleton.points[kept], *after])


def _capped(curves: Curves, paint: Picture, widths: Numbers, is_free: Mask, short_by: float) -> Curves:
    """Carry free ends on: to the edge where a vessel is cut off square, or to the centre of a round tip."""
    ends = curves.tips.ravel()
    width, tips = np.repeat(widths, 2), curves.points[ends]
    outward = curves.tangents[ends] * np.tile([-1, 1], len(curves))[:, None]
    step, ahead = (3 * width + 4) / STEPS_AHEAD, np.arange(STEPS_AHEAD + 1.0)

    def depth(lane: float) -> Numbers:
        """Return how far the mask goes on, this share of the width to one side."""
        starts = tips + square_to(outward) * (lane * width)[:, None]
        rays = along_rays(paint, starts, outward * step[:, None], ahead)
        return np.nan_to_num(steps_to_edge(rays, PAINT)) * step

    depths = np.array([depth(lane) for lane in np.linspace(-0.35, 0.35, 5)])
    # In a half disc, the outer lanes end a seventh of the width before the middle one.
    bulge = (depths[2] - (depths[0] + depths[4]) / 2) / (width / 7)
    extra = depths[1:4].mean(axis=0) - (np.clip(2.5 * bulge - 0.5, 0, 1) * 0.48 + short_by) * width
    return curves.extended(tips + outward * (np.maximum(extra, 0) * is_free.ravel())[:, None])

"""Smooth, sub-pixel centrelines and widths, from a graph's pixel paths.

A skeleton is right to half a pixel along a vessel, but it hooks at free ends and bends into junctions. So those
stretches are cut off, and rebuilt from the direction of what is left.
"""

from dataclasses import dataclass, replace

import numpy as np

from ..segmentation.arrays import Mask, Pixels
from .curves import Curves, Numbers, Points, first_drop, sample
from .graph import Branch, VesselGraph

JUNCTION_ZONE = 1.6  # Within this many radii of a junction, neither direction nor width is the vessel's own.
SMOOTHING = 3.0  # In points, which lie a pixel or a sixth of the width apart.
ACROSS, AHEAD = np.linspace(0, 1, 24), np.linspace(0, 1, 128)  # Where a ray is sampled.


@dataclass(frozen=True)
class Centrelines:
    """Each branch's curve and mean width, and the places of the junctions."""

    curves: Curves
    widths: Numbers
    junctions: Points


def find_centrelines(graph: VesselGraph) -> Centrelines:
    """Return the centrelines of a graph that has at least one branch."""
    branches, paint = graph.branches, graph.mask.view(np.uint8) * np.uint8(255)
    junctions = {node: _meeting_point(graph, node) for node, met in graph.nodes.items() if len(met) > 2}
    ends = np.array([(branch.start, branch.stop) for branch in branches])
    degrees = np.array([[len(graph.nodes[node]) for node in pair] for pair in ends.tolist()])
    zones = (JUNCTION_ZONE * graph.radii[ends] + 1) * (degrees > 2)
    widths = np.array([2 * graph.radii[branch.path].mean() for branch in branches])
    spacings = np.maximum(widths / 6, 1)

    curves = Curves.of([_rebuilt(graph, branch, junctions) for branch in branches])
    # The first pass leaves the free ends a little short, and aimed well enough for the second.
    for short_by in (0.2, 0):
        curves, widths = _centred(curves.resampled(spacings).smoothed(SMOOTHING), paint, widths, zones)
        curves = _capped(curves, paint, widths, degrees == 1, short_by)
    return Centrelines(curves.resampled(spacings), widths, np.array(list(junctions.values()), complex))


def _centred(curves: Curves, paint: Pixels, widths: Numbers, zones: Numbers) -> tuple[Curves, Numbers]:
    """Move each point midway between the edges, clear of junctions. Return the curves and their mean widths."""
    left, right = (_edge(paint, curves, side * (widths + 2)) for side in (1j, -1j))
    to_go, zone = curves.lengths[curves.owner] - curves.travelled, zones[curves.owner]
    clear = (curves.travelled >= zone[:, 0]) & (to_go >= zone[:, 1] - 1e-6) & np.isfinite(left + right)
    off_centre = np.where(
        clear & (np.abs(left - right) < widths[curves.owner] / 2 + 1), (left - right) / 2, 0
    )
    centred = replace(curves, points=curves.points + 1j * curves.tangents * off_centre).smoothed(SMOOTHING)

    # Wiggles under half a pixel are the grid's staircase, on a vessel that runs nearly along it.
    course = centred.smoothed(3 * SMOOTHING).points
    wiggle = centred.points - course
    centred = replace(curves, points=course + wiggle * np.minimum(np.abs(wiggle) / 0.6, 1))
    # A branch too short to get clear of its junctions stays as wide as its skeleton is deep.
    counts, sums = curves.total(clear), curves.total(np.where(clear, left + right, 0))
    return centred, np.where(counts > 0, sums / np.maximum(counts, 1), widths)


def _cut(graph: VesselGraph, branch: Branch, node: int) -> int:
    """Return how many of a branch's pixels, from this node, are not to be trusted."""
    meeting, radius = len(graph.nodes[node]), graph.radii[node]
    if meeting == 2:  # A closed loop starts anywhere.
        return 0
    if meeting == 1:
        radius = graph.radii[branch.leaving(node)[:40]].max()
    return int(min(JUNCTION_ZONE * radius + 1, (len(branch.path) - 1) // 3))


def _meeting_point(graph: VesselGraph, node: int) -> complex:
    """Return the point nearest to the lines along which a junction's branches arrive."""
    here, radius = complex(graph.points[node]), float(graph.radii[node])
    # Least squares, for the shift z: trace * z + skew * conj(z) = 2 * pull. The head start holds z small.
    trace, skew, pull = 0.05, 0j, 0j
    for branch in graph.nodes[node]:
        path, cut = branch.leaving(node), _cut(graph, branch, node)
        near, far = (
            complex(graph.points[path[min(index, len(path) - 1)]])
            for index in (cut, cut + int(4 * radius) + 5)
        )
        if far != near:
            normal = 1j * (far - near) / abs(far - near)
            trace, skew = trace + 1, skew + normal**2
            pull += normal * ((near - here) * normal.conjugate()).real
    shift = 2 * (trace * pull - skew * pull.conjugate()) / (trace**2 - abs(skew) ** 2)
    return here + shift * min(1, 2 * radius / max(abs(shift), 1e-9))


def _rebuilt(graph: VesselGraph, branch: Branch, junctions: dict[int, complex]) -> Points:
    kept = branch.path[
        _cut(graph, branch, branch.start) : len(branch.path) - _cut(graph, branch, branch.stop)
    ]
    before, after = ([junctions[node]] if node in junctions else [] for node in (branch.start, branch.stop))
    return np.concatenate([before, graph.points[kept], after], dtype=complex)


def _edge(paint: Pixels, curves: Curves, reaches: Points) -> Numbers:
    """Return each point's distance to the mask's edge, looking along its curve's reach, turned by its tangent."""
    rays = (curves.tangents * reaches[curves.owner]).astype(np.complex64)
    profiles = sample(
        paint, curves.points.astype(np.complex64)[:, None] + rays[:, None] * ACROSS.astype(np.float32)
    )
    return np.asarray(first_drop(profiles, 127.5) * ACROSS[1] * np.abs(rays))


def _capped(curves: Curves, paint: Pixels, widths: Numbers, is_free: Mask, short_by: float) -> Curves:
    """Carry free ends on: to the edge where a vessel is cut off square, or to the centre of a round tip."""
    ends = np.column_stack([curves.first, curves.last])
    outward = curves.tangents[ends] * [-1, 1]
    lanes = np.linspace(-0.35, 0.35, 5)
    width, reach = widths[:, None, None], 3 * widths[:, None, None] + 4
    starts = curves.points[ends][..., None] + 1j * outward[..., None] * lanes * width
    profiles = sample(paint, starts[..., None] + (outward[..., None] * reach)[..., None] * AHEAD)
    depths = np.nan_to_num(first_drop(profiles.reshape(-1, len(AHEAD)), 127.5)).reshape(starts.shape)
    depths *= AHEAD[1] * reach
    # In a half disc, the outer lanes end a seventh of the width before the middle one.
    bulge = (depths[..., 2] - (depths[..., 0] + depths[..., 4]) / 2) / (widths[:, None] / 7)
    extra = depths[..., 1:4].mean(axis=2) - np.clip(2.5 * bulge - 0.5, 0, 1) * 0.48 * widths[:, None]
    extra -= short_by * widths[:, None]
    tips = curves.points[ends] + outward * np.maximum(extra, 0) * is_free
    places = np.column_stack([curves.first, curves.last + 1])
    return Curves(np.insert(curves.points, places.ravel(), tips.ravel()), curves.counts + 2)

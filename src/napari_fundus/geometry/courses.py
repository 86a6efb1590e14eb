"""Whole vessels: segments joined end to end, through forks and crossings and over gaps.

Where a junction happens to fall then makes no difference to a figure that is taken along a vessel.
"""

from dataclasses import dataclass

import numpy as np

from ..core.types import Indices
from .curves import Curves, numbered
from .graph import Node, VesselGraph
from .vectors import dot, in_line, near_pairs, norm

SHARPEST_BEND = 0.3  # Cosines: of the bend at a junction, and of those at either side of a gap.
SHARPEST_BEND_AT_A_GAP = 0.75
# How much a change in the log of width counts against going on, beside the cosine of the bend.
NARROWING = 1.2


@dataclass(frozen=True, eq=False)
class Courses:
    """Evenly spaced points along whole vessels.

    Attributes
    ----------
    source
        For each point, the index of the nearest in the graph's centrelines.
    births
        The indices of those first and last points that lie on another vessel, from which their course branches.
    """

    curves: Curves
    source: Indices
    births: Indices

    @classmethod
    def of(cls, graph: VesselGraph, spacing: float, widest_gap: float = 0) -> "Courses":
        """Join a graph's segments. Free ends of one class are joined if they face each other over a gap."""
        if not len(graph.widths):
            return cls(graph.centrelines, np.empty(0, np.intp), np.empty(0, np.intp))
        entries, sizes = _chains(_partners(graph, widest_gap))
        lines, segments, is_backwards = graph.centrelines, entries // 2, entries % 2 == 1
        owner, place = numbered(lines.counts[segments])
        indices = np.where(
            is_backwards[owner], lines.last[segments][owner] - place, lines.first[segments][owner] + place
        )
        starts = sizes.cumsum() - sizes
        joined = Curves(lines.points[indices], np.add.reduceat(lines.counts[segments], starts))
        even = joined.resampled(np.full(len(joined), spacing))
        nearest = np.rint(joined.carry(np.arange(len(indices), dtype=float), even)).astype(np.intp)
        tips = graph.ends.ravel()[np.column_stack([entries[starts], entries[starts + sizes - 1] ^ 1])]
        is_attached = np.isin(graph.kinds[tips], (Node.FORK, Node.CROSSING))
        return cls(even, indices[nearest], even.tips[is_attached])


def _partners(graph: VesselGraph, widest_gap: float) -> list[int]:
    """Return the arm that each arm goes on into, or -1. Segment s has the arms 2s and 2s + 1, one at each end."""
    nodes, leaving = graph.ends.ravel(), graph.leaving.reshape(-1, 2)
    at_junctions = near_pairs(nodes[:, None].astype(float), 0)
    one, other = pairs = np.hstack([at_junctions, _facing_ends(graph, widest_gap)])

    straightness = -dot(leaving[one], leaving[other])
    narrower = np.log(graph.widths[pairs // 2].min(axis=0))
    gaps = norm(graph.nodes[nodes[one]] - graph.nodes[nodes[other]])
    merits = straightness + NARROWING * narrower - gaps / (widest_gap or 1)
    allowed = np.flatnonzero((straightness > SHARPEST_BEND) & (one // 2 != other // 2))
    best_first = allowed[np.argsort(-merits[allowed], kind="stable")]

    partners = [-1] * len(nodes)
    for first, second in pairs.T[best_first].tolist():
        if partners[first] == partners[second] == -1:
            partners[first], partners[second] = second, first
    return partners


def _facing_ends(graph: VesselGraph, widest_gap: float) -> Indices:
    """Return (2, N): the free arms of one class that face each other over a gap."""
    nodes, leaving = graph.ends.ravel(), graph.leaving.reshape(-1, 2)
    free, tips = np.flatnonzero(graph.kinds[nodes] == Node.END), graph.nodes[nodes]
    one, other = pairs = free[near_pairs(tips[free], widest_gap)]
    straightness = in_line(
        tips[other] - tips[one], leaving[one], leaving[other], graph.widths[one // 2, None]
    )
    is_one_class = graph.classes[one // 2] == graph.classes[other // 2]
    return pairs[:, (straightness > SHARPEST_BEND_AT_A_GAP) & is_one_class]


def _chains(partners: list[int]) -> tuple[Indices, Indices]:
    """Return the arm by which each segment is entered, course after course, and each course's number of segments."""
    entries, sizes, is_used = list[int](), list[int](), bytearray(len(partners) // 2)
    for arm in sorted(range(len(partners)), key=lambda arm: partners[arm] >= 0):  # Closed loops come last.
        before = len(entries)
        while arm >= 0 and not is_used[arm // 2]:
            is_used[arm // 2] = True
            entries.append(arm)
            arm = partners[arm ^ 1]
        if len(entries) > before:
            sizes.append(len(entries) - before)
    return np.array(entries), np.array(sizes)

"""Vessels as a graph: segments, and the nodes at their ends."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import permutations

import numpy as np

from ..core.classes import UNKNOWN
from ..core.raster import values_at
from ..core.types import Indices, Mask, Numbers, Points
from .curves import Curves
from .vectors import unit

STRAIGHT_ON = math.cos(math.radians(30))  # A vessel bends less than this where it crosses another.
# Vessels that cross at a shallow angle share a stretch, which for 20° is this many times their width.
LONGEST_SHARED = 4


class Node(IntEnum):
    """What is at the end of a segment."""

    END = 0
    FORK = 1
    CROSSING = 2
    CUT = 3  # The vessel goes on, outside the region.
    LOOP = 4


@dataclass(frozen=True, eq=False)
class VesselGraph:
    """Segments of vessel, and how they join.

    Attributes
    ----------
    centrelines, widths, ends
        For each segment: its curve, its mean width, and the numbers of the nodes at its first and last point.
    local_widths
        The width at each point of the centrelines, which is NaN beside a junction.
    nodes, kinds
        Each node's (row, column), and its kind of `Node`. A shallow crossing has a node at either end.
    classes
        Each segment's label: artery, vein or unknown.
    """

    centrelines: Curves = field(repr=False)
    widths: Numbers = field(repr=False)
    ends: Indices = field(repr=False)
    local_widths: Numbers = field(repr=False)
    nodes: Points = field(repr=False)
    kinds: Indices = field(repr=False)
    classes: Indices = field(repr=False)

    @classmethod
    def empty(cls) -> "VesselGraph":
        return cls.joining(Curves.of([]), np.empty((0, 2), np.intp), np.empty(0), np.empty(0))

    @classmethod
    def joining(
        cls, centrelines: Curves, ends: Indices, widths: Numbers, local_widths: Numbers
    ) -> "VesselGraph":
        """Return the graph of curves whose `ends` have equal numbers where they meet."""
        _, first_seen, numbers = np.unique(ends.ravel(), return_index=True, return_inverse=True)
        degrees = np.bincount(numbers)
        nodes = centrelines.points[centrelines.tips.ravel()[first_seen]]
        kinds = np.select([degrees == 1, degrees == 2], [Node.END, Node.LOOP], Node.FORK)
        classes = np.full(len(widths), UNKNOWN)
        graph = cls(centrelines, widths, numbers.reshape(-1, 2), local_widths, nodes, kinds, classes)
        kinds[_crossings(graph)] = Node.CROSSING
        return graph

    @classmethod
    def of_all(cls, graphs: Sequence["VesselGraph"]) -> "VesselGraph":
        """Return several graphs as one, in which they do not touch."""
        firsts = np.cumsum([0, *(len(one.nodes) for one in graphs)])
        points = np.concatenate([one.centrelines.points for one in graphs])
        counts = np.concatenate([one.centrelines.counts for one in graphs])
        return cls(
            centrelines=Curves(points, counts),
            widths=np.concatenate([one.widths for one in graphs]),
            ends=np.concatenate([one.ends + first for one, first in zip(graphs, firsts, strict=False)]),
            local_widths=np.concatenate([one.local_widths for one in graphs]),
            nodes=np.concatenate([one.nodes for one in graphs]),
            kinds=np.concatenate([one.kinds for one in graphs]),
            classes=np.concatenate([one.classes for one in graphs]),
        )

    @cached_property
    def leaving(self) -> Points:
        """The direction in which each segment leaves each of its ends, over about four widths."""
        curves = self.centrelines
        spacing = np.maximum(curves.lengths / (curves.counts - 1), 1e-9)
        reach = np.minimum(np.ceil(4 * self.widths / spacing), curves.counts - 1).astype(np.intp)
        inner = curves.tips + np.column_stack([reach, -reach])
        return unit(curves.points[inner] - curves.points[curves.tips])

    def enlarged(self, move: Callable[[Points], Points], by: float) -> "VesselGraph":
        """Return the graph with its points moved, and its widths multiplied."""
        curves, nodes = Curves(move(self.centrelines.points), self.centrelines.counts), move(self.nodes)
        widths, local_widths = self.widths * by, self.local_widths * by
        return replace(self, centrelines=curves, nodes=nodes, widths=widths, local_widths=local_widths)

    def places(self, *kinds: Node) -> Points:
        """Return the nodes of these kinds, as (N, 2)."""
        return self.nodes[np.isin(self.kinds, kinds)]

    def within(self, region: Mask) -> "VesselGraph":
        """Return what lies in a region. Where a vessel leaves it, the node is a cut, and no end."""
        whole = self.centrelines
        if (kept := values_at(region, whole.points)).all():
            return self
        pieces, chosen = whole.pieces(kept)
        tips = chosen[pieces.tips]
        parents = whole.owner[tips[:, 0]]
        is_cut = tips != whole.tips[parents]
        cuts = whole.points[tips[is_cut]]
        ends = self.ends[parents]
        ends[is_cut] = len(self.nodes) + np.arange(len(cuts))
        used, ends = np.unique(ends, return_inverse=True)
        local_widths, widths = self.local_widths[chosen], self.widths[parents]
        return replace(
            self,
            centrelines=pieces,
            widths=np.where(is_cut.any(axis=1), pieces.mean(local_widths, otherwise=widths), widths),
            ends=ends.reshape(-1, 2),
            local_widths=local_widths,
            nodes=np.concatenate([self.nodes, cuts])[used],
            kinds=np.append(self.kinds, np.full(len(cuts), Node.CUT))[used],
            classes=self.classes[parents],
        )


def _crossings(graph: VesselGraph) -> list[int]:
    """Return the junctions where two vessels each go straight on."""
    arms: dict[int, dict[tuple[int, int], list[float]]] = defaultdict(dict)
    ends, leaving = graph.ends.tolist(), graph.leaving.tolist()
    for segment, nodes in enumerate(ends):
        for end in (0, 1):
            arms[nodes[end]][segment, end] = leaving[segment][end]

    found = [node for node, met in arms.items() if len(met) == 4 and _go_straight_on(*met.values())]
    for segment in np.flatnonzero(graph.centrelines.lengths < LONGEST_SHARED * graph.widths).tolist():
        nodes = ends[segment]
        here, there = ([way for (other, _), way in arms[node].items() if other != segment] for node in nodes)
        if len(here) == len(there) == 2 and _go_straight_on(*here, *there):
            found += nodes
    return found


def _go_straight_on(*directions: list[float]) -> bool:
    """Tell whether four directions make two opposite pairs."""

    def is_opposite(one: list[float], other: list[float]) -> bool:
        return one[0] * other[0] + one[1] * other[1] < -STRAIGHT_ON

    first, *others = directions
    return any(is_opposite(first, a) and is_opposite(b, c) for a, b, c in permutations(others))

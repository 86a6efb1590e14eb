"""A mask's skeleton, as paths of pixels between junctions and free ends."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from ..core.types import Indices, Mask, Numbers, Points
from .thinning import NEIGHBOURS, thin

# A free branch is a spur unless it sticks out of its parent by this many of the parent's radii, plus 1.5 pixels.
SPUR = 0.6
# Two junctions are one, as at a crossing, when they are closer than this share of their radii's sum.
SAME_JUNCTION = 0.8
WIDEST_GAP = 4  # Pixels between two ends that are one vessel.
MOST_NODES = 60_000  # Pixels at ends and junctions. The finest graders' masks have under a tenth of this.
PINHOLE = 10  # A hole with no more pixels than this around it.


@dataclass(eq=False)
class Branch:
    """The skeleton's pixels from one node to another, as indices into the skeleton's points."""

    start: int
    stop: int
    path: list[int]

    def leaving(self, node: int) -> list[int]:
        return self.path if self.start == node else self.path[::-1]

    def other(self, node: int) -> int:
        return self.stop if self.start == node else self.start


class Skeleton:
    """The skeleton of a mask, without spurs and with one node for each junction.

    Attributes
    ----------
    points, radii
        Each skeleton pixel's place, and its distance from the vessel's edge.
    nodes
        The branches that meet at each node. One is a free end; three or more are a junction.
    """

    def __init__(self, mask: Mask) -> None:
        self.mask = _without_pinholes(mask)
        rows, columns = _bridged(*_thinned(self.mask), self.mask)
        depth = cv2.distanceTransform(np.pad(self.mask, 1).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)
        self.points: Points = np.column_stack([rows, columns]).astype(float)
        self.radii: Numbers = np.maximum(depth[rows + 1, columns + 1].astype(float) - 0.4, 0.5)
        self.nodes: dict[int, list[Branch]] = defaultdict(list)
        self._places: list[complex] = (rows + 1j * columns).tolist()
        self._radii: list[float] = self.radii.tolist()
        self._trace(*_links(rows, columns))
        self._merge_junctions(lambda branch: len(branch.path) <= 2)
        self._prune_spurs()
        self._merge_junctions(self._is_inside_a_junction)

    @property
    def branches(self) -> list[Branch]:
        return list(dict.fromkeys(branch for meeting in self.nodes.values() for branch in meeting))

    def _trace(self, neighbours: Indices, is_linked: Mask) -> None:
        """Walk from each pixel that is a node to the next. What is left over are closed loops."""
        is_between = is_linked.sum(axis=1) == 2
        # A pixel between two others leads to the one that it was not reached from.
        sums: list[int] = (neighbours * is_linked).sum(axis=1).tolist()
        is_node, walked = bytearray((~is_between).tobytes()), bytearray(len(sums))
        for start in np.argsort(is_between, kind="stable").tolist():
            if walked[start]:
                continue
            is_node[start] = walked[start] = True
            for here in neighbours[start, is_linked[start]].tolist():
                if walked[here]:
                    continue
                path = [start, here]
                while not is_node[here]:
                    walked[here] = True
                    path.append(here := sums[here] - path[-2])
                self._add(Branch(start, here, path))

    def _prune_spurs(self) -> None:
        def excess(branch: Branch, tip: int) -> float:
            parent = self._radii[branch.other(tip)]
            return self._span(branch) + self._radii[tip] - parent * (1 + SPUR) - 1.5

        pruned = True
        while pruned:
            pruned = False
            tips = [(excess(met[0], tip), tip, met[0]) for tip, met in self.nodes.items() if len(met) == 1]
            for _, tip, branch in sorted((spur for spur in tips if spur[0] < 0), key=lambda spur: spur[:2]):
                if self.nodes.get(tip) == [branch] and len(self.nodes[root := branch.other(tip)]) > 2:
                    self._remove(branch)
                    self._join_at(root)
                    pruned = True

    def _is_inside_a_junction(self, branch: Branch) -> bool:
        reach = self._radii[branch.start] + self._radii[branch.stop]
        return self._span(branch) < SAME_JUNCTION * reach + 1 and len(branch.path) < 2 * reach + 4

    def _merge_junctions(self, is_short: Callable[[Branch], bool]) -> None:
        for branch in sorted(filter(is_short, self.branches), key=lambda branch: len(branch.path)):
            kept, dropped = branch.start, branch.stop
            if min(len(self.nodes[kept]), len(self.nodes[dropped])) < 3 or not is_short(branch):
                continue
            self._remove(branch)
            if dropped != kept:
                for moved in self.nodes.pop(dropped):
                    moved.start, moved.stop = (
                        kept if end == dropped else end for end in (moved.start, moved.stop)
                    )
                    self.nodes[kept].append(moved)
        for node in list(self.nodes):
            self._join_at(node)

    def _join_at(self, node: int) -> None:
        """Make one branch of the two that meet at a node, if it has no others."""
        meeting = self.nodes.get(node, [])
        if len(meeting) == 2 and meeting[0] is not meeting[1]:
            first, second = meeting
            self._remove(first)
            self._remove(second)
            self._add(
                Branch(
                    first.other(node),
                    second.other(node),
                    first.leaving(node)[::-1] + second.leaving(node)[1:],
                )
            )

    def _span(self, branch: Branch) -> float:
        """Return the length of a short branch, through its middle so that a hook is not taken for a stub."""
        path, places = branch.path, self._places
        middle = places[path[len(path) // 2]]
        return abs(places[path[0]] - middle) + abs(middle - places[path[-1]])

    def _add(self, branch: Branch) -> None:
        self.nodes[branch.start].append(branch)
        self.nodes[branch.stop].append(branch)

    def _remove(self, branch: Branch) -> None:
        for node in (branch.start, branch.stop):
            self.nodes[node].remove(branch)
            if not self.nodes[node]:
                del self.nodes[node]


def _thinned(mask: Mask) -> tuple[Indices, Indices, Mask]:
    """Return a mask's skeleton, and which of its pixels are ends. Tracing noise would take minutes and gigabytes."""
    rows, columns = thin(mask)
    lines = np.zeros(mask.shape, np.uint8)
    lines[rows, columns] = 1
    around = cv2.boxFilter(lines, -1, (3, 3), normalize=False, borderType=cv2.BORDER_CONSTANT)[rows, columns]
    if np.count_nonzero(around != 3) > MOST_NODES:
        raise ValueError(
            "The mask has so many ends and junctions that it looks like noise: give one of vessels."
        )
    return rows, columns, around < 3


def _links(rows: Indices, columns: Indices) -> tuple[Indices, Mask]:
    """Return the indices of each skeleton pixel's eight neighbours, and which of them it is linked to."""
    found, linked = _look_up(rows, columns, NEIGHBOURS)
    # A diagonal step is no link where two straight steps go the same way.
    linked[:, 1::2] &= ~(linked[:, 0::2] | linked[:, [2, 4, 6, 0]])
    return found, linked


def _look_up(rows: Indices, columns: Indices, offsets: Indices) -> tuple[Indices, Mask]:
    """Return, for pixels in reading order, the index of the one at each offset, and whether there is one."""
    width = int(columns.max(initial=0)) + 2 * WIDEST_GAP + 1
    keys = rows * width + columns
    wanted = keys + (offsets @ (width, 1))[:, None]
    found = np.searchsorted(keys, wanted)
    return found.T, (np.append(keys, -(2**40))[found] == wanted).T


def _bridged(rows: Indices, columns: Indices, is_end: Mask, mask: Mask) -> tuple[Indices, Indices]:
    """Join the skeleton where separate pieces end close together: resampling breaks a hairline into dashes."""
    ends = np.column_stack([rows, columns])[is_end]
    if not len(ends):
        return rows, columns
    offsets = np.argwhere(np.ones((2 * WIDEST_GAP + 1,) * 2)) - WIDEST_GAP
    offsets = offsets[np.argsort(np.hypot(*offsets.T), kind="stable")][1 : int(np.pi * WIDEST_GAP**2)]
    found, present = _look_up(ends[:, 0], ends[:, 1], offsets)
    piece = np.asarray(cv2.connectedComponents(mask.view(np.uint8))[1])[*ends.T]
    joined, bridges = set[frozenset[int]](), [np.column_stack([rows, columns])]
    for offset, end in np.argwhere(present.T):  # The narrowest gaps first.
        pair = frozenset(piece[[end, found[end, offset]]].tolist())
        if len(pair) == 2 and pair not in joined:
            joined.add(pair)
            steps = np.linspace(0, offsets[offset], np.abs(offsets[offset]).max() + 1)
            bridges.append(ends[end] + np.rint(steps).astype(int))
    keys = np.sort(np.concatenate(bridges) @ (mask.shape[1], 1))
    return np.divmod(keys[np.diff(keys, prepend=-1) > 0], mask.shape[1])


def _without_pinholes(mask: Mask) -> Mask:
    """Fill holes of a few pixels, each of which would put a loop in the skeleton."""
    filled = mask.astype(np.uint8)
    outlines, nesting = cv2.findContours(filled, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    for outline, (*_, parent) in zip(outlines, nesting[0] if outlines else [], strict=True):
        if parent >= 0 and len(outline) <= PINHOLE:
            cv2.fillPoly(filled, [outline], (1,))
    return filled.view(bool)

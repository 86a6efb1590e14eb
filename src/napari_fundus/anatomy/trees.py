"""A vessel keeps its class along its course, through crossings, and into the branches that grow from it.

The network's evidence is gathered at points along the skeleton. Each point is tied to its neighbours, and beliefs
are passed along the ties (min-sum belief propagation) until the whole tree agrees as far as the evidence lets it.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.classes import ARTERY, CROSSING, VEIN
from ..core.raster import values_at
from ..core.types import Indices, Mask, Numbers, Picture, Plane
from ..geometry.centrelines import rough_graph_of
from ..geometry.graph import Node, VesselGraph
from ..geometry.vectors import dot, in_line, near_pairs, norm, square_to, unit
from .disc import Disc

# Lengths are in a view's pixels, and strengths in log odds. They come from a search on the tuning splits.
SPACING = 7
REACH = 18  # Ends this near may be one vessel, across a crossing or a gap.
ALONG, ONWARDS, BRANCHING = 20.0, 8.0, 6.0
STRONGEST_EVIDENCE = 4.0
MOST_OVERRULED = 3.0  # A pixel that the network is surer of keeps its class, as an artery beside a vein must.
BESIDE = 0.5  # The least product of the odds, to either side, of two vessels.
TANGLE = 0.7  # Disc diameters from its centre.
ROUNDS = 40


class Ties(NamedTuple):
    """Pairs, as (2, N), of points or of segments' ends, and how strongly each pair shares a class."""

    pairs: Indices
    strengths: Numbers


@dataclass(frozen=True, eq=False)
class Tree:
    """The skeleton of a view's vessels. Segment s has the arms 2s and 2s + 1, one at each end."""

    graph: VesselGraph
    disc: Disc | None

    @classmethod
    def of(cls, vessels: Mask, disc: Disc | None) -> "Tree":
        return cls(rough_graph_of(vessels, SPACING), disc)

    def classes(self, artery: Plane) -> Picture:
        """Return a class for each pixel, from the network's log odds of an artery."""
        lines = self.graph.centrelines
        if not len(lines):
            return np.where(artery > 0, ARTERY, VEIN).astype(np.uint8)
        across = square_to(lines.tangents) * self.graph.local_widths[:, None] / 3
        left, middle, right = (values_at(artery, lines.points + side * across) for side in (-1, 0, 1))
        # Where an artery lies beside a vein, and in the tangle on the disc, the skeleton is no one vessel's.
        is_clear = left * right > -BESIDE
        if self.disc is not None:
            is_clear &= norm(lines.points - self.disc.centre) > TANGLE * self.disc.diameter
        evidence = np.clip(middle, -STRONGEST_EVIDENCE, STRONGEST_EVIDENCE).astype(float)
        evidence[self._tips[self._degrees > 2]] = 0  # A junction's own pixels may be another vessel's.
        pairs, strengths = self._ties()
        beliefs = _believed(evidence, Ties(pairs, strengths * is_clear[pairs].all(axis=0)))
        shift = np.float32(np.clip(beliefs, -MOST_OVERRULED, MOST_OVERRULED) * is_clear)
        is_artery = artery + shift.take(self._nearest_points(artery.shape)) > 0
        classes = np.subtract(VEIN, is_artery, dtype=np.uint8)
        return self._with_crossings(classes, beliefs > 0)

    def _ties(self) -> Ties:
        lines = self.graph.centrelines
        inner = np.flatnonzero(np.diff(lines.owner) == 0)
        onwards, branchings = self._onwards, self._branchings()
        pairs = np.stack([inner, inner + 1]), self._tips[onwards.pairs], self._tips[branchings.pairs]
        strengths = np.full(len(inner), ALONG), onwards.strengths, branchings.strengths
        return Ties(np.hstack(pairs), np.hstack(strengths))

    @cached_property
    def _onwards(self) -> Ties:
        """Arms that are in line, and alike in width."""
        places, leaving, widths = self._places, self._leaving, self._widths
        pairs = near_pairs(places, REACH)
        one, other = pairs = pairs[:, pairs[0] // 2 != pairs[1] // 2]
        gaps = places[other] - places[one]
        straightness = np.interp(in_line(gaps, leaving[one], leaving[other], SPACING), (0.82, 0.98), (0, 1))
        likeness = widths[pairs].min(axis=0) / widths[pairs].max(axis=0)
        nearness = 1 - 0.5 * norm(gaps) / REACH
        strengths = ONWARDS * straightness * likeness * nearness
        return Ties(pairs[:, strengths > 0], strengths[strengths > 0])

    def _branchings(self) -> Ties:
        """Tie both daughters of a fork to the parent, which is the arm that the tree arrives by from the disc."""
        nodes = self.graph.ends.ravel()
        forked = np.flatnonzero((self._degrees == 3) & (self.graph.kinds[nodes] == Node.FORK))
        arms = forked[np.argsort(nodes[forked], kind="stable")].reshape(-1, 3)
        merits = np.log(self._widths[arms])
        if self.disc is not None:
            to_disc = unit(np.subtract(self.disc.centre, self._places[arms]))
            merits = merits + dot(self._leaving[arms], to_disc)
        arms = np.take_along_axis(arms, np.argsort(-merits, axis=1), axis=1)
        pairs = np.hstack([arms[:, [0, 1]].T, arms[:, [0, 2]].T])
        parents, daughters = pairs
        straightness = -dot(self._leaving[parents], self._leaving[daughters])
        # A vessel that only ends on another is as likely to arrive backwards as forwards.
        return Ties(pairs, BRANCHING * np.interp(straightness, (-0.5, 0.3), (0, 1)))

    def _nearest_points(self, shape: tuple[int, ...]) -> Indices:
        """Return the index of the nearest point for each pixel. A junction belongs to its arms' next points."""
        lines = self.graph.centrelines
        indices, points = np.full(shape, -1, np.int32), np.arange(len(lines.points))
        points = np.delete(points, self._tips[self._degrees > 2])
        indices[*np.rint(lines.points[points]).astype(np.intp).T] = points
        _, nearest = cv2.distanceTransformWithLabels(
            (indices < 0).view(np.uint8), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
        )
        return np.asarray(indices[indices >= 0].take(np.subtract(nearest, 1, dtype=np.intp)), np.intp)

    def _with_crossings(self, classes: Picture, is_artery: Mask) -> Picture:
        """Carry each vessel straight through its junctions. Where an artery and a vein both pass, they cross."""
        (one, other), strengths = self._onwards
        lines, sheets = self.graph.centrelines, np.zeros((2, *classes.shape), np.uint8)
        inner = self._tips + np.tile([1, -1], len(lines))
        is_through = (strengths > ONWARDS / 5) & (is_artery[inner[one]] == is_artery[inner[other]])
        is_through &= np.maximum(self._degrees[one], self._degrees[other]) > 2
        ends = np.rint(lines.points[inner, ::-1]).astype(int).tolist()
        for first, second in zip(one[is_through].tolist(), other[is_through].tolist(), strict=True):
            thickness = max(round(min(self._widths[first], self._widths[second])) - 1, 1)
            cv2.line(sheets[int(is_artery[inner[first]])], ends[first], ends[second], (1,), thickness)
        classes[(sheets[0] & sheets[1]).view(bool)] = CROSSING
        return classes

    # A value for each arm.

    @cached_property
    def _tips(self) -> Indices:
        return self.graph.centrelines.tips.ravel()

    @cached_property
    def _degrees(self) -> Indices:
        return np.bincount(nodes := self.graph.ends.ravel())[nodes]

    @cached_property
    def _places(self) -> Numbers:
        return self.graph.centrelines.points[self._tips]

    @cached_property
    def _leaving(self) -> Numbers:
        return self.graph.leaving.reshape(-1, 2)

    @cached_property
    def _widths(self) -> Numbers:
        return np.repeat(self.graph.widths, 2)


def _believed(evidence: Numbers, ties: Ties) -> Numbers:
    """Return each point's log odds, given all the evidence. No tie passes on more than its strength."""
    senders, receivers = np.hstack([ties.pairs, ties.pairs[::-1]])
    limits, messages, beliefs = np.tile(ties.strengths, 2), np.zeros(len(senders)), evidence
    for _ in range(ROUNDS):
        echoes = np.roll(messages, len(ties.strengths))
        messages = 0.3 * messages + 0.7 * np.clip(beliefs[senders] - echoes, -limits, limits)
        beliefs = evidence + np.bincount(receivers, messages, len(evidence))
    return beliefs

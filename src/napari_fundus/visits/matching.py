"""The places on an eye's vessels that both visits show, and how much wider the vessel has become at each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .. import networks
from ..anatomy.widths import STEPS_A_SIDE, STEPS_IN_AN_EYE
from ..core.classes import UNKNOWN
from ..core.raster import holds
from ..core.types import Indices, Mask, Numbers, Points
from ..eye import Eye
from ..geometry.curves import Curves
from ..geometry.vectors import dot, norm, square_to
from .alignment import ON_A_VESSEL
from .lines import Lines
from .warps import Warp

# A share of the eye's diameter, which keeps a whole profile on the retina.
CLEAR_OF_THE_RIM = 1.3 * STEPS_A_SIDE / STEPS_IN_AN_EYE


@dataclass(frozen=True, eq=False)
class Matches:
    """Runs of points on the first eye's courses, which the second eye's also pass through.

    Attributes
    ----------
    before, after
        The runs as each eye has them, both in the first's pixels.
    own, partners
        Each point's index in the first eye's courses, and that of the nearest in the second's.
    places
        Where each point lies in the second photograph.
    """

    first: Eye
    second: Eye
    warp: Warp
    before: Curves
    after: Curves
    own: Indices
    partners: Indices
    places: Points

    @classmethod
    def of(cls, first: Eye, second: Eye, warp: Warp) -> "Matches":
        fixed, other = Lines.of(first.vasculature), Lines.of(second.vasculature)
        moved = other.warped(warp)
        found = moved.partners_of(fixed)
        is_matched = found.within(ON_A_VESSEL * first.field_diameter)
        is_matched &= ~_is_excluded(first) & ~_is_excluded(second)[found.nearest]
        before, own = first.vasculature.courses.curves.pieces(is_matched)
        partners = found.nearest[own]
        onwards = found.along[own] * other.spacing / moved.spacing
        places = other.points[partners] + other.tangents[partners] * onwards[:, None]
        return cls(first, second, warp, before, Curves(warp(places), before.counts), own, partners, places)

    def reversed(self) -> "Matches":
        back = self.warp.inverse(self.second.vasculature.courses.curves.points)
        return Matches.of(self.second, self.first, back)

    @cached_property
    def stretches(self) -> Indices:
        """The number of each point's stretch: the part of a run that lies in one of the first eye's segments."""
        return _numbered_runs(self.first.vasculature.segments[self.own], self.before.owner)

    @property
    def unbroken(self) -> tuple[Curves, Curves]:
        """`before` and `after`, cut wherever either eye's points pass to another course, which looks like a bend."""
        courses = self.second.vasculature.courses.curves.owner[self.partners]
        counts = np.bincount(_numbered_runs(courses, self.before.owner))
        return Curves(self.before.points, counts), Curves(self.after.points, counts)

    @cached_property
    def classes(self) -> Indices:
        """One class for both visits: a grader's before a network's, and unknown where two of a kind disagree."""
        ours = self.first.vasculature.classes[self.own]
        votes = np.zeros((self.stretches.max(initial=-1) + 1, UNKNOWN + 1))
        np.add.at(votes, (self.stretches, self.second.vasculature.classes[self.partners]), 1)
        theirs = votes.argmax(axis=1)[self.stretches]
        is_graded = [
            not all(map(eye.is_automatic, ("arteries", "veins"))) for eye in (self.first, self.second)
        ]
        disputed = UNKNOWN if is_graded[0] == is_graded[1] else ours if is_graded[0] else theirs
        cases = [ours == UNKNOWN, (theirs == UNKNOWN) | (ours == theirs)]
        return np.asarray(np.select(cases, [theirs, ours], disputed))

    @cached_property
    def widening(self) -> tuple[Numbers, Numbers]:
        """At each point, the log of the second's width over the first's, and its weight, which is 0 by a junction."""
        ours, theirs = self.first.vasculature, self.second.vasculature
        points, tangents = self.before.points, ours.courses.curves.tangents[self.own]
        ways = theirs.courses.curves.tangents[self.partners]
        is_clear = np.isfinite(ours.local_widths[self.own] + theirs.local_widths[self.partners])
        is_clear &= _is_inside(self.first, points, tangents) & _is_inside(self.second, self.places, ways)
        changes, weights = np.zeros((2, len(points)))
        if is_clear.any():
            # The second's steps are those that the warp takes to the first's, so magnification drops out.
            zooms = dot(self.warp.carry(square_to(ways), self.places), square_to(tangents))
            step = ours.diameter / STEPS_IN_AN_EYE
            (found,) = networks.WIDENING(
                ours.light.profiles(points[is_clear], tangents[is_clear], step),
                theirs.light.profiles(self.places[is_clear], ways[is_clear], step / zooms[is_clear]),
            )
            changes[is_clear], weights[is_clear] = found[0, :, 0], np.exp(-2 * found[1, :, 0])
        return changes, weights


def _numbered_runs(*columns: Indices) -> Indices:
    """Return the number of each point's run, along which none of the columns changes."""
    return np.asarray(np.diff(columns, prepend=-1).any(axis=0).cumsum() - 1)


def _is_inside(eye: Eye, points: Points, tangents: Points) -> Mask:
    reach = square_to(tangents) * CLEAR_OF_THE_RIM * eye.field_diameter
    return holds(eye.fov, points + reach) & holds(eye.fov, points - reach)


def _is_excluded(eye: Eye) -> Mask:
    """Tell which points of an eye's courses are on a vessel that a grader has left out."""
    curves = eye.vasculature.courses.curves
    distances = norm(curves.points - eye.excluded[:, None])
    nearest = distances.argmin(axis=1)
    is_on_one = distances.min(axis=1) < eye.vasculature.widths[nearest]
    return np.isin(curves.owner, curves.owner[nearest[is_on_one]])

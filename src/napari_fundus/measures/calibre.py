"""The central retinal artery and vein equivalents of Knudtson et al. (2003), with their standard errors."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ..anatomy.disc import Disc
from ..anatomy.vasculature import SPACING, Vasculature
from ..core.classes import ARTERY, UNKNOWN, VEIN
from ..core.raster import holds
from ..core.types import Indices, Mask, Numbers, Points
from ..geometry.vectors import norm

FACTORS = {ARTERY: 0.88, VEIN: 0.95}
WIDEST = 6
# These are in disc diameters. Zones are distances from the disc's centre.
ZONE_B = 1.0, 1.5
LEAST_SPAN = 0.26  # Over half of the zone, so that no two pieces of one vessel can both count.
LEAST_STRETCH = 0.3  # A trunk that forks sooner is also measured nearer the disc, down to INNERMOST.
INNERMOST = 0.7
DISC_EDGE = 0.5
NEAR_THE_RIM = 0.03  # Of the eye's diameter.
TWIG = 0.7  # A branch under this share of its parent's width makes no fork.
# The standard error's constants, which make it match the scatter between shots of one eye in RIDB.
INDEPENDENT_EVERY = 4  # Points.
VESSEL_ERROR, SHARED_ERROR = 0.018, 0.012
CHANCES_OF_A_MISTAKE = {ARTERY: 0.04, VEIN: 0.004}  # Arteries are paler, and more often lost or merged.


@dataclass(frozen=True, eq=False)
class Trunk:
    """A vessel that crosses zone B: its class, its width with that width's relative error, and the stretch measured."""

    label: int
    width: float
    error: float
    points: Points = field(repr=False)
    is_excluded: bool = False

    def passes(self, point: Points) -> bool:
        return bool((norm(self.points - point) < max(0.6 * self.width, 2)).any())


def knudtson(widths: Sequence[float], factor: float) -> float:
    """Combine the widest with the narrowest, pair by pair, until one width is left.

    Examples
    --------
    >>> round(knudtson([110, 100, 90, 80, 70, 60], 0.88), 3)
    151.527
    """
    while len(widths := sorted(widths)) > 1:
        half = len(widths) // 2
        pairs = [factor * math.hypot(widths[number], widths[-1 - number]) for number in range(half)]
        widths = pairs + widths[half : len(widths) - half]
    return widths[0]


def equivalent(trunks: Sequence[Trunk]) -> tuple[float, float]:
    """Return the equivalent of the widest of one class's trunks, and the relative error that is theirs alone.

    That error comes from each width's own, and from the chance that a vessel is not what it was taken for.
    """
    widths, factor = [one.width for one in trunks], FACTORS[trunks[0].label]

    def combined(some: list[float]) -> float:
        return math.log(knudtson(sorted(some)[-WIDEST:], factor))

    value, variance = combined(widths), 0.0
    for number, trunk in enumerate(trunks[:WIDEST]):
        others = widths[:number] + widths[number + 1 :]
        variance += (combined([*others, trunk.width * (1 + trunk.error)]) - value) ** 2
        variance += CHANCES_OF_A_MISTAKE[trunk.label] * (combined(others) - value) ** 2
    return math.exp(value), math.sqrt(variance)


def find_trunks(vessels: Vasculature, disc: Disc, region: Mask, excluded: Points) -> list[Trunk]:
    """Return the arteries and veins that cross zone B, widest first. One that passes an `excluded` point is marked."""
    curves = vessels.courses.curves
    radii = norm(curves.points - disc.centre) / disc.diameter
    is_in_zone = (radii >= ZONE_B[0]) | _cut_short(vessels, radii, region)
    is_in_zone &= (radii <= ZONE_B[1]) & holds(region, curves.points) & (vessels.classes != UNKNOWN)
    is_fork, trunks = _forks(vessels, radii), []
    for outwards in _crossing_runs(vessels, radii, is_in_zone):
        stretch = _before_its_first_fork(vessels, outwards, radii, is_fork, disc.diameter)
        width, error = _mean_width(vessels, stretch)
        trunk = Trunk(int(vessels.classes[stretch[0]]), width, error, curves.points[stretch])
        whole = replace(trunk, points=curves.points[np.append(stretch, outwards)])
        trunks.append(replace(trunk, is_excluded=any(map(whole.passes, excluded))))
    return sorted(trunks, key=lambda trunk: -trunk.width)


def _cut_short(vessels: Vasculature, radii: Numbers, region: Mask) -> Mask:
    """Return the last stretch of each vessel that leaves the field before it has crossed the zone.

    Without these, CRAE and CRVE would be smaller wherever the disc lies near the rim.
    """
    curves, is_last = vessels.courses.curves, np.zeros(len(radii), bool)
    for ends, way in [(curves.first, -1), (curves.last, 1)]:
        ahead = curves.points[ends] + way * curves.tangents[ends] * NEAR_THE_RIM * vessels.diameter
        leaves = ~holds(region, ahead)
        for end in ends[leaves & (radii[ends] < ZONE_B[1])]:
            back = end - way * np.arange(curves.counts[curves.owner[end]])
            is_too_near = radii[back] < max(radii[end] - 1.2 * LEAST_SPAN, DISC_EDGE)
            is_last[back[: _count_before(is_too_near)]] = True
    return is_last


def _crossing_runs(vessels: Vasculature, radii: Numbers, is_in_zone: Mask) -> list[Indices]:
    """Return the points, from the disc outwards, of each vessel that crosses the zone and is no daughter of another.

    One that branches off inside the zone still counts if its parent does not, as where a crossing hides that.
    """
    curves, births = vessels.courses.curves, vessels.courses.births
    pieces, chosen = curves.pieces(is_in_zone)
    runs = np.split(chosen, pieces.first[1:]) if len(pieces) else []
    runs = [run if radii[run[0]] < radii[run[-1]] else run[::-1] for run in runs]
    runs = [run for run in runs if radii[run[-1]] - radii[run[0]] >= LEAST_SPAN]
    runs.sort(key=lambda run: (run[0] in births, -vessels.widths[run].mean()))
    return [
        run
        for number, run in enumerate(runs)
        if run[0] not in births
        or not any(_is_beside(vessels, elder, run[0]).any() for elder in runs[:number])
    ]


def _is_beside(vessels: Vasculature, indices: Indices, birth: int) -> Mask:
    """Tell which of some points the course with this birth may have branched from."""
    points = vessels.courses.curves.points
    is_near = norm(points[indices] - points[birth]) < 2 * SPACING * vessels.diameter
    return np.asarray(is_near & (vessels.classes[indices] == vessels.classes[birth]))


def _forks(vessels: Vasculature, radii: Numbers) -> Mask:
    """Return which points of the courses are where more than a twig branches off, near the disc."""
    curves, is_fork = vessels.courses.curves, np.zeros(len(radii), bool)
    births = vessels.courses.births
    near = np.flatnonzero(radii < ZONE_B[1])
    for birth in births[radii[births] < ZONE_B[1]]:
        is_parent = _is_beside(vessels, near, birth) & (curves.owner[near] != curves.owner[birth])
        # On the zone's edge, a fork must be on one side of it for the trunk and the daughter alike.
        is_parent &= (radii[near] < ZONE_B[0]) == (radii[birth] < ZONE_B[0])
        is_fork[near] |= is_parent & (vessels.widths[birth] > TWIG * vessels.widths[near])
    return is_fork


def _before_its_first_fork(
    vessels: Vasculature, outwards: Indices, radii: Numbers, is_fork: Mask, disc: float
) -> Indices:
    """Return a run's points up to its first fork. Too short a stretch is lengthened towards the disc."""
    curves, widths, start = vessels.courses.curves, vessels.local_widths, outwards[0]
    stretch = outwards[: max(_count_before(is_fork[outwards]), 1)]
    lacking = LEAST_STRETCH * disc / (SPACING * vessels.diameter) - np.isfinite(widths[stretch]).sum()
    if lacking <= 0:
        return stretch
    course = curves.owner[start]
    if outwards[1] > start:
        inwards = np.arange(start - 1, curves.first[course] - 1, -1)
    else:
        inwards = np.arange(start + 1, curves.last[course] + 1)
    inwards = inwards[: _count_before(is_fork[inwards] | (radii[inwards] < INNERMOST))]
    added = inwards[: _count_before(np.isfinite(widths[inwards]).cumsum() > lacking)]
    return np.append(added[::-1], stretch)


def _count_before(is_stop: Mask) -> int:
    """Return how many places come before the first stop, which is all of them if there is none."""
    return int(np.append(is_stop, True).argmax())


def _mean_width(vessels: Vasculature, stretch: Indices) -> tuple[float, float]:
    """Return a stretch's width, with each profile weighted by how clear it is, and its relative error."""
    clear = stretch[np.isfinite(vessels.local_widths[stretch])]
    if not len(clear):
        return float(vessels.widths[stretch].mean()), 5 * VESSEL_ERROR
    weights = vessels.local_errors[clear] ** -2
    width = float(np.average(vessels.local_widths[clear], weights=weights))
    return width, math.hypot(VESSEL_ERROR, math.sqrt(min(INDEPENDENT_EVERY, len(clear)) / weights.sum()))

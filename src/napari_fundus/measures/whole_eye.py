"""What the measures of a whole eye are worked out from. Lengths are in the photograph's pixels."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from ..anatomy.disc import Disc
from ..anatomy.vasculature import Vasculature
from ..anatomy.view import DIAMETER, DISCS_IN_AN_EYE
from ..core.classes import ARTERY, UNKNOWN, VEIN
from ..core.errors import UnmeasurableError
from ..core.raster import holds, values_at
from ..core.types import Indices, Mask, Numbers, Point, Points
from ..geometry.vectors import norm, turn_between
from . import calibre, formulas
from .calibre import ZONE_B, Trunk

PLURALS: dict[int | None, str] = {ARTERY: "arteries", VEIN: "veins"}
ZONE_C = 1.0, 2.5
ZONE_RADII = *ZONE_B, ZONE_C[1]
# A vessel counts from nothing to fully over these widths, as shares of the eye: in a 45° field, about 45 to 70 µm.
RESOLVED = 1 / 280, 1 / 180
LEAST_VESSELS = 4
LEAST_IN_VIEW = {"B": 0.625, "C": 0.5}  # With less of zone B, the rim runs through the disc's edge.
LEAST_LENGTH = 0.3  # In the eye's diameters, for a mean along vessels.
TEMPORAL_RADIUS = 0.7  # Of the way from the disc to the fovea.
TEMPORAL_SECTOR = math.radians(20), math.radians(115)  # To either side of that line.
LEAST_BRANCH = 0.25  # Disc diameters.


@dataclass(frozen=True, eq=False)
class Selection:
    """Some of an eye's vessels: how fully each point of the courses `counts`, and the `area` that they lie in."""

    eye: "WholeEye"
    counts: Numbers
    area: float

    @cached_property
    def lengths(self) -> Numbers:
        return self.counts * norm(self.eye.vessels.courses.curves.steps)

    def density(self) -> float:
        return float(self.lengths @ self.eye.vessels.widths) / self.area

    def width(self) -> float:
        return float(np.average(self.eye.vessels.widths, weights=self._enough().lengths))

    def tortuosity(self) -> float:
        curves = self.eye.vessels.courses.curves
        return formulas.tortuosity(curves, self.eye.usual_disc / 3, self._enough().counts)

    def fractal_dimension(self) -> float:
        points = self.eye.vessels.courses.curves.points[self._enough().counts > 0.5]
        return formulas.fractal_dimension_of_lines(points, self.eye.vessels.diameter)

    def _enough(self) -> "Selection":
        if self.lengths.sum() < LEAST_LENGTH * self.eye.vessels.diameter:
            raise UnmeasurableError("too few vessels were found")
        return self


@dataclass(frozen=True, eq=False)
class WholeEye:
    """An eye's vessels and landmarks, and the `region` to measure in. What is missing raises UnmeasurableError.

    `doubt` is why the vessels cannot be trusted at all, if they cannot.
    """

    vasculature: Vasculature
    region: Mask
    known_disc: Disc | None
    known_fovea: Point | None
    excluded: Points
    doubt: str = ""

    @property
    def vessels(self) -> Vasculature:
        if self.doubt:
            raise UnmeasurableError(self.doubt)
        return self.vasculature

    @property
    def disc(self) -> Disc:
        if self.known_disc is None:
            raise UnmeasurableError("no disc is in view")
        return self.known_disc

    @property
    def to_fovea(self) -> Points:
        if self.known_fovea is None:
            raise UnmeasurableError("no fovea is in view")
        if math.dist(self.known_fovea, self.disc.centre) < self.disc.diameter / 2:
            raise UnmeasurableError("the fovea lies on the disc")
        return np.subtract(self.known_fovea, self.disc.centre)

    @property
    def usual_disc(self) -> float:
        """The disc's diameter or, with none in view, what is usual for an eye of this size."""
        return self.known_disc.diameter if self.known_disc else self.vasculature.diameter / DISCS_IN_AN_EYE

    def share_in_view(self, zone: tuple[float, float]) -> float:
        radii = np.sqrt(np.linspace(zone[0] ** 2, zone[1] ** 2, 25)[1::2])  # Rings of equal area.
        angles = np.linspace(0, math.tau, 360, endpoint=False)
        directions = np.column_stack([np.sin(angles), np.cos(angles)])
        points = self.disc.centre + directions * radii[:, None, None] * self.disc.diameter
        return float(np.mean(holds(self.region, points)))

    @cached_property
    def counts(self) -> Numbers:
        """How fully each point of the courses counts: not at all outside the region, or on the finest vessels."""
        is_resolved = np.interp(self.vessels.widths / self.vessels.diameter, RESOLVED, (0, 1))
        return np.asarray(is_resolved * values_at(self.region, self.vessels.courses.curves.points))

    def selection(self, label: int | None = None, in_zone_c: bool = False) -> Selection:
        """Return the vessels of one class, or of all, that any usual camera resolves."""
        counts, area = self.counts, self._area
        if label is not None:
            counts = counts * self._is(label)
        if in_zone_c:
            counts = counts * ((self._radii >= ZONE_C[0]) & (self._radii <= ZONE_C[1]))
            area = self._zone_c_area
        return Selection(self, counts, area)

    @cached_property
    def trunks(self) -> list[Trunk]:
        """Every vessel that crosses zone B, widest first."""
        return calibre.find_trunks(self.vessels, self.disc, self.region, self.excluded)

    def trunks_of(self, label: int) -> list[Trunk]:
        self._is(label)
        return [one for one in self.trunks if one.label == label and not one.is_excluded]

    def equivalent(self, label: int) -> tuple[float, float]:
        """Return the CRAE or CRVE, and the relative error that it does not share with the other."""
        if label not in self._equivalents:
            trunks = self.trunks_of(label)
            self._check_in_view(ZONE_B, "B")
            if len(trunks) < LEAST_VESSELS:
                raise UnmeasurableError(f"fewer than {LEAST_VESSELS} {PLURALS[label]} cross zone B")
            self._equivalents[label] = calibre.equivalent(trunks)
        return self._equivalents[label]

    @cached_property
    def forks(self) -> Indices:
        """The first point of each course that branches from another, and is resolved."""
        courses = self.vessels.courses
        births = courses.births
        is_long = courses.curves.lengths[courses.curves.owner[births]] > LEAST_BRANCH * self.usual_disc
        return births[is_long & (self.counts[births] > 0.5)]

    @cached_property
    def crossings(self) -> Points:
        """Where the centrelines of an artery and a vein meet, if both are resolved."""
        curves, zoom = self.vessels.courses.curves, DIAMETER / self.vessels.diameter
        sheets = np.zeros((2, *(int(length * zoom) + 1 for length in self.region.shape)), np.uint8)
        for sheet, label in zip(sheets, (ARTERY, VEIN), strict=True):
            pieces, _ = curves.pieces(self._is(label) & (self.counts > 0.5))
            lines = [(line[:, ::-1] * zoom).astype(np.int32) for line in pieces.split()]
            cv2.polylines(sheet, lines, False, (1,), lineType=cv2.LINE_4)
        met = cv2.dilate(sheets[0] & sheets[1], np.ones((5, 5), np.uint8))
        outlines, _ = cv2.findContours(met, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
        return np.reshape([outline.mean(axis=(0, 1))[::-1] for outline in outlines], (-1, 2)) / zoom

    def branch_points(self) -> int:
        """Count the forks and the crossings. Without classes, a crossing is among the forks or goes uncounted."""
        return len(self.forks) + (len(self.crossings) if self._has_classes else 0)

    def temporal_angle(self) -> float:
        """Return the degrees between the upper and the lower temporal vessels, each the mean of the widest."""
        vessels, to_fovea = self.vessels, self.to_fovea
        rays = vessels.courses.curves.points - self.disc.centre
        angles, radii = turn_between(to_fovea, rays), norm(rays) / norm(to_fovea)
        weights = np.maximum(1 - np.abs(radii - TEMPORAL_RADIUS) / 0.1, 0) * self.counts * vessels.widths**4
        low, high = TEMPORAL_SECTOR
        sides = [weights * (one > low) * (one < high) for one in (angles, -angles)]
        if not all(side.any() for side in sides):
            raise UnmeasurableError("the temporal vessels are not in view")
        return math.degrees(sum(np.average(np.abs(angles), weights=side) for side in sides))

    def _is(self, label: int) -> Mask:
        if not self._has_classes:
            raise UnmeasurableError("arteries are told from veins only in colour")
        return np.asarray(self.vessels.classes == label)

    @cached_property
    def _has_classes(self) -> bool:
        return not len(self.vessels.classes) or bool((self.vessels.classes != UNKNOWN).any())

    def _check_in_view(self, zone: tuple[float, float], name: str) -> float:
        if (share := self.share_in_view(zone)) < LEAST_IN_VIEW[name]:
            raise UnmeasurableError(f"too little of zone {name} is in view")
        return share

    @cached_property
    def _equivalents(self) -> dict[int, tuple[float, float]]:
        return {}

    @cached_property
    def _radii(self) -> Numbers:
        return norm(self.vessels.courses.curves.points - self.disc.centre) / self.disc.diameter

    @cached_property
    def _area(self) -> float:
        return float(np.count_nonzero(self.region))

    @cached_property
    def _zone_c_area(self) -> float:
        share, (inner, outer) = self._check_in_view(ZONE_C, "C"), ZONE_C
        return share * math.pi * (outer**2 - inner**2) * self.disc.diameter**2

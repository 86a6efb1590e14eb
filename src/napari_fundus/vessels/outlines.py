"""From the field network's coarse answer to clean outlines. Where a rim is round, it becomes a true circle."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from ..core.types import Mask, Plane, Points, Shape

FINER = 4  # Outlines are traced on a grid this many times finer than the network's answer.
LEAST_PART = 0.1  # Of the largest part's area. A smaller island is a reflection on the mount.
LEAST_HOLE = 2e-4  # Likewise, for a hole.
# In diameters: how near a circle a point votes for it, and is moved onto it.
ON_CIRCLE, SNAPPED = 0.008, 0.016
LEAST_ON_CIRCLE = 0.33  # A field cut by bars, or by a lid, still has this share of its outline on the circle.
# Places along an outline, as shares of its length: on one arc, on two opposite arcs, and all round.
SPREADS = [[0, 0.1, 0.2], [0, 0.1, 0.55], [0, 0.33, 0.67]]
TRIPLES = np.concatenate([np.add(SPREADS, start / 16) for start in range(16)]) % 1


class Circle(NamedTuple):
    """A round rim."""

    centre: Points
    radius: float


class Outlines(NamedTuple):
    """Polygons that bound the field and its holes, and the diameter of its largest part, if that is round."""

    polygons: list[Points]
    diameter: float | None

    def filled(self, shape: Shape) -> Mask:
        bits = 4  # Of a pixel's fraction.
        corners = [np.rint(polygon[:, ::-1] * 2**bits).astype(np.int32) for polygon in self.polygons]
        return cv2.fillPoly(np.zeros(shape[:2], np.uint8), corners, (1,), shift=bits).view(bool)


def trace_outlines(logits: Plane, shape: Shape) -> Outlines:
    """Return the outlines of where `logits` are positive, in the pixels of a frame of this shape."""
    fine = cv2.resize(logits, None, fx=FINER, fy=FINER, interpolation=cv2.INTER_CUBIC) > 0
    # With a margin, an outline that the frame cuts runs outside the frame.
    margin, step = 2, np.divide(shape[:2], fine.shape)
    lit = np.pad(fine, margin, "edge").view(np.uint8)
    contours, nesting = cv2.findContours(lit, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_NONE)
    areas = [cv2.contourArea(contour) for contour in contours]
    polygons, diameter = [], None
    for contour, area, (*_, parent) in zip(contours, areas, nesting[0] if contours else [], strict=True):
        points = (contour[:, 0, ::-1] + 0.5 - margin) * step - 0.5
        if parent >= 0 and area > LEAST_HOLE * max(areas) and areas[parent] > LEAST_PART * max(areas):
            polygons.append(points)
        elif parent < 0 and area > LEAST_PART * max(areas):
            circle = _fit_circle(points, shape)
            # A contour runs through the last pixels inside, which is about half a step short of the edge.
            circle = circle and circle._replace(radius=circle.radius + 0.4 * float(step.mean()))
            polygons.append(_snapped(points, circle) if circle else points)
            diameter = 2 * circle.radius if circle and area == max(areas) else diameter
    return Outlines(polygons, diameter)


def _snapped(points: Points, circle: Circle) -> Points:
    """Move onto a circle the points that are near it, or outside it, as a camera's notch is."""
    rays = points - circle.centre
    reach = np.hypot(*rays.T)[:, None]
    return np.where(
        reach > circle.radius * (1 - 2 * SNAPPED), circle.centre + rays * circle.radius / reach, points
    )


def _fit_circle(outline: Points, shape: Shape) -> Circle | None:
    """Return the circle that an outline follows, by trying those through many triples of its points."""
    outline = outline[:: 1 + len(outline) // 200]
    rim = outline[((outline > 0) & (outline < np.subtract(shape[:2], 1))).all(axis=1)]
    if len(rim) < 24:
        return None
    # A circle is linear in (2 * row, 2 * column, radius^2 - row^2 - column^2).
    design, squares = np.column_stack([rim, np.ones(len(rim))]), (rim**2).sum(axis=1)
    triples = (TRIPLES * len(rim)).astype(int)
    triples = triples[np.abs(np.linalg.det(design[triples])) > 1]
    if not len(triples):
        return None
    trials = np.linalg.solve(design[triples], squares[triples, None])[..., 0]
    radii = np.sqrt(trials[:, 2] + (trials[:, :2] ** 2).sum(axis=1) / 4)
    is_on = np.abs(squares[:, None] - design @ trials.T) / (2 * radii) < 2 * ON_CIRCLE * radii
    # Along the frame too, a field lies inside its circle, and fills much of it.
    reach = np.hypot(outline[:, :1] - trials[:, 0] / 2, outline[:, 1:] - trials[:, 1] / 2)
    holds_it = np.mean(reach > radii * (1 + 2 * SNAPPED), axis=0) < 0.08
    votes = is_on.mean(axis=0) * (holds_it & (radii < 0.8 * np.ptp(outline, axis=0).max()))
    if votes.max() < LEAST_ON_CIRCLE:
        return None
    agreed = is_on[:, votes.argmax()]
    a, b, c = np.linalg.lstsq(design[agreed], squares[agreed])[0]
    return Circle(np.array([a, b]) / 2, math.sqrt(c + (a * a + b * b) / 4))

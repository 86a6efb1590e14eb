"""Picking out the branch under a click."""

import cv2
import numpy as np

from ..core.checks import as_point
from ..core.masks import MaskLike, as_mask
from ..core.raster import REFERENCE_DIAMETER, corner_of, window_around
from ..core.types import Mask, Plane, Point, Points, Shape
from ..geometry.skeleton import Skeleton
from ..geometry.vectors import norm
from .drawing import discs, dots

REACH = 6  # Pixels of a 540-pixel field. A click this near a vessel is on it.


def branch_at(mask: MaskLike, point: Point) -> Mask:
    """Return the pixels of the branch at a point, from junction to junction or to its free end.

    Take it from a mask with `mask & ~branch_at(mask, point)`.
    """
    vessels = as_mask(mask)
    clicked = np.array(as_point(point, vessels.shape))
    near = window_around(clicked[None], REACH * max(max(vessels.shape) / REFERENCE_DIAMETER, 1))
    lit = np.argwhere(vessels[near]) + corner_of(near)
    if not len(lit):
        raise ValueError("There is no vessel at that point: click on the branch to remove.")
    seed = lit[norm(lit - clicked).argmin()]

    _, flooded, _, (left, top, width, height) = cv2.floodFill(
        vessels.astype(np.uint8), None, (int(seed[1]), int(seed[0])), (2,), flags=8
    )
    window, chosen = (slice(top, top + height), slice(left, left + width)), np.zeros(vessels.shape, bool)
    chosen[window] = _branch_of(flooded[window] == 2, seed - corner_of(window))
    return chosen


def _branch_of(piece: Mask, seed: Points) -> Mask:
    """Return the part of one connected piece that belongs to the branch nearest to `seed`."""
    skeleton = Skeleton(piece)
    if len(branches := skeleton.branches) < 2:
        return piece
    points, radii = skeleton.points, skeleton.radii
    distances = norm(points - seed) - radii
    branch = min(branches, key=lambda one: distances[one.path].min())
    own, others = branch.path, np.concatenate([other.path for other in branches if other is not branch])
    box = window_around(points[own], 3 * radii.max() + 6)
    points, size = points - corner_of(box), piece[box].shape
    others = others[norm(points[others] - points[own].mean(axis=0)) < 2 * max(size)]

    # Each pixel goes to the nearer skeleton, but none is taken from the body of a vessel that stays.
    mine, theirs = _distance_to(points[own], size), _distance_to(points[others], size)
    bodies = discs(points[others], radii[others] + 0.4, size)
    chosen = np.zeros_like(piece)
    chosen[box] = piece[box] & (mine <= theirs + 0.5) & (mine < 2 * radii[own].max() + 4) & ~bodies
    return chosen


def _distance_to(points: Points, shape: Shape) -> Plane:
    elsewhere = (~dots(points, shape)).view(np.uint8)
    return np.asarray(cv2.distanceTransform(elsewhere, cv2.DIST_L2, cv2.DIST_MASK_5), np.float32)

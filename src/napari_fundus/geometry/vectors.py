"""Arithmetic on (row, column) vectors, held along an array's last axis."""

import numpy as np

from ..core.types import Indices, Numbers, Points


def norm(vectors: Points) -> Numbers:
    return np.hypot(vectors[..., 0], vectors[..., 1])


def unit(vectors: Points) -> Points:
    """Return vectors of length 1. One of length 0 gets the direction of the columns."""
    angles = np.arctan2(vectors[..., 0], vectors[..., 1])
    return np.stack([np.sin(angles), np.cos(angles)], axis=-1)


def square_to(vectors: Points) -> Points:
    """Return the vectors, a quarter turn on."""
    return np.stack([vectors[..., 1], -vectors[..., 0]], axis=-1)


def turn_between(first: Points, second: Points) -> Numbers:
    """Return the angle from one vector to another, -pi to pi, which is 0 if either has no length."""
    across = first[..., 1] * second[..., 0] - first[..., 0] * second[..., 1]
    along = first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1]
    return np.arctan2(across, along + 1e-12)


def dot(first: Points, second: Points) -> Numbers:
    return np.asarray(first[..., 0] * second[..., 0] + first[..., 1] * second[..., 1])


def in_line(gaps: Points, leaving: Points, other_leaving: Points, reach: Numbers | float) -> Numbers:
    """Return the cosine of the sharper bend on the way from one curve's end, over a gap, into another's.

    The way is aimed from half of `reach` back along each, so that ends which nearly touch still give a direction.
    """
    ways = unit(gaps + (other_leaving - leaving) * reach / 2)
    return np.minimum(-dot(ways, leaving), dot(ways, other_leaving))


def near_pairs(points: Points, within: float) -> Indices:
    """Return (2, N): the indices of every two points that are no further apart than this."""
    from scipy.spatial import KDTree

    return np.asarray(KDTree(points).query_pairs(within, output_type="ndarray").T, np.intp)

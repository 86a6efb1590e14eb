"""Closed outlines, whose corners are (row, column)."""

import numpy as np

from ..core.types import Mask, Point, Points, Shape


def area_and_centre(corners: Points) -> tuple[float, Point]:
    following = np.roll(corners, -1, axis=0)
    slices = (corners[:, 0] * following[:, 1] - following[:, 0] * corners[:, 1]) / 2
    area = float(slices.sum())
    row, column = (slices @ (corners + following) / (3 * area) if area else corners.mean(axis=0)).tolist()
    return abs(area), (row, column)


def inside_of(corners: Points, shape: Shape) -> Mask:
    """Return the pixels whose centres a polygon holds. OpenCV would add every pixel that its edge touches."""
    mask, following = np.zeros(shape[:2], bool), np.roll(corners, -1, axis=0)
    top, bottom = np.clip(np.ceil([corners[:, 0].min(), corners[:, 0].max()]), 0, shape[0]).astype(int)
    rows = np.arange(top, bottom)[:, None]
    row, edge = np.nonzero((corners[:, 0] <= rows) != (following[:, 0] <= rows))
    (start_row, start_column), (down, across) = corners[edge].T, (following - corners)[edge].T
    columns = np.ceil(start_column + (row + top - start_row) * across / down)
    # A pixel is inside if an odd number of edges pass to its left.
    passes = np.zeros((len(rows), shape[1] + 1), bool)
    np.logical_xor.at(passes, (row, np.clip(columns, 0, shape[1]).astype(np.intp)), True)
    mask[top:bottom] = np.logical_xor.accumulate(passes, axis=1)[:, :-1]
    return mask


def ellipse_in(corners: Points, count: int = 96) -> Points:
    """Return the outline of the ellipse that four corners hold."""
    angles, axes = np.arange(count)[:, None] * 2 * np.pi / count, (corners[[1, 3]] - corners[0]) / 2
    return np.asarray(corners.mean(axis=0) + np.cos(angles) * axes[0] + np.sin(angles) * axes[1])

"""Masks of known geometry. Points are complex numbers, column + row * 1j."""

import numpy as np
from scipy.spatial import KDTree


def length(curve):
    return np.abs(np.diff(curve)).sum()


def line(size):
    return np.linspace(0, size, 4 * size) + 0j


def arc(radius, degrees):
    return radius * np.exp(1j * np.linspace(0, np.radians(degrees), 3000))


def wave(size, amplitude, periods):
    along = np.linspace(0, size, 3000)
    return along + 1j * amplitude * np.sin(2 * np.pi * periods * along / size)


def tree(depth, width, trunk=260):
    """Return (curve, width) for each branch of a tree with 2 ** depth - 1 forks."""
    branches, tips = [], [(0j, 0.0)]
    for level in range(depth + 1):
        size = int(trunk * 0.7**level)
        grown = [(place + line(size) * np.exp(1j * heading), heading) for place, heading in tips]
        branches += [(curve, max(width * 0.8**level, 4)) for curve, _ in grown]
        tips = [
            (curve[-1], heading + turn * 0.85**level) for curve, heading in grown for turn in (-0.75, 0.6)
        ]
    return branches


def draw(branches, degrees=0.0, square_ends=False):
    """Return the mask of the pixels within half a width of each (curve, width), all turned by an angle."""
    curves = [curve * np.exp(1j * np.radians(degrees)) for curve, _ in branches]
    every, margin = np.concatenate(curves), max(width for _, width in branches) + 4.3
    corner = complex(every.real.min(), every.imag.min()) - margin * (1 + 1j)
    mask = np.zeros([int(np.ptp(axis) + 2 * margin) for axis in (every.imag, every.real)], bool)
    for curve, (_, width) in zip(curves, branches, strict=True):
        points = np.column_stack([(curve - corner).imag, (curve - corner).real])
        start, stop = points.min(axis=0) - width, points.max(axis=0) + width
        pixels = np.argwhere(np.ones((stop - start).astype(int), bool)) + start.astype(int)
        distances, nearest = KDTree(points).query(pixels, distance_upper_bound=width / 2)
        lit = np.isfinite(distances) & (~np.isin(nearest, (0, len(points) - 1)) | (not square_ends))
        mask[*pixels[lit].T] = True
    return mask

"""A grader's two tools: tracing a missed vessel, and picking out a false branch. Points are (row, column)."""

from typing import TypeAlias

import cv2
import numpy as np

from ..segmentation.arrays import Mask, Pixels, Plane, as_mask, percentiles, resize
from ..segmentation.canvas import REFERENCE_DIAMETER
from ..segmentation.enhancers.bottomhat import bottom_hat
from ..segmentation.eye import band_of
from ..segmentation.pipeline import Enhancement
from .curves import Curves, Numbers, Points, first_drop, sample
from .graph import VesselGraph

Point: TypeAlias = tuple[float, float]

# Sizes are in pixels of a 540-pixel field.
DETOUR = 12  # A path may stray this far from the box round its ends, plus a third of their distance.
WIDEST = 11
SOFTNESS = 1.7  # How wide a camera makes a hairline look.
REACH = 6  # A click this near a vessel is on it.
MOST_SEARCHED = 60_000  # Pixels. A longer trace is searched at a coarser scale, to stay instant.
# How a pixel's cost falls with the evidence for a vessel. Tuned on gaps cut from DRIVE's training masks.
BASE_EVIDENCE, KEENNESS = 0.1, 2.0


def trace(result: Enhancement, start: Point, stop: Point) -> Mask:
    """Return the vessel between two points: the best path through the enhanced image, at its local width.

    Add it to a mask with `mask | trace(result, start, stop)`.
    """
    from skimage.graph import route_through_array

    shape, scale = result.enhanced.shape, result.field_diameter / REFERENCE_DIAMETER
    ends = np.array([_inside(start, shape), _inside(stop, shape)])
    window = _around(ends, DETOUR * scale + np.hypot(*np.ptp(ends, axis=0)) / 3)
    corner, size = np.array([part.start for part in window]), np.array(result.enhanced[window].shape)
    zoom = min(1.5 / scale, 1, np.sqrt(MOST_SEARCHED / size.prod()))
    small = tuple(np.maximum(np.rint(size * zoom).astype(int), 1))

    band = resize(
        band_of(np.ascontiguousarray(result.image[window]), result.settings.band).astype(np.float32), small
    )
    band = -band if result.polarity == "bright" else band
    # What the enhancer missed is faint in its image, so the photograph's own valleys have a say.
    valleys = bottom_hat(cv2.GaussianBlur(band, (0, 0), scale * zoom), WIDEST / 2 * scale * zoom)
    evidence = np.sqrt(resize(result.enhanced[window], small)) + valleys / (
        valleys + percentiles(valleys, 90)[0] + 1e-9
    )
    first, last = np.minimum(((ends - corner + 0.5) * small / size).astype(int), np.array(small) - 1)
    route, _ = route_through_array((BASE_EVIDENCE + evidence.astype(float)) ** -KEENNESS, first, last)

    path = Curves.of([np.array([*route, route[-1]]) @ np.array([1j, 1])]).resampled(np.ones(1)).smoothed(2)
    widths = _widths(band, path, scale * zoom) / zoom
    points = (
        (path.points.real + 0.5) * size[1] / small[1]
        + 1j * (path.points.imag + 0.5) * size[0] / small[0]
        - (0.5 + 0.5j)
    )
    drawn = np.zeros(shape, bool)
    drawn[window] = _stroke(points, widths, tuple(size)) & result.fov[window]
    return drawn


def branch_at(mask: Mask, point: Point) -> Mask:
    """Return the pixels of the branch at a point, from junction to junction or to its free end.

    Take it from a mask with `mask & ~branch_at(mask, point)`.
    """
    vessels = as_mask(mask)
    row, column = _inside(point, vessels.shape)
    near = _around(np.array([[row, column]]), REACH * max(max(vessels.shape) / REFERENCE_DIAMETER, 1))
    lit = np.argwhere(vessels[near]) + [part.start for part in near]
    if not len(lit):
        raise ValueError("There is no vessel at that point: click on the branch to remove.")
    row, column = lit[np.hypot(*(lit - (row, column)).T).argmin()]

    _, piece, _, (left, top, width, height) = cv2.floodFill(
        vessels.astype(np.uint8), None, (int(column), int(row)), (2,), flags=8
    )
    window = slice(top, top + height), slice(left, left + width)
    piece, chosen = piece[window] == 2, np.zeros(vessels.shape, bool)
    graph = VesselGraph(piece)
    if len(branches := graph.branches) > 1:
        distances = np.abs(graph.points - complex(column - left, row - top)) - graph.radii
        branch = min(branches, key=lambda branch: distances[branch.path].min())
        others = np.concatenate([other.path for other in branches if other is not branch])
        # Each pixel goes to the nearer skeleton, but none is taken from the body of a vessel that stays.
        own = graph.points[branch.path]
        box = _around(np.column_stack([own.imag, own.real]), 3 * graph.radii.max() + 6)
        shift, size = complex(box[1].start, box[0].start), piece[box].shape
        others = others[np.abs(graph.points[others] - own.mean()) < 2 * max(size)]
        mine, theirs = (_distance_to(points - shift, size) for points in (own, graph.points[others]))
        bodies = _discs(graph.points[others] - shift, graph.radii[others] + 0.4, size)
        part = piece[box] & (mine <= theirs + 0.5) & (mine < 2 * graph.radii[branch.path].max() + 4) & ~bodies
        piece = np.zeros_like(piece)
        piece[box] = part
    chosen[window] = piece
    return chosen


def _widths(band: Plane, path: Curves, scale: float) -> Numbers:
    """Return the valley's width at half its depth, along a path."""
    step = 0.25
    across = np.arange(-int(WIDEST * scale / step), int(WIDEST * scale / step) + 1) * step
    profiles = sample(band, path.points[:, None] + 1j * path.tangents[:, None] * across, cv2.BORDER_REPLICATE)
    profiles = cv2.GaussianBlur(profiles, (3, 0), 1, sigmaY=5 * scale)
    middle, widths = len(across) // 2, np.zeros(len(profiles))
    for side in (profiles[:, middle:], profiles[:, middle::-1]):
        depth = np.percentile(side, 75, axis=1, keepdims=True) - side
        widths += np.nan_to_num(first_drop(depth, depth[:, 0] / 2)) * step
    widths = np.sqrt(np.maximum(widths**2 - (SOFTNESS * scale) ** 2, 0))
    # A neighbour or a junction widens the valley for a stretch.
    typical = np.median(widths)
    return np.asarray(np.clip(np.clip(widths, 0.75 * typical, 1.25 * typical), scale, WIDEST * scale))


def _stroke(points: Points, widths: Numbers, shape: tuple[int, ...]) -> Mask:
    places = np.linspace(0, len(points) - 1, 3 * len(points))
    steps = np.arange(len(points))
    drawn = _discs(np.interp(places, steps, points), np.interp(places, steps, widths) / 2, shape)
    spine = np.rint(np.column_stack([points.real, points.imag])).astype(np.int32)
    return cv2.polylines(drawn.view(np.uint8), [spine], False, (1,)).view(bool)


def _discs(centres: Points, radii: Numbers, shape: tuple[int, ...]) -> Mask:
    drawn = np.zeros(shape, bool)
    reach = np.arange(-int(radii.max() + 1), int(radii.max() + 2))
    pixels = np.rint(centres)[:, None] + (reach + 1j * reach[:, None]).ravel()
    _plot(drawn, pixels[np.abs(pixels - centres[:, None]) < radii[:, None]])
    return drawn


def _distance_to(points: Points, shape: tuple[int, ...]) -> Pixels:
    marked = np.zeros(shape, bool)
    _plot(marked, points)
    return cv2.distanceTransform((~marked).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _plot(mask: Mask, pixels: Points) -> None:
    rows, columns = pixels.imag.astype(int), pixels.real.astype(int)
    inside = (rows >= 0) & (rows < mask.shape[0]) & (columns >= 0) & (columns < mask.shape[1])
    mask[rows[inside], columns[inside]] = True


def _inside(point: Point, shape: tuple[int, ...]) -> Point:
    row, column = point
    if not (-0.5 <= row < shape[0] - 0.5 and -0.5 <= column < shape[1] - 0.5):
        raise ValueError(
            f"The point ({row:g}, {column:g}) is outside the image of shape {shape}: give (row, column)."
        )
    return row, column


def _around(points: Pixels, margin: float) -> tuple[slice, slice]:
    (top, left), (bottom, right) = np.maximum(points.min(axis=0) - margin, 0), points.max(axis=0) + margin + 1
    return slice(int(top), int(bottom)), slice(int(left), int(right))

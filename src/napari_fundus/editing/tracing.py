"""Tracing a missed vessel between two points."""

import cv2
import numpy as np

from ..core.brightness import band_of, percentiles
from ..core.checks import as_point
from ..core.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from ..core.photographs import PhotographLike
from ..core.raster import REFERENCE_DIAMETER, as_plane, blur, corner_of, resize, values_at, window_around
from ..core.types import Labels, Mask, Picture, Plane, Point, Points
from ..eye import Eye
from ..geometry.curves import Curves
from ..geometry.vectors import square_to
from ..geometry.widths import cross_sections
from ..vessels.pipeline import preprocess
from ..vessels.results import Enhancement, Segmentation, enhancement_of
from .strokes import SEEN, drawn_along

# Sizes are in pixels of a 540-pixel field, and come from a search on the tuning splits.
DETOUR = 12  # A path may stray this far from the box round its ends, plus a third of their distance.
FINEST = 0.6  # The softness of the filter that finds faint lines.
SEARCHED_AT = 2.5  # Pixels of the search to one of these.
NEAR = 6  # Eighths of one, by which a path may be moved.
MOST_SEARCHED = 60_000  # Pixels. A longer trace is searched at a coarser scale, to stay instant.
BASE_EVIDENCE = 0.1  # What any pixel has, so that a path can cross a gap.


def trace(result: PhotographLike, start: Point, stop: Point) -> Mask:
    """Return the vessel between two points: the best path through the enhanced image, at its own width.

    Add it to a mask with `mask | trace(result, start, stop)`. A bare photograph is enhanced at every call.
    """
    from skimage.graph import route_through_array

    guide = _enhanced(result)
    shape, scale = guide.enhanced.shape, guide.field_diameter / REFERENCE_DIAMETER
    ends = np.array([as_point(start, shape), as_point(stop, shape)])
    window = window_around(ends, DETOUR * scale + np.hypot(*np.ptp(ends, axis=0)) / 3)
    size = np.array(guide.enhanced[window].shape)
    zoom = min(SEARCHED_AT / scale, 1, np.sqrt(MOST_SEARCHED / size.prod()))
    small = np.maximum(np.rint(size * zoom).astype(int), 1)

    whole = band_of(guide.image[window].copy(), guide.settings.band).astype(np.float32)
    whole = -whole if guide.polarity == "bright" else whole
    # What the enhancer missed is faint in its image, so the photograph's own valleys have a say.
    valleys = _valleys(resize(whole, tuple(small)), FINEST * scale * zoom)
    # A wide vessel's chances are flat on top, and a path would cut its bends. Blurred, they peak in the middle.
    evidence = np.sqrt(blur(resize(guide.enhanced[window], tuple(small)), 1.5 * scale * zoom))
    evidence = 2 * evidence + (1 - evidence) * valleys / (valleys + percentiles(valleys, 90)[0] + 1e-9)
    first, last = np.minimum(((ends - corner_of(window) + 0.5) * small / size).astype(int), small - 1)
    route, _ = route_through_array(1 / (BASE_EVIDENCE + evidence.astype(float)), first, last)

    rough = (np.array([*route, route[-1]], float) + 0.5) * size / small - 0.5
    path = Curves.of([rough]).resampled(np.full(1, scale / 2)).smoothed(2.5)
    path = _centred(whole, path, scale, values_at(guide.enhanced[window], path.points) < SEEN)
    drawn = np.zeros(shape, bool)
    drawn[window] = drawn_along(whole, guide.enhanced[window], path, scale) & guide.fov[window]
    return drawn


def _valleys(band: Plane, sigma: float) -> Plane:
    """Return how much each pixel lies in a dark line: the greater curvature of the light, less any of a spot."""
    soft = blur(band, max(sigma, 0.7))
    down, across, mixed = (cv2.Sobel(soft, -1, *orders) for orders in [(0, 2), (2, 0), (1, 1)])
    mean, spread = (down + across) / 2, np.hypot((down - across) / 2, mixed)
    return as_plane(np.maximum(mean + spread - 0.5 * np.abs(mean - spread), 0))


def _centred(band: Plane, path: Curves, scale: float, is_faint: Mask) -> Curves:
    """Move a path's faint stretches onto the bottom of its valley, at the photograph's own resolution."""
    step, count = scale / 8, 24
    sections = cross_sections(band, path, step, count, cv2.BORDER_REPLICATE)
    fine, coarse = (cv2.GaussianBlur(sections, (0, 0), across, sigmaY=3) for across in (4, 9))
    offsets = np.arange(-count, count + 1)
    depths = np.maximum(np.subtract(coarse, fine), 0) ** 3 * np.exp(-((offsets / NEAR) ** 2))
    shifts = depths @ offsets / (depths.sum(axis=1) + 1e-20) * step * is_faint
    return path.moved(square_to(path.tangents) * shifts[:, None]).smoothed(2)


def with_traced(classes: Labels, traced: Mask, ends: Points, reach: float) -> Picture:
    """Return the classes with a traced vessel, which takes the class of what it goes on from at its ends."""
    near = np.concatenate([classes[window_around(end[None], reach)].ravel() for end in ends])
    arteries, veins = (np.count_nonzero(near == label) for label in (ARTERY, VEIN))
    label = ARTERY if arteries > veins else VEIN if veins else UNKNOWN
    added = classes.astype(np.uint8)
    under = added[traced]
    is_crossed = (under == CROSSING - label) & (label != UNKNOWN)
    added[traced] = np.where(under == 0, label, np.where(is_crossed, CROSSING, under))
    return added


def _enhanced(source: PhotographLike) -> Enhancement:
    known = source.segmentation if isinstance(source, Eye) else source
    return enhancement_of(known) if isinstance(known, Enhancement | Segmentation) else preprocess(source)

"""Tracing a missed vessel between two points."""

import math

import cv2
import numpy as np

from ..core.brightness import band_of, percentiles
from ..core.checks import as_point
from ..core.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from ..core.photographs import PhotographLike
from ..core.raster import REFERENCE_DIAMETER, as_plane, blur, corner_of, resize, values_at, window_around
from ..core.types import Labels, Mask, Picture, Plane, Point, Points, Shape
from ..eye import Eye
from ..geometry.curves import Curves
from ..geometry.vectors import square_to
from ..geometry.widths import cross_sections, halves, steps_to_edge
from ..vessels.pipeline import preprocess
from ..vessels.results import Enhancement, Segmentation, enhancement_of
from .drawing import discs

# Sizes are in pixels of a 540-pixel field.
DETOUR = 12  # A path may stray this far from the box round its ends, plus a third of their distance.
WIDEST = 11
THINNEST = 0.45
SOFTNESS = 1.7  # How wide a lens makes a hairline look.
CONTRAST = 0.13  # That of a vessel one pixel wider than the thinnest, at the least.
SEEN = 0.5  # Of the enhanced image.
FINEST = 0.6  # The softness of the filter that finds faint lines.
SEARCHED_AT = 2.5  # Pixels of the search to one of these.
NEAR, SHOULDER = (
    6,
    3,
)  # Eighths of one: how far a path may be moved, and how far out a valley is expected to end.
MOST_SEARCHED = 60_000  # Pixels. A longer trace is searched at a coarser scale, to stay instant.
# How a pixel's cost falls with the evidence for a vessel. These and the above are tuned on the tuning splits.
BASE_EVIDENCE, KEENNESS = 0.1, 1.0


def trace(result: PhotographLike, start: Point, stop: Point) -> Mask:
    """Return the vessel between two points: the best path through the enhanced image, at its local width.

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
    route, _ = route_through_array((BASE_EVIDENCE + evidence.astype(float)) ** -KEENNESS, first, last)

    rough = (np.array([*route, route[-1]], float) + 0.5) * size / small - 0.5
    path = Curves.of([rough]).resampled(np.full(1, scale / 2)).smoothed(2.5)
    path = _centred(whole, path, scale, values_at(guide.enhanced[window], path.points) < SEEN)
    drawn = np.zeros(shape, bool)
    drawn[window] = _drawn(whole, guide.enhanced[window], path, scale) & guide.fov[window]
    return drawn


def _drawn(band: Plane, enhanced: Plane, path: Curves, scale: float) -> Mask:
    """Draw a path. Where the enhancer saw a vessel, it knows the edges best. Elsewhere the line has its own width."""
    is_seen, drawn = values_at(enhanced, path.points) > SEEN, np.zeros(band.shape, bool)
    light, seen = (
        cross_sections(one, path, scale / 8, 8 * WIDEST, cv2.BORDER_REPLICATE) for one in (band, enhanced)
    )
    if is_seen.any():
        reach = np.nan_to_num([steps_to_edge(side[is_seen], 2 * SEEN) for side in halves(seen)]).max(axis=0)
        drawn |= _stroke(path, is_seen, (np.median(reach) / 4 + 0.5) * scale, band.shape) & (enhanced > SEEN)
    if not is_seen.all():
        drawn |= _stroke(path, ~is_seen, _valley_width(light[~is_seen], scale), band.shape)
    cv2.polylines(drawn.view(np.uint8), [np.rint(path.points[:, ::-1]).astype(np.int32)], False, (1,))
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


def _valley_width(sections: Plane, scale: float) -> float:
    """Return the width of the dark line along a path, less what the camera's softness adds.

    It comes from the mean of all the cross-sections, since each one of a faint line is mostly noise.
    """
    step = scale / 8
    profile = np.median(sections - sections.mean(axis=1, keepdims=True), axis=0)[None]
    width, depths = 0.0, []
    for side in halves(as_plane(profile)):
        # The shoulder is the nearest place past which the light rises no faster than it has.
        rise = side[0] - side[0, 0]
        shoulder = int(np.argmax(rise / np.sqrt(np.arange(len(rise)) + SHOULDER)))
        depth = side[:, [shoulder]] - side
        width += float(np.nan_to_num(steps_to_edge(depth, depth[:, 0]))[0]) * step
        depths.append(float(depth[0, 0]))
    width = math.sqrt(max(width**2 - math.hypot(SOFTNESS * scale, 1) ** 2, 0))
    # A faint vessel holds little blood, so it is thin, however broad the shadow that it lies in.
    contrast = min(depths) / (abs(float(sections.mean())) + 1e-9)
    widest = min(THINNEST + (contrast / CONTRAST) ** 4, WIDEST) * scale
    return max(min(width, widest), THINNEST * scale, 1)


def _stroke(path: Curves, is_kept: Mask, width: float, shape: Shape) -> Mask:
    pieces, _ = path.pieces(is_kept)
    points = (
        pieces.resampled(np.full(len(pieces), max(width / 6, 0.4))).points
        if len(pieces)
        else path.points[is_kept]
    )
    return discs(points, np.full(len(points), width / 2), shape)

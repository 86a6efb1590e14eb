"""Tracing a missed vessel between two points."""

import cv2
import numpy as np

from ..core.brightness import band_of, percentiles
from ..core.checks import as_point
from ..core.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from ..core.photographs import PhotographLike
from ..core.raster import REFERENCE_DIAMETER, blur, corner_of, resize, window_around
from ..core.types import Labels, Mask, Numbers, Picture, Plane, Point, Points, Shape
from ..eye import Eye
from ..geometry.curves import Curves
from ..geometry.widths import cross_sections, halves, steps_to_edge
from ..vessels.enhancers.bottomhat import bottom_hat
from ..vessels.pipeline import preprocess
from ..vessels.results import Enhancement, Segmentation, enhancement_of
from .drawing import discs

# Sizes are in pixels of a 540-pixel field.
DETOUR = 12  # A path may stray this far from the box round its ends, plus a third of their distance.
WIDEST = 11
SOFTNESS = 1.7  # How wide a camera makes a hairline look.
MOST_SEARCHED = 60_000  # Pixels. A longer trace is searched at a coarser scale, to stay instant.
# How a pixel's cost falls with the evidence for a vessel. Tuned on gaps cut from DRIVE's training masks.
BASE_EVIDENCE, KEENNESS = 0.1, 2.0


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
    zoom = min(1.5 / scale, 1, np.sqrt(MOST_SEARCHED / size.prod()))
    small = np.maximum(np.rint(size * zoom).astype(int), 1)

    band = band_of(guide.image[window].copy(), guide.settings.band).astype(np.float32)
    band = resize(-band if guide.polarity == "bright" else band, tuple(small))
    # What the enhancer missed is faint in its image, so the photograph's own valleys have a say.
    valleys = bottom_hat(blur(band, scale * zoom), WIDEST / 2 * scale * zoom)
    # A wide vessel's chances are flat on top, and a path would cut its bends. Blurred, they peak in the middle.
    evidence = np.sqrt(blur(resize(guide.enhanced[window], tuple(small)), 1.5 * scale * zoom))
    evidence += valleys / (valleys + percentiles(valleys, 90)[0] + 1e-9)
    first, last = np.minimum(((ends - corner_of(window) + 0.5) * small / size).astype(int), small - 1)
    route, _ = route_through_array((BASE_EVIDENCE + evidence.astype(float)) ** -KEENNESS, first, last)

    path = Curves.of([np.array([*route, route[-1]], float)]).resampled(np.ones(1)).smoothed(2)
    widths = _valley_widths(band, path, scale * zoom) / zoom
    drawn = np.zeros(shape, bool)
    drawn[window] = _stroke((path.points + 0.5) * size / small - 0.5, widths, tuple(size)) & guide.fov[window]
    return drawn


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


def _valley_widths(band: Plane, path: Curves, scale: float) -> Numbers:
    """Return the width of the dark line along a path, less what the camera's softness adds."""
    step = 0.25
    sections = cross_sections(band, path, step, int(WIDEST * scale / step), cv2.BORDER_REPLICATE)
    widths = np.zeros(len(sections))
    for side in halves(np.asarray(cv2.GaussianBlur(sections, (3, 0), 1, sigmaY=5 * scale), np.float32)):
        depth = np.percentile(side, 75, axis=1, keepdims=True) - side
        widths += np.nan_to_num(steps_to_edge(depth, depth[:, 0])) * step
    widths = np.sqrt(np.maximum(widths**2 - (SOFTNESS * scale) ** 2, 0))
    # A neighbour or a junction widens the valley for a stretch.
    typical = np.median(widths)
    return np.asarray(np.clip(np.clip(widths, 0.75 * typical, 1.25 * typical), scale, WIDEST * scale))


def _stroke(points: Points, widths: Numbers, shape: Shape) -> Mask:
    places, steps = np.linspace(0, len(points) - 1, 3 * len(points)), np.arange(len(points))
    rows, columns, diameters = (np.interp(places, steps, values) for values in (*points.T, widths))
    drawn = discs(np.column_stack([rows, columns]), diameters / 2, shape)
    cv2.polylines(drawn.view(np.uint8), [np.rint(points[:, ::-1]).astype(np.int32)], False, (1,))
    return drawn

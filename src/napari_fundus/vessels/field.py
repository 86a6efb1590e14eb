"""The field of view: the part of the frame that shows the retina.

A camera's field is convex, and differs from a flat surround of any colour. So it is the convex hull of what
differs from the frame's corners, trimmed to a circle where one fits. All of that is found on a thumbnail.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from typing import Any, NamedTuple, TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from ..core.brightness import percentiles
from ..core.types import Mask

Pixels: TypeAlias = NDArray[Any]
Plane: TypeAlias = NDArray[Any]

THUMBNAIL_SIDE = 224  # Places the rim to about 0.2% of the diameter.
# Just inside a rim, the contrast with the surround is this many times that just outside. A painted surround
# is flat, a photographed one less so, and a slide's mount is the least even.
PAINTED_STEP, PHOTOGRAPHED_STEP, MOUNT_STEP = 8, 2.5, 1.5
RIM_TOLERANCE = 1.2  # Thumbnail pixels between a circle and the outline points that count as on it.
CLEARLY_ROUND = 0.48
DEEPEST_FADE = 7  # Thumbnail pixels.
LEAST_ON_CIRCLE = 0.3  # A field cut by bars, or dark on one side, still has this share of its outline on it.
# Places along an outline, as shares of its length: on one arc, on two opposite arcs, and all round.
TRIPLES = (np.arange(16)[:, None, None] / 16 + [[0, 0.1, 0.2], [0, 0.1, 0.55], [0, 0.33, 0.67]]).reshape(
    -1, 3
) % 1
SQUARE = np.ones((3, 3), np.uint8)


@dataclass(frozen=True)
class Field:
    """Where the retina is. If its rim is round: the diameter, and the depth over which it fades, in pixels."""

    mask: Mask
    diameter: float | None
    fade: float = 0


class Outline(NamedTuple):
    """A convex polygon's (x, y) corners, the `Field`'s two sizes, and the share of it on a circle."""

    corners: Pixels
    diameter: float | None
    fade: float = 0
    roundness: float = 0


def find_field(photo: Pixels) -> Field:
    """Find the field of view. With no surround, it is the whole frame."""
    outline = _find_outline(photo)
    if outline is None:
        return Field(np.ones(photo.shape[:2], bool), None)
    return Field(_fill(outline.corners, photo.shape).view(bool), outline.diameter, outline.fade)


def _find_outline(photo: Pixels) -> Outline | None:
    height, width = photo.shape[:2]
    step = math.ceil(max(height, width) / THUMBNAIL_SIDE)
    first = min(step // 2, height - 1, width - 1)
    thumbnail = cv2.medianBlur(photo[first::step, first::step].astype(np.float32), 3)
    found = _outline_within(np.atleast_3d(thumbnail), np.ones(thumbnail.shape[:2], np.uint8))
    if found is None:
        return None

    corners = found.corners * step + first
    at_frame = (found.corners == 0, found.corners == np.array(thumbnail.shape[1::-1]) - 1)
    corners = np.select(at_frame, (0, np.array([width - 1, height - 1])), corners)
    start = np.maximum(corners.min(axis=0) - 4 * step, 0)
    stop = corners.max(axis=0) + 4 * step
    if step > 1 and max(stop - start) < 0.7 * max(height, width):  # A small field: look again, closer.
        closer = _find_outline(photo[start[1] : stop[1], start[0] : stop[0]])
        if closer is not None:
            return closer._replace(corners=closer.corners + start)
    return Outline(corners, found.diameter and found.diameter * step, found.fade * step)


def _outline_within(thumbnail: Plane, page: Pixels, nested: bool = False) -> Outline | None:
    """Find the roundest field inside the region `page`."""
    found = []
    for outline in _outlines(thumbnail, page):
        if outline.roundness >= CLEARLY_ROUND:
            return outline
        found.append(outline)
    if found and not nested:
        # A photograph pasted on a page, or turned in an editor, has a second surround inside the first.
        inner = cv2.erode(_fill(found[0].corners, page.shape), SQUARE, iterations=2)
        found += filter(None, [_outline_within(thumbnail, inner, nested=True)] if inner.any() else [])
    return max(found, key=lambda one: one.roundness * cv2.contourArea(one.corners), default=None)


def _outlines(thumbnail: Plane, page: Pixels) -> Iterator[Outline]:
    """Yield the outlines that each guess at the surround's colour leads to, the likeliest first."""
    for surround in _corner_colours(thumbnail, page):
        bands = cv2.split(cv2.absdiff(thumbnail, (*surround, 0, 0, 0)[:4]))  # type: ignore[call-overload]
        contrast = reduce(np.maximum, bands) * page
        # A photographed surround is dark or, in a negative, near white.
        is_photographed = max(surround) < 0.25 * thumbnail.max() or min(surround) > 0.85 * thumbnail.max()
        for lit in _thresholded(contrast):
            if outline := _outline_of(lit, contrast, PHOTOGRAPHED_STEP if is_photographed else PAINTED_STEP):
                yield outline
        # An uneven surround, such as a slide's mount, needs a higher threshold. So high, only a large disc
        # can be trusted, since a smaller one may be the optic disc.
        for share in (0.06, 0.1, 0.15, 0.2, 0.27, 0.35, 0.45) if is_photographed else ():
            lit = (contrast > share * contrast.max()).view(np.uint8)
            outline = _outline_of(lit, contrast, MOUNT_STEP) if 0.45 < lit.mean() < 0.85 else None
            if outline is not None and (outline.diameter or 0) > 0.85 * min(lit.shape):
                yield outline


def _corner_colours(thumbnail: Plane, page: Pixels) -> list[tuple[float, ...]]:
    """Return the colours at the page's corners, the most typical first, since one may hold text."""
    points = cv2.convexHull(_longest_contour(page))[:, 0]
    extremes = points[np.argmax(points @ np.array([[1, 1, -1, -1], [1, -1, 1, -1]]), axis=0)]
    colours = thumbnail[extremes[:, 1], extremes[:, 0]]
    apart = np.abs(colours[:, None] - colours).sum(axis=(1, 2))
    return list(dict.fromkeys(tuple(colours[index].tolist()) for index in np.argsort(apart, kind="stable")))


def _thresholded(contrast: Plane) -> Iterator[Pixels]:
    """Yield guesses at what stands out from the surround, the likeliest first."""
    top = float(contrast.max())
    if top == 0:
        return
    # On a log scale, Otsu's threshold lies just above the surround's noise, and keeps a dim rim.
    shades = cv2.convertScaleAbs(cv2.log(contrast * (100 / top) + 1), alpha=255 / math.log(101))
    yield cv2.threshold(shades, 0, 1, cv2.THRESH_OTSU)[1]
    yield (contrast > top / 200).view(np.uint8)  # A flat surround, of nearly the field's own shade.


def _outline_of(lit: Pixels, contrast: Plane, step: float) -> Outline | None:
    """Outline the lit pixels, if they end in a sharp edge."""
    lit = cv2.morphologyEx(lit, cv2.MORPH_OPEN, SQUARE)
    contours = sorted(cv2.findContours(lit, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)[0], key=cv2.contourArea)
    if not contours:
        return None
    # On a grey surround, the field falls into a lighter and a darker part.
    parts = [part for part in contours if cv2.contourArea(part) >= cv2.contourArea(contours[-1]) / 8]
    points = np.concatenate(parts)[:, 0]
    corners = cv2.convexHull(points)[:, 0]
    if not _has_sharp_edge(contrast, _fill(corners, lit.shape), step):
        return None

    circle = _fit_circle(points, lit.shape)
    if circle is None:  # Any shape may be a field, so long as there is nothing else in the frame.
        within = _fill(corners, lit.shape).view(bool)
        is_alone = percentiles(contrast[~within], 90)[0] < percentiles(contrast[within], 50)[0] / 6
        return Outline(corners, None) if is_alone else None
    x, y, radius, roundness = circle
    rows, columns = np.ogrid[: lit.shape[0], : lit.shape[1]]
    reach = (columns - x).astype(np.float32) ** 2 + (rows - y).astype(np.float32) ** 2
    # Inside the circle, whatever beats the surround's noise is field, however dim.
    outside = contrast[reach > (radius + 2) ** 2]
    noise = percentiles(outside, 97)[0] if outside.size else math.inf
    dim = contrast > max(2 * noise, float(contrast.max()) / 200)
    field = (lit.view(bool) | dim) & (reach <= (radius + 0.5) ** 2)
    field = cv2.morphologyEx(field.view(np.uint8), cv2.MORPH_OPEN, SQUARE)
    pieces = cv2.findContours(field, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    if not pieces:
        return None
    ring = field.view(bool) & (reach > max(radius - DEEPEST_FADE, 0) ** 2)
    fade = _fade(radius + 0.5 - np.sqrt(reach[ring]), contrast[ring])
    return Outline(cv2.convexHull(np.concatenate(pieces))[:, 0], 2 * radius + 1, fade, roundness)


def _fade(depths: Pixels, contrasts: Pixels) -> float:
    """Return how far inside a soft rim the contrast with the surround stops rising steeply."""
    halves = (2 * np.maximum(depths, 0)).astype(int)
    profile = np.bincount(halves, contrasts) / np.maximum(np.bincount(halves), 1)
    is_level = profile[:-2] >= 0.94 * profile[2:]
    return float(is_level.argmax() / 2 + 0.5) if is_level.any() else 0.0


def _has_sharp_edge(contrast: Plane, region: Pixels, step: float) -> bool:
    """Tell a rim from a line of equal shade, which is what a threshold finds where there is no rim."""
    near = cv2.dilate(region, SQUARE)
    outside = contrast[cv2.dilate(near, SQUARE, iterations=2) > near]
    edge = cv2.dilate(1 - region, SQUARE, iterations=3) & region
    if outside.size < 20:
        return False
    return percentiles(contrast[edge.view(bool)], 50)[0] > step * max(
        percentiles(outside, 75)[0], float(contrast.max()) / 300
    )


def _fit_circle(points: Pixels, shape: tuple[int, ...]) -> tuple[float, float, float, float] | None:
    """Return the x, y and radius of the circle that an outline follows, and the share of it that does."""
    rim = points[((points > 0) & (points < np.array(shape[::-1]) - 1)).all(axis=1)].astype(float)
    rim = rim[:: 1 + len(rim) // 200]
    if len(rim) < 24:
        return None
    # A circle is linear in (2x, 2y, radius^2 - x^2 - y^2). Try those through many triples of points.
    design, squares = np.column_stack([rim, np.ones(len(rim))]), (rim**2).sum(axis=1)
    triples = (TRIPLES * len(rim)).astype(int)
    triples = triples[np.abs(np.linalg.det(design[triples])) > 1]
    if not len(triples):
        return None
    trials = np.linalg.solve(design[triples], squares[triples, None])[..., 0]
    radii = np.sqrt(trials[:, 2] + (trials[:, :2] ** 2).sum(axis=1) / 4)
    on_circle = np.abs(squares[:, None] - design @ trials.T) / (2 * radii) < RIM_TOLERANCE
    extent = np.ptp(points, axis=0).max()
    every = points[:: 1 + len(points) // 100]  # Along the frame too, a field lies inside its circle.
    reach = np.hypot(every[:, :1] - trials[:, 0] / 2, every[:, 1:] - trials[:, 1] / 2)
    plausible = (np.mean(reach > radii + 2 * RIM_TOLERANCE, axis=0) < 0.15) & (radii < 0.8 * extent)
    votes = on_circle.mean(axis=0) * plausible
    if votes.max() < LEAST_ON_CIRCLE:
        return None
    agreed = on_circle[:, votes.argmax()]
    a, b, c = np.linalg.lstsq(design[agreed], squares[agreed])[0]
    return a / 2, b / 2, math.sqrt(c + (a * a + b * b) / 4), votes.max()


def _longest_contour(region: Pixels) -> Pixels:
    return max(cv2.findContours(region, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0], key=len)


def _fill(corners: Pixels, shape: tuple[int, ...]) -> Pixels:
    return cv2.fillConvexPoly(np.zeros(shape[:2], np.uint8), corners.astype(np.int32), (1,))

"""Oriented line filters at two widths, checked against a bottom-hat. Nothing is trained.

Sizes are in pixels of a 540-pixel field. They and the weights come from a search on the tuning splits.
"""

import cv2
import numpy as np

from ...core.brightness import percentiles
from ...core.raster import as_plane, blur, resize, round_element
from ...core.types import Plane
from ..canvas import Canvas
from .bottomhat import bottom_hat

DIRECTIONS = 8
ALONG = (0.7, 1.5, 3.7)  # The steps of the smoothing along a line.
# For thin and for wide vessels: how far off the background is, and a weight.
FLANKS = ((2.0, 1.0), (7.4, 0.16))
RADIUS = 7
STRIPE, UNSTRIPED = 2.2, 0.55  # The radius of the opening that removes the light stripe, and its share.
LINE, VALLEY, BOTH = 1.7, 0.6, 1.5  # The weights of the three kinds of evidence.
TEXTURE = 0.6  # The share of the neighbourhood's mean response that is put down to noise and choroid.
FLANK = 0.14  # The share of a vessel's peak that is taken off its flanks.
BRIGHTEST = 8.0  # In mean deviations. Lesions and the disc are cut down to this.
OFFSET = 0.55  # Added before the log, which keeps dark parts from being mostly noise.
GAIN = 1.07  # Sets where clustering cuts.
SPILL = 0.45  # Of a photograph's pixel, on each side of a vessel.


def enhance(canvas: Canvas) -> tuple[Plane, Plane]:
    """Return the evidence for a vessel, and that scaled by the strongest tenth of the field."""
    response = _evidence(canvas)
    values = canvas.sample(response)
    strong = values[values >= percentiles(values, 89)[0]].mean()
    return response, np.clip(response * (GAIN / max(float(strong), 1e-6)), 0, 1)


def _evidence(canvas: Canvas) -> Plane:
    scale, detail = canvas.scale, _detail(canvas)
    lines, directedness = _lines(detail, scale)
    # An opening takes the light stripe out of wide vessels. A bottom-hat is blind to edges, such as the disc's.
    unstriped = cv2.morphologyEx(blur(detail, 0.6 * scale), cv2.MORPH_OPEN, round_element(STRIPE * scale))
    mixed = as_plane(cv2.addWeighted(detail, 1 - UNSTRIPED, unstriped, UNSTRIPED, 0))
    valleys = np.maximum(bottom_hat(mixed, RADIUS * scale), 0)
    evidence = as_plane(LINE * lines + VALLEY * valleys + BOTH * np.sqrt(directedness * valleys))
    evidence = np.maximum(evidence, 0) * canvas.inside
    peaks = cv2.dilate(evidence, np.ones((round(7 * scale) | 1,) * 2, np.uint8))
    return canvas.widened(
        np.maximum(evidence - FLANK * peaks - TEXTURE * _around(evidence, 25 * scale), 0), SPILL
    )


def _detail(canvas: Canvas) -> Plane:
    """Return the band's local contrast."""
    band = canvas.filled
    log = as_plane(cv2.log(band / np.float32(canvas.sample(band).mean() + 1e-9) + OFFSET))
    detail = log - _around(log, 14 * canvas.scale)
    return np.asarray(np.minimum(detail, BRIGHTEST * np.abs(canvas.sample(detail)).mean()))


def _lines(detail: Plane, scale: float) -> tuple[Plane, Plane]:
    """Return how much darker than its flanks the best line through a pixel is, and its lead over the others."""
    smooth = blur(detail, 0.35 * scale)
    margin = sum(round(distance * scale) for distance in (*ALONG, FLANKS[-1][0]))
    padded = np.pad(smooth, margin, "edge")
    best, total = np.full_like(detail, -np.inf), np.zeros_like(detail)
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        depth = _across(_along(padded, angle, scale), angle, scale)
        cv2.max(best, depth, best)
        total += depth
    lead = cv2.scaleAdd(total, -1 / DIRECTIONS, best, total)
    return best, blur(np.maximum(lead, 0, out=lead), scale)


def _along(plane: Plane, angle: float, scale: float) -> Plane:
    """Return sums of 27 pixels along a line, as three sums of three."""
    for distance in ALONG:
        reach = round(distance * scale)
        behind, here, ahead = (_shifted(plane, side * distance * scale, angle, reach) for side in (-1, 0, 1))
        plane = as_plane(cv2.add(behind, ahead))
        plane += here
    return plane


def _across(sums: Plane, angle: float, scale: float) -> Plane:
    """Return the mean of the flanks on both sides of a line, less its middle."""
    reach, count = round(FLANKS[-1][0] * scale), 3 ** len(ALONG)
    depth: Plane = _shifted(sums, 0, 0, reach) * (-sum(weight for _, weight in FLANKS) / count)
    for distance, weight in FLANKS:
        for side in (-1, 1):
            flank = _shifted(sums, side * distance * scale, angle + np.pi / 2, reach)
            cv2.scaleAdd(flank, weight / 2 / count, depth, depth)
    return depth


def _shifted(plane: Plane, distance: float, angle: float, margin: int) -> Plane:
    """Return a view of the plane without its margin, moved some way in one direction."""
    top, left = margin + round(distance * np.sin(angle)), margin + round(distance * np.cos(angle))
    return plane[top : top + plane.shape[0] - 2 * margin, left : left + plane.shape[1] - 2 * margin]


def _around(plane: Plane, sigma: float) -> Plane:
    """Return a wide Gaussian blur, worked out at an eighth of the size."""
    small = cv2.resize(
        plane, [max(length // 8, 1) for length in plane.shape[::-1]], interpolation=cv2.INTER_AREA
    )
    return resize(blur(as_plane(small), sigma / 8), plane.shape)

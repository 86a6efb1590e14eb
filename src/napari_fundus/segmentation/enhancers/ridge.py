"""Oriented line filters at two widths, checked against a bottom-hat. Nothing is trained.

Sizes are in pixels of a 540-pixel field. They and the weights come from a search on the tuning splits.
"""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from ..arrays import Pixels, Plane, percentiles, resize
from ..canvas import Canvas
from .bottomhat import bottom_hat

if TYPE_CHECKING:
    from ..settings import Settings

DIAMETER = 800
DIRECTIONS = 8
LENGTH = 3.0  # The deviation of the smoothing along a line.
FLANKS = (
    (2.0, 1.0),
    (7.4, 0.16),
)  # For thin and for wide vessels: how far off the background is, and a weight.
RADIUS = 7
STRIPE, UNSTRIPED = 1.5, 0.5  # The radius of the opening that removes the light stripe, and its share.
LINE, VALLEY, BOTH, BLOB = 1.7, 0.6, 1.5, 0.3  # The weights of the four kinds of evidence.
TEXTURE = 0.6  # The share of the neighbourhood's mean response that is put down to noise and choroid.
FLANK = 0.1  # The share of a vessel's peak that is taken off its flanks.
BRIGHTEST = 6.0  # In mean deviations. Lesions and the disc are cut down to this.
OFFSET = 0.55
GAIN = 1.1  # Sets where clustering cuts.
SPILL = 0.37  # Of a photograph's pixel, on each side of a vessel.


def respond(canvas: Canvas, settings: "Settings") -> Plane:
    scale, detail = canvas.scale, _detail(canvas)
    lines, directedness = _lines(detail, scale)
    # An opening takes the light stripe out of wide vessels. A bottom-hat is blind to edges, such as the disc's.
    unstriped = cv2.morphologyEx(
        cv2.GaussianBlur(detail, (0, 0), 0.6 * scale), cv2.MORPH_OPEN, _disc(STRIPE * scale)
    )
    valleys = np.maximum(
        bottom_hat(cv2.addWeighted(detail, 1 - UNSTRIPED, unstriped, UNSTRIPED, 0), RADIUS * scale), 0
    )
    blobs = cv2.morphologyEx(valleys, cv2.MORPH_OPEN, np.ones((round(10 * scale) | 1,) * 2, np.uint8))
    evidence = LINE * lines + VALLEY * valleys + BOTH * np.sqrt(directedness * valleys) - BLOB * blobs
    evidence = np.maximum(evidence, 0) * canvas.inside
    peaks = cv2.dilate(evidence, np.ones((round(7 * scale) | 1,) * 2, np.uint8))
    return canvas.widened(
        np.maximum(evidence - FLANK * peaks - TEXTURE * _around(evidence, 25 * scale), 0), SPILL
    )


def correct(response: Plane, canvas: Canvas, settings: "Settings") -> Plane:
    """Scale the response by that of the strongest tenth of the field."""
    values = canvas.sample(response)
    strong = values[values >= percentiles(values, 89)[0]].mean()
    return np.clip(response * (GAIN / max(float(strong), 1e-6)), 0, 1)


def _detail(canvas: Canvas) -> Plane:
    """Return the band's local contrast. The offset in the log keeps dark parts from being mostly noise."""
    band = canvas.filled()
    log = cv2.log(band / np.float32(canvas.sample(band).mean() + 1e-9) + OFFSET)
    detail = log - _around(log, 14 * canvas.scale)
    return np.asarray(np.minimum(detail, BRIGHTEST * np.abs(canvas.sample(detail)).mean()))


def _lines(detail: Plane, scale: float) -> tuple[Plane, Plane]:
    """Return how much darker than its flanks the best line through a pixel is, and its lead over the others."""
    smooth = cv2.GaussianBlur(detail, (0, 0), 0.35 * scale)
    best, total = np.full_like(detail, -np.inf), np.zeros_like(detail)
    for angle in np.arange(DIRECTIONS) * np.pi / DIRECTIONS:
        along = cv2.filter2D(smooth, -1, _along(angle, LENGTH * scale))
        depth = _across(along, angle, scale)
        cv2.max(best, depth, best)
        total += depth
    return best, np.asarray(cv2.GaussianBlur(np.maximum(best - total / DIRECTIONS, 0), (0, 0), scale))


def _along(angle: float, sigma: float) -> Pixels:
    """Return a Gaussian that is one pixel wide. OpenCV skips a kernel's zeros, so it is cheap."""
    reach, direction = round(1.7 * sigma), np.array([np.sin(angle), np.cos(angle)])
    steps = np.arange(-reach, reach + 1) / np.abs(direction).max()
    steps = steps[np.abs(steps) <= reach]
    kernel = np.zeros((2 * reach + 1,) * 2, np.float32)
    kernel[*(reach + np.rint(np.outer(direction, steps)).astype(int))] = np.exp(-0.5 * (steps / sigma) ** 2)
    return np.asarray(kernel / kernel.sum())


def _across(plane: Plane, angle: float, scale: float) -> Pixels:
    """Return the mean of the flanks on both sides of a line, less its middle."""
    margin = round(FLANKS[-1][0] * scale)
    padded = cv2.copyMakeBorder(plane, margin, margin, margin, margin, cv2.BORDER_REPLICATE)
    depth: Pixels = plane * -sum(weight for _, weight in FLANKS)
    for distance, weight in FLANKS:
        for side in (distance * scale, -distance * scale):
            top, left = margin + round(side * np.cos(angle)), margin - round(side * np.sin(angle))
            cv2.scaleAdd(
                padded[top : top + len(plane), left : left + plane.shape[1]], weight / 2, depth, depth
            )
    return depth


def _around(plane: Pixels, sigma: float) -> Pixels:
    """Return a wide Gaussian blur, worked out at an eighth of the size."""
    small = cv2.resize(
        plane, [max(length // 8, 1) for length in plane.shape[::-1]], interpolation=cv2.INTER_AREA
    )
    return resize(cv2.GaussianBlur(small, (0, 0), sigma / 8), plane.shape)


def _disc(radius: float) -> Pixels:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)

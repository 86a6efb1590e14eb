"""The paper's enhancer: a bottom-hat, then brightness correction."""

import cv2
import numpy as np

from ...core.brightness import percentiles
from ...core.raster import blur
from ...core.types import Picture, Plane
from ..canvas import Canvas

# The paper gives no formula for brightness correction. Each of these two raises Dice on every tuning set tried.
SMOOTHING, LOW_CLIP = 0.5, 10


def enhance(canvas: Canvas, radius: float, denoise: float, clip: float) -> tuple[Plane, Plane]:
    """Return the bottom-hat, and that with its brightness corrected."""
    band = blur(canvas.filled(), denoise * canvas.scale) if denoise else canvas.filled()
    # The disc is 2 * radius - 1 pixels across, as MATLAB's approximate ones are.
    response = bottom_hat(band, radius * canvas.scale - 1) * canvas.inside
    return response, _corrected(response, canvas, clip)


def _corrected(response: Plane, canvas: Canvas, clip: float) -> Plane:
    """Tame single pixels, clip at two percentiles of the field, and stretch what is between to 0..1."""
    response = blur(response, SMOOTHING * canvas.scale)
    low, high, top = percentiles(canvas.sample(response), LOW_CLIP, clip, 100)
    # In a drawing with few vessels, even the upper percentile is background.
    span = (high if high - low > (top - low) / 100 else top) - low
    response -= low
    response /= max(span, 1e-9)
    return np.clip(response, 0, 1, out=response)


def bottom_hat(band: Plane, radius: float) -> Plane:
    """Return the closing by a disc, minus the band: how deep each pixel lies in a narrow dark valley."""
    lines = _disc_as_lines(max(round(radius), 1))
    closed = band
    for operation in (cv2.dilate, cv2.erode):
        for line in lines:
            closed = np.asarray(operation(closed, line))
    closed -= band
    return closed


def _disc_as_lines(radius: int) -> list[Picture]:
    """Return up to eight dotted lines whose sum is close to a disc (Adams 1993), and far cheaper to apply."""
    oblique = radius // 8
    diagonal = int(0.3 * (radius - 6 * oblique))
    straight = radius - 6 * oblique - 2 * diagonal
    lines = [np.ones((2 * straight + 1,) * 2, np.uint8)]
    for steps, down, across in [(diagonal, 1, 1), (oblique, 1, 2), (oblique, 2, 1)]:
        if steps:
            line = np.zeros((2 * steps * down + 1, 2 * steps * across + 1), np.uint8)
            np.fill_diagonal(line[::down, ::across], 1)
            lines += [line, line[::-1].copy()]
    return lines

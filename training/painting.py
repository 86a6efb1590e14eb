"""Brushes for float32 pictures, grey or RGB. Points are (x, y), as OpenCV has them."""

from functools import cache

import cv2
import numpy as np

FRACTION_BITS = 4


def blur(picture, sigma):
    return cv2.GaussianBlur(picture, (0, 0), sigma) if sigma > 0.2 else picture


def blend(below, above, cover):
    """Lay one RGB picture, or colour, over another."""
    below, above = (
        np.float32(one)
        if np.ndim(one) == 3
        else cv2.add(np.zeros((*cover.shape, 3), np.float32), _scalar(one))
        for one in (below, above)
    )
    cover = np.float32(cover)
    return cv2.blendLinear(below, above, 1 - cover, cover)


def _scalar(colour):
    return (*np.broadcast_to(colour, 3).tolist(), 0)


def ramp(distance, softness=1.0):
    """Return 0 to 1, rising over `softness` pixels about where the distance is 0."""
    return np.clip(distance / softness + 0.5, 0, 1).astype(np.float32)


@cache
def places(height, width):
    """Return each pixel's x and y."""
    return np.meshgrid(np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32))


def stroke(sheet, points, widths, shade=255):
    """Draw a line of changing width on an 8-bit sheet."""
    ahead = np.gradient(points, axis=0)
    across = ahead[:, ::-1] * [1, -1] / (np.hypot(*ahead.T)[:, None] + 1e-9) * np.reshape(widths, (-1, 1)) / 2
    outline = np.concatenate([points + across, (points - across)[::-1]])
    cv2.fillPoly(sheet, [np.int32(outline * 2**FRACTION_BITS)], shade, cv2.LINE_8, FRACTION_BITS)


def walk(start, headings, step):
    """Return the points of a path that takes one step in each heading."""
    return start + step * np.cumsum(np.column_stack([np.cos(headings), np.sin(headings)]), axis=0)


def as_cover(sheet):
    return sheet * np.float32(1 / 255)


def resized(picture, shape):
    shrinks = shape[0] < picture.shape[0]
    return cv2.resize(picture, shape[1::-1], interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)

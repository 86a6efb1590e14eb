"""Sizes and shapes on the pixel grid."""

from typing import Any, TypeVar, cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from .types import Mask, Picture, Plane, Points, Shape, Window

Array = TypeVar("Array", bound=NDArray[Any])

REFERENCE_DIAMETER = 540  # DRIVE's field. Settings and constants give sizes in its pixels.


def as_plane(values: ArrayLike) -> Plane:
    """Return float32 as it is. Type checkers cannot tell what OpenCV, or arithmetic with a float, gives."""
    return np.asarray(values, np.float32)


def resize(picture: Array, shape: Shape, enlarge: int = cv2.INTER_LINEAR) -> Array:
    """Resample to `shape` (height, width), averaging where that shrinks it."""
    if picture.shape[:2] == shape[:2]:
        return picture
    method = cv2.INTER_AREA if shape[0] * shape[1] < picture.shape[0] * picture.shape[1] else enlarge
    return cast("Array", cv2.resize(picture, (shape[1], shape[0]), interpolation=method))


def sampled(picture: NDArray[Any], shape: Shape) -> Plane:
    """Resample to float32. A pixel is the mean of four of the picture's, so that any size costs alike."""
    picture = picture.view(np.uint8) if picture.dtype == bool else picture
    if picture.shape[0] * picture.shape[1] < shape[0] * shape[1]:
        return resize(as_plane(picture), shape)
    return resize(as_plane(picked(picture, (2 * shape[0], 2 * shape[1]))), shape)


def picked(picture: Array, shape: Shape) -> Array:
    """Resample by taking the nearest pixel."""
    if picture.dtype == bool:
        return cast("Array", picked(picture.view(np.uint8), shape).view(bool))
    return cast("Array", cv2.resize(picture, (shape[1], shape[0]), interpolation=cv2.INTER_NEAREST_EXACT))


def blur(picture: Array, sigma: float) -> Array:
    return cast("Array", cv2.GaussianBlur(picture, (0, 0), sigma))


def round_element(radius: float) -> Picture:
    """Return a round structuring element."""
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2), np.uint8)


def _disc_as_lines(radius: float) -> list[Picture]:
    """Return up to eight dotted lines whose sum is close to a disc (Adams 1993), and far cheaper to apply."""
    whole = max(round(radius), 1)
    oblique = whole // 8
    diagonal = int(0.3 * (whole - 6 * oblique))
    straight = whole - 6 * oblique - 2 * diagonal
    lines = [np.ones((2 * straight + 1,) * 2, np.uint8)]
    for steps, down, across in [(diagonal, 1, 1), (oblique, 1, 2), (oblique, 2, 1)]:
        if steps:
            line = np.zeros((2 * steps * down + 1, 2 * steps * across + 1), np.uint8)
            np.fill_diagonal(line[::down, ::across], 1)
            lines += [line, line[::-1].copy()]
    return lines


def eroded(picture: Array, radius: float) -> Array:
    """Return the least value within about a radius of each pixel."""
    for line in _disc_as_lines(radius):
        picture = cast("Array", cv2.erode(picture, line))
    return picture


def dilated(picture: Array, radius: float) -> Array:
    for line in _disc_as_lines(radius):
        picture = cast("Array", cv2.dilate(picture, line))
    return picture


def bounding_window(region: Mask, margin: int = 0) -> Window:
    """Return the rows and columns that hold a region."""
    left, top, width, height = cv2.boundingRect(region.view(np.uint8))
    rows = slice(max(top - margin, 0), top + height + margin)
    return rows, slice(max(left - margin, 0), left + width + margin)


def window_around(points: Points, margin: float) -> Window:
    """Return the rows and columns that hold some points."""
    (top, left), (bottom, right) = np.maximum(points.min(axis=0) - margin, 0), points.max(axis=0) + margin + 1
    return slice(int(top), int(bottom)), slice(int(left), int(right))


def corner_of(window: Window) -> Points:
    return np.array([part.start for part in window], float)


def values_at(picture: Array, points: Points) -> Array:
    """Return the value of the pixel nearest to each point."""
    pixels = np.clip(np.rint(points).astype(np.intp), 0, np.subtract(picture.shape[:2], 1))
    return cast("Array", picture[pixels[..., 0], pixels[..., 1]])


def holds(region: Mask, points: Points) -> Mask:
    """Tell which points lie in a region. Those outside its frame do not."""
    is_in_frame = ((points > -0.5) & (points < np.subtract(region.shape, 0.5))).all(axis=-1)
    return np.asarray(values_at(region, points) & is_in_frame)

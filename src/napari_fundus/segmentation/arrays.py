"""The door for arrays: photographs and masks are checked here, once."""

from functools import reduce
from typing import Any, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

Pixels: TypeAlias = NDArray[Any]
Plane: TypeAlias = NDArray[Any]  # (H, W) float32. OpenCV's stubs cannot tell which number type comes back.
Mask: TypeAlias = NDArray[np.bool_]

MIN_SIDE = 64
MAX_PIXELS = 80_000_000
MOST_LABELS = 16  # With more values than this, a mask has soft edges or lossy compression.
MOST_SHADING = 0.25  # Above the shading of masks saved as poor JPEGs, and below that of photographs.


class TooLargeError(ValueError):
    """The image is past the limit of size."""


class NotAPhotographError(ValueError):
    """The image is a mask."""


def check_size(height: int, width: int) -> None:
    """Refuse an image that is too large to hold, before its pixels are read."""
    if height * width > MAX_PIXELS:
        raise TooLargeError(
            f"The image has {width} x {height} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels: scale it down first."
        )


def as_photograph(image: ArrayLike) -> Pixels:
    """Return `image` as (H, W) or (H, W, 3), in a number type that OpenCV takes, with no value under 0."""
    photo = without_alpha(_as_picture(image, "image"))
    height, width = photo.shape[:2]
    if min(height, width) < MIN_SIDE:
        raise ValueError(
            f"The image is too small to show vessels ({width} x {height} pixels): "
            f"give one of at least {MIN_SIDE} pixels a side."
        )
    if photo.dtype not in (np.uint8, np.uint16):
        photo = photo.astype(np.float32, copy=False)
        if (darkest := photo.min()) < 0:
            photo = photo - darkest
    return np.ascontiguousarray(photo)


def as_mask(mask: ArrayLike, name: str = "mask", shape: tuple[int, ...] | None = None) -> Mask:
    """Return `mask` as bool (H, W), however its two values were stored.

    `name` is what messages call it, and `shape` that of the image which it must fit.
    """
    values = _as_picture(mask, name)
    if shape is not None and values.shape[:2] != shape[:2]:
        raise ValueError(
            f"The {name} has shape {values.shape[:2]}, which differs from the image's {shape[:2]}: "
            "choose the one that belongs to this image."
        )
    if values.ndim == 3:
        values = _paint(values)
    if values.dtype == bool:
        return np.ascontiguousarray(values)
    top = float(values.max())
    sample = values[:: 1 + len(values) // 256]
    is_label_image = values.dtype.kind in "iu" and values.itemsize > 2 and np.median(sample) == 0
    if is_label_image or np.unique(sample).size <= MOST_LABELS:
        # On a ground of 0, every label is vessel. But 2 beside 254 is a palette's idea of black.
        return np.asarray(values > (top / 16 if sample.min() > 0 and top > MOST_LABELS else 0))
    if _share_of_shading(sample / np.float32(top)) > MOST_SHADING:
        raise ValueError(
            f"The {name} looks like a photograph, with many shades: choose a black and white mask."
        )
    return np.asarray(values > top / 2)


def as_region(fov: ArrayLike, shape: tuple[int, ...]) -> Mask:
    """Return a copy of a field of view that the user gave, for an image of this shape."""
    region = as_mask(fov, "field of view", shape)
    if not region.any():
        raise ValueError("The field of view is empty: paint the region to look at, or give none.")
    return region.copy()


def _paint(picture: Pixels) -> Pixels:
    """Return how strongly each pixel of a colour mask is painted."""
    paint: Pixels = reduce(np.maximum, np.moveaxis(np.atleast_3d(without_alpha(picture)), -1, 0))
    alpha = picture[..., -1]
    if picture.shape[2] in (1, 3) or alpha.min() == alpha.max():
        return paint
    # Strokes on a transparent layer count whatever their colour, black included.
    shown = paint[alpha > alpha.max() / 2]
    return alpha if shown.min() >= shown.max() / 2 else paint * (alpha > 0)


def without_alpha(picture: Pixels) -> Pixels:
    """Return the RGB or grey part of a picture."""
    if picture.ndim == 2:
        return picture
    return picture[..., :3] if picture.shape[2] >= 3 else picture[..., 0]


def _share_of_shading(rows: Pixels) -> float:
    """Return the share of lit pixels that are grey like their neighbour, as no soft edge of a line is."""
    lit = rows[:, 1:] > 1 / 8
    shaded = lit & (rows[:, 1:] < 0.9) & (np.abs(np.diff(rows)) < 1 / 24)
    return float(shaded[lit].mean()) if lit.any() else 0.0


def _as_picture(array: ArrayLike, name: str) -> Pixels:
    """Return one finite picture, without leading axes of one."""
    shape = np.shape(array)
    while len(shape) > 2 and shape[0] == 1:
        shape = shape[1:]
    if not (len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4)) or 0 in shape:
        raise ValueError(
            f"The {name} has shape {np.shape(array)}: give one picture, as (height, width) or "
            "(height, width, 3). To open a file, use read_image or read_mask."
        )
    check_size(*shape[:2])
    picture = np.asarray(array).reshape(shape)
    if picture.dtype.kind not in "buif":
        raise ValueError(f"The {name} holds {picture.dtype} values: give an array of real numbers.")
    if picture.dtype.kind == "f" and not np.isfinite(picture).all():
        raise ValueError(f"The {name} holds NaN or infinite values: replace them, say with numpy.nan_to_num.")
    return picture.astype(picture.dtype.newbyteorder("="), copy=False)


def white_level(photo: Pixels) -> float:
    """Return the value of white: that of the smallest usual number type that holds the photograph."""
    if photo.dtype == np.uint8:
        return 255.0
    top = float(photo[::4, ::4].max())
    return next((white for white in (1.0, 255.0, 4095.0, 65535.0) if top <= white * 1.5), top)


def resize(plane: Pixels, shape: tuple[int, ...], enlarge: int = cv2.INTER_LINEAR) -> Pixels:
    """Resample to `shape` (height, width), averaging where that shrinks it."""
    if plane.shape[:2] == shape[:2]:
        return plane
    return cv2.resize(plane, (shape[1], shape[0]), interpolation=interpolation(plane.shape, shape, enlarge))


def interpolation(old: tuple[int, ...], new: tuple[int, ...], enlarge: int = cv2.INTER_LINEAR) -> int:
    return cv2.INTER_AREA if new[0] * new[1] < old[0] * old[1] else enlarge


def disc(radius: float) -> Pixels:
    """Return a round structuring element."""
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (2 * round(radius) + 1,) * 2)


def percentiles(values: Pixels, *shares: float) -> list[float]:
    """Return the values at these percentiles, by nearest rank. A sort beats numpy.percentile severalfold."""
    ranked = np.sort(values, axis=None)
    return [float(ranked[round(share / 100 * (ranked.size - 1))]) for share in shares]

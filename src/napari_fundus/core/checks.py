"""The checks that any array from a user must pass."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .errors import TooLargeError
from .types import Point, Shape

MAX_PIXELS = 80_000_000


def check_size(height: int, width: int) -> None:
    """Refuse an image that is too large to hold, before its pixels are read."""
    if height * width > MAX_PIXELS:
        raise TooLargeError(
            f"The image has {width} x {height} pixels, over the limit of "
            f"{MAX_PIXELS // 10**6} megapixels: scale it down first."
        )


def one_picture(array: ArrayLike, name: str) -> NDArray[Any]:
    """Return one finite picture, without leading axes of one. `name` is what messages call it."""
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


def as_point(point: Point, shape: Shape) -> Point:
    """Return a point that lies in an image of this shape."""
    row, column = point
    if not (-0.5 <= row < shape[0] - 0.5 and -0.5 <= column < shape[1] - 0.5):
        raise ValueError(
            f"The point ({row:g}, {column:g}) is outside the image of shape {shape[:2]}: give (row, column)."
        )
    return float(row), float(column)

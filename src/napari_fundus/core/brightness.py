"""A photograph's bands and levels, whatever its number type."""

from typing import Any, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from .types import Picture, Pixels

BANDS = ("red", "green", "blue", "luma")
WHOLE_WHITES = tuple(2.0**bits - 1 for bits in (8, 10, 12, 14, 16))


def band_of(photo: Pixels, name: str) -> Pixels:
    if photo.ndim == 2:
        return photo
    if name == "luma":
        return np.asarray(cv2.cvtColor(photo.astype(np.float32), cv2.COLOR_RGB2GRAY), np.float32)
    return cast("Pixels", cv2.extractChannel(photo, BANDS.index(name)))


def white_level(photo: Pixels) -> float:
    """Guess the value of white: that of the smallest usual bit depth that holds the photograph."""
    if photo.dtype == np.uint8:
        return 255.0
    top = float(photo[::4, ::4].max())
    # Filters overshoot, so floats may pass their white a little.
    overshoot = 1.5 if photo.dtype.kind == "f" else 1
    return next((white for white in (1.0, *WHOLE_WHITES) if top <= white * overshoot), top)


def displayable(photo: Pixels) -> Picture:
    """Return a photograph as 8-bit RGB."""
    eight = photo if photo.dtype == np.uint8 else cv2.convertScaleAbs(photo, alpha=255 / white_level(photo))
    return np.asarray(cv2.cvtColor(eight, cv2.COLOR_GRAY2RGB) if eight.ndim == 2 else eight, np.uint8)


def without_alpha(picture: NDArray[Any]) -> NDArray[Any]:
    """Return the RGB or grey part of a picture."""
    if picture.ndim == 2:
        return picture
    return picture[..., :3] if picture.shape[2] >= 3 else picture[..., 0]


def percentiles(values: NDArray[Any], *shares: float) -> list[float]:
    """Return the values at these percentiles, by nearest rank. A sort beats numpy.percentile severalfold."""
    ranked = np.sort(values, axis=None)
    return [float(ranked[round(share / 100 * (ranked.size - 1))]) for share in shares]

"""EXIF rotation. Pixels stay in their stored order, which napari shows, and a photo viewer turns them upright."""

from typing import TypeVar, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from .brightness import band_of
from .photographs import Photograph
from .raster import blur, resize
from .types import Mask, Plane, Point, Shape

Value = TypeVar("Value", bound=np.generic)

# For each of EXIF's codes: whether a viewer swaps rows with columns, and its steps through the result's axes.
TURNS = {
    **{1: (False, 1, 1), 2: (False, 1, -1), 3: (False, -1, -1), 4: (False, -1, 1)},
    **{5: (True, 1, 1), 6: (True, 1, -1), 7: (True, -1, -1), 8: (True, -1, 1)},
}
COMPARED_SIDE = 512


def upright(picture: NDArray[Value], orientation: int) -> NDArray[Value]:
    """Return a picture as a photo viewer shows it."""
    swaps, down, across = TURNS[orientation]
    return np.ascontiguousarray((picture.swapaxes(0, 1) if swaps else picture)[::down, ::across])


def rightward(orientation: int) -> Point:
    """Return the step through the stored rows and columns that a photo viewer shows as one to the right."""
    swaps, _, across = TURNS[orientation]
    return (across, 0) if swaps else (0, across)


def in_stored_order(picture: NDArray[Value], orientation: int) -> NDArray[Value]:
    return upright(picture, {6: 8, 8: 6}.get(orientation, orientation))


def lined_up(mask: NDArray[Value], photograph: Photograph, orientation: int = 1) -> NDArray[Value]:
    """Return a mask, with this orientation of its own, in the order of its photograph's pixels.

    It may have been drawn in napari, or upright in a painting program, and its file does not say which.
    So the one that follows the photograph's detail is chosen.
    """
    if orientation == photograph.orientation:
        return mask
    shape = photograph.image.shape[:2]
    turned = in_stored_order(upright(mask, orientation), photograph.orientation)
    fitting = [one for one in (mask, turned) if one.shape == shape]
    if len(fitting) < 2:
        return fitting[0] if fitting else mask
    seen = _detail(band_of(photograph.image, "green").astype(np.float32), shape)

    def agreement(one: NDArray[Value]) -> float:
        # By sign alone, since the rim's contrast would swamp the vessels'.
        return abs(float(np.vdot(np.sign(seen), _detail(cast("Mask", one != 0).astype(np.float32), shape))))

    return max(fitting, key=agreement)


def _detail(plane: Plane, shape: Shape) -> Plane:
    small = resize(plane, tuple(max(length * COMPARED_SIDE // max(shape), 1) for length in shape))
    return np.asarray(cv2.subtract(blur(small, 1), blur(small, 4)), np.float32)

"""Arteries and veins as the labels of one picture, and as the colours that data sets give them."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from .brightness import without_alpha
from .types import Labels, Mask, Picture

ARTERY, VEIN, CROSSING, UNKNOWN = 1, 2, 3, 4  # A crossing has the bits of both.
COLOURS = {ARTERY: (255, 0, 0), VEIN: (0, 0, 255), CROSSING: (0, 255, 0), UNKNOWN: (255, 255, 255)}
NAMES = {ARTERY: "artery", VEIN: "vein", CROSSING: "crossing", UNKNOWN: "unknown"}
# By the bits of red, green and blue. Some data sets mix red with blue at a crossing.
_BY_COLOUR = np.array([0, ARTERY, CROSSING, UNKNOWN, VEIN, CROSSING, UNKNOWN, UNKNOWN], np.uint8)
LEAST_SHARE = 0.05  # Of the lit pixels, in red and in blue, for a mask's colours to be classes.


def as_classes(vessels: Mask, arteries: Mask | None, veins: Mask | None) -> Picture:
    """Return a label for each of the vessels' pixels."""
    if arteries is None or veins is None:
        return vessels * np.uint8(UNKNOWN)
    bits = arteries.view(np.uint8) + veins.view(np.uint8) * np.uint8(VEIN)
    return np.asarray((bits + (bits == 0) * np.uint8(UNKNOWN)) * vessels, np.uint8)


def arteries_and_veins(classes: Labels) -> tuple[Mask, Mask]:
    both = classes == CROSSING
    return (classes == ARTERY) | both, (classes == VEIN) | both


def coloured(classes: Picture) -> Picture:
    return np.array([(0, 0, 0), *COLOURS.values()], np.uint8).take(classes, axis=0)


def classes_in(picture: NDArray[Any]) -> Picture | None:
    """Return the labels of a mask that has red arteries and blue veins, and None for any other picture."""
    if picture.ndim != 3 or picture.shape[2] < 3:
        return None
    some = by_colour(picture[:: 1 + len(picture) // 256])
    least = LEAST_SHARE * np.count_nonzero(some)
    has_both = all(np.count_nonzero(some == label) > least for label in (ARTERY, VEIN))
    return by_colour(picture) if has_both else None


def by_colour(picture: NDArray[Any]) -> Picture:
    """Return the label that each pixel's colour is nearest to. Grey is a vessel of unknown class."""
    bands = np.broadcast_to(np.atleast_3d(without_alpha(picture)), (*picture.shape[:2], 3))
    brightest = np.maximum(np.maximum(bands[..., 0], bands[..., 1]), bands[..., 2])
    is_lit, classes = brightest > brightest.max() / 2, np.zeros(brightest.shape, np.uint8)
    classes[is_lit] = _BY_COLOUR.take((bands[is_lit] > 0.6 * brightest[is_lit, None]) @ [1, 2, 4])
    return classes

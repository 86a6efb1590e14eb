"""Masks, from the many ways in which people store them."""

from functools import reduce
from typing import Any, Protocol, TypeAlias, cast, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .brightness import without_alpha
from .checks import one_picture
from .types import Labels, Mask, Shape

MOST_LABELS = 16  # With more values than this, a mask has soft edges or lossy compression.
MOST_SHADING = 0.25  # Above the shading of masks saved as poor JPEGs, and below that of photographs.
NEARLY_BLACK = 1 / 5  # Of the brightest value. Painting programs' darkest swatches reach about a seventh.
FIRST_LABELS = 4
MOST_VESSELS = 0.6  # No retina's vessels fill more of a frame, or of a field, than this.


@runtime_checkable
class HasVessels(Protocol):
    """A result, or an Eye."""

    @property
    def vessels(self) -> Mask: ...

    @property
    def fov(self) -> Mask: ...


MaskLike: TypeAlias = ArrayLike | HasVessels


def as_mask(mask: MaskLike, name: str = "mask", shape: Shape | None = None) -> Mask:
    """Return `mask` as bool (H, W), however it was stored.

    `name` is what messages call it, and `shape` that of the image which it must fit.
    """
    values = one_picture(mask.vessels if isinstance(mask, HasVessels) else mask, name)
    if shape is not None and values.shape[:2] != shape[:2]:
        raise ValueError(
            f"The {name} has shape {values.shape[:2]}, which differs from the image's {shape[:2]}: "
            "choose the one that belongs to this image."
        )
    if values.ndim == 3:
        values = _paint(values)
    if values.dtype == bool:
        return np.ascontiguousarray(values)
    top, rows = float(values.max()), _some_rows(values)
    shades = np.unique(rows)
    if len(shades) <= MOST_LABELS:
        return _all_but_black(values, shades, top)
    if values.dtype.kind in "iu" and values.itemsize > 2 and np.median(rows) == 0:
        return as_labels(values).astype(bool)
    if _share_of_shading(rows / np.float32(top)) > MOST_SHADING:
        raise ValueError(
            f"The {name} looks like a photograph, with many shades: choose a black and white mask."
        )
    return np.asarray(values > top / 2)


def as_labels(labels: Labels) -> Labels:
    """Return labels as they are, unless they are the shades of a lossy mask that was turned into labels."""
    rows = _some_rows(labels)
    lit = (rows[:, 1:] > 0) & (rows[:, :-1] > 0)
    is_speckled = np.count_nonzero(lit & (rows[:, 1:] != rows[:, :-1])) > 0.15 * np.count_nonzero(lit)
    if is_speckled and 127 < rows.max() <= 255 and len(np.unique(rows)) > 4:
        return cast("Labels", (labels > 127).view(np.uint8))
    return labels


def as_region(fov: MaskLike, shape: Shape) -> Mask:
    """Return a copy of a field of view that the user gave, for an image of this shape."""
    region = as_mask(fov.fov if isinstance(fov, HasVessels) else fov, "field of view", shape)
    if not region.any():
        raise ValueError("The field of view is empty: paint the region to look at, or give none.")
    return region.copy()


def as_vessels(mask: MaskLike, name: str, shape: Shape | None = None, fov: Mask | None = None) -> Mask:
    """Return a whole retina's vessels, which never fill most of the frame, nor of its field of view."""
    vessels = as_mask(mask, name, shape)
    share = np.count_nonzero(vessels) / vessels.size
    if fov is not None:
        share = max(share, np.count_nonzero(vessels & fov) / np.count_nonzero(fov))
    if share > MOST_VESSELS:
        raise ValueError(
            f"The {name} is mostly lit, like a field of view or a negative: give white vessels on black."
        )
    return vessels


def _some_rows(values: NDArray[Any]) -> NDArray[Any]:
    return values[:: 1 + len(values) // 256]


def _all_but_black(values: NDArray[Any], shades: NDArray[Any], top: float) -> Mask:
    """Count each of a few values, but for black, and for the near black of a palette or an eraser."""
    if not (192 <= top <= 255 or top > 49_152):  # Nothing is white, so the values are labels.
        return np.asarray(values > 0)
    lit = np.asarray(values > top * NEARLY_BLACK)
    for shade in shades[1:] if shades[0] == 0 else ():
        # A dim value is a label or a class if it is drawn as lines. Those of a brush are the first few labels.
        thickest = 4 if shade <= FIRST_LABELS else 1.5 if shade > MOST_LABELS else 0
        if shade <= top * NEARLY_BLACK and _thickness(dim := values == shade) < thickest * _thickness(lit):
            lit |= dim
    return lit


def _thickness(mask: Mask) -> float:
    outline = np.count_nonzero(mask[1:] != mask[:-1]) + np.count_nonzero(mask[:, 1:] != mask[:, :-1])
    return float(2 * np.count_nonzero(mask) / (outline or 1))


def _paint(picture: NDArray[Any]) -> NDArray[Any]:
    """Return how strongly each pixel of a colour mask is painted."""
    paint: NDArray[Any] = reduce(np.maximum, np.moveaxis(np.atleast_3d(without_alpha(picture)), -1, 0))
    if picture.shape[2] >= 3 and (top := paint.max()) > MOST_LABELS:
        paint = paint * (paint > top * NEARLY_BLACK)  # In colour, a dim value is never a label.
    alpha = picture[..., -1]
    if picture.shape[2] in (1, 3) or alpha.min() == alpha.max():
        return paint
    # Strokes on a transparent layer count whatever their colour, black included.
    shown = paint[alpha > alpha.max() / 2]
    return alpha if shown.min() >= shown.max() / 2 else paint * (alpha > 0)


def _share_of_shading(rows: NDArray[Any]) -> float:
    """Return the share of lit pixels that are grey like their neighbour, as no soft edge of a line is."""
    lit = rows[:, 1:] > 1 / 8
    shaded = lit & (rows[:, 1:] < 0.9) & (np.abs(np.diff(rows)) < 1 / 24)
    return float(shaded[lit].mean()) if lit.any() else 0.0

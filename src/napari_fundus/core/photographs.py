"""A photograph's pixels, with what its file said of them."""

from dataclasses import dataclass, field, replace
from typing import Literal, Protocol, TypeAlias, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike

from .brightness import without_alpha
from .checks import one_picture
from .types import Pixels

MIN_SIDE = 64
Side: TypeAlias = Literal["left", "right"]


@dataclass(frozen=True)
class Spacing:
    """The distances between rows and between columns: micrometres if `calibrated`, else just a proportion."""

    rows: float
    columns: float
    calibrated: bool = True


@dataclass(frozen=True, eq=False)
class Photograph:
    """Pixels in the order that their file stores them. What a file does not say is None.

    Attributes
    ----------
    white
        The greatest value that the stored bit depth allows.
    side
        Which eye it shows.
    orientation
        EXIF's code, 1 to 8, for how a photo viewer turns it.
    """

    image: Pixels = field(repr=False)
    white: float | None = None
    spacing: Spacing | None = None
    side: Side | None = None
    orientation: int = 1


@runtime_checkable
class HasPhotograph(Protocol):
    """A result, or an Eye."""

    @property
    def photograph(self) -> Photograph: ...


PhotographLike: TypeAlias = ArrayLike | Photograph | HasPhotograph


def as_photograph(image: PhotographLike) -> Photograph:
    """Return a photograph whose pixels are of a kind that every step takes, with no value under 0."""
    if isinstance(image, HasPhotograph):
        return image.photograph
    if isinstance(image, Photograph):
        return replace(image, image=_checked(image.image))
    return Photograph(_checked(image))


def _checked(image: ArrayLike) -> Pixels:
    photo = without_alpha(one_picture(image, "image"))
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

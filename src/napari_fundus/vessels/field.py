"""The field of view, and what else the field network makes of a photograph's thumbnail."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from ..core.raster import as_plane, bounding_window, corner_of, sampled, window_around
from ..core.types import Mask, Pixels, Plane
from ..networks import FIELD
from .outlines import trace_outlines

THUMBNAIL_SIDE = 256  # Of a square with a thumbnail's area.
SMALL_FIELD = 0.3  # A field whose box covers less of the frame than this gets a second, closer look.
# Ordinary cameras' rims are from 0.65 to 1.35 times the anatomy's estimate. Wide-field cameras' are more.
ORDINARY_RIMS = 0.5, 1.4
# A field this many times the eye's size shows its anatomy small, so its middle is looked at again.
MAYBE_WIDE = 1.2
# A wide field is mostly periphery, where vessels are thinner. Its eye is taken smaller, by this power of its width.
PERIPHERY = -0.25


@dataclass(frozen=True)
class Field:
    """Where the retina is. Lengths are in the photograph's pixels.

    Attributes
    ----------
    mask
        The whole frame, if no part of it looks like retina.
    eye_size
        How wide a 45° field would be, judged from the anatomy.
    rim
        The diameter of a round rim.
    fade
        The depth over which the rim fades.
    retina, bright_vessels
        The log odds that this is a retina at all, and that its vessels are bright.
    """

    mask: Mask
    eye_size: float
    rim: float | None
    fade: float
    retina: float
    bright_vessels: float

    @cached_property
    def width(self) -> float:
        """The rim's diameter, or that of a circle with the field's area."""
        return self.rim or 2 * math.sqrt(np.count_nonzero(self.mask) / math.pi)

    @property
    def diameter(self) -> float:
        """The size to work at. A rim is the steadier ruler, where the anatomy shows it to be an ordinary camera's."""
        low, high = ORDINARY_RIMS
        ratio = self.width / self.eye_size
        if self.rim and low < ratio < high:
            return self.rim
        return self.eye_size * math.pow(max(ratio, 1), PERIPHERY)


def find_field(photo: Pixels) -> Field:
    """Look at a photograph's thumbnail, and closer where the field or its anatomy is small in that."""
    field = _look_at(photo)
    window = bounding_window(field.mask, margin=round(0.03 * field.width + max(photo.shape) / 100))
    if photo[window].size < SMALL_FIELD * photo.size and min(photo[window].shape[:2]) >= FIELD.stride:
        closer, mask = find_field(photo[window]), np.zeros_like(field.mask)
        mask[window] = closer.mask
        return replace(closer, mask=mask)
    if field.width < MAYBE_WIDE * field.eye_size:
        return field
    middle = corner_of(window)[None] + np.divide(photo[window].shape[:2], 2)
    second = _glance_at(photo[window_around(middle, field.eye_size / 2)])
    if second.retina <= 0:
        return field
    return replace(field, eye_size=math.sqrt(field.eye_size * second.eye_size))


class _Glance(NamedTuple):
    """The network's answer for one thumbnail, named as in a Field."""

    logits: Plane
    eye_size: float
    fade: float
    retina: float
    bright_vessels: float


def _look_at(photo: Pixels) -> Field:
    seen = _glance_at(photo)
    outlines = trace_outlines(seen.logits, photo.shape)
    mask, rim = outlines.filled(photo.shape), outlines.diameter and round(outlines.diameter, 1)
    return Field(
        mask if mask.any() else ~mask, seen.eye_size, rim, seen.fade, seen.retina, seen.bright_vessels
    )


def _glance_at(photo: Pixels) -> _Glance:
    height, width = photo.shape[:2]
    zoom = THUMBNAIL_SIDE / math.sqrt(height * width)
    shape = tuple(max(round(length * zoom / FIELD.stride), 1) * FIELD.stride for length in (height, width))
    small = sampled(photo, shape)
    logits, findings = FIELD(as_plane(cv2.cvtColor(small, cv2.COLOR_GRAY2RGB)) if photo.ndim == 2 else small)
    # Rounding keeps the last bits of arithmetic, which differ with the number type, from moving the scale.
    retina, bright, size, fade = findings.astype(float).round(2).tolist()
    step = math.sqrt(height * width / math.prod(shape))
    return _Glance(logits[0], THUMBNAIL_SIDE * math.exp(size) * step, max(fade, 0) * step, retina, bright)

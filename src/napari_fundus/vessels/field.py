"""The field of view, and what else the field network makes of a photograph's thumbnail."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..core.raster import as_plane, window_around
from ..core.types import Mask, Pixels, Plane
from ..networks import FIELD
from .outlines import trace_outlines

THUMBNAIL_SIDE = 256  # Of a square with a thumbnail's area.
SMALL_FIELD = 0.3  # A field whose box covers less of the frame than this gets a second, closer look.
# Ordinary cameras' rims are from 0.7 to 1.3 times the anatomy's estimate, which is itself good to about 15%.
ORDINARY_RIMS = 0.5, 1.65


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

    @property
    def diameter(self) -> float:
        """The eye's size. A rim is the steadier ruler, where the anatomy shows it to be an ordinary camera's."""
        low, high = ORDINARY_RIMS
        return self.rim if self.rim and low < self.rim / self.eye_size < high else self.eye_size


def find_field(photo: Pixels, looks: int = 3) -> Field:
    thumbnail = _thumbnail(photo)
    logits, findings = FIELD(thumbnail)
    # Rounding keeps the last bits of arithmetic, which differ with the number type, from moving the scale.
    retina, bright, size, fade = findings.astype(float).round(2).tolist()
    outlines = trace_outlines(logits[0], photo.shape)
    frame, step = (
        photo.shape[:2],
        math.sqrt(photo[..., 0].size if photo.ndim == 3 else photo.size) / THUMBNAIL_SIDE,
    )

    if outlines.polygons and looks > 1:
        corners = np.concatenate(outlines.polygons)
        window = window_around(corners, margin=3 * step + 0.03 * np.ptp(corners, axis=0).max())
        if min(photo[window].shape[:2]) > 32 and photo[window].size < SMALL_FIELD * photo.size:
            closer, mask = find_field(photo[window], looks - 1), np.zeros(frame, bool)
            mask[window] = closer.mask
            return replace(closer, mask=mask)
    mask = outlines.filled(frame)
    eye_size = THUMBNAIL_SIDE * math.exp(size) * math.sqrt(mask.size / thumbnail[..., 0].size)
    rim = outlines.diameter and round(outlines.diameter, 1)
    return Field(mask if mask.any() else ~mask, eye_size, rim, max(fade, 0) * step, retina, bright)


def _thumbnail(photo: Pixels) -> Plane:
    """Return RGB. Each pixel is the mean of a few of the photograph's, so the cost is the same for any size."""
    height, width = photo.shape[:2]
    zoom = THUMBNAIL_SIDE / math.sqrt(height * width)
    size = [max(round(length * zoom / FIELD.stride), 1) * FIELD.stride for length in (width, height)]
    samples = 2 if zoom > 1 / 3 else 3
    picked = cv2.resize(photo, [samples * length for length in size], interpolation=cv2.INTER_NEAREST_EXACT)
    small = cv2.resize(as_plane(picked), size, interpolation=cv2.INTER_AREA)
    return as_plane(cv2.cvtColor(small, cv2.COLOR_GRAY2RGB) if photo.ndim == 2 else small)

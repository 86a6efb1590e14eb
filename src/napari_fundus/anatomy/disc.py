"""The optic disc."""

import math
from dataclasses import dataclass, field

import cv2
import numpy as np

from ..core.masks import MaskLike, as_mask
from ..core.types import Mask, Point, Shape


@dataclass(frozen=True, eq=False)
class Disc:
    """The disc's `mask`, its `centre` as (row, column), and the `diameter` of the circle of equal area."""

    centre: Point
    diameter: float
    mask: Mask = field(repr=False)


def as_disc(disc: Disc | MaskLike, shape: Shape) -> Disc | None:
    """Return the disc that a mask outlines, in an image of this shape. An empty mask outlines none."""
    mask = as_mask(disc.mask if isinstance(disc, Disc) else disc, "disc", shape).copy()
    moments = cv2.moments(mask.view(np.uint8))
    if not (area := moments["m00"]):
        return None
    return Disc((moments["m01"] / area, moments["m10"] / area), 2 * math.sqrt(area / math.pi), mask)

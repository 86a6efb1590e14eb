"""A mask that lies somewhere on an image: shifted, scaled or turned."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from .checks import one_picture
from .classes import UNKNOWN, classes_in
from .masks import MaskLike, as_labels, as_mask, as_region
from .orientation import lined_up
from .photographs import Photograph
from .types import Mask, Numbers, Picture, Shape


@dataclass(frozen=True)
class PlacedMask:
    """An array that may not be loaded yet. The 3 x 3 `warp` takes a pixel of the image's `frame` to one of its own."""

    data: Any
    name: str
    is_labels: bool
    frame: Shape
    warp: Numbers
    holds_classes: bool = False

    @property
    def _is_moved(self) -> bool:
        return not np.allclose(self.warp, np.eye(3), atol=1e-6)

    def read(self, photograph: Photograph | None = None) -> Mask:
        """Return the mask. Given its photograph, one that was drawn upright is turned to match."""
        mask = as_labels(np.asarray(self.data)) != 0 if self.is_labels else as_mask(self.data, self.name)
        return self._placed(mask.view(np.uint8), photograph).view(bool)

    def read_classes(self, photograph: Photograph | None = None) -> Picture | None:
        """Return its arteries and veins as labels, if it has them, or has their colours."""
        if self.holds_classes:
            return self._placed(np.minimum(self.data, UNKNOWN).astype(np.uint8), photograph)
        classes = None if self.is_labels else classes_in(one_picture(self.data, self.name))
        return None if classes is None else self._placed(classes, photograph)

    def narrowing(self, region: MaskLike | None) -> MaskLike | None:
        """Return a region, or the whole frame for None, less the part that this mask does not cover."""
        if not self._is_moved:
            return region
        covered = self._placed(np.ones(self.data.shape[:2], np.uint8), None).view(bool)
        if region is not None and not (covered := as_region(region, self.frame) & covered).any():
            raise ValueError(f"The {self.name} does not overlap the field of view: check the layers' scales.")
        return covered

    def _placed(self, mask: Picture, photograph: Photograph | None) -> Picture:
        if not self._is_moved:
            return mask if photograph is None else lined_up(mask, photograph)
        flags, size = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, (self.frame[1], self.frame[0])
        placed = cv2.warpAffine(mask, self.warp[[1, 0]][:, [1, 0, 2]], size, flags=flags)
        if mask.any() and not placed.any():
            raise ValueError(f"The {self.name} does not overlap the image: line the two layers up.")
        return np.asarray(placed, np.uint8)

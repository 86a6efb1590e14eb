"""A mask that lies somewhere on an image: shifted, scaled or turned."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from .masks import MaskLike, as_labels, as_mask, as_region
from .orientation import lined_up
from .photographs import Photograph
from .types import Mask, Numbers, Shape


@dataclass(frozen=True)
class PlacedMask:
    """An array that may not be loaded yet. The 3 x 3 `warp` takes a pixel of the image's `frame` to one of its own."""

    data: Any
    name: str
    is_labels: bool
    frame: Shape
    warp: Numbers

    @property
    def _is_moved(self) -> bool:
        return not np.allclose(self.warp, np.eye(3), atol=1e-6)

    def read(self, photograph: Photograph | None = None) -> Mask:
        """Return the mask. Given its photograph, one that was drawn upright is turned to match."""
        mask = as_labels(np.asarray(self.data)) != 0 if self.is_labels else as_mask(self.data, self.name)
        if self._is_moved:
            return self._warped(mask)
        return mask if photograph is None else lined_up(mask, photograph)

    def narrowing(self, region: MaskLike | None) -> MaskLike | None:
        """Return a region, or the whole frame for None, less the part that this mask does not cover."""
        if not self._is_moved:
            return region
        covered = self._warped(np.ones(self.data.shape[:2], bool))
        if region is not None and not (covered := as_region(region, self.frame) & covered).any():
            raise ValueError(f"The {self.name} does not overlap the field of view: check the layers' scales.")
        return covered

    def _warped(self, mask: Mask) -> Mask:
        flags, size = cv2.INTER_NEAREST | cv2.WARP_INVERSE_MAP, (self.frame[1], self.frame[0])
        placed = cv2.warpAffine(mask.view(np.uint8), self.warp[[1, 0]][:, [1, 0, 2]], size, flags=flags)
        if mask.any() and not placed.any():
            raise ValueError(f"The {self.name} does not overlap the image: line the two layers up.")
        return np.asarray(placed, bool)

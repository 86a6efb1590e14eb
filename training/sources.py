"""The openly licensed training photographs, each cut to its field."""

import pickle
from dataclasses import dataclass

import cv2
import numpy as np

import napari_fundus as nf

from .painting import resized

# The width of a 45° field, which is about 6.7 optic discs, as a share of each camera's own field.
EYE_SIZES = {"CHASE_DB1": 1.35, "HRF": 0.78, "FIVES": 0.85, "IDRiD": 1.0}
WIDEST = 1640  # Fields are kept no larger than the enhancer ever shows them.


@dataclass(frozen=True)
class Photograph:
    """One photograph. Its three pictures are 8-bit, and as wide as its field."""

    camera: str
    image: np.ndarray
    vessels: np.ndarray
    field: np.ndarray

    @property
    def diameter(self):
        return self.image.shape[1]

    @property
    def eye_size(self):
        return self.diameter * EYE_SIZES[self.camera]

    def at(self, diameter):
        """Return it with a field of this width."""
        shape = round(len(self.image) * diameter / self.diameter), diameter
        return Photograph(
            self.camera, *(resized(one, shape) for one in (self.image, self.vessels, self.field))
        )


def load(cache):
    """Return the photographs that networks may train on. The first call makes the file `cache`."""
    if not cache.exists():
        from benchmarks.datasets import cases

        photographs = [_prepared(name, case) for name in EYE_SIZES for case in cases(name, "tune")]
        cache.parent.mkdir(parents=True, exist_ok=True)
        cache.write_bytes(pickle.dumps(photographs))
    return pickle.loads(cache.read_bytes())


def _prepared(camera, case):
    image = nf.read_image(case.image)
    field = _lit_field(image)
    vessels = nf.read_mask(case.truth) if case.truth else _model_labels(image)
    left, top, width, height = cv2.boundingRect(field)
    pictures = image, np.uint8(vessels * 255), field
    whole = Photograph(camera, *(one[top : top + height, left : left + width].copy() for one in pictures))
    return whole.at(min(width, WIDEST))


def _lit_field(image):
    """Outline a field on a black surround, which all these cameras have, without its notch or any text."""
    brightness = cv2.medianBlur(image.max(axis=2), 5)
    black = np.median(brightness[[0, -1]][:, [*range(20), *range(-20, 0)]])
    glow = 0.16 * (np.percentile(brightness, 70) - black)
    lit = np.pad(brightness > black + max(glow, 7), 1).view(np.uint8)
    reach = image.shape[1] / 12
    core = cv2.distanceTransform(lit, cv2.DIST_L2, cv2.DIST_MASK_PRECISE) > reach
    opened = cv2.distanceTransform(np.uint8(~core), cv2.DIST_L2, cv2.DIST_MASK_PRECISE) <= reach
    # The frame cuts some fields, and the opening must not round those corners.
    middle, radius = cv2.minEnclosingCircle(cv2.findNonZero(np.uint8(opened)))
    disc = cv2.circle(np.zeros_like(lit), np.int32(middle), round(radius), 1, -1)
    hull = cv2.convexHull(cv2.findNonZero(lit & disc))
    return cv2.fillConvexPoly(np.zeros_like(lit), hull, 255)[1:-1, 1:-1]


def _model_labels(image):
    """Return the shipped network's chance of vessel, as a mean over the four quarter turns."""
    return np.mean([np.rot90(nf.enhance(np.rot90(image, turn)), -turn) for turn in range(4)], axis=0)

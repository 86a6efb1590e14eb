"""Windows on the training photographs, for the networks that read colour, a field and a vessel mask."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from .painting import as_cover, blur


class Window(NamedTuple):
    """A square of `side` pixels. `matrix` takes a photograph's (x, y) to its own."""

    matrix: np.ndarray
    side: int

    @classmethod
    def around(cls, chance, centre, side, zoom, upright=0.0):
        """Place it turned, stretched a little and perhaps mirrored. In a share of the calls it is nearly upright."""
        turn = chance.normal(0, 0.15) if chance.odds(upright) else chance.uniform(0, math.tau)
        stretch = np.exp(chance.normal(0, 0.04, (2, 1))) * chance.choice([-1, 1], (2, 1))
        linear = zoom * stretch * [[math.cos(turn), math.sin(turn)], [-math.sin(turn), math.cos(turn)]]
        return cls(np.column_stack([linear, (side - 1) / 2 - linear @ centre]), side)

    def on(self, picture):
        """Return what it shows of an 8-bit picture, from 0 to 1."""
        return as_cover(cv2.warpAffine(picture, self.matrix, (self.side, self.side)))

    def place(self, points):
        return points @ self.matrix[:, :2].T + self.matrix[:, 2]


def somewhere_in(chance, photograph):
    """Return a point of the field, away from its rim."""
    while True:
        point = chance.uniform(0, photograph.field.shape[::-1])
        middle = np.divide(photograph.field.shape[::-1], 2)
        if (
            photograph.field[int(point[1]), int(point[0])]
            and math.dist(point, middle) < 0.42 * photograph.diameter
        ):
            return point


def another_mask(chance, vessels, scale):
    """Return vessels as another grader or method would have drawn them: thinner or wider, and with fewer fine ones."""
    if chance.odds(0.2):
        return vessels
    soft = blur(vessels, chance.uniform(0.3, 0.9) * scale)
    return np.clip((soft - chance.uniform(0.25, 0.55)) * chance.uniform(2, 5) + 0.5, 0, 1) * (soft > 0.05)


def as_inputs(picture, field, vessels):
    """Return what these networks read: colour, the field less its rim, and the vessels in that."""
    inside = np.float32(cv2.erode(field, np.ones((3, 3), np.uint8)) > 0.9)
    return picture.transpose(2, 0, 1), inside[None], (vessels * inside)[None]


def by_camera(photographs, shares):
    """Group photographs by camera. Return the groups that are not empty, and their shares."""
    groups = {camera: [one for one in photographs if one.camera == camera] for camera in shares}
    return tuple(zip(*((group, shares[camera]) for camera, group in groups.items() if group), strict=True))

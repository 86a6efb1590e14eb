"""The openly licensed training photographs, each cut to its field."""

import pickle
from dataclasses import dataclass, replace
from typing import NamedTuple

import cv2
import numpy as np
from skimage.measure import find_contours

import napari_fundus as nf
from benchmarks.datasets import cases, marked

from .painting import resized

# The width of a 45° field, which is about 6.7 optic discs, as a share of each camera's own field.
EYE_SIZES = {"CHASE_DB1": 1.35, "HRF": 0.78, "FIVES": 0.85, "IDRiD": 1.0}
WIDEST = 1640  # Fields are kept no larger than the enhancer ever shows them.


UNKNOWN = 128  # Midway between a vein and an artery.


class Landmarks(NamedTuple):
    """The disc's centre and outline, the fovea, and a place that lies temporal to the disc. Points are (x, y)."""

    disc: np.ndarray | None = None
    outline: np.ndarray | None = None
    fovea: np.ndarray | None = None
    temporal: np.ndarray | None = None

    def moved(self, move):
        """Return them after a function of points. What is not known stays None."""
        return Landmarks(*(None if points is None else move(points) for points in self))


UNMARKED = Landmarks()


@dataclass(frozen=True)
class Photograph:
    """One photograph. Its pictures are 8-bit, and as wide as its field.

    `classes` runs from 0 on and around veins to 255 on and around arteries.
    `model_labelled` names what no grader marked: the classes, or some of the landmarks.
    """

    camera: str
    image: np.ndarray
    vessels: np.ndarray
    field: np.ndarray
    classes: np.ndarray | None = None
    landmarks: Landmarks = UNMARKED
    model_labelled: tuple = ()

    @property
    def diameter(self):
        return self.image.shape[1]

    @property
    def eye_size(self):
        return self.diameter * EYE_SIZES[self.camera]

    def at(self, diameter):
        """Return it with a field of this width."""
        zoom = diameter / self.diameter
        shape = round(len(self.image) * zoom), diameter
        return self.changed(lambda one: resized(one, shape), lambda points: (points + 0.5) * zoom - 0.5)

    def with_eye_size(self, size):
        return self.at(round(size * self.diameter / self.eye_size))

    def changed(self, change, move):
        """Return it with each of its pictures changed, and each of its points moved."""
        pictures = {name: change(one) for name, one in vars(self).items() if isinstance(one, np.ndarray)}
        return replace(self, landmarks=self.landmarks.moved(move), **pictures)


def cached(path, make):
    """Return what `make` gives. The first call keeps that in a file."""
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(pickle.dumps(make()))
    return pickle.loads(path.read_bytes())


def load():
    """Return the photographs that networks may train on, with their graders' labels."""
    return [_prepared(name, case) for name in EYE_SIZES for case in cases(name, "tune")]


def _prepared(camera, case):
    image = nf.read_image(case.image)
    field = _lit_field(image)
    vessels = nf.read_mask(case.truth) if case.truth else _model_labels(image)
    classes = _classes(nf.read_image(case.classes)) if case.classes else None
    whole = Photograph(
        camera, image, np.uint8(vessels * 255), field, classes, _landmarks(camera, case, field)
    )
    left, top, width, height = cv2.boundingRect(field)
    cut = whole.changed(
        lambda one: one[top : top + height, left : left + width].copy(), lambda points: points - (left, top)
    )
    return cut.at(min(width, WIDEST))


def _classes(colours):
    """Read HRF's labels, whose green marks crossings and the stretches that graders could not tell."""
    red, green, blue = np.moveaxis(colours[..., :3] > 127, -1, 0)
    return _spread(np.select([green, red], [UNKNOWN, 255], 0).astype(np.uint8), red | green | blue)


def _spread(values, known):
    """Give every pixel the value of the nearest that is known."""
    _, nearest = cv2.distanceTransformWithLabels(
        np.uint8(~known), cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL
    )
    return values[known][nearest - 1]


def _landmarks(camera, case, field):
    disc, fovea = (
        None if one is None else one[::-1] for one in marked(camera).get(case.image.stem, (None, None))
    )
    outline = None
    if case.disc:
        outline = max(find_contours(nf.read_mask(case.disc), 0.5), key=len)[:, ::-1]
        disc = outline.mean(axis=0)
    # The sets that mark their discs are centred on the macula.
    middle = np.argwhere(field[::8, ::8]).mean(axis=0)[::-1] * 8
    return Landmarks(disc, outline, fovea, None if disc is None else middle if fovea is None else fovea)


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

"""What the landmark network is shown, and how it is marked."""

from dataclasses import replace

import cv2
import numpy as np
import torch
from torch.nn import functional

from napari_fundus.anatomy.view import DISCS_IN_AN_EYE

from . import drawings
from .chance import Chance
from .examinations import another_disc, another_examination
from .models import LandmarkNet
from .painting import places, ramp
from .windows import Window, another_mask, as_inputs, by_camera, somewhere_in

SIDE = 192
KEPT_SIZE = 250  # Of the eye, in the copies that windows are cut from.
SHARES = {"IDRiD": 0.62, "HRF": 0.22, "CHASE_DB1": 0.1, "FIVES": 0.06}
FRAMINGS = {"whole": 32, "on the disc": 28, "cropped": 24, "wide": 16}
WIDE_STOCK = 400
UPRIGHT = 0.65
SPREAD = 0.12  # Of a disc's diameter: how far graders' marks scatter.
# In disc diameters inside the rim: a landmark is out of view short of the first, and in view past the second.
DISC_DEPTHS, FOVEA_DEPTHS = (-0.4, -0.1), (-0.05, 0.15)


class LandmarkLesson:
    """Whole fields, fields centred on the disc, crops that may leave out either landmark, and wide fields."""

    model, steps, batch = LandmarkNet, 10_000, 8

    def __init__(self, photographs, seed):
        marked = [one.with_eye_size(KEPT_SIZE) for one in photographs if one.landmarks.disc is not None]
        self.cameras, chance = by_camera(marked, SHARES), Chance(seed)
        self.wide = [_widened(chance, self._photograph(chance)) for _ in range(WIDE_STOCK)]

    def examples(self, chance):
        """Yield the inputs and the answers (places, their weights, temporal) of one batch."""
        for _ in range(self.batch):
            framing = chance.pick(list(FRAMINGS), list(FRAMINGS.values()))
            photograph = chance.pick(self.wide) if framing == "wide" else self._photograph(chance)
            eye_size = (
                chance.log_uniform(200, 300) if framing == "on the disc" else chance.log_uniform(130, 300)
            )
            centre = _centre(chance, photograph, framing)
            window = Window.around(chance, centre, SIDE, eye_size / KEPT_SIZE, UPRIGHT)
            picture, vessels, field = map(window.on, (photograph.image, photograph.vessels, photograph.field))
            marks, diameter = photograph.landmarks.moved(window.place), eye_size / DISCS_IN_AN_EYE
            field = _framed(chance, field, framing, marks.disc, diameter)
            cover = ramp(diameter / 2 - _distances(marks.disc, SIDE), 2)
            picture = another_disc(chance, picture, cover, marks.disc, diameter, vessels)
            picture = another_examination(chance, picture, field, vessels, eye_size / 540)
            vessels = (
                vessels * chance.uniform(0.7, 1.4) if chance.odds(0.8) else another_mask(chance, vessels, 1)
            )
            targets, weights = zip(
                _target(marks.disc, field, diameter, DISC_DEPTHS),
                _target(marks.fovea, field, diameter, FOVEA_DEPTHS),
                strict=True,
            )
            temporal = np.zeros(2) if marks.temporal is None else marks.temporal - marks.disc
            yield (
                as_inputs(picture, field, vessels),
                (targets, weights, temporal / (np.hypot(*temporal) + 1e-9)),
            )

    @staticmethod
    def loss(outputs, targets, weights, temporal):
        """Cross-entropy over all places and "out of view", and the von Mises likelihood of the direction."""
        logits, vector = outputs
        chances = functional.pad(logits.flatten(2), (0, 1)).log_softmax(2)
        surprise = (targets * (targets.clamp(min=1e-9).log() - chances)).sum(2) * weights
        length = vector.norm(dim=1)
        turned = torch.special.i0e(length).log() + length - 0.97 * (vector * temporal).sum(1)
        return surprise.mean() + 0.5 * (turned * temporal.norm(dim=1)).mean()

    def _photograph(self, chance):
        return chance.pick(chance.pick(*self.cameras))


def _widened(chance, photograph, side=416):
    picture, vessels = drawings.wide_field(chance, photograph, side)
    margins = [(side - length) // 2 for length in photograph.field.shape[::-1]]
    return replace(
        photograph,
        image=cv2.convertScaleAbs(picture, alpha=255),
        vessels=cv2.convertScaleAbs(vessels, alpha=255),
        field=np.full((side, side), 255, np.uint8),
        landmarks=photograph.landmarks.moved(lambda points: points + margins),
    )


def _centre(chance, photograph, framing):
    if framing == "cropped":
        return somewhere_in(chance, photograph)
    if framing == "on the disc":
        return photograph.landmarks.disc + chance.normal(0, 0.04 * KEPT_SIZE, 2)
    middle = np.divide(photograph.field.shape[::-1], 2)
    between = middle + (photograph.landmarks.disc - middle) * chance.uniform(0, 0.6)
    return between + chance.normal(0, KEPT_SIZE * (0.25 if framing == "wide" else 0.04), 2)


def _framed(chance, field, framing, disc, diameter):
    """Narrow a field, so that its shape says little of where the landmarks are."""
    x, y = (axis - SIDE / 2 for axis in places(SIDE, SIDE))
    if framing == "cropped":
        across, down = chance.uniform(0.2, 0.6, 2) * SIDE
        return field * chance.pick(
            [(np.abs(x) < across) & (np.abs(y) < down), cv2.magnitude(x, y) < 1.2 * across]
        )
    if framing == "on the disc":
        # These cameras' rims are near on the nasal side, which would give the side away.
        if chance.odds(0.75):
            field = field * cv2.warpAffine(field, np.column_stack([-np.eye(2), 2 * disc]), (SIDE, SIDE))
        return field * ramp(diameter * chance.uniform(1.6, 3) - cv2.magnitude(x, y))
    return field


def _distances(point, side):
    x, y = places(side, side)
    return cv2.magnitude(x - float(point[0]), y - float(point[1]))


def _target(point, field, diameter, depths):
    """Return the chance of each place at half the resolution, then that of "out of view"; and how far to heed them."""
    out_of_view = np.append(np.zeros((SIDE // 2) ** 2), 1)
    if point is None:
        return out_of_view, 0
    lit, distances = np.pad(field > 0.5, 1), _distances(point + 1, SIDE + 2)
    to_rim = distances[~lit].min() if lit.flat[distances.argmin()] else -distances[lit].min(initial=SIDE)
    if to_rim < depths[1] * diameter:
        return out_of_view, to_rim < depths[0] * diameter
    near = np.exp(-0.5 * (_distances((point - 0.5) / 2, SIDE // 2) / (SPREAD * diameter / 2)) ** 2)
    return np.append(near / (near.sum() + 1e-30), 0), 1

"""What the disc network is shown, and how it is marked."""

import cv2
import numpy as np
from torch.nn import functional

from napari_fundus.anatomy.view import DISCS_IN_AN_EYE

from . import eyes
from .examinations import another_disc, another_examination
from .models import DiscNet
from .painting import as_cover, ramp, resized
from .windows import Window, another_mask, as_inputs, by_camera

SIDE = 128
DIAMETERS = 34, 80  # Of the disc in a window.
KEPT_SIZE = 480  # Of the eye, in the copies that windows are cut from.
SHARES = {"IDRiD": 0.78, "HRF": 0.08, "CHASE_DB1": 0.09, "FIVES": 0.05}
FINER = 4  # Outlines are filled this many times too large, which softens their edges.


class DiscLesson:
    """Close-ups of discs, a little off centre, that the rim may cut."""

    model, steps, batch = DiscNet, 8_000, 8

    def __init__(self, photographs, seed):
        outlined = [one.with_eye_size(KEPT_SIZE) for one in photographs if one.landmarks.outline is not None]
        self.graded = [one for one in outlined if "outline" not in one.model_labelled]
        self.cameras = by_camera(outlined, SHARES)

    def examples(self, chance):
        """Yield the inputs and the answer (disc) of one batch."""
        for _ in range(self.batch):
            photograph = chance.pick(self.graded if chance.odds(0.5) else chance.pick(*self.cameras))
            own = 2 * np.hypot(*(photograph.landmarks.outline - photograph.landmarks.disc).T).mean()
            diameter = chance.log_uniform(*DIAMETERS)
            centre = photograph.landmarks.disc + chance.normal(0, 0.1 * own, 2)
            window = Window.around(chance, centre, SIDE, diameter / own, upright=0.5)
            picture, vessels, field = map(window.on, (photograph.image, photograph.vessels, photograph.field))
            marks = photograph.landmarks.moved(window.place)
            sheet = np.zeros((FINER * SIDE,) * 2, np.uint8)
            cv2.fillPoly(sheet, [np.int32(np.rint((marks.outline + 0.5) * FINER - 0.5))], 255)
            disc = as_cover(resized(sheet, (SIDE, SIDE)))
            if chance.odds(0.2):
                inset = SIDE / 2 - diameter * chance.uniform(0.1, 0.7)
                field = field * ramp(
                    -eyes.beyond_an_arc(chance, field.shape, diameter * chance.uniform(3, 30), inset)
                )
            if chance.odds(0.7):
                picture = another_disc(chance, picture, disc, marks.disc, diameter, vessels)
            scale = diameter * DISCS_IN_AN_EYE / 540
            picture = another_examination(chance, picture, field, vessels, scale)
            yield as_inputs(picture, field, another_mask(chance, vessels, scale)), (disc[None],)

    @staticmethod
    def loss(logits, disc):
        """Cross-entropy, and each window's Dice."""
        found = logits.sigmoid()
        dice = 2 * (found * disc).sum((1, 2, 3)) / (found + disc).sum((1, 2, 3))
        return 4 * functional.binary_cross_entropy_with_logits(logits, disc) + 1 - dice.mean()

"""What the artery and vein network is shown, and how it is marked."""

import numpy as np
from torch.nn import functional

from . import cameras, eyes
from .models import ClassNet
from .painting import blend, blur, ramp, resized
from .windows import Window, another_mask, as_inputs, by_camera, somewhere_in

SIDE = 256
KEPT_SIZE = 800  # Of the eye, in the copies that windows are cut from.
EYE_SIZES = 470, 960  # A field of 640 pixels, from 60° down to 30°.
SHARES = {"HRF": 0.36, "IDRiD": 0.42, "CHASE_DB1": 0.14, "FIVES": 0.08}


class ClassLesson:
    """Windows on the training photographs, as other eyes, cameras and masks would have given them."""

    model, steps, batch = ClassNet, 12_000, 4

    def __init__(self, photographs, seed):
        self.cameras = by_camera(
            [one.with_eye_size(KEPT_SIZE) for one in photographs if one.classes is not None], SHARES
        )

    def examples(self, chance):
        """Yield the inputs and the answers (arteries, vessels) of one batch."""
        for _ in range(self.batch):
            photograph, eye_size = chance.pick(chance.pick(*self.cameras)), chance.log_uniform(*EYE_SIZES)
            centre, disc = somewhere_in(chance, photograph), photograph.landmarks.disc
            if disc is not None and chance.odds(0.4):  # Calibres are measured there.
                centre = disc + (centre - disc) * chance.uniform(0.1, 0.5)
            window, scale = Window.around(chance, centre, SIDE, eye_size / KEPT_SIZE), eye_size / 540
            picture, vessels, field, arteries = (
                window.on(getattr(photograph, name)) for name in ("image", "vessels", "field", "classes")
            )
            picture = _another_eye(chance, picture, vessels, arteries, scale)
            picture = cameras.in_colour(chance, picture, field, scale)
            inputs = as_inputs(picture, field, another_mask(chance, vessels, 1.2))
            halves = (resized(one, (SIDE // 2,) * 2) for one in (arteries, inputs[2][0] * (vessels > 0.1)))
            yield inputs, tuple(halves)

    @staticmethod
    def loss(logits, arteries, vessels):
        """Cross-entropy on the vessels. A class counts as far as its label is sure."""
        weight = vessels * (2 * arteries - 1) ** 2
        entropy = functional.binary_cross_entropy_with_logits(
            logits[:, 0], (arteries > 0.5).float(), weight, reduction="sum"
        )
        return entropy / (vessels.sum() + 100)


def _another_eye(chance, picture, vessels, arteries, scale):
    """Change how vessels look, and hide some stretches, whose class must then come from their course."""
    shading = eyes.lesions(chance, vessels, scale) * chance.pick([0, 1])
    if chance.odds(0.25):
        shading += eyes.choroid(chance, vessels.shape, scale) * (1 - 0.85 * vessels)
    if chance.odds(0.25):
        shading += eyes.central_reflex(chance, vessels) * (arteries + (1 - arteries) * chance.uniform(0, 1))
    shading = shading[..., None] * chance.colour(0.6, 1.2)
    if chance.odds(0.4):
        # Veins hold less oxygen, and so take more red light. HRF's red band is too bright to show that.
        cover, vein = blur(vessels, 0.7 * scale), chance.colour(0, 1) * np.float32([0.14, 0.06, 0.04])
        artery = vein * np.float32(
            [chance.uniform(0, 0.7), chance.uniform(0.5, 1.2), chance.uniform(0.5, 1.2)]
        )
        shading -= cover[..., None] * (vein + arteries[..., None] * (artery - vein))
    picture = picture * np.exp(shading)
    if chance.odds(0.3):
        plain = resized(resized(picture, (SIDE // 16,) * 2), (SIDE, SIDE))
        plain = np.maximum(plain, 0) * (1 - blur(vessels, scale) * chance.uniform(0, 0.2))[..., None]
        picture = blend(picture, plain, ramp(chance.clouds(vessels.shape, chance.uniform(30, 90)) - 0.5, 0.6))
    return picture

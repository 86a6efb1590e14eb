"""What the field network is shown, and how it is marked: thumbnails of retinas in any frame, and of other things."""

import math
from functools import partial
from typing import NamedTuple

import cv2
import numpy as np
from torch.nn import functional

from . import cameras, colours, drawings, eyes, mounts
from .chance import Chance
from .impostors import impostor
from .models import FieldNet
from .painting import as_cover, blend, blur, ramp, resized

# About 256 x 256 pixels each, as the thumbnails in use are.
FRAMES = {(256, 256): 4, (224, 288): 4, (192, 352): 2}
CAMERAS = {"HRF": 0.22, "CHASE_DB1": 0.2, "FIVES": 0.13, "IDRiD": 0.45}
KINDS = {"photograph": 44, "wide": 19, "sketch": 6, "impostor": 31}
STOCK = {"wide": 900, "sketch": 500, "impostor": 9000}  # Drawing these costs more than learning from them.
LEAST_LEGIBLE = 9000  # Pixels. A smaller field need only be outlined, since it gets a second, closer look.


class Sheet(NamedTuple):
    """8-bit RGBA pictures of one thing, each half the size of the last. Alpha is where it can be used."""

    levels: list
    eye_size: float

    @classmethod
    def of(cls, picture, eye_size=math.nan, alpha=None):
        picture = (
            picture if picture.dtype == np.uint8 else cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)
        )
        levels = [np.dstack([picture, np.full(picture.shape[:2], 255, np.uint8) if alpha is None else alpha])]
        while levels[-1].shape[1] > 200:
            levels.append(resized(levels[-1], [length // 2 for length in levels[-1].shape[:2]]))
        return cls(levels, eye_size)

    @property
    def width(self):
        return self.levels[0].shape[1]

    def shown(self, chance, shape, width, drift, stretch=1.0, mirror_edges=True):
        """Return RGB and alpha with the sheet `width` pixels across, turned, and off centre by about `drift`."""
        level = next((one for one in reversed(self.levels) if one.shape[1] >= 0.9 * width), self.levels[0])
        turn = chance.pick([0, 180, chance.uniform(0, 360)], [3, 1, 4])
        move = cv2.getRotationMatrix2D(
            ((level.shape[1] - 1) / 2, (len(level) - 1) / 2), turn, width / level.shape[1]
        )
        move[:, 2] -= (level.shape[1] - 1) / 2, (len(level) - 1) / 2
        move *= [[chance.pick([-1, 1]) * stretch**0.5], [stretch**-0.5]]
        move[:, 2] += np.divide(shape[::-1], 2) + chance.uniform(-1, 1, 2) * drift
        border = cv2.BORDER_REFLECT if mirror_edges else cv2.BORDER_CONSTANT
        picture = cv2.warpAffine(level, move, shape[::-1], borderMode=border)
        return as_cover(cv2.cvtColor(picture, cv2.COLOR_RGBA2RGB)), as_cover(cv2.extractChannel(picture, 3))


class FieldLesson:
    """Composites of a retina or another picture, an opening, a surround, and whatever gets in the way."""

    model, steps, batch = FieldNet, 14_000, 12

    def __init__(self, photographs, seed):
        chance, small = Chance(seed), [one.at(840) for one in photographs]
        self.photographs = [
            [Sheet.of(one.image, one.eye_size, one.field) for one in small if one.camera == camera]
            for camera in CAMERAS
        ]
        self.stock = {kind: [] for kind in STOCK}
        for _ in range(STOCK["wide"]):
            middle = chance.pick(small).with_eye_size(140)
            self.stock["wide"].append(Sheet.of(drawings.wide_field(chance, middle, 560)[0], middle.eye_size))
        self.stock["sketch"] = [Sheet.of(drawings.sketch(chance, 384), 384) for _ in range(STOCK["sketch"])]
        self.stock["impostor"] = [Sheet.of(impostor(chance, (256, 256))) for _ in range(STOCK["impostor"])]

    def examples(self, chance):
        """Yield the input (thumbnail) and the answers (field, findings) of one batch."""
        shape = chance.pick(list(FRAMES), list(FRAMES.values()))
        for _ in range(self.batch):
            kind = chance.pick(list(KINDS), list(KINDS.values()))
            is_pair = chance.odds(0.15 * (shape[1] > 300))
            picture, field, findings = self._scene(chance, kind, (shape[0], shape[1] // (1 + is_pair)))
            if is_pair:
                picture, field = (np.hstack([one, one[::-1, ::-1]]) for one in (picture, field))
            halved = resized(field, (shape[0] // 2, shape[1] // 2))
            yield (picture.transpose(2, 0, 1),), (halved[None], findings)

    @staticmethod
    def loss(outputs, field, findings):
        """Mark the verdict on every legible picture, and the rest on retinas alone."""
        (logits, found), (is_retina, is_bright, size, fade, is_legible) = outputs, findings.T
        entropy = partial(functional.binary_cross_entropy_with_logits, reduction="none")
        distance = partial(functional.smooth_l1_loss, reduction="none", beta=0.15)
        verdict = entropy(found[:, 0], is_retina * 0.998 + 0.001)
        details = entropy(found[:, 1], is_bright) + 2.5 * distance(found[:, 2], size)
        outline = 12 * entropy(logits, field).mean((1, 2, 3)) + 0.2 * distance(found[:, 3], fade)
        return (is_legible * (verdict + is_retina * details) + is_retina * outline).mean()

    def _scene(self, chance, kind, shape):
        picture, field, eye_size, has_own_rim = self._subject(chance, kind, shape)
        depth = _depth(field)
        is_retina, has_rim = kind != "impostor", field.min() < 0.5
        picture = colours.recoloured(chance, picture, kind)
        level = sum(cv2.mean(picture, np.uint8(field > 0.5))) / 3 + 1e-3
        if chance.odds(0.3):
            picture = cameras.lit(chance, picture, 110)
        if has_rim and chance.odds(0.25):  # The field darkens towards its rim, or flares there, on one side.
            edge = np.clip(1 - depth / chance.uniform(8, 90), 0, 1) * ramp(chance.clouds(shape, 220), 1.5)
            flare = chance.colour(0.7, 1.1) * level * chance.uniform(1.5, 3)
            picture = blend(picture, chance.pick([picture * chance.uniform(0.05, 0.3), flare], [3, 2]), edge)
        if chance.odds(0.3 if kind == "wide" else 0.1):
            picture, showing = mounts.behind_lids(chance, picture, np.ones_like(field))
        else:
            showing = 1
        is_bright = chance.odds(0.2)
        if bright_on_dark := is_bright and chance.odds(0.65):
            picture = colours.as_an_angiogram(chance, picture, field)

        softness = chance.pick([0, chance.uniform(0.3, 2.2)], [3, 1]) * has_rim
        clutter = partial(self._impostor, chance, shape)
        outside = mounts.surround(chance, shape, level, depth, clutter)
        if has_own_rim and chance.odds(0.4) and not bright_on_dark:
            outside, softness = picture, 0  # With its glow, and its notch.
        picture, field = blend(outside, picture, blur(field, softness)), field * showing
        for spoil, share in [(mounts.glaring, 0.1), (mounts.annotated, 0.2), (mounts.on_a_page, 0.1)]:
            if chance.odds(share):
                picture, field = spoil(chance, picture, field)
        if chance.odds(0.12):
            picture = picture * mounts.slope(chance, shape, chance.uniform(0.15, 0.6), 1.3)
        # Blur that would leave nothing of a wide field leaves a poor retina of an ordinary one.
        sigma = chance.pick([0, chance.uniform(0.3, 1), chance.uniform(1, 3.5)], [62, 26, 12])
        sigma *= min(eye_size / 240, 1.2) ** 2 if is_retina else 1
        picture = colours.in_one_band(chance, blur(picture, sigma), bright_on_dark)
        picture = picture * chance.pick([1, chance.log_uniform(0.18, 1.4)], [2, 1])
        if is_bright and not bright_on_dark:
            picture = np.maximum(1 - picture, 0)
        picture = cameras.recorded(chance, np.float32(picture), noisiest=0.03 if is_retina else 0.06)
        fade = 2 * math.hypot(softness, sigma) * has_rim
        size, is_legible = math.log(eye_size / 256) if is_retina else 0, field.sum() > LEAST_LEGIBLE
        return picture, field, (is_retina, is_bright, size, fade, is_legible)

    def _subject(self, chance, kind, shape):
        """Return a picture, the cover of its field, the eye's size, and whether any rim is the camera's own."""
        short, long = min(shape), max(shape)
        opening = short * chance.pick(
            [
                chance.uniform(0.85, 1.02),
                chance.uniform(1, 1.15 * long / short),
                chance.log_uniform(0.22, 0.85),
            ],
            [57, 32, 11],
        )
        if kind == "photograph":
            sheet = chance.pick(chance.pick(self.photographs, list(CAMERAS.values())))
            framing = chance.pick(["whole", "narrower", "cropped"], [42, 32, 26])
            width = {
                "whole": opening,
                "narrower": opening * chance.uniform(1.05, 1.6),
                "cropped": long * chance.log_uniform(1.1, 3.6),
            }[framing]
            drift = max(0.3 * (width - opening), 0.3 * abs(short - width) * (width < short), 4)
            drift = max(0.45 * width - 0.6 * long, 10) if framing == "cropped" else drift
            stretch = chance.log_uniform(0.7, 1.45) if chance.odds(0.12) else 1
            picture, field = sheet.shown(chance, shape, width, drift, stretch, mirror_edges=False)
            has_aperture = framing == "narrower"
            if chance.odds(0.35):
                scale = max(width / 540, 0.4)
                shading = eyes.lesions(chance, np.zeros_like(field), scale * chance.uniform(1, 3))
                shading += eyes.choroid(chance, shape, scale) * chance.pick([0, 1])
                picture = picture * np.exp(shading)[..., None]
        else:
            sheet, has_aperture = chance.pick(self.stock[kind]), chance.odds({"sketch": 0.9}.get(kind, 0.55))
            extent = opening if has_aperture else long
            width = {
                "wide": min(extent, 300) * chance.log_uniform(0.21, 0.52) * 4,
                "sketch": extent * chance.uniform(1, 1.1),
                "impostor": extent * chance.uniform(0.9, 1.5),
            }[kind]
            picture, field = sheet.shown(chance, shape, width, 0.12 * extent if kind == "wide" else 6)
        if has_aperture:
            field = field * ramp(mounts.aperture(chance, shape, opening / 2))
        return picture, field, sheet.eye_size * width / sheet.width, not has_aperture

    def _impostor(self, chance, shape):
        return chance.pick(self.stock["impostor"]).shown(chance, shape, max(shape), 20)[0]


def _depth(field):
    """Return how far each pixel lies inside the field, which is negative outside it."""
    lit = np.uint8(field > 0.5)
    inside, outside = (np.minimum(cv2.distanceTransform(one, cv2.DIST_L2, 5), 500) for one in (lit, 1 - lit))
    return inside - outside

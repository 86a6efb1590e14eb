"""What the vessel network is shown, and how it is marked."""

import math

import cv2
import numpy as np
from skimage.morphology import skeletonize
from torch.nn import functional

from . import cameras, eyes
from .models import VesselNet
from .painting import blur, places, ramp, resized

SIDE = 256
SHARES = {"HRF": 0.46, "CHASE_DB1": 0.22, "FIVES": 0.2, "IDRiD": 0.12}
LEAST_SHOWN, MOST_SHOWN = 832, 1320  # The widths of field that the enhancer works at.
UNSPOILT = 0.42  # The share of windows that are left much as their camera took them.


class VesselLesson:
    """Windows on the training photographs, as other eyes and other cameras would have given them."""

    model, steps, batch = VesselNet, 90_000, 6

    def __init__(self, photographs, seed):
        # A second, smaller copy keeps windows of small fields from aliasing.
        self.cameras = [
            [(one, one.at(min(one.diameter, 1100))) for one in photographs if one.camera == camera]
            for camera in SHARES
        ]

    def examples(self, chance):
        """Yield the inputs (band, inside) and the answers (vessels, centrelines, field) of one batch."""
        for _ in range(self.batch):
            large, small = chance.pick(chance.pick(self.cameras, [*SHARES.values()]))
            unspoilt = chance.odds(UNSPOILT)
            usual = min(max(large.diameter, LEAST_SHOWN), MOST_SHOWN) * chance.log_uniform(0.88, 1.14)
            diameter = usual if unspoilt else chance.log_uniform(720, 1600)
            band, vessels, field = _window(chance, large if diameter > 1100 else small, diameter, unspoilt)
            if chance.odds(0.1):  # The frame cuts the field.
                field = field * (eyes.beyond_an_arc(chance, field.shape, 1e5, chance.uniform(5, 90)) < 0)
            inside = np.float32(blur(field, chance.uniform(0.5, 4)) > 0.93)
            if unspoilt:
                band = band ** chance.log_uniform(0.85, 1.2)
            else:
                band, vessels = _another_eye(chance, band, vessels, diameter / 540)
                band = _another_camera(chance, band, field, diameter)
            yield (
                (band[None], inside[None]),
                (vessels[None], skeletonize(vessels > 0.4)[None], (field > 0.5)[None]),
            )

    @staticmethod
    def loss(logits, vessels, centrelines, field):
        """Cross-entropy, Dice, and the share of the centrelines that is missed, in which thin vessels count fully."""
        found = logits.sigmoid() * field
        dice = (2 * (found * vessels).sum() + 100) / ((found + vessels * field).sum() + 100)
        missed = ((field - found) * centrelines).sum() / (centrelines.sum() + 100)
        entropy = functional.binary_cross_entropy_with_logits(logits, vessels, weight=field)
        return 3 * entropy + 1 - dice + 0.06 * missed


def _window(chance, photograph, diameter, unspoilt):
    """Cut a turned, mirrored and gently bent window. Return its band, vessels and field."""
    shape, step = (SIDE, SIDE), photograph.diameter / diameter
    x, y = (axis - SIDE / 2 for axis in places(*shape))
    bend, ripple = chance.uniform(0, 3), 0 if unspoilt else chance.uniform(0, 1) ** 2
    x, y = (axis + bend * chance.clouds(shape, 45) + ripple * chance.clouds(shape, 13) for axis in (x, y))
    x *= chance.pick([-1, 1]) * chance.log_uniform(0.92, 1.08)
    while True:
        row, column = (int(chance.integers(length)) for length in photograph.field.shape)
        if photograph.field[row, column] and math.dist(
            (row, column), np.divide(photograph.field.shape, 2)
        ) < (0.45 * photograph.diameter):
            break
    turn = chance.uniform(0, math.tau)
    cos, sin = step * math.cos(turn), step * math.sin(turn)
    maps = x * cos - y * sin + column, x * sin + y * cos + row
    image = cv2.remap(photograph.image, *maps, cv2.INTER_CUBIC)
    vessels, field = (
        cv2.remap(one, *maps, cv2.INTER_LINEAR) for one in (photograph.vessels, photograph.field)
    )
    # Mostly the green band; at times luma, or nearly the red band, which is like infrared.
    red = 0 if unspoilt else chance.pick([0, chance.uniform(0.1, 0.5), chance.uniform(0.5, 0.9)], [70, 26, 4])
    band = image[..., 1] * np.float32(1 - red) + image[..., 0] * np.float32(red)
    return (one * np.float32(1 / 255) for one in (band, vessels, field))


def _another_eye(chance, band, vessels, scale):
    """Add disease, and things in front of the retina. Return the band, and the vessels that still show."""
    shading = eyes.lesions(chance, vessels, scale)
    if chance.odds(0.3):
        shading += eyes.choroid(chance, band.shape, scale) * (1 - 0.85 * vessels)
    if chance.odds(0.15):
        shading += eyes.dark_choroid(chance, band.shape, scale) * (1 - 0.6 * vessels)
    if chance.odds(0.25):
        shading += eyes.choroidal_fan(chance, band.shape, scale) * (1 - chance.uniform(0.2, 0.7) * vessels)
    if chance.odds(0.1):
        shading += eyes.nerve_fibres(chance, band.shape, scale)
    if chance.odds(0.2):
        shading += eyes.central_reflex(chance, vessels)
    if chance.odds(0.2):  # Fainter vessels, as laser scanners show them, or bolder ones, as angiograms do.
        shading += blur(vessels, 0.7) * chance.pick([chance.uniform(0, 0.03), -chance.uniform(0, 0.3)])
    if chance.odds(0.06):
        shading += eyes.window_panes(chance, band.shape, scale)
    band = band * np.exp(shading)
    if chance.odds(0.25):  # Without these, the network takes a smooth and dark vein for a lash.
        if chance.odds(0.3):
            band, vessels = (
                blur(band, 25) * np.exp(chance.clouds(band.shape, 14) * chance.uniform(0, 0.02)),
                0 * vessels,
            )
        cover, bold = eyes.bold_vessels(chance, band.shape, scale)
        band, vessels = band * np.exp(bold), np.maximum(vessels, cover)
    if chance.odds(0.06):
        cover = eyes.lashes(
            chance, band.shape, chance.log_uniform(8, 40) * scale, SIDE * chance.uniform(0.6, 2)
        )
        band, vessels = band * (1 - cover * chance.uniform(0.6, 0.95)), vessels * ramp(0.7 - cover, 0.3)
    if chance.odds(0.08):
        cover = eyes.fine_lashes(chance, band.shape, scale) * chance.uniform(0.3, 0.95)
        band, vessels = band * (1 - cover), vessels * ramp(0.7 - cover, 0.3)
    if chance.odds(0.05):
        radius, inset = chance.log_uniform(200, 2000) * scale, chance.uniform(10, 0.6 * SIDE)
        beyond = eyes.beyond_an_arc(chance, band.shape, radius, inset)
        mount = np.exp(
            eyes.rings(chance, beyond, chance.log_uniform(3, 15) * scale) * chance.uniform(0.1, 0.7)
        )
        cover = ramp(beyond, chance.log_uniform(1, 15))
        band = band + (mount * float(band.mean()) * chance.log_uniform(0.2, 2) - band) * cover
        vessels = vessels * (1 - cover)
    return band, vessels


def _another_camera(chance, band, field, diameter):
    def level(plane):
        return float((plane * field).sum() / (field.sum() + 1)) + 1e-4

    scale = diameter / 540
    band = (band + 1e-3) ** chance.pick([chance.log_uniform(0.6, 1.6), chance.uniform(1.6, 3)], [19, 1])
    band = cameras.lit(chance, band, 130)
    if chance.odds(0.3):  # A soft rim.
        band = band * np.clip(2 * blur(field, chance.log_uniform(1, 12)) - 0.95, 0.03, 1)
    sigma = chance.pick([0, chance.uniform(0.2, 1.2), chance.uniform(1.2, 3)], [38, 52, 10]) * scale
    band = blur(band * field, sigma) / (blur(field, sigma) + 1e-3)
    if chance.odds(0.04):
        band = cameras.shaken(chance, band, chance.uniform(2, 6) * scale)
    band = band * (min(chance.log_uniform(0.06, 0.8), 0.6) / level(band))
    # A small photograph is recorded small, and then enlarged.
    side = round(SIDE * chance.log_uniform(0.36, 0.85)) if chance.odds(0.6) else SIDE
    small = cameras.recorded(chance, resized(band, (side, side)), noisiest=0.04)
    return np.maximum(resized(small, band.shape), 0)

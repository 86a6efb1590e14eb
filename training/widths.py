"""What the width network is shown, and how it is marked: profiles across vessels, through many cameras.

Lengths are in the network's steps. No photograph has true widths, so all the profiles are generated.
"""

import cv2
import numpy as np

from napari_fundus.anatomy.widths import STEPS_A_SIDE

from .models import WidthNet

PROFILES = 80  # From each eye.
FINE = np.arange(-48, 48.1, 0.5, dtype=np.float32)  # Where profiles are known, before a camera samples them.
SAMPLED = np.arange(-STEPS_A_SIDE, STEPS_A_SIDE + 1, dtype=np.float32)


class WidthLesson:
    """Generated eyes, each with one shape of vessel and one camera."""

    model, steps, batch = WidthNet, 9_000, 14

    def __init__(self, photographs, seed):
        pass

    def examples(self, chance):
        """Yield the input (profiles) and the answer (log widths) of one batch."""
        for _ in range(self.batch):
            profiles, widths = _generated(chance)
            softness = chance.uniform(*chance.pick([(0.3, 1.2), (1, 2.6), (2.6, 4)], [10, 10, 1]))
            yield (_photographed(chance, profiles, softness)[None],), (np.log(widths),)

    @staticmethod
    def loss(outputs, widths):
        """Laplace's likelihood of the log width, and the bias of each eye's wide vessels."""
        errors, spreads = outputs[:, 0, :, 0] - widths, outputs[:, 1, :, 0]
        weights = (widths.exp() / 8).clamp(0.3, 1.5)
        likelihood = (weights * (errors.abs() * (-spreads).exp() + spreads)).mean()
        heed = weights**2 * (-spreads.detach()).exp()
        return likelihood + 8 * ((errors * heed).sum(1) / heed.sum(1)).abs().mean()


def _generated(chance):
    """Return one eye's profiles of light, and their widths. Its vessels are cylinders, flat bands, or in between."""

    def each(low, high):
        return chance.uniform(low, high, (PROFILES, 1)).astype(np.float32)

    widest = chance.log_uniform(9, 26)
    thinnest = chance.pick([chance.uniform(1.5, 3.5), chance.uniform(0.25, 0.5) * widest], [1, 1])
    roundness = chance.pick([0.5, chance.uniform(0, 0.5), 0], [15, 1, 4])
    opacity, darkest, growth = chance.log_uniform(0.05, 1.1), chance.uniform(0.15, 0.6), chance.uniform(0, 1)
    reflex = chance.pick([0, chance.uniform(0, 0.9)], [3, 2])

    def shadows(widths, middles):
        across = (FINE - middles + np.float32([-0.17, 0, 0.17])[:, None, None]) / (widths / 2)
        chords = np.where(np.abs(across) < 1, np.maximum(1 - across**2, 1e-6) ** np.float32(roundness), 0)
        shade = (-np.expm1(np.float32(-opacity) * chords)).mean(axis=0) / np.float32(-np.expm1(-opacity))
        stripe = np.exp(-(((across[1] - each(-0.12, 0.12)) / each(0.15, 0.4)) ** 2))
        shade *= 1 - stripe * reflex * each(0, 1) * np.clip(2 * widths / widest - 0.4, 0, 1)
        return 1 - shade * darkest * (widths / widest) ** growth * each(0.5, 1.15)

    widths = thinnest * (widest / thinnest) ** each(0, 1) ** chance.uniform(0.5, 1.5)
    light = shadows(widths, each(-1, 1) * (0.8 + 0.1 * widths))
    others = thinnest * (widest / thinnest) ** each(0, 1)
    apart = ((widths + others) / 2 + each(0, 1) * each(0, 30)) * np.sign(each(-1, 1))
    light *= np.where(each(0, 1) < 0.25, shadows(others, apart), 1)
    ground = FINE * each(-1, 1) * each(0, 0.005) * chance.uniform(0.2, 1)
    for cell, strongest in [(40, 0.06), (10, 0.025)]:
        bumps = cv2.resize(
            chance.noise((PROFILES, len(FINE) // cell + 2)),
            (len(FINE), PROFILES),
            interpolation=cv2.INTER_CUBIC,
        )
        ground += bumps * each(0, strongest) * chance.log_uniform(0.1, 1)
    return light * np.exp(ground), widths[:, 0]


def _sampled(profiles, sigma):
    weights = np.exp(-0.5 * ((FINE[:, None] - SAMPLED) / sigma) ** 2)
    return profiles @ (weights / weights.sum(axis=0))


def _photographed(chance, profiles, sigma):
    """Pass profiles through a camera: its focus, stray light, tone curve, sharpening and noise."""
    stray, sharpening = (
        chance.pick([0, chance.uniform(0, 0.3)]),
        chance.pick([0, chance.uniform(0, 0.5)], [6, 1]),
    )
    sharp, soft, halo = (_sampled(profiles, one) for one in (sigma, 1.5 * sigma + 1, chance.uniform(8, 20)))
    light = np.maximum(sharp + sharpening * (sharp - soft) + stray * (halo - sharp), 1e-4)
    light = (light + chance.pick([0, chance.uniform(0, 1)]) * light.mean()) ** chance.log_uniform(0.7, 1.4)
    grain = cv2.GaussianBlur(chance.noise(light.shape), (0, 1), chance.uniform(0.4, 1.8))
    return light * (1 + grain * (chance.log_uniform(0.001, 0.015) / grain.std()))

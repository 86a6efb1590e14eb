"""Generated profiles across vessels, and the cameras that they are seen through. Lengths are in a profile's steps."""

from dataclasses import dataclass, replace

import cv2
import numpy as np
from scipy import fft, special

from napari_fundus.anatomy.widths import ACROSS

COUNT = 96  # From each eye.
FINE = np.arange(-48, 48, 0.5, dtype=np.float32)  # Where profiles are known, before a camera samples them.
SAMPLED = np.searchsorted(FINE, ACROSS)
RADIANS = np.float32(2 * np.pi * fft.rfftfreq(len(FINE), 0.5)) + 1e-6


def each(chance, low, high):
    return chance.uniform(low, high, (COUNT, 1)).astype(np.float32)


@dataclass(frozen=True)
class Vessels:
    """One eye's vessels, as columns. Each kind has its own `light` across them."""

    widths: np.ndarray
    is_vein: np.ndarray

    def seen(self, chance):
        """Return their light as one photograph catches it: off centre, and with a sheen beside some."""
        middles = each(chance, -1, 1) * (0.5 + 0.1 * self.widths) * chance.uniform(0.3, 1)
        beside = (self.widths / 2 + each(chance, 0.5, 4)) * np.sign(each(chance, -1, 1))
        sheen = (
            np.exp(-np.minimum(((FINE - beside) / each(chance, 1.5, 5)) ** 2, 30)) * each(chance, 0, 1) ** 3
        )
        shine = sheen * chance.pick([0, chance.uniform(0, 0.25)]) + mottled(
            chance, chance.log_uniform(0.02, 0.6)
        )
        return self.light(chance, middles) * np.exp(shine)


@dataclass(frozen=True)
class DrawnVessels(Vessels):
    """Vessels with a shape that they share: a cylinder, a flat band, or in between."""

    darkness: np.ndarray
    reflex: np.ndarray
    reflex_width: np.ndarray
    roundness: float
    opacity: float
    surround: np.ndarray

    @classmethod
    def drawn(cls, chance):
        widest = chance.log_uniform(8, 26)
        thinnest = chance.pick([chance.uniform(1.5, 3.5), chance.uniform(0.25, 0.5) * widest], [1, 2])
        darkest, growth, paler = chance.uniform(0.15, 0.65), chance.uniform(0, 1), chance.uniform(0.5, 1)
        reflex, skew = chance.pick([0, chance.uniform(0, 0.9)], [1, 1]), chance.uniform(0.5, 2)
        shape = chance.pick([0.5, chance.uniform(0, 0.5), 0], [14, 2, 4]), chance.log_uniform(0.05, 1.1)
        variety = chance.uniform(0, 0.5)

        def some():
            is_vein = each(chance, 0, 1) < 0.5
            widths = thinnest * (widest / thinnest) ** each(chance, 0, 1) ** skew * np.where(is_vein, 1, 0.8)
            darkness = darkest * (widths / widest) ** growth * np.where(is_vein, 1, paler)
            darkness *= each(chance, 1 - variety, 1.1)
            stripes = reflex * each(chance, 0, 1) * np.clip(2 * widths / widest - 0.4, 0, 1)
            return cls(
                np.float32(widths), is_vein, np.float32(darkness), stripes, each(chance, 0.15, 0.4), *shape, 1
            )

        own, others = some(), some()
        apart = (own.widths + others.widths) / 2 + each(chance, 0, 1) * each(chance, 0, 30)
        neighbours = others.light(chance, apart * np.sign(each(chance, -1, 1)))
        ground = np.exp(mottled(chance, chance.log_uniform(0.1, 1)))
        return replace(own, surround=ground * np.where(each(chance, 0, 1) < 0.2, neighbours, 1))

    def light(self, chance, middles):
        """Return the light across each vessel, at the places `FINE`."""
        across = (FINE - middles + np.float32([-0.17, 0, 0.17])[:, None, None]) / (self.widths / 2)
        chords = np.maximum(1 - across**2, 1e-6) ** np.float32(self.roundness) * (np.abs(across) < 1)
        shade = np.expm1(np.float32(-self.opacity) * chords).mean(axis=0) / np.float32(
            np.expm1(-self.opacity)
        )
        stripe = np.exp(-np.minimum(((across[1] - each(chance, -0.15, 0.15)) / self.reflex_width) ** 2, 30))
        return (1 - shade * (1 - stripe * self.reflex) * self.darkness) * self.surround


def mottled(chance, strength):
    """Return the log of an uneven ground."""
    ground = FINE * each(chance, -1, 1) * each(chance, 0, 0.005)
    for cell, strongest in [(40, 0.06), (10, 0.025)]:
        noise = chance.noise((COUNT, len(FINE) // cell + 2))
        ground += cv2.resize(noise, (len(FINE), COUNT), interpolation=cv2.INTER_CUBIC) * each(
            chance, 0, strongest
        )
    return ground * strength


def photographed(chance, profiles):
    """Pass profiles through a camera: its focus, stray light, tone curve, sharpening and noise."""
    # Focus varies over the field. A lens that is out of focus spreads a point into a disc.
    unevenness = np.exp(each(chance, -1, 1) * chance.pick([0, chance.uniform(0, 0.5)]))
    sigma = chance.uniform(*chance.pick([(0.4, 1.2), (1, 2.6), (2.6, 3.5)], [12, 8, 1])) * unevenness
    disc = RADIANS * chance.pick([1e-3, chance.uniform(0, 3), chance.uniform(2, 6)], [4, 3, 1]) * unevenness
    passed = np.exp(-np.minimum((RADIANS * sigma) ** 2 / 2, 30)) * 2 * special.j1(disc) / disc
    halos = (0.6, chance.uniform(1, 5)), (0.4, chance.uniform(5, 20)), (-0.6, chance.uniform(1, 3))
    for most, reach in halos:  # A negative halo sharpens.
        share = chance.uniform(0, 1) * most * chance.odds(0.2 if most < 0 else 0.5)
        passed *= 1 - share + share / (1 + (RADIANS * reach) ** 2)
    light = np.maximum(fft.irfft(fft.rfft(profiles) * passed)[:, SAMPLED], 1e-3)
    haze = chance.pick([0, chance.uniform(0, 1.5)]) * unevenness
    light = (light + haze * light.mean()) ** np.float32(chance.log_uniform(0.65, 1.6))
    grain = cv2.GaussianBlur(chance.noise(light.shape), (0, 1), chance.uniform(0.4, 1.8))
    return light * (1 + grain * (chance.log_uniform(0.001, 0.015) / grain.std()))

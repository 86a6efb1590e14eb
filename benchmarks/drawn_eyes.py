"""Photographs whose vessels have known widths. They share no code with the networks' training."""

from typing import NamedTuple

import cv2
import numpy as np

from napari_fundus.measures.calibre import knudtson

DISC = 0.15  # Its diameter. Lengths are shares of the picture's side.
# Of a disc of 1,800.
ARTERIES, VEINS = (np.array([110, 100, 90, 80, 70, 60]), np.array([150, 130, 110, 100, 80, 70]))


class DrawnEye(NamedTuple):
    """A photograph, and the truth about it."""

    image: np.ndarray
    arteries: np.ndarray
    veins: np.ndarray
    disc: np.ndarray
    crae: float
    crve: float


def drawn_eye(side=900, blur=1.0, profile="cylinder", seed=0, widening=(1, 1), shot=0):
    """Draw twelve wavy vessels that leave a disc. `widening` multiplies the arteries' and the veins' widths."""
    rng, noise = np.random.default_rng(seed), np.random.default_rng([seed, shot])
    places = (np.arange(side) + 1j * np.arange(side)[:, None] - (side - 1) / 2 * (1 + 1j)).astype(
        "complex64"
    ) / side
    radii, angles = np.abs(places) + 1e-6, np.angle(places)
    widths = [
        rng.permutation(some) * rng.uniform(0.9, 1.1) * by * DISC / 1800
        for some, by in zip((ARTERIES, VEINS), widening, strict=True)
    ]
    darkness, masks = np.zeros((side, side, 3), np.float32), np.zeros((2, side, side), bool)
    for number in range(12):
        kind, heading = number % 2, (number + rng.uniform(-0.2, 0.2)) * np.pi / 6
        sway, waves, phase = rng.uniform(0.02, 0.08), rng.uniform(15, 35), rng.uniform(0, 7)
        turned = (angles - heading - sway * np.sin(waves * radii + phase) + np.pi) % (2 * np.pi) - np.pi
        away = np.abs(turned) * radii / np.hypot(1, radii * sway * waves * np.cos(waves * radii + phase))
        half = widths[kind][number // 2] / 2
        near = (away < half + 1 / side) & (radii > 0.01)
        across = (away[near, None] + np.linspace(-0.4, 0.4, 5) / side) / half  # Five places in each pixel.
        depth = np.sqrt(np.maximum(1 - across**2, 0)) if profile == "cylinder" else np.abs(across) < 1
        darkness[near] += (
            depth.mean(axis=1)[:, None]
            * [(0.06, 0.27, 0.15), (0.2, 0.45, 0.25)][kind]
            * (half / 0.005) ** 0.4
        )
        masks[kind] |= near & (away < half)
    field, disc = radii < 0.48, radii < DISC / 2
    ground = (1 - radii**2)[..., None] * [200, 105, 55] + cv2.GaussianBlur(
        np.float32(disc), (0, 0), side / 200
    )[..., None] * [50, 110, 85]
    mottle = cv2.resize(rng.normal(0, 0.015, (60, 60)), (side, side), interpolation=cv2.INTER_CUBIC)
    image = cv2.GaussianBlur(ground * np.exp(mottle[..., None] - darkness), (0, 0), blur) + noise.normal(
        0, 1.2, darkness.shape
    )
    calibres = (knudtson(some * side, factor) for some, factor in zip(widths, (0.88, 0.95), strict=True))
    return DrawnEye(np.uint8(image.clip(0, 255) * field[..., None]), *(masks & field), disc, *calibres)

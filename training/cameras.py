"""Other cameras: their light, focus, noise and files. Pictures are float32, grey or RGB, with 1 for white."""

import cv2
import numpy as np

from .painting import blur


def _over(picture, plane):
    return plane if picture.ndim == 2 else plane[..., None]


def lit(chance, picture, cell):
    """Add haze and uneven light, which change over about `cell` pixels."""
    if chance.odds(0.3):
        haze = np.exp(0.6 * chance.clouds(picture.shape, cell)) * chance.uniform(0, 1.5)
        picture = picture + _over(picture, haze) * float(picture.mean())
    if chance.odds(0.7):
        picture = picture * _over(
            picture, np.exp(chance.clouds(picture.shape, cell) * chance.uniform(0, 0.3))
        )
    return picture


def shaken(chance, picture, length):
    """Smear the picture along a line, as an eye that moves does."""
    reach = int(length / 2) + 1
    tip = np.rint(chance.normal(size=2).clip(-1, 1) * length / 2).astype(int)
    line = cv2.line(np.zeros((2 * reach + 1,) * 2, np.float32), reach - tip, reach + tip, 1)
    return cv2.filter2D(picture, -1, line / line.sum())


def recorded(chance, picture, noisiest):
    """Add grain, sharpen, round to 8 bits, and perhaps compress."""
    if chance.odds(0.75):
        grain = blur(chance.noise(picture.shape[:2]), chance.pick([0, chance.uniform(0.3, 1.2)]))
        strength = chance.log_uniform(noisiest / 20, noisiest) / float(grain.std())
        picture = picture + _over(picture, grain) * strength * np.sqrt(
            np.abs(picture) * float(picture.mean())
        )
    if chance.odds(0.3):
        picture = picture + chance.uniform(0, 1.6) * (picture - blur(picture, chance.uniform(0.8, 4)))
    stored = cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)
    if chance.odds(0.25):
        _, data = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(45, 96))])
        stored = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    return stored * np.float32(1 / 255)

"""Other cameras: their light, focus, noise and files. Pictures are float32, grey or RGB, with 1 for white."""

import cv2
import numpy as np

from .painting import blur, resized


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
    if chance.odds(0.35):
        _, data = cv2.imencode(".jpg", stored, [cv2.IMWRITE_JPEG_QUALITY, int(chance.integers(45, 96))])
        stored = cv2.imdecode(data, cv2.IMREAD_UNCHANGED)
    return stored * np.float32(1 / 255)


def in_colour(chance, picture, field, scale, softest=2.2):
    """Pass RGB through another colour camera. `scale` is the pixels that stand for one of a 540-pixel field."""

    def levels():
        return np.float32(cv2.mean(picture, np.uint8(field > 0.5))[:3]) + 0.02

    if chance.odds(0.5):
        mixing = np.eye(3) + np.abs(chance.normal(0, 0.25, (3, 3))) * (chance.random((3, 3)) < 0.5)
        picture = cv2.transform(picture / levels(), mixing / mixing.sum(axis=1, keepdims=True)) * levels()
    powers = chance.log_uniform(0.7, 1.5) * np.exp(chance.normal(0, 0.2, 3))
    picture = cv2.exp(cv2.log(picture + np.float32(0.01)) * np.float32(powers))
    if chance.odds(0.6):
        picture = lit(chance, picture, 240 * scale)
    sigma = chance.pick([0, chance.uniform(0.2, 1), chance.uniform(1, softest)], [45, 45, 10]) * scale
    picture = blur(picture, sigma)
    red = chance.log_uniform(0.25, 0.95)
    green = red * chance.pick([chance.uniform(0.35, 0.75), chance.uniform(0.75, 1.1)], [4, 1])
    blue = green * chance.pick([chance.uniform(0.2, 0.9), chance.uniform(0, 0.1)], [4, 1])
    picture = picture * (np.float32([red, green, blue]) / levels())
    shape = picture.shape[:2]
    zoom = chance.uniform(0.55, 1) if chance.odds(0.4) else 1
    small = resized(picture, [round(length * zoom) for length in shape])
    return np.maximum(resized(recorded(chance, small, noisiest=0.025), shape), 0)

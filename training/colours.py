"""The colours of other cameras and other kinds of examination."""

import cv2
import numpy as np


def recoloured(chance, picture, kind):
    """Change the colours, so that they say nothing of whether a picture is a retina."""
    if kind == "impostor" and chance.odds(0.5):
        picture = picture * np.float32([1, chance.uniform(0.35, 0.7), chance.uniform(0, 0.4)])
    # A laser scanner has a red and a green band, and no blue.
    if chance.odds(0.6 if kind == "wide" else 0.08):
        levels = np.float32([chance.uniform(0.35, 0.8), chance.uniform(0.2, 0.6), chance.pick([0, 0.03])])
        return picture * (levels / (np.float32(cv2.mean(picture)[:3]) + 0.02))
    if chance.odds(0.15):
        picture = picture + (picture[..., 1:2] * chance.colour(0.6, 1.6) - picture) * chance.uniform(0.3, 0.9)
    if chance.odds(0.6):
        picture = picture ** chance.log_uniform(0.65, 1.5) * np.exp(
            chance.normal(0, [0.2, 0.3, 0.45]), dtype="f"
        )
    return picture


def as_an_angiogram(chance, picture, field):
    """Turn the green band over, so that vessels are bright on a dim ground."""
    green = picture[..., 1]
    values = green[::4, ::4][field[::4, ::4] > 0.5]
    top = float(np.quantile(values, chance.uniform(0.75, 1))) if values.size else 1
    turned = np.maximum(top * chance.log_uniform(1, 1.7) ** chance.pick([1, 2]) - green, 0) ** chance.uniform(
        1, 2.2
    )
    return np.dstack([turned / (float((turned * field).max()) + 1e-3) * chance.uniform(0.6, 1.8)] * 3)


def in_one_band(chance, picture, is_angiogram):
    """At times keep one band: as grey, or as the only lit band of a colour file."""
    if is_angiogram:
        return picture * chance.pick(
            [np.float32(1), np.float32([0, 1, 0]), chance.colour(0.1, 1) ** [1, 0, 1]], [4, 1, 1]
        )
    if chance.odds(0.75):
        return picture
    weights = chance.pick([(0, 1, 0), (0.3, 0.59, 0.11), (0.8, 0.2, 0)], [5, 4, 1])
    return (picture @ np.float32(weights))[..., None] * chance.pick(
        [np.ones(3, "f"), np.float32([0, 1, 0])], [9, 1]
    )

"""What frames a retina in a picture, and what gets in front of it.

Each function takes float32 RGB and the cover of the retina that shows in it, and returns both anew.
"""

import math

import cv2
import numpy as np

from . import eyes
from .impostors import SKINS, writing
from .painting import as_cover, blend, blur, places, ramp


def aperture(chance, shape, radius):
    """Return how far each pixel lies inside a round, oval, cut or irregular opening near the frame's middle."""
    x, y = (
        axis - length * (0.5 + chance.normal(0, 0.025))
        for axis, length in zip(places(*shape), shape[::-1], strict=True)
    )
    squash = chance.log_uniform(0.65, 1.5) if chance.odds(0.2) else 1
    depth = radius - cv2.magnitude(x * squash**0.5, y / squash**0.5)
    if chance.odds(0.12):
        depth += chance.rough_clouds(shape, radius) * radius * chance.uniform(0.02, 0.13)
    for axis, share in [(y, 0.25), (x, 0.06)]:
        if chance.odds(share):
            depth = np.minimum(depth, radius * chance.uniform(0.6, 0.95) - np.abs(axis))
    return depth


def surround(chance, shape, level, depth, clutter):
    """Draw what lies round a field of this mean `level`. `clutter` gives any picture."""
    kind = chance.pick(["black", "white", "flat", "slide", "lens", "scene"], [50, 8, 9, 15, 12, 6])
    _, y = places(*shape)
    if kind == "slide":
        tilt = 1 + (y / shape[0] - 0.5) * chance.uniform(-1, 1) + chance.clouds(shape, 120) * 0.08
        film = ramp(shape[0] * chance.uniform(0.46, 0.56) - np.abs(y - shape[0] / 2))
        return (tilt * film)[..., None] * (level * chance.log_uniform(0.15, 0.9)) * chance.colour(0.55, 1.2)
    if kind == "lens":
        bands = eyes.rings(chance, depth, chance.log_uniform(1.5, 8)) * chance.uniform(0.3, 0.9)
        metal = np.exp(bands + chance.rough_clouds(shape, 70) * 0.4)[..., None] * chance.colour(0.75, 1.2)
        outside = ramp(-depth - chance.uniform(8, 70))
        return blend(
            metal * level * chance.log_uniform(0.25, 1.3), clutter() * chance.uniform(0.2, 1), outside
        )
    if kind == "scene":
        return clutter() * chance.uniform(0.2, 1)
    return {
        "black": chance.colour(0.7, 1.2) * chance.pick([0, level * chance.uniform(0, 0.16)]),
        "white": np.full(3, chance.pick([1, chance.uniform(0.85, 1)])),
        "flat": chance.pick([chance.colour(), np.full(3, chance.uniform(0.1, 0.8))], [1, 2]),
    }[kind]


def behind_lids(chance, picture, field):
    """Let in a lid, lashes, or both."""
    shape, level = field.shape, float(picture.mean())
    if chance.odds(0.45):
        beyond = eyes.beyond_an_arc(
            chance, shape, chance.log_uniform(130, 700), min(shape) * chance.uniform(0.1, 0.3)
        )
        cover = ramp(beyond + chance.clouds(shape, 40) * chance.uniform(0, 3), chance.log_uniform(2, 12))
        folds = np.exp(eyes.rings(chance, beyond, 12) * 0.15 + chance.clouds(shape, 60) * 0.2)
        shade = chance.pick([chance.uniform(0, 0.3) * level, chance.uniform(0.7, 1.2)], [3, 2])
        picture = blend(
            picture, folds[..., None] * chance.pick(SKINS) * chance.colour(0.7, 1.2) * shade, cover
        )
        field = field * (1 - cover)
    for _ in range(chance.pick([0, 1, 2], [2, 7, 1])):
        inward, reach = chance.integers(4) * math.pi / 2, min(shape) * chance.uniform(0.15, 0.42)
        cover = eyes.lashes(chance, shape, chance.log_uniform(3, 13), reach, inward + chance.normal(0, 0.2))
        picture = blend(picture, picture * chance.uniform(0.03, 0.45), cover)
        field = field * ramp(0.16 - blur(cover, 1.5), 0.12)
        if chance.odds(0.6):  # Finer ones among them, which slant and are half clear.
            cover = eyes.lashes(
                chance, shape, chance.uniform(2, 4.5), 1.3 * reach, inward + chance.normal(0, 0.6)
            )
            picture = blend(picture, picture * chance.uniform(0.35, 0.75), cover)
            field = field * ramp(0.1 - blur(cover, 1.5), 0.08)
    return picture, field


def glaring(chance, picture, field):
    """Add reflections: bars, streaks, spots, window panes or a glittering rim."""
    sheet = np.zeros(field.shape, np.uint8)
    for _ in range(chance.integers(1, 6)):
        place, size = chance.integers(field.shape[::-1]), chance.log_uniform(3, 16)
        if chance.odds(0.5):
            box = cv2.boxPoints(
                (place.tolist(), (2 * size, size * chance.uniform(0.5, 1.3)), chance.normal(0, 8))
            )
            cv2.fillPoly(sheet, [np.int32(box)], 255)
        else:
            cv2.ellipse(
                sheet, place, (int(size), int(chance.integers(1, 3))), chance.uniform(0, 180), 0, 360, 255, -1
            )
    cover = blur(as_cover(sheet), chance.uniform(0.4, 1.3))
    if chance.odds(0.25):
        edge = field * np.clip(2.2 - 2.4 * blur(field, 9), 0, 1) * ramp(chance.clouds(field.shape, 150), 0.5)
        cover = np.maximum(cover, ramp(chance.clouds(field.shape, 1.5) + 3 * edge - 2.5, 1) * (edge > 0.05))
    colour = chance.pick([np.float32([1, 1, 1]), np.float32([0.75, 0.9, 1]), np.float32([0.8, 1, 0.2])])
    return blend(picture, colour * chance.uniform(0.8, 1.3), cover), field * ramp(0.25 - blur(cover, 1), 0.2)


def annotated(chance, picture, field):
    """Print text, or put a bright strip or a notch, outside the field."""
    shape = field.shape
    if chance.odds(0.6):
        x, y = places(*shape)
        corner = np.hypot(x - chance.pick([0, shape[1]]), y - chance.pick([0, shape[0]])) < chance.uniform(
            25, 110
        )
        marks = writing(chance, shape) * corner
    else:
        place, size = (
            chance.integers(shape[::-1]),
            chance.permutation([chance.integers(2, 12), chance.integers(200)]),
        )
        marks = cv2.rectangle(np.zeros(shape, np.float32), place - size // 2, place + size // 2, 1, -1)
    clear = marks * (blur(field, 1.5) < 0.02)
    return blend(picture, chance.pick([np.float32(1), chance.colour()]), clear), field


def on_a_page(chance, picture, field):
    """Cut the picture to a rectangle, upright or turned, on a ground of another colour."""
    height, width = field.shape
    size = width * chance.uniform(0.7, 1), height * chance.uniform(0.7, 1)
    corners = cv2.boxPoints(((width / 2, height / 2), size, chance.pick([0, chance.uniform(-45, 45)])))
    cover = as_cover(cv2.fillPoly(np.zeros(field.shape, np.uint8), [np.int32(corners)], 255, cv2.LINE_AA))
    ground = np.float32(chance.pick([0, 1, chance.uniform(0, 1)], [3, 3, 1]))
    return blend(ground, picture, cover), field * cover


def slope(chance, shape, low, high):
    """Return light that rises from `low` to `high` across the frame, in any direction."""
    (x, y), turn = places(*shape), chance.uniform(0, math.tau)
    along = x * math.cos(turn) + y * math.sin(turn)
    return (low + (high - low) * (along - along.min()) / np.ptp(along))[..., None]

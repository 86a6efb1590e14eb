"""Pictures that are no fundus. Each painter takes a `Chance` and a shape, and returns float32 RGB."""

import math
import string
from functools import cache

import cv2
import numpy as np
import skimage.data

from . import eyes
from .drawings import blank
from .painting import as_cover, blend, blur, places, ramp, resized, stroke, walk

# Public-domain pictures that come with scikit-image. The rest of them are kept for testing.
SAMPLES = (
    *(
        "camera",
        "brick",
        "grass",
        "coins",
        "moon",
        "page",
        "rocket",
        "horse",
        "coffee",
        "clock",
        "cell",
        "text",
    ),
    *("colorwheel", "immunohistochemistry", "checkerboard", "shepp_logan_phantom"),
)
SKINS = np.float32([(0.92, 0.7, 0.58), (0.8, 0.55, 0.4), (0.5, 0.32, 0.22), (0.9, 0.5, 0.35)])


@cache
def _sample(name):
    picture = np.atleast_3d(np.float32(getattr(skimage.data, name)()))
    return np.ascontiguousarray(np.broadcast_to(picture / picture.max(), (*picture.shape[:2], 3)))


def _tinted(chance, plane):
    """Colour a plane of any range, between two random colours."""
    spread = (plane - plane.min()) / (np.ptp(plane) + 1e-6)
    return blend(chance.colour(0, 0.6), chance.colour(0.3, 1), spread if chance.odds(0.5) else 1 - spread)


def photograph(chance, shape):
    """Cut a window from a sample picture, and bend it."""
    picture = _sample(chance.pick(SAMPLES, [4, 1, 1, 1, 1, 1, 3, 0.3, 4, 0.5, 0.5, 1, 0.2, 2, 0.2, 0.5]))
    side = int(min(picture.shape[:2]) * chance.uniform(0.3, 1))
    top, left = (chance.integers(length - side + 1) for length in picture.shape[:2])
    window = resized(picture[top : top + side, left : left + side], shape)[..., chance.permutation(3)]
    bend = chance.pick([0, chance.uniform(0, 12)])
    maps = (axis + bend * chance.clouds(shape, 60) for axis in places(*shape))
    return cv2.remap(window, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)


def leaves(chance, shape):
    """Pile up shaded shapes of every size, which gives the statistics of an everyday scene."""
    sheet = np.zeros((*shape, 3), np.uint8) + np.uint8(chance.colour(0, 255))
    palette, smallest = chance.uniform(0, 255, (chance.integers(2, 9), 3)), chance.log_uniform(1.5, 20)
    for size in np.sort(smallest / np.sqrt(chance.uniform(0.002, 1, int(1500 / smallest))))[::-1]:
        colour = (chance.pick(palette) * chance.uniform(0.5, 1.2)).tolist()
        place = chance.integers(shape[::-1])
        if chance.odds(0.5):
            axes = int(size), int(size * chance.uniform(0.15, 1))
            cv2.ellipse(sheet, place, axes, chance.uniform(0, 180), 0, 360, colour, -1)
        else:
            cv2.fillPoly(
                sheet, [np.int32(place + chance.normal(0, size, (chance.integers(3, 6), 2)))], colour
            )
    return as_cover(sheet) * np.exp(chance.rough_clouds(shape, 40) * chance.uniform(0, 0.25))[..., None]


def collage(chance, shape):
    """Paste several kinds of picture together."""
    painters = photograph, photograph, leaves, fur, clouds, blank
    picture = chance.pick(painters)(chance, shape)
    for _ in range(chance.integers(1, 4)):
        cover = ramp(chance.clouds(shape, chance.log_uniform(50, 200)) - 0.3, chance.log_uniform(0.02, 0.5))
        picture = blend(picture, chance.pick(painters[:-1])(chance, shape), cover)
    return picture


def clouds(chance, shape):
    """Draw noise of any grain: static, stone, smoke or marble."""
    plane = chance.rough_clouds(shape, chance.log_uniform(1, 90))
    plane = chance.pick([plane, np.abs(plane), np.sin(plane * chance.uniform(1, 5)), np.tanh(4 * plane)])
    return _tinted(chance, plane) + chance.noise((*shape, 3)) * chance.pick([0, chance.uniform(0, 0.2)])


def fur(chance, shape):
    """Draw hair, grain or brushed metal, with a few dark patches and whiskers."""
    plane = sum(chance.streaks(shape, chance.log_uniform(1.2, 14), chance.uniform(3, 20)) for _ in range(2))
    bend = chance.uniform(0, 25)
    plane = cv2.remap(plane, *(axis + bend * chance.clouds(shape, 90) for axis in places(*shape)), 1, None, 2)
    patches = eyes.spots(chance, shape, chance.uniform(15, 50), 0.8)
    return _tinted(chance, plane + chance.clouds(shape, 60) * chance.uniform(0, 2) - 5 * patches)


def specks(chance, shape):
    """Draw stars, cells or colonies on a plain ground."""
    sheet, largest = np.zeros(shape, np.uint8), chance.log_uniform(1.5, 25)
    for size in chance.uniform(0.1, 1, int(chance.log_uniform(200, 4000) / largest)) ** 2 * largest:
        axes, rim = (int(size), int(size * chance.uniform(0.5, 1))), chance.pick([-1, -1, 1])
        turn, shade = chance.uniform(0, 180), int(chance.integers(60, 256))
        cv2.ellipse(sheet, chance.integers(shape[::-1]), axes, turn, 0, 360, shade, rim)
    cover = blur(as_cover(sheet), chance.uniform(0.3, 2))
    return _tinted(chance, cover) if chance.odds(0.6) else cover[..., None] * chance.colour(0.7, 1) + 0.04


def mosaic(chance, shape):
    """Draw tiles, pebbles or cracked mud."""
    seeds = np.uint8(chance.random(shape) > chance.log_uniform(0.0004, 0.02))
    seeds[0, 0] = 0
    depth, tile = cv2.distanceTransformWithLabels(seeds, cv2.DIST_L2, 3)
    joints = cv2.morphologyEx(np.float32(tile), cv2.MORPH_GRADIENT, np.ones((chance.integers(2, 4),) * 2)) > 0
    shades = chance.noise(tile.max() + 1)[tile] * chance.uniform(0, 0.4)
    return _tinted(chance, shades - joints - depth / depth.max() * chance.uniform(0, 1))


def pattern(chance, shape):
    """Draw stripes, a weave, rings or a fingerprint."""
    x, y = (
        axis + chance.pick([0, chance.uniform(0, 15)]) * chance.clouds(shape, 80) for axis in places(*shape)
    )
    turn, period = chance.pick([0, chance.uniform(0, math.pi)]), chance.log_uniform(0.7, 12)
    along, across = x * math.cos(turn) + y * math.sin(turn), y * math.cos(turn) - x * math.sin(turn)
    radius = np.hypot(x - chance.uniform(0, shape[1]), y - chance.uniform(0, shape[0]))
    waves = [np.sin(one / period) for one in (along, across, radius)]
    plane = chance.pick([waves[0], waves[2], waves[0] * waves[1], np.maximum(waves[0], waves[1])])
    return _tinted(chance, np.tanh((plane - chance.uniform(-0.9, 0.9)) * chance.log_uniform(0.5, 8)))


def writing(chance, shape):
    """Return the cover of lines of print or script."""
    sheet, size = np.zeros(shape, np.uint8), chance.log_uniform(0.25, 1.6)
    font, left = int(chance.integers(8)), int(chance.integers(-10, 40))
    for row in range(int(30 * size), shape[0], int(chance.uniform(30, 70) * size)):
        words = "".join(
            chance.choice(list(string.ascii_letters + string.digits + " " * 12), chance.integers(60))
        )
        cv2.putText(
            sheet, words, (left, row), font, size, 255, 1 + int(size * chance.uniform(0, 2)), cv2.LINE_AA
        )
    return as_cover(sheet)


def document(chance, shape):
    """Draw a page, a screen or a chart: text, boxes, plotted lines and scribbles."""
    paper, ink = (chance.colour(0.8, 1), chance.colour(0, 0.4))[:: chance.pick([1, 1, -1])]
    sheet = np.zeros(shape, np.uint8)
    for _ in range(chance.pick([0, 2, 8, 25])):
        corners = chance.integers(shape[::-1], size=(2, 2))
        cv2.rectangle(sheet, *corners, int(chance.integers(40, 256)), chance.pick([1, 1, -1]))
    for _ in range(chance.pick([0, 0, 1, 4])):
        heights = np.cumsum(chance.normal(0, chance.uniform(1, 12), 60)) + chance.uniform(0, shape[0])
        cv2.polylines(sheet, [np.int32(np.column_stack([np.linspace(0, shape[1], 60), heights]))], False, 255)
    for _ in range(chance.pick([0, 0, 10, 40])):
        loops = np.cumsum(blur(chance.noise((1, 80)), 2)[0] * 2.5)
        stroke(sheet, walk(chance.uniform(0, shape[::-1]), loops, chance.uniform(1, 3)), np.full(80, 0.6))
    words = writing(chance, shape) if chance.odds(0.7) or not sheet.any() else 0
    return blend(paper, ink, np.maximum(as_cover(sheet), words))


def section(chance, shape):
    """Draw speckled layers, as in an OCT or ultrasound scan."""
    x, y = places(*shape)
    pit = np.exp(-(((x - chance.uniform(0.3, 0.7) * shape[1]) / chance.uniform(10, 40)) ** 2))
    thickness = shape[0] * chance.uniform(0.15, 0.6)
    course = chance.clouds((1, shape[1]), 140) * chance.uniform(0, 20) + shape[0] * chance.uniform(0.15, 0.5)
    depth = (y - course) / thickness
    depth -= pit * chance.uniform(0, 0.4) * np.clip(1 - 1.6 * depth, 0, 1)
    layers = np.interp(depth, np.linspace(0, 1.3, 16), [0, *chance.uniform(0.15, 1, 12), 0.25, 0.15, 0])
    speckle = np.exp(blur(chance.noise(shape), chance.uniform(0.3, 1)) * chance.uniform(0.1, 0.6))
    plane = np.float32((layers + chance.uniform(0, 0.12)) * speckle)
    return _tinted(chance, plane) if chance.odds(0.2) else np.dstack([plane] * 3)


def scan(chance, shape):
    """Draw nested organs with bright walls, as in an X-ray or a tomogram."""
    x, y = places(*shape)
    reach = np.hypot(x / shape[1] - 0.5, y / shape[0] - 0.5) * 2.3 + chance.clouds(shape, 90) * 0.08
    folds = np.tanh(chance.rough_clouds(shape, chance.log_uniform(8, 60)) * chance.uniform(1, 5))
    ribs = np.sin((y + (x - shape[1] / 2) ** 2 / 200) / chance.uniform(2, 6)) * chance.pick([0, 0.15])
    plane = np.interp(reach, np.linspace(0, 1.1, 12), [*chance.uniform(0.2, 0.9, 11), 0])
    return np.dstack([np.float32(plane * (1 + ribs + folds * chance.uniform(0.1, 0.5)))] * 3)


def skin(chance, shape):
    """Draw skin, perhaps with a lid's creases and lashes, or a mole."""
    shading = chance.clouds(shape, 170) * chance.uniform(0.02, 0.25)
    shading += chance.rough_clouds(shape, chance.uniform(1.5, 9)) * chance.log_uniform(0.002, 0.05)
    if chance.odds(0.5):
        beyond = eyes.beyond_an_arc(
            chance, shape, chance.log_uniform(150, 900), min(shape) * chance.uniform(0.2, 0.7)
        )
        shading += eyes.rings(chance, beyond, chance.uniform(5, 30)) * chance.uniform(0.01, 0.2)
    if chance.odds(0.35):
        shading -= (
            eyes.lashes(chance, shape, chance.uniform(2, 9), min(shape) * chance.uniform(0.2, 0.7)) * 1.3
        )
    if chance.odds(0.2):
        shading -= eyes.spots(chance, shape, chance.uniform(8, 70), 0.8) * chance.uniform(0.2, 1)
    return np.exp(shading)[..., None] * chance.pick(SKINS) * chance.colour(0.85, 1.1)


def outer_eye(chance, shape):
    """Draw an eye from the front: lids, sclera, iris and pupil."""
    x, y = (
        axis - length * chance.uniform(0.4, 0.6)
        for axis, length in zip(places(*shape), shape[::-1], strict=True)
    )
    radius, reach = min(shape) * chance.uniform(0.15, 0.55), np.hypot(x, y)
    fibres = chance.noise(240)[np.intp((np.arctan2(y, x) + math.pi) * 38)] + chance.rough_clouds(shape, 8)
    iris = np.exp(blur(fibres, 0.7) * chance.uniform(0.05, 0.25))[..., None] * chance.colour(0.15, 0.6)
    picture = blend(chance.colour(0.75, 0.9), iris, ramp(radius - reach, chance.uniform(1, 8)))
    pupil = chance.pick([chance.colour(0, 0.08), np.float32([0.8, 0.3, 0.1])], [3, 1])
    picture = blend(picture, pupil, ramp(radius * chance.uniform(0.2, 0.7) - reach, 2))
    picture = blend(picture, 1, ramp(radius * 0.08 - np.hypot(x - radius / 5, y + radius / 6), 2))
    lids = np.abs(y) + x * x / radius / chance.uniform(4, 9) - radius * chance.uniform(0.5, 1.3)
    return blend(picture, skin(chance, shape), ramp(lids, 4))


SHARES = {
    **{photograph: 7, collage: 4, leaves: 3, clouds: 2, fur: 2, specks: 2, mosaic: 1.5, pattern: 1.5},
    **{document: 2.5, section: 2, scan: 1.5, skin: 3, outer_eye: 1.5, blank: 3},
}


def impostor(chance, shape):
    return np.float32(np.clip(chance.pick(list(SHARES), list(SHARES.values()))(chance, shape), 0, 1))

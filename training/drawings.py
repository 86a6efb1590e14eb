"""Drawn retinas: wide fields grown from ordinary photographs, and the sketches that people make for tests."""

import math

import cv2
import numpy as np

from . import eyes
from .painting import as_cover, blur, places, ramp, resized, stroke, walk

FINER = 3  # Vessels are drawn this many times too large, which softens their edges.


def vessel_tree(chance, side, trunks, wander, forks):
    """Return the cover of vessels that grow from `trunks`, each (place, heading, width, length), and fork."""
    sheet, stems = np.zeros((side * FINER,) * 2, np.uint8), list(trunks)
    for place, heading, width, length in stems:
        bends = blur(chance.noise((1, 40)), 1)[0] * wander + chance.normal(0, wander / 12)
        headings = heading + np.cumsum(bends) * 0.5 + 3 * bends
        points, widths = walk(place, headings, length / 40), width * np.linspace(1, 0.45, 40)
        stroke(
            sheet, points * FINER, np.maximum(widths * FINER - 1, 0.1), int(255 * min(0.35 + width / 2, 1))
        )
        for at in chance.integers(2, 36, chance.poisson(forks) if len(stems) < 150 and width > 0.45 else 0):
            aside = chance.pick([-1, 1]) * chance.uniform(0.3, 1)
            stems.append(
                (points[at], headings[at] + aside, 0.65 * widths[at], length * chance.uniform(0.3, 0.6))
            )
    return as_cover(resized(sheet, (side, side)))


def wide_field(chance, photograph, side):
    """Put a small photograph in the middle of a square, and carry its vessels and texture on to the edges.

    Return the picture, and the cover of its vessels.
    """
    shape, scale = (side, side), photograph.eye_size / 540
    margins = [((side - length) // 2, (side - length + 1) // 2) for length in photograph.field.shape]
    known = as_cover(cv2.erode(np.pad(photograph.field, margins), np.ones((5, 5), np.uint8)))
    log = np.log(np.pad(photograph.image, [*margins, (0, 0)]) + np.float32(8))
    around = blur(log * known[..., None], 35 * scale) / (blur(known, 35 * scale)[..., None] + 1e-4)
    feather = ramp(blur(known, 20 * scale) - 0.75, 0.45) * known
    detail = (log - around) * feather[..., None]
    if chance.odds(0.6):  # Laser scanners show a glow round the disc, and bolder vessels, but little else.
        bold = as_cover(np.pad(photograph.vessels, margins)) * feather * chance.uniform(0, 0.3)
        detail += np.maximum(detail, 0) * chance.uniform(0, 1) - bold[..., None] * np.float32([0.35, 1, 0.6])

    x, y = (axis - side / 2 for axis in places(*shape))
    vessels = np.pad(photograph.vessels, margins)
    exits = np.argwhere((vessels > 90) & (feather > 0.3) & (feather < 0.8))[:, ::-1]
    starts = exits[chance.integers(len(exits), size=chance.integers(8, 30))] if len(exits) else []
    widest = chance.uniform(4, 9) * scale
    trunks = [
        (
            start,
            math.atan2(*(start[::-1] - side / 2)),
            chance.uniform(0.45, 1) * widest,
            side * chance.uniform(0.2, 0.6),
        )
        for start in starts
    ]
    drawn = blur(vessel_tree(chance, side, trunks, chance.uniform(0.04, 0.14), 2.5), 0.5) * (1 - feather)
    texture = (
        chance.rough_clouds(shape, chance.uniform(3, 12)) * chance.log_uniform(0.004, 0.03) * (1 - feather)
    )
    if chance.odds(0.75):
        # The choroid's vessels run outwards too.
        polar = blur(chance.noise((int(side * chance.uniform(0.3, 1)), side // 25)), 0.6)
        rays = cv2.warpPolar(
            resized(polar, (3 * side, side)), shape, (side / 2,) * 2, 0.72 * side, cv2.WARP_INVERSE_MAP | 1
        )
        rays = cv2.remap(rays, *(axis + 4 * chance.clouds(shape, 22) for axis in places(*shape)), 1, None, 2)
        outer = ramp(cv2.magnitude(x, y) - 100 * scale, 250 * scale) * np.clip(
            1 + chance.clouds(shape, 120), 0, 2
        )
        texture += np.clip(np.nan_to_num(rays), -2, 2) * outer * chance.log_uniform(0.02, 0.2)
    if chance.odds(0.3):
        texture += eyes.lesions(chance, drawn, scale * chance.uniform(1, 3))
    if chance.odds(0.15):  # Scars, as of a laser.
        for sign in (1, -1):
            texture += sign * eyes.spots(chance, shape, chance.uniform(2, 10), 0.6) * chance.uniform(0.2, 0.8)
    detail += texture[..., None] * chance.colour(0.6, 1.2)
    detail -= drawn[..., None] * np.float32([0.35, 1, 0.6]) * chance.uniform(0.14, 0.45)
    light = np.dstack([chance.clouds(shape, 130) * chance.uniform(0.03, 0.25) for _ in range(3)])
    light[..., 1] += np.exp(-(x * x + y * y) / (250 * scale) ** 2) * chance.uniform(0, 0.5)
    picture = np.exp(detail * chance.uniform(0.8, 1.4) + light + log[known > 0.5].mean(axis=0)) / 300
    return picture, np.maximum(drawn, as_cover(vessels) * (feather > 0.3))


def sketch(chance, side):
    """Draw a retina as a test might: a shaded ground, perhaps a disc, and a few lines or branching walks."""
    shape, hub = (side, side), side * (0.5 + chance.uniform(-0.3, 0.3, 2) * [1, 0.3])
    from_hub, widest = chance.odds(0.7), side * chance.uniform(0.006, 0.022)
    trunks = [
        (
            hub if from_hub else chance.uniform(0.1, 0.9, 2) * side,
            chance.uniform(0, math.tau),
            widest * chance.uniform(0.5, 1),
            side * chance.uniform(0.5, 1),
        )
        for _ in range(chance.integers(4, 15))
    ]
    vessels = vessel_tree(chance, side, trunks, chance.pick([0, 0.04, 0.12]), chance.pick([0, 0.7, 1.2]))
    return blank(chance, shape, hub) * (
        1 - vessels[..., None] * np.float32([0.5, 1, 0.8]) * chance.uniform(0.2, 0.6)
    )


def blank(chance, shape, hub=None):
    """Draw a retina's shading and no more, but for a bright disc at `hub`."""
    x, y = places(*shape)
    reach = ((x - shape[1] / 2) ** 2 + (y - shape[0] / 2) ** 2) / (min(shape) / 2) ** 2
    light = 1 - np.minimum(reach, 1.5) * chance.pick([0, chance.uniform(0, 0.5)], [1, 3])
    if chance.odds(0.4):
        light += chance.clouds(shape, chance.log_uniform(3, 80)) * chance.log_uniform(0.004, 0.06)
    picture = light[..., None] * np.float32([0.8, 0.38, 0.18]) * chance.colour(0.8, 1.2)
    if hub is not None and chance.odds(0.75):
        radius = min(shape) * chance.uniform(0.05, 0.09)
        disc = ramp(
            radius - cv2.magnitude(x - float(hub[0]), y - float(hub[1])), chance.log_uniform(1, radius)
        )
        picture += disc[..., None] * np.float32([0.2, 0.4, 0.35]) * chance.uniform(0.4, 1)
    return picture

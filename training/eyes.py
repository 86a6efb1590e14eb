"""What other eyes have that the training photographs lack: lesions, a visible choroid, lashes and lids.

`scale` is the pixels that stand for one of a 540-pixel field. Shadings are logs of a change in brightness.
"""

import math

import cv2
import numpy as np

from .painting import as_cover, blur, places, ramp, stroke, walk


def spots(chance, shape, size, rarity):
    """Return the cover of ragged spots about `size` pixels across, in clusters."""
    rough = chance.rough_clouds(shape, max(size, 1.5)) + 0.6 * chance.clouds(shape, 5 * size)
    return np.clip((rough - rarity - chance.uniform(0, 1.2)) * chance.log_uniform(1, 5), 0, 1)


def lesions(chance, vessels, scale):
    """Return the shading of haemorrhages, pigment, exudates and scars."""
    shading = np.zeros_like(vessels)
    for size, rarity in [(14, 1.6), (3.5, 1.9)]:
        if chance.odds(0.2):
            blood = spots(chance, vessels.shape, size * scale * chance.log_uniform(0.7, 1.5), rarity)
            shading -= blood * chance.log_uniform(0.1, 0.8) * (1 - 0.6 * vessels)
        if chance.odds(0.2):
            fat = spots(chance, vessels.shape, size * scale * chance.log_uniform(0.7, 1.5), rarity - 0.5)
            shading += fat * chance.uniform(0.1, 0.7) * (1 - 0.85 * vessels)
    return shading


def choroid(chance, shape, scale):
    """Return the shading of the choroid's soft ribbons, which show light or dark through a pale retina."""
    spacing, ribbons = chance.uniform(9, 26) * scale, 0
    for _ in range(chance.integers(1, 3)):
        levels = chance.streaks(shape, max(spacing, 1.5), chance.uniform(1.5, 6))
        ribbons += np.exp(-((levels / chance.uniform(0.25, 0.6)) ** 2))
    patches = np.clip(0.7 + 0.4 * chance.clouds(shape, 50 * scale), 0, 1.5)
    depth = chance.log_uniform(0.03, 0.25) if chance.odds(0.6) else -chance.log_uniform(0.03, 0.16)
    return blur(ribbons, chance.uniform(1.2, 2.5) * scale) * patches * depth


def dark_choroid(chance, shape, scale):
    """Return the shading of the choroid's larger vessels, as laser scanners show them: soft, dark and in bundles."""
    spacing = chance.log_uniform(4, 16) * scale
    levels = chance.streaks(shape, spacing, chance.uniform(4, 12)) + 0.25 * chance.clouds(shape, spacing)
    bend = chance.uniform(1, 7) * scale
    maps = (axis + bend * chance.clouds(shape, 40 * scale) for axis in places(*shape))
    levels = cv2.remap(levels, *maps, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT)
    streaks = np.clip((levels - chance.uniform(0.2, 1.3)) * chance.uniform(1, 3), 0, 1)
    return -blur(streaks, chance.uniform(0.8, 1.8) * scale) * chance.log_uniform(0.04, 0.28)


def choroidal_fan(chance, shape, scale):
    """Return the shading of the choroid's long vessels, which fan out side by side, merge, and fade in patches."""
    middle, reach = np.array(shape[::-1]) / 2, math.hypot(*shape)
    ahead, spacing = chance.uniform(0, math.tau), chance.log_uniform(6, 22) * scale
    across, spread = np.array([-math.sin(ahead), math.cos(ahead)]), chance.uniform(0, 1.2) / reach
    wander, usual, layers = chance.uniform(0.02, 0.12), spacing * chance.uniform(0.25, 0.6), 0
    for _ in range(3):
        sheet = np.zeros(shape, np.uint8)
        for offset in chance.uniform(-reach / 2, reach / 2, 1 + int(reach / spacing / 3)):
            sway = np.cumsum(chance.normal(0, wander, 30))
            points = walk(0, ahead + spread * offset + sway - sway[15], reach / 30 * chance.uniform(0.5, 1.2))
            widths = np.linspace(*chance.uniform(0.5, 1.6, 2), 30) * np.exp(chance.normal(0, 0.12, 30))
            points += middle + offset * across - points[chance.integers(8, 22)]
            stroke(sheet, points, usual * widths, int(chance.integers(110, 256)))
        layers += as_cover(sheet) * np.clip(0.85 + 0.35 * chance.clouds(shape, 22 * scale), 0, 1.4)
    patches = np.clip(0.9 + 0.45 * chance.clouds(shape, 90 * scale), 0, 1.3)
    mottled = np.tanh(layers) * (1 + chance.uniform(0, 0.3) * chance.clouds(shape, 5 * scale))
    depth = chance.log_uniform(0.1, 0.65) * chance.pick([-1, 0.6], [5, 1])
    return blur(mottled, chance.uniform(0.9, 2.2) * scale) * patches * depth


def nerve_fibres(chance, shape, scale):
    """Return the shading of the fine stripes and the sheen of a young retina."""
    stripes = chance.streaks(shape, chance.uniform(1.2, 3) * scale, chance.uniform(4, 15))
    return stripes * np.clip(chance.clouds(shape, 60 * scale), 0, 1) * chance.log_uniform(0.008, 0.035)


def central_reflex(chance, vessels):
    """Return the shading of the light stripe along wide vessels."""
    depth = blur(cv2.distanceTransform(np.uint8(vessels > 0.5), cv2.DIST_L2, 3), 0.8)
    radius = cv2.dilate(depth, np.ones((9, 9), np.uint8))
    stripe = (depth / (radius + 1e-3)) ** chance.uniform(2, 6) * ramp(radius - chance.uniform(2, 4), 2)
    return stripe * chance.uniform(0, 0.25)


def lashes(chance, shape, width, reach, inward=None):
    """Return the cover of lashes that are about `width` wide at their roots, and come in by up to `reach`.

    They come from any side of the picture, unless `inward` gives their heading.
    """
    sheet, middle = np.zeros(shape[:2], np.uint8), np.array(shape[1::-1]) / 2
    inward = chance.integers(4) * math.pi / 2 + chance.normal(0, 0.2) if inward is None else inward
    ahead, aside = (np.array([math.cos(angle), math.sin(angle)]) for angle in (inward, inward + math.pi / 2))
    root = middle - ahead * (np.abs(ahead) @ middle + width)
    span, curl, taper = np.abs(aside) @ middle, chance.pick([0, 0.02, 0.05]), chance.uniform(0.35, 1)
    count = 1 + int(2 * span / width / chance.log_uniform(1.3, 7))
    for offset in chance.uniform(-span, span, count):
        headings = inward + chance.normal(0, 0.4) + np.arange(16) * chance.normal(0, curl)
        points = walk(root + offset * aside, headings, (reach * chance.uniform(0.45, 1) + width) / 16)
        stroke(sheet, points, width * chance.uniform(0.6, 1.3) * np.linspace(1, 0.01, 16) ** taper)
    return blur(as_cover(sheet), width * chance.log_uniform(0.08, 0.35))


def fine_lashes(chance, shape, scale):
    """Return the cover of long, fine lashes: smooth arcs, out of focus, that fade towards their tips."""
    sheet, middle, reach = np.zeros(shape, np.uint8), np.array(shape[::-1]) / 2, math.hypot(*shape)
    inward, width, curl = (
        chance.uniform(0, math.tau),
        chance.log_uniform(3, 12) * scale,
        chance.normal(0, 0.02),
    )
    ahead, aside = (np.array([math.cos(angle), math.sin(angle)]) for angle in (inward, inward + math.pi / 2))
    for offset in chance.uniform(-reach / 2, reach / 2, chance.integers(2, 16)):
        headings = inward + chance.normal(0, 0.3) + np.arange(24) * chance.normal(curl, 0.012)
        root = middle - ahead * reach * 0.55 + offset * aside
        points = walk(root, headings, reach * chance.uniform(0.4, 1.1) / 24)
        stroke(sheet, points, width * chance.uniform(0.6, 1.3) * np.linspace(1, 0.01, 24) ** 0.6)
    return blur(as_cover(sheet), chance.uniform(1.3, 4) * scale)


def bold_vessels(chance, shape, scale):
    """Return the cover and the shading of a few vessels that are smooth, even and dark."""
    cover, shading = np.zeros((2, *shape), np.float32)
    roundness, darkest = chance.pick([0.5, chance.uniform(0, 0.5)]), chance.uniform(0.15, 0.7)
    for _ in range(chance.integers(1, 5)):
        width, along = chance.log_uniform(2, 13) * scale, np.linspace(0, 1, 120)
        sway = chance.uniform(0, 0.5) ** 2 * 2 * np.sin(chance.uniform(5, 25) * along + chance.uniform(0, 7))
        points = walk(0, chance.uniform(0, math.tau) + chance.normal(0, 0.6) * along + sway, shape[0] / 40)
        points += chance.uniform(0, shape[::-1]) - points[60]
        # Twice as large, and with a margin, so that distances are smooth up to the window's edge.
        line = np.full(np.multiply(shape, 2) + 80, 1, np.uint8)
        cv2.polylines(line, [np.int32(32 * (points + 20))], False, 0, shift=4)
        away = blur(cv2.distanceTransform(line, cv2.DIST_L2, 5), 1)[40:-40:2, 40:-40:2] / 2
        own = ramp(width / 2 - away)
        depth = own * np.maximum(1 - (away / (width / 2 + 0.3)) ** 2, 0.01) ** roundness
        cover, shading = (
            np.maximum(cover, own),
            shading - depth * darkest * (width / 9 / scale) ** 0.4 * chance.uniform(0.5, 1),
        )
    return cover, blur(shading, chance.uniform(0.4, 1.1))


def window_panes(chance, shape, scale):
    """Return the shading of a window's reflection, whose bars are dark lines between bright panes."""
    sheet, size = np.zeros(shape, np.uint8), chance.log_uniform(8, 45) * scale
    sides = (chance.normal(0, 0.15, (2, 2)) + np.diag(chance.uniform(0.6, 1.5, 2))) * size
    pane, corner = (
        np.array([[0, 0], [0, 1], [1, 1], [1, 0]]) * chance.uniform(0.7, 0.92),
        chance.uniform(0, shape),
    )
    for place in np.ndindex(*chance.integers(2, 4, 2)):
        cv2.fillPoly(sheet, [np.int32(corner + (pane + place - 1) @ sides)], 255)
    return blur(as_cover(sheet), chance.uniform(0.5, 2) * scale) * chance.uniform(0.15, 0.8)


def beyond_an_arc(chance, shape, radius, inset):
    """Return how far each pixel lies outside a circle whose rim comes `inset` pixels into the picture."""
    x, y = places(*shape[:2])
    angle = chance.integers(4) * math.pi / 2 + chance.normal(0, 0.3)
    across, down = math.cos(angle), math.sin(angle)
    away = radius + inset - (abs(across) * shape[1] + abs(down) * shape[0]) / 2
    return cv2.magnitude(x - (shape[1] / 2 + away * across), y - (shape[0] / 2 + away * down)) - radius


def rings(chance, distance, spacing):
    """Return the shading of a lens's mount: bands that follow lines of equal `distance`."""
    steps = np.repeat(chance.noise(64), 8)
    profile = blur(steps[None], chance.uniform(0.5, 3))[0]
    return profile[np.intp(np.abs(distance) * (8 / spacing)) % len(profile)]

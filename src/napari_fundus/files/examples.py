"""Two pictures to try things on, with no download."""

import cv2
import numpy as np

from ..core.types import Mask, Picture

SIDE, RADIUS, FINER = 640, 300, 3  # The phantom is drawn FINER times too large, which softens its edges.
DISC = 170 + 320j


def retina() -> Picture:
    """Return a photograph of a healthy left eye, by Mikael Häggström (CC0), as scikit-image ships it."""
    from skimage import data

    return np.asarray(data.retina())


def phantom(seed: int = 0) -> tuple[Picture, Mask]:
    """Return a drawn fundus photograph, and the true mask of its vessels."""
    rng = np.random.default_rng(seed)
    depth = np.zeros((SIDE * FINER,) * 2, np.uint8)
    # Place, heading, bend and width: two pairs of arcades round the macula, and the nasal vessels.
    trunks = [(1.5, -0.026, 8.5), (1.15, -0.022, 6.5), (2.0, 0.004, 6.0), (2.7, 0.0, 4.5)]
    stems = [
        (DISC, side * heading, side * bend, width) for heading, bend, width in trunks for side in (1, -1)
    ]
    for place, heading, bend, width in stems:
        wobble = 0.0
        for step in range(1, int(14 * width)):
            wobble = 0.8 * wobble + rng.normal(0, 0.035)
            heading += bend + wobble
            ahead, width = place + 5 * np.exp(1j * heading), width * 0.992
            ends = [(round(point.real * FINER), round(point.imag * FINER)) for point in (place, ahead)]
            cv2.line(depth, ends[0], ends[1], (int(110 + 17 * width),), round(width * FINER))
            place = ahead
            if width > 3.2 and step % 15 == 0:
                stems.append((place, heading + rng.choice([-1, 1]) * rng.uniform(0.5, 1), 0.0, 0.55 * width))

    places = np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]
    away = np.abs(places - (SIDE - 1) / 2 * (1 + 1j)) / RADIUS
    light = 1 - 0.35 * away**2 - 0.25 * np.exp(-((np.abs(places - DISC - 190) / 38) ** 2))
    disc = np.exp(-((np.abs(places - DISC) / 36) ** 4))
    mottle = cv2.GaussianBlur(rng.normal(0, 0.18, light.shape), (0, 0), 4) + rng.normal(0, 0.008, light.shape)
    covered, blood = (
        cv2.resize(plane, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255
        for plane in (cv2.compare(depth, np.zeros(1), cv2.CMP_GT), depth)
    )
    ground = (light + mottle)[..., None] * [215, 110, 55] + disc[..., None] * [55, 115, 85]
    image = (
        ground
        * (1 - cv2.GaussianBlur(blood, (0, 0), 0.7)[..., None] * [0.15, 0.4, 0.3])
        * (away < 1)[..., None]
    )
    return image.clip(0, 255).astype(np.uint8), (covered > 0.5) & (away < 1)

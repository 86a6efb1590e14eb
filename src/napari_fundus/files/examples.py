"""Two pictures to try things on, with no download."""

import cv2
import numpy as np

from ..anatomy.disc import DIRECTIONS
from ..core.photographs import Photograph
from ..core.raster import as_plane
from ..core.types import Mask, Picture, Plane
from ..eye import USER, Eye, Part
from ..vessels.settings import Settings

SIDE, RADIUS, FINER = 640, 300, 3  # The phantom is drawn FINER times too large, which softens its edges.
DISC, FOVEA, DISC_RADIUS = 200 + 320j, 420 + 328j, 42
# Each of these trunks is drawn above the disc and below it: its heading, its bend and its width.
VEINS = (1.6, -0.024, 8.5), (2.45, -0.004, 6.0), (0.78, -0.018, 4.0)
ARTERIES = (1.2, -0.015, 6.4), (2.02, -0.006, 5.2), (2.88, 0.0, 4.2)
# The share of red, green and blue that the widest vessel takes. Arteries are the paler, above all in red.
ABSORBED = (0.07, 0.33, 0.22), (0.24, 0.46, 0.32)


def retina() -> Picture:
    """Return a photograph of a healthy left eye, by Mikael Häggström (CC0), as scikit-image ships it."""
    from skimage import data

    return np.asarray(data.retina())


def phantom(seed: int = 0) -> tuple[Picture, Mask]:
    """Return a drawn fundus photograph, and the true mask of its vessels."""
    eye = phantom_eye(seed)
    return np.asarray(eye.image, np.uint8), eye.vessels


def phantom_eye(seed: int = 0) -> Eye:
    """Return the phantom, a left eye, with all its true parts."""
    rng = np.random.default_rng(seed)
    depths = [_tree(rng, trunks) for trunks in (ARTERIES, VEINS)]
    places = np.arange(SIDE) + 1j * np.arange(SIDE)[:, None]
    away = np.abs(places - (SIDE - 1) / 2 * (1 + 1j)) / RADIUS
    light = 1 - 0.35 * away**2 - 0.3 * np.exp(-((np.abs(places - FOVEA) / 38) ** 2))
    disc = 0.5 - 0.5 * np.tanh((np.abs(places - DISC) - DISC_RADIUS) / 3)
    mottle = cv2.GaussianBlur(rng.normal(0, 0.18, light.shape), (0, 0), 4) + rng.normal(0, 0.008, light.shape)
    image = (light + mottle)[..., None] * [215, 110, 55] + disc[..., None] * [50, 95, 70]
    for depth, absorbed in zip(depths, ABSORBED, strict=True):
        image *= 1 - cv2.GaussianBlur(_reduced(depth), (0, 0), 0.7)[..., None] * absorbed

    fov = away < 1
    arteries, veins = ((_reduced(depth.astype(bool) * np.uint8(255)) > 0.5) & fov for depth in depths)
    photograph = Photograph((image * fov[..., None]).clip(0, 255).astype(np.uint8))
    bare = Eye(
        photograph, {"fov": Part(fov, USER), "vessels": Part(arteries | veins, USER)}, 2 * RADIUS, Settings()
    )
    outline = (DISC.imag, DISC.real) + DISC_RADIUS * DIRECTIONS
    return bare.edited(
        arteries=arteries, veins=veins, disc=outline, fovea=(FOVEA.imag, FOVEA.real), side="left"
    )


def _tree(rng: np.random.Generator, trunks: tuple[tuple[float, float, float], ...]) -> Picture:
    """Return the depth of blood in vessels that grow from the disc, and fork."""
    depth = np.zeros((SIDE * FINER,) * 2, np.uint8)
    stems = [
        (DISC, side * heading, side * bend, width) for heading, bend, width in trunks for side in (1, -1)
    ]
    for place, heading, bend, width in stems:
        wobble, side = 0.0, rng.choice([-1, 1])
        for step in range(1, int(14 * width)):
            heading, wobble = heading + bend, 0.88 * wobble + rng.normal(0, 0.06)
            ahead, width = place + 5 * np.exp(1j * (heading + wobble)), width * 0.993
            if abs(ahead - FOVEA) < 1.2 * DISC_RADIUS:  # No vessel runs there.
                break
            ends = [(round(point.real * FINER), round(point.imag * FINER)) for point in (place, ahead)]
            cv2.line(depth, ends[0], ends[1], (int(110 + 17 * width),), round(width * FINER))
            place = ahead
            if width > 3.7 and step % 15 == 0 and abs(place - DISC) > 3.2 * DISC_RADIUS:
                side = -side
                stems.append((place, heading + side * rng.uniform(0.8, 1.2), 0.0, 0.58 * width))
    return depth


def _reduced(drawing: Picture) -> Plane:
    return as_plane(cv2.resize(drawing, (SIDE, SIDE), interpolation=cv2.INTER_AREA) / 255)

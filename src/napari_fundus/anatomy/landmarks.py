"""Where the disc and the fovea are, and which eye it is."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .. import networks
from ..core.orientation import rightward
from ..core.photographs import Side
from ..core.raster import as_plane, resize
from ..core.types import Plane, Point, Points
from ..geometry.vectors import norm, unit
from .disc import Disc, outline_disc
from .view import DISCS_IN_AN_EYE, View

DIAMETER = 192  # Of the eye, as the network sees it.
NEAR = 0.5  # Disc diameters. The chances this near to the likeliest place are a landmark's.
LEAST_CHANCE = 0.5
FOVEA_DISTANCES = 1.3, 4.6  # From the disc's centre, in its diameters. Most eyes' is near 2.6.
LEAST_SIDE_ODDS = 2.5  # Log odds.
LEAST_LEVEL = 0.5  # The cosine of the greatest tilt at which a line from disc to fovea still tells the side.


class Landmarks(NamedTuple):
    """The disc and the fovea, if they are in view, and a vector that points to the temporal side.

    That vector is judged from the disc and the vessels, and its length is how sure its direction is.
    """

    disc: Disc | None
    fovea: Point | None
    temporal: Points


def find_landmarks(view: View) -> Landmarks:
    zoom = min(DIAMETER / view.diameter, 1)  # A mistaken size of eye must not ask for gigabytes.
    shape = tuple(2 * max(round(length * zoom / 2), 1) for length in view.grid.shape)
    colour, inside, vessels = (resize(plane, shape) for plane in view.planes)
    maps, temporal = networks.LANDMARKS(colour, as_plane(inside > 0.9), vessels)
    steps = 2 * np.divide(view.grid.shape, shape)  # The maps have half the resolution.
    centre, place = (_likeliest(one[: shape[0] // 2, : shape[1] // 2]) for one in maps)
    disc = None if centre is None else outline_disc(view, (centre + 0.5) * steps - 0.5)
    fovea = None
    if place is not None:
        row, column = view.grid.to_photograph((place + 0.5) * steps - 0.5).tolist()
        fovea = row, column
    if disc and fovea:
        nearest, furthest = FOVEA_DISTANCES
        if not nearest < math.dist(disc.centre, fovea) / disc.diameter < furthest:
            fovea = None
    return Landmarks(disc, fovea, temporal[::-1].astype(float))


def side_of(
    disc: Disc | None, fovea: Point | None, judged: Callable[[], Points], orientation: int
) -> Side | None:
    """Tell the side of a photograph with this EXIF orientation. Upright, a right eye's fovea is left of its disc.

    With only one of the two in view, it goes by the temporal direction that is `judged` from the picture.
    """
    right = rightward(orientation)
    if disc and fovea:
        temporal = np.subtract(fovea, disc.centre)
    elif not (disc or fovea) or 2 * abs((temporal := judged()) @ right) < LEAST_SIDE_ODDS:
        return None
    across = float(unit(temporal) @ right)
    return None if abs(across) < LEAST_LEVEL else "left" if across > 0 else "right"


def _likeliest(logits: Plane) -> Points | None:
    """Return a landmark's place, from the log odds of each place against its being out of view."""
    top = max(float(logits.max()), 0)
    odds = np.exp(logits.astype(float) - top)
    places = np.moveaxis(np.indices(logits.shape, float), 0, -1)
    peak = np.unravel_index(logits.argmax(), logits.shape)
    near = norm(places - peak) <= NEAR * DIAMETER / 2 / DISCS_IN_AN_EYE
    if odds[near].sum() < LEAST_CHANCE * (odds.sum() + math.exp(-top)):
        return None
    return np.asarray(np.average(places[near], axis=0, weights=odds[near]))

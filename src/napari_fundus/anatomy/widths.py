"""Vessels' true widths, which a network reads from the photograph's own profiles, whatever its focus and resolution."""

import cv2
import numpy as np

from .. import networks
from ..core.types import Numbers, Plane, Points
from ..geometry.vectors import square_to
from ..geometry.widths import along_rays

STEPS_IN_AN_EYE = 1024
STEPS_A_SIDE = 32
ALONG = -3.5, 0, 3.5  # Steps. A profile is the mean of those at these places along the vessel.


def profiles_at(band: Plane, points: Points, tangents: Points, step: float, multiples: Numbers) -> Plane:
    """Return a row for each point: the band at these multiples of a step, square to the vessel."""
    starts = np.concatenate([points + tangents * (step * along) for along in ALONG])
    strides = np.tile(square_to(tangents) * step, (len(ALONG), 1))
    rows = along_rays(band, starts, strides, multiples, cv2.BORDER_REPLICATE)
    return np.asarray(rows.reshape(len(ALONG), len(points), -1).mean(axis=0))


def true_widths(band: Plane, points: Points, tangents: Points, diameter: float) -> tuple[Numbers, Numbers]:
    """Return the width of a dark vessel at each point, and the relative error to expect of it.

    All of an eye's points must come at once, since together they show how soft the photograph is.
    """
    if not len(points):
        return np.empty(0), np.empty(0)
    step = diameter / STEPS_IN_AN_EYE
    profiles = profiles_at(band, points, tangents, step, np.arange(-STEPS_A_SIDE, STEPS_A_SIDE + 1.0))
    (logs,) = networks.WIDTHS(profiles)
    widths, errors = np.exp(logs[..., 0], dtype=float)
    return widths * step, errors

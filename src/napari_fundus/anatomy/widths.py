"""Vessels' true widths, which a network reads from the photograph's own profiles, whatever its focus and resolution."""

from dataclasses import dataclass

import cv2
import numpy as np

from .. import networks
from ..core.grids import Grid
from ..core.types import Mask, Numbers, Pixels, Plane, Points
from ..geometry.vectors import square_to
from ..geometry.widths import along_rays

STEPS_IN_AN_EYE = 1024
STEPS_A_SIDE = 32
ACROSS = np.arange(-STEPS_A_SIDE, STEPS_A_SIDE + 1.0)
ALONG = -3.5, 0, 3.5  # Steps. A profile is the mean of those at these places along the vessel.


@dataclass(frozen=True, eq=False)
class Light:
    """One band of a photograph with its vessels dark, on a grid that is no finer than a profile's steps."""

    plane: Plane
    grid: Grid

    @classmethod
    def of(cls, band: Pixels, is_bright: bool, fov: Mask, diameter: float) -> "Light":
        grid = Grid.over(fov, min(STEPS_IN_AN_EYE / diameter, 1))
        plane = grid.take(band)
        return cls(1.3 * plane.max() - plane if is_bright else plane, grid)

    def profiles(self, points: Points, tangents: Points, steps: Numbers | float) -> Plane:
        """Return a row for each point: the light across the vessel, at steps given in the photograph's pixels."""
        places = self.grid.from_photograph(points)
        ways = tangents * np.reshape(steps, (-1, 1)) * self.grid.zoom
        starts = np.concatenate([places + ways * along for along in ALONG])
        strides = np.tile(square_to(ways), (len(ALONG), 1))
        rows = along_rays(self.plane, starts, strides, ACROSS, cv2.BORDER_REPLICATE)
        return np.asarray(rows.reshape(len(ALONG), len(points), len(ACROSS)).mean(axis=0))


def true_widths(profiles: Plane) -> tuple[Numbers, Numbers]:
    """Return the width in steps of the dark vessel in each profile, and the relative error to expect of it.

    All of an eye's profiles must come at once, since together they show how soft the photograph is.
    """
    if not len(profiles):
        return np.empty(0), np.empty(0)
    (logs,) = networks.WIDTHS(profiles)
    widths, errors = np.exp(logs[..., 0], dtype=float)
    return widths, errors

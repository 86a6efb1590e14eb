"""What the anatomy's networks read: a photograph's colours, its field and its vessels, at one size of eye."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import as_plane, round_element
from ..core.types import Mask, Pixels, Plane

DIAMETER = 640  # Of the eye, in a view.
DISCS_IN_AN_EYE = 6.7  # Disc diameters across a 45° field.
# Of a pixel, to count as vessel. At a half, a large photograph's thin vessels would break up.
LEAST_COVER = 0.3
RIM = 3  # Pixels at the field's edge that mix retina with surround.
# Of the brightest band: above what JPEG adds to a grey picture, and far below a retina's.
LEAST_COLOUR = 0.004


@dataclass(frozen=True)
class View:
    """RGB, the field less its rim, and the share of each pixel that is vessel. The eye is `diameter` pixels across."""

    colour: Plane
    inside: Plane
    vessels: Plane
    diameter: float
    grid: Grid

    @classmethod
    def of(cls, photo: Pixels, fov: Mask, vessels: Mask, field_diameter: float) -> "View":
        grid = Grid.over(fov, DIAMETER / field_diameter)
        colour = grid.take(photo)
        colour = as_plane(cv2.cvtColor(colour, cv2.COLOR_GRAY2RGB)) if photo.ndim == 2 else colour
        field = as_plane(grid.take(fov) > 0.5)
        inside = as_plane(cv2.erode(field, round_element(RIM)))
        return cls(colour, inside, grid.take(vessels) * field, field_diameter * grid.zoom, grid)

    @property
    def planes(self) -> tuple[Plane, Plane, Plane]:
        """A network's inputs."""
        return self.colour, self.inside, self.vessels * self.inside

    @property
    def is_in_colour(self) -> bool:
        """Whether red and green are two pictures, and not one grey picture with a tint."""
        bands = self.colour[::8, ::8][self.inside[::8, ::8] > 0].astype(float)[:, :2]
        if len(bands) < 2:
            return False
        weakest, strongest = np.linalg.eigvalsh(bands.T @ bands)
        return bool(weakest > LEAST_COLOUR**2 * strongest)

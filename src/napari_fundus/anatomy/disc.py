"""The optic disc: what is known of one, and finding its outline."""

import math
from dataclasses import dataclass, field
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .. import networks
from ..core.masks import as_mask
from ..core.raster import as_plane, bounding_window, corner_of
from ..core.types import Mask, Point, Points, Shape
from ..geometry.polygons import area_and_centre, inside_of
from ..geometry.widths import along_rays
from .view import DISCS_IN_AN_EYE, View

CLOSE_UP, SHOWN = 128, 54  # Pixels across the network's window, and across the disc in it.
CORNERS = 48
# The graders of the tuning splits, taken together, draw discs this much larger than the network.
MARGIN = 1.012
HARMONICS = 3  # An outline has no more lobes than this.
DIRECTIONS = np.column_stack([f(np.arange(CORNERS) * math.tau / CORNERS) for f in (np.sin, np.cos)])


@dataclass(frozen=True, eq=False)
class Disc:
    """A disc in a photograph of this `shape`. Its `outline` of (row, column) goes on behind the rim."""

    outline: Points = field(repr=False)
    shape: Shape = field(repr=False)

    @cached_property
    def centre(self) -> Point:
        return area_and_centre(self.outline)[1]

    @cached_property
    def diameter(self) -> float:
        """That of the circle of equal area."""
        return 2 * math.sqrt(area_and_centre(self.outline)[0] / math.pi)

    @cached_property
    def mask(self) -> Mask:
        return inside_of(self.outline, self.shape)

    def ring(self, radius: float) -> Points:
        """Return a circle about the centre, whose radius is in disc diameters."""
        return np.asarray(self.centre + DIRECTIONS * radius * self.diameter)

    def __repr__(self) -> str:
        return "Disc(centre=({:.1f}, {:.1f}), diameter={:.1f})".format(*self.centre, self.diameter)


def as_disc(disc: Disc | ArrayLike | None, shape: Shape) -> Disc | None:
    """Return the disc that a mask, or an (N, 2) outline, gives in an image of this shape. An empty mask gives none."""
    if disc is None:
        return None
    given = np.asarray(disc.outline if isinstance(disc, Disc) else disc)
    outline = given.astype(float) if given.shape[1:] == (2,) else _outline_of(as_mask(given, "disc", shape))
    if not len(outline):
        return None
    if not (np.isfinite(outline).all() and area_and_centre(outline)[0] >= 4):
        raise ValueError("The disc encloses next to nothing: outline all of it, or give None.")
    return Disc(outline, shape[:2])


def _outline_of(mask: Mask) -> Points:
    """Return the line round a mask's largest piece."""
    from skimage.measure import find_contours

    window = bounding_window(mask)
    lines = find_contours(np.pad(mask[window], 1), 0.5) if mask.any() else [np.empty((0, 2))]
    return np.asarray(max(lines, key=len)[:-1] - 1 + corner_of(window))


def outline_disc(view: View, centre: ArrayLike) -> Disc:
    """Outline the disc that is near a place of the view. The second look has it in the middle, at a set size."""
    found = Disc(centre + DIRECTIONS * view.diameter / DISCS_IN_AN_EYE / 2, view.grid.shape)
    for _ in range(2):
        found = _look_closely(view, found)
    outline = found.centre + (found.outline - found.centre) * MARGIN
    return Disc(view.grid.to_photograph(outline), view.grid.frame)


def _look_closely(view: View, guess: Disc) -> Disc:
    step, middle = guess.diameter / SHOWN, (CLOSE_UP - 1) / 2
    # Twice too large, and then halved, so that fine detail does not alias.
    to_view = np.column_stack([np.eye(2) * step / 2, np.flip(guess.centre) - (middle + 0.25) * step])
    size, flags = (2 * CLOSE_UP,) * 2, cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    doubled = (cv2.warpAffine(plane, to_view, size, flags=flags) for plane in view.planes)
    colour, inside, vessels = (
        as_plane(cv2.resize(one, (CLOSE_UP,) * 2, interpolation=cv2.INTER_AREA)) for one in doubled
    )
    ((logits,),) = networks.DISC(colour, as_plane(inside > 0.5), vessels)
    chances = as_plane(0.5 + 0.5 * np.tanh(logits))
    rays = along_rays(chances, np.full((CORNERS, 2), middle), DIRECTIONS, np.arange(0.5, middle))
    # A ray's length is the sum of its chances, which is steadier than where they first fall to a half.
    spectrum = np.fft.rfft(rays.sum(axis=1))[: HARMONICS + 1]
    radii = np.maximum(np.fft.irfft(spectrum, CORNERS), SHOWN / 8)
    return Disc(guess.centre + DIRECTIONS * radii[:, None] * step, guess.shape)

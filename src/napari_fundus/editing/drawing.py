"""Points, discs and outlines as masks. What falls outside the frame is left out."""

import cv2
import numpy as np

from ..core.types import Mask, Numbers, Points, Shape
from ..geometry.polygons import ellipse_in
from ..geometry.vectors import norm


def dots(points: Points, shape: Shape) -> Mask:
    pixels, drawn = np.rint(points).astype(int), np.zeros(shape, bool)
    drawn[*pixels[((pixels >= 0) & (pixels < shape)).all(axis=1)].T] = True
    return drawn


def discs(centres: Points, radii: Numbers, shape: Shape) -> Mask:
    reach = int(radii.max(initial=0) + 1)
    pixels = np.rint(centres)[:, None] + (np.argwhere(np.ones((2 * reach + 1,) * 2)).astype(float) - reach)
    return dots(pixels[norm(pixels - centres[:, None]) < radii[:, None]], shape)


def fill_outline(mask: Mask, corners: Points, is_ellipse: bool = False) -> None:
    """Light a polygon, or the ellipse that four corners hold."""
    corners = ellipse_in(corners) if is_ellipse else corners
    cv2.fillPoly(mask.view(np.uint8), [np.rint(corners[:, ::-1]).astype(np.int32)], (1,))

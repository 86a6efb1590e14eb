"""Drawing a traced path at its vessel's width."""

import math

import cv2
import numpy as np

from ..core.raster import as_plane, values_at
from ..core.types import Mask, Plane, Shape
from ..geometry.curves import Curves
from ..geometry.widths import cross_sections, halves, steps_to_edge
from .drawing import discs

# Sizes are in pixels of a 540-pixel field, and come from a search on the tuning splits.
WIDEST = 11
THINNEST = 0.45
SOFTNESS = 1.7  # How wide a lens makes a hairline look.
CONTRAST = 0.13  # That of a vessel one pixel wider than the thinnest, at the least.
SEEN = 0.5  # Of the enhanced image.
SHOULDER = 3  # Eighths of a pixel, which keep the nearest noise from passing for a valley's shoulder.


def drawn_along(band: Plane, enhanced: Plane, path: Curves, scale: float) -> Mask:
    """Draw a path. Where the enhancer saw a vessel, it knows the edges best. Elsewhere the line has its own width."""
    is_seen, drawn = values_at(enhanced, path.points) > SEEN, np.zeros(band.shape, bool)
    light, seen = (
        cross_sections(one, path, scale / 8, 8 * WIDEST, cv2.BORDER_REPLICATE) for one in (band, enhanced)
    )
    if is_seen.any():
        reach = np.nan_to_num([steps_to_edge(side[is_seen], 2 * SEEN) for side in halves(seen)]).max(axis=0)
        drawn |= _stroke(path, is_seen, (np.median(reach) / 4 + 0.5) * scale, band.shape) & (enhanced > SEEN)
    if not is_seen.all():
        drawn |= _stroke(path, ~is_seen, _valley_width(light[~is_seen], scale), band.shape)
    cv2.polylines(drawn.view(np.uint8), [np.rint(path.points[:, ::-1]).astype(np.int32)], False, (1,))
    return drawn


def _valley_width(sections: Plane, scale: float) -> float:
    """Return the width of the dark line along a path, less what the camera's softness adds.

    It comes from the median of all the cross-sections, since each one of a faint line is mostly noise.
    """
    step = scale / 8
    profile = np.median(sections - sections.mean(axis=1, keepdims=True), axis=0)[None]
    width, depths = 0.0, []
    for side in halves(as_plane(profile)):
        # The shoulder is the nearest place past which the light rises no faster than it has.
        rise = side[0] - side[0, 0]
        shoulder = int(np.argmax(rise / np.sqrt(np.arange(len(rise)) + SHOULDER)))
        depth = side[:, [shoulder]] - side
        width += float(np.nan_to_num(steps_to_edge(depth, depth[:, 0]))[0]) * step
        depths.append(float(depth[0, 0]))
    width = math.sqrt(max(width**2 - math.hypot(SOFTNESS * scale, 1) ** 2, 0))
    # A faint vessel holds little blood, so it is thin, however broad the shadow that it lies in.
    contrast = min(depths) / (abs(float(sections.mean())) + 1e-9)
    widest = min(THINNEST + (contrast / CONTRAST) ** 4, WIDEST) * scale
    return max(min(width, widest), THINNEST * scale, 1)


def _stroke(path: Curves, is_kept: Mask, width: float, shape: Shape) -> Mask:
    pieces, _ = path.pieces(is_kept)
    spacings = np.full(len(pieces), max(width / 6, 0.4))
    points = pieces.resampled(spacings).points if len(pieces) else path.points[is_kept]
    return discs(points, np.full(len(points), width / 2), shape)

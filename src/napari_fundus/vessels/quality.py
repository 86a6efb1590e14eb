"""Figures for how well a photograph shows fine vessels."""

import numpy as np

from ..core.brightness import percentiles
from ..core.raster import blur
from ..core.types import Plane
from .canvas import Canvas

MIDDLING_DEPTH = 0.006  # About the median of the tuning photographs, which so get a quality of 0.5.
POOR = 0.2  # Under this, most thin vessels are lost.


def line_depths(canvas: Canvas) -> Plane:
    """Return how deep each of the canvas's samples lies in a narrow dark line."""
    fine = blur(canvas.band, 0.8 * canvas.scale)
    return canvas.sample(blur(fine, 1.2 * canvas.scale)) - canvas.sample(fine)


def quality(depths: Plane) -> float:
    """Return 0 to 1, from the depth of the field's narrow dark lines. Blur and darkness both lower it."""
    depth = max(percentiles(depths, 95)[0], 0)
    return depth / (depth + MIDDLING_DEPTH)


def clarity(depths: Plane, chances: Plane) -> float:
    """Return the vessels' depth over that of the grain between them. Noise lowers it, where it raises quality."""
    vessels, ground = chances + 1e-6, (1 - chances) ** 16 + 1e-6
    grain = np.average(np.abs(depths), weights=ground)
    return max(float(np.average(depths, weights=vessels) / (grain + 1e-9)), 0)

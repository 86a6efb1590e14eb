"""The paper's enhancer: a bottom-hat, then brightness correction."""

import numpy as np

from ...core.brightness import percentiles
from ...core.raster import blur, dilated, eroded
from ...core.types import Plane
from ..canvas import Canvas

# The paper gives no formula for brightness correction. Each of these two raises Dice on every tuning set tried.
SMOOTHING, LOW_CLIP = 0.5, 10


def enhance(canvas: Canvas, radius: float, denoise: float, clip: float) -> tuple[Plane, Plane]:
    """Return the bottom-hat, and that with its brightness corrected."""
    band = blur(canvas.filled, denoise * canvas.scale) if denoise else canvas.filled
    # The disc is 2 * radius - 1 pixels across, as MATLAB's approximate ones are.
    response = bottom_hat(band, radius * canvas.scale - 1) * canvas.inside
    return response, _corrected(response, canvas, clip)


def _corrected(response: Plane, canvas: Canvas, clip: float) -> Plane:
    """Tame single pixels, clip at two percentiles of the field, and stretch what is between to 0..1."""
    response = blur(response, SMOOTHING * canvas.scale)
    low, high, top = percentiles(canvas.sample(response), LOW_CLIP, clip, 100)
    # In a drawing with few vessels, even the upper percentile is background.
    span = (high if high - low > (top - low) / 100 else top) - low
    response -= low
    response /= max(span, 1e-9)
    return np.clip(response, 0, 1, out=response)


def bottom_hat(band: Plane, radius: float) -> Plane:
    """Return the closing by a disc, minus the band: how deep each pixel lies in a narrow dark valley."""
    closed = eroded(dilated(band, radius), radius)
    closed -= band
    return closed

"""One figure for how well a photograph shows fine vessels."""

from ..core.brightness import percentiles
from ..core.raster import blur
from .canvas import Canvas

MIDDLING_DEPTH = 0.006  # About the median of the tuning photographs, which so get a quality of 0.5.
POOR = 0.2  # Under this, most thin vessels are lost.


def quality(canvas: Canvas) -> float:
    """Return 0 to 1, from the depth of the field's narrow dark lines. Blur and darkness both lower it."""
    fine = blur(canvas.band, 0.8 * canvas.scale)
    valleys = blur(fine, 1.2 * canvas.scale) - fine
    depth = max(percentiles(canvas.sample(valleys), 95)[0], 0)
    return depth / (depth + MIDDLING_DEPTH)

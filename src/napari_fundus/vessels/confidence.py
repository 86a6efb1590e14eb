"""How far a mask can be trusted."""

import math

from .quality import POOR

POOR_CONFIDENCE = 0.65


def is_poor(confidence: float, quality: float) -> bool:
    """Tell whether a mask is too poor to measure. Only the network has a confidence, so others go by quality."""
    return quality < POOR if math.isnan(confidence) else confidence < POOR_CONFIDENCE

"""How far a mask can be trusted: the Dice that it can be expected to score against a grader."""

import math
from typing import NamedTuple

import numpy as np

from ..core.types import Mask, Plane
from .quality import POOR

SAMPLES = 150_000  # Pixels that are enough to go by.
POOR_CONFIDENCE = 0.7  # Far below the graders' agreement with each other.


class Evidence(NamedTuple):
    """What the network's own doubt, and the photograph, say of a mask.

    Attributes
    ----------
    soft_recall, soft_dice
        The mask's sensitivity and Dice against the network's chances, as if those were the truth.
    quality, clarity
        The network cannot doubt a vessel that blur or grain has wiped out.
    """

    soft_recall: float
    soft_dice: float
    quality: float
    clarity: float

    @property
    def terms(self) -> tuple[float, float, float]:
        """What the Dice rises with, in about a straight line."""
        return self.soft_recall, math.log(self.quality + 0.02), math.log(self.clarity + 0.1)


# From `python -m training.confidence`: a least-squares fit on the tuning splits.
SLOPES, OFFSET = (0.977, 0.047, 0.025), -0.024


def soft_scores(chances: Plane, mask: Mask, fov: Mask) -> tuple[float, float]:
    """Return a mask's sensitivity and Dice against the network's chances."""
    step = max(round(math.sqrt(np.count_nonzero(fov) / SAMPLES)), 1)
    inside = fov[::step, ::step]
    chance, lit = chances[::step, ::step][inside], mask[::step, ::step][inside]
    found, whole = float(chance[lit].sum()), float(chance.sum()) + 1e-9
    return found / whole, 2 * found / (int(np.count_nonzero(lit)) + whole)


def expected_dice(evidence: Evidence) -> float:
    """Return 0 to 1. No mask is expected to do better than the network itself believes."""
    fitted = OFFSET + float(np.dot(SLOPES, evidence.terms))
    return min(max(fitted, 0.0), evidence.soft_dice)


def is_poor(confidence: float, quality: float) -> bool:
    """Tell whether a mask is too poor to measure. Only the network has a confidence, so others go by quality."""
    return quality < POOR if math.isnan(confidence) else confidence < POOR_CONFIDENCE

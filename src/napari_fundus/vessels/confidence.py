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
    sharpness
        The log of the quality. The network cannot doubt a vessel that blur has wiped out.
    """

    soft_recall: float
    soft_dice: float
    sharpness: float


# From `python -m training.confidence`: a least-squares fit on the tuning splits.
PER_RECALL, PER_SHARPNESS, OFFSET = 1.003, 0.063, -0.011


def evidence_of(chances: Plane, mask: Mask, fov: Mask, quality: float) -> Evidence:
    step = max(round(math.sqrt(np.count_nonzero(fov) / SAMPLES)), 1)
    inside = fov[::step, ::step]
    if not inside.any():
        return Evidence(0, 0, 0)
    chance, lit = chances[::step, ::step][inside], mask[::step, ::step][inside]
    found, whole = float(chance[lit].sum()), float(chance.sum()) + 1e-9
    return Evidence(found / whole, 2 * found / (int(np.count_nonzero(lit)) + whole), math.log(quality + 0.02))


def expected_dice(evidence: Evidence) -> float:
    """Return 0 to 1. No mask is expected to do better than the network itself believes."""
    fitted = OFFSET + PER_RECALL * evidence.soft_recall + PER_SHARPNESS * evidence.sharpness
    return min(max(fitted, 0.0), evidence.soft_dice)


def is_poor(confidence: float, quality: float) -> bool:
    """Tell whether a mask is too poor to measure. Only the network has a confidence, so others go by quality."""
    return quality < POOR if math.isnan(confidence) else confidence < POOR_CONFIDENCE

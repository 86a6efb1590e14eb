"""A small U-Net, trained on openly licensed photographs. Its model card is docs/model-card.md."""

import math

import cv2
import numpy as np

from ... import networks
from ...core.types import Plane
from ..canvas import Canvas

# These two come from a search on the tuning splits.
SPILL = 0.7  # Of a photograph's pixel, on each side of a vessel.
BIAS = -0.5  # Added to the logit.


def enhance(canvas: Canvas) -> tuple[Plane, Plane]:
    """Return each pixel's chance of being vessel, which needs no correction."""
    height, width = canvas.band.shape
    (logits,) = networks.VESSELS(canvas.band, canvas.inside.astype(np.float32))
    chance = logits[0, :height, :width]
    # The logistic function, in place and with no overflow.
    chance += BIAS
    chance *= 0.5
    np.tanh(chance, out=chance)
    chance += 1
    chance *= 0.5
    # It may carry vessels a little way into the hidden rim, but a soft rim is hidden further than it can guess.
    chance *= cv2.dilate(
        canvas.inside.view(np.uint8), np.ones((2 * round(2 * canvas.scale) + 1,) * 2, np.uint8)
    )
    # Its labels allowed for pixels of the canvas's size. Only an enlarged photograph's graze vessels by more.
    chance = canvas.widened(chance, SPILL * math.sqrt(max(1 - canvas.zoom**-2, 0)))
    return chance, chance

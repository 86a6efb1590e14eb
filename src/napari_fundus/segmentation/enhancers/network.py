"""A small U-Net, trained on openly licensed photographs. Its model card is docs/model-card.md."""

from typing import TYPE_CHECKING

import cv2
import numpy as np

from ..arrays import Plane
from ..canvas import Canvas
from ..runtime import infer

if TYPE_CHECKING:
    from ..settings import Settings

COARSEST_STRIDE = 16
MIX = [0.0, 0.0]


def respond(canvas: Canvas, settings: "Settings") -> Plane:
    """Return each pixel's chance of being vessel."""
    height, width = canvas.band.shape
    logits = infer("vessels", canvas, (0, -height % COARSEST_STRIDE, 0, -width % COARSEST_STRIDE))
    return np.asarray(
        1
        / (
            1
            + cv2.exp(
                np.minimum(-(logits[0] * (1 - MIX[0]) + logits[1] * MIX[0] + MIX[1])[:height, :width], 30)
            )
        )
    )

"""Skeletons by Guo and Hall's (1989) parallel thinning.

The result is that of `skimage.morphology.thin`. This visits only the pixels on the mask's edge, where
scikit-image's thinnings sweep the whole frame in every pass, and take ten times as long on a large mask.
"""

import cv2
import numpy as np

from ..core.types import Indices, Mask

# The eight neighbours as (row, column), anticlockwise from the east. Neighbour k is bit k of a pixel's code.
NEIGHBOURS = np.array([(0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1), (1, 0), (1, 1)])
SURROUNDED = 255


def _removable(turn: int) -> Mask:
    """Return, for each code, whether the paper's conditions G1 to G3 hold. The second pass is a half turn."""
    x = [(np.arange(256) >> (k + turn) % 8 & 1).astype(bool) for k in range(9)]
    crossings = np.sum([~x[k] & (x[k + 1] | x[k + 2]) for k in (0, 2, 4, 6)], axis=0)
    pairs = np.minimum(*(np.sum([x[k] | x[k + 1] for k in range(first, 8, 2)], axis=0) for first in (0, 1)))
    return np.asarray((crossings == 1) & (pairs >= 2) & (pairs <= 3) & ~((x[1] | x[2] | ~x[7]) & x[0]))


REMOVABLE = (_removable(0), _removable(4))


def thin(mask: Mask) -> tuple[Indices, Indices]:
    """Return the rows and columns of the skeleton's pixels, in reading order."""
    padded = np.pad(mask, 1)
    weights = np.zeros((3, 3), np.float32)
    weights[*(NEIGHBOURS + 1).T] = 2 ** np.arange(8)
    filtered = cv2.filter2D(padded.view(np.uint8), -1, weights, borderType=cv2.BORDER_CONSTANT)
    codes = np.asarray(filtered, np.uint8).ravel()
    lit, offsets = padded.ravel(), NEIGHBOURS @ (padded.shape[1], 1)
    edge = np.flatnonzero(lit & (codes != SURROUNDED))

    passes = idle = 0
    while idle < 2:
        going = REMOVABLE[passes % 2].take(codes.take(edge))
        gone, pieces = edge[going], [edge[~going]]
        lit[gone] = False
        for bit, offset in enumerate(offsets):
            beside = gone - offset
            before = codes.take(beside)
            codes[beside] = before - (1 << bit)
            pieces.append(beside[before == SURROUNDED])
        edge = np.concatenate(pieces)
        passes, idle = passes + 1, 0 if gone.size else idle + 1
    rows, columns = np.divmod(np.flatnonzero(lit), padded.shape[1])
    return rows - 1, columns - 1

"""The paper's pictures: overlays, the error map in colour, and the regions worth a closer look."""

import cv2
import numpy as np

from ..core.brightness import displayable
from ..core.raster import resize
from ..core.types import Mask, Picture, Pixels, Window
from .scores import FN, FP, TN, TP

GREEN, RED, BLUE = (0, 220, 0), (255, 30, 30), (30, 110, 255)
TRUTH_COLOUR, PREDICTION_COLOUR = GREEN, BLUE
ERROR_COLOURS = {TN: (0, 0, 0), TP: GREEN, FP: RED, FN: BLUE}
ERROR_NAMES = {TN: "true negative", TP: "true positive", FP: "false positive", FN: "false negative"}
ERROR_LEGEND = " &nbsp;".join(  # As HTML.
    f'<nobr><span style="color: rgb{ERROR_COLOURS[code]}">■</span> {ERROR_NAMES[code]}</nobr>'
    for code in (TP, FP, FN)
)
CELLS_ACROSS, CELLS_IN_A_REGION = 60, 10


def only_the_field(photo: Pixels, fov: Mask) -> Picture:
    """Return 8-bit RGB that is black outside the field, where cameras print the patient's name."""
    return np.asarray(cv2.copyTo(displayable(photo), fov.view(np.uint8)), np.uint8)


def overlay(photo: Pixels, mask: Mask, colour: tuple[int, int, int] = PREDICTION_COLOUR) -> Picture:
    """Return 8-bit RGB with the mask laid over it, half transparent."""
    picture = displayable(photo)
    tinted = cv2.transform(picture, np.column_stack([np.eye(3), colour]) / 2)
    return np.asarray(cv2.copyTo(tinted, mask.view(np.uint8), picture.copy()), np.uint8)


def thumbnail(photo: Pixels, mask: Mask, fov: Mask, most: int = 600) -> Picture:
    """Return the overlay on the field, halved until neither side is over `most`."""
    picture = overlay(only_the_field(photo, fov), mask)
    while max(picture.shape) > most and min(picture.shape[:2]) > 1:
        rows, columns = picture.shape[0] // 2, picture.shape[1] // 2
        picture = resize(picture[: 2 * rows, : 2 * columns], (rows, columns))
    return picture


def error_picture(errors: Picture) -> Picture:
    return np.array([ERROR_COLOURS[code] for code in range(4)], np.uint8).take(errors, axis=0)


def busiest_regions(marks: Mask, count: int) -> list[Window]:
    """Return up to `count` separate squares, those with the most marked pixels first."""
    cell = max(max(marks.shape) // CELLS_ACROSS, 1)
    sums = np.add.reduceat(marks, np.arange(0, marks.shape[1], cell), axis=1, dtype=np.int32)
    cells = np.add.reduceat(sums, np.arange(0, marks.shape[0], cell), axis=0).astype(np.float32)
    side, regions = min(CELLS_IN_A_REGION, *cells.shape), list[Window]()
    totals = np.lib.stride_tricks.sliding_window_view(cells, (side, side)).sum(axis=(2, 3))
    while len(regions) < count and totals.max() > 0:
        row, column = (int(index) for index in np.unravel_index(totals.argmax(), totals.shape))
        regions.append((slice(row * cell, (row + side) * cell), slice(column * cell, (column + side) * cell)))
        totals[max(row - side + 1, 0) : row + side, max(column - side + 1, 0) : column + side] = 0
    return regions

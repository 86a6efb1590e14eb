"""The paper's pictures: overlays, the error map in colour, and the regions worth a closer look."""

import cv2
import numpy as np

from ..core.brightness import band_of, displayable, percentiles, white_level
from ..core.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from ..core.grids import Grid
from ..core.types import Mask, Picture, Pixels, Window
from ..eye import Eye
from ..measures.whole_eye import ZONE_RADII
from .scores import FN, FP, TN, TP

GREEN, RED, BLUE = (0, 220, 0), (255, 30, 30), (30, 110, 255)
TRUTH_COLOUR, PREDICTION_COLOUR = GREEN, BLUE
# Cyan is the farthest from a retina's orange.
VESSEL_COLOUR, LANDMARK_COLOUR = (0, 255, 255), (255, 255, 255)
SHOWN_COLOURS = {ARTERY: (255, 0, 40), VEIN: (20, 70, 255), CROSSING: (0, 255, 0), UNKNOWN: VESSEL_COLOUR}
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


def thumbnail(eye: Eye, most: int = 640) -> Picture:
    """Return the field with all that is known of the eye drawn on it, and no side longer than `most`."""
    whole = slice(0, None), slice(0, None)
    zoom = min(most / max(eye.fov.shape), 1)
    grid = Grid(whole, eye.fov.shape, tuple(max(round(length * zoom), 1) for length in eye.fov.shape))
    if eye.arteries is None:
        small, labels = grid.take(eye.image), [UNKNOWN]
        white = white_level(eye.image)
    else:  # Red arteries show only on a retina that has lost its own red.
        small, labels = grid.take(band_of(eye.image, "green")), list(SHOWN_COLOURS)
        white = 1.4 * percentiles(small[::4, ::4], 99)[0] + 1e-9
    picture = displayable(np.asarray(cv2.convertScaleAbs(small, alpha=255 / white), np.uint8))
    for label, cover in zip(labels, grid.take_labels(eye.classes, *labels), strict=True):
        picture.reshape(-1, 3)[np.flatnonzero(cover > 0.3)] = SHOWN_COLOURS[label]
    _draw_landmarks(picture, eye, grid)
    return only_the_field(picture, grid.take(eye.fov) > 0.99)


def _draw_landmarks(picture: Picture, eye: Eye, grid: Grid) -> None:
    if disc := eye.disc:
        for line, thickness in [(disc.outline, 2), *((disc.ring(radius), 1) for radius in ZONE_RADII)]:
            corners = np.rint(16 * grid.from_photograph(line)[:, ::-1]).astype(np.int32)
            cv2.polylines(picture, [corners], True, LANDMARK_COLOUR, thickness, cv2.LINE_AA, shift=4)
    if eye.fovea:
        place = np.rint(grid.from_photograph(eye.fovea)[::-1]).astype(int).tolist()
        cv2.drawMarker(picture, place, LANDMARK_COLOUR, thickness=2)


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

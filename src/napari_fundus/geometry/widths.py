"""A vessel's width: the distance between the places where its cross-section falls to half its height."""

import cv2
import numpy as np

from ..core.raster import as_plane
from ..core.types import Numbers, Picture, Plane, Points
from .curves import Curves
from .vectors import square_to


def cross_sections(
    plane: Picture | Plane,
    curves: Curves,
    steps: Numbers | float,
    count: int,
    outside: int = cv2.BORDER_CONSTANT,
) -> Plane:
    """Return a row of values square to the curve at each point: its own, and `count` steps to either side."""
    strides = square_to(curves.tangents) * np.reshape(steps, (-1, 1))
    return along_rays(plane, curves.points, strides, np.arange(-count, count + 1.0), outside)


def halves(sections: Plane) -> tuple[Plane, Plane]:
    """Return both sides of cross-sections, each from the middle outwards."""
    middle = sections.shape[1] // 2
    return sections[:, middle:], sections[:, middle::-1]


def steps_to_edge(profiles: Plane, height: Plane | float) -> Numbers:
    """Return where each row first falls under half of `height`, to a fraction of a step; NaN if it never does."""
    level = np.asarray(height) / 2
    index, rows = (profiles < level.reshape(-1, 1)).argmax(axis=1), np.arange(len(profiles))
    before, after = profiles[rows, index - 1].astype(float), profiles[rows, index].astype(float)
    return np.where(index > 0, index - 1 + (before - level) / np.maximum(before - after, 1e-9), np.nan)


def along_rays(
    plane: Picture | Plane,
    starts: Points,
    strides: Points,
    multiples: Numbers,
    outside: int = cv2.BORDER_CONSTANT,
) -> Plane:
    """Return the plane's values, interpolated, in a row for each ray: at these multiples of its stride."""
    origins, steps = as_plane(starts)[..., None], as_plane(strides)[..., None]
    rows, columns = (origins[:, axis] + steps[:, axis] * as_plane(multiples) for axis in (0, 1))
    most = 32_000  # The rows that OpenCV takes in one map.
    parts = [
        cv2.remap(plane, columns[at : at + most], rows[at : at + most], cv2.INTER_LINEAR, borderMode=outside)
        for at in range(0, len(rows), most)
    ]
    return np.concatenate([np.empty((0, len(multiples))), *parts], dtype=np.float32)

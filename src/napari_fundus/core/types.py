"""The kinds of array that cross a module's boundary. Points are (row, column), in pixels."""

import os
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Pixels: TypeAlias = NDArray[np.uint8] | NDArray[np.uint16] | NDArray[np.float32]
"""A photograph, (H, W) or (H, W, 3), in a number type that OpenCV takes."""
Picture: TypeAlias = NDArray[np.uint8]
"""8-bit grey levels or colours."""
Plane: TypeAlias = NDArray[np.float32]
Mask: TypeAlias = NDArray[np.bool_]
Labels: TypeAlias = NDArray[np.integer]
"""(H, W), with 0 for no vessel. A user may give vessels several values."""
Numbers: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Points: TypeAlias = NDArray[np.float64]
"""(..., 2)."""
Point: TypeAlias = tuple[float, float]
Shape: TypeAlias = tuple[int, ...]
Window: TypeAlias = tuple[slice, slice]
PathLike: TypeAlias = str | os.PathLike[str]

"""Reading layers. Each function takes what it needs on the main thread, and leaves the slow part for later."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

import cv2
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes

from ..analysis.measures import square_pixel_size
from ..files.images import DICOM, TIFF, read_image
from ..segmentation.arrays import Mask, Pixels, as_mask, check_size, without_alpha

Index: TypeAlias = tuple[int, ...]
LaterMask: TypeAlias = Callable[[], Mask | None]


def full_resolution(layer: Layer) -> Any:
    return layer.data[0] if layer.multiscale else layer.data


def frame_shape(layer: Layer) -> Index:
    """Return the height and width of the layer's pictures."""
    return tuple(full_resolution(layer).shape[layer.ndim - 2 : layer.ndim])


def stack_shape(layer: Layer) -> Index:
    """Return the axes before height and width, which are none for a single picture."""
    return tuple(full_resolution(layer).shape[: layer.ndim - 2])


def shown_index(viewer: Viewer, layer: Layer) -> Index:
    """Return which picture of a stack the viewer shows."""
    places = zip(layer.world_to_data(viewer.dims.point), sizes := stack_shape(layer), strict=False)
    index = tuple(round(at) if size > 1 else 0 for at, size in places)
    if not all(0 <= at < size for at, size in zip(index, sizes, strict=True)):
        raise ValueError(f"{layer.name} has no picture at this place in the stack: choose a layer that has.")
    return index


@dataclass(frozen=True)
class Photographs:
    """An Image layer's one photograph, or its stack of them. It may be used on any thread."""

    data: Any
    stack: Index
    path: str | None

    @classmethod
    def of(cls, layer: Image) -> "Photographs":
        check_size(*frame_shape(layer))
        path = layer.source.path if layer.source.reader_plugin == "napari" else None
        return cls(full_resolution(layer), stack_shape(layer), path)

    def as_saved(self) -> "Photographs":
        """Go back to the file where napari has misread it, unless the layer has been changed since."""
        if self.path is None or not Path(self.path).is_file() or not self._may_be_misread(self.path):
            return self
        try:
            ours = read_image(self.path)
        except ValueError:  # Not one photograph, so napari's reading stands.
            return self
        if np.array_equal(ours, self.data):
            return self
        from napari_builtins.io import magic_imread

        return Photographs(ours, (), None) if np.array_equal(magic_imread(self.path), self.data) else self

    def __getitem__(self, index: Index) -> Pixels:
        return np.asarray(self.data[index[: len(self.stack)]] if self.stack else self.data)

    def _may_be_misread(self, path: str) -> bool:
        """Tell 16-bit colour, CMYK, palettes and separate planes from the files that napari always gets right."""
        if path.lower().endswith(".png"):
            with Path(path).open("rb") as file:
                return file.read(25)[24:] == b"\x10"  # The header's bit depth.
        return self.data.shape[-1] == 4 or path.lower().endswith((*TIFF, *DICOM, ".ppm"))


def later_photograph(viewer: Viewer, layer: Image) -> Callable[[], Pixels]:
    """Return a function that gives the photograph that is on show."""
    photographs, index = Photographs.of(layer), shown_index(viewer, layer)
    return lambda: photographs.as_saved()[index]


def later_mask(viewer: Viewer, layer: Layer, name: str, index: Index | None = None) -> Callable[[], Mask]:
    """Return a function that gives a Labels or Image layer's mask, as it is now."""
    check_size(*frame_shape(layer))
    if index is None or len(index) != len(stack_shape(layer)) or np.prod(stack_shape(layer)) == 1:
        index = shown_index(viewer, layer)
    if any(at >= size for at, size in zip(index, stack_shape(layer), strict=True)):
        raise ValueError(f"The {name} has fewer pictures than the stack: choose one with as many.")
    data = full_resolution(layer)[index] if index else full_resolution(layer)
    if isinstance(layer, Labels) and not str(layer.source.path).lower().endswith((".jpg", ".jpeg")):
        painted = data != 0  # A copy, since the user may paint on. For a lazy array, this is lazy too.
        return lambda: np.asarray(painted)
    return lambda: as_mask(data, name)


def later_region(viewer: Viewer, layer: Layer | None, on: Layer, index: Index | None = None) -> LaterMask:
    """Return a function that gives a painted or drawn region, in the pixels of the layer `on`."""
    if layer is None:
        return lambda: None
    if not isinstance(layer, Shapes):
        return later_mask(viewer, layer, "region", index)
    region = np.zeros(frame_shape(on), np.uint8)
    for corners, kind in zip(layer.data, layer.shape_type, strict=True):
        points = np.array(
            [on.world_to_data(_padded(layer.data_to_world(corner), on))[-2:] for corner in corners]
        )
        if kind == "ellipse":
            angles = np.linspace(0, 2 * np.pi, 180)[:, None]
            axes = (points[1] - points[0]) / 2, (points[3] - points[0]) / 2
            points = points.mean(axis=0) + np.cos(angles) * axes[0] + np.sin(angles) * axes[1]
        if kind not in ("line", "path"):
            cv2.fillPoly(region, [np.rint(points[:, ::-1]).astype(np.int32)], (1,))
    if not region.any():
        raise ValueError(f"{layer.name} encloses no part of the image: draw a rectangle, ellipse or polygon.")
    return lambda: region.view(bool)


def _padded(point: Any, layer: Layer) -> Any:
    return np.pad(point, (max(layer.ndim - len(point), 0), 0))


def pixel_size_um(layer: Layer) -> float | None:
    """Return the side of a pixel, if the layer's scale has a unit of length."""
    sides = [scale * unit for scale, unit in zip(layer.scale[-2:], layer.units[-2:], strict=True)]
    if not all(side.check("[length]") for side in sides):
        return None
    return square_pixel_size((abs(float(sides[0].m_as("um"))), abs(float(sides[1].m_as("um")))))


def looks_like_a_mask(layer: Layer) -> bool:
    """Guess cheaply, so as to offer the likely layer."""
    return isinstance(layer, Labels) or (
        isinstance(layer, Image) and 0 < len(np.unique(_glimpse(layer))) <= 16
    )


def lit_share(layer: Layer) -> float:
    glimpse = _glimpse(layer)
    return float(np.mean(glimpse > glimpse.max() / 2)) if glimpse.size else 0.0


def _glimpse(layer: Layer) -> Pixels:
    """Return a few of a layer's pixels, or none if they would have to be loaded."""
    if not isinstance(layer.data, np.ndarray):
        return np.empty(0)
    picture = layer.data[(0,) * (layer.ndim - 2)]
    step = 1 + max(picture.shape) // 64
    return without_alpha(picture[::step, ::step])

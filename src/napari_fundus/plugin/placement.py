"""Where a layer's pixels are: in its stack, and in the world."""

from typing import Any, TypeAlias

import numpy as np
from napari import Viewer
from napari.layers import Layer

from ..core.photographs import Spacing
from ..core.types import Numbers, Shape

Index: TypeAlias = tuple[int, ...]
"""Which picture of a stack. A single picture's is ()."""


def full_resolution(layer: Layer) -> Any:
    return layer.data[0] if layer.multiscale else layer.data


def frame_shape(layer: Layer) -> Shape:
    return tuple(full_resolution(layer).shape[layer.ndim - 2 : layer.ndim])


def stack_shape(layer: Layer) -> Shape:
    return tuple(full_resolution(layer).shape[: layer.ndim - 2])


def shown_index(viewer: Viewer | None, layer: Layer) -> Index:
    """Return which picture of a stack the viewer shows."""
    sizes = stack_shape(layer)
    places = layer.world_to_data(viewer.dims.point) if viewer and sizes else np.zeros(len(sizes))
    index = tuple(round(at) if size > 1 else 0 for at, size in zip(places, sizes, strict=False))
    if not all(0 <= at < size for at, size in zip(index, sizes, strict=True)):
        raise ValueError(f"{layer.name} has no picture at this place in the stack: choose a layer that has.")
    return index


def spacing_of(layer: Layer) -> Spacing | None:
    """Return what a layer's scale says of its pixels, if anything."""
    unit = _micrometres(layer)
    rows, columns = np.hypot(*_to_world(layer, unit)[:2, :2]).tolist()
    return None if unit is None and np.isclose(rows, columns) else Spacing(rows, columns, unit is not None)


def between(layer: Layer, other: Layer) -> Numbers:
    """Return the 3 x 3 matrix that takes a (row, column) of one layer to the same place in another."""
    units = _micrometres(layer), _micrometres(other)
    ours, theirs = (None, None) if any(unit is None for unit in units) else units
    return np.asarray(np.linalg.solve(_to_world(other, theirs), _to_world(layer, ours)), float)


def has_a_unit(layer: Layer) -> bool:
    return _micrometres(layer) is not None


def is_only_scaled(layer: Layer) -> bool:
    """Tell whether a layer lies where it was opened, whatever size its pixels have been given."""
    matrix = _to_world(layer, None)
    return bool(np.allclose(matrix, np.diag(np.abs(matrix.diagonal()))))


def placement(source: Layer, dimensions: int) -> dict[str, Any]:
    """Return the options that put a layer over the last axes of `source`."""
    axes = slice(-dimensions, None)
    return {
        "scale": source.scale[axes],
        "translate": source.translate[axes],
        "rotate": source.rotate[axes, axes],
        "shear": source.shear[len(source.shear) - dimensions * (dimensions - 1) // 2 :],
        "affine": source.affine.affine_matrix[-dimensions - 1 :, -dimensions - 1 :],
        "units": source.units[axes],
    }


def _micrometres(layer: Layer) -> Numbers | None:
    sides = [1 * unit for unit in layer.units[-2:]]
    is_length = all(side.check("[length]") for side in sides)
    return np.array([side.m_as("um") for side in sides]) if is_length else None


def _to_world(layer: Layer, unit: Numbers | None) -> Numbers:
    points = np.pad([[0, 0], [1, 0], [0, 1]], [(0, 0), (layer.ndim - 2, 0)])
    places = np.array([layer.data_to_world(point)[-2:] for point in points])
    origin, down, across = places if unit is None else places * unit
    return np.vstack([np.column_stack([down - origin, across - origin, origin]), [0, 0, 1]])

"""Masks from layers, in the pixels of another layer, wherever the two are placed."""

import numpy as np
from napari import Viewer
from napari.layers import Labels, Layer, Shapes

from ..core.checks import check_size
from ..core.placed_masks import PlacedMask
from ..editing.drawing import fill_outline
from .placement import (
    Index,
    between,
    frame_shape,
    full_resolution,
    has_a_unit,
    is_only_scaled,
    shown_index,
    stack_shape,
)

# In a Labels layer's metadata, this says that its labels are arteries and veins.
HOLDS_CLASSES = {"holds_classes": True}


def holds_classes(layer: Layer) -> bool:
    return isinstance(layer, Labels) and bool(layer.metadata.get("holds_classes"))


def mask_of(viewer: Viewer | None, layer: Layer, name: str, on: Layer, index: Index = ()) -> PlacedMask:
    """Take a Labels or Image layer as it is now, for the picture of `on` that has this index, or is on show."""
    check_size(*frame_shape(layer))
    sizes, is_labels = stack_shape(layer), isinstance(layer, Labels)
    if len(index) != len(sizes) or np.prod(sizes) == 1:
        index = shown_index(viewer, layer)
    if any(at >= size for at, size in zip(index, sizes, strict=True)):
        raise ValueError(f"The {name} has fewer pictures than the stack: choose one with as many.")
    data, warp = full_resolution(layer)[index] if index else full_resolution(layer), between(on, layer)
    # A mask is its photograph's pixel for pixel if only one of them has a pixel size, or they are of one size.
    is_alike = sorted(frame_shape(layer)) == sorted(frame_shape(on)) or has_a_unit(layer) != has_a_unit(on)
    if is_alike and is_only_scaled(layer) and is_only_scaled(on):
        warp = np.eye(3)
    data = data.copy() if is_labels else data
    return PlacedMask(data, name, is_labels, frame_shape(on), warp, holds_classes(layer))


def region_of(viewer: Viewer | None, layer: Layer | None, on: Layer, index: Index = ()) -> PlacedMask | None:
    """Return a painted or drawn region. A picture of a stack that has no shape drawn on it has none."""
    if not isinstance(layer, Shapes):
        return None if layer is None else mask_of(viewer, layer, "region", on, index)
    region, matrix = np.zeros(frame_shape(on), bool), between(layer, on)
    shown = viewer.dims.point if viewer else (0,) * layer.ndim
    here = np.rint(layer.world_to_data(on.data_to_world((*index, 0, 0)) if index else shown))[:-2]
    for corners, kind in zip(layer.data, layer.shape_type, strict=True):
        if kind not in ("line", "path") and np.array_equal(np.rint(corners[0, :-2]), here):
            fill_outline(region, corners[:, -2:] @ matrix[:2, :2].T + matrix[:2, 2], kind == "ellipse")
    if not (region.any() or (index and layer.data and layer.ndim > 2)):
        raise ValueError(f"{layer.name} encloses no part of this picture: draw a closed shape on it.")
    return PlacedMask(region, "region", True, region.shape, np.eye(3)) if region.any() else None

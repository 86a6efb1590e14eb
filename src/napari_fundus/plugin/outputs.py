"""Adding layers. One of ours is updated in place, unless the user has changed it."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from napari import Viewer
from napari.layers import Labels, Layer
from napari.utils import DirectLabelColormap

from ..segmentation.arrays import Pixels

PLACEMENT = ("scale", "translate", "rotate", "shear", "affine", "units")
# An update sets these again. The other options are the user's by then.
FOLLOW_THE_DATA = ("metadata", "contrast_limits", "edge_color", "size")


@dataclass(frozen=True)
class _Origin:
    role: str
    source: "ref[Layer]"
    data: Pixels  # As we left it.


# Not in the layers' metadata, which napari would hand on to a user's duplicate.
_ORIGINS: WeakKeyDictionary[Layer, _Origin] = WeakKeyDictionary()


def role_of(layer: Layer) -> str | None:
    """Return what one of our layers shows, or None for a layer of the user's."""
    return _ORIGINS[layer].role if layer in _ORIGINS else None


def source_of(layer: Layer) -> Layer | None:
    return _ORIGINS[layer].source() if layer in _ORIGINS else None


def is_untouched(layer: Layer) -> bool:
    left = _ORIGINS[layer].data if layer in _ORIGINS else None
    return left is not None and (layer.data is left or np.array_equal(layer.data, left))


def find(viewer: Viewer, source: Layer, role: str) -> Layer | None:
    """Return the newest of our layers that has this role for this source."""
    matches = reversed(list(_ORIGINS))
    return next(
        (
            one
            for one in matches
            if role_of(one) == role and source_of(one) is source and one in viewer.layers
        ),
        None,
    )


def publish(
    viewer: Viewer, source: Layer, role: str, kind: str, data: Pixels, select: bool = True, **options: Any
) -> Layer:
    """Show `data` as a layer of this kind, in the place of `source`."""
    dimensions = data.shape[-1] if kind in ("points", "vectors") else data.ndim
    options = placement(source, dimensions) | options
    layer, origin = find(viewer, source, role), _Origin(role, ref(source), data)
    own = data if kind == "image" else data.copy()  # The user may draw on the other kinds.
    if layer is not None and is_untouched(layer) and layer.ndim == dimensions:
        _ORIGINS[layer] = origin
        layer.data = own
        for name, value in options.items():
            if name in FOLLOW_THE_DATA or (name in PLACEMENT and not _same(getattr(layer, name), value)):
                setattr(layer, name, value)
        if isinstance(layer, Labels):
            layer._reset_history()  # Or else Ctrl+Z would replay old strokes onto the new data.
    else:
        active = viewer.layers.selection.active
        layer = Layer.create(own, {"name": f"{source.name} {role}", **options}, kind)
        _ORIGINS[layer] = origin  # Before the menus of layers hear of it.
        viewer.add_layer(layer)
        if not select and active is not None:
            viewer.layers.selection.active = active
    return layer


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


def _same(old: Any, new: Any) -> bool:
    return np.array_equal(getattr(old, "affine_matrix", old), new)


def colours(by_label: dict[int, tuple[int, int, int]]) -> DirectLabelColormap:
    """Return a colormap in which 0 is clear, and a label that is not named looks like the first that is."""
    rgba = {label: np.array([*colour, 255]) / 255 for label, colour in by_label.items() if label}
    return DirectLabelColormap(color_dict={0: np.zeros(4), None: next(iter(rgba.values()))} | rgba)


def look_at(viewer: Viewer, layer: Layer, corners: Any) -> None:
    """Move the camera to a box, given two (row, column) corners in the layer's pixels."""
    low, high = (
        np.array(layer.data_to_world(np.pad(corner, (layer.ndim - 2, 0)))[-2:]) for corner in corners
    )
    viewer.fit_to_view()
    camera, whole = viewer.scene.camera, np.ptp(viewer.layers.extent.world[:, -2:], axis=0)
    camera.zoom *= 0.8 * whole.max() / np.abs(high - low).max()
    camera.center = tuple((low + high) / 2)

"""Adding layers. One of ours is updated in place, unless the user has changed or renamed it."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from napari import Viewer
from napari.layers import Labels, Layer
from napari.utils import DirectLabelColormap
from numpy.typing import NDArray

from .placement import placement

# An update sets these again. The other options are the user's by then.
FOLLOW_THE_DATA = {"metadata", "contrast_limits", "edge_color", "size"}


@dataclass
class _Origin:
    """What one of our layers shows, and how we left it."""

    role: str
    source: "ref[Layer]"
    data: NDArray[Any]
    placement: dict[str, Any]
    name: str = ""


# Not in the layers' metadata, which napari would hand on to a user's duplicate.
_ORIGINS: WeakKeyDictionary[Layer, _Origin] = WeakKeyDictionary()


def role_of(layer: Layer) -> str | None:
    """Return what one of our layers shows, or None for a layer of the user's."""
    return _ORIGINS[layer].role if layer in _ORIGINS else None


def source_of(layer: Layer) -> Layer | None:
    return _ORIGINS[layer].source() if layer in _ORIGINS else None


def is_untouched(layer: Layer) -> bool:
    if (left := _ORIGINS.get(layer)) is None or layer.name != left.name:
        return False
    return layer.data is left.data or np.array_equal(layer.data, left.data)


def find(viewer: Viewer, source: Layer, role: str) -> Layer | None:
    """Return the newest of our layers that has this role for this source."""
    ours = (one for one in reversed(list(_ORIGINS)) if role_of(one) == role and source_of(one) is source)
    return next((one for one in ours if one in viewer.layers), None)


def publish(viewer: Viewer, source: Layer, role: str, kind: str, data: NDArray[Any], **options: Any) -> Layer:
    """Show `data` as a layer of this kind, which lies on `source` and moves with it.

    The options are the layer's, and `select=False` leaves the active layer so.
    """
    select = options.pop("select", True)
    if source not in viewer.layers:
        raise ValueError(f"{source.name} was deleted, so the result was dropped: open it again.")
    dimensions = data.shape[-1] if kind in ("points", "vectors") else data.ndim
    layer, own = (
        find(viewer, source, role),
        data if kind == "image" else data.copy(),
    )  # The user may draw on it.
    if layer is not None and is_untouched(layer) and layer.ndim == dimensions:
        _ORIGINS[layer].data = data
        if isinstance(
            layer, Labels
        ):  # This clears its history, or Ctrl+Z would replay old strokes on new data.
            mode, layer.editable = layer.mode, False
            layer.editable, layer.mode = True, mode
        layer.data = own
        for name in FOLLOW_THE_DATA.intersection(options):
            setattr(layer, name, options[name])
        return layer
    active, placed = viewer.layers.selection.active, placement(source, dimensions)
    layer = Layer.create(own, {"name": f"{source.name} {role}", **placed, **options}, kind)
    _ORIGINS[layer] = origin = _Origin(
        role, ref(source), data, placed
    )  # Before the menus of layers hear of it.
    origin.name = viewer.add_layer(layer).name
    for name in placed:
        source.events[name].connect(_move_along)
    if not select and active is not None:
        viewer.layers.selection.active = active
    return layer


def _move_along(event: Any) -> None:
    """Give the layers made from a source its new placement, in all that the user has not set for them."""

    def same(old: Any, new: Any) -> bool:
        return np.array_equal(getattr(old, "affine_matrix", old), new)

    for layer, origin in list(_ORIGINS.items()):
        if origin.source() is event.source:
            before, origin.placement = origin.placement, placement(event.source, layer.ndim)
            for name, value in origin.placement.items():
                if not same(before[name], value) and same(getattr(layer, name), before[name]):
                    setattr(layer, name, value)


def colours(by_label: dict[int, tuple[int, int, int]]) -> DirectLabelColormap:
    """Return a colormap in which 0 is clear, and a label that is not named looks like the first that is."""
    rgba = {label: np.array([*colour, 255]) / 255 for label, colour in by_label.items() if label}
    return DirectLabelColormap(color_dict={0: np.zeros(4), None: next(iter(rgba.values()))} | rgba)


def look_at(viewer: Viewer, layer: Layer, corners: Any) -> None:
    """Move the camera to a box, given two (row, column) corners in the layer's pixels."""
    low, high = (np.array(layer.data_to_world(np.pad(one, (layer.ndim - 2, 0)))[-2:]) for one in corners)
    viewer.fit_to_view()
    camera, whole = viewer.scene.camera, np.ptp(viewer.layers.extent.world[:, -2:], axis=0)
    camera.zoom *= 0.8 * whole.max() / np.abs(high - low).max()
    camera.center = tuple((low + high) / 2)

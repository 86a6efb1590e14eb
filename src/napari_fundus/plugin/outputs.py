"""Adding layers. One of ours is updated in place, unless the user has changed or renamed it."""

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary, ref

import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes
from napari.utils import DirectLabelColormap
from numpy.typing import NDArray

from .placement import placement

# An update sets these again. The other options are the user's by then.
FOLLOW_THE_DATA = {"metadata", "contrast_limits", "edge_color", "size", "features", "text"}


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
    if (origin := _ORIGINS.get(layer)) is None or layer.name != origin.name:
        return False
    return not has_other_data(layer)


def has_other_data(layer: Layer) -> bool:
    """Tell whether one of our layers holds other data than we left in it."""
    now, left = layer.data, _ORIGINS[layer].data
    if isinstance(layer, Shapes):
        return len(now) != len(left) or not all(map(np.array_equal, now, left))
    return now is not left and not np.array_equal(now, left)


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
    is_drawing = kind in ("points", "vectors", "shapes")
    dimensions = data.shape[-1] if is_drawing else data.ndim - options.get("rgb", False)
    layer = find(viewer, source, role)
    if layer is not None and is_untouched(layer) and layer.ndim == dimensions:
        # napari keeps a hidden drawing's view of its old data, and trips over that when its colours change.
        if is_hidden := is_drawing and not layer.visible:
            layer.visible = True
        update(layer, data)
        for name in FOLLOW_THE_DATA.intersection(options):
            setattr(layer, name, options[name])
        if is_hidden:
            layer.visible = False
        return layer
    active, placed = viewer.layers.selection.active, placement(source, dimensions)
    # The user may draw on it.
    own: Any = data if kind == "image" else [] if kind == "shapes" else data.copy()
    layer = Layer.create(own, {"name": f"{source.name} {role}", **placed, **options}, kind)
    # Before the menus of layers hear of it.
    _ORIGINS[layer] = origin = _Origin(role, ref(source), data, placed)
    origin.name = viewer.add_layer(layer).name
    for name in placed:
        source.events[name].connect(_move_along)
    if not select and active is not None:
        viewer.layers.selection.active = active
    return layer


def update(layer: Layer, data: NDArray[Any], shape_type: str = "polygon") -> None:
    """Give one of our layers new data, which is then how we left it."""
    if isinstance(layer, Labels):
        # This clears its history, or Ctrl+Z would replay old strokes on new data.
        mode, layer.editable = layer.mode, False
        layer.editable, layer.mode = True, mode
    if isinstance(layer, Shapes):
        layer.selected_data = set()
        layer.data = [(corners, shape_type) for corners in data]
        layer.edge_width, data = [layer.current_edge_width] * len(data), np.array(layer.data)
    else:
        layer.data = data if isinstance(layer, Image) else data.copy()
    _ORIGINS[layer].data = data


def disown(layer: Layer) -> None:
    """Make one of our layers the user's, so that it is no longer taken for a part of its source's eye."""
    _ORIGINS.pop(layer, None)


def rename(layer: Layer, name: str) -> None:
    """Rename a layer without making it the user's."""
    layer.name = name
    if layer in _ORIGINS:
        _ORIGINS[layer].name = layer.name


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

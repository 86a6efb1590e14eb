"""Layers as arguments of the public functions, which read them just as the widgets do."""

from collections.abc import Mapping
from inspect import BoundArguments
from typing import Any

import napari
import numpy as np
from napari.layers import Image, Layer

from ..core.classes import coloured
from ..core.units import choose_pixel_size
from .binding import later_eye
from .masks import mask_of, region_of
from .photographs import later_photograph
from .placement import spacing_of

PHOTOGRAPHS = ("image", "images", "result", "like", "eye", "first", "second")


def read_layers_in(call: BoundArguments) -> None:
    """Replace each layer by its pixels. Masks are taken where they lie on the first layer, or on their own image."""
    viewer, given = napari.current_viewer(), dict(call.arguments)
    first = next(value for name, value in given.items() if name != "path")
    call.arguments.update({name: _read(name, value, first) for name, value in given.items()})
    if not isinstance(first, Layer):
        return
    if isinstance(truth := given.get("truth"), Layer):  # It may cover only a part of the image.
        call.arguments["fov"] = mask_of(viewer, truth, "truth", first).narrowing(call.arguments.get("fov"))
    # A photograph and an Eye carry their layer's scale with them, and a bare mask does not.
    if "pixel_size_um" in call.signature.parameters and isinstance(
        next(iter(call.arguments.values())), np.ndarray
    ):
        size = choose_pixel_size(given.get("pixel_size_um"), spacing_of(first), None)
        call.arguments["pixel_size_um"] = size.um


def _read(name: str, value: Any, on: Any) -> Any:
    """Return one argument without layers. `on` is the first argument, or the part of it that this belongs to."""
    if isinstance(value, Mapping):
        partners = on if isinstance(on, Mapping) else {}
        return {key: _read(name, one, partners.get(key)) for key, one in value.items()}
    if isinstance(value, list | tuple) and any(isinstance(one, Layer) for one in value):
        partners = dict(enumerate(on)) if isinstance(on, list | tuple) else {}
        return [_read(name, one, partners.get(number)) for number, one in enumerate(value)]
    if not isinstance(value, Layer):
        return value
    viewer, on = napari.current_viewer(), on if isinstance(on, Layer) else value
    if name in PHOTOGRAPHS and isinstance(value, Image):
        return later_photograph(viewer, value)()
    if (value is on or name in PHOTOGRAPHS) and (eye := later_eye(viewer, value)):
        return eye()
    mask, eye = region_of(viewer, value, on), later_eye(viewer, on)
    photograph = eye().photograph if eye else None
    if mask and name in ("truth", "prediction") and (classes := mask.read_classes(photograph)) is not None:
        return coloured(classes)
    return mask and mask.read(photograph)

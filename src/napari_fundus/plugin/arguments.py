"""Layers as arguments of the public functions, which read them just as the widgets do."""

from collections.abc import Mapping
from inspect import BoundArguments
from typing import Any

import napari
from napari.layers import Image, Layer

from ..core.units import choose_pixel_size
from .binding import later_eye
from .masks import region_of
from .photographs import later_photograph
from .placement import spacing_of

PHOTOGRAPHS = ("image", "images", "result", "like")


def read_layers_in(call: BoundArguments) -> None:
    """Replace each layer by its pixels. Masks are taken where they lie on the first layer, or on their own image."""
    viewer, given = napari.current_viewer(), dict(call.arguments)
    first = next(value for name, value in given.items() if name != "path")

    def read(name: str, value: Any, on: Any) -> Any:
        if isinstance(value, Mapping) and name != "changes":
            return {
                key: read(name, one, on.get(key) if isinstance(on, Mapping) else None)
                for key, one in value.items()
            }
        if isinstance(value, list | tuple) and any(isinstance(one, Layer) for one in value):
            partners = on if isinstance(on, list | tuple) and len(on) == len(value) else value
            return [read(name, *pair) for pair in zip(value, partners, strict=True)]
        if not isinstance(value, Layer):
            return value
        if name in PHOTOGRAPHS and isinstance(value, Image):
            return later_photograph(viewer, value)()
        if (value is on or name in PHOTOGRAPHS) and (eye := later_eye(viewer, value)):
            return eye()
        on = on if isinstance(on, Layer) else value
        mask, eye = region_of(viewer, value, on), later_eye(viewer, on)
        if mask and name == "truth":
            covers.append(mask)
        return mask and mask.read(eye().photograph if eye else None)

    covers: list[Any] = []
    call.arguments.update({name: read(name, value, first) for name, value in given.items()})
    for truth in covers:
        call.arguments["fov"] = truth.narrowing(call.arguments.get("fov"))
    if (
        "pixel_size_um" in call.signature.parameters
        and isinstance(first, Layer)
        and not later_eye(viewer, first)
    ):
        call.arguments["pixel_size_um"] = choose_pixel_size(
            given.get("pixel_size_um"), spacing_of(first), None
        ).um

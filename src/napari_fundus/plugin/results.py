"""Segmentations as layers."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

import napari
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer

from ..segmentation.arrays import Pixels
from ..segmentation.pipeline import Enhancement, Segmentation
from .inputs import Index, shown_index
from .outputs import colours, publish

VESSELS, TRUTH, FIELD, CORRECTED = "vessels", "truth", "field of view", "corrected"
SAVED = "saved vessels"  # A results folder's mask. Its own role keeps Segment from replacing it.
VESSEL_COLOUR = (0, 255, 255)  # The farthest from a retina's orange.


def show(result: Segmentation, viewer: Viewer | None = None) -> Labels:
    """Add a result's vessels to napari, over its photograph, as the Segment widget does.

    It uses the current viewer, or opens one. The photograph is added too, unless a layer shows it already.
    """
    if not isinstance(result, Segmentation):
        raise ValueError(f"Cannot show a {type(result).__name__}: give the result of segment.")
    viewer = viewer or napari.current_viewer() or Viewer()
    source = next((layer for layer in reversed(viewer.layers) if _shows(layer, result.image)), None)
    if source is None:
        source = viewer.add_image(result.image, name="photograph", rgb=result.image.ndim == 3)
    return show_vessels(viewer, source, {(): result})


def show_vessels(viewer: Viewer, source: Layer, results: Mapping[Index, Segmentation]) -> Labels:
    masks = stacked({index: result.mask for index, result in results.items()})
    layer = show_mask(viewer, source, VESSELS, masks, metadata=provenance(results))
    layer.visible = True
    return layer


def show_mask(
    viewer: Viewer,
    source: Layer,
    role: str,
    mask: Pixels,
    colour: tuple[int, int, int] = VESSEL_COLOUR,
    **options: Any,
) -> Labels:
    return publish(
        viewer, source, role, "labels", mask.view(np.uint8), colormap=colours({1: colour}), **options
    )


def stacked(planes: Mapping[Index, Pixels]) -> Pixels:
    """Put the planes of a stack together. A single photograph's has the index ()."""
    *_, (last, plane) = planes.items()
    return np.reshape(list(planes.values()), (*(at + 1 for at in last), *plane.shape)) if last else plane


def provenance(results: Mapping[Index, Enhancement]) -> dict[str, Any]:
    """Return a layer's metadata: how it was made, and the results themselves, for other widgets and the console."""
    first = next(iter(results.values()))
    single = {"result": first} if len(results) == 1 else {}
    return {"settings": asdict(first.settings), "version": first.version, "results": dict(results), **single}


def results_of(layer: Layer) -> dict[Index, Enhancement]:
    results = layer.metadata.get("results")
    is_ours = isinstance(results, dict) and all(
        isinstance(result, Enhancement) for result in results.values()
    )
    return results if is_ours else {}


def result_shown(viewer: Viewer, layer: Layer) -> Enhancement | None:
    """Return what made the picture of this layer that is on show, if we did."""
    return results_of(layer).get(shown_index(viewer, layer))


def _shows(layer: Layer, photo: Pixels) -> bool:
    if not isinstance(layer, Image) or not isinstance(layer.data, np.ndarray) or layer.ndim != 2:
        return False
    return np.array_equal(layer.data[..., :3] if layer.rgb else layer.data, photo)

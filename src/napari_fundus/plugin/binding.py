"""Results as layers, and the Eye behind a layer of vessels."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar

import napari
import numpy as np
from napari import Viewer
from napari.layers import Image, Labels, Layer
from numpy.typing import NDArray

from ..core.errors import naming_errors
from ..core.photographs import Photograph
from ..core.progress import Progress
from ..core.units import PIXEL_SIZES
from ..evaluation.pictures import VESSEL_COLOUR
from ..eye import Eye
from ..vessels.results import Enhancement, Segmentation
from .eye_layers import CLASSES, EyeLayers, binding_of
from .masks import mask_of, region_of
from .outputs import colours, find, publish
from .photographs import Photographs
from .placement import Index, shown_index, spacing_of, stack_shape

Result = TypeVar("Result")
VESSELS, TRUTH, FIELD, CORRECTED = "vessels", "truth", "field of view", "corrected"
SAVED = "saved vessels"  # A results folder's mask. Its own role keeps Segment from replacing it.


def show(result: Segmentation | Eye, viewer: Viewer | None = None) -> Labels:
    """Add a result's vessels, or all the parts of an Eye, to napari, and return the layer of vessels.

    It uses the current viewer, or opens one. The photograph is added too, unless a layer shows it already.
    """
    if not isinstance(result, Segmentation | Eye):
        raise ValueError(f"Cannot show a {type(result).__name__}: give the result of segment or analyze.")
    viewer = viewer or napari.current_viewer() or Viewer()
    source = next((layer for layer in reversed(viewer.layers) if _shows(layer, result.photograph)), None)
    if source is None:
        source = viewer.add_image(result.image, **image_options(result.photograph, "photograph"))
    if isinstance(result, Eye):
        return EyeLayers(viewer, source, result.completed()).classes
    return show_mask(viewer, source, VESSELS, result.mask, metadata=provenance({(): result}))


def later_eye(viewer: Viewer | None, layer: Layer) -> Callable[[], Eye] | None:
    """Return a function that gives the Eye of one of our layers of vessels, with the user's edits and scale."""
    if binding := binding_of(layer):
        work = binding.read()
        return lambda: work()[0]
    if not isinstance(result := results_of(layer).get(shown_index(viewer, layer)), Segmentation):
        return None
    painted, eye = mask_of(viewer, layer, "mask", layer), Eye.of(result)
    photograph = replace(eye.photograph, spacing=spacing_of(layer) or eye.photograph.spacing)
    return lambda: replace(eye, photograph=photograph).showing(vessels=painted.read())


def vessels_on(viewer: Viewer, image: Layer) -> Layer | None:
    """Return our layer that says most about a photograph's vessels, if there is one."""
    return next(filter(None, (find(viewer, image, role) for role in (CLASSES, VESSELS))), None)


def image_options(photograph: Photograph, name: str, stacked: bool = False) -> dict[str, Any]:
    """Return the options of a photograph's layer. It is in micrometres if its file gives a spacing that can be."""
    spacing, is_rgb = photograph.spacing, photograph.image.ndim == 3 + stacked
    options: dict[str, Any] = {"name": Path(name).name, "rgb": is_rgb, "metadata": {"photograph": photograph}}
    if spacing and spacing.calibrated and PIXEL_SIZES[0] <= spacing.rows <= PIXEL_SIZES[1]:
        options["scale"] = (1,) * stacked + (spacing.rows, spacing.columns)
        options["units"] = ("pixel",) * stacked + ("um", "um")
    return options


def show_mask(viewer: Viewer, source: Layer, role: str, mask: NDArray[Any], **options: Any) -> Labels:
    labels = mask.view(np.uint8) if mask.dtype == bool else mask
    colormap = colours({1: options.pop("colour", VESSEL_COLOUR)})
    layer = publish(viewer, source, role, "labels", labels, colormap=colormap, **options)
    layer.visible |= role == VESSELS
    return layer


def over_stack(
    viewer: Viewer, layer: Image, fov: Layer | None, function: Callable[..., Result]
) -> Callable[[Progress], dict[Index, Result]]:
    """Return the work of calling `function(image, fov=...)` on each picture of a layer, or on what is enhanced."""
    photographs, enhanced = Photographs.of(layer), results_of(layer)
    regions = [region_of(viewer, fov, layer, index) for index in np.ndindex(stack_shape(layer))]

    def work(progress: Progress) -> dict[Index, Result]:
        results = {}
        for index, region in zip(photographs.indices(), regions, strict=False):
            with naming_errors(f"Picture {', '.join(map(str, index))}" if index else ""):
                image = enhanced.get(index) or photographs.read(index)
                photograph = image if isinstance(image, Photograph) else image.photograph
                results[index] = function(image, fov=region and region.read(photograph))
            progress(len(results), len(regions))
        return results

    return work


def stacked(planes: Mapping[Index, NDArray[Any]]) -> NDArray[Any]:
    *_, (last, plane) = planes.items()
    return np.reshape(list(planes.values()), (*(at + 1 for at in last), *plane.shape)) if last else plane


def provenance(results: Mapping[Index, Enhancement | Segmentation]) -> dict[str, Any]:
    """Return a layer's metadata: how it was made, and the results themselves, for other widgets and the console."""
    first = next(iter(results.values()))
    single = {"result": first} if len(results) == 1 else {}
    return {"settings": asdict(first.settings), "version": first.version, "results": dict(results), **single}


def results_of(layer: Layer) -> dict[Index, Enhancement | Segmentation]:
    results = layer.metadata.get("results")
    values = results.values() if isinstance(results, dict) else [None]
    return results if all(isinstance(one, Enhancement | Segmentation) for one in values) else {}


def _shows(layer: Layer, photograph: Photograph) -> bool:
    if not isinstance(layer, Image) or not isinstance(layer.data, np.ndarray) or layer.ndim != 2:
        return False
    return np.array_equal(layer.data[..., :3] if layer.rgb else layer.data, photograph.image)

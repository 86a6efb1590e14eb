"""The reader, the writer and the samples that napari.yaml declares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ..files import samples
from ..files.images import DICOM, GZIPPED, read_image, read_pixel_size, write_mask
from ..segmentation.arrays import Pixels

LayerData: TypeAlias = tuple[Pixels, dict[str, Any], str]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], list[LayerData]] | None:
    """Claim only what napari cannot open, so that users never have to choose a reader for a PNG."""
    return read_layers if all(one.lower().endswith(DICOM + GZIPPED) for one in _listed(path)) else None


def read_layers(path: str | list[str]) -> list[LayerData]:
    """Return one layer: a photograph, or a stack of them."""
    paths = _listed(path)
    pictures = [read_image(one) for one in paths]
    if len({picture.shape for picture in pictures}) > 1:
        raise ValueError("These photographs differ in size, so they cannot be a stack: open them one by one.")
    options: dict[str, Any] = {"name": Path(paths[0]).stem, "rgb": pictures[0].ndim == 3}
    spacing, *others = {read_pixel_size(one) for one in paths}
    if spacing and not others:
        stacked = len(paths) > 1
        options |= {"scale": (1,) * stacked + spacing, "units": ("pixel",) * stacked + ("um", "um")}
    return [(np.stack(pictures) if len(paths) > 1 else pictures[0], options, "image")]


def write_labels(path: str, data: Any, attributes: dict[str, Any]) -> list[str]:
    """Save a Labels layer as a PNG mask, or a stack as numbered ones."""
    labels = data[0] if attributes.get("multiscale") else data
    masks, target = (np.asarray(labels) != 0).reshape(-1, *labels.shape[-2:]), Path(path)
    if target.suffix.lower() != ".png":
        target = target.with_name(f"{target.name}.png")
    paths = [target]
    if len(masks) > 1:
        paths = [target.with_stem(f"{target.stem}-{number:03}") for number in range(len(masks))]
        for taken in filter(Path.exists, paths):  # The save dialog asked about one name only.
            raise ValueError(f"{taken} exists already: choose another name.")
    for one, mask in zip(paths, masks, strict=True):
        write_mask(one, mask)
    return [str(one) for one in paths]


def retina_sample() -> list[LayerData]:
    return [(samples.retina(), {"name": "retina"}, "image")]


def phantom_sample() -> list[LayerData]:
    image, truth = samples.phantom()
    hidden_truth = {"name": "phantom truth", "visible": False}
    return [(image, {"name": "phantom"}, "image"), (truth.astype(np.uint8), hidden_truth, "labels")]


def _listed(path: str | list[str]) -> list[str]:
    return [str(one) for one in path] if isinstance(path, list) else [str(path)]

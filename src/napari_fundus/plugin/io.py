"""The reader, the writer and the samples that napari.yaml declares."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..core.photographs import HasPhotograph
from ..evaluation.pictures import SHOWN_COLOURS
from ..files import examples, masks
from ..files.dicom import is_dicom
from ..files.images import GZIPPED, read_stack
from .binding import image_options
from .eye_layers import CLASS_OPTIONS
from .masks import HOLDS_CLASSES
from .outputs import colours

LayerData: TypeAlias = tuple[NDArray[Any], dict[str, Any], str]


def get_reader(path: str | list[str]) -> Callable[[str | list[str]], list[LayerData]] | None:
    """Claim only what napari cannot open, so that users never have to choose a reader for a PNG."""
    is_ours = all(is_dicom(one) or one.name.lower().endswith(GZIPPED) for one in _listed(path))
    return read_layers if is_ours else None


def read_layers(path: str | list[str]) -> list[LayerData]:
    """Return one layer: a photograph, or a stack of them."""
    photograph = read_stack(paths := _listed(path))
    return [(photograph.image, image_options(photograph, paths[0].stem, stacked=len(paths) > 1), "image")]


def write_labels(path: str, data: Any, attributes: dict[str, Any]) -> list[str]:
    """Save a Labels layer as PNG, to be turned by viewers as its photograph is. Classes are saved in colours."""
    metadata = attributes.get("metadata", {})
    result = metadata.get("eye", metadata.get("result"))
    labels = np.asarray(data[0] if attributes.get("multiscale") else data)
    orientation = result.photograph.orientation if isinstance(result, HasPhotograph) else 1
    written = masks.write_stack(Path(path), labels, orientation, bool(metadata.get("holds_classes")))
    return [str(one) for one in written]


def retina_sample() -> list[LayerData]:
    return [(examples.retina(), {"name": "retina"}, "image")]


def phantom_sample() -> list[LayerData]:
    eye, look = examples.phantom_eye(), CLASS_OPTIONS | {"colormap": colours(SHOWN_COLOURS)}
    hidden_truth = {"name": "phantom truth", "visible": False, "metadata": dict(HOLDS_CLASSES), **look}
    return [(eye.image, {"name": "phantom"}, "image"), (eye.classes, hidden_truth, "labels")]


def _listed(path: str | list[str]) -> list[Path]:
    return [Path(one) for one in (path if isinstance(path, list) else [path])]

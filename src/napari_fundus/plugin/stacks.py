"""Applying a function to a photograph, or to each of a stack."""

from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import numpy as np
from napari import Viewer
from napari.layers import Layer

from ..progress import Progress
from .inputs import Index, Photographs, later_region, stack_shape

Result = TypeVar("Result")


def over_stack(
    viewer: Viewer,
    layer: Layer,
    fov: Layer | None,
    function: Callable[..., Result],
    ready: Mapping[Index, Any] | None = None,
) -> Callable[[Progress], dict[Index, Result]]:
    """Return the work of calling `function(image, fov=...)` on each picture of a layer, or on what is `ready`."""
    photographs = Photographs.of(layer)
    regions = {index: later_region(viewer, fov, layer, index) for index in np.ndindex(stack_shape(layer))}

    def work(progress: Progress) -> dict[Index, Result]:
        saved = photographs.as_saved()
        results = {}
        for index, region in zip(np.ndindex(saved.stack), regions.values(), strict=False):
            try:
                results[index] = function(ready[index] if ready else saved[index], fov=region())
            except ValueError as error:
                raise ValueError(
                    f"Picture {', '.join(map(str, index))}: {error}" if index else error
                ) from error
            progress(len(results), len(regions))
        return results

    return work

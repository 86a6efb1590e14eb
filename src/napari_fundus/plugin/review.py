"""One image of a results folder, opened as layers for a grader."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from napari import Viewer

from ..analysis.pictures import TRUTH_COLOUR
from ..batch.cohort import save_correction
from ..batch.folder import Layout
from ..batch.records import Record
from ..files.images import read_image, read_mask, read_pixel_size
from ..progress import Progress
from ..segmentation.arrays import Mask
from ..segmentation.pipeline import Segmentation, segment
from .outputs import is_untouched, source_of
from .results import SAVED, TRUTH, provenance, show_mask


@dataclass(frozen=True)
class Loaded:
    """The saved mask and its truth, and a fresh result, which guides tracing."""

    result: Segmentation
    mask: Mask
    truth: Mask | None
    spacing: tuple[float, float] | None


def load(layout: Layout, record: Record) -> Loaded:
    source = record.source
    if "mask" not in record.row:
        raise ValueError(f"{source.name} has no mask. {record.row['message']}")
    fov, truth = (
        read_mask(path) if path and Path(path).exists() else None for path in (source.fov, source.truth)
    )
    result = segment(read_image(source.image), fov=fov, settings=layout.settings)
    return Loaded(result, read_mask(layout.mask(source.name)), truth, read_pixel_size(source.image))


class Opened:
    """The layers of one record."""

    def __init__(self, viewer: Viewer, layout: Layout, record: Record, loaded: Loaded) -> None:
        self._viewer, self._layout, self._record, self._saved = viewer, layout, record, loaded.mask
        image, size = loaded.result.image, {"scale": loaded.spacing, "units": "um"} if loaded.spacing else {}
        self.photograph = viewer.add_image(
            image, name=Path(record.source.name).name, rgb=image.ndim == 3, **size
        )
        if loaded.truth is not None:
            show_mask(viewer, self.photograph, TRUTH, loaded.truth, TRUTH_COLOUR, visible=False)
        self.mask = show_mask(
            viewer, self.photograph, SAVED, loaded.mask, metadata=provenance({(): loaded.result})
        )
        viewer.fit_to_view()

    def is_edited(self) -> bool:
        return not np.array_equal(self.mask.data != 0, self._saved)

    def saving(self) -> Callable[[Progress], Record]:
        """Return the work of saving the mask as it is now."""
        mask = self.mask.data != 0

        def work(_: Progress) -> Record:
            record = save_correction(self._layout, self._record, mask, replacing=self._saved)
            self._saved = mask
            return record

        return work

    def close(self) -> None:
        """Remove the layers, and those made from them, but for any that the user has changed."""
        family = [self.photograph]
        for layer in family:
            family += [child for child in self._viewer.layers if source_of(child) is layer]
        for layer in reversed(family):
            if layer in self._viewer.layers and (
                layer in (self.photograph, self.mask) or is_untouched(layer)
            ):
                self._viewer.layers.remove(layer)

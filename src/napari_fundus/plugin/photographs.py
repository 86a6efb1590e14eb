"""Photographs from layers. What is needed is taken on the main thread, and the slow reading is left for later."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from pathlib import Path
from typing import Any

import numpy as np
from napari import Viewer
from napari.layers import Image

from ..core.checks import check_size
from ..core.photographs import Photograph, Spacing
from ..core.types import Shape
from ..files import tiff
from ..files.dicom import is_dicom
from ..files.images import read_orientation, read_photograph
from .placement import Index, frame_shape, full_resolution, shown_index, spacing_of, stack_shape


@dataclass(frozen=True)
class Photographs:
    """An Image layer's photograph, or its stack of them. `path` is what napari's own reader opened."""

    data: Any
    shape: Shape
    frame: Shape
    spacing: Spacing | None
    known: Photograph | None
    path: Path | None

    @classmethod
    def of(cls, layer: Image) -> "Photographs":
        check_size(*frame_shape(layer))
        path = Path(layer.source.path) if layer.source.reader_plugin == "napari" else None
        shapes, known = (stack_shape(layer), frame_shape(layer)), layer.metadata.get("photograph")
        return cls(full_resolution(layer), *shapes, spacing_of(layer), known, path)

    def indices(self) -> list[Index]:
        return [()] if self._reread else list(np.ndindex(self.shape))

    def read(self, index: Index) -> Photograph:
        found = self._reread
        if found is None:
            pixels = np.asarray(self.data[index] if self.shape else self.data)
            if pixels.shape[:2] != self.frame:
                raise ValueError("The photographs in this folder differ in size: give the folder to Batch.")
            found = replace(self.known or Photograph(pixels), image=pixels)
            found = replace(found, orientation=read_orientation(self.path)) if self.path else found
        return replace(found, spacing=self.spacing or found.spacing)

    @cached_property
    def _reread(self) -> Photograph | None:
        """The file's own photograph, if napari may have misread it and the layer has not been changed since."""
        from napari_builtins.io import magic_imread

        if self.path is None or not self.path.exists():
            return None
        is_from_dicom = any(map(is_dicom, self.path.iterdir() if self.path.is_dir() else [self.path]))
        if is_from_dicom and self.shape:
            raise ValueError(
                "napari's reader spoils DICOM stacks: open the files with napari-fundus, or use Batch."
            )
        ours = None
        if self.path.is_file() and (is_from_dicom or self._may_be_misread(self.path)):
            with suppress(ValueError):  # Not one photograph, so napari's reading stands.
                ours = read_photograph(self.path)
        if ours is None or np.array_equal(ours.image, self.data):
            return ours
        if not np.array_equal(magic_imread(self.path), self.data):
            return None
        if ours.image.shape[:2] != self.frame:
            raise ValueError(f"napari opened only the preview in {self.path.name}: give the file to Batch.")
        return ours

    def _may_be_misread(self, path: Path) -> bool:
        """Tell 16-bit colour, CMYK and the many kinds of TIFF from the files that napari always gets right."""
        if path.suffix.lower() == ".png":
            with path.open("rb") as file:
                return file.read(25)[24:] == b"\x10"  # The header's bit depth.
        return bool(self.data.shape[-1] == 4 or path.suffix.lower() in (*tiff.SUFFIXES, ".ppm"))


def later_photograph(viewer: Viewer | None, layer: Image) -> Callable[[], Photograph]:
    """Return a function that gives the photograph that is on show."""
    return partial(Photographs.of(layer).read, shown_index(viewer, layer))

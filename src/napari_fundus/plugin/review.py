"""One input of a results folder, opened as layers for a grader."""

import numpy as np
from napari import Viewer

from ..cohort.records import Record
from ..cohort.reviewing import Case, save_edit
from ..core.steps import InBackground
from ..evaluation.pictures import TRUTH_COLOUR
from .binding import SAVED, TRUTH, image_options, provenance, show_mask
from .outputs import is_untouched, source_of


class CaseLayers:
    """The photograph, the saved mask and any truth of one case."""

    def __init__(self, viewer: Viewer, case: Case) -> None:
        self._viewer, self._case, self._saved, result = viewer, case, case.labels, case.result
        options = image_options(result.photograph, case.record.source.name)
        self.photograph = viewer.add_image(result.image, **options)
        if case.truth is not None:
            show_mask(viewer, self.photograph, TRUTH, case.truth, colour=TRUTH_COLOUR, visible=False)
        self.mask = show_mask(viewer, self.photograph, SAVED, case.labels, metadata=provenance({(): result}))
        self._name = self.mask.name
        viewer.fit_to_view()

    def is_edited(self) -> bool:
        return not np.array_equal(self.mask.data, self._saved)

    async def save(self) -> Record:
        labels = np.array(self.mask.data)
        record = await InBackground(lambda _: save_edit(self._case, labels, replacing=self._saved))
        self._saved = labels
        return record

    def close(self) -> None:
        """Remove the layers, and those made from them, but for any that the user has changed or renamed."""
        family = [self.photograph]
        for layer in family:
            family += [child for child in self._viewer.layers if source_of(child) is layer]
        for layer in reversed(family):
            is_spent = layer is self.photograph or (
                layer.name == self._name if layer is self.mask else is_untouched(layer)
            )
            if is_spent and layer in self._viewer.layers:
                self._viewer.layers.remove(layer)

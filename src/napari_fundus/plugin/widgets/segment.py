"""Segment: from a photograph to a Labels layer of its vessels."""

from functools import partial

from napari import Viewer
from napari.layers import Layer

from ...segmentation.pipeline import Segmentation, segment
from ...segmentation.quality import POOR
from ...segmentation.settings import RULES
from ..choices import field_choice, photograph_choice
from ..inputs import Index
from ..outputs import find, role_of, source_of
from ..panel import Panel, form
from ..results import CORRECTED, FIELD, VESSELS, results_of, show_vessels
from ..settings_form import SettingsForm
from ..stacks import over_stack


class Segment(Panel):
    """Find the vessels in a photograph, or in each of a stack."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Segment", "Find the vessels in the chosen image.")
        self.image = photograph_choice(self.viewer, or_corrected=True)
        self.fov = field_choice(self.viewer, self.image, lambda layer: role_of(layer) == FIELD)
        self.settings = SettingsForm(self, ("method", "optimizer", "threshold_shift"), tuple(RULES))
        self.lay_out([form(self.image, self.fov, *self.settings.shown), self.settings.fold])
        self.settings.controls["threshold_shift"].changed.connect(lambda: self.attempt(self._shift))
        self.image.changed.connect(self._follow_image)
        self._follow_image()

    def run(self) -> None:
        layer = self.image.layer()
        ready = results_of(layer) if role_of(layer) == CORRECTED else None
        work = over_stack(
            self.viewer, layer, self.fov.value, partial(segment, settings=self.settings.get()), ready
        )
        self.start(work, partial(self._show, self._photograph()), needs=layer)

    def _show(self, photograph: Layer, results: dict[Index, Segmentation]) -> None:
        seconds = self.elapsed()
        show_vessels(self.viewer, photograph, results)
        worst = min(results.values(), key=lambda result: result.quality)
        which = f"{len(results)} photographs. The poorest: " if len(results) > 1 else ""
        self.outcome.setText(
            f"{which}MSE {worst.clustering.mse:.2f}, {worst.clustering.gap:.2f} above the exact optimum"
            f"{', with the same mask' if worst.clustering.is_optimal else ''}.\n"
            f"Quality {worst.quality:.2f}{' (poor)' if worst.quality < POOR else ''}. "
            f"{worst.settings.method} took {seconds:.2f} s."
        )
        self._shift()  # The slider may have moved meanwhile.

    def _shift(self) -> None:
        photograph, shift = self._photograph(), self.settings.controls["threshold_shift"].value
        vessels = find(self.viewer, photograph, VESSELS)
        results = results_of(vessels) if vessels is not None else {}
        stale = {
            at: one
            for at, one in results.items()
            if isinstance(one, Segmentation) and one.settings.threshold_shift != shift
        }
        if len(stale) == 1:
            show_vessels(self.viewer, photograph, {at: one.shifted(shift) for at, one in stale.items()})
        elif stale:
            self.start(
                lambda _: {at: one.shifted(shift) for at, one in stale.items()},
                partial(self._show, photograph),
                photograph,
            )

    def _photograph(self) -> Layer:
        """Return the chosen layer or, for a corrected one, the layer that it was made from."""
        layer = self.image.value
        source = None if layer is None else source_of(layer)
        return source if source is not None and source in self.viewer.layers else layer

    def _follow_image(self) -> None:
        """Grey out the method for a corrected layer, which has one already."""
        self.settings.controls["method"].enabled = (
            self.image.value is None or role_of(self.image.value) is None
        )

"""Preprocess: the stages before clustering, each as a layer."""

from functools import partial

from napari import Viewer
from napari.layers import Layer

from ...progress import Progress
from ...segmentation.arrays import Pixels
from ...segmentation.pipeline import ENHANCING, Preprocessing, preprocess
from ...segmentation.settings import Settings
from ..choices import field_choice, photograph_choice
from ..inputs import Index
from ..outputs import publish
from ..panel import Panel, form
from ..results import CORRECTED, FIELD, provenance, show_mask, stacked
from ..settings_form import SettingsForm
from ..stacks import over_stack

FIELD_COLOUR = (255, 220, 0)


class Preprocess(Panel):
    """Show the band, the filter's response, the corrected image and the field of view."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Preprocess", "Add each stage as a layer.")
        self.image = photograph_choice(self.viewer)
        self.fov = field_choice(self.viewer, self.image)
        self.settings = SettingsForm(self, ("method", "band"), ENHANCING, Settings(method="bottomhat"))
        self.lay_out([form(self.image, self.fov, *self.settings.shown), self.settings.fold])

    def run(self) -> None:
        layer = self.image.layer()
        each = over_stack(
            self.viewer, layer, self.fov.value, partial(preprocess, settings=self.settings.get())
        )

        def work(progress: Progress) -> tuple[dict[Index, Preprocessing], dict[str, Pixels]]:
            results = each(progress)
            stages = {index: result.stages() | {FIELD: result.fov} for index, result in results.items()}
            names = next(iter(stages.values()))
            return results, {
                name: stacked({at: planes[name] for at, planes in stages.items()}) for name in names
            }

        self.start(work, lambda done: self._show(layer, *done), needs=layer)

    def _show(self, source: Layer, results: dict[Index, Preprocessing], stages: dict[str, Pixels]) -> None:
        first = next(iter(results.values()))
        for stage, role in [
            ("band", "band"),
            ("response", "bottom-hat" if first.settings.method == "bottomhat" else "response"),
            ("corrected", CORRECTED),
        ]:
            limits = (0, max(float(stages[stage].max()), 1e-6))
            publish(
                self.viewer,
                source,
                role,
                "image",
                stages[stage],
                rgb=False,
                contrast_limits=limits,
                metadata=provenance(results),
            )
        show_mask(self.viewer, source, FIELD, stages[FIELD], FIELD_COLOUR, opacity=0.12)
        self.outcome.setText(
            f"The field is {first.field_diameter:.0f} pixels across, and its vessels are {first.polarity}. "
            "To cluster the corrected layer, choose it in Segment."
        )

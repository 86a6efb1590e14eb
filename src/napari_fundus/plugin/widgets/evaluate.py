"""Evaluate: scores and an error map, which follow the user's edits."""

import io
from dataclasses import asdict
from itertools import cycle
from typing import Any

from magicgui.widgets import CheckBox
from napari import Viewer
from napari.layers import Layer
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QApplication

from ...analysis.pictures import ERROR_COLOURS, ERROR_NAMES, PREDICTION_COLOUR, TRUTH_COLOUR, busiest_regions
from ...analysis.samples import as_truth
from ...analysis.scores import FN, FP, SCORES, TP, Scorer, Scores, check_same_shape
from ...files.writing import print_table
from ...progress import Progress
from ...segmentation.arrays import Pixels
from ..choices import listen, region_choice, truth_choice, vessels_choice
from ..inputs import later_mask, later_region
from ..outputs import colours, find, look_at, publish
from ..panel import Panel, form, row, text_line
from ..results import result_shown, show_mask
from ..views import Table

ERRORS = "errors"
REGIONS_TO_VISIT = 8
SETTLE = 120  # Milliseconds without an edit, before scoring again.
TITLES = {"mcc": "MCC", "cl_dice": "clDice"}


class Evaluate(Panel):
    """Compare a mask with the truth."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Evaluate", "Score the prediction, and add its error map.")
        self.prediction = vessels_choice(self.viewer, "Prediction", "The mask to score.")
        self.truth = truth_choice(self.viewer, self.prediction, "choose a layer")
        self.region = region_choice(
            self.viewer, self.prediction, "Region", "The region to score.", "its field of view"
        )
        self.whole_image = CheckBox(
            text="Score the whole image", tooltip="As the paper does. It flatters accuracy."
        )
        self.table = Table("The scores. They follow your edits.")
        self.copy_button = self.button("Copy as CSV", "Copy the scores, with a header row.", self._copy)
        self.next_button = self.button(
            "Next worst region", "Go to where the errors are thickest.", self._visit
        )
        self.copy_button.enabled = self.next_button.enabled = False
        legend = (
            f'<span style="color: rgb{ERROR_COLOURS[code]}">■</span>&nbsp;{ERROR_NAMES[code].replace(" ", "&nbsp;")}'
            for code in (TP, FP, FN)
        )
        self.lay_out(
            [form(self.prediction, self.truth, self.region, self.whole_image)],
            [
                text_line(" &nbsp;".join(legend), rich=True),
                self.table,
                row(self.copy_button, self.next_button),
            ],
        )
        self.scores: Scores | None = None
        self._scored: tuple[Layer, Layer, Layer | None, bool] | None = None
        self._edited = QTimer(self.native, singleShot=True, interval=SETTLE)
        self._edited.timeout.connect(lambda: self.attempt(self._follow_edits))
        self._watched: set[Any] = set()

    def run(self) -> None:
        chosen = self.prediction.layer(), self.truth.layer(), self.region.value, self.whole_image.value
        if chosen[0] is chosen[1]:
            raise ValueError("The prediction and the truth are the same layer: choose two.")
        self._score(*chosen)
        self._scored = chosen
        for layer in chosen[:3]:
            if layer is not None and layer.unique_id not in self._watched:
                self._watched.add(layer.unique_id)
                for name in {"set_data", "paint", "data"}.intersection(layer.events.emitters):
                    listen(self.native, layer.events[name], lambda _: self._edited.start())

    def _follow_edits(self) -> None:
        if not self.is_open or self._scored is None or find(self.viewer, self._scored[0], ERRORS) is None:
            return
        if self.busy:
            self._edited.start()
        elif all(layer is None or layer in self.viewer.layers for layer in self._scored[:3]):
            self._score(*self._scored, quietly=True)

    def _score(
        self, prediction: Layer, truth: Layer, region: Layer | None, whole_image: bool, quietly: bool = False
    ) -> None:
        found, true = (
            later_mask(self.viewer, prediction, "prediction"),
            later_mask(self.viewer, truth, "truth"),
        )
        drawn, made = later_region(self.viewer, region, prediction), result_shown(self.viewer, prediction)
        own = None if made is None else made.fov

        def work(_: Progress) -> tuple[Scores, Pixels, list[tuple[slice, slice]]]:
            mask, true_mask = found(), as_truth(true())
            check_same_shape(mask, true_mask)
            scorer = Scorer(true_mask, None if whole_image else own if region is None else drawn())
            errors = scorer.errors(mask)
            return scorer.scores(mask), errors, busiest_regions(errors >= FP, REGIONS_TO_VISIT)

        def show(done: tuple[Scores, Pixels, list[tuple[slice, slice]]]) -> None:
            self.scores, errors, regions = done
            self._show_layers(prediction, errors, add=not quietly)
            self._names = {"prediction": prediction.name, "truth": truth.name}
            self._regions = cycle([(prediction, number + 1, region) for number, region in enumerate(regions)])
            where = (
                f"inside {region.name}"
                if region is not None and not whole_image
                else f"over the {self.scores.region}"
            )
            self.outcome.setText(f"Scored {prediction.name} against {truth.name}, {where}.")
            rows = [
                {"name": TITLES.get(name, name.capitalize()), "value": f"{getattr(self.scores, name):.4f}"}
                for name in SCORES
            ]
            self.table.fill({"name": "Score", "value": "Value"}, rows)
            self.copy_button.enabled, self.next_button.enabled = True, bool(regions)

        self.start(work, show, needs=prediction)

    def _show_layers(self, prediction: Layer, errors: Pixels, add: bool) -> None:
        for role, wrong, colour in [("truth overlay", FN, TRUTH_COLOUR), ("overlay", FP, PREDICTION_COLOUR)]:
            if add or find(self.viewer, prediction, role) is not None:
                mask = (errors == TP) | (errors == wrong)
                show_mask(
                    self.viewer, prediction, role, mask, colour, select=False, opacity=0.5, visible=False
                )
        hover = {"index": list(ERROR_NAMES), "class": list(ERROR_NAMES.values())}
        publish(
            self.viewer,
            prediction,
            ERRORS,
            "labels",
            errors,
            colormap=colours(ERROR_COLOURS),
            features=hover,
            select=prediction.mode == "pan_zoom",
            opacity=1,
        )

    def _copy(self) -> None:
        if self.scores is not None:
            cells, text = self._names | asdict(self.scores), io.StringIO()
            print_table(text, list(cells), [cells])
            QApplication.clipboard().setText(text.getvalue())
            self.outcome.setText("The scores are on the clipboard.")

    def _visit(self) -> None:
        layer, number, (rows, columns) = next(self._regions)
        look_at(self.viewer, layer, [(rows.start, columns.start), (rows.stop, columns.stop)])
        self.outcome.setText(f"Region {number}, by number of errors.")

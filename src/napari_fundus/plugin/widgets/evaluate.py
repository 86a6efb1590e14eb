"""Evaluate: scores and an error map, which follow the user's edits."""

from dataclasses import asdict
from itertools import cycle
from typing import Any, NamedTuple

from magicgui import magic_factory
from magicgui.widgets import FunctionGui
from napari import Viewer
from napari.layers import Labels, Layer
from qtpy.QtWidgets import QApplication

from ...core.masks import as_vessels
from ...core.photographs import Photograph
from ...core.progress import Progress
from ...core.steps import InBackground
from ...core.types import Picture, Window
from ...evaluation import pictures
from ...evaluation.scores import FN, FP, TITLES, TP, Scorer, Scores, check_same_shape
from ...files.images import read_orientation
from ...files.tables import as_text
from ..binding import later_eye, show_mask
from ..choices import region_menu, required, truth_menu, vessels_menu
from ..masks import mask_of, region_of
from ..outputs import colours, find, look_at, publish
from ..panels import Watch, lay_out, run_in_background, viewer_of, widget_function
from ..views import Table, row, text_line

ERRORS = "errors"
REGIONS_TO_VISIT = 8
OVERLAYS = [("truth overlay", FN, pictures.TRUTH_COLOUR), ("overlay", FP, pictures.PREDICTION_COLOUR)]


class Arguments(NamedTuple):
    """What was scored, so that it can be scored again."""

    prediction: Layer
    truth: Layer
    region: Layer
    whole_image: bool


class ScoreBoard:
    """The part of the widget that shows the scores of the last call."""

    def __init__(self, widget: FunctionGui[..., Any]) -> None:
        runner = run_in_background(widget, "Score the prediction, and add its error map.")
        self._widget, self._runner, self.table = widget, runner, Table("The scores. They follow your edits.")
        self.copy_button = runner.button("Copy as CSV", "Copy the scores, with a header row.", self._copy)
        self.next_button = runner.button("Next worst region", "Go to the thickest errors.", self._visit)
        self._watch = Watch(widget, runner, self._score_again, self._clear)
        widget.truth.follow(widget.prediction)
        widget.region.follow(widget.prediction)
        widget.called.connect(self._show)
        legend = text_line(pictures.ERROR_LEGEND, rich=True)
        lay_out(widget, runner, below=[legend, self.table, row(self.copy_button, self.next_button)])
        self._clear()

    def _show(self, errors: Labels) -> None:
        self._scores, self._chosen = scores, chosen = errors.metadata["scores"], errors.metadata["arguments"]
        self._regions = cycle(enumerate(errors.metadata["worst_regions"], start=1))
        is_inside = chosen.region is not None and not chosen.whole_image
        where = f"inside {chosen.region.name}" if is_inside else f"over the {scores.region}"
        self._runner.say(f"Scored {chosen.prediction.name} against {chosen.truth.name}, {where}.")
        rows = [{"name": TITLES[name], "value": f"{value:.4f}"} for name, value in scores.ratios().items()]
        self.table.fill({"name": "Score", "value": "Value"}, rows)
        self.copy_button.enabled, self.next_button.enabled = True, bool(errors.metadata["worst_regions"])
        self._watch.start(viewer_of(self._widget), chosen.prediction, chosen.truth, chosen.region)

    def _clear(self) -> None:
        self.table.fill({}, [])
        self.copy_button.enabled = self.next_button.enabled = False

    async def _score_again(self) -> None:
        if find(viewer := viewer_of(self._widget), self._chosen.prediction, ERRORS) is None:
            return self._clear()
        return self._show(await _score(viewer, self._chosen, is_first=False))

    def _copy(self) -> None:
        names = {"prediction": self._chosen.prediction.name, "truth": self._chosen.truth.name}
        if clipboard := QApplication.clipboard():
            clipboard.setText(as_text(names | asdict(self._scores)))
            self._runner.say("The scores are on the clipboard.")

    def _visit(self) -> None:
        number, (rows, columns) = next(self._regions)
        corners = (rows.start, columns.start), (rows.stop, columns.stop)
        look_at(viewer_of(self._widget), self._chosen.prediction, corners)
        self._runner.say(f"Region {number}, by number of errors.")


@magic_factory(
    call_button="Evaluate",
    widget_init=lambda widget: setattr(widget, "board", ScoreBoard(widget)),
    prediction=vessels_menu("Prediction", "The mask to score."),
    truth=truth_menu("choose a layer"),
    region=region_menu("Region", "The region to score.", "its field of view"),
    whole_image={"text": "Score the whole image", "tooltip": "As the paper does. It flatters accuracy."},
)
@widget_function
async def evaluate(
    prediction: Layer, truth: Layer, region: Layer = None, whole_image: bool = False, *, viewer: Viewer
) -> Labels:
    """Add the error map of a mask against the truth. Its `metadata["scores"]` are those of `nf.evaluate`."""
    if required(prediction, "Prediction") is required(truth, "Truth"):
        raise ValueError("The prediction and the truth are the same layer: choose two.")
    return await _score(viewer, Arguments(prediction, truth, region, whole_image), is_first=True)


async def _score(viewer: Viewer, chosen: Arguments, is_first: bool) -> Labels:
    prediction, truth, region, whole_image = chosen
    later, painted = later_eye(viewer, prediction), mask_of(viewer, prediction, "prediction", prediction)
    true, drawn = mask_of(viewer, truth, "truth", prediction), region_of(viewer, region, prediction)
    turn = read_orientation(prediction.source.path) if prediction.source.path else 1

    def work(_: Progress) -> tuple[Scores, Picture, list[Window]]:
        eye = later() if later else None
        mask = eye.vessels if eye else painted.read()
        # A saved mask carries its photograph's rotation, and stands in for it.
        photograph = eye.photograph if eye else Photograph(mask.view("u1"), orientation=turn)
        true_mask = as_vessels(true.read(photograph), "truth")
        check_same_shape(mask, true_mask)
        within = None if whole_image else drawn.read(photograph) if drawn else eye.fov if eye else None
        scorer = Scorer(true_mask, true.narrowing(within), true_classes := true.read_classes(photograph))
        errors = scorer.errors(mask)
        eye = eye.completed() if eye and true_classes is not None else eye
        scores = scorer.scores(eye) if eye else scorer.scores(mask, painted.read_classes())
        return scores, errors, pictures.busiest_regions(errors >= FP, REGIONS_TO_VISIT)

    scores, errors, regions = await InBackground(work)
    for role, wrong, colour in OVERLAYS:
        if is_first or find(viewer, prediction, role) is not None:
            look = {"colour": colour, "select": False, "opacity": 0.5, "visible": False}
            show_mask(viewer, prediction, role, (errors == TP) | (errors == wrong), **look)
    hover = {"index": list(pictures.ERROR_NAMES), "class": list(pictures.ERROR_NAMES.values())}
    look = {
        "colormap": colours(pictures.ERROR_COLOURS),
        "opacity": 1,
        "select": prediction.mode == "pan_zoom",
    }
    metadata = {"scores": scores, "worst_regions": regions, "arguments": chosen}
    return publish(viewer, prediction, ERRORS, "labels", errors, features=hover, metadata=metadata, **look)

"""Segment: from a photograph to a Labels layer of its vessels."""

import math
from collections.abc import Mapping
from functools import partial
from typing import Any

from magicgui import magic_factory
from magicgui.widgets import FunctionGui
from napari import Viewer
from napari.layers import Image, Labels, Layer

from ...core.steps import InBackground
from ...vessels import pipeline
from ...vessels.results import Segmentation
from ...vessels.settings import RULES
from ..binding import FIELD, VESSELS, over_stack, provenance, show_mask, stacked
from ..choices import field_menu, photograph_menu, required
from ..forms import SettingsForm
from ..outputs import find, role_of, source_of
from ..panels import lay_out, run_in_background, viewer_of, widget_function
from ..placement import Index


def _set_up(widget: FunctionGui[..., Any]) -> None:
    runner = run_in_background(widget, "Find the vessels in the chosen image.")
    widget.form = form = SettingsForm(runner, ("method", "optimizer", "threshold_shift"), tuple(RULES))
    slider, method = form.controls["threshold_shift"], form.controls["method"]

    async def follow_the_slider() -> None:
        viewer = viewer_of(widget)
        photograph = _photograph_of(viewer, widget.image.value)
        while vessels := find(viewer, photograph, VESSELS):
            results, shift = vessels.metadata["results"], slider.value
            if vessels.metadata["settings"]["threshold_shift"] == shift:
                return
            work = partial(_shifted, results, shift)
            # One mask takes less time than a trip to the background.
            _show(viewer, photograph, await InBackground(work) if len(results) > 1 else work(None))

    def describe(vessels: Labels) -> None:
        results = vessels.metadata["results"].values()
        worst = min(results, key=lambda one: one.quality if math.isnan(one.confidence) else one.confidence)
        which = f"{len(results)} photographs. The poorest: " if len(results) > 1 else ""
        took = f" {worst.settings.method} took {runner.elapsed:.2f} s." if runner.elapsed else ""
        runner.say(f"{which}{worst.describe()}{took}")
        if took:  # The button ran it, and the slider may have moved meanwhile.
            runner.attempt(follow_the_slider)

    widget.settings.bind(lambda _: form.get())
    widget.fov.follow(widget.image)
    widget.called.connect(describe)
    slider.changed.connect(lambda: runner.attempt(follow_the_slider))
    # A corrected layer has a method already.
    widget.image.changed.connect(lambda one: setattr(method, "enabled", one is None or role_of(one) is None))
    lay_out(widget, runner, [form])


@magic_factory(
    call_button="Segment",
    widget_init=_set_up,
    image=photograph_menu(or_corrected=True),
    fov=field_menu(lambda layer: role_of(layer) == FIELD),
    settings={"bind": None},
)
@widget_function
async def segment(
    image: Image, fov: Layer = None, settings: Any = None, *, viewer: Viewer, **changes: Any
) -> Labels:
    """Add the vessels of a photograph, or of each in a stack, as a layer. The arguments are those of `nf.segment`."""
    each = partial(pipeline.segment, settings=settings, **changes)
    results = await InBackground(over_stack(viewer, required(image, "Image"), fov, each))
    return _show(viewer, _photograph_of(viewer, image), results)


def _show(viewer: Viewer, photograph: Layer, results: Mapping[Index, Segmentation]) -> Labels:
    masks = stacked({index: result.mask for index, result in results.items()})
    return show_mask(viewer, photograph, VESSELS, masks, metadata=provenance(results))


def _shifted(results: Mapping[Index, Segmentation], shift: int, _: object) -> dict[Index, Segmentation]:
    return {index: result.shifted(shift) for index, result in results.items()}


def _photograph_of(viewer: Viewer, layer: Layer) -> Layer:
    """Return the chosen layer or, for a corrected one, the layer that it was made from."""
    source = None if layer is None else source_of(layer)
    return source if source is not None and source in viewer.layers else layer

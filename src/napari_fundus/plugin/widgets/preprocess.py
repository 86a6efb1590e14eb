"""Preprocess: the stages before clustering, each as a layer."""

from functools import partial
from typing import Any

from magicgui import magic_factory
from magicgui.widgets import FunctionGui
from napari import Viewer
from napari.layers import Image, Layer

from ...core.steps import InBackground
from ...study.comparison import PAPER
from ...vessels import pipeline
from ..binding import CORRECTED, FIELD, over_stack, provenance, results_of, show_mask, stacked
from ..choices import field_menu, photograph_menu, required
from ..forms import SettingsForm
from ..outputs import publish
from ..panels import lay_out, run_in_background, widget_function

FIELD_COLOUR = (255, 220, 0)


def _set_up(widget: FunctionGui[..., Any]) -> None:
    def describe(corrected: Image) -> None:
        first, *_ = results_of(corrected).values()
        runner.say(
            f"The eye's size is {first.field_diameter:.0f} pixels, and its vessels are {first.polarity}. "
            "To cluster the corrected layer, choose it in Segment."
        )

    runner = run_in_background(widget, "Add each stage as a layer.")
    widget.form = form = SettingsForm(runner, ("method", "band"), pipeline.ENHANCING, PAPER)
    widget.settings.bind(lambda _: form.get())
    widget.fov.follow(widget.image)
    widget.called.connect(describe)
    lay_out(widget, runner, [form])


@magic_factory(
    call_button="Preprocess",
    widget_init=_set_up,
    image=photograph_menu(),
    fov=field_menu(),
    settings={"bind": None},
)
@widget_function
async def preprocess(
    image: Image, fov: Layer = None, settings: Any = None, *, viewer: Viewer, **changes: Any
) -> Image:
    """Add the band, the filter's response, the corrected image and the field of view. Return the corrected image."""
    each = partial(pipeline.preprocess, settings=settings, **changes)
    results = await InBackground(over_stack(viewer, required(image, "Image"), fov, each))
    stages = await InBackground(lambda _: {index: result.stages() for index, result in results.items()})
    is_bottom_hat = next(iter(results.values())).settings.method == "bottomhat"
    roles = {
        "band": "band",
        "response": "bottom-hat" if is_bottom_hat else "response",
        "corrected": CORRECTED,
    }
    for stage, role in roles.items():
        data = stacked({index: planes[stage] for index, planes in stages.items()})
        options: dict[str, Any] = {"rgb": False, "contrast_limits": (0, max(float(data.max()), 1e-6))}
        layer = publish(viewer, image, role, "image", data, metadata=provenance(results), **options)
    fields = stacked({index: result.fov for index, result in results.items()})
    show_mask(viewer, image, FIELD, fields, colour=FIELD_COLOUR, opacity=0.12)
    return layer

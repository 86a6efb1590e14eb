"""Menus of layers, which offer the likely one."""

from collections.abc import Callable
from typing import Any, Self

from magicgui.widgets import ComboBox
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes
from qtpy.QtCore import QObject
from qtpy.QtWidgets import QComboBox

from .inputs import lit_share, looks_like_a_mask
from .outputs import role_of, source_of
from .results import CORRECTED, FIELD, SAVED, TRUTH, VESSELS

Test = Callable[[Layer], bool]


class LayerChoice(ComboBox):
    """A menu of the layers that `fit`. The newest one that is `likely` gets chosen.

    With `blank`, the text for no layer, the choice is optional.
    """

    def __init__(
        self,
        viewer: Viewer,
        label: str,
        tooltip: str,
        fit: Test,
        likely: Test | None = None,
        blank: str | None = None,
    ) -> None:
        def choices(_: object) -> list[tuple[str, Any]]:
            return [(layer.name, layer) for layer in viewer.layers if fit(layer)]

        self.null_string = blank or ""
        super().__init__(choices=choices, label=label, tooltip=tooltip, nullable=blank is not None)
        self.native.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self._viewer, self._likely = viewer, likely
        self._leader: LayerChoice | None = None
        self._offer(*viewer.layers, *viewer.layers.selection)
        on_layers_changed(viewer, self.native, self._offer)

    def layer(self) -> Layer:
        """Return the chosen layer, which there must be."""
        if self.value is None or self.value not in self._viewer.layers:
            raise ValueError(f"No layer is chosen as {self.label}: open or make one, and choose it.")
        return self.value

    def follow(self, leader: "LayerChoice") -> Self:
        """When the leader moves to another eye, choose that eye's likely layer, or none."""

        def catch_up() -> None:
            eye = _photograph_behind(self._viewer, leader.value)
            if self.value is None or _photograph_behind(self._viewer, self.value) not in (eye, None):
                self.value = None
                self._offer(*self._viewer.layers)

        self._leader = leader
        leader.changed.connect(catch_up)
        catch_up()
        return self

    def _offer(self, *new: Layer) -> None:
        chosen = self.value
        with self.changed.blocked():  # A new name would make magicgui choose another layer.
            self.reset_choices()
            for layer in (chosen, *filter(self._is_likely, new)):
                if layer in self.choices:
                    self.value = layer
        if self.value is not chosen:
            self.changed.emit(self.value)

    def _is_likely(self, layer: Layer) -> bool:
        eye = self._leader and _photograph_behind(self._viewer, self._leader.value)
        is_anothers = eye is not None and _photograph_behind(self._viewer, layer) not in (eye, None)
        return self._likely is not None and not is_anothers and self._likely(layer)


def _photograph_behind(viewer: Viewer, layer: Layer | None) -> Layer | None:
    """Return the photograph that one of our layers came from, or that a user's mask was opened after."""
    while layer is not None and role_of(layer) is not None:
        layer = source_of(layer)
    if layer is None or layer not in viewer.layers:
        return None
    return next(filter(_is_photograph, reversed(viewer.layers[: viewer.layers.index(layer) + 1])), None)


def _is_photograph(layer: Layer) -> bool:
    return isinstance(layer, Image) and role_of(layer) is None and not looks_like_a_mask(layer)


def photograph_choice(viewer: Viewer, or_corrected: bool = False) -> LayerChoice:
    def fit(layer: Layer) -> bool:
        return isinstance(layer, Image) and role_of(layer) in (None, CORRECTED if or_corrected else None)

    corrected = " Or Preprocess's corrected layer, which is only clustered." if or_corrected else ""
    return LayerChoice(viewer, "Image", f"A photograph of the retina.{corrected}", fit, _is_photograph)


def vessels_choice(
    viewer: Viewer,
    label: str,
    tooltip: str,
    kinds: tuple[type, ...] = (Labels, Image),
    truth_first: bool = False,
) -> LayerChoice:
    """Prefer our own vessels and, while there are none, a truth. Or the other way round."""
    first, second = (_is_truth, _is_our_vessels) if truth_first else (_is_our_vessels, _is_truth)

    def likely(layer: Layer) -> bool:
        return first(layer) if any(map(first, viewer.layers)) else second(layer)

    return LayerChoice(
        viewer, label, tooltip, lambda layer: _may_be_vessels(layer, kinds), likely, "choose a layer"
    )


def truth_choice(viewer: Viewer, leader: LayerChoice, blank: str) -> LayerChoice:
    tooltip = "The true vessels, as a Labels layer or a black and white image."
    return LayerChoice(viewer, "Truth", tooltip, _may_be_vessels, _is_truth, blank).follow(leader)


def region_choice(
    viewer: Viewer, leader: LayerChoice, label: str, tooltip: str, blank: str, likely: Test | None = None
) -> LayerChoice:
    def fit(layer: Layer) -> bool:
        return isinstance(layer, Shapes) or role_of(layer) == FIELD or _is_users_mask(layer)

    return LayerChoice(viewer, label, tooltip, fit, likely, blank).follow(leader)


def field_choice(viewer: Viewer, image: LayerChoice, likely: Test | None = None) -> LayerChoice:
    return region_choice(
        viewer, image, "Field of view", "The region to look in, painted or drawn.", "automatic", likely
    )


def _may_be_vessels(layer: Layer, kinds: tuple[type, ...] = (Labels, Image)) -> bool:
    return isinstance(layer, kinds) and (role_of(layer) or VESSELS).endswith((VESSELS, TRUTH))


def _is_our_vessels(layer: Layer) -> bool:
    return role_of(layer) in (VESSELS, SAVED)


def _is_truth(layer: Layer) -> bool:
    """Tell vessels from a field of view, which fills much of its frame."""
    return role_of(layer) == TRUTH or (_is_users_mask(layer) and 0 < lit_share(layer) < 0.35)


def _is_users_mask(layer: Layer) -> bool:
    return role_of(layer) is None and looks_like_a_mask(layer)


def on_layers_changed(viewer: Viewer, owner: QObject, react: Callable[..., object]) -> None:
    """Call `react` with each new layer, and with none when one is removed or renamed, while `owner` lives."""
    events = viewer.layers.events
    listen(owner, events.inserted, lambda event: react(event.value))
    for event in (events.removed, events.renamed):
        listen(owner, event, lambda _: react())


def listen(owner: QObject, emitter: Any, callback: Callable[[Any], object]) -> None:
    """Connect to one of napari's events for as long as a Qt object lives."""
    callbacks = [callback]
    emitter.connect(lambda event: [call(event) for call in callbacks])
    owner.destroyed.connect(lambda: callbacks.clear())  # By then, the emitter itself may be half collected.

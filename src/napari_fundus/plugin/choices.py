"""Menus of layers, which offer the likely one. Each kind is a set of options for `LayerChoice`."""

from collections.abc import Callable
from typing import Any, Self, TypeAlias
from weakref import WeakSet

import numpy as np
from magicgui.widgets import ComboBox
from napari import Viewer
from napari.layers import Image, Labels, Layer, Shapes
from numpy.typing import NDArray
from qtpy.QtWidgets import QComboBox

from ..core.brightness import without_alpha
from ..core.masks import MOST_LABELS, as_labels
from .binding import CORRECTED, FIELD, SAVED, TRUTH, VESSELS
from .eye_layers import CLASSES
from .outputs import role_of, source_of
from .panels import viewer_of

Test: TypeAlias = Callable[[Layer], bool]


class LayerChoice(ComboBox):
    """A menu of the layers that `fit`. The newest to pass the first of the `likely` tests that any passes is chosen.

    With `blank`, the text for no layer, the choice is optional.
    """

    def __init__(self, fit: Test, likely: tuple[Test, ...], blank: str | None, **options: Any) -> None:
        self._likely, self._seen, self.null_string = likely, WeakSet[Layer](), blank or ""
        self._leader: LayerChoice | None = None
        options |= {"choices": lambda _: [(one.name, one) for one in self._layers() if fit(one)]}
        options["nullable"] = blank is not None
        options.pop("widget_type", None)  # It makes `magic_factory` choose this class.
        super().__init__(**options)
        self.native.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.reset_choices()

    def follow(self, leader: "LayerChoice") -> Self:
        """When the leader moves to another eye, choose that eye's likely layer, or none."""

        def catch_up() -> None:
            if self.value is None or self._is_anothers(self.value):
                self.value = None
                self._seen.clear()
                self.reset_choices()

        self._leader = leader
        leader.changed.connect(catch_up)
        catch_up()
        return self

    def reset_choices(self, *_: Any) -> None:
        """Catch up with the viewer. napari calls this whenever its layers change."""
        chosen, layers = self.value, self._layers()
        likely = next((test for test in self._likely if any(map(test, layers))), lambda _: False)
        new = [one for one in layers if one not in self._seen and likely(one) and not self._is_anothers(one)]
        if not self._seen and new:
            new.sort(key=lambda one: one in viewer_of(self).layers.selection)
        self._seen = WeakSet(layers)
        with self.changed.blocked():  # A new name would make magicgui choose another layer.
            super().reset_choices()
            for layer in (chosen, *new):
                if layer in self.choices:
                    self.value = layer
        if self.value is not chosen:
            self.changed.emit(self.value)

    def _layers(self) -> list[Layer]:
        return list(viewer.layers) if hasattr(self, "_widget") and (viewer := viewer_of(self)) else []

    def _is_anothers(self, layer: Layer) -> bool:
        eye = photograph_behind(viewer_of(self), self._leader.value) if self._leader else None
        return eye is not None and photograph_behind(viewer_of(self), layer) not in (eye, None)


def photograph_behind(viewer: Viewer | None, layer: Layer | None) -> Layer | None:
    """Return the photograph that one of our layers came from, or that a user's mask was opened after."""
    while layer is not None and role_of(layer) is not None:
        layer = source_of(layer)
    layers = list(viewer.layers) if viewer else []
    earlier = layers[layers.index(layer) :: -1] if layer in layers else []
    return next(filter(_is_photograph, earlier), None)


def required(layer: Layer | None, label: str) -> Layer:
    if layer is None:
        raise ValueError(f"No layer is chosen as {label}: open or make one, and choose it.")
    return layer


def photograph_menu(or_corrected: bool = False, blank: str | None = None) -> dict[str, Any]:
    def fit(layer: Layer) -> bool:
        return isinstance(layer, Image) and role_of(layer) in (None, CORRECTED if or_corrected else None)

    corrected = " Or Preprocess's corrected layer, which is only clustered." if or_corrected else ""
    return _menu("Image", f"A photograph of the retina.{corrected}", fit, blank, _is_photograph)


def visit_menu(label: str, tooltip: str) -> dict[str, Any]:
    """Return a menu of photographs that makes no choice of its own."""
    return _menu(label, tooltip, _is_photograph, "choose a photograph")


def vessels_menu(label: str, tooltip: str, *likely: Test, blank: str = "choose a layer") -> dict[str, Any]:
    def fit(layer: Layer) -> bool:
        role = role_of(layer) or VESSELS
        return isinstance(layer, Labels | Image) and role.endswith((VESSELS, TRUTH, CLASSES))

    return _menu(label, tooltip, fit, blank, *likely or (is_ours, is_truth))


def region_menu(label: str, tooltip: str, blank: str, *likely: Test) -> dict[str, Any]:
    def fit(layer: Layer) -> bool:
        is_drawn = isinstance(layer, Shapes) and role_of(layer) is None
        return is_drawn or role_of(layer) == FIELD or _is_users_mask(layer)

    return _menu(label, tooltip, fit, blank, *likely)


def truth_menu(blank: str) -> dict[str, Any]:
    return vessels_menu("Truth", "The true vessels: labels, or white on black.", is_truth, blank=blank)


def field_menu(*likely: Test) -> dict[str, Any]:
    return region_menu("Field of view", "The region to look in, painted or drawn.", "automatic", *likely)


def _menu(label: str, tooltip: str, fit: Test, blank: str | None, *likely: Test) -> dict[str, Any]:
    return dict(widget_type=LayerChoice, label=label, tooltip=tooltip, fit=fit, blank=blank, likely=likely)  # noqa: C408


def is_ours(layer: Layer) -> bool:
    return role_of(layer) in (VESSELS, SAVED, CLASSES)


def is_truth(layer: Layer) -> bool:
    """Tell vessels from a field of view, which fills much of its frame."""
    if not _is_users_mask(layer):
        return role_of(layer) == TRUTH
    glimpse = _glimpse(layer)
    if isinstance(layer, Labels):
        return glimpse.size > 0 and 0 < np.mean(as_labels(glimpse) != 0) < 0.35
    return glimpse.size > 0 and 0 < np.mean(glimpse > glimpse.max() / 2) < 0.35


def _is_photograph(layer: Layer) -> bool:
    return isinstance(layer, Image) and role_of(layer) is None and not _is_users_mask(layer)


def _is_users_mask(layer: Layer) -> bool:
    if role_of(layer) is not None or not isinstance(layer, Image | Labels):
        return False
    return isinstance(layer, Labels) or 0 < len(np.unique(_glimpse(layer))) <= MOST_LABELS


def _glimpse(layer: Layer) -> NDArray[Any]:
    """Return a few of a layer's pixels, or none if they would have to be loaded."""
    if not isinstance(layer.data, np.ndarray):
        return np.empty(0)
    picture = layer.data[(0,) * (layer.ndim - 2)]
    step = 1 + max(picture.shape) // 64
    return without_alpha(picture[::step, ::step])

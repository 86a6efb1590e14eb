"""Controls for the settings, made from their declarations."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from magicgui.widgets import ComboBox, FileEdit, FloatSpinBox, Slider, SpinBox
from magicgui.widgets.bases import ValueWidget
from qtpy.QtGui import QIcon
from superqt import QCollapsible

from ..segmentation.settings import RULES, Settings
from .panel import Panel, form

LABELS = {"optimizer": "Optimiser", "min_speck": "Least speck", "threshold_shift": "Threshold shift"}


class SettingsForm:
    """The `shown` settings' controls, and a `fold` that hides those of the `folded` ones and a settings file."""

    def __init__(
        self, panel: Panel, shown: Sequence[str], folded: Sequence[str], start: Settings | None = None
    ) -> None:
        self.controls = {name: _control(name) for name in (*shown, *folded)}
        self.shown = [self.controls[name] for name in shown]
        self.file = FileEdit(label="Settings file", filter="*.json", tooltip="Take the settings from a file.")
        self.file.choose_btn.text = "…"
        self.file.changed.connect(lambda path: panel.attempt(lambda: self._load(path)))
        self._hidden = form(self.file, *(self.controls[name] for name in folded if name not in shown))
        self.fold = QCollapsible(
            "▸ More settings", expandedIcon=QIcon(), collapsedIcon=QIcon()
        )  # Its own ignore the theme.
        self.fold.toggled.connect(
            lambda open: self.fold.setText("▾ Fewer settings" if open else "▸ More settings")
        )
        self.fold.setToolTip("Show or hide the other settings.")
        self.fold.toggleButton().setToolTip(self.fold.toolTip())
        self.fold.setDuration(0)
        self.fold.layout().setContentsMargins(0, 0, 0, 0)
        self.fold.addWidget(self._hidden.native)
        self.set(start or Settings())

    def get(self) -> Settings:
        if str(self.file.value) != "." and self._loaded != self.file.value:
            self.set(
                Settings.load(str(self.file.value))
            )  # It failed before: the user must not think it is in use.
        # A control that the user has left alone may show its value rounded.
        changed = {
            name: one.value for name, one in self.controls.items() if one.value != self._as_shown[name]
        }
        if changed.get("field_diameter") == 0:
            changed["field_diameter"] = None
        return replace(self._base, **changed)

    def set(self, settings: Settings) -> None:
        self._base, self._loaded = settings, self.file.value
        self._as_shown = {}
        for name, control in self.controls.items():
            with control.changed.blocked():
                control.value = getattr(settings, name) or 0
            self._as_shown[name] = control.value

    def _load(self, path: Any) -> None:
        if Path(path).is_file():  # Not while its name is being typed.
            self.set(Settings.load(path))


def _control(name: str) -> ValueWidget[Any]:
    rule = RULES[name]
    options: dict[str, Any] = {
        "name": name,
        "label": LABELS.get(name, name.replace("_", " ").capitalize()),
        "tooltip": rule.help,
    }
    if rule.choices:
        return ComboBox(choices=list(rule.choices), **options)
    if name == "threshold_shift":
        slider = Slider(min=int(rule.low), max=int(rule.high), **options)
        slider.native.setToolTip(rule.help)  # For its number too.
        return slider
    if rule.whole:
        return SpinBox(value=int(rule.low), min=int(rule.low), max=int(rule.high), step=1, **options)
    optional = getattr(Settings(), name) is None
    number = FloatSpinBox(value=rule.low, min=0 if optional else rule.low, max=rule.high, step=0.5, **options)
    number.native.setSpecialValueText("automatic" if optional else "")
    return number

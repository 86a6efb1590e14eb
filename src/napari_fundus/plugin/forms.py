"""Controls for paths, and for the settings, which are made from their declarations."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from magicgui.types import FileDialogMode
from magicgui.widgets import (
    ComboBox,
    Container,
    FileEdit,
    FloatSpinBox,
    LineEdit,
    PushButton,
    Slider,
    SpinBox,
    Widget,
)
from magicgui.widgets.bases import ValueWidget
from napari.settings import get_settings
from qtpy.QtCore import QEvent, QObject, QSettings, QUrl
from qtpy.QtGui import QDropEvent
from qtpy.QtWidgets import QFileDialog

from ..core.units import RULERS
from ..vessels.settings import RULES, Settings
from .running import Runner
from .views import align_labels

LABELS = {"optimizer": "Optimiser", "min_speck": "Least speck"}


class PathBox(FileEdit):
    """A folder, or a file of some `kinds`, which may be typed, pasted in quotes or as a URL, or dropped."""

    def __init__(self, label: str, tooltip: str, hint: str = "", kinds: str | None = None) -> None:
        mode = FileDialogMode.EXISTING_FILE if kinds else FileDialogMode.EXISTING_DIRECTORY
        super().__init__(label=label, tooltip=tooltip, mode=mode, filter=kinds)
        self.choose_btn.text = "…"
        self.line_edit.native.setPlaceholderText(hint)
        self.line_edit.native.installEventFilter(_ReplaceOnDrop(self.line_edit.native))

    @property
    def path(self) -> Path | None:
        text = self.line_edit.value.strip().strip('"')
        return Path(QUrl(text).toLocalFile() if text.startswith("file:") else text) if text else None

    def required(self) -> Path:
        if self.path is None:
            raise ValueError(f"No folder is given as {self.label}: choose one.")
        return self.path


class _ReplaceOnDrop(QObject):
    def eventFilter(self, box: Any, event: QEvent | None) -> bool:  # noqa: N802
        if isinstance(event, QDropEvent) and (dropped := event.mimeData()) and dropped.hasUrls():
            if event.type() == QEvent.Type.Drop:
                box.setText(dropped.urls()[0].toLocalFile())
            event.acceptProposedAction()
            return True
        return False


class SettingsForm(Container[Widget]):
    """The `shown` settings' controls, and a button that unfolds a settings file and the `folded` ones."""

    def __init__(
        self,
        runner: Runner,
        shown: Sequence[str],
        folded: Sequence[str],
        start: Settings | None = None,
        more: Sequence[Widget] = (),
    ) -> None:
        controls = {name: _control(name) for name in (*shown, *folded)}
        file = PathBox("Settings file", "Take the settings from a file.", kinds="*.json")
        button = PushButton(tooltip="Show or hide the other settings.")
        hidden = [file, *(control for name, control in controls.items() if name not in shown), *more]
        super().__init__(widgets=[*(controls[name] for name in shown), button, *hidden])
        self.controls, self.file, self.more = controls, file, button
        self._hidden, self._is_unfolded = hidden, True
        self.margins = (0, 0, 0, 0)
        self.native.layout().setSpacing(2)
        align_labels(self)
        button.clicked.connect(self._fold)
        # Not while its name is being typed.
        file.changed.connect(lambda: runner.attempt(lambda: file.path and file.path.is_file() and self.get()))
        self._fold()
        self.set(start or Settings())

    def get(self) -> Settings:
        if self.file.path not in (None, self._loaded):
            self.set(Settings.load(self.file.required()))
        # A control that the user has left alone may show its value rounded.
        changed = {
            name: one.value for name, one in self.controls.items() if one.value != self._as_shown[name]
        }
        if changed.get("field_diameter") == 0:
            changed["field_diameter"] = None
        return replace(self._base, **changed)

    def set(self, settings: Settings) -> None:
        for name, control in self.controls.items():
            with control.changed.blocked():
                control.value = getattr(settings, name) or 0
        self._base, self._loaded = settings, self.file.path
        self._as_shown = {name: control.value for name, control in self.controls.items()}

    def _fold(self) -> None:
        self._is_unfolded = not self._is_unfolded
        self.more.text = "▾ Fewer settings" if self._is_unfolded else "▸ More settings"
        for control in self._hidden:
            control.visible = self._is_unfolded


class UnitChoice:
    """The controls for a pixel size and a ruler. `otherwise` is what holds with neither."""

    def __init__(self, otherwise: str) -> None:
        tooltip = "If you know it. Without it, a ruler or a size from the file, lengths are in pixels."
        self.pixel_size = FloatSpinBox(label="Pixel size (µm)", max=1000, step=0.001, tooltip=tooltip)
        self.pixel_size.native.setSpecialValueText(otherwise)
        choices = [("none", ""), *((f"{name}: {length:,} µm", name) for name, length in RULERS.items())]
        tooltip = "Conventional micrometres, from the disc's diameter or the fovea's distance from the disc."
        self.ruler = ComboBox(choices=choices, label="Ruler", tooltip=tooltip)

    def __iter__(self) -> Iterator[Widget]:
        return iter((self.pixel_size, self.ruler))

    def chosen(self) -> tuple[float | None, str | None]:
        return self.pixel_size.value or None, self.ruler.value or None


def remember(*controls: PathBox | LineEdit) -> None:
    """Fill boxes with what they held the last time that napari ran. It is kept beside napari's own preferences."""
    if not (preferences := get_settings().config_path):
        return
    store = QSettings(str(Path(preferences).with_name("napari-fundus.ini")), QSettings.Format.IniFormat)
    for control in controls:
        box = control.line_edit if isinstance(control, PathBox) else control
        box.value = str(store.value(control.label, box.value))
        box.native.textChanged.connect(partial(store.setValue, control.label))


def ask_where_to_save(widget: Widget, name: str, kinds: str) -> Path | None:
    path, _ = QFileDialog.getSaveFileName(widget.native, "Save", name, kinds)
    return Path(path) if path else None


def _control(name: str) -> ValueWidget[Any]:
    rule, label = RULES[name], LABELS.get(name, name.replace("_", " ").capitalize())
    options: dict[str, Any] = {"name": name, "label": label, "tooltip": rule.help}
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

"""What all the widgets share: a form, a run button with progress and Cancel, and a line for the outcome."""

import time
from collections.abc import Callable, Sequence
from datetime import timedelta
from pathlib import Path
from typing import Any, TypeVar

from magicgui.widgets import Container, PushButton, Widget
from napari import Viewer
from napari.layers import Layer
from napari.utils.notifications import show_error
from qtpy.QtCore import Qt
from qtpy.QtWidgets import QFileDialog, QLabel, QProgressBar, QSizePolicy, QVBoxLayout, QWidget

from ..files.writing import explain
from ..progress import Progress
from .background import Background, Task

Result = TypeVar("Result")
WIDTH, LABEL_WIDTH = 320, 104


class Panel(Container[Widget]):
    """The base of every widget. A subclass lays out its controls, and gives `run`."""

    def __init__(self, viewer: Viewer, verb: str, tooltip: str) -> None:
        super().__init__(labels=False)
        # napari hands plugins a proxy, whose layers are new objects at every look, so none can be recognised.
        self.viewer: Viewer = getattr(viewer, "__wrapped__", viewer)
        self.run_button = self.button(verb, tooltip, self.run)
        self.cancel_button = self.button("Cancel", "Stop the work.", self.cancel)
        self.cancel_button.enabled = False
        self.outcome = text_line()
        self._bar = QProgressBar()
        self._bar.hide()
        self._background = Background(self.native, self._show_progress)
        self._started, self._was_open = 0.0, False
        self.native.setMinimumWidth(WIDTH)

    @property
    def busy(self) -> bool:
        return self._background.task is not None

    @property
    def is_open(self) -> bool:
        """Whether the widget is in a window. napari keeps a closed one alive, without a parent."""
        try:
            return self.native.parent() is not None or bool(self.native.isVisible())
        except RuntimeError:  # Qt has deleted it.
            return False

    def run(self) -> None:
        raise NotImplementedError

    def reset_choices(self, *_: Any) -> None:
        """Ignore napari's call, which would make every control report a change. Menus of layers keep up themselves."""

    def cancel(self) -> None:
        self._background.cancel()

    def lay_out(self, above: Sequence[Widget | QWidget], below: Sequence[Widget | QWidget] = ()) -> None:
        """Put the controls above the run button, and the results below it."""
        parts = [*above, row(self.run_button, self.cancel_button), self._bar, self.outcome, *below]
        self.extend(_wrapped(part) if isinstance(part, QWidget) else part for part in parts)
        self.native.layout().setSpacing(2)
        self.native.layout().addStretch()

    def button(self, text: str, tooltip: str, action: Callable[[], object]) -> PushButton:
        button = PushButton(text=text, tooltip=tooltip)
        button.clicked.connect(lambda: self.attempt(action))
        return button

    def attempt(self, action: Callable[[], object]) -> None:
        """Do something for the user. Bad input becomes a notification."""
        try:
            action()
        except (ValueError, OSError) as error:
            self.outcome.setText(explain(error))
            show_error(explain(error))

    def start(
        self, work: Callable[[Progress], Result], then: Callable[[Result], object], needs: Layer | None = None
    ) -> None:
        """Do `work` in the background, and pass its result to `then`, if the layer that it `needs` is still open."""
        if self.busy:
            return

        def deliver(task: Task) -> None:
            self._show_busy(False)
            if task.cancelled:
                self.outcome.setText("Cancelled.")
            elif needs is not None and needs not in self.viewer.layers:
                self.outcome.setText(f"{needs.name} was deleted, so the result was dropped.")
            else:
                self.attempt(lambda: then(task.future.result()))

        self._started, self._was_open = time.perf_counter(), self.is_open
        self._show_busy(True)
        self._background.start(work, deliver)

    def elapsed(self) -> float:
        """Return the seconds since the last work started."""
        return time.perf_counter() - self._started

    def ask_where_to_save(self, name: str, kinds: str) -> Path | None:
        path, _ = QFileDialog.getSaveFileName(self.native, "Save", name, kinds)
        return Path(path) if path else None

    def _show_busy(self, busy: bool) -> None:
        self.run_button.enabled, self.cancel_button.enabled = not busy, busy
        self._bar.reset()
        self._bar.hide()

    def _show_progress(self, task: Task) -> None:
        if self._was_open and not self.is_open:
            self.cancel()
        if self.elapsed() > 0.2:  # Quick work would only make the bar flash.
            done, total = task.steps
            left = (
                f", {timedelta(seconds=round(self.elapsed() * (total - done) / done))} left" if done else ""
            )
            self._bar.setRange(0, total if done else 0)
            self._bar.setValue(done)
            self._bar.setFormat(f"%v of %m{left}")
            self._bar.show()


def _wrapped(part: QWidget) -> Container[Widget]:
    """Return a magicgui widget that holds one of Qt's."""
    holder = form()
    holder.native.layout().addWidget(part)
    return holder


def form(*controls: Widget) -> Container[Widget]:
    """Return controls in a column, with their labels."""
    labelled: Container[Widget] = Container(widgets=controls)
    labelled.margins = (0, 0, 0, 0)
    for label in labelled.native.findChildren(QLabel):
        if label.text() in {control.label for control in controls}:
            label.setFixedWidth(LABEL_WIDTH)
    return labelled


def row(*controls: Widget) -> Container[Widget]:
    line: Container[Widget] = Container(widgets=controls, layout="horizontal", labels=False)
    line.margins = (0, 0, 0, 0)
    return line


def column(*parts: QWidget) -> QWidget:
    page = QWidget()
    layout = QVBoxLayout(page)
    layout.setContentsMargins(0, 4, 0, 0)
    for part in parts:
        layout.addWidget(part)
    layout.addStretch()
    return page


def text_line(text: str = "", rich: bool = False) -> Any:
    """Return a label that wraps, and can be copied from. Users' text goes only into plain ones."""
    label = QLabel(text)
    label.setWordWrap(True)
    label.setTextFormat(Qt.TextFormat.RichText if rich else Qt.TextFormat.PlainText)
    label.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
    policy = QSizePolicy(
        QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred
    )  # A long path widens nothing.
    policy.setHeightForWidth(True)
    label.setSizePolicy(policy)
    return label

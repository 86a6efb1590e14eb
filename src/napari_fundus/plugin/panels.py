"""What makes a magicgui container or function one of our widgets."""

from collections.abc import Callable, Coroutine, Iterable
from dataclasses import dataclass
from functools import wraps
from inspect import Parameter, Signature, signature, unwrap
from typing import Any, TypeAlias, TypeVar

from magicgui.type_map import get_widget_class
from magicgui.widgets import Container, FunctionGui, PushButton, Widget
from napari import Viewer
from napari.layers import Layer
from qtpy.QtCore import QObject, QTimer
from qtpy.QtWidgets import QWidget

from ..core.steps import run_now
from ..vessels.settings import RULES
from .running import Runner
from .views import align_labels, column, row

Result = TypeVar("Result")
Parts: TypeAlias = Iterable[Widget | QWidget]
WIDTH = 320
CHANGES = {"set_data", "paint", "data", "scale", "translate", "units"}  # A layer's events.
SETTLE = 120  # Milliseconds without an edit, before figures are worked out again.


def unwrapped(viewer: Any) -> Viewer:
    """Return the viewer behind napari's proxy, whose layers are new objects at every look."""
    return getattr(viewer, "__wrapped__", viewer)


def viewer_of(widget: Widget) -> Viewer:
    """Return the viewer that a widget is docked in, or else the current one, as napari tells magicgui."""
    return unwrapped(get_widget_class(annotation=Viewer)[1]["bind"](widget))


def lay_out(
    widget: Container[Any], runner: Runner, above: Parts = (), below: Parts = (), has_button: bool = True
) -> None:
    """Put more controls under a widget's own, then its button, then its results."""
    buttons = [row(runner.main_button, runner.cancel_button)] if has_button else []
    progress = runner.progress(with_cancel=not has_button)
    column(widget.native.layout(), (*above, *buttons, progress, runner.outcome, *below))
    align_labels(widget)
    widget.native.setMinimumWidth(WIDTH)
    widget.native_parent_changed.connect(lambda parent: runner.cancel() if parent is None else None)


class Panel(Container[Widget]):
    """The base of the widgets that do more than call one function. A subclass gives `run`."""

    def __init__(self, viewer: Viewer, verb: str, tooltip: str) -> None:
        super().__init__()
        self.viewer, self.call_button = unwrapped(viewer), PushButton(text=verb, tooltip=tooltip)
        self.runner = Runner(self.call_button, self.run)

    def run(self) -> object:
        raise NotImplementedError


def widget_function(action: Callable[..., Coroutine[Any, Any, Result]]) -> Callable[..., Result]:
    """Make a plain function of an action, for `magic_factory` and the console."""

    @wraps(action)
    def function(*args: Any, viewer: Viewer, **kwargs: Any) -> Result:
        return run_now(action(*args, viewer=unwrapped(viewer), **_given(kwargs)))

    # magicgui takes no **changes, so each setting becomes a keyword. With no return type, napari adds no layer.
    parameters = dict(signature(action).parameters)
    if parameters.pop("changes", None):
        parameters |= {name: Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in RULES}
    function.__signature__ = Signature(list(parameters.values()))  # type: ignore[attr-defined]
    return function


def _given(arguments: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None or name not in RULES}


def run_in_background(widget: FunctionGui[..., Any], tooltip: str) -> Runner:
    """Have the button of a `widget_function` run it in the background. The runner becomes `widget.runner`."""

    async def call() -> None:
        arguments = _given({one.name: one.value for one in widget}) | {"viewer": viewer_of(widget)}
        widget.called.emit(await action(**arguments))

    action, button = unwrap(widget), widget.call_button
    assert button is not None
    widget.remove(button)
    button.tooltip = tooltip
    widget.runner = runner = Runner(button, call)
    return runner


def listen(owner: QObject, emitter: Any, callback: Callable[[Any], object]) -> None:
    """Connect to one of napari's events for as long as a Qt object lives."""
    listener = _Listener(callback)
    emitter.connect(lambda event: listener.hear(event))  # napari would not keep a method's object alive.
    owner.destroyed.connect(listener.stop)  # By then, the emitter itself may be half collected.


@dataclass(eq=False)
class _Listener:
    """A callback that can be dropped. Qt skips a method whose object has been collected, but crashes on a lambda."""

    callback: Callable[[Any], object] | None

    def hear(self, event: Any) -> None:
        if self.callback is not None:
            self.callback(event)

    def stop(self) -> None:
        self.callback = None


class Watch:
    """Keeps figures true to their layers: it `redo`es them after a change, and `clear`s them when a layer goes."""

    def __init__(
        self, widget: Widget, runner: Runner, redo: Callable[[], object], clear: Callable[[], object]
    ) -> None:
        self._native, self._runner, self._redo, self._clear = widget.native, runner, redo, clear
        self._timer = QTimer(self._native)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._catch_up)
        self._layers: list[Layer] = []
        self._heard: set[object] = set()

    def start(self, viewer: Viewer, *layers: Layer | None) -> None:
        self._layers = [layer for layer in layers if layer is not None]
        if not self._heard:
            listen(self._native, viewer.layers.events.removed, self._on_removed)
        for layer in self._layers:
            if layer.unique_id not in self._heard:
                self._heard.add(layer.unique_id)
                for name in CHANGES.intersection(layer.events.emitters):
                    listen(self._native, layer.events[name], self._on_change)

    def _on_change(self, event: Any) -> None:
        if event.source in self._layers and self._native.parent() is not None:
            self._timer.start(SETTLE)

    def _on_removed(self, event: Any) -> None:
        if event.value in self._layers:
            self._layers = []
            self._runner.say("")
            self._clear()

    def _catch_up(self) -> None:
        if self._runner.busy:
            self._timer.start(SETTLE)
        elif self._layers:
            self._runner.attempt(self._redo)

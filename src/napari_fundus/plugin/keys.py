"""Keys that work wherever the focus is in napari's window, for as long as their widget is on show."""

from collections.abc import Callable, Mapping

from qtpy.QtCore import QEvent, QObject, Qt, QTimer
from qtpy.QtGui import QKeyEvent, QKeySequence
from qtpy.QtWidgets import QAbstractSpinBox, QApplication, QLineEdit, QPlainTextEdit, QTextEdit, QWidget

TYPED_IN = QLineEdit, QTextEdit, QPlainTextEdit, QAbstractSpinBox
LOOK_EVERY = 150  # Milliseconds. Qt sends no event to a dock when another tab covers it.


class Keys(QObject):
    """Calls the action of a key, unless text is being typed, and calls `on_hidden` when its owner goes out of sight."""

    def __init__(
        self, owner: QWidget, actions: Mapping[str, Callable[[], object]], on_hidden: Callable[[], object]
    ) -> None:
        super().__init__(owner)
        self._owner, self.actions, self._on_hidden, self._was_on_show = owner, dict(actions), on_hidden, False
        self.shown_with: QWidget | None = owner
        timer = QTimer(self)
        timer.timeout.connect(self._look)
        timer.start(LOOK_EVERY)
        owner.installEventFilter(self)
        if isinstance(application := QApplication.instance(), QApplication):
            application.focusChanged.connect(self._follow_the_focus)

    def is_on_show(self) -> bool:
        return self.shown_with is not None and not self.shown_with.visibleRegion().isEmpty()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        if event and event.type() == QEvent.Type.Show and watched is self._owner:
            self._watch_the_window()
        if not isinstance(event, QKeyEvent) or event.type() == QEvent.Type.KeyRelease:
            return False
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier or isinstance(watched, TYPED_IN):
            return False
        action = self.actions.get(QKeySequence(event.key()).toString())
        if action is None or not (
            isinstance(watched, QWidget) and self._is_beside(watched) and self.is_on_show()
        ):
            return False
        # Accepting the override keeps napari's own shortcut from firing. A held key must not accept eye after eye.
        event.accept()
        if event.type() == QEvent.Type.KeyPress and not event.isAutoRepeat():
            action()
        return True

    def _is_beside(self, widget: QWidget) -> bool:
        """Tell whether a widget is in the owner's window, or in the one that its floating dock came from."""
        window = self._owner.window()
        return window is not None and widget.window() in (window, window.parent())

    def _watch_the_window(self) -> None:
        # A filter on the whole application would slow every event. These are the widgets that can be sent a key.
        if window := self._owner.window():
            for widget in (window, *window.findChildren(QWidget)):
                if widget is window or widget.focusPolicy() != Qt.FocusPolicy.NoFocus:
                    widget.installEventFilter(self)

    def _follow_the_focus(self, _: QWidget | None, focused: QWidget | None) -> None:
        if focused is not None:
            focused.installEventFilter(self)

    def _look(self) -> None:
        was_on_show, self._was_on_show = self._was_on_show, self.is_on_show()
        if was_on_show and not self._was_on_show:
            self._on_hidden()

"""A widget's action is a coroutine, which awaits its slow parts in one of napari's workers."""

import time
from collections.abc import Callable, Coroutine
from concurrent.futures import CancelledError, Future
from contextvars import Context
from datetime import timedelta
from typing import Any, cast

from magicgui.widgets import PushButton
from napari.qt.threading import create_worker
from napari.utils.notifications import show_error
from qtpy.QtCore import QTimer
from qtpy.QtWidgets import QHBoxLayout, QProgressBar, QWidget

from ..core.errors import explain
from ..core.progress import CANCEL_CHECK
from ..core.steps import outcome_of
from .views import row, text_line


class Runner:
    """Runs one action at a time. It has a `main_button`, a `cancel_button`, a progress bar and the `outcome`."""

    def __init__(self, button: PushButton, action: Callable[[], object]) -> None:
        self.outcome, self.main_button, self._bar = text_line(), button, QProgressBar()
        self.cancel_button = PushButton(text="Cancel", tooltip="Stop the work.", enabled=False)
        self._progress: QWidget = self._bar
        self._waiting: Callable[[], object] | None = None
        self._is_quiet = False
        self._worker: Any = None
        self._steps, self._started, self._is_gone = (0, 0), 0.0, False
        self._timer = QTimer(self._bar)
        self._timer.timeout.connect(self._show_progress)
        self._bar.hide()
        # Qt may call this after the garbage collector has been. It then skips a method, but crashes on a lambda.
        self._bar.destroyed.connect(self._abandon)
        self.cancel_button.clicked.connect(self.cancel)
        button.clicked.disconnect()
        button.clicked.connect(lambda: self.attempt(action))

    @property
    def busy(self) -> bool:
        return self._worker is not None

    @property
    def elapsed(self) -> float:
        """The seconds since the action that is running started, or 0 if none is."""
        return time.perf_counter() - self._started if self._started else 0

    def progress(self, with_cancel: bool) -> QWidget:
        """Return what shows only during long work: the bar, and Cancel if that has no other place."""
        if with_cancel:
            self._progress = row(self.cancel_button)
            cast("QHBoxLayout", self._progress.layout()).insertWidget(0, self._bar, 1)
            self._bar.show()
            self._progress.hide()
        return self._progress

    def say(self, text: str) -> None:
        self.outcome.setText(text)

    def button(self, text: str, tooltip: str, action: Callable[[], object]) -> PushButton:
        button = PushButton(text=text, tooltip=tooltip)
        button.clicked.connect(lambda: self.attempt(action))
        return button

    def on_row(self, action: Callable[[int], object]) -> Callable[[int], None]:
        return lambda number: self.attempt(lambda: action(number))

    def attempt(self, action: Callable[[], object], queue: bool = False, quietly: bool = False) -> None:
        """Do something for the user. Bad input becomes a notification.

        While a coroutine runs, another is dropped. It waits its turn instead if it is to `queue`, or if the one that
        runs was started `quietly`, without the user's asking.
        """
        try:
            if isinstance(steps := action(), Coroutine) and self.busy:
                steps.close()
                self._waiting = action if queue or self._is_quiet else self._waiting
            elif isinstance(steps, Coroutine):
                self._started, self._is_quiet = time.perf_counter(), quietly
                self._resume(steps, None)
        except (ValueError, OSError) as error:
            self.say(explain(error))
            show_error(explain(error))

    def cancel(self) -> None:
        if self._worker is not None:
            self._worker.quit()

    def _abandon(self) -> None:
        self._is_gone = True
        self.cancel()

    def _resume(self, steps: Coroutine[Any, Any, object], outcome: Future[Any] | None) -> None:
        try:
            work = steps.send(outcome)
        except StopIteration:
            self._started = 0
            return

        def check() -> None:
            if worker.abort_requested:
                raise CancelledError

        def report(done: int, total: int) -> None:
            check()
            self._steps = done, total

        def run() -> None:
            CANCEL_CHECK.set(check)
            outcomes.append(outcome_of(work, report))

        def go_on() -> None:
            self._worker = None
            if self._is_gone:
                return
            self._show_busy(False)
            if worker.abort_requested:
                self.say("Cancelled.")
            else:
                self.attempt(lambda: self._resume(steps, outcomes.pop()))
            if not self.busy and (waiting := self._waiting):
                self._waiting = None
                self.attempt(waiting)

        outcomes: list[Future[Any]] = []
        worker = create_worker(lambda: Context().run(run), _start_thread=False)
        self._worker = worker
        worker.finished.connect(go_on)
        self._show_busy(True)
        worker.start()

    def _show_busy(self, busy: bool) -> None:
        self.main_button.enabled, self.cancel_button.enabled, self._steps = not busy, busy, (0, 0)
        self._progress.hide()
        self._timer.stop()
        if busy:
            self._timer.start(200)  # Quicker work would only make the bar flash.

    def _show_progress(self) -> None:
        done, total = self._steps
        left = f", {timedelta(seconds=round(self.elapsed * (total - done) / done))} left" if done else ""
        self._bar.setRange(0, total if done else 0)
        self._bar.setValue(done)
        self._bar.setFormat(f"%v of %m{left}")
        self._progress.show()

"""Work off the main thread.

The thread touches nothing of Qt's: a timer on the main thread looks in on it. So a widget or a viewer that
closes midway leaves nothing dangling, and a warning in the work cannot loop through napari's relay.
"""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError, Future
from typing import Any

from qtpy.QtCore import QObject, QTimer

from ..progress import Progress

LOOK_EVERY = 5  # Milliseconds.


class Task:
    """One piece of work, on a thread of its own."""

    def __init__(self, work: Callable[[Progress], Any]) -> None:
        self.future: Future[Any] = Future()
        self.steps, self.cancelled = (0, 0), False
        threading.Thread(target=self._run, args=[work], name="napari-fundus").start()

    def _run(self, work: Callable[[Progress], Any]) -> None:
        try:
            self.future.set_result(work(self._report))
        except Exception as error:
            self.future.set_exception(error)

    def _report(self, done: int, total: int) -> None:
        if self.cancelled or not threading.main_thread().is_alive():
            raise CancelledError
        self.steps = done, total


class Background:
    """Runs one task at a time for a Qt object, and calls back on the main thread while that object lives."""

    def __init__(self, owner: QObject, on_tick: Callable[[Task], object] = lambda task: None) -> None:
        self.task: Task | None = None
        self._on_tick = on_tick
        self._on_end: Callable[[Task], object] = on_tick
        self._timer = QTimer(owner)
        self._timer.setInterval(LOOK_EVERY)
        self._timer.timeout.connect(self._look)
        owner.destroyed.connect(lambda: self.cancel())

    def start(self, work: Callable[[Progress], Any], on_end: Callable[[Task], object]) -> None:
        """Start the work, in place of any that is running."""
        self.cancel()
        self.task, self._on_end = Task(work), on_end
        self._timer.start()

    def cancel(self) -> None:
        if self.task is not None:
            self.task.cancelled = True

    def _look(self) -> None:
        if (task := self.task) is None:
            return
        self._on_tick(task)
        if task.future.done():
            self._timer.stop()
            self.task = None
            self._on_end(task)

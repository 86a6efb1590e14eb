"""How long work reports. A callback that raises an exception cancels the work."""

from collections.abc import Callable
from contextvars import ContextVar
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""Called with the steps done, and the steps in all."""


def quietly(done: int, total: int) -> None:
    """Report to nobody."""


CANCEL_CHECK = ContextVar[Callable[[], object]]("cancel check", default=lambda: None)
"""Raises if the user has cancelled this thread's work. It reaches loops that have no steps of their own to report."""


def stop_if_cancelled() -> None:
    CANCEL_CHECK.get()()

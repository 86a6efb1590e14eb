"""How long work reports. A callback that raises an exception cancels the work."""

from collections.abc import Callable
from typing import TypeAlias

Progress: TypeAlias = Callable[[int, int], object]
"""Called with the steps done, and the steps in all."""


def quietly(done: int, total: int) -> None:
    """Report to nobody."""

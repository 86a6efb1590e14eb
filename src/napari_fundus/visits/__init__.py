"""Two photographs of one eye: how they lie on each other, and what has changed."""

from .changes import CHANGES
from .visits import Visits, align

__all__ = ["CHANGES", "Visits", "align"]

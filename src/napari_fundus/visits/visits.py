"""Two visits of one eye, aligned."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from ..core.photographs import PhotographLike
from ..core.types import Pixels, Points
from ..eye import Eye, analyze
from ..geometry.curves import Curves
from ..measures.measuring import blanks_in_words
from ..vessels.results import Segmentation
from .alignment import find_warp
from .changes import CHANGES, stretches_of, summary_of
from .matching import Matches
from .warps import Warp

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Visits:
    """Two eyes that are one. The `warp` takes the second's pixels to the first's."""

    first: Eye
    second: Eye
    warp: Warp

    def to_first(self, points: ArrayLike) -> Points:
        """Return where (row, column) points of the second photograph, as (N, 2), lie in the first."""
        if np.shape(points)[-1:] != (2,):
            raise ValueError(
                f"The points have the shape {np.shape(points)}: give (row, column) pairs, as (N, 2)."
            )
        return self.warp(points)

    def second_on_first(self) -> Pixels:
        """Return the second photograph in the first's frame. It is black where it shows nothing."""
        back = self.warp.inverse(self.second.vasculature.courses.curves.points)
        return back.pull(self.second.image, self.first.fov.shape)

    @cached_property
    def changes(self) -> Mapping[str, Any]:
        """Each change, its standard error, and a `note` of why any is blank. 0.05 is 5% more in the second."""
        figures, reasons = summary_of(self._matches)
        return MappingProxyType({**figures, "note": blanks_in_words(reasons)})

    @cached_property
    def stretches(self) -> "DataFrame":
        """A row for each stretch of vessel that both show: its class, change in width, and place in the first."""
        import pandas as pd

        return pd.DataFrame(self._stretches[1])

    @property
    def centrelines(self) -> Curves:
        """The stretches, in the first photograph's pixels."""
        return self._stretches[0]

    def describe(self) -> str:
        """Return the changes in words, each with its standard error."""
        known = (name for name in CHANGES if np.isfinite(self.changes[name]))
        lines = [
            f"{name.replace('_', ' ').capitalize()} {self.changes[name]:+.1%} ± {self.changes[name + '_se']:.1%}."
            for name in known
        ]
        return " ".join([*lines, self.changes["note"]]).strip()

    def __repr__(self) -> str:
        return f"Visits({self.describe()})"

    @cached_property
    def _matches(self) -> Matches:
        return Matches.of(self.first, self.second, self.warp)

    @cached_property
    def _stretches(self) -> tuple[Curves, dict[str, Any]]:
        return stretches_of(self._matches)


def align(first: Eye | Segmentation | PhotographLike, second: Eye | Segmentation | PhotographLike) -> Visits:
    """Lay two photographs of one eye on each other, by their vessels. Light, camera and resolution may differ.

    Parameters
    ----------
    first, second
        Eyes, with any edits; or photographs, which are analysed with the default settings.

    Raises
    ------
    ValueError
        If they are not one eye.
    """
    first, second = _as_eye(first), _as_eye(second)
    return Visits(first, second, find_warp(first, second))


def _as_eye(given: Eye | Segmentation | PhotographLike) -> Eye:
    if isinstance(given, Eye | Segmentation):
        return (given if isinstance(given, Eye) else Eye.of(given)).completed()
    return analyze(given)

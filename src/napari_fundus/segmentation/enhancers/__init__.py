"""Enhancers turn a canvas into one number per pixel, high on vessels."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from ..arrays import Plane
from ..canvas import Canvas
from . import bottomhat, network, ridge

if TYPE_CHECKING:
    from ..settings import Settings


def _as_it_is(response: Plane, canvas: Canvas, settings: "Settings") -> Plane:
    return response


@dataclass(frozen=True)
class Enhancer:
    """One method.

    Attributes
    ----------
    respond
        The filter.
    diameters
        The least and greatest width of field that it works at. Other photographs are resampled.
    correct
        Brings the response to 0..1, if it is not there already.
    tunable
        Settings of its own that calibration may search.
    unmeasurable
        Why its masks must not be measured, if they must not.
    """

    respond: Callable[[Canvas, "Settings"], Plane]
    diameters: tuple[float, float]
    correct: Callable[[Plane, Canvas, "Settings"], Plane] = _as_it_is
    tunable: tuple[str, ...] = ()
    unmeasurable: str = ""


ENHANCERS = {
    "network": Enhancer(network.respond, (832, 1320)),
    "ridge": Enhancer(
        ridge.respond,
        (800, 1150),
        ridge.correct,
        unmeasurable="ridge marks a nearly fixed share of the pixels as vessel",
    ),
    "bottomhat": Enhancer(
        bottomhat.respond,
        (0, 1080),
        bottomhat.correct,
        tunable=("radius", "denoise", "clip"),
        unmeasurable="bottomhat marks a fixed share of the pixels as vessel",
    ),
}

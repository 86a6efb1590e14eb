"""Enhancers turn a canvas into one number per pixel, high on vessels."""

from collections.abc import Callable
from dataclasses import dataclass

from ...core.types import Plane
from ...networks import VESSELS
from ...networks.runtime import Network
from . import bottomhat, network, ridge


@dataclass(frozen=True)
class Enhancer:
    """One method.

    Attributes
    ----------
    enhance
        Takes a canvas, and its `settings` by name. Returns its filter's response, and that brought to 0..1.
    diameters
        The least and greatest width of field that it works at. Other photographs are resampled.
    settings
        The settings of its own, which calibration searches too.
    trial_diameter
        A smaller field, at which those settings do much the same. Calibration tries them there.
    network
        The network that it runs, if any.
    unmeasurable
        Why its masks must not be measured, if they must not.
    """

    enhance: Callable[..., tuple[Plane, Plane]]
    diameters: tuple[float, float]
    settings: tuple[str, ...] = ()
    trial_diameter: float | None = None
    network: Network | None = None
    unmeasurable: str = ""


ENHANCERS = {
    "network": Enhancer(network.enhance, (832, 1320), network=VESSELS),
    "ridge": Enhancer(
        ridge.enhance, (800, 1150), unmeasurable="ridge marks a nearly fixed share of the pixels as vessel"
    ),
    "bottomhat": Enhancer(
        bottomhat.enhance,
        (0, 1080),
        settings=("radius", "denoise", "clip"),
        trial_diameter=600,
        unmeasurable="bottomhat marks a fixed share of the pixels as vessel",
    ),
}

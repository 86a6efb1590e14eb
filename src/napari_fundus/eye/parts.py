"""The parts of an eye: who made each, what it depends on, and how it is checked and found."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from .. import networks
from ..anatomy.disc import Disc, as_disc
from ..anatomy.sight import Sight
from ..core.checks import as_point
from ..core.masks import MaskLike, as_mask, as_region
from ..core.photographs import Side
from ..core.types import Mask, Point, Points, Shape
from ..networks.runtime import Network
from ..vessels.enhancers import ENHANCERS
from ..vessels.settings import Settings


@dataclass(frozen=True)
class Maker:
    """Who made a part: "user", "file", or a method or network of ours, with the fingerprint of any weights."""

    name: str
    fingerprint: str | None = None

    @classmethod
    def of(cls, network: Network) -> "Maker":
        return cls(network.name, network.fingerprint)


USER, FILE = Maker("user"), Maker("file")
FROM_CLASSES = Maker("arteries and veins")  # Of vessels that have followed the user's edit of those.


@dataclass(frozen=True, eq=False)
class Part:
    """One thing that is known of an eye. Its value is None if it cannot be seen."""

    value: Any
    maker: Maker


class Edits(TypedDict, total=False):
    """The parts that a user can give. None says that a landmark cannot be seen.

    `excluded` are points on vessels that CRAE and CRVE must leave out.
    """

    fov: MaskLike
    vessels: MaskLike
    arteries: MaskLike
    veins: MaskLike
    disc: Disc | ArrayLike | None
    fovea: Point | None
    side: Side | None
    excluded: ArrayLike


def vessels_maker(settings: Settings) -> Maker:
    network = ENHANCERS[settings.method].network
    return Maker(settings.method, network.fingerprint if network else None)


@dataclass(frozen=True)
class Kind:
    """How to `check` what a user gives for a part, and how to `find` it with a `network`, from those it depends on."""

    check: Callable[[Any, Shape], object]
    depends_on: tuple[str, ...] = ()
    network: Network | None = None
    find: Callable[[Sight, Callable[[str], Any]], object] | None = None


def _as_mask(name: str) -> Callable[[MaskLike, Shape], Mask]:
    return lambda mask, shape: as_mask(getattr(mask, name, mask), name, shape).copy()


def _as_points(points: ArrayLike, shape: Shape) -> Points:
    return np.reshape([as_point(one, shape) for one in np.reshape(points, (-1, 2))], (-1, 2))


def _as_side(side: object, shape: Shape) -> object:
    if side not in ("left", "right", None):
        raise ValueError(f"There is no side {side!r}: give 'left', 'right' or None.")
    return side


SEEN = "fov", "vessels"
# Each part comes after those that it depends on.
KINDS = {
    "fov": Kind(as_region),
    "vessels": Kind(_as_mask("vessels")),
    "disc": Kind(as_disc, SEEN, networks.DISC, lambda sight, _: sight.landmarks.disc),
    "fovea": Kind(
        lambda point, shape: None if point is None else as_point(point, shape),
        SEEN,
        networks.LANDMARKS,
        lambda sight, _: sight.landmarks.fovea,
    ),
    "side": Kind(
        _as_side,
        (*SEEN, "disc", "fovea"),
        networks.LANDMARKS,
        lambda sight, part: sight.side(part("disc"), part("fovea")),
    ),
    "arteries": Kind(
        _as_mask("arteries"),
        (*SEEN, "disc"),
        networks.CLASSES,
        lambda sight, part: sight.classes(part("disc"))[0],
    ),
    "veins": Kind(
        _as_mask("veins"),
        (*SEEN, "disc"),
        networks.CLASSES,
        lambda sight, part: sight.classes(part("disc"))[1],
    ),
    "excluded": Kind(_as_points),
}

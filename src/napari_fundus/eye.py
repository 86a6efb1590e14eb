"""An Eye: one photograph, and the parts that are known of it."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, TypedDict, Unpack, cast

import numpy as np

from .anatomy.disc import Disc, as_disc
from .core.checks import as_point
from .core.masks import MaskLike, as_mask, as_region, as_vessels
from .core.photographs import Photograph, Side
from .core.types import Mask, Pixels, Point, Shape
from .core.units import PixelSize, choose_pixel_size
from .measures.measuring import Measurements, measure
from .networks import FIELD
from .vessels.enhancers import ENHANCERS
from .vessels.pipeline import segment
from .vessels.results import Segmentation
from .vessels.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True)
class Maker:
    """Who made a part: "user", "file", or a method or network of ours, with the fingerprint of any weights."""

    name: str
    fingerprint: str | None = None


USER, FILE = Maker("user"), Maker("file")


@dataclass(frozen=True, eq=False)
class Part:
    """One thing that is known of an eye. Its value is None if it cannot be seen."""

    value: Any
    maker: Maker


class Edits(TypedDict, total=False):
    """The parts that a user can give. None says that a landmark cannot be seen."""

    fov: MaskLike
    vessels: MaskLike
    arteries: MaskLike
    veins: MaskLike
    disc: Disc | MaskLike | None
    fovea: Point | None
    side: Side | None


@dataclass(frozen=True, eq=False)
class Eye:
    """A photograph and its parts. It never changes: `edited` gives a new one.

    Attributes
    ----------
    parts
        Each part that has been looked for or given, with its maker.
    field_diameter
        The eye's size in pixels.
    segmentation
        What found the automatic vessels, unless they came from a results folder.
    pixel_size_um
        A size that the user gave, in place of the photograph's own.
    """

    photograph: Photograph = field(repr=False)
    parts: Mapping[str, Part] = field(repr=False)
    field_diameter: float
    settings: Settings
    segmentation: Segmentation | None = field(default=None, repr=False)
    pixel_size_um: float | None = None

    def __post_init__(self) -> None:
        from_file = {"side": Part(self.photograph.side, FILE)} if self.photograph.side else {}
        object.__setattr__(self, "parts", from_file | dict(self.parts))

    @classmethod
    def of(cls, result: Segmentation, pixel_size_um: float | None = None) -> "Eye":
        """Return the eye that a result of `segment` shows."""
        enhancement = result.enhancement
        parts = {
            "fov": Part(result.fov, USER if enhancement.fov_is_given else field_maker()),
            "vessels": Part(result.mask, vessels_maker(result.settings)),
        }
        return cls(result.photograph, parts, result.field_diameter, result.settings, result, pixel_size_um)

    @property
    def image(self) -> Pixels:
        return self.photograph.image

    @property
    def fov(self) -> Mask:
        return cast("Mask", self._value("fov"))

    @property
    def vessels(self) -> Mask:
        return cast("Mask", self._value("vessels"))

    @property
    def arteries(self) -> Mask | None:
        return cast("Mask | None", self._value("arteries"))

    @property
    def veins(self) -> Mask | None:
        return cast("Mask | None", self._value("veins"))

    @property
    def disc(self) -> Disc | None:
        return cast("Disc | None", self._value("disc"))

    @property
    def fovea(self) -> Point | None:
        return cast("Point | None", self._value("fovea"))

    @property
    def side(self) -> Side | None:
        return cast("Side | None", self._value("side"))

    @property
    def pixel_size(self) -> PixelSize:
        return choose_pixel_size(self.pixel_size_um, self.photograph.spacing, self.field_diameter)

    @property
    def unmeasurable(self) -> str:
        """Why its vessels must not be measured, if they must not."""
        enhancer = ENHANCERS.get(self.parts["vessels"].maker.name)
        return enhancer.unmeasurable if enhancer else ""

    @property
    def measures(self) -> Mapping[str, float | str]:
        return MappingProxyType(self._measurements.summary)

    @property
    def segments(self) -> "DataFrame":
        return self._measurements.segments

    def measured(self, region: Mask | None = None) -> Measurements:
        """Measure the vessels in the field of view, or in the part of it that lies in a region."""
        if self.unmeasurable:
            raise ValueError(
                f"Not measured, as {self.unmeasurable}: correct the mask, or use another method."
            )
        vessels = as_vessels(self.vessels, "mask", fov=self.fov)
        within = self.fov if region is None else self.fov & as_mask(region, "region", self.fov.shape)
        return measure(vessels, within, self.pixel_size.um)

    def edited(self, **edits: Unpack[Edits]) -> "Eye":
        """Return the eye with these parts as the user's.

        The automatic parts that depend on them are found again. A part of the user's is never replaced.
        """
        for name in edits.keys() - KINDS.keys():
            raise ValueError(f"An eye has no part {name!r}: the parts are {', '.join(KINDS)}.")
        shape = self.image.shape
        given = {name: Part(KINDS[name].check(value, shape), USER) for name, value in edits.items()}
        eye, changed = replace(self, parts={**self.parts, **given}), set(given)
        for name, kind in KINDS.items():
            is_automatic = name not in eye.parts or eye.parts[name].maker not in (USER, FILE)
            if kind.redo and is_automatic and changed.intersection(kind.depends_on):
                eye = kind.redo(eye)
                changed.add(name)
        return eye

    def showing(self, **values: Any) -> "Eye":
        """Return the eye as layers or files now show it: whatever differs from its own parts is an edit."""
        edits: Any = {name: one for name, one in values.items() if not np.array_equal(one, self._value(name))}
        return self.edited(**edits) if edits else self

    def _value(self, name: str) -> Any:
        return self.parts[name].value if name in self.parts else None

    @cached_property
    def _measurements(self) -> Measurements:
        return self.measured()


def field_maker() -> Maker:
    return Maker(FIELD.name, FIELD.fingerprint)


def vessels_maker(settings: Settings) -> Maker:
    network = ENHANCERS[settings.method].network
    return Maker(settings.method, network.fingerprint if network else None)


@dataclass(frozen=True)
class Kind:
    """How to `check` what a user gives for a part, and how to `redo` ours when one that it depends on changes."""

    check: Callable[[Any, Shape], object]
    depends_on: tuple[str, ...] = ()
    redo: Callable[[Eye], Eye] | None = None


def _with_new_vessels(eye: Eye) -> Eye:
    result = segment(eye.photograph, fov=eye.fov, settings=eye.settings)
    return replace(eye, parts={**eye.parts, "vessels": Eye.of(result).parts["vessels"]}, segmentation=result)


def _as_side(side: object, shape: Shape) -> object:
    if side not in ("left", "right", None):
        raise ValueError(f"There is no side {side!r}: give 'left', 'right' or None.")
    return side


# Each part comes after those that it depends on.
KINDS = {
    "fov": Kind(as_region),
    "vessels": Kind(lambda mask, shape: as_mask(mask, "vessels", shape).copy(), ("fov",), _with_new_vessels),
    "arteries": Kind(lambda mask, shape: as_mask(mask, "arteries", shape).copy()),
    "veins": Kind(lambda mask, shape: as_mask(mask, "veins", shape).copy()),
    "disc": Kind(lambda disc, shape: None if disc is None else as_disc(disc, shape)),
    "fovea": Kind(lambda point, shape: None if point is None else as_point(point, shape)),
    "side": Kind(_as_side),
}

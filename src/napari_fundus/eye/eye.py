"""An Eye: one photograph, and the parts that are known of it."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, Any, Unpack, cast

import numpy as np

from .. import networks
from ..anatomy.disc import Disc
from ..anatomy.sight import Sight
from ..anatomy.vasculature import Vasculature
from ..core.brightness import band_of
from ..core.classes import as_classes
from ..core.masks import as_mask, as_vessels
from ..core.photographs import Photograph, Side
from ..core.types import Mask, Picture, Pixels, Point, Points
from ..core.units import RULERS, PixelSize, check_pixel_size, choose_pixel_size
from ..measures.measuring import Measurements, measure_eye
from ..measures.whole_eye import WholeEye
from ..vessels.confidence import is_poor
from ..vessels.enhancers import ENHANCERS
from ..vessels.pipeline import segment
from ..vessels.results import Segmentation
from ..vessels.settings import Settings
from .parts import FILE, FROM_CLASSES, KINDS, USER, Edits, Maker, Part, vessels_maker

if TYPE_CHECKING:
    from pandas import DataFrame


@dataclass(frozen=True, eq=False, repr=False)
class Eye:
    """A photograph and its parts. It never changes: `edited` gives a new one.

    Attributes
    ----------
    parts
        Each part that has been looked for or given, with its maker.
    field_diameter, polarity
        The eye's size in pixels, and whether its vessels are "dark" or "bright".
    segmentation
        What found the automatic vessels, unless they came from a results folder.
    pixel_size_um, ruler
        A size that the user gave in place of the photograph's own, or the convention to take one from.
    is_poor
        Whether the automatic vessels are too poor to measure.
    """

    photograph: Photograph
    parts: Mapping[str, Part]
    field_diameter: float
    settings: Settings
    segmentation: Segmentation | None = None
    pixel_size_um: float | None = None
    ruler: str | None = None
    polarity: str = "dark"
    is_poor: bool = False

    def __post_init__(self) -> None:
        check_pixel_size(self.pixel_size_um, self.ruler)
        from_file = {"side": Part(self.photograph.side, FILE)} if self.photograph.side else {}
        object.__setattr__(self, "parts", from_file | dict(self.parts))

    @classmethod
    def of(cls, result: Segmentation, pixel_size_um: float | None = None, ruler: str | None = None) -> "Eye":
        """Return the eye that a result of `segment` shows, with no more parts than the result has."""
        parts = {
            "fov": Part(result.fov, USER if result.enhancement.fov_is_given else Maker.of(networks.FIELD)),
            "vessels": Part(result.mask, vessels_maker(result.settings)),
        }
        return cls(
            photograph=result.photograph,
            parts=parts,
            field_diameter=result.field_diameter,
            settings=result.settings,
            segmentation=result,
            pixel_size_um=pixel_size_um,
            ruler=ruler,
            polarity=result.polarity,
            is_poor=is_poor(result.confidence, result.quality),
        )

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
    def excluded(self) -> Points:
        return cast("Points", self._value("excluded")) if "excluded" in self.parts else np.empty((0, 2))

    @cached_property
    def classes(self) -> Picture:
        """The vessels as labels: 1 artery, 2 vein, 3 crossing and 4 unknown."""
        return as_classes(self.vessels, self.arteries, self.veins)

    @property
    def pixel_size(self) -> PixelSize:
        own = choose_pixel_size(self.pixel_size_um, self.photograph.spacing, self.field_diameter)
        if self.ruler is None:
            return own
        disc, fovea = self.disc, self.fovea
        pixels = disc and (disc.diameter if self.ruler == "disc" else fovea and math.dist(disc.centre, fovea))
        return PixelSize(RULERS[self.ruler] / pixels if pixels else None, ruler=self.ruler)

    @property
    def unmeasurable(self) -> str:
        """Why its vessels must not be measured, if they must not."""
        enhancer = ENHANCERS.get(self.parts["vessels"].maker.name)
        return enhancer.unmeasurable if enhancer else ""

    @property
    def measures(self) -> Mapping[str, Any]:
        """Every figure, their `unit`, and a `note` of why any is blank."""
        return MappingProxyType(self.measurements.summary)

    @property
    def segments(self) -> "DataFrame":
        return self.measurements.segments

    @cached_property
    def measurements(self) -> Measurements:
        return self.measured()

    @cached_property
    def vasculature(self) -> Vasculature:
        as_vessels(self.vessels, "mask", fov=self.fov)
        band, classes = band_of(self.image, self.settings.band), self.completed().classes
        return Vasculature.of(band, self.polarity == "bright", self.fov, classes, self.field_diameter)

    @property
    def doubt(self) -> str:
        """Why its vessels give no figures, if they give none."""
        is_poor = self.is_poor and self.parts["vessels"].maker not in (USER, FROM_CLASSES)
        return self.unmeasurable or ("the mask's confidence is low" if is_poor else "")

    def measured(self, region: Mask | None = None) -> Measurements:
        """Measure the eye in its field of view, or in the part of that which lies in a region."""
        eye = self.completed()
        return measure_eye(eye.whole(region), eye.pixel_size)

    def whole(self, region: Mask | None = None) -> WholeEye:
        within = self.fov if region is None else self.fov & as_mask(region, "region", self.fov.shape)
        return WholeEye(self.vasculature, within, self.disc, self.fovea, self.excluded, self.doubt)

    def completed(self) -> "Eye":
        """Return the eye with every part that it lacks looked for."""
        return self._with_found({name for name, kind in KINDS.items() if kind.find} - self.parts.keys())

    def edited(self, **edits: Unpack[Edits]) -> "Eye":
        """Return the eye with these parts as the user's.

        The automatic parts that depend on them are found again. A part of the user's is never replaced.
        """
        if unknown := edits.keys() - KINDS.keys():
            raise ValueError(f"An eye has no part {min(unknown)!r}: the parts are {', '.join(KINDS)}.")
        shape = self.image.shape
        given = {name: Part(KINDS[name].check(value, shape), USER) for name, value in edits.items()}
        eye, changed = replace(self, parts={**self.parts, **given}), set(given)
        if changed & {"arteries", "veins"}:
            eye = eye._following_classes(self if changed >= {"arteries", "veins"} else self.completed())
        if "fov" in changed and eye.is_automatic("vessels"):
            eye = eye.with_vessels_of(segment(eye.photograph, fov=eye.fov, settings=eye.settings))
        stale = {name for name in eye.parts if changed.intersection(KINDS[name].depends_on)}
        return eye._with_found(set(filter(eye.is_automatic, stale)))

    def with_vessels_of(self, result: Segmentation) -> "Eye":
        """Return the eye with a result's mask as its automatic vessels, and all else as it is."""
        found = Eye.of(result)
        parts = {**self.parts, "vessels": found.parts["vessels"]}
        return replace(self, parts=parts, segmentation=result, is_poor=found.is_poor)

    def showing(self, **values: Any) -> "Eye":
        """Return the eye as layers or files now show it: whatever differs from its own parts is an edit."""
        edits: Any = {name: one for name, one in values.items() if not np.array_equal(one, self._value(name))}
        return self.edited(**edits) if edits else self

    def found_side(self) -> Side | None:
        """Return the side that the picture itself shows, whatever its file or the user says."""
        return self._sight().side(self.disc, self.fovea)

    def is_automatic(self, name: str) -> bool:
        return name not in self.parts or self.parts[name].maker not in (USER, FILE, FROM_CLASSES)

    def __repr__(self) -> str:
        height, width = self.fov.shape
        fovea = self.fovea and "({:.1f}, {:.1f})".format(*self.fovea)
        found = f", side={self.side!r}, disc={self.disc}, fovea={fovea}" if "disc" in self.parts else ""
        return f"Eye({width} x {height}{found})"

    def _value(self, name: str) -> Any:
        return self.parts[name].value if name in self.parts else None

    def _sight(self) -> Sight:
        return Sight(self.photograph, self.fov, self.vessels, self.field_diameter, self.polarity == "bright")

    def _with_found(self, names: set[str]) -> "Eye":
        eye, sight = self, self._sight()
        for name, kind in KINDS.items():
            if name in names and kind.find and kind.network:
                part = Part(kind.find(sight, eye._value), Maker.of(kind.network))
                eye = replace(eye, parts={**eye.parts, name: part})
        return eye

    def _following_classes(self, before: "Eye") -> "Eye":
        """Take from the other class what the user has newly given to one, and let the vessels follow both."""
        parts, none = dict(self.parts), np.zeros_like(self.fov)
        found = {"arteries": before.arteries, "veins": before.veins}
        old = {name: none if mask is None else mask for name, mask in found.items()}
        for name, other in [("arteries", "veins"), ("veins", "arteries")]:
            if self.is_automatic(name):
                taken = parts[other].value & ~old[other]
                parts[name] = Part(old[name] & ~taken, before.parts[name].maker)
        if parts["vessels"].maker != USER:
            vessels = parts["arteries"].value | parts["veins"].value
            if before.arteries is not None:  # Vessels that were in neither class stay.
                vessels |= before.vessels & ~(old["arteries"] | old["veins"])
            parts["vessels"] = Part(vessels, FROM_CLASSES)
        return replace(self, parts=parts)

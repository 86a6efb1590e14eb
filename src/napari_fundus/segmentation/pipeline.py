"""The pipeline: field of view, enhance, cluster, clean."""

from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike

from .._version import __version__
from .arrays import Mask, Pixels, Plane, as_photograph, as_region, white_level
from .canvas import REFERENCE_DIAMETER, Canvas
from .clustering import LEVELS, Clustering, Histogram, cluster, to_levels
from .enhancers import ENHANCERS
from .eye import band_of, examine
from .quality import quality
from .settings import Settings, SettingsLike, resolve

# The settings that shape the enhanced image. The others act after it.
ENHANCING = ("method", "band", "polarity", "field_diameter", "radius", "denoise", "clip")


@dataclass(frozen=True, eq=False, kw_only=True)
class Enhancement:
    """A photograph made ready for clustering.

    Attributes
    ----------
    enhanced
        float32, 0 to 1, high on vessels, and 0 outside `fov`.
    field_diameter
        The field's width in pixels, which all sizes were scaled by.
    polarity
        "dark" or "bright": how the vessels were taken to look.
    canvas
        The band as the enhancer saw it.
    """

    image: Pixels = field(repr=False)
    fov: Mask = field(repr=False)
    enhanced: Plane = field(repr=False)
    field_diameter: float
    polarity: str
    settings: Settings
    version: str = __version__
    canvas: Canvas = field(repr=False)

    @cached_property
    def quality(self) -> float:
        """How well the photograph shows fine vessels, from 0 to 1. It falls with blur and darkness."""
        return quality(self.canvas)


@dataclass(frozen=True, eq=False, kw_only=True)
class Preprocessing(Enhancement):
    """An enhancement that keeps its filter's `response`, at the canvas's size."""

    response: Plane = field(repr=False)

    def stages(self) -> dict[str, Plane]:
        """Return the band, the filter's response and the corrected image, at the photograph's size."""
        band = band_of(self.image, self.settings.band) / np.float32(white_level(self.image))
        return {
            "band": band,
            "response": self.canvas.restore(self.response, self.fov),
            "corrected": self.enhanced,
        }


@dataclass(frozen=True, eq=False, kw_only=True)
class Segmentation(Enhancement):
    """The vessels of one photograph, as the bool array `mask`, with all that made it."""

    mask: Mask = field(repr=False)
    clustering: Clustering

    def shifted(self, threshold_shift: int) -> "Segmentation":
        """Return the result for another threshold shift, without enhancing or clustering again."""
        settings = replace(self.settings, threshold_shift=threshold_shift)
        mask = draw_mask(to_levels(self.enhanced), self.clustering.threshold, self.field_diameter, settings)
        return replace(self, mask=mask, settings=settings)

    def __repr__(self) -> str:
        height, width = self.mask.shape
        share = np.count_nonzero(self.mask) / np.count_nonzero(self.fov)
        return (
            f"Segmentation({width} x {height}, {share:.1%} of the field is vessel, method={self.settings.method!r}, "
            f"optimizer={self.settings.optimizer!r}, mse={self.clustering.mse:.2f}, quality={self.quality:.2f})"
        )


def field_of_view(image: ArrayLike) -> Mask:
    """Return the part of a photograph that shows the retina, as bool (H, W)."""
    return examine(as_photograph(image), None, Settings()).fov


def preprocess(
    image: ArrayLike, *, fov: ArrayLike | None = None, settings: SettingsLike = None, **changes: Any
) -> Preprocessing:
    """Enhance a photograph, and keep the stages. The arguments are those of `segment`."""
    settings = resolve(settings, **changes)
    enhancer = ENHANCERS[settings.method]
    photo = as_photograph(image)
    eye = examine(photo, fov, settings)
    canvas = eye.canvas(*enhancer.diameters)
    response = enhancer.respond(canvas, settings)
    return Preprocessing(
        image=photo,
        fov=eye.fov,
        enhanced=canvas.restore(enhancer.correct(response, canvas, settings), eye.fov),
        field_diameter=eye.diameter,
        polarity="bright" if eye.bright_vessels else "dark",
        settings=settings,
        canvas=canvas,
        response=response,
    )


def enhance(image: ArrayLike, method: str | None = None, **options: Any) -> Plane:
    """Return float32 (H, W), 0 to 1 and high on vessels. The arguments are those of `segment`."""
    return preprocess(image, **options, **({"method": method} if method else {})).enhanced


def segment(
    image: ArrayLike | Enhancement,
    method: str | None = None,
    *,
    fov: ArrayLike | None = None,
    settings: SettingsLike = None,
    **changes: Any,
) -> Segmentation:
    """Find the vessels in a photograph of the retina.

    Parameters
    ----------
    image
        (H, W, 3) RGB or (H, W) grey, of any number type. The result of `preprocess` is only clustered.
    method
        "network" (the default), "ridge" or "bottomhat".
    fov
        The region to look in. By default it is found, and an image with no retina in it is refused.
    settings
        A `Settings`, or the path of a settings file.
    **changes
        Any field of `Settings`, such as `optimizer` or `seed`. These override `settings`.

    Raises
    ------
    ValueError
        For bad input, with the cause and the remedy.
    """
    changes |= {"method": method} if method else {}
    settings = resolve(settings, **changes)
    if isinstance(image, Enhancement):
        for name in ENHANCING:
            if name in changes and changes[name] != getattr(image.settings, name):
                raise ValueError(
                    f"This image is enhanced already, so its {name} cannot change: give the photograph."
                )
        ready = _within(image, fov)
        settings = replace(settings, **{name: getattr(ready.settings, name) for name in ENHANCING})
    else:
        ready = preprocess(image, fov=fov, settings=settings)
    levels = to_levels(ready.enhanced)
    clustering = cluster(Histogram.of(levels, ready.fov, settings.clusters), settings)
    mask = draw_mask(levels, clustering.threshold, ready.field_diameter, settings)
    known = {part.name: getattr(ready, part.name) for part in fields(Enhancement) if part.name != "settings"}
    return Segmentation(**known, settings=settings, mask=mask, clustering=clustering)


def draw_mask(levels: Pixels, threshold: int, field_diameter: float, settings: Settings) -> Mask:
    """Return the pixels above the shifted threshold, less the specks."""
    mask: Mask = levels > min(max(threshold + settings.threshold_shift, 0), LEVELS - 2)
    pieces: Pixels = cv2.connectedComponents(mask.view(np.uint8))[1]
    lit = np.flatnonzero(mask)
    piece = pieces.take(lit)
    is_speck = np.bincount(piece) < settings.min_speck * (field_diameter / REFERENCE_DIAMETER) ** 2
    mask.put(lit[is_speck.take(piece)], False)
    return mask


def _within(ready: Enhancement, fov: ArrayLike | None) -> Enhancement:
    if fov is None:
        return ready
    region = as_region(fov, ready.fov.shape)
    return replace(ready, fov=region, enhanced=ready.enhanced * region)

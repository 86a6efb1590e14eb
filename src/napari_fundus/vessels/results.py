"""What the pipeline gives back: the enhanced photograph, and the mask that clustering draws from it."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from .._version import __version__
from ..core.brightness import band_of, white_level
from ..core.grids import Grid
from ..core.photographs import Photograph
from ..core.raster import resize
from ..core.types import Mask, Pixels, Plane
from .canvas import Canvas
from .clustering import Clustering, cluster, to_levels
from .confidence import Evidence, expected_dice, is_poor, soft_scores
from .enhancers import ENHANCERS
from .levels import Levels
from .quality import clarity, line_depths, quality
from .settings import Settings


@dataclass(frozen=True, eq=False, kw_only=True)
class Enhancement:
    """A photograph made ready for clustering.

    Attributes
    ----------
    corrected, grid
        The enhanced image as it is clustered: at the canvas's size, or at the photograph's if that is smaller.
    field_diameter
        The eye's size in pixels, which all sizes were scaled by.
    polarity
        "dark" or "bright": how the vessels were taken to look.
    canvas, response
        The band as the enhancer saw it, and what its filter made of that.
    """

    photograph: Photograph = field(repr=False)
    fov: Mask = field(repr=False)
    fov_is_given: bool = field(repr=False)
    corrected: Plane = field(repr=False)
    grid: Grid = field(repr=False)
    field_diameter: float
    polarity: str
    settings: Settings
    version: str = __version__
    canvas: Canvas = field(repr=False)
    response: Plane = field(repr=False)

    @property
    def image(self) -> Pixels:
        return self.photograph.image

    @cached_property
    def quality(self) -> float:
        """How sharply the photograph shows fine vessels, from 0 to 1. It falls with blur and darkness."""
        return quality(self._line_depths)

    @cached_property
    def clarity(self) -> float:
        """How far the vessels stand out from the grain. It needs a `response` that is a chance, as the network's is."""
        return clarity(self._line_depths, self.canvas.sample(self.response))

    @cached_property
    def enhanced(self) -> Plane:
        """float32 at the photograph's size, 0 to 1, high on vessels, and 0 outside `fov`."""
        return self._restored(self.corrected)

    @cached_property
    def levels(self) -> Levels:
        return Levels(to_levels(self.corrected), self.grid, self.fov, self.field_diameter)

    def stages(self) -> dict[str, Plane]:
        """Return the band, the filter's response and the corrected image, at the photograph's size."""
        white = self.photograph.white or white_level(self.image)
        return {
            "band": np.divide(band_of(self.image, self.settings.band), white, dtype=np.float32),
            "response": self._restored(resize(self.response, self.grid.shape)),
            "corrected": self.enhanced,
        }

    def clustered(self, settings: Settings) -> "Segmentation":
        clustering = cluster(self.levels.histogram(settings.clusters), settings)
        return Segmentation(
            self, clustering, self.levels.mask_above(clustering.threshold, settings), settings
        )

    @cached_property
    def _line_depths(self) -> Plane:
        return line_depths(self.canvas)

    def _restored(self, plane: Plane) -> Plane:
        whole = self.grid.restore(plane)
        np.copyto(whole, 0, where=~self.fov)
        return whole


@dataclass(frozen=True, eq=False, repr=False)
class Segmentation:
    """The vessels of one photograph, as the bool array `mask`, with all that made it."""

    enhancement: Enhancement
    clustering: Clustering
    mask: Mask
    settings: Settings
    version: str = __version__

    @property
    def vessels(self) -> Mask:
        """The mask, under the name that an Eye has for it."""
        return self.mask

    @property
    def photograph(self) -> Photograph:
        return self.enhancement.photograph

    @property
    def image(self) -> Pixels:
        return self.enhancement.image

    @property
    def fov(self) -> Mask:
        return self.enhancement.fov

    @property
    def enhanced(self) -> Plane:
        return self.enhancement.enhanced

    @property
    def field_diameter(self) -> float:
        return self.enhancement.field_diameter

    @property
    def polarity(self) -> str:
        return self.enhancement.polarity

    @property
    def quality(self) -> float:
        return self.enhancement.quality

    @cached_property
    def confidence(self) -> float:
        """The Dice that this mask can be expected to score, 0 to 1. Only `network` can tell: others give NaN."""
        if ENHANCERS[self.settings.method].network is None:
            return math.nan
        return expected_dice(self.evidence())

    def evidence(self) -> Evidence:
        ready = self.enhancement
        soft = soft_scores(ready.corrected, ready.grid.pick(self.mask), ready.levels.region)
        return Evidence(*soft, ready.quality, ready.clarity)

    def shifted(self, threshold_shift: int) -> "Segmentation":
        """Return the result for another threshold shift, without enhancing or clustering again."""
        settings = replace(self.settings, threshold_shift=threshold_shift)
        mask = self.enhancement.levels.mask_above(self.clustering.threshold, settings)
        return replace(self, mask=mask, settings=settings)

    def describe(self) -> str:
        """Return two lines for a grader: how far to trust the mask, and how the clustering ended."""
        confidence = "" if math.isnan(self.confidence) else f"Confidence {self.confidence:.2f}. "
        verdict = " The mask is poor: check it." if is_poor(self.confidence, self.quality) else ""
        found = self.clustering
        return (
            f"{confidence}Quality {self.quality:.2f}.{verdict}\n"
            f"{self.settings.optimizer.upper()}: MSE {found.mse:.2f}, {found.gap:.2f} above "
            f"the exact optimum{', with the same mask' if found.is_optimal else ''}."
        )

    def __repr__(self) -> str:
        height, width = self.mask.shape
        share = np.count_nonzero(self.mask) / np.count_nonzero(self.fov)
        return (
            f"Segmentation({width} x {height}, {share:.1%} of the field is vessel, "
            f"method={self.settings.method!r}, optimizer={self.settings.optimizer!r}, "
            f"mse={self.clustering.mse:.2f}, confidence={self.confidence:.2f}, quality={self.quality:.2f})"
        )


def enhancement_of(result: Enhancement | Segmentation) -> Enhancement:
    return result.enhancement if isinstance(result, Segmentation) else result

"""Trying settings on one labelled photograph, repeating only the stages that they change."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache, lru_cache
from typing import TypeAlias

from ..core.masks import MaskLike, as_mask
from ..core.types import Mask
from ..vessels.clustering import cluster
from ..vessels.enhancers import ENHANCERS
from ..vessels.levels import Levels, Specks, shifted
from ..vessels.pipeline import enhance_surveyed
from ..vessels.settings import Settings
from ..vessels.survey import Survey, survey
from .marking import Marking
from .samples import Sample

Judge: TypeAlias = Callable[[Marking, Mask], float]
KEPT = 8  # Enhanced images, which is enough for every scale that a search tries.
KEPT_SPECKS = 128  # Enough for every threshold.
LARGEST_SPECK = 200  # That a search tries.


class Example:
    """One photograph and its labels, ready to score any settings. Scores are remembered."""

    def __init__(self, sample: Sample, checked: MaskLike | None, start: Settings) -> None:
        photograph, truth, fov = sample.load()
        if truth is None:
            raise ValueError("There is no truth for this image: give labels for every image.")
        self._survey = survey(photograph, fov, start)
        region = self._survey.fov
        if checked is not None:
            region = region & as_mask(checked, "checked region", truth.shape)
        if not (truth := truth & region).any():
            raise ValueError("The labels mark no vessel in the region to learn from: choose labels that do.")
        self._survey_at, self._clustered = lru_cache(1)(self._resized), lru_cache(KEPT)(self._cluster)
        self._specks = lru_cache(KEPT_SPECKS)(self._find_specks)
        self.score, self.estimate = cache(self._score), cache(self._estimate)
        self.marking = Marking(truth, self._mask(start) & region, region, self._survey.diameter)
        self._sampled: dict[float | None, Marking] = {}

    def _score(self, judge: Judge, settings: Settings) -> float:
        return judge(self.marking, self._mask(settings))

    def _estimate(self, judge: Judge, settings: Settings) -> float:
        """Return the score at the size that the enhancer works at, which for a large photograph is far quicker."""
        levels, cut = self._trial(settings)
        if settings.field_diameter not in self._sampled:
            self._sampled[settings.field_diameter] = self.marking.on(levels.grid)
        # One look for specks serves every smaller size of them.
        pixels, areas = self._specks(replace(settings, min_speck=max(settings.min_speck, LARGEST_SPECK)))
        mask = levels.values > cut
        mask.put(pixels[areas < settings.min_speck], False)
        return judge(self._sampled[settings.field_diameter], mask)

    def _trial(self, settings: Settings) -> tuple[Levels, int]:
        levels, threshold = self._clustered(_enhancing(settings), ENHANCERS[settings.method].trial_diameter)
        return levels, shifted(threshold, settings)

    def _find_specks(self, settings: Settings) -> Specks:
        levels, cut = self._trial(settings)
        return levels.specks(cut, settings.min_speck)

    def _mask(self, settings: Settings) -> Mask:
        levels, threshold = self._clustered(_enhancing(settings), None)
        return levels.mask_above(threshold, settings)

    def _cluster(self, settings: Settings, widest: float | None) -> tuple[Levels, int]:
        levels = enhance_surveyed(self._survey_at(settings.field_diameter), settings, widest).levels
        return levels, cluster(levels.histogram(settings.clusters), settings).threshold

    def _resized(self, diameter: float | None) -> Survey:
        return replace(self._survey, diameter=diameter or self._survey.diameter)


def _enhancing(settings: Settings) -> Settings:
    """Return the settings without those that act only after clustering."""
    return replace(settings, threshold_shift=0, min_speck=0, optimizer="exact")

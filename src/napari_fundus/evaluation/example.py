"""Trying settings on one labelled photograph, repeating only the stages that they change."""

from dataclasses import replace
from functools import cache, cached_property, lru_cache

import cv2
import numpy as np

from ..core.masks import MaskLike, as_mask
from ..core.raster import REFERENCE_DIAMETER, round_element
from ..core.types import Mask
from ..vessels.clustering import cluster
from ..vessels.pipeline import enhance_surveyed
from ..vessels.results import Enhancement
from ..vessels.settings import Settings
from ..vessels.survey import survey
from .samples import Sample
from .scores import Scorer

# Labels are a correction of our mask when this share of its outline is the same, for 3 pixels all round.
# Graders' own labels reach under 0.1, and our mask at a threshold 20 levels away about 0.3.
LEAST_UNTOUCHED = 0.6
EDGE_WEIGHT = 0.1  # Any threshold moves the edges that a grader left alone, which counts for little.


class Example:
    """One photograph and its labels, ready to score any settings. Scores are remembered."""

    def __init__(self, sample: Sample, region: MaskLike | None, start: Settings) -> None:
        photograph, truth, fov = sample.load()
        if truth is None:
            raise ValueError("There is no truth for this image: give labels for every image.")
        self._survey, self._start = survey(photograph, fov, start), start
        self._region = self._survey.fov
        if region is not None:
            self._region = self._region & as_mask(region, "checked region", truth.shape)
        self._scorer = Scorer(truth, self._region)
        if not self._scorer.truth.any():
            raise ValueError("The labels mark no vessel in the region to learn from: choose labels that do.")
        self.field_diameter = self._survey.diameter
        self._clustered = lru_cache(maxsize=1)(self._cluster)
        self.dice, self.dice_of_edits = cache(self._dice), cache(self._dice_of_edits)

    @cached_property
    def is_a_correction(self) -> bool:
        """Whether the labels are our own mask, changed in places or not at all."""
        near_an_edit = cv2.dilate(self.edits.view(np.uint8), np.ones((7, 7), np.uint8)).view(bool)
        outline = _near_the_edge(self._ours, 1) & self._ours
        return bool(np.count_nonzero(outline & ~near_an_edit) > LEAST_UNTOUCHED * np.count_nonzero(outline))

    @cached_property
    def edits(self) -> Mask:
        return self._ours ^ self._scorer.truth

    def _dice(self, settings: Settings) -> float:
        return self._scorer.dice(self._mask(settings))

    def _dice_of_edits(self, settings: Settings) -> float:
        """Return the Dice between what these settings change in our mask, and what the grader changed."""
        changed = (self._mask(settings) & self._region) ^ self._ours
        extra = changed & ~self.edits
        matched, at_edges = np.count_nonzero(changed & self.edits), np.count_nonzero(extra & self._edges)
        unwanted = np.count_nonzero(extra) - (1 - EDGE_WEIGHT) * at_edges
        return float(2 * matched / (matched + unwanted + np.count_nonzero(self.edits)))

    @cached_property
    def _ours(self) -> Mask:
        return self._mask(self._start) & self._region

    @cached_property
    def _edges(self) -> Mask:
        return _near_the_edge(self._scorer.truth, max(1.5 * self.field_diameter / REFERENCE_DIAMETER, 1))

    def _mask(self, settings: Settings) -> Mask:
        ready, threshold = self._clustered(
            replace(settings, threshold_shift=0, min_speck=0, optimizer="exact")
        )
        return ready.mask_above(threshold, settings)

    def _cluster(self, settings: Settings) -> tuple[Enhancement, int]:
        surveyed = replace(self._survey, diameter=settings.field_diameter or self.field_diameter)
        ready = enhance_surveyed(surveyed, settings)
        return ready, cluster(ready.histogram(settings.clusters), settings).threshold


def _near_the_edge(mask: Mask, reach: float) -> Mask:
    return np.asarray(cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_GRADIENT, round_element(reach)), bool)

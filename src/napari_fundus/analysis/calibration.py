"""Searching a method's settings for the best Dice on a few labelled images."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, lru_cache
from itertools import count
from statistics import fmean
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..optimizers import minimize
from ..optimizers.search import Optimizer
from ..progress import Progress, quietly
from ..segmentation.arrays import Pixels, as_mask
from ..segmentation.clustering import Histogram, to_levels
from ..segmentation.enhancers import ENHANCERS
from ..segmentation.pipeline import draw_mask, preprocess
from ..segmentation.settings import Settings, SettingsLike, resolve
from .samples import Sample, Several, about, as_samples, one_each
from .scores import Scorer

# Each setting's range and step in the search. Coarse steps keep the file readable, and let results be reused.
SEARCH = {
    "threshold_shift": (-100, 100, 2),
    "min_speck": (0, 200, 10),
    "radius": (3, 16, 1),
    "denoise": (0, 2, 0.25),
    "clip": (85, 99.5, 0.5),
}
AGENTS, CYCLES = 8, 20
MOST_FOLDS = 3
# Few images say little of a camera: a gain on left-out images that is smaller than this is taken for chance.
LEAST_GAIN = 0.002


@dataclass(frozen=True, eq=False)
class Calibration:
    """Settings for one camera, and the evidence for them. Each score is a mean Dice.

    Attributes
    ----------
    settings
        The settings found or, if `kept_defaults`, those that the search started from.
    before, after
        The scores of the starting settings and of `settings`, on all the images.
    held_out
        With two or more images: the score of searches on images that they did not see. Compare with `before`.
    curve
        The best score after each cycle of the search on all the images.
    """

    settings: Settings
    before: float
    after: float
    held_out: float | None
    kept_defaults: bool
    curve: NDArray[np.float64] = field(repr=False)

    def __str__(self) -> str:
        unseen = "Add a second image to check that this carries over."
        if self.held_out is not None:
            unseen = f"On images left out of the search: {self.before:.3f} before, {self.held_out:.3f} after."
        if self.kept_defaults:
            return f"Dice {self.before:.3f}. {unseen} That is no gain, so the starting settings are kept."
        changed = ", ".join(f"{name} {getattr(self.settings, name):g}" for name in _searched(self.settings))
        return f"Dice {self.before:.3f} before, {self.after:.3f} after, with {changed}. {unseen}"


def calibrate(
    images: Several,
    truths: Several | None = None,
    *,
    regions: Several | None = None,
    fovs: Several | None = None,
    optimizer: str | Optimizer = "qio",
    settings: SettingsLike = None,
    progress: Progress = quietly,
    **changes: Any,
) -> Calibration:
    """Search the settings of a method for the best Dice on labelled or corrected images.

    Parameters
    ----------
    images, truths, fovs
        As for `compare_optimizers`.
    regions
        For each image, the part whose labels have been checked, or None for all of it.
    optimizer
        What searches: "qio", "sca", "aoa" or a function of your own.
    settings, **changes
        The settings to start from, as for `segment`. Their `seed` seeds the search.
    """
    start = resolve(settings, **changes)
    samples = as_samples(images, truths, fovs)
    checked = one_each(regions, [sample.name for sample in samples], "regions")
    folds = min(len(samples), MOST_FOLDS) if len(samples) > 1 else 0
    steps = count(1)

    def step() -> None:
        progress(next(steps), len(samples) + (folds + 1) * CYCLES)

    judges = []
    for sample, region in zip(samples, checked, strict=True):
        with about(sample):
            judges.append(_judge(sample, region, start))
        step()

    def search(seen: Sequence[Callable[[Settings], float]]) -> tuple[Settings, NDArray[np.float64]]:
        def loss(place: NDArray[np.float64]) -> float:
            return -fmean(judge(_settings_at(place, start)) for judge in seen)

        box = [(0, 1)] * len(_searched(start))
        best = minimize(loss, box, optimizer, AGENTS, CYCLES, start.seed, lambda *_: step())
        gained = -best.fun > fmean(judge(start) for judge in seen)
        return _settings_at(best.x, start) if gained else start, -best.curve

    def left_out_scores() -> Iterator[float]:
        for fold in range(folds):
            found, _ = search([judge for index, judge in enumerate(judges) if index % folds != fold])
            yield from (judge(found) for judge in judges[fold::folds])

    before = fmean(judge(start) for judge in judges)
    found, curve = search(judges)
    held_out = fmean(left_out_scores()) if folds else None
    if held_out is not None and held_out < before + LEAST_GAIN:
        found = start
    return Calibration(
        found, before, fmean(judge(found) for judge in judges), held_out, found == start, curve
    )


def _searched(settings: Settings) -> tuple[str, ...]:
    return (*ENHANCERS[settings.method].tunable, "threshold_shift", "min_speck")


def _settings_at(place: NDArray[np.float64], start: Settings) -> Settings:
    """Return the settings at a point of the unit box."""
    values: dict[str, Any] = {}
    for name, share in zip(_searched(start), place, strict=True):
        low, high, step = SEARCH[name]
        values[name] = low + step * round(share * (high - low) / step)
    return replace(start, **values)


def _judge(sample: Sample, region: Any, start: Settings) -> Callable[[Settings], float]:
    """Return the Dice that `segment` gets on this sample, as a function of the settings.

    It repeats only the stages that the settings change.
    """
    image, truth, fov = sample.load()
    if truth is None:
        raise ValueError("There is no truth for this image: give labels for every image.")
    ready, enhancer = preprocess(image, fov=fov, settings=start), ENHANCERS[start.method]
    scored = ready.fov if region is None else ready.fov & as_mask(region, "checked region", truth.shape)
    if not (truth & scored).any():
        raise ValueError("The labels mark no vessel in the region to learn from: choose labels that do.")
    scorer, canvas, field_of_view, diameter = (
        Scorer(truth, scored),
        ready.canvas,
        ready.fov,
        ready.field_diameter,
    )
    response = ready.response

    @lru_cache(maxsize=4)
    def clustered(settings: Settings) -> tuple[Pixels, int]:
        corrected = enhancer.correct(
            enhancer.respond(canvas, settings) if enhancer.tunable else response, canvas, settings
        )
        levels = to_levels(canvas.restore(corrected, field_of_view))
        histogram = Histogram.of(levels, field_of_view, start.clusters)
        return levels, histogram.threshold(histogram.optimum)

    @cache
    def dice(settings: Settings) -> float:
        return scorer.dice(
            draw_mask(*clustered(replace(settings, threshold_shift=0, min_speck=0)), diameter, settings)
        )

    return dice

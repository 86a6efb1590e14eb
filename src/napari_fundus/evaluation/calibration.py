"""Searching a method's settings for the best Dice on a few labelled images."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from statistics import fmean, median
from typing import Any, TypeAlias, Unpack

from ..core.errors import naming_errors
from ..core.progress import Progress, quietly
from ..core.threads import side_by_side
from ..core.types import Numbers
from ..optimizers import minimize
from ..optimizers.search import Optimizer
from ..vessels.enhancers import ENHANCERS
from ..vessels.settings import RULES, Changes, Settings, SettingsLike, including, resolve
from .example import LARGEST_SPECK, Example, Judge
from .marking import Marking
from .samples import OneOrMany, as_samples, one_each

Score: TypeAlias = Callable[[Settings], float]

# Each setting's range and step in the search. Coarse steps keep the file readable, and let results be reused.
SEARCH = {
    "threshold_shift": (-100, 100, 2),
    "min_speck": (0, LARGEST_SPECK, 10),
    "radius": (3, 16, 1),
    "denoise": (0, 2, 0.25),
    "clip": (85, 99.5, 0.5),
}
AGENTS, CYCLES_A_SETTING = 8, 4
MOST_FOLDS = 3
# Few images say little of a camera: a gain on left-out images that is smaller than this is taken for chance.
LEAST_GAIN = 0.002
LEAST_SHARE_OF_EDITS = 0.1  # Almost any change of settings makes a few of a grader's edits.
SCALE_STEP, MOST_SCALE_STEPS = 2**0.5, 5
LEAST_GAIN_BY_SCALE = 0.01  # A fixed size suits only one resolution, so it must be well worth having.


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
        The best score after each cycle of the search on all the images. For a large image it is an estimate.
    by_edits
        Whether the labels were corrected masks of ours. Then a score is the Dice between what the settings
        change in our mask and what the grader changed, which starts at 0.
    """

    settings: Settings
    before: float
    after: float
    held_out: float | None
    kept_defaults: bool
    curve: Numbers = field(repr=False)
    by_edits: bool = False

    def __str__(self) -> str:
        unseen = "Add a second image to check that this carries over."
        if self.held_out is not None:
            unseen = f"On images left out of the search: {self.before:.3f} before, {self.held_out:.3f} after."
        score = "Dice of your edits" if self.by_edits else "Dice"
        if self.kept_defaults and self.held_out is None:
            return f"{score} {self.before:.3f}. The search found nothing better, so the starting settings are kept."
        if self.kept_defaults:
            return f"{score} {self.before:.3f}. {unseen} That is no gain, so the starting settings are kept."
        values = {
            name: getattr(self.settings, name) for name in ("field_diameter", *_searched(self.settings))
        }
        found = ", ".join(f"{name} {value:g}" for name, value in values.items() if value is not None)
        return f"{score} {self.before:.3f} before, {self.after:.3f} after, with {found}. {unseen}"


def calibrate(
    images: OneOrMany,
    truths: OneOrMany | None = None,
    *,
    regions: OneOrMany | None = None,
    fovs: OneOrMany | None = None,
    optimizer: str | Optimizer = "qio",
    method: str | None = None,
    settings: SettingsLike = None,
    progress: Progress = quietly,
    **changes: Unpack[Changes],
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
    method, settings, **changes
        The settings to start from, as for `segment`. Their `seed` seeds the search.
    """
    start = resolve(settings, including(changes, method=method))
    samples = as_samples(images, truths, fovs)
    examples = []
    for sample, region in zip(
        samples, one_each(regions, [one.name for one in samples], "regions"), strict=True
    ):
        with naming_errors(sample.name):
            examples.append(Example(sample, region, start))
        progress(0, len(samples))

    markings = [one.marking for one in examples]
    by_edits = all(one.are_a_correction for one in markings) and any(one.edits.any() for one in markings)
    judge = Marking.dice_of_edits if by_edits else Marking.dice
    examples = [one for one in examples if not by_edits or one.marking.edits.any()]
    folds, steps = min(len(examples), MOST_FOLDS) if len(examples) > 1 else 0, count(1)
    total = (folds + 1) * _cycles(start)  # A second search, at another scale, cannot be foreseen.
    search = _Search(start, judge, optimizer, lambda *_: progress(min(next(steps), total), total))

    def overall(settings: Settings) -> float:
        return fmean(one.score(judge, settings) for one in examples)

    before = overall(start)
    found, curve = search.on(examples)
    held_out = fmean(search.left_out_scores(examples, folds)) if folds else None
    gain = (overall(found) if held_out is None else held_out) - before
    if gain < (LEAST_SHARE_OF_EDITS if by_edits else LEAST_GAIN if folds else 0):
        found = start
    return Calibration(found, before, overall(found), held_out, found == start, curve, by_edits)


@dataclass(frozen=True)
class _Search:
    """How settings are searched for. `step` is called after each of the optimiser's cycles."""

    start: Settings
    judge: Judge
    optimizer: str | Optimizer
    step: Progress

    def on(self, examples: Sequence[Example]) -> tuple[Settings, Numbers]:
        """Return the best settings for some examples, and the search's curve."""

        def score(settings: Settings) -> float:
            return fmean(side_by_side(lambda one: one.estimate(self.judge, settings), examples))

        found = self._from(self.start, score)
        # Another scale redraws every edge, which a corrected mask can say nothing about. And a radius is
        # itself a scale, at a fraction of the cost.
        if self.judge is Marking.dice_of_edits or "radius" in _searched(self.start):
            return found
        scaled = _best_scale(score, self.start, median(one.marking.diameter for one in examples))
        rival = found if scaled == self.start else self._from(scaled, score)
        return rival if score(rival[0]) > score(found[0]) + LEAST_GAIN_BY_SCALE else found

    def left_out_scores(self, examples: Sequence[Example], folds: int) -> Iterator[float]:
        for fold in range(folds):
            found, _ = self.on([one for index, one in enumerate(examples) if index % folds != fold])
            yield from (one.score(self.judge, found) for one in examples[fold::folds])

    def _from(self, base: Settings, score: Score) -> tuple[Settings, Numbers]:
        def loss(place: Numbers) -> float:
            return -score(_settings_at(place, base))

        box = [(0, 1)] * len(_searched(base))
        best = minimize(loss, box, self.optimizer, AGENTS, _cycles(base), base.seed, self.step)
        return max(base, _settings_at(best.x, base), key=score), -best.curve


def _best_scale(score: Score, start: Settings, diameter: float) -> Settings:
    """Step the eye's size down, and up, for as long as that gains. Each step enhances anew, so is dear."""
    best, rule = start, RULES["field_diameter"]
    least, most = ENHANCERS[start.method].diameters
    for factor in (1 / SCALE_STEP, SCALE_STEP):
        last = start
        for steps in range(1, MOST_SCALE_STEPS + 1):
            size = min(max(round(diameter * factor**steps), rule.low), rule.high)
            trial = replace(start, field_diameter=size)
            # All the sizes that the enhancer works at give one canvas, so a step among them need not gain.
            if score(trial) - score(last) < (-LEAST_GAIN if least < size < most else LEAST_GAIN):
                break
            best, last = max(best, trial, key=score), trial
    return best if score(best) > score(start) + LEAST_GAIN_BY_SCALE else start


def _searched(settings: Settings) -> tuple[str, ...]:
    return (*ENHANCERS[settings.method].settings, "threshold_shift", "min_speck")


def _cycles(settings: Settings) -> int:
    return CYCLES_A_SETTING * len(_searched(settings))


def _settings_at(place: Numbers, start: Settings) -> Settings:
    """Return the settings at a point of the unit box."""
    values: dict[str, Any] = {}
    for name, share in zip(_searched(start), place, strict=True):
        low, high, step = SEARCH[name]
        values[name] = low + step * round(share * (high - low) / step)
    return replace(start, **values)

"""The paper's comparison of optimisers: many independent runs of each, on each image's histogram."""

import time
import zlib
from collections.abc import Iterable, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Unpack

import numpy as np

from .._version import __version__
from ..core.errors import naming_errors
from ..core.progress import Progress, quietly, stop_if_cancelled
from ..core.threads import side_by_side
from ..core.types import Numbers
from ..core.workers import run_all
from ..evaluation.samples import OneOrMany, Sample, as_samples
from ..evaluation.scores import Scorer
from ..optimizers import OPTIMIZERS, find_optimizer
from ..optimizers.search import Optimizer
from ..vessels.clustering import Histogram
from ..vessels.pipeline import preprocess
from ..vessels.results import Enhancement, Segmentation
from ..vessels.settings import Changes, Settings, SettingsLike, including, resolve

if TYPE_CHECKING:
    from pandas import DataFrame

PAPER = Settings(method="bottomhat")
REACHED = 1e-6  # A run has reached the optimum when its MSE is within this share of it.
SETTLED = 1e-3  # A run has settled when its MSE is within this share of its last.


@dataclass(frozen=True, eq=False)
class Runs:
    """One optimiser's runs on one image: their curves and centres, and the median run's threshold."""

    curves: Numbers
    centres: Numbers
    threshold: int


@dataclass(frozen=True, eq=False)
class Trial:
    """All the runs on one image, by optimiser."""

    sample: Sample
    histogram: Histogram
    runs: dict[str, Runs]
    settings: Settings

    @property
    def optimal_mse(self) -> float:
        return self.histogram.mse(self.histogram.optimum)

    def results(self, ready: Enhancement) -> dict[str, Segmentation]:
        """Return the result of each optimiser's median run, given the image's enhancement."""
        exact = ready.clustered(replace(self.settings, optimizer="exact"))
        return {
            name: replace(
                exact,
                mask=ready.levels.mask_above(runs.threshold, self.settings),
                settings=replace(self.settings, optimizer=name if name in OPTIMIZERS else "exact"),
            )
            for name, runs in self.runs.items()
        }


@dataclass(frozen=True, eq=False, repr=False)
class Study:
    """A comparison's tables.

    Attributes
    ----------
    runs
        A row per run.
    summary
        A row per image and optimiser.
    tests
        A Wilcoxon rank-sum test of the MSE, per image and pair of optimisers.
    overview
        A row per optimiser.
    trials
        Each image's histogram, curves and centres.
    """

    runs: "DataFrame"
    summary: "DataFrame"
    tests: "DataFrame"
    overview: "DataFrame"
    trials: list[Trial]
    settings: Settings
    version: str = field(default=__version__)

    def __repr__(self) -> str:
        table = self.overview.filter(
            ["optimizer", "tests_won", "gap", "reached_optimum", "optimal_mask", "dice"]
        )
        text = table.to_string(index=False, float_format="{:.3g}".format)
        return f"Study of {len(self.runs)} runs on {len(self.trials)} image(s)\n{text}"


def compare_optimizers(
    images: OneOrMany,
    truths: OneOrMany | None = None,
    runs: int = 20,
    *,
    optimizers: Iterable[str | Optimizer] | Mapping[str, str | Optimizer] = tuple(OPTIMIZERS),
    fovs: OneOrMany | None = None,
    method: str | None = None,
    settings: SettingsLike = None,
    workers: int | None = None,
    progress: Progress = quietly,
    **changes: Unpack[Changes],
) -> Study:
    """Run each optimiser `runs` times on each image, at full length, and compare their MSE.

    Parameters
    ----------
    images
        One photograph, a list of them, a mapping from names to them, or the result of `find_images`.
    truths, fovs
        A mask for each image. With truths, every run is scored over the whole image, as in the paper.
    optimizers
        Names, and functions of your own.
    method, settings, **changes
        As for `segment`, but the method is "bottomhat" unless one is given.
    """
    settings = resolve(settings, including(changes, method=method), PAPER)
    if not isinstance(runs, int | np.integer) or runs < 2:
        raise ValueError(f"A comparison needs at least 2 runs of each optimiser, not {runs}: raise runs.")
    named = _named(optimizers)
    samples = as_samples(images, truths, fovs)
    for sample in samples:
        with naming_errors(sample.name):
            sample.load()
        progress(0, len(samples))

    task = partial(_try_image, optimizers=named, runs=runs, settings=settings)
    if len(samples) == 1:
        task, workers = partial(task, progress=progress), 1
    elif any(optimizer not in OPTIMIZERS.values() for optimizer in named.values()):
        workers = workers or 1  # A function from the console may hold things that cannot travel.
    done = {}
    with closing(run_all(task, enumerate(samples), workers)) as results:
        for number, trial, rows in results:
            done[number] = trial, rows
            progress(len(done), len(samples))

    from .statistics import tabulate

    ordered = [done[number] for number in range(len(samples))]
    tables = tabulate([row for _, rows in ordered for row in rows])
    return Study(*tables, [trial for trial, _ in ordered], settings)


def _named(optimizers: Iterable[str | Optimizer] | Mapping[str, str | Optimizer]) -> dict[str, Optimizer]:
    if isinstance(optimizers, Mapping):
        pairs = list(optimizers.items())
    else:
        several = [optimizers] if isinstance(optimizers, str) else optimizers
        pairs = [(one if isinstance(one, str) else getattr(one, "__name__", "own"), one) for one in several]
    if not pairs or len(dict(pairs)) < len(pairs):
        raise ValueError("Give one or more optimizers, each with a name of its own, say as a dict.")
    return {name: find_optimizer(optimizer) for name, optimizer in pairs}


def _try_image(
    numbered: tuple[int, Sample],
    optimizers: dict[str, Optimizer],
    runs: int,
    settings: Settings,
    progress: Progress = quietly,
) -> tuple[int, Trial, list[dict[str, Any]]]:
    number, sample = numbered
    with naming_errors(sample.name):
        image, truth, fov = sample.load()
        levels = preprocess(image, fov=fov, settings=settings).levels
    histogram = levels.histogram(settings.clusters)
    rows, results = list[dict[str, Any]](), {}
    for name, optimizer in optimizers.items():
        ends = []
        for run in range(runs):
            # Keyed by name, so that adding an optimiser leaves the others' streams as they were.
            rng = np.random.default_rng([settings.seed, number, zlib.crc32(name.encode()), run])
            ends.append(_run(name, optimizer, histogram, settings, rng))
            rows.append(
                {"image": sample.name, "optimizer": name, "run": run + 1, **ends[-1].figures(histogram)}
            )
            progress(len(rows), runs * len(optimizers))
        typical = sorted(ends, key=lambda end: end.curve[-1])[runs // 2].centres
        curves = np.array([end.curve for end in ends])
        results[name] = Runs(curves, np.sort(typical), histogram.threshold(typical))
    if truth is not None:
        scorer, scored = Scorer(truth), {}
        thresholds = {row["threshold"] for row in rows}  # Thousands of runs end on a handful.
        every = side_by_side(
            lambda threshold: scorer.scores(levels.mask_above(threshold, settings)), thresholds
        )
        for threshold, scores in zip(thresholds, every, strict=True):
            scored[threshold] = {"region": scores.region, **scores.ratios()}
            progress(len(rows), len(rows))
        rows = [row | scored[row["threshold"]] for row in rows]
    return number, Trial(sample, histogram, results, settings), rows


class _Run(NamedTuple):
    """One run's curve, its last centres and its CPU time."""

    curve: Numbers
    centres: Sequence[float]
    seconds: float

    def figures(self, histogram: Histogram) -> dict[str, Any]:
        mse, optimal_mse = self.curve[-1], histogram.mse(histogram.optimum)
        threshold = histogram.threshold(self.centres)
        return {
            "mse": mse,
            "optimal_mse": optimal_mse,
            "gap": max(mse - optimal_mse, 0.0),
            "reached_optimum": bool(mse <= optimal_mse * (1 + REACHED) + 1e-9),
            "optimal_mask": threshold == histogram.threshold(histogram.optimum),
            "threshold": threshold,
            "cycles_to_settle": int(np.argmax(self.curve <= mse + abs(mse) * SETTLED)) + 1,
            "cpu_seconds": self.seconds,
        }


def _run(
    name: str, optimizer: Optimizer, histogram: Histogram, settings: Settings, rng: np.random.Generator
) -> _Run:
    start = time.thread_time()
    history = []
    for best in optimizer(histogram.mse, histogram.bounds, settings.population, settings.cycles, rng):
        stop_if_cancelled()
        history.append(best)
    seconds = time.thread_time() - start
    if len(history) != settings.cycles or not all(
        isinstance(best, tuple) and len(best) == 2 for best in history
    ):
        raise ValueError(
            f"The optimizer {name} must yield (best point, its value) once in each of its cycles."
        )
    centres, mse = history[-1]
    if len(centres) != histogram.clusters or not np.isclose(histogram.mse(centres), mse):
        raise ValueError(
            f"The optimizer {name} yielded a value that is not its point's: yield a copy of the best."
        )
    return _Run(np.array([value for _, value in history], float), centres, seconds)

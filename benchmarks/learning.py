"""Tracing and calibration."""

import time
from functools import partial

import cv2
import numpy as np
from datasets import NAMES, dice_of, loaded
from timing import once

import napari_fundus as nf
from napari_fundus.geometry.thinning import thin


def tracing(split):
    """Trace between the ends of gaps of 15 to 60 pixels, cut from the segments of DRIVE's true masks."""
    yield (
        "Gaps",
        "Centreline within 2 px of the true one",
        "of the true mask",
        "Traced / true width",
        "Median, slowest (ms)",
    )
    rng, near, on, widths, times = np.random.default_rng(0), [], [], [], []
    for image, truth, _ in loaded("DRIVE", split):
        result, found, skeleton = nf.segment(image), nf.measure(truth), np.zeros_like(truth)
        skeleton[thin(truth)] = True
        distances = [
            cv2.distanceTransform(np.uint8(~mask), cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
            for mask in (skeleton, truth)
        ]
        for index in rng.choice(
            np.flatnonzero([len(line) > 20 for line in found.centrelines]), 20, replace=False
        ):
            line = found.centrelines[index]
            size = rng.integers(15, min(60, len(line)))
            first = rng.integers(len(line) - size)
            start = time.perf_counter()
            traced = nf.trace(result, np.rint(line[first]), np.rint(line[first + size]))
            times.append(1000 * (time.perf_counter() - start))
            near += [*(distances[0][thin(traced)] <= 2)]
            on += [*(distances[1][thin(traced)] <= 2)]
            widths.append(traced.sum() / size / found.columns["width"][index])
    yield (
        len(times),
        f"{np.mean(near):.1%}",
        f"{np.mean(on):.1%}",
        np.median(widths),
        f"{np.median(times):.0f}, {max(times[1:]):.0f}",
    )


def _score(settings, examples):
    return np.mean(
        [dice_of(nf.segment(image, settings=settings).mask, truth, fov) for image, truth, fov in examples]
    )


def calibration(split):
    """Calibrate on a set's first three tuning images, and score on the split."""
    yield "Set", "Method", "Dice before", "after", "Kept defaults", "Seconds"
    for name in (name for name in NAMES["tune"] if name in NAMES["test"][:4]):
        images, truths, _ = zip(*loaded(name, "tune")[:3], strict=True)
        for method in ("network", "ridge", "bottomhat"):
            start = time.perf_counter()
            tuned = nf.calibrate(images, truths, method=method)
            seconds = f"{time.perf_counter() - start:.1f}"
            scores = (
                _score(settings, loaded(name, split))
                for settings in (nf.Settings(method=method), tuned.settings)
            )
            yield name, f"`{method}`", *scores, "yes" if tuned.kept_defaults else "no", seconds


def random_search(objective, bounds, population, cycles, rng):
    best = (None, np.inf)
    for cycle in range(cycles):
        for point in rng.uniform(*np.transpose(bounds), (population * (2 if cycle == 0 else 1), len(bounds))):
            best = min(best, (point, objective(point)), key=lambda pair: pair[1])
        yield best


def searches(split):
    """Calibrate `bottomhat` on one CHASE_DB1 image, with ten seeds for each search."""
    yield "Search", "Dice found: mean", "deviation", "worst", f"Dice on the {split} split"
    image, truth, _ = loaded("CHASE_DB1", "tune")[0]
    for name, optimizer in {"QIO": "qio", "SCA": "sca", "AOA": "aoa", "Random": random_search}.items():
        runs = [
            nf.calibrate(image, truth, method="bottomhat", optimizer=optimizer, seed=seed)
            for seed in range(10)
        ]
        found, unseen = (
            [run.after for run in runs],
            [_score(run.settings, loaded("CHASE_DB1", split)) for run in runs],
        )
        yield (
            name,
            *(
                f"{value:.4f}"
                for value in (np.mean(found), np.std(found, ddof=1), min(found), np.mean(unseen))
            ),
        )


def missed_vessels(result, truth, count=20):
    """Return the two ends of each of the longest stretches of the truth that a mask has missed."""
    found = nf.measure(truth & ~cv2.dilate(result.mask.view("u1"), np.ones((5, 5), "u1")).view(bool))
    longest = found.segments.length.nlargest(count).index
    return [np.clip(found.centrelines[one][[0, -1]], 0, np.subtract(truth.shape, 1)) for one in longest]


def hard_tracing(split):
    yield "HRF", "Change in Dice: mean", "least", "Remove, on the longest branch (ms)"
    changes, times = [], []
    for image, truth, fov in loaded("HRF", split):
        result = nf.segment(image)
        traced = result.mask.copy()
        for ends in missed_vessels(result, truth):
            traced |= nf.trace(result, *ends)
        changes.append(dice_of(traced, truth, fov) - dice_of(result.mask, truth, fov))
        found = nf.measure(result)
        line = found.centrelines[found.segments.length.idxmax()]
        times.append(once(partial(nf.branch_at, result.mask, line[len(line) // 2])))
    yield (
        "The 20 longest missed vessels, traced",
        f"{np.mean(changes):+.4f}",
        f"{min(changes):+.4f}",
        f"{1000 * np.median(times):.0f}",
    )


BENCHMARKS = hard_tracing, tracing, calibration, searches

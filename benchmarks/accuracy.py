"""How right the masks are. Each benchmark yields a header, then rows."""

import sys
from functools import partial

import numpy as np
from datasets import NAMES, cases, loaded
from mishaps import MISHAPS, blurred

import napari_fundus as nf
from napari_fundus.evaluation.scores import Scorer

METHODS = ("network", "ridge", "bottomhat")
MEASURES = ("density", "length", "width", "tortuosity", "branch_points", "fractal_dimension")


def _means(scores, *names):
    return [np.mean([getattr(one, name) for one in scores]) for name in names]


def _second_observer(name, split):
    return [nf.read_mask(case.second) for case in cases(name, split) if case.second]


def dice(split):
    yield "Dice / clDice", *NAMES[split]

    def cell(masks, name):
        scores = [
            nf.evaluate(mask, *labels) for mask, (_, *labels) in zip(masks, loaded(name, split), strict=False)
        ]
        return "{:.3f} / {:.3f}".format(*_means(scores, "dice", "cl_dice")) if scores else ""

    for method in METHODS:
        masks = {
            name: [nf.segment(image, method).mask for image, *_ in loaded(name, split)]
            for name in NAMES[split]
        }
        yield f"`{method}`", *(cell(masks[name], name) for name in masks)
    yield "Second observer", *(cell(_second_observer(name, split), name) for name in NAMES[split])


def paper(split):
    names = ("sensitivity", "specificity", "accuracy", "precision", "dice")
    yield "`bottomhat`, whole image", *names
    for name in NAMES[split][:2]:
        scores = [
            nf.evaluate(nf.segment(image, "bottomhat").mask, truth) for image, truth, _ in loaded(name, split)
        ]
        yield name, *_means(scores, *names)


def bands(split):
    yield "Dice of `bottomhat`, whole image", "red", "green", "blue"
    for name in NAMES[split][:2]:
        options = {"method": "bottomhat", "field_diameter": 540}
        yield (
            name,
            *(
                np.mean(
                    [
                        Scorer(truth).dice(nf.segment(image, fov=fov, band=band, **options).mask)
                        for image, truth, fov in loaded(name, split)
                    ]
                )
                for band in ("red", "green", "blue")
            ),
        )


def fields(split):
    yield "Field of view, both splits", "Images", "Least IoU", "Mean IoU"
    for name in ("DRIVE", "HRF"):
        pairs = (
            (nf.field_of_view(image), fov) for part in {"tune", split} for image, _, fov in loaded(name, part)
        )
        overlaps = [(found & fov).sum() / (found | fov).sum() for found, fov in pairs]
        yield name, len(overlaps), min(overlaps), np.mean(overlaps)


def _mask_or_nothing(image):
    """Count a refusal as a mask with no vessels."""
    try:
        return nf.segment(image).mask
    except ValueError as refusal:
        print(refusal, file=sys.stderr)
        return np.zeros(image.shape[:2], bool)


def mishaps(split):
    yield "Change in mean Dice", *NAMES[split]
    clean = {name: [nf.segment(image).mask for image, *_ in loaded(name, split)] for name in NAMES[split]}
    for title, spoil in MISHAPS.items():
        row = []
        for name, masks in clean.items():
            changes = []
            for mask, (image, truth, fov) in zip(masks, loaded(name, split), strict=True):
                spoilt, move = spoil(image, fov)
                scorer = Scorer(move(truth), move(fov))
                changes.append(scorer.dice(_mask_or_nothing(spoilt)) - scorer.dice(move(mask)))
            row.append(f"{np.mean(changes):+.3f}")
        yield title, *row


def focus(split):
    yield "DRIVE", "Mean quality", "Change in density: mean", "least", "greatest"
    spoilers = {"as taken": lambda image, fov: image}
    spoilers |= {f"blur, σ = {sigma}": partial(blurred, sigma=sigma) for sigma in (1, 2, 4)}
    spoilers |= {f"1/{by} of the light": lambda image, fov, by=by: image // by for by in (2, 4)}
    first = None
    for title, spoil in spoilers.items():
        results = [nf.segment(spoil(image, fov)) for image, _, fov in loaded("DRIVE", split)]
        density = np.array([result.mask[result.fov].mean() for result in results])
        first = density if first is None else first
        changes = (f"{summary(density / first - 1):+.1%}" for summary in (np.mean, np.min, np.max))
        yield title, np.mean([result.quality for result in results]), *changes


def agreement(split):
    yield "Pearson's r (mean bias)", *MEASURES

    def measures(masks, name):
        summaries = (
            nf.measure(mask, fov).summary for mask, (*_, fov) in zip(masks, loaded(name, split), strict=True)
        )
        return np.array([[summary[one] for one in MEASURES] for summary in summaries]).T

    for name in NAMES[split]:
        true = measures([truth for _, truth, _ in loaded(name, split)], name)
        sources = {
            method: [nf.segment(image, method).mask for image, *_ in loaded(name, split)]
            for method in METHODS
        }
        for source, masks in (sources | {"second observer": _second_observer(name, split)}).items():
            if masks:
                pairs = zip(measures(masks, name), true, strict=True)
                yield (
                    f"{name}, {source}",
                    *(f"{np.corrcoef(a, b)[0, 1]:.2f} ({a.mean() / b.mean() - 1:+.0%})" for a, b in pairs),
                )


BENCHMARKS = dice, paper, bands, fields, mishaps, focus, agreement

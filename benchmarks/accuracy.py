"""How right the masks are. Each benchmark yields a header, then rows."""

import sys
from functools import cache, partial

import cv2
import numpy as np
from datasets import NAMES, cases, dice_of, in_their_fields, loaded
from mishaps import FLAWS, MISHAPS, blurred
from others import OTHERS
from scipy.stats import spearmanr

import napari_fundus as nf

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
    areas = (
        [nf.evaluate(nf.segment(image), truth, region).auc for image, truth, region in loaded(name, split)]
        for name in NAMES[split]
    )
    yield "`network`, area under ROC", *map(np.mean, areas)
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
                        dice_of(nf.segment(image, fov=fov, band=band, **options).mask, truth)
                        for image, truth, fov in in_their_fields(name, split)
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


def _graded(image, truth, region):
    """Return the default method's Dice, confidence and quality. A refusal counts as 0 for each."""
    try:
        result = nf.segment(image)
    except ValueError as refusal:
        print(refusal, file=sys.stderr)
        return 0, 0, 0
    return dice_of(result.mask, truth, region), result.confidence, result.quality


@cache
def _spoilt(name, split):
    """Return, for each mishap and photograph: the clean mask's Dice in the same frame, and the spoilt one's grades."""
    rows = {title: [] for title in MISHAPS}
    for image, truth, fov in in_their_fields(name, split):
        clean = nf.segment(image).mask
        for title, spoil in MISHAPS.items():
            spoilt, move = spoil(image, fov)
            labels = move(truth), move(fov)
            rows[title].append((dice_of(move(clean), *labels), *_graded(spoilt, *labels)))
    return {title: np.array(some) for title, some in rows.items()}


def mishaps(split):
    names = NAMES[split][:4]
    yield "Change in mean Dice", *names
    for title in MISHAPS:
        yield title, *(f"{np.mean(np.diff(_spoilt(name, split)[title][:, :2])):+.3f}" for name in names)
    yield (
        "Refusals",
        *(sum(int((rows[:, 3] == 0).sum()) for rows in _spoilt(name, split).values()) for name in names),
    )


def confidence(split):
    yield "`confidence`", *NAMES[split], "Mean"
    clean = {name: np.array([_graded(*one) for one in loaded(name, split)]) for name in NAMES[split]}
    flawed = {
        name: np.array(
            [
                _graded(flaw(image, fov), truth, fov)
                for image, truth, fov in in_their_fields(name, split)[::3]
                for flaw in FLAWS.values()
            ]
        )
        for name in NAMES[split]
    }
    spoilt = {name: np.concatenate(list(_spoilt(name, split).values()))[:, 1:] for name in NAMES[split][:4]}

    def row(title, sets, figure):
        cells = {name: float(figure(*rows.T)) for name, rows in sets.items()}
        return title, *(cells.get(name, "") for name in NAMES[split]), np.mean(list(cells.values()))

    yield row("Spearman's ρ with Dice", clean, lambda dice, confidence, _: spearmanr(dice, confidence)[0])
    yield row("The same, for `quality`", clean, lambda dice, _, quality: spearmanr(dice, quality)[0])
    for title, sets in [
        ("as taken", clean),
        ("with the mishaps", spoilt),
        ("with blur, noise, haze or darkness", flawed),
    ]:
        yield row(f"Mean error, {title}", sets, lambda dice, confidence, _: np.abs(dice - confidence).mean())


def refusals(split):
    """Show the field network pictures of kinds that it never trained on."""
    rows, columns = np.mgrid[:584, :565]
    round_field, red = (np.hypot(rows - 292, columns - 282) < 270)[..., None], np.array([1, 0.5, 0.25])
    forms = {
        "as they are": 1,
        "in a round field": round_field,
        "red": red,
        "red, in a round field": red * round_field,
    }
    pictures = [
        np.atleast_3d(cv2.resize(np.float32(make()), (565, 584)))[..., :3] for make in OTHERS.values()
    ]
    yield "Pictures that are no fundus", "Shown", "Refused"
    for title, form in forms.items():
        refused = 0
        for picture in pictures:
            try:
                nf.field_of_view(np.uint8(np.clip(picture * form, 0, 255)))
            except ValueError:
                refused += 1
        yield title, len(pictures), refused


def focus(split):
    yield "DRIVE", "Mean confidence", "Mean quality", "Change in density: mean", "least", "greatest"
    spoilers = {"as taken": lambda image, fov: image}
    spoilers |= {f"blur, σ = {sigma}": partial(blurred, sigma=sigma) for sigma in (1, 2, 4)}
    spoilers |= {f"1/{by} of the light": lambda image, fov, by=by: image // by for by in (2, 4)}
    first = None
    for title, spoil in spoilers.items():
        results = [nf.segment(spoil(image, fov)) for image, _, fov in loaded("DRIVE", split)]
        density = np.array([result.mask[result.fov].mean() for result in results])
        first = density if first is None else first
        changes = (f"{summary(density / first - 1):+.1%}" for summary in (np.mean, np.min, np.max))
        yield title, *_means(results, "confidence", "quality"), *changes


def agreement(split):
    yield "Pearson's r (mean bias)", *MEASURES

    def measures(masks, name):
        summaries = (
            nf.measure(mask, fov).summary
            for mask, (*_, fov) in zip(masks, in_their_fields(name, split), strict=True)
        )
        return np.array([[summary[one] for one in MEASURES] for summary in summaries]).T

    for name in NAMES[split][:4]:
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


BENCHMARKS = dice, paper, bands, fields, mishaps, confidence, refusals, focus, agreement

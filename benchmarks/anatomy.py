"""How right the arteries, veins, discs, foveas and sides are."""

import math
from functools import cache

import numpy as np
from datasets import cases, marked

import napari_fundus as nf

NARROWER = 0.6  # A crop stops this many disc diameters short of the landmark that it leaves out.


@cache
def _eyes(name, split):
    return [(case, nf.analyze(nf.read_image(case.image))) for case in cases(name, split)]


def _dice(mask, truth):
    return 2 * np.count_nonzero(mask & truth) / (np.count_nonzero(mask) + np.count_nonzero(truth))


def classes(split):
    yield "Arteries and veins", "Accuracy", "Dice", "Accuracy on the graders' own mask"
    for name in ("HRF", "DRIVE", "LES-AV"):
        rows = []
        for case, eye in _eyes(name, split):
            truth, fov = nf.read_image(case.classes), case.fov and nf.read_mask(case.fov)
            scores, theirs = (nf.evaluate(one, truth, fov) for one in (eye, eye.edited(vessels=truth)))
            rows.append((scores.class_accuracy, scores.class_dice, theirs.class_accuracy))
        yield name, *np.mean(rows, axis=0)


def landmarks(split):
    yield "Landmarks", "Set", "Photographs", "Figure"
    for name in ("IDRiD", "DRIVE", "AV-WIDE"):
        pairs = [(eye.disc, nf.read_mask(case.disc)) for case, eye in _eyes(name, split) if case.disc]
        yield (
            "Disc's Dice",
            name,
            len(pairs),
            np.mean([_dice(disc.mask, true) if disc else 0 for disc, true in pairs]),
        )

    known = [
        (eye, *marked("IDRiD")[case.image.stem])
        for case, eye in _eyes("IDRiD", split)
        if case.image.stem in marked("IDRiD")
    ]
    hits = [
        bool(eye.fovea) and math.dist(eye.fovea, fovea) < math.dist(disc, fovea) / 10
        for eye, disc, fovea in known
    ]
    yield "Fovea within a tenth of its distance from the disc", "IDRiD", len(hits), np.mean(hits)

    without = [
        [_without(eye, *places) for places in ((disc, fovea), (fovea, disc))] for eye, disc, fovea in known
    ]
    yield (
        "No disc, in a crop that leaves it out",
        "IDRiD",
        len(known),
        np.mean([one.disc is None for one, _ in without]),
    )
    yield (
        "No fovea, in a crop that leaves it out",
        "IDRiD",
        len(known),
        np.mean([one.fovea is None for _, one in without]),
    )


def _without(eye, gone, kept):
    """Analyse the part of a photograph that lies on one landmark's side of the other."""
    margin = NARROWER * math.dist(gone, kept) / 2.5
    columns = slice(round(gone[1] + margin), None) if kept[1] > gone[1] else slice(round(gone[1] - margin))
    return nf.analyze(eye.image[:, columns], fov=eye.fov[:, columns])


def sides(split):
    yield "Side", "Photographs", "Right", "None", "Wrong", "Mirrored gives the other"
    chase = {
        part: [
            (eye, {"L": "left", "R": "right"}[case.image.stem[-1]]) for case, eye in _eyes("CHASE_DB1", part)
        ]
        for part in {"tune", split}
    }
    places = marked("IDRiD")
    idrid = [
        (eye, "right" if np.subtract(*places[case.image.stem])[1] > 0 else "left")
        for case, eye in _eyes("IDRiD", split)
        if case.image.stem in places
    ]
    sets = {
        "CHASE_DB1, all": [one for part in chase.values() for one in part],
        f"CHASE_DB1, {split}": chase[split],
        "IDRiD": idrid,
    }
    for title, pairs in sets.items():
        right, blank = (
            sum(eye.side == (side if is_given else None) for eye, side in pairs) for is_given in (True, False)
        )
        mirrored = [{eye.side, nf.analyze(eye.image[:, ::-1]).side} == {"left", "right"} for eye, _ in pairs]
        yield title, len(pairs), right, blank, len(pairs) - right - blank, sum(mirrored)


BENCHMARKS = classes, landmarks, sides

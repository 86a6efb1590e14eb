"""Whether an eye's measures come out the same twice, and whether they are right."""

import os
from functools import cache
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
from datasets import cases
from drawn_eyes import drawn_eye

import napari_fundus as nf
from napari_fundus.core.classes import arteries_and_veins, classes_in
from napari_fundus.measures.calibre import knudtson
from napari_fundus.measures.table import OF_EYES

CALIBRES = "crae", "crve", "avr"


@cache
def ridb():
    """Return the Eye of each shot, by the name of its eye."""
    eyes = {}
    for path in sorted((Path(os.environ["FUNDUS_DATA"]) / "RIDB/images").iterdir()):
        eyes.setdefault(path.stem.split("_")[0], []).append(nf.analyze(nf.read_image(path)))
    return eyes


def _ridb_table():
    return pd.DataFrame([{"eye": name, **eye.measures} for name, shots in ridb().items() for eye in shots])


def icc(values, eyes):
    """Return the one-way intraclass correlation, for any numbers of shots."""
    groups = values.dropna().groupby(eyes)
    counts, total = groups.count(), groups.count().sum()
    within = (groups.var() * (counts - 1)).sum() / (total - len(counts))
    between = (counts * (groups.mean() - values.mean()) ** 2).sum() / (len(counts) - 1)
    shots = (total - (counts**2).sum() / total) / (len(counts) - 1)
    return (between - within) / (between + (shots - 1) * within)


def repeatability(split):
    yield "RIDB", "Variation within an eye", "ICC", "Blank"
    table = _ridb_table()
    for name in (one.name for one in OF_EYES):
        values = table[name] - ("tortuosity" in name)
        groups = values.groupby(table.eye)
        variation = np.sqrt(((groups.std() / groups.mean()) ** 2).mean())
        yield f"`{name}`", f"{variation:.1%}", f"{icc(values, table.eye):.2f}", f"{values.isna().mean():.0%}"


def errors(split):
    yield "RIDB", *CALIBRES
    table = _ridb_table()
    away = [
        (table[name] - table.groupby("eye")[name].transform("mean")).abs() / table[f"{name}_se"]
        for name in CALIBRES
    ]
    yield (
        "Shots within two standard errors of their eye's mean",
        *(f"{(one.dropna() <= 2).mean():.0%}" for one in away),
    )


def _shrunk(eye):
    zoom = 600 / eye.field_diameter
    return cv2.resize(eye.image, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_AREA), zoom


def _blurred(eye):
    return cv2.GaussianBlur(eye.image, (0, 0), eye.field_diameter / 540), 1


def _turned(degrees, step=1):
    def turn(eye):
        height, width = eye.fov.shape
        side, move = (
            round(np.hypot(height, width)),
            cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1),
        )
        move[:, 2] += (side - width) / 2, (side - height) / 2
        return cv2.warpAffine(eye.image, move, (side, side), flags=cv2.INTER_CUBIC)[:, ::step], 1

    return turn


def steadiness(split):
    names = *CALIBRES, "width", "density", "tortuosity"
    yield "Median change", "Set", *names
    changes = {"Shrunk to a 600-pixel field": _shrunk, "Blurred by σ = 1/540 of the field": _blurred}
    changes |= {
        "Mirrored": lambda eye: (eye.image[:, ::-1], 1),
        "Turned 37°": _turned(37),
        "Turned 115° and mirrored": _turned(115, -1),
    }
    for name in ("LES-AV", "HRF"):
        eyes = [nf.analyze(nf.read_image(case.image)) for case in cases(name, split)[:12]]
        for title, change in changes.items():
            ratios = []
            for eye in eyes:
                image, zoom = change(eye)
                after = nf.analyze(image).measures
                units = [zoom if one in ("crae", "crve", "width") else 1 for one in names]
                pairs = np.array([(after[one], eye.measures[one]) for one in names]).T - [
                    one == "tortuosity" for one in names
                ]
                ratios.append(pairs[0] / pairs[1] / units)
            yield title, name, *(f"{one:.1%}" for one in np.nanmedian(np.abs(np.subtract(ratios, 1)), axis=0))


def _widths_from_the_mask(eye, label, mask):
    """Return the equivalent of the same trunks, with each width taken from a grader's mask."""
    found = nf.measure(mask).graph
    is_clear = np.isfinite(found.local_widths)
    points, widths = found.centrelines.points[is_clear], found.local_widths[is_clear]
    trunks = [one for one in eye.measurements.trunks if one.label == label]
    nearest = [np.linalg.norm(one.points[:, None] - points, axis=2).argmin(axis=1) for one in trunks]
    return (
        knudtson([np.median(widths[one]) for one in nearest], {1: 0.88, 2: 0.95}[label]) if trunks else np.nan
    )


def graders(split):
    yield "LES-AV, Pearson's r with the figure from", *CALIBRES
    rows = []
    for case in cases("LES-AV", split):
        eye = nf.analyze(nf.read_image(case.image))
        arteries, veins = arteries_and_veins(classes_in(nf.read_image(case.classes)))
        theirs = eye.edited(arteries=arteries, veins=veins)
        crae, crve = _widths_from_the_mask(theirs, 1, arteries), _widths_from_the_mask(theirs, 2, veins)
        rows.append(
            [[one.measures[name] for name in CALIBRES] for one in (eye, theirs)] + [[crae, crve, crae / crve]]
        )
    ours, *others = (pd.DataFrame(one) for one in np.swapaxes(rows, 0, 1))
    for title, other in zip(
        ("the graders' arteries and veins", "those, and their masks' own widths"), others, strict=True
    ):
        yield title, *ours.corrwith(other)


def known_widths(split):
    yield "Drawn eyes, error", "CRAE: mean", "worst", "CRVE: mean", "worst"
    for profile in ("cylinder", "flat"):
        for side, blur in [(600, 0.7), (1200, 1), (1200, 2.5), (2400, 2)]:
            errors = []
            for seed in range(4):
                drawn = drawn_eye(side, blur, profile, seed)
                eye = nf.analyze(drawn.image).edited(
                    arteries=drawn.arteries, veins=drawn.veins, disc=drawn.disc
                )
                errors.append([eye.measures["crae"] / drawn.crae - 1, eye.measures["crve"] / drawn.crve - 1])
            cells = ((column.mean(), max(column, key=abs)) for column in np.transpose(errors))
            yield (
                f"{profile}, {side} pixels, blur σ = {blur}",
                *(f"{one:+.1%}" for pair in cells for one in pair),
            )


BENCHMARKS = repeatability, errors, steadiness, graders, known_widths

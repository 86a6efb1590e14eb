"""Fit the constants of `confidence` to the shipped vessel network: `python -m training.confidence`."""

import numpy as np

import napari_fundus as nf
from benchmarks.datasets import NAMES, loaded
from benchmarks.mishaps import FLAWS
from napari_fundus.vessels.confidence import Evidence, evidence_of


def observed(name):
    """Yield each of a set's tuning photographs as taken, and with one flaw: its evidence and its Dice."""
    flaws = list(FLAWS.values())
    for number, (image, truth, region) in enumerate(loaded(name, "tune")):
        fov = nf.field_of_view(image)
        for picture in (image, flaws[number % len(flaws)](image, fov)):
            result = nf.segment(picture, fov=fov)
            yield (
                *evidence_of(result.enhanced, result.mask, fov),
                nf.evaluate(result.mask, truth, region).dice,
            )


def main():
    sets = [np.array(list(observed(name))) for name in NAMES["tune"]]
    # Each set's graders have a style of their own, which no evidence can show. So slopes come from within sets.
    centred = np.concatenate([(rows - rows.mean(axis=0)) / np.sqrt(len(rows)) for rows in sets])
    slopes = np.linalg.lstsq(centred[:, :-1], centred[:, -1])[0]
    offset = np.mean([np.mean(rows[:, -1] - rows[:, :-1] @ slopes) for rows in sets])
    print(f"WEIGHTS, OFFSET = {Evidence(*slopes.round(3).tolist())}, {offset:.3f}")


if __name__ == "__main__":
    main()

"""Fit the constants of `confidence` to the shipped vessel network: `python -m training.confidence`."""

import numpy as np

import napari_fundus as nf
from benchmarks.datasets import NAMES, loaded


def observed(name):
    """Yield the evidence and the Dice of each of a set's tuning photographs."""
    for image, truth, region in loaded(name, "tune"):
        result = nf.segment(image)
        yield *result.evidence().terms, nf.evaluate(result.mask, truth, region).dice


def main():
    sets = [np.array(list(observed(name))) for name in NAMES["tune"]]
    # Each set's graders have a style of their own, which no evidence can show. So slopes come from within sets.
    # Each set has an equal say in them, however widely its Dice varies.
    centred = np.concatenate(
        [(rows - rows.mean(axis=0)) / (rows[:, -1].std() * np.sqrt(len(rows))) for rows in sets]
    )
    slopes = np.linalg.lstsq(centred[:, :-1], centred[:, -1])[0]
    offset = np.mean([np.mean(rows[:, -1] - rows[:, :-1] @ slopes) for rows in sets])
    print(f"SLOPES, OFFSET = {tuple(slopes.round(3).tolist())}, {offset:.3f}")


if __name__ == "__main__":
    main()

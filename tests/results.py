"""Reading and editing a results folder, as a user would."""

from pathlib import Path

import numpy as np
import pandas as pd

import napari_fundus as nf

MASK = Path("out/masks/visit/0.png.png")


def table(out="out"):
    return pd.read_csv(f"{out}/results.csv", index_col="file").fillna({"message": ""})


def edit(path=MASK, row=100):
    mask = nf.read_mask(path)
    mask[row : row + 10, 100:200] = True
    nf.write_mask(path, mask)
    return mask


def holds(path, mask):
    return np.array_equal(nf.read_mask(path), mask)


def is_kept(mask, out="out"):
    return any(holds(path, mask) for path in Path(out).rglob("*.png"))

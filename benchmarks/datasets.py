"""The public data sets, and their splits. The variable FUNDUS_DATA names the folder that holds them."""

import os
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

import napari_fundus as nf

NAMES = {
    "tune": ["DRIVE", "CHASE_DB1", "HRF", "FIVES", "LES-AV", "AV-WIDE"],
    "test": ["DRIVE", "STARE", "CHASE_DB1", "HRF", "LES-AV", "AV-WIDE"],
}
# LES-AV and AV-WIDE are too small to split, so they tune and test alike.
LAST_TUNING_SUBJECT = 10  # In CHASE_DB1 and HRF, later subjects are the test split.


@dataclass(frozen=True)
class Case:
    """One photograph's files."""

    image: Path
    truth: Path | None
    fov: Path | None = None
    second: Path | None = None
    classes: Path | None = None
    disc: Path | None = None

    def load(self):
        """Return the photograph, its truth, and the region to score: the set's own field, else the whole image."""
        image, truth = nf.read_image(self.image), nf.read_mask(self.truth)
        return image, truth, nf.read_mask(self.fov) if self.fov else np.ones_like(truth)


def cases(name: str, split: str) -> list[Case]:
    """List a set's "tune" or "test" split."""
    root = Path(os.environ["FUNDUS_DATA"]) / name
    folders = ["images", "labels", "fov", "labels2", "av", "disc"]
    if name == "DRIVE":
        root /= {"tune": "training", "test": "test"}[split]
        folders = ["images", "1st_manual", "mask", "2nd_manual", "av", "disc"]

    def beside(image: Path, folder: str) -> Path | None:
        key = image.stem.split("_")[0] if name == "DRIVE" else image.stem
        return next((root / folder).glob(f"{key}[._]*"), None)

    def is_tuning(image: Path) -> bool:
        if name == "IDRiD":
            return image.stem.startswith("train")
        return int(image.stem.removeprefix("Image_")[:2]) <= LAST_TUNING_SUBJECT

    images = sorted((root / "images").iterdir())
    if name in ("CHASE_DB1", "HRF", "IDRiD"):
        images = [image for image in images if is_tuning(image) == (split == "tune")]
    return [Case(image, *(beside(image, folder) for folder in folders[1:])) for image in images]


@cache
def marked(name: str) -> dict:
    """Return the places that a set's graders marked, as (row, column): for each file's stem, its disc and fovea."""
    root = Path(os.environ["FUNDUS_DATA"]) / name
    if name == "IDRiD":
        rows = pd.read_csv(root / "landmarks.csv", index_col=0).iterrows()
        return {Path(file).stem: tuple(row.to_numpy().reshape(2, 2)) for file, row in rows}
    if name == "HRF":  # The mean of two experts.
        rows = pd.read_csv(root / "discs.csv", index_col=0).iterrows()
        return {stem: (row.to_numpy().reshape(2, 3).mean(axis=0)[:2], None) for stem, row in rows}
    return {}


@cache
def loaded(name: str, split: str) -> list:
    """Return (photograph, truth, region to score) for each case of a split."""
    return [case.load() for case in cases(name, split)]


@cache
def in_their_fields(name: str, split: str) -> list:
    """Return the same with a field of view for the region: the set's own, else the detected one."""
    return [
        (image, truth, nf.field_of_view(image) if region.all() else region)
        for image, truth, region in loaded(name, split)
    ]


def dice_of(mask, truth, region=True):
    mask, truth = mask & region, truth & region
    return 2 * (mask & truth).sum() / (mask.sum() + truth.sum())

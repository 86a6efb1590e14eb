"""What a results folder remembers of each input, and the row that it shows for it."""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field
from typing import Any

import numpy as np

from ..analysis.measures import SUMMARY
from ..analysis.scores import SCORES
from ..files.pairing import Source
from ..segmentation.arrays import Pixels

OK, SKIPPED, ERROR = "ok", "skipped", "error"
BASICS = ("file", "status", "message", "edited", "quality", "poor_quality")
SCORE_COLUMNS = ("region", *SCORES)
DETAILS = ("mask", "field_diameter", "polarity", "mse", "optimal_mse", "source", "truth", "fov", "version")
COLUMNS = (*BASICS, *SCORE_COLUMNS, *SUMMARY, *DETAILS)


@dataclass(frozen=True, slots=True)
class Wanted:
    """The figures to work out for a mask. Changing these never calls for segmenting again."""

    whole_image: bool = False
    measure: bool = False
    pixel_size_um: float | None = None


@dataclass(frozen=True, slots=True)
class Record:
    """One input's state.

    Attributes
    ----------
    stamp
        The sizes and times of its files. While these hold, so does the row.
    made
        Our last mask for it: digests of the pixels that went in and came out, and what `segment` found.
    """

    source: Source
    wanted: Wanted
    stamp: str = ""
    made: dict[str, Any] = field(default_factory=dict)
    row: dict[str, Any] = field(default_factory=dict)

    @property
    def rank(self) -> float:
        """A number that sorts the worst first: failures, then by Dice, then by quality."""
        if self.row["status"] != OK:
            return -1 if self.row["status"] == ERROR else 3
        dice = self.row.get("dice")
        return float(dice if dice is not None and dice == dice else 1 + self.row["quality"])

    def to_json(self) -> str:
        parts = {"source": asdict(self.source), "wanted": asdict(self.wanted)}
        return json.dumps(parts | {"stamp": self.stamp, "made": self.made, "row": self.row})

    @classmethod
    def from_json(cls, text: str) -> "Record":
        stored = json.loads(text)
        return cls(**stored | {"source": Source(**stored["source"]), "wanted": Wanted(**stored["wanted"])})


def stamp_of(*paths: str | os.PathLike[str] | None) -> str:
    """Return text that changes whenever one of these files does."""
    return "".join(f"{_state(path) if path else ''};" for path in paths)


def _state(path: str | os.PathLike[str]) -> str:
    try:
        state = os.stat(path)  # noqa: PTH116
    except OSError:
        return "absent"
    return f"{state.st_size},{state.st_mtime_ns},{state.st_ctime_ns}"


def digest(*pictures: Pixels | None) -> str:
    """Return a fingerprint of pixels, which stays the same when a file is only saved again."""
    fingerprint = hashlib.sha256()
    for picture in pictures:
        if picture is not None:
            fingerprint.update(repr(picture.shape).encode())
            fingerprint.update((np.packbits(picture) if picture.dtype == bool else picture).data)
    return fingerprint.hexdigest()[:32]

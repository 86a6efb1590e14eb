"""What a grader has said of one eye, besides painting: a verdict, and landmarks. Each is a small JSON file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from ..anatomy.disc import Disc
from ..eye import USER, Eye

ACCEPTED, UNGRADABLE, EXCLUDED = "accepted", "ungradable", "excluded"
VERDICT_COLUMNS = "verdict", "comment", "grader", "graded_at"
LANDMARKS = "disc", "fovea", "side", "excluded"


@dataclass(frozen=True, slots=True)
class Grade:
    """A verdict, with who gave it and when.

    Attributes
    ----------
    landmarks
        The parts that the grader set, as `Eye.edited` takes them.
    clashes
        A sentence for each time that two graders saved this eye without seeing each other's work.
    """

    verdict: str = ""
    comment: str = ""
    grader: str = ""
    graded_at: str = ""
    landmarks: Mapping[str, Any] = field(default_factory=dict)
    clashes: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, path: Path) -> "Grade":
        if not path.exists():
            return cls()
        try:
            return cls(**json.loads(path.read_bytes()))
        except (ValueError, TypeError) as error:
            raise ValueError(f"The grader's file {path} is damaged: mend it, or remove it.") from error

    def encoded(self) -> bytes:
        return json.dumps(asdict(self)).encode()

    def given(self, verdict: str, grader: str) -> "Grade":
        """Return it with a verdict that is given now."""
        now = datetime.now().astimezone().isoformat(timespec="seconds")
        return replace(self, verdict=verdict, grader=grader, graded_at=now)

    def with_landmarks_of(self, eye: Eye) -> "Grade":
        own = (name for name in LANDMARKS if name in eye.parts and eye.parts[name].maker == USER)
        return replace(self, landmarks={name: as_json(eye.parts[name].value) for name in own})

    def cells(self) -> dict[str, str]:
        return {name: getattr(self, name) for name in VERDICT_COLUMNS}


def as_json(part: object) -> object:
    """Return a landmark as lists of numbers, or as it is."""
    value = part.outline if isinstance(part, Disc) else part
    return np.asarray(value).tolist() if isinstance(value, np.ndarray | tuple) else value

"""What a results folder remembers of each input, and the row that it shows for it."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any

from ..files.sources import Source
from ..networks import anatomy_fingerprint
from ..vessels.confidence import is_poor
from .fingerprints import FileState


class Status(StrEnum):
    """How an input fared. One that was never meant as a photograph is skipped."""

    OK = "ok"
    SKIPPED = "skipped"
    ERROR = "error"


@dataclass(frozen=True, slots=True)
class RequestedFigures:
    """The figures to work out for a mask. Changing these never calls for segmenting again."""

    whole_image: bool = False
    measure: bool = False
    pixel_size_um: float | None = None
    expects_truth: bool = False
    ruler: str | None = None


@dataclass(frozen=True, slots=True)
class FoundIn:
    """The folder that was given for a photograph: its `identity` on its disk, and whether the two share a drive."""

    identity: str = ""
    is_on_its_drive: bool = True


@dataclass(frozen=True, slots=True)
class Findings:
    """What `segment` found, besides the mask."""

    confidence: float
    quality: float
    field_diameter: float
    polarity: str
    mse: float
    optimal_mse: float
    version: str


@dataclass(frozen=True, slots=True)
class AutomaticMask:
    """Our last mask for an input.

    Attributes
    ----------
    photograph, inputs, mask
        Digests of the photograph's pixels, of those with any field-of-view mask, and of the mask that came out.
    recipe, method, fingerprint
        The key of the settings and weights that made it, its method, and that of the method's network.
    """

    photograph: str
    inputs: str
    mask: str
    recipe: str
    method: str
    fingerprint: str | None
    findings: Findings


@dataclass(frozen=True, slots=True)
class Outcome:
    """The figures of one input, or why it has none. `measured_by` is the fingerprint of the anatomy's networks.

    A message is not `remarkable` if it only says that lesser measures are blank, as many cameras never show a fovea.
    """

    status: Status
    message: str = ""
    has_mask: bool = False
    edited: bool = False
    side: str | None = None
    scores: Mapping[str, Any] = field(default_factory=dict)
    measures: Mapping[str, Any] = field(default_factory=dict)
    measured_by: str = ""
    why_no_avr: str = ""
    is_remarkable: bool = True

    @property
    def remark(self) -> str:
        return self.message if self.is_remarkable else ""


@dataclass(frozen=True, slots=True)
class Record:
    """One input's state.

    Attributes
    ----------
    home
        Where the results folder was when the source's paths were last good, so that they can move with it.
    files
        Its files as the last job left them, by role.
    is_settled
        Whether the outcome holds for as long as those files, the source and the requested figures stay.
    is_listed
        Whether it has a row. Format 1 hid inputs that might only have been unplugged.
    note
        What its next row must say of something that was done before the job.
    verdict, cells, own_pixel_size_um
        The grader's cells of its row, those from the user's table, and the pixel size in that table.
    """

    source: Source
    requested: RequestedFigures
    home: str
    found_in: FoundIn = field(default_factory=FoundIn)
    files: Mapping[str, FileState] = field(default_factory=dict)
    automatic: AutomaticMask | None = None
    outcome: Outcome = Outcome(Status.ERROR, "The run stopped before this input: run it again.")
    is_settled: bool = False
    is_listed: bool = True
    note: str = ""
    verdict: Mapping[str, str] = field(default_factory=dict)
    cells: Mapping[str, str] = field(default_factory=dict)
    own_pixel_size_um: float | None = None

    @property
    def is_measured_today(self) -> bool:
        """Whether any measures that it has are those that this release would give."""
        return not self.outcome.measures or self.outcome.measured_by == anatomy_fingerprint()

    @property
    def is_flagged(self) -> bool:
        """Whether its row has a warning that a grader should look into."""
        row = self.row()
        return bool(self.outcome.status == Status.ERROR or self.outcome.remark or row.get("poor_quality"))

    @property
    def content(self) -> str | None:
        """The digest of the photograph's file, when it was last read."""
        return self.files["image"].content if "image" in self.files else None

    @property
    def photograph_key(self) -> str | None:
        """The digest of the pixels that its mask was made from."""
        return self.automatic.photograph if self.automatic else None

    @property
    def rank(self) -> float:
        """A number that sorts the worst first: failures, then by Dice, by confidence, and by quality."""
        if self.outcome.status != Status.OK or self.automatic is None:
            return 4 if self.outcome.status == Status.SKIPPED else -1
        findings = self.automatic.findings
        figures = self.outcome.scores.get("dice", math.nan), 1 + findings.confidence, 2 + findings.quality
        return float(next(figure for figure in figures if not math.isnan(figure)))

    def row(self) -> dict[str, Any]:
        """Return its cells in results.csv."""
        source, outcome = self.source, self.outcome
        cells: dict[str, Any] = {
            "file": source.name,
            "status": outcome.status.value,
            "message": outcome.message,
            "source": source.image,
            "truth": source.truth,
            "fov": source.fov,
            "side": outcome.side,
        }
        if outcome.has_mask and self.automatic is not None:
            findings = self.automatic.findings
            cells |= asdict(findings) | {"poor_quality": is_poor(findings.confidence, findings.quality)}
            cells |= {"edited": outcome.edited, "mask": f"masks/{source.name}.png"}
        return {**self.cells, **cells, **self.verdict, **outcome.scores, **outcome.measures}

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> "Record":
        stored = json.loads(text)
        automatic, outcome = stored["automatic"], stored["outcome"]
        stored["source"] = Source(**stored["source"])
        stored["requested"] = RequestedFigures(**stored["requested"])
        stored["found_in"] = FoundIn(**stored.get("found_in", {}))
        stored["files"] = {role: FileState(**state) for role, state in stored["files"].items()}
        stored["outcome"] = Outcome(**outcome | {"status": Status(outcome["status"])})
        if automatic is not None:
            stored["automatic"] = AutomaticMask(**automatic | {"findings": Findings(**automatic["findings"])})
        return cls(**stored)

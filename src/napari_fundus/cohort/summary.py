"""How a run ended."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import fmean

from ..evaluation.scores import CLASS_SCORES, SCORES
from .folder import TABLE
from .records import Record, Status

MOST_PROBLEMS_SHOWN = 10


@dataclass(frozen=True, repr=False)
class Cohort:
    """How a run ended.

    Attributes
    ----------
    counts
        The number of inputs with each status.
    reused
        How many of them an earlier run had finished.
    scores
        Mean scores in `region`, over the `scored` inputs that have a truth.
    problems
        The names and messages of the first few inputs that are not ok.
    remarks
        How many inputs are ok, but have a message in their row.
    passed_over
        The suffixes of files in the folders that are no pictures, with their counts.
    unpaired
        How many inputs found no "truth" mask, and how many no "fov" mask, where those were given.
    mismatches
        What did not match between the inputs and the user's table.
    """

    folder: Path
    counts: Mapping[str, int]
    reused: int
    scores: Mapping[str, float]
    scored: int
    region: str | None
    problems: Sequence[str]
    remarks: int
    passed_over: Mapping[str, int] = field(default_factory=dict)
    unpaired: Mapping[str, int] = field(default_factory=dict)
    mismatches: Sequence[str] = ()

    @property
    def failed(self) -> int:
        return self.counts.get(Status.ERROR, 0)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        reused = f" ({self.reused} done before)" if self.reused else ""
        lines = [f"{counts}{reused}.", *self.problems, *self.mismatches]
        for kind, count in self.unpaired.items():
            lines.append(f"No {kind} mask pairs with {count} of the inputs.")
        if self.remarks:
            lines.append(f"Rows that are ok, but have a note in the message column: {self.remarks}.")
        if self.passed_over:
            kinds = ", ".join(
                f"{count} {suffix or 'with no suffix'}" for suffix, count in self.passed_over.items()
            )
            lines.append(f"Passed over files that are not named as pictures: {kinds}.")
        if self.scored:
            means = ", ".join(f"{name} {mean:.4f}" for name, mean in self.scores.items())
            lines.append(f"Means of the {self.scored} with a truth ({self.region}): {means}.")
        return "\n".join([*lines, f"The table is {self.folder / TABLE}"])


class Tally:
    """Adds up a run's records as they come."""

    def __init__(self) -> None:
        self.counts, self.reused = Counter({Status.OK.value: 0}), 0
        self._remarks, self._problems, self._regions = 0, list[str](), Counter[str]()
        self._scores = defaultdict[tuple[str, str], list[float]](list)

    def add(self, record: Record) -> None:
        outcome = record.outcome
        self.counts[outcome.status.value] += 1
        if outcome.status == Status.OK:
            self._remarks += bool(outcome.remark)
        elif len(self._problems) < MOST_PROBLEMS_SHOWN:
            self._problems.append(f"{record.source.name}: {outcome.message}")
        if region := outcome.scores.get("region"):
            self._regions[region] += 1
            for name in (*SCORES, *CLASS_SCORES):
                if name in outcome.scores:
                    self._scores[region, name].append(outcome.scores[name])

    def cohort(self, folder: Path) -> Cohort:
        # Runs may have scored different regions, whose means must not be pooled.
        region, scored = self._regions.most_common(1)[0] if self._regions else (None, 0)
        means = {name: _mean(some) for (where, name), some in self._scores.items() if where == region}
        return Cohort(folder, self.counts, self.reused, means, scored, region, self._problems, self._remarks)


def _mean(scores: list[float]) -> float:
    return fmean([one for one in scores if not math.isnan(one)] or [math.nan])

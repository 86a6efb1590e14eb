"""What a study says of its cohort as a whole: how many photographs were used, and how the main measures are spread."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from typing import Any

import numpy as np

from ..measures.table import MAIN
from .columns import BASIC, CLASS_SCORE, DETAIL, MEASURE, SCORE, VERDICT
from .grades import EXCLUDED, UNGRADABLE
from .records import Record, Status

BARS = 24


@dataclass(frozen=True)
class Distribution:
    """One measure over the photographs that are used. `bars` are a histogram's, as shares of the tallest."""

    title: str
    count: int
    least: float
    quartiles: list[float]
    greatest: float
    bars: list[float]


class Overview:
    """Adds up a folder's records as they come.

    Attributes
    ----------
    counts
        The photographs: "all", "failed", "edited", "used", and those of each verdict.
    reasons
        For "failed", "ungradable", "excluded", "edited" and "blank" (no AVR): how often each reason was given.
    """

    def __init__(self) -> None:
        self.counts, self.reasons = Counter[str](), defaultdict[str, Counter[str]](Counter)
        self.units, self.versions = Counter[str](), set[str]()
        self.table_columns: dict[str, None] = {}
        self.rows, self.is_scored, self.has_class_scores, self.is_measured = 0, False, False, False
        self._values = defaultdict[tuple[str, str], list[float]](list)

    def add(self, record: Record) -> None:
        outcome, verdict = record.outcome, record.verdict.get("verdict")
        self.rows += 1
        self.table_columns |= dict.fromkeys(record.cells)
        self.is_scored |= bool(outcome.scores) or record.source.truth is not None
        self.has_class_scores |= not CLASS_SCORE.keys().isdisjoint(outcome.scores)
        self.is_measured |= bool(outcome.measures) or record.requested.measure
        if outcome.status == Status.SKIPPED:
            return
        self.counts["all"] += 1
        if outcome.edited:
            self._count("edited", record.verdict.get("comment") or "no reason given")
        if outcome.status == Status.ERROR:
            self._count("failed", outcome.message.partition(": ")[0].rstrip("."))
        elif verdict in (UNGRADABLE, EXCLUDED):
            self._count(verdict, record.verdict["comment"] or "no reason given")
        else:
            self._use(record)

    def columns(self) -> list[str]:
        """Return the columns of results.csv. A user's own come right after the file's name."""
        groups = (SCORE, self.is_scored), (CLASS_SCORE, self.has_class_scores), (MEASURE, self.is_measured)
        figures = [name for names, is_used in groups if is_used for name in names]
        number, file, *others = BASIC
        return [number, file, *self.table_columns, *others, *VERDICT, *figures, *DETAIL]

    def distributions(self) -> list[Distribution]:
        """Return one for each main measure. Lengths in different units are never pooled."""
        found = []
        for (title, _), values in self._values.items():
            counts, _ = np.histogram(values, BARS)
            quartiles, bars = np.percentile(values, [25, 50, 75]).tolist(), (counts / counts.max()).tolist()
            found.append(Distribution(title, len(values), min(values), quartiles, max(values), bars))
        return found

    def _count(self, why: str, reason: str) -> None:
        self.counts[why] += 1
        self.reasons[why][reason] += 1

    def _use(self, record: Record) -> None:
        measures: Any = record.outcome.measures
        self.counts.update(["used", record.verdict.get("verdict") or "unseen"])
        self.versions.add(record.automatic.findings.version if record.automatic else "")
        if record.outcome.why_no_avr:
            self._count("blank", record.outcome.why_no_avr)
        if record.is_measured_today and (unit := measures.get("unit")):
            self.units[unit] += 1
            for one in MAIN:
                if (value := measures.get(one.name)) is not None and math.isfinite(value):
                    self._values[one.title(unit), unit * one.power].append(value)

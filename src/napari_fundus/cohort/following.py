"""Following a cohort's eyes from visit to visit, into changes.csv."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from textwrap import shorten
from typing import Any, NamedTuple, TypeAlias

from ..core.errors import explain
from ..core.progress import Progress, quietly
from ..core.types import PathLike
from ..core.workers import run_all
from ..files.finding import absolute
from ..files.tables import print_table
from ..visits import align
from .columns import CHANGE
from .folder import CHANGES, Folder
from .joining import cell_of
from .ledger import Ledger
from .publishing import publish, write_keeping_changes
from .records import Record, Status
from .reviewing import read_case
from .series import Series, is_left_out, series_in, visit_of
from .summary import MOST_PROBLEMS_SHOWN

Row: TypeAlias = dict[str, Any]


@dataclass(frozen=True, repr=False)
class FollowUp:
    """The `rows` of a folder's changes.csv, and the name of each photograph that is its eye's `single` one."""

    folder: Path
    rows: Sequence[Row]
    single: Sequence[str]

    @property
    def counts(self) -> Mapping[str, int]:
        return Counter({Status.OK.value: 0}) | Counter(row["status"] for row in self.rows)

    @property
    def failed(self) -> int:
        return self.counts.get(Status.ERROR, 0)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        problems = [f"{row['file']}: {row['message']}" for row in self.rows if row["status"] == Status.ERROR]
        single = (
            [f"No row for an eye's only photograph: {shorten(', '.join(self.single), 200)}"]
            if self.single
            else []
        )
        lines = f"Pairs: {counts or 'none'}.", *problems[:MOST_PROBLEMS_SHOWN], *single
        return "\n".join([*lines, f"The table is {self.folder / CHANGES}"])


class Task(NamedTuple):
    """One eye's photographs. They go to one worker, so that the first is analysed once."""

    folder: Folder
    series: Series

    def row(self, later: Record, status: Status, message: str) -> Row:
        participant, side, first, *_ = self.series
        row = {"participant": participant, "side": side, "visit": visit_of(later), "file": later.source.name}
        row |= {"first_visit": visit_of(first), "first_file": first.source.name} if first else {}
        return row | {"status": status.value, "message": message}

    def failed(self, message: str) -> list[Row]:
        return [self.row(later, Status.ERROR, message) for later in self.series.later]


def compare_visits(
    out: PathLike, *, workers: int | None = None, scheduler: str | None = None, progress: Progress = quietly
) -> FollowUp:
    """Compare each later photograph in a measured folder with the first of the same participant and side.

    The folder's table must have the columns participant and visit. It uses the graders' edits, and writes changes.csv.
    `workers` and `scheduler` are as for `segment_files`.
    """
    with Ledger.open(absolute(out)) as ledger:
        records = [one for one in ledger.records() if one.outcome.status != Status.SKIPPED]
        if not all(any(cell_of(one.cells, name) for one in records) for name in ("participant", "visit")):
            raise ValueError(
                f"{ledger.folder.path} has no participants and visits: measure it with a table "
                "that has the columns file, participant and visit (--table)."
            )
        if not any(one.outcome.measures for one in records):
            raise ValueError(f"{ledger.folder.path} is not measured yet: measure it first.")
        series = list(series_in(records))
        tasks = [Task(ledger.folder, one) for one in series if one.later]
        rows, total = list[Row](), sum(len(one.later) for one in series)
        with closing(run_all(_compared, tasks, workers, scheduler, _crashed)) as finished:
            for some in finished:
                rows += some
                progress(len(rows), total)
        rows.sort(key=lambda row: (row["participant"], row["side"] or "", row["file"]))
        write_keeping_changes(ledger, CHANGES, lambda file: print_table(file, list(CHANGE), rows))
        publish(ledger)
    return FollowUp(
        ledger.folder.path, rows, [one.first.source.name for one in series if one.first and not one.later]
    )


def _compared(task: Task) -> list[Row]:
    if (first := task.series.first) is None:
        return task.failed(task.series.problem)
    first_eye = cache(lambda: read_case(task.folder, first).eye.completed())

    def row(later: Record) -> Row:
        if record := next(filter(is_left_out, (first, later)), None):
            return task.row(later, Status.SKIPPED, f"{record.source.name} is {record.verdict['verdict']}.")
        try:
            visits = align(first_eye(), read_case(task.folder, later).eye)
            figures = {**visits.changes, "stretches": len(visits.centrelines)}
        except Exception as error:
            return task.row(later, Status.ERROR, explain(error))
        return task.row(later, Status.OK, figures.pop("note")) | figures

    return [row(later) for later in task.series.later]


def _crashed(task: Task) -> list[Row]:
    return task.failed("The worker died on this eye, perhaps for lack of memory: check its files.")

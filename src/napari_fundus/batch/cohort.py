"""Segmenting, measuring and correcting a whole cohort."""

import filecmp
import math
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

from ..analysis.measures import check_pixel_size
from ..analysis.scores import SCORES
from ..files.finding import absolute
from ..files.images import PathLike, read_mask, write_mask
from ..files.pairing import Source, find_images
from ..files.writing import unused_path
from ..progress import Progress, quietly
from ..segmentation.arrays import Mask
from ..segmentation.settings import SettingsLike, resolve
from ..workers import run_all
from .folder import TABLE, Layout, Ledger
from .job import Job, run
from .records import ERROR, OK, Record, Wanted, stamp_of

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
    passed_over
        The suffixes of files in the folders that are no pictures, with their counts.
    unpaired
        How many inputs found no "truth" mask, and how many no "fov" mask, where those were given.
    """

    folder: Path
    counts: Mapping[str, int]
    reused: int
    scores: Mapping[str, float]
    scored: int
    region: str | None
    problems: Sequence[str]
    passed_over: Mapping[str, int] = field(default_factory=dict)
    unpaired: Mapping[str, int] = field(default_factory=dict)

    @property
    def failed(self) -> int:
        return self.counts.get(ERROR, 0)

    def __repr__(self) -> str:
        counts = ", ".join(f"{count} {status}" for status, count in self.counts.items())
        lines = [f"{counts}{f' ({self.reused} done before)' if self.reused else ''}.", *self.problems]
        lines += [
            f"No {kind} mask pairs with {count} of the inputs." for kind, count in self.unpaired.items()
        ]
        if self.passed_over:
            kinds = ", ".join(
                f"{count} {suffix or 'with no suffix'}" for suffix, count in self.passed_over.items()
            )
            lines.append(f"Passed over files that are not named as pictures: {kinds}.")
        if self.scored:
            means = ", ".join(f"{name} {mean:.4f}" for name, mean in self.scores.items())
            lines.append(f"Means of the {self.scored} with a truth ({self.region}): {means}.")
        return "\n".join([*lines, f"The table is {self.folder / TABLE}"])


def segment_files(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    truth: PathLike | None = None,
    fov: PathLike | None = None,
    whole_image: bool = False,
    measure: bool = False,
    pixel_size_um: float | None = None,
    settings: SettingsLike = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = quietly,
    **changes: Any,
) -> Cohort:
    """Segment files and folders into the results folder `out`. Calling it again resumes.

    Parameters
    ----------
    truth, fov
        A folder or a glob of masks, which are paired with the photographs by name.
    whole_image
        Score over the whole image, not inside the field of view.
    measure, pixel_size_um
        Add the measures to the table, in micrometres if the size is given here or in a DICOM file.
    workers, scheduler
        The number of local processes (one per core by default), or the address of a Dask scheduler.
    settings, **changes
        As for `segment`.
    """
    settings = resolve(settings, **changes)
    check_pixel_size(pixel_size_um)
    passed_over = Counter[str]()
    sources = find_images(paths, truth, fov, lambda path: passed_over.update([path.suffix.lower()]))
    layout = Layout.for_segmenting(absolute(out), settings)

    def plan(source: Source, old: Record | None) -> Record:
        """Keep the masks and the measures of an earlier run, where this one does not speak of them."""
        if old is None:
            return Record(source, Wanted(whole_image, measure, pixel_size_um))
        source = replace(
            source,
            truth=source.truth if truth else old.source.truth,
            fov=source.fov if fov else old.source.fov,
        )
        wanted = Wanted(whole_image, measure or old.wanted.measure, pixel_size_um or old.wanted.pixel_size_um)
        return _revised(old, source, wanted)

    with Ledger.open(layout) as ledger:
        _check_names(ledger, sources)
        jobs = (Job(layout, plan(source, ledger.get(source.name))) for source in sources)
        cohort = _carry_out(ledger, jobs, len(sources), workers, scheduler, progress)
    asked = [name for name, given in [("truth", truth), ("fov", fov)] if given]
    unpaired = Counter(name for source in sources for name in asked if getattr(source, name) is None)
    return replace(cohort, passed_over=passed_over, unpaired=unpaired)


def measure_folder(
    out: PathLike,
    *,
    pixel_size_um: float | None = None,
    workers: int | None = None,
    progress: Progress = quietly,
) -> Cohort:
    """Add the measures to a finished results folder, without segmenting again."""
    check_pixel_size(pixel_size_um)
    layout = Layout.read(absolute(out))
    with Ledger.open(layout) as ledger:
        sources = [record.source for record in ledger.records() if record.made]
        for source in sources:
            if not Path(source.image).exists():
                raise ValueError(
                    f"The field of view comes from the photograph, and {source.image} is gone: "
                    "run segment on its new place with --measure, which keeps the masks."
                )

        def jobs() -> Iterator[Job]:
            for old in filter(None, (ledger.get(source.name) for source in sources)):
                wanted = replace(
                    old.wanted, measure=True, pixel_size_um=pixel_size_um or old.wanted.pixel_size_um
                )
                yield Job(layout, _revised(old, old.source, wanted), may_segment=False)

        return _carry_out(ledger, jobs(), len(sources), workers, None, progress)


def read_records(out: PathLike) -> tuple[Layout, list[Record]]:
    """Return a results folder's layout and its records, worst first."""
    layout = Layout.read(absolute(out))
    with Ledger.open(layout) as ledger:
        return layout, list(ledger.records(worst_first=True))


def save_correction(layout: Layout, record: Record, mask: Mask, replacing: Mask) -> Record:
    """Save a grader's mask for one input, and redo its row. `replacing` is the mask that they started from."""
    path = layout.mask(record.source.name)
    if path.exists() and not any(np.array_equal(read_mask(path), known) for known in (replacing, mask)):
        shutil.copyfile(path, unused_path(path, "edited"))  # Someone else's work, saved meanwhile.
    write_mask(path, mask)
    with Ledger.open(layout) as ledger:
        record = run(Job(layout, ledger.get(record.source.name) or record, may_segment=False))
        ledger.put(record)
        ledger.publish()
    return record


def _revised(old: Record, source: Source, wanted: Wanted) -> Record:
    return (
        old
        if (source, wanted) == (old.source, old.wanted)
        else replace(old, source=source, wanted=wanted, stamp="")
    )


def _check_names(ledger: Ledger, sources: list[Source]) -> None:
    """Refuse an input whose name is another's in this folder, and unlist inputs that have been deleted."""
    files = {source.name: source.image for source in sources}
    roots = {name.partition("/")[0] for name in files}
    deleted = []
    for record in ledger.records():
        name, old = record.source.name, record.source.image
        if name not in files:
            if name.partition("/")[0] in roots and not Path(old).exists():
                deleted.append(record)
        elif files[name] != old and not _is_same_file(files[name], record):
            raise ValueError(
                f"{files[name]} would share the output name {name} with {old}, which is in "
                f"{ledger.layout.path} already: choose another results folder."
            )
    for record in deleted:
        ledger.put(replace(record, stamp=""), listed=False)


def _is_same_file(path: str, record: Record) -> bool:
    """Tell a photograph that was moved or copied from a namesake. One that is gone has left only its size."""
    if Path(record.source.image).exists():
        return filecmp.cmp(record.source.image, path, shallow=False)
    return not record.stamp or record.stamp.split(",")[0] == stamp_of(path).split(",")[0]


def _carry_out(
    ledger: Ledger,
    jobs: Iterable[Job],
    total: int,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Cohort:
    counts, scores, problems = Counter({OK: 0}), defaultdict[tuple[str, str], list[float]](list), list[str]()
    regions, reused = Counter[str](), 0

    def tally(record: Record) -> None:
        row = record.row
        counts[row["status"]] += 1
        if row["status"] != OK and len(problems) < MOST_PROBLEMS_SHOWN:
            problems.append(f"{row['file']}: {row['message']}")
        if "region" in row:
            regions[row["region"]] += 1
            for name in SCORES:
                scores[row["region"], name] += [] if math.isnan(row[name]) else [row[name]]
        progress(counts.total(), total)

    def undone() -> Iterator[Job]:
        nonlocal reused
        for job in jobs:
            if job.record.stamp == job.stamp():
                reused += 1
                tally(job.record)
            else:
                yield job

    def crashed(job: Job) -> Record:
        return job.failed("The worker died on this file, perhaps for lack of memory: check the file.")

    try:
        with closing(run_all(run, undone(), workers, scheduler, crashed)) as records:
            for record in records:
                ledger.put(record)
                tally(record)
    finally:
        ledger.publish()
    region, scored = regions.most_common(1)[0] if regions else (None, 0)  # Runs may have differed in region.
    means = {name: fmean(values or [math.nan]) for (where, name), values in scores.items() if where == region}
    return Cohort(ledger.layout.path, counts, reused, means, scored, region, problems)

"""Segmenting and measuring a whole cohort."""

import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Unpack

from ..core.progress import Progress, quietly
from ..core.types import PathLike
from ..core.units import check_pixel_size
from ..core.workers import run_all
from ..files.finding import absolute
from ..files.sources import Source, find_images
from ..files.writing import PARTIAL
from ..vessels.settings import Changes, SettingsLike, including, resolve
from .folder import Folder
from .job import Job, run
from .joining import join_table
from .ledger import Ledger
from .locating import known_by_its_own_pixels
from .planning import earlier_requests, revised, top_folder, with_table_row
from .publishing import publish
from .reconciling import reconcile
from .records import Record, RequestedFigures, Status
from .summary import Cohort, Tally


def segment_files(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    truth: PathLike | None = None,
    fov: PathLike | None = None,
    whole_image: bool = False,
    measure: bool = False,
    pixel_size_um: float | None = None,
    ruler: str | None = None,
    table: PathLike | None = None,
    redo: bool = False,
    method: str | None = None,
    optimizer: str | None = None,
    settings: SettingsLike = None,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress = quietly,
    **changes: Unpack[Changes],
) -> Cohort:
    """Segment files and folders into the results folder `out`. Calling it again resumes.

    Parameters
    ----------
    truth, fov
        A folder or a glob of masks, which are paired with the photographs by name.
    whole_image
        Score over the whole image, not inside the field of view.
    measure, pixel_size_um, ruler
        Analyse and measure the whole eye. Lengths are in micrometres as for `analyze`.
    table
        A CSV file whose columns are joined to the rows by file name. One headed pixel_size_um sets each one's size.
    redo
        If the folder was made with other settings or weights, remake all its masks. Every edit is kept.
    workers, scheduler
        The number of local processes (one per core by default), or the address of a Dask scheduler.
    method, optimizer, settings, **changes
        As for `segment`.
    """
    settings = resolve(settings, including(changes, method=method, optimizer=optimizer))
    check_pixel_size(pixel_size_um, ruler)
    passed_over = Counter[str]()
    sources = find_images(paths, truth, fov, lambda path: passed_over.update([path.suffix.lower()]))
    asked = RequestedFigures(whole_image, measure, pixel_size_um, bool(truth), ruler)
    join = join_table(table, {source.name: source.image for source in sources}) if table else None

    with Ledger.open(Folder.read_or_start(absolute(out), settings).path) as ledger:
        folder = ledger.folder.making(settings, redo)
        earlier = earlier_requests(ledger)
        reconcile(ledger, sources, may_replace=redo)
        if folder != ledger.folder:
            folder.describe()
            ledger.folder = folder

        def planned(source: Source) -> Record:
            """Keep the masks and the figures of an earlier run, where this one does not speak of them."""
            usual = earlier.get(top_folder(source), earlier.get(None, RequestedFigures()))
            old = ledger.get(source.name) or Record(source, usual, str(folder.path))
            source = replace(source, truth=source.truth if truth else old.source.truth)
            source = replace(source, fov=source.fov if fov else old.source.fov)
            old = with_table_row(known_by_its_own_pixels(old, source), join)
            return revised(old, source, asked, folder)

        # The folder's other photographs are remade too, where they can be reached.
        names = {source.name for source in sources}
        others = [one.source.name for one in ledger.records() if one.source.name not in names] if redo else []
        records = chain(map(planned, sources), filter(None, map(ledger.get, others)))
        cohort = _carry_out(ledger, records, len(sources) + len(others), True, workers, scheduler, progress)
    given = [name for name, pattern in [("truth", truth), ("fov", fov)] if pattern]
    unpaired = Counter(name for source in sources for name in given if getattr(source, name) is None)
    mismatches = join.remarks if join else ()
    return replace(cohort, passed_over=passed_over, unpaired=unpaired, mismatches=mismatches)


def measure_folder(
    out: PathLike,
    *,
    pixel_size_um: float | None = None,
    ruler: str | None = None,
    table: PathLike | None = None,
    workers: int | None = None,
    progress: Progress = quietly,
) -> Cohort:
    """Add the measures to a finished results folder, without segmenting again. The arguments are `segment_files`'s."""
    check_pixel_size(pixel_size_um, ruler)
    with Ledger.open(absolute(out)) as ledger:
        sources = [record.source for record in ledger.records() if record.automatic]
        if sources and not any(os.path.exists(source.image) for source in sources):
            raise ValueError(
                f"Measuring needs the photographs, and {sources[0].image} and the rest are not there: plug their "
                "drive in, or run segment on their new place with --measure, which keeps the masks."
            )

        join = join_table(table, {source.name: source.image for source in sources}) if table else None

        def planned(old: Record) -> Record:
            asked = replace(old.requested, measure=True, pixel_size_um=pixel_size_um, ruler=ruler)
            return revised(with_table_row(old, join), old.source, asked, ledger.folder)

        records = map(planned, filter(None, (ledger.get(source.name) for source in sources)))
        cohort = _carry_out(ledger, records, len(sources), False, workers, None, progress)
    return replace(cohort, mismatches=join.remarks if join else ())


def _while_away(job: Job) -> Record:
    """Return the record of a photograph that cannot be reached. Its figures stay, if they are still those asked for."""
    record, automatic = job.record, job.record.automatic
    mask = job.files("mask").get("mask")
    is_as_left = mask is not None and "mask" in record.files and mask.content == record.files["mask"].content
    if record.is_settled and is_as_left and automatic and automatic.recipe == job.folder.recipe.key:
        return record
    message = f"{record.source.image} cannot be reached, so this row is not up to date: plug its drive in."
    outcome = replace(record.outcome, status=Status.ERROR, message=message)
    return replace(record, outcome=outcome, is_settled=False)


def _carry_out(
    ledger: Ledger,
    records: Iterable[Record],
    total: int,
    may_segment: bool,
    workers: int | None,
    scheduler: str | None,
    progress: Progress,
) -> Cohort:
    tally, token = Tally(), ledger.folder.path / f"{PARTIAL}{uuid.uuid4().hex}"

    def finish(record: Record) -> None:
        ledger.put(record)
        tally.add(record)
        progress(tally.counts.total(), total)

    def jobs() -> Iterator[Job]:
        for record in records:
            job = Job(ledger.folder, record, may_segment, token)
            if reused := job.reused():
                tally.reused += 1
                finish(reused)
            elif record.automatic and not os.path.exists(record.source.image):
                finish(_while_away(job))
            else:
                yield job

    def crashed(job: Job) -> Record:
        return job.failed("The worker died on this file, perhaps for lack of memory: check the file.")

    try:
        token.touch()
        with closing(run_all(run, jobs(), workers, scheduler, crashed)) as finished:
            for record in finished:
                finish(record)
    finally:
        publish(ledger)
    return tally.cohort(ledger.folder.path)

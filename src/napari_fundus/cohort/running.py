"""Segmenting and measuring a whole cohort."""

import os
import uuid
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import chain
from typing import Any, Unpack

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
from .joining import Join, join_table
from .ledger import Ledger
from .locating import found_in, known_by_its_own_pixels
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
        earlier = _earlier_requests(ledger)
        reconcile(ledger, sources, may_replace=redo)
        if folder != ledger.folder:
            folder.describe()
            ledger.folder = folder

        def planned(source: Source) -> Record:
            """Keep the masks and the figures of an earlier run, where this one does not speak of them."""
            usual = earlier.get(_top(source), earlier.get(None, RequestedFigures()))
            old = ledger.get(source.name) or Record(
                source, replace(usual, expects_truth=False), str(folder.path)
            )
            source = replace(source, truth=source.truth if truth else old.source.truth)
            source = replace(source, fov=source.fov if fov else old.source.fov)
            old = _joined(known_by_its_own_pixels(old, source), join)
            return _revised(old, source, _merged(old.requested, asked), folder)

        # The folder's other photographs are remade too, where they can be reached.
        names = {source.name for source in sources}
        others = [one.source.name for one in ledger.records() if one.source.name not in names] if redo else []
        records = chain(map(planned, sources), filter(None, map(ledger.get, others)))
        cohort = _carry_out(ledger, records, len(sources) + len(others), True, workers, scheduler, progress)
    given = [name for name, pattern in [("truth", truth), ("fov", fov)] if pattern]
    unpaired = Counter(name for source in sources for name in given if getattr(source, name) is None)
    return replace(
        cohort, passed_over=passed_over, unpaired=unpaired, mismatches=join.remarks if join else ()
    )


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
            return _revised(_joined(old, join), old.source, _merged(old.requested, asked), ledger.folder)

        records = map(planned, filter(None, (ledger.get(source.name) for source in sources)))
        cohort = _carry_out(ledger, records, len(sources), False, workers, None, progress)
    return replace(cohort, mismatches=join.remarks if join else ())


def _joined(record: Record, join: Join | None) -> Record:
    """Give a record its row of a new table, in place of any earlier one's. Another pixel size unsettles its figures."""
    if join is None:
        return record
    size, cells = join.pixel_sizes.get(record.source.name), join.cells.get(record.source.name, {})
    is_settled = record.is_settled and size == record.own_pixel_size_um
    return replace(record, cells=cells, own_pixel_size_um=size, is_settled=is_settled)


def _top(source: Source) -> str:
    """Return the name of the folder that an input was found through, which is empty for a single file."""
    return source.name.partition("/")[0] if "/" in source.name else ""


def _earlier_requests(ledger: Ledger) -> dict[str | None, RequestedFigures]:
    """Return what a new input inherits: by the folder that it is found through, and else (None) from them all.

    A pixel size or a ruler is handed on only by inputs that agree on it, since they may come from several cameras.
    """
    seen: dict[str | None, set[RequestedFigures]] = {}
    for record in ledger.records():
        for group in (_top(record.source), None) if record.automatic else ():
            seen.setdefault(group, set()).add(record.requested)

    def agreed(requests: set[RequestedFigures], name: str) -> Any:
        values = {getattr(one, name) for one in requests}
        return values.pop() if len(values) == 1 else None

    return {
        group: RequestedFigures(
            measure=any(one.measure for one in requests),
            pixel_size_um=agreed(requests, "pixel_size_um"),
            ruler=agreed(requests, "ruler"),
        )
        for group, requests in seen.items()
    }


def _merged(old: RequestedFigures, new: RequestedFigures) -> RequestedFigures:
    return replace(
        new,
        measure=new.measure or old.measure,
        pixel_size_um=None if new.ruler else new.pixel_size_um or old.pixel_size_um,
        ruler=None if new.pixel_size_um else new.ruler or old.ruler,
        expects_truth=new.expects_truth or old.expects_truth,
    )


def _revised(old: Record, source: Source, requested: RequestedFigures, folder: Folder) -> Record:
    """Return the record with this source and these figures. Other paths alone leave its outcome good."""
    is_settled = (
        old.is_settled and requested == old.requested and (source.truth is None) == (old.source.truth is None)
    )
    new = replace(old, source=source, requested=requested, is_settled=is_settled, is_listed=True)
    if not os.path.exists(source.image):
        return new
    return replace(new, home=str(folder.path), found_in=found_in(source))


def _while_away(job: Job) -> Record:
    """Return the record of a photograph that cannot be reached. Its figures stay, if they are still those asked for."""
    record, automatic = job.record, job.record.automatic
    mask = job.files("mask").get("mask")
    is_as_left = mask is not None and "mask" in record.files and mask.content == record.files["mask"].content
    if record.is_settled and is_as_left and automatic and automatic.recipe == job.folder.recipe.key:
        return record
    message = f"{record.source.image} cannot be reached, so this row is not up to date: plug its drive in."
    return replace(
        record, outcome=replace(record.outcome, status=Status.ERROR, message=message), is_settled=False
    )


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

"""The tables, the methods and the contact sheet, from the records."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import asdict
from itertools import islice
from typing import IO, Any
from urllib.parse import quote

from .. import networks
from ..core.units import RULERS
from ..files.pages import render, write_page
from ..files.tables import first_cell, open_table, print_table
from ..files.writing import PARTIAL, replacing, unused_path
from ..measures.whole_eye import LEAST_VESSELS
from ..vessels.settings import Settings
from . import columns
from .fingerprints import file_digest
from .folder import CHANGES, COLUMNS, MASKS, METHODS, SEGMENTS, SHEET, TABLE
from .ledger import Ledger
from .overview import Overview
from .records import Record

PAGE_SIZE = 100
MEASURED_EARLIER = "Its measures are an earlier release's: measure the folder again."


def publish(ledger: Ledger) -> None:
    overview = Overview()
    for record in ledger.records():
        overview.add(record)
    rows = ({"number": number + 1, **_row(one, overview)} for number, one in enumerate(ledger.records()))
    write_keeping_changes(ledger, TABLE, lambda file: print_table(file, overview.columns(), rows))
    if overview.units:
        write_keeping_changes(ledger, SEGMENTS, lambda file: _print_segments(file, ledger))
        write_keeping_changes(ledger, COLUMNS, lambda file: _print_columns(file, ledger, overview))
        write_keeping_changes(ledger, METHODS, lambda file: file.write(_methods(ledger, overview)))
    _write_sheet(ledger, overview)
    for leftover in ledger.folder.path.glob(f"{PARTIAL}*"):
        leftover.unlink(missing_ok=True)


def _row(record: Record, overview: Overview) -> dict[str, Any]:
    """Return a record's row. Beside measures of today's, an earlier release's must not pass for their like."""
    row = record.row()
    if overview.units and not record.is_measured_today:
        row["message"] = f"{MEASURED_EARLIER} {row['message']}".strip()
    return row


def write_keeping_changes(ledger: Ledger, name: str, fill: Callable[[IO[str]], object]) -> None:
    """Write one of the folder's own files. If the user has changed the last, that is kept under another name."""
    path = ledger.folder.path / name
    with replacing(path) as partial:
        is_table = path.suffix == ".csv"
        with (
            open_table(partial) if is_table else partial.open("w", encoding="utf-8", errors="replace") as file
        ):
            fill(file)
        ledger.note_table(file_digest(partial))
        if path.exists() and not ledger.wrote_table(file_digest(path)):
            path.rename(unused_path(path, "edited"))


def _has_changes(ledger: Ledger) -> bool:
    return (ledger.folder.path / CHANGES).exists()


def _print_segments(file: IO[str], ledger: Ledger) -> None:
    print_table(file, list(columns.SEGMENT), [])
    for record in ledger.records():
        if record.outcome.measures and record.is_measured_today:
            path = ledger.folder.segments(record.source.name)
            with suppress(FileNotFoundError), path.open(newline="") as lines:
                start = first_cell(record.source.name)
                file.writelines(start + line for line in islice(lines, 1, None))


def _print_columns(file: IO[str], ledger: Ledger, overview: Overview) -> None:
    own = columns.Column("from your table")
    tables = {
        TABLE: {name: columns.COLUMNS.get(name, own) for name in overview.columns()},
        SEGMENTS: columns.SEGMENT,
        CHANGES: columns.CHANGE if _has_changes(ledger) else {},
    }
    rows = (
        {"table": table, "column": name, **one._asdict()}
        for table, some in tables.items()
        for name, one in some.items()
    )
    print_table(file, ["table", "column", "meaning", "unit"], rows)


def _methods(ledger: Ledger, overview: Overview) -> str:
    recipe, defaults = ledger.folder.recipe, asdict(Settings())
    settings = asdict(recipe.settings)
    return render(
        METHODS,
        overview=overview,
        settings=settings,
        changed={
            name: value
            for name, value in settings.items()
            if value != defaults[name] and name not in ("method", "optimizer")
        },
        networks={**recipe.networks, **{one.name: one.fingerprint for one in networks.ANATOMY}},
        widening=_has_changes(ledger) and networks.WIDENING.fingerprint,
        rulers=RULERS,
        least_vessels=LEAST_VESSELS,
    )


def _write_sheet(ledger: Ledger, overview: Overview) -> None:
    folder, records = ledger.folder.path / SHEET, ledger.records(worst_first=True)
    pages = ["index.html", *(f"page-{number + 2}.html" for number in range((overview.rows - 1) // PAGE_SIZE))]
    for page, name in enumerate(pages):
        links = ((one.row(), quote(os.fsencode(one.source.name))) for one in islice(records, PAGE_SIZE))
        cards = [(row, f"overlays/{link}.jpg", f"../{MASKS}/{link}.png") for row, link in links]
        write_page(folder / name, "sheet.html", cards=cards, pages=pages, page=page, overview=overview)
    for stale in {*folder.glob("page-*.html")} - {folder / name for name in pages}:
        stale.unlink()

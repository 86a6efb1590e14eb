"""The table and the contact sheet, from the records."""

import os
from itertools import islice
from urllib.parse import quote

from ..files.pages import write_page
from ..files.tables import open_table, print_table
from ..files.writing import PARTIAL, replacing, unused_path
from .fingerprints import file_digest
from .folder import MASKS, SHEET, TABLE
from .ledger import Ledger
from .records import BASIC_COLUMNS, DETAIL_COLUMNS, MEASURE_COLUMNS, SCORE_COLUMNS

PAGE_SIZE = 100


def publish(ledger: Ledger) -> None:
    count, is_scored, is_measured = 0, False, False
    for record in ledger.records():
        count += 1
        is_scored |= bool(record.outcome.scores) or record.source.truth is not None
        is_measured |= bool(record.outcome.measures) or record.requested.measure
    figures = [*SCORE_COLUMNS * is_scored, *MEASURE_COLUMNS * is_measured]
    _write_table(ledger, ["number", *BASIC_COLUMNS, *figures, *DETAIL_COLUMNS])
    _write_sheet(ledger, count)
    for leftover in ledger.folder.path.glob(f"{PARTIAL}*"):
        leftover.unlink(missing_ok=True)


def _write_table(ledger: Ledger, columns: list[str]) -> None:
    table = ledger.folder.path / TABLE
    with replacing(table) as partial:
        with open_table(partial) as file:
            print_table(
                file, columns, ({"number": n + 1, **one.row()} for n, one in enumerate(ledger.records()))
            )
        ledger.note_table(file_digest(partial))
        if table.exists() and not ledger.wrote_table(file_digest(table)):
            table.rename(unused_path(table, "edited"))


def _write_sheet(ledger: Ledger, count: int) -> None:
    folder, records = ledger.folder.path / SHEET, ledger.records(worst_first=True)
    pages = ["index.html", *(f"page-{number + 2}.html" for number in range((count - 1) // PAGE_SIZE))]
    for page, name in enumerate(pages):
        links = ((one.row(), quote(os.fsencode(one.source.name))) for one in islice(records, PAGE_SIZE))
        cards = [(row, f"overlays/{link}.jpg", f"../{MASKS}/{link}.png") for row, link in links]
        write_page(folder / name, "sheet.html", cards=cards, pages=pages, page=page)
    for stale in {*folder.glob("page-*.html")} - {folder / name for name in pages}:
        stale.unlink()

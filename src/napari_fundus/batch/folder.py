"""A results folder. docs/cohorts.md describes its format."""

import hashlib
import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from urllib.parse import quote

from .._version import __version__
from ..analysis.measures import SUMMARY
from ..files.pages import write_page
from ..files.writing import (
    PARTIAL,
    declare_outputs,
    open_table,
    print_table,
    replacing,
    unused_path,
    write_atomically,
)
from ..segmentation.runtime import weights_digest
from ..segmentation.settings import Settings, resolve
from .records import COLUMNS, SCORE_COLUMNS, Record

FORMAT_VERSION = 1
DESCRIPTION, DATABASE, TABLE = "napari-fundus.json", "records.sqlite", "results.csv"
PAGE_SIZE = 100
SAVE_EVERY = 1.0  # Seconds. A kill loses only records, whose masks the next run finds to be ours.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS records (name BLOB PRIMARY KEY, rank REAL, listed INTEGER, record TEXT);
    CREATE TABLE IF NOT EXISTS tables_written (digest TEXT PRIMARY KEY);
"""


@dataclass(frozen=True, slots=True)
class Layout:
    """Where things are in a results folder, and the settings of all its masks."""

    path: Path
    settings: Settings

    @classmethod
    def read(cls, path: Path) -> "Layout":
        return cls(path, resolve(_description(path)["settings"]))

    @classmethod
    def for_segmenting(cls, path: Path, settings: Settings) -> "Layout":
        """Start a folder, or check that new masks would be made just as its old ones were."""
        making = asdict(settings) | {"weights": weights_digest()}
        if (path / DESCRIPTION).exists():
            stored = _description(path)
            made = asdict(resolve(stored["settings"])) | {"weights": stored["weights"]}
            if differences := [
                f"{name} {made[name]}, not {new}" for name, new in making.items() if made[name] != new
            ]:
                raise ValueError(
                    f"{path} holds masks made with other settings ({'; '.join(differences)}): "
                    "use the same settings, or another folder."
                )
        elif taken := [name for name in ("masks", "sheet") if any((path / name).glob("*"))]:
            raise ValueError(
                f"{path} has a folder {taken[0]} that is not ours: choose another results folder."
            )
        else:
            about = {
                "format_version": FORMAT_VERSION,
                "version": __version__,
                "weights": making.pop("weights"),
            }
            write_atomically(
                path / DESCRIPTION, json.dumps(about | {"settings": making}, indent=2).encode(), durable=True
            )
        declare_outputs(path, "masks", "sheet", DESCRIPTION, DATABASE, TABLE)
        return cls(path, settings)

    def mask(self, name: str) -> Path:
        return self.path / "masks" / f"{name}.png"

    def thumbnail(self, name: str) -> Path:
        return self.path / "sheet" / "overlays" / f"{name}.jpg"


def _description(path: Path) -> dict[str, Any]:
    try:
        stored: dict[str, Any] = json.loads((path / DESCRIPTION).read_bytes())
        newer = stored["format_version"] > FORMAT_VERSION
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ValueError(f"{path} has no readable {DESCRIPTION}: choose a results folder.") from error
    if newer:
        raise ValueError(
            f"{path} has format version {stored['format_version']}, which is newer: upgrade napari-fundus."
        )
    return stored


class Ledger:
    """The folder's records. They stay on disk, so that memory does not grow with the cohort."""

    def __init__(self, layout: Layout, database: sqlite3.Connection) -> None:
        self.layout, self._database, self._saved = layout, database, time.monotonic()

    @classmethod
    @contextmanager
    def open(cls, layout: Layout) -> Iterator["Ledger"]:
        """Hold the records, and keep other runs out, until the block ends."""
        path = layout.path / DATABASE
        try:
            with closing(sqlite3.connect(path, timeout=1)) as database:
                database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {SCHEMA} COMMIT;")
                try:
                    yield cls(layout, database)
                finally:
                    database.commit()
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise ValueError(f"Another run is using {layout.path}: wait for it to end.") from error
            raise OSError(None, str(error), str(path)) from error

    def get(self, name: str) -> Record | None:
        found = self._database.execute(
            "SELECT record FROM records WHERE name = ?", [os.fsencode(name)]
        ).fetchone()
        return Record.from_json(found[0]) if found else None

    def put(self, record: Record, listed: bool = True) -> None:
        values = (os.fsencode(record.source.name), record.rank, listed, record.to_json())
        self._database.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", values)
        if time.monotonic() > self._saved + SAVE_EVERY:
            self._database.commit()
            self._saved = time.monotonic()

    def records(self, worst_first: bool = False) -> Iterator[Record]:
        order = "rank, name" if worst_first else "name"
        for (text,) in self._database.execute(f"SELECT record FROM records WHERE listed ORDER BY {order}"):
            yield Record.from_json(text)

    def publish(self) -> None:
        """Write the table and the contact sheet from the records."""
        used, count = set[str](), 0
        for record in self.records():
            used.update(record.row)
            count += 1
        columns = [column for column in COLUMNS if column in used or column not in (*SCORE_COLUMNS, *SUMMARY)]
        self._write_table(["number", *columns])
        self._write_sheet(count)
        for leftover in self.layout.path.glob(f"{PARTIAL}*"):
            leftover.unlink(missing_ok=True)

    def _write_table(self, columns: list[str]) -> None:
        table = self.layout.path / TABLE
        with replacing(table) as partial:
            with open_table(partial) as file:
                print_table(
                    file, columns, ({"number": n + 1, **one.row} for n, one in enumerate(self.records()))
                )
            self._database.execute("INSERT OR IGNORE INTO tables_written VALUES (?)", [_file_digest(partial)])
            self._database.commit()
            is_ours = "SELECT 1 FROM tables_written WHERE digest = ?"
            if table.exists() and not self._database.execute(is_ours, [_file_digest(table)]).fetchone():
                table.rename(unused_path(table, "edited"))

    def _write_sheet(self, count: int) -> None:
        folder, records = self.layout.path / "sheet", self.records(worst_first=True)
        pages = ["index.html", *(f"page-{number + 2}.html" for number in range((count - 1) // PAGE_SIZE))]
        for page, name in enumerate(pages):
            links = ((one.row, quote(os.fsencode(one.source.name))) for one in islice(records, PAGE_SIZE))
            cards = [(row, f"overlays/{link}.jpg", f"../masks/{link}.png") for row, link in links]
            write_page(folder / name, "sheet.html", cards=cards, pages=pages, page=page)
        for stale in {*folder.glob("page-*.html")} - {folder / name for name in pages}:
            stale.unlink()


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()

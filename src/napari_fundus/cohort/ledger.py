"""A folder's records. They stay on disk, so that memory does not grow with the cohort."""

import json
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .folder import DATABASE, Folder
from .locating import relocated
from .migrations import FORMAT_VERSION, steps_from
from .records import Record

SAVE_EVERY = 1.0  # Seconds. A kill loses only records, whose masks the next run finds to be ours.
SCHEMA = """
    CREATE TABLE IF NOT EXISTS records (name BLOB PRIMARY KEY, rank REAL, listed INTEGER, record TEXT);
    CREATE TABLE IF NOT EXISTS tables_written (digest TEXT PRIMARY KEY);
"""


class Ledger:
    """The records of `folder`, held by one run."""

    def __init__(self, folder: Folder, database: sqlite3.Connection) -> None:
        self.folder, self._database, self._saved = folder, database, time.monotonic()

    @classmethod
    @contextmanager
    def open(cls, path: Path, patience: float = 1) -> Iterator["Ledger"]:
        """Hold a folder's records, in today's format, and keep other runs out until the block ends.

        `patience` is the seconds to wait for another run to let go.
        """
        Folder.read(path)  # Before a database is made in some other folder.
        try:
            with closing(sqlite3.connect(path / DATABASE, timeout=patience)) as database:
                database.executescript(f"PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; {SCHEMA} COMMIT;")
                ledger = cls(Folder.read(path), database)
                ledger._migrate()
                try:
                    yield ledger
                finally:
                    database.commit()
        except sqlite3.Error as error:
            if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY:
                raise ValueError(f"Another run is using {path}: wait for it to end.") from error
            raise OSError(None, str(error), str(path / DATABASE)) from error

    def get(self, name: str) -> Record | None:
        query = "SELECT record FROM records WHERE name = ?"
        found = self._database.execute(query, [os.fsencode(name)]).fetchone()
        return found and self._record(found[0])

    def put(self, record: Record) -> None:
        self._insert(record)
        if time.monotonic() > self._saved + SAVE_EVERY:
            self.save()

    def remove(self, name: str) -> None:
        self._database.execute("DELETE FROM records WHERE name = ?", [os.fsencode(name)])

    def save(self) -> None:
        self._database.commit()
        self._saved = time.monotonic()

    def records(self, worst_first: bool = False, unlisted_too: bool = False) -> Iterator[Record]:
        order = "rank, name" if worst_first else "name"
        query = f"SELECT record FROM records WHERE listed OR ? ORDER BY {order}"
        return (self._record(text) for (text,) in self._database.execute(query, [unlisted_too]))

    def note_table(self, digest: str) -> None:
        """Remember a table that we wrote, to tell it from one that the user has changed."""
        self._database.execute("INSERT OR IGNORE INTO tables_written VALUES (?)", [digest])
        self.save()

    def wrote_table(self, digest: str) -> bool:
        query = "SELECT 1 FROM tables_written WHERE digest = ?"
        return self._database.execute(query, [digest]).fetchone() is not None

    def _record(self, text: str) -> Record:
        return relocated(Record.from_json(text), self.folder.path)

    def _insert(self, record: Record) -> None:
        values = os.fsencode(record.source.name), record.rank, record.is_listed, record.to_json()
        self._database.execute("INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?)", values)

    def _migrate(self) -> None:
        database, folder = self._database, self.folder
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version == FORMAT_VERSION:
            return
        folder.describe()  # First, so that an older release keeps out from here on.
        recipe = {"key": folder.recipe.key, "method": folder.settings.method}
        with database:  # One transaction.
            database.execute("BEGIN")
            for listed, text in database.execute("SELECT listed, record FROM records").fetchall():
                stored = json.loads(text) | ({} if version else {"listed": bool(listed)})
                for step in steps_from(version or 1):  # Format 1 set no version here.
                    stored = step.record(stored, folder.path, recipe)
                self._insert(Record.from_json(json.dumps(stored)))
            database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")

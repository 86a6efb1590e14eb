"""The masks in a results folder: whose each is, and how an edit outlives its place."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ..core.photographs import Photograph
from ..core.types import Labels
from ..files.masks import encode_labels, is_black_and_white, read_labels, remark_in
from ..files.writing import unused_path, write_atomically
from .fingerprints import labels_digest
from .folder import KEPT, Folder
from .records import AutomaticMask


@dataclass(frozen=True)
class StoredMask:
    """The place of one input's mask, and what we last put there."""

    folder: Folder
    name: str
    automatic: AutomaticMask | None

    @property
    def path(self) -> Path:
        return self.folder.mask(self.name)

    def read(self, photograph: Photograph, notes: list[str]) -> Labels | None:
        if not os.path.exists(self.path):
            return None
        try:
            return read_labels(self.path, photograph)
        except ValueError:  # No mask at all, but it is not for us to destroy.
            kept = self.path.rename(unused_path(self.path, "unreadable"))
            notes.append(f"The saved mask could not be read, and is kept as {kept.name}.")
            return None

    def is_ours(self, labels: Labels) -> bool:
        """Tell our own mask from an edit. Our files are signed, since a kill can lose the record of one."""
        digest, recipes = labels_digest(labels), (self.folder.recipe.key, *self.folder.earlier_recipes)
        is_recorded = self.automatic is not None and digest == self.automatic.mask
        is_signed = remark_in(self.path) in (f"{recipe} {digest}" for recipe in recipes)
        return (is_recorded or is_signed) and is_black_and_white(self.path)

    def write_ours(self, labels: Labels, photograph: Photograph) -> None:
        signature = f"{self.folder.recipe.key} {labels_digest(labels)}"
        write_atomically(
            self.path, encode_labels(labels, photograph.orientation, signature), self.folder.path
        )

    @property
    def shelf(self) -> Path:
        """The folder that keeps the edits of its photograph, while that is away."""
        return self._shelf(self.automatic.photograph if self.automatic else "unknown")

    def release(self) -> str:
        """Clear the place, since its photograph has gone. An edit goes to the shelf, and the note says so."""
        note = ""
        with suppress(OSError):
            self.folder.thumbnail(self.name).unlink()
        if os.path.exists(self.path):
            try:
                is_ours = self.is_ours(read_labels(self.path))
            except ValueError:
                is_ours = False
            if is_ours:
                self.path.unlink()
            else:
                self.shelf.mkdir(parents=True, exist_ok=True)
                target = self.shelf / self.path.name
                kept = self.path.rename(unused_path(target, "again") if target.exists() else target)
                where = kept.relative_to(self.folder.path).as_posix()
                note = f"The input has changed. The edit of the earlier photograph is kept as {where}."
        self._drop_empty_folders()
        return note

    def take_back(self, *photograph_keys: str) -> bool:
        """Put the newest kept edit of this photograph in place, if there is one."""
        kept = [path for key in photograph_keys for path in self._shelf(key).glob("*.png")]
        if kept:
            self.take(max(kept, key=os.path.getmtime))
        return bool(kept)

    def take(self, shelved: Path) -> None:
        """Move an edit from the shelf into place."""
        self.path.parent.mkdir(parents=True, exist_ok=True)
        shelved.replace(self.path)
        with suppress(OSError):
            shelved.parent.rmdir()
            shelved.parent.parent.rmdir()

    def move(self, name: str) -> None:
        """Give the mask and its thumbnail another input's name, which has no mask."""
        for place in (self.folder.mask, self.folder.thumbnail):
            if os.path.exists(place(self.name)):
                place(name).parent.mkdir(parents=True, exist_ok=True)
                place(self.name).replace(place(name))
        self._drop_empty_folders()

    def _shelf(self, photograph_key: str) -> Path:
        return self.folder.path / KEPT / photograph_key[:16]

    def _drop_empty_folders(self) -> None:
        """Remove the folders that held only this input, since their names may be a patient's."""
        for path in (self.path, self.folder.thumbnail(self.name)):
            with suppress(OSError):
                for parent in path.parents[: self.name.count("/")]:
                    parent.rmdir()

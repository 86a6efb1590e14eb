"""The mask of each input, with the files that go with it: whose each is, and how an edit outlives its place."""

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
from .records import AutomaticMask, Record
from .stored_eyes import edited_classes


@dataclass(frozen=True)
class StoredMask:
    """The place of one input's mask, and what we last put there."""

    folder: Folder
    name: str
    automatic: AutomaticMask | None

    @classmethod
    def of(cls, folder: Folder, record: Record) -> "StoredMask":
        return cls(folder, record.source.name, record.automatic)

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

    def is_edit(self, role: str) -> bool:
        """Tell whether one of the editable files is there, and is someone else's."""
        if not os.path.exists(self.folder.editable(self.name)[role]):
            return False
        try:
            if role == "mask":
                return not self.is_ours(read_labels(self.path))
            return role == "grade" or edited_classes(self.folder, self.name) is not None
        except ValueError:
            return True

    def write_ours(self, labels: Labels, photograph: Photograph, beside_an_edit: bool = False) -> None:
        signature, path = (
            f"{self.folder.recipe.key} {labels_digest(labels)}",
            self.folder.automatic(self.name),
        )
        data = encode_labels(labels, photograph.orientation, signature)
        write_atomically(path if beside_an_edit else self.path, data, self.folder.path)
        if not beside_an_edit and os.path.exists(path):
            path.unlink()

    def keep_automatic(self) -> None:
        """Copy our own mask, before an edit takes its place."""
        if os.path.exists(self.path) and not self.is_edit("mask"):
            write_atomically(self.folder.automatic(self.name), self.path.read_bytes(), self.folder.path)

    @property
    def shelf(self) -> Path:
        """The folder that keeps the edits of its photograph, while that is away."""
        return self._shelf(self.automatic.photograph if self.automatic else "unknown")

    def on_shelf(self, role: str, prefix: str = "") -> Path:
        """Return where one of the editable files is kept on the shelf."""
        return _part_of(self.shelf, role) / (prefix + self.folder.editable(self.name)[role].name)

    def release(self) -> str:
        """Clear the place, since its photograph has gone. Edits go to the shelf, and the note says so."""
        kept = []
        for path in self.folder.derived(self.name).values():
            with suppress(OSError):
                path.unlink()
        for role, path in self.folder.editable(self.name).items():
            if self.is_edit(role):
                (target := self.on_shelf(role)).parent.mkdir(parents=True, exist_ok=True)
                kept.append(path.rename(unused_path(target, "again") if target.exists() else target))
            elif os.path.exists(path):
                path.unlink()
        self._drop_empty_folders()
        if not kept:
            return ""
        where = " and ".join(path.relative_to(self.folder.path).as_posix() for path in kept)
        return f"The input has changed. The edit of the earlier photograph is kept as {where}."

    def take_back(self, *photograph_keys: str) -> bool:
        """Put this photograph's newest kept edits in the places that are free. Tell whether a mask was among them."""
        for role, path in self.folder.editable(self.name).items():
            shelves = (_part_of(self._shelf(key), role) for key in photograph_keys)
            kept = [one for shelf in shelves for one in shelf.glob(f"*{path.suffix}")]
            if kept and not self.is_edit(role):
                self.take(max(kept, key=os.path.getmtime), role)
        return os.path.exists(self.path)

    def take(self, shelved: Path, role: str) -> None:
        """Move an edit from the shelf into place."""
        (path := self.folder.editable(self.name)[role]).parent.mkdir(parents=True, exist_ok=True)
        shelved.replace(path)
        with suppress(OSError):
            for parent in shelved.relative_to(self.folder.path).parents[:-1]:
                (self.folder.path / parent).rmdir()

    def move(self, name: str) -> None:
        """Give all its files another input's name, which has no mask."""
        for old, new in zip(self._files(self.name), self._files(name), strict=True):
            if os.path.exists(old):
                new.parent.mkdir(parents=True, exist_ok=True)
                old.replace(new)
        self._drop_empty_folders()

    def _files(self, name: str) -> list[Path]:
        return [*self.folder.editable(name).values(), *self.folder.derived(name).values()]

    def _shelf(self, photograph_key: str) -> Path:
        return self.folder.path / KEPT / photograph_key[:16]

    def _drop_empty_folders(self) -> None:
        """Remove the folders that held only this input, since their names may be a patient's."""
        for path in self._files(self.name):
            with suppress(OSError):
                for parent in path.parents[: self.name.count("/")]:
                    parent.rmdir()


def _part_of(shelf: Path, role: str) -> Path:
    return shelf if role == "mask" else shelf / role

"""A results folder: where things are in it, and its description."""

import json
import os
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from .._version import __version__
from ..files.writing import declare_outputs, write_atomically
from ..vessels.settings import Settings, resolve
from .migrations import FORMAT_VERSION, steps_from
from .recipe import Recipe

DESCRIPTION, DATABASE, TABLE = "napari-fundus.json", "records.sqlite", "results.csv"
SEGMENTS, CHANGES, COLUMNS, METHODS = "segments.csv", "changes.csv", "columns.csv", "methods.md"
MASKS, AUTOMATIC, EYES, GRADES, KEPT, SHEET = "masks", "automatic", "eyes", "grades", "kept-edits", "sheet"
FOLDERS = MASKS, AUTOMATIC, EYES, GRADES, KEPT, SHEET
FILES = DESCRIPTION, DATABASE, TABLE, SEGMENTS, CHANGES, COLUMNS, METHODS


@dataclass(frozen=True)
class Folder:
    """A results folder, the recipe of its masks, and the keys of the recipes that it had before."""

    path: Path
    recipe: Recipe
    earlier_recipes: tuple[str, ...] = ()
    version: str = __version__

    @classmethod
    def read(cls, path: Path) -> "Folder":
        try:
            stored = json.loads((path / DESCRIPTION).read_bytes())
            if (version := stored["format_version"]) <= FORMAT_VERSION:
                for step in steps_from(version):
                    stored = step.description(stored)
                recipe = Recipe(resolve(stored["settings"]), stored["networks"])
                return cls(path, recipe, tuple(stored["earlier_recipes"]), stored["version"])
        except (OSError, ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} has no readable {DESCRIPTION}: choose a results folder.") from error
        raise ValueError(f"{path} has format version {version}, which is newer: upgrade napari-fundus.")

    @classmethod
    def read_or_start(cls, path: Path, settings: Settings) -> "Folder":
        if os.path.exists(path / DESCRIPTION):
            return cls.read(path)
        if taken := [name for name in FOLDERS if any((path / name).glob("*"))]:
            raise ValueError(
                f"{path} has a folder {taken[0]} that is not ours: choose another results folder."
            )
        folder = cls(path, Recipe.today(settings))
        folder.describe()
        return folder

    def making(self, settings: Settings, redo: bool) -> "Folder":
        """Return the folder as it must be to hold masks made today with these settings."""
        recipe = Recipe.today(settings)
        if not (differences := self.recipe.differences(recipe)):
            return self
        if not redo:
            raise ValueError(
                f"{self.path} holds masks made with other settings or weights ({'; '.join(differences)}): "
                "add --redo (redo=True, or Redo all) to remake them and keep every edit, or use another folder."
            )
        earlier = tuple(dict.fromkeys([*self.earlier_recipes, self.recipe.key]))
        return replace(self, recipe=recipe, earlier_recipes=earlier, version=__version__)

    def describe(self) -> None:
        """Write the description, in today's format."""
        stored = {
            "format_version": FORMAT_VERSION,
            "version": self.version,
            "settings": asdict(self.settings),
            "networks": self.recipe.networks,
            "earlier_recipes": self.earlier_recipes,
        }
        declare_outputs(self.path, *FOLDERS, *FILES)
        write_atomically(self.path / DESCRIPTION, json.dumps(stored, indent=2).encode(), durable=True)

    @property
    def settings(self) -> Settings:
        return self.recipe.settings

    def mask(self, name: str) -> Path:
        return self.path / MASKS / f"{name}.png"

    def thumbnail(self, name: str) -> Path:
        return self.path / SHEET / "overlays" / f"{name}.jpg"

    def automatic(self, name: str) -> Path:
        """Return where our own mask is kept while an edit has its place."""
        return self.path / AUTOMATIC / f"{name}.png"

    def classes(self, name: str) -> Path:
        return self.path / EYES / f"{name}.png"

    def parts(self, name: str) -> Path:
        return self.path / EYES / f"{name}.json"

    def segments(self, name: str) -> Path:
        return self.path / EYES / f"{name}.csv"

    def grade(self, name: str) -> Path:
        return self.path / GRADES / f"{name}.json"

    def editable(self, name: str) -> dict[str, Path]:
        """Return, by role, the files of an input that may hold a grader's work."""
        return {"mask": self.mask(name), "classes": self.classes(name), "grade": self.grade(name)}

    def derived(self, name: str) -> dict[str, Path]:
        """Return, by role, those that can be made again."""
        return {role: getattr(self, role)(name) for role in ("thumbnail", "automatic", "parts", "segments")}

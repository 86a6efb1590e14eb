"""Naming a cohort's photographs, and finding the files that belong to each."""

import os
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ..core.types import PathLike
from ..evaluation.samples import Labelled
from .finding import absolute, expand, files_under, is_out_of_reach, is_picture
from .images import read_photograph
from .masks import read_mask
from .pairing import pair


@dataclass(frozen=True, slots=True)
class Source:
    """A photograph's file and those of its masks. Its `name` starts at the last name of the path given."""

    name: str
    image: str
    truth: str | None = None
    fov: str | None = None

    @property
    def root(self) -> Path:
        """The folder, or single file, that it was found through."""
        return Path(self.image).parents[self.name.count("/") - 1] if "/" in self.name else Path(self.image)

    def load(self) -> Labelled:
        photograph = read_photograph(self.image)
        masks = (read_mask(path, photograph) if path else None for path in (self.truth, self.fov))
        return Labelled.checked(photograph, *masks)


def find_images(
    paths: PathLike | Iterable[PathLike],
    truth: PathLike | None = None,
    fov: PathLike | None = None,
    passed_over: Callable[[Path], object] = lambda path: None,
) -> list[Source]:
    """List the photographs in files and folders, each with the masks that its name pairs it with.

    Parameters
    ----------
    truth, fov
        A folder or a glob. What they match is never taken as a photograph.
    passed_over
        Called with each file in the folders that is no picture.
    """
    truths, fovs = _masks(truth), _masks(fov)
    masks = {*truths, *fovs}
    names: dict[str, str] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for root in expand(given):
            for path in files_under(root):
                if not (path == root or is_picture(path) or is_out_of_reach(path)):
                    passed_over(path)
                elif str(path) not in masks:
                    names.setdefault(str(path), path.relative_to(root.parent).as_posix())
    if not names:
        advice = "give the masks as a glob, such as '*_1stHO.png'" if masks else "check the path"
        raise ValueError(f"No photographs were found, masks aside: {advice}.")
    _check_distinct(names)
    truth_of = pair(names, truths, absolute(truth), "truth") if truth else {}
    fov_of = pair(names, fovs, absolute(fov), "fov") if fov else {}
    return [Source(name, file, truth_of.get(file), fov_of.get(file)) for file, name in names.items()]


def _masks(pattern: PathLike | None) -> list[str]:
    if not pattern:
        return []
    found = [str(path) for root in expand(pattern) for path in files_under(root) if is_picture(path)]
    if not found:
        raise ValueError(f"There are no masks at {absolute(pattern)}: check the path.")
    return list(dict.fromkeys(found))


def _check_distinct(names: dict[str, str]) -> None:
    owners: dict[str, str] = {}
    for file, name in names.items():
        if (owner := owners.setdefault(name if sys.platform == "linux" else name.casefold(), file)) != file:
            raise ValueError(
                f"{owner} and {file} would share the output name {name}: give a folder above both."
            )

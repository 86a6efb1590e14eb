"""Naming a cohort's photographs, and pairing each with its masks."""

import os
import re
import sys
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..analysis.samples import Labelled
from .finding import absolute, expand, files_under, is_picture
from .images import PathLike, read_image, read_mask

Words = tuple[str, ...]
SPLITS = {"test", "training"}  # DRIVE has these in its images' names, but not in its labels'.
LABEL_PREFIXES = {"mask", "label", "labels", "gt", "truth", "seg", "fov", "vessel", "vessels", "manual"}
ANOTHER_PHOTOGRAPH = re.compile(
    r"(visit|day|week|month|year|[vt])?\(?\d+\)?|[lr]|left|right|o[ds]"
)  # a_2.png and a_left.png are not a.jpg's.


@dataclass(frozen=True, slots=True)
class Source:
    """A photograph's file and those of its masks. Its `name` starts at the last name of the path given."""

    name: str
    image: str
    truth: str | None = None
    fov: str | None = None

    def load(self) -> Labelled:
        masks = (read_mask(path) if path else None for path in (self.truth, self.fov))
        return Labelled.checked(read_image(self.image), *masks)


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
    images: dict[str, str] = {}
    owners: dict[str, str] = {}
    for given in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for root in expand(given):
            for path in files_under(root):
                if path != root and not is_picture(path):
                    passed_over(path)
                elif (file := str(path)) not in masks and file not in images:
                    images[file] = name = path.relative_to(root.parent).as_posix()
                    if (
                        owner := owners.setdefault(name if sys.platform == "linux" else name.casefold(), file)
                    ) != file:
                        raise ValueError(
                            f"{owner} and {file} would share the output name {name}: give a folder above both."
                        )
    if not images:
        advice = "give the masks as a glob, such as '*_1stHO.png'" if masks else "check the path"
        raise ValueError(f"No photographs were found, masks aside: {advice}.")
    truth_of, fov_of = _pair(images, truths, "truth"), _pair(images, fovs, "fov")
    return [Source(name, file, truth_of.get(file), fov_of.get(file)) for file, name in images.items()]


def _masks(pattern: PathLike | None) -> list[str]:
    if pattern is None:
        return []
    found = [str(path) for root in expand(pattern) for path in files_under(root) if is_picture(path)]
    if not found:
        raise ValueError(f"There are no masks at {absolute(pattern)}: check the path.")
    return list(dict.fromkeys(found))


def _pair(images: Iterable[str], masks: list[str], option: str) -> dict[str, str]:
    """Give each mask to the photograph whose name makes the longest start of its own."""
    if not masks:
        return {}
    # Namesakes in many folders are told apart by the folders' names.
    by_words: dict[Words, dict[str | None, list[str]]] = defaultdict(lambda: defaultdict(list))
    for image in images:
        for words in _image_keys(image):
            for folder in (None, *_folders(image)):
                by_words[words][folder].append(image)

    paired: dict[str, str] = {}
    for mask in masks:
        namesakes = next((by_words[words] for words in _mask_keys(mask) if words in by_words), None)
        for image in _nearest(namesakes, mask, option) if namesakes else []:
            rival = paired.setdefault(image, mask)
            lead = _shared(mask, image) - _shared(rival, image) if Path(rival).name == Path(mask).name else 0
            if lead > 0:
                paired[image] = mask
            elif rival != mask and lead == 0:
                raise ValueError(
                    f"Two masks fit {image}: {paired[image]} and {mask}. Choose one set, by giving --{option} "
                    f"a narrower folder or a glob, such as '{_glob_like(paired[image], image)}'."
                )
    if not paired:
        raise ValueError(
            f"No {option} mask, such as {Path(masks[0]).name}, pairs with a photograph: "
            "start each mask's name with that of its photograph."
        )
    return paired


def _nearest(namesakes: dict[str | None, list[str]], mask: str, option: str) -> list[str]:
    """Narrow photographs of one name down to those that lie in the folders that the mask does."""
    groups = sorted((namesakes[folder] for folder in _folders(mask)[::-1] if folder in namesakes), key=len)
    images = groups[0] if groups else namesakes[None]
    for folder in _folders(mask)[::-1]:
        images = [image for image in images if folder in _folders(image)] or images
    images = [image for image in images if not _is_anothers(mask, image)]
    if len({Path(image).parent for image in images}) > 1:
        raise ValueError(
            f"The mask {mask} fits both {images[0]} and {images[-1]}: "
            f"put the --{option} masks in folders named like those of the photographs."
        )
    return images


def _is_anothers(mask: str, image: str) -> bool:
    """Tell whether two files lie in folders that differ only by a number, such as patient1 and patient2."""
    ours, theirs = set(_folders(mask)), set(_folders(image))
    return bool(
        {re.sub(r"\d+", "#", name) for name in ours - theirs}
        & {re.sub(r"\d+", "#", name) for name in theirs - ours}
    )


def _shared(mask: str, image: str) -> int:
    return len(set(_folders(mask)) & set(_folders(image)))


def _image_keys(image: str) -> set[Words]:
    stem = _words(_stem(image))
    return {_words(Path(image).name), stem, stem[:-1] if len(stem) > 1 and stem[-1] in SPLITS else stem}


def _mask_keys(mask: str) -> Iterator[Words]:
    words = _words(_stem(mask))
    for start in range(2 if words[0] in LABEL_PREFIXES else 1):
        for stop in range(len(words), start, -1):
            if stop == len(words) or not ANOTHER_PHOTOGRAPH.fullmatch(words[stop]):
                yield words[start:stop]


def _glob_like(mask: str, image: str) -> Path:
    shared = os.path.commonprefix([Path(mask).name, _stem(image)])  # noqa: RUF071
    return Path(mask).with_name("*" + Path(mask).name[len(shared) :])


def _folders(path: str) -> list[str]:
    return list(dict.fromkeys(Path(path).parts[:-1]))


def _stem(path: str) -> str:
    return Path(re.sub(r"(?i)\.gz$", "", path)).stem


def _words(name: str) -> Words:
    return tuple(re.split(r"[-_. ]+", unicodedata.normalize("NFC", name).casefold()))

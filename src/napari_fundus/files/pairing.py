"""Pairing photographs with their masks, where the two paths differ by nothing but a label's decoration."""

import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import TypeAlias

from .finding import existing_part

Words: TypeAlias = tuple[str, ...]
Folders: TypeAlias = tuple[Words, ...]

# Words that say what kind of mask a file is, or who drew it, and never whose eye it shows.
DECORATION = re.compile(
    r"(mask|label|truth|groundtruth|annotation|segmentation|seg|vessel|map|target|reference|field)s?"
    r"|gt|ground|true|ref|fov|roi|bin|binary|segmented|annotated|corrected|edited"
    r"|(manual|grader|observer|expert|rater|annotator|reader)\d*|(1st|2nd)(ho|manual|observer)"
)
# STARE's graders, and short names for vessels. As a folder's whole name, each could be a patient's initials.
INITIALS = {"ah", "vk", "av", "bv"}
ORDINAL = re.compile(r"(1st|2nd|3rd|first|second)_(?=manual|observer|grader|expert)")
PHOTOGRAPHS = re.compile(r"(image|img|photo|photograph|picture|original)s?|raw|fundus")  # In a folder's name.
SPLITS = {"test", "training"}  # DRIVE has these in its images' names, but not in its labels'.


def pair(names: Mapping[str, str], masks: list[str], pattern: Path, option: str) -> dict[str, str]:
    """Return the mask of each photograph that has one.

    `names` maps the photographs' paths to their names. `pattern` is the folder or glob that gave the masks,
    as the command's `option`.
    """
    found = existing_part(pattern)
    base = found if found.is_dir() else found.parent
    # What a glob spells out, as in *_anna.png, is decoration by the user's word.
    spelt = {word for word in _words(_stem(pattern.name)) if "*" not in word} if found != pattern else set()
    spelt |= INITIALS
    exact, loose = _index(names)

    paired: dict[str, tuple[int, str]] = {}
    for mask in masks:
        folders = _folders(Path(mask).parent.relative_to(base))
        keys = _mask_keys(mask, lambda word: word in spelt or bool(DECORATION.fullmatch(word)))
        fitting = (exact.get((folders, key)) or loose.get((folders, key)) for key in keys)
        images = next(filter(None, fitting), [])
        if len({Path(image).parent for image in images}) > 1:
            raise ValueError(
                f"The mask {mask} fits both {images[0]} and {images[-1]}: "
                f"put the --{option} masks in folders named like those of the photographs."
            )
        # Names such as 1.1 and 1-1 are told apart only by the mask's own spelling.
        if len({_stem(image) for image in images}) > 1:
            images = [image for image in images if Path(mask).name.startswith(_stem(image))]
        for image in images:
            depth, rival = paired.setdefault(image, (len(folders), mask))
            if rival != mask and depth == len(folders):
                raise ValueError(
                    f"Two masks fit {image}: {rival} and {mask}. Choose one set, by giving --{option} "
                    f"a narrower folder or a glob, such as '{_glob_like(rival, image)}'."
                )
            paired[image] = max(paired[image], (len(folders), mask))
    if not paired:
        raise ValueError(
            f"No {option} mask, such as {Path(masks[0]).name}, pairs with a photograph: name the masks and their "
            "folders like the photographs, or give a glob that spells out the difference, such as '*_anna.png'."
        )
    return {image: mask for image, (_, mask) in paired.items()}


def _index(names: Mapping[str, str]) -> tuple[dict[tuple[Folders, Words], list[str]], ...]:
    """List the photographs by name: with all their folders below the one given, and with any last few folders."""
    exact, loose = (defaultdict[tuple[Folders, Words], list[str]](list) for _ in range(2))
    for image, name in names.items():
        below, whole = _folders(Path(name.partition("/")[2]).parent), _folders(Path(image).parent)
        for key in _image_keys(image):
            exact[below, key].append(image)
            for start in range(len(whole) + 1):
                loose[whole[start:], key].append(image)
    return exact, loose


def _image_keys(image: str) -> set[Words]:
    stem = _words(_stem(image))
    return {_words(Path(image).name), stem, stem[:-1] if len(stem) > 1 and stem[-1] in SPLITS else stem}


def _mask_keys(mask: str, is_decoration: Callable[[str], bool]) -> Iterator[Words]:
    """Yield a mask's name with less and less of the decoration at its two ends."""
    words = _words(_stem(mask))
    for start in range(len(words)):
        for stop in range(len(words), start, -1):
            yield words[start:stop]
            if not is_decoration(words[stop - 1]):
                break
        if not is_decoration(words[start]):
            return


@lru_cache(maxsize=256)
def _folders(path: Path) -> Folders:
    """Return what a path's folders say of whose eye it is, and when."""
    folders = []
    for words in map(_words, path.parts):
        telling = [word for word in words if not (DECORATION.fullmatch(word) or PHOTOGRAPHS.fullmatch(word))]
        if len(telling) < len(words):
            telling = [word for word in telling if word not in INITIALS]
        folders += [tuple(telling)] if telling else []
    return tuple(folders)


def _glob_like(mask: str, image: str) -> Path:
    shared = os.path.commonprefix([Path(mask).name, _stem(image)])  # noqa: RUF071
    return Path(mask).with_name("*" + Path(mask).name[len(shared) :])


def _stem(path: str) -> str:
    """Return a file's name without its suffix. A DICOM file's may be numbers and dots, and have none."""
    return re.sub(r"(?i)\.[a-z]\w*(\.gz)?$", "", Path(path).name, count=1)


def _words(name: str) -> Words:
    joined = re.sub(r"[-_. ]+", "_", unicodedata.normalize("NFC", name).casefold())
    return tuple(ORDINAL.sub("", joined).split("_"))

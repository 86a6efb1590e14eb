"""Photographs with their labels, whether they are in memory or still in files."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from ..core.masks import MaskLike, as_region, as_vessels
from ..core.photographs import HasPhotograph, Photograph, PhotographLike, as_photograph
from ..core.types import Mask


class Labelled(NamedTuple):
    """A photograph, and the masks that are known to fit it."""

    photograph: Photograph
    truth: Mask | None
    fov: Mask | None

    @classmethod
    def checked(cls, image: PhotographLike, truth: MaskLike | None, fov: MaskLike | None) -> "Labelled":
        photograph = as_photograph(image)
        return cls(
            photograph,
            None if truth is None else as_vessels(truth, "truth", photograph.image.shape),
            None if fov is None else as_region(fov, photograph.image.shape),
        )


@runtime_checkable
class Sample(Protocol):
    """Something with a name that can load a photograph."""

    @property
    def name(self) -> str: ...

    def load(self) -> Labelled: ...


@dataclass(frozen=True)
class InMemory:
    """A sample made of arrays."""

    name: str
    arrays: tuple[Any, Any, Any]

    def load(self) -> Labelled:
        return Labelled.checked(*self.arrays)


OneOrMany: TypeAlias = Photograph | HasPhotograph | Iterable[Any] | Mapping[str, Any]
"""One picture, a sequence of them, or a mapping from names to them."""


def as_samples(
    images: OneOrMany, truths: OneOrMany | None = None, fovs: OneOrMany | None = None
) -> Sequence[Sample]:
    """Put each image with its truth and field of view."""
    pictures = _listed(images)
    if not pictures:
        raise ValueError("There are no images: give at least one.")
    if all(isinstance(picture, Sample) for picture in pictures):
        if truths is not None or fovs is not None:
            raise ValueError("These images bring their own masks: give truth and fov to find_images.")
        return pictures
    names = list(images) if isinstance(images, Mapping) else [f"image {n + 1}" for n in range(len(pictures))]
    columns = zip(pictures, one_each(truths, names, "truths"), one_each(fovs, names, "fovs"), strict=True)
    return [InMemory(str(name), arrays) for name, arrays in zip(names, columns, strict=True)]


def one_each(masks: OneOrMany | None, names: Sequence[str], what: str) -> list[Any]:
    """Return a mask, or None, for each name."""
    if masks is None:
        return [None] * len(names)
    found = [masks[name] for name in names if name in masks] if isinstance(masks, Mapping) else _listed(masks)
    if len(found) != len(names):
        raise ValueError(
            f"There are {len(names)} images but {len(found)} {what} for them: give one for each."
        )
    return found


def _listed(pictures: OneOrMany) -> list[Any]:
    if isinstance(pictures, Mapping):
        return list(pictures.values())
    shape: tuple[int, ...] = pictures.shape if isinstance(pictures, np.ndarray) else ()
    is_one = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4) or isinstance(pictures, str)
    return list(pictures) if isinstance(pictures, Iterable) and not is_one else [pictures]

"""Photographs with their labels, whether they are in memory or still in files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, TypeAlias, runtime_checkable

import numpy as np

from ..segmentation.arrays import Mask, Pixels, as_mask, as_photograph, as_region


def as_truth(truth: Any, shape: tuple[int, ...] | None = None) -> Mask:
    """Return a retina's true vessels, which never fill most of the frame."""
    mask = as_mask(truth, "truth", shape)
    if np.count_nonzero(mask) > 0.6 * mask.size:
        raise ValueError(
            "The truth is mostly lit, like a field of view or a negative: give white vessels on black."
        )
    return mask


class Labelled(NamedTuple):
    """A photograph, and the masks that are known to fit it."""

    image: Pixels
    truth: Mask | None
    fov: Mask | None

    @classmethod
    def checked(cls, image: Any, truth: Any, fov: Any) -> "Labelled":
        photo = as_photograph(image)
        return cls(
            photo,
            None if truth is None else as_truth(truth, photo.shape),
            None if fov is None else as_region(fov, photo.shape),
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


Several: TypeAlias = Iterable[Any] | Mapping[str, Any]
"""One array, a sequence of them, or a mapping from names to them."""


def as_samples(
    images: Several, truths: Several | None = None, fovs: Several | None = None
) -> Sequence[Sample]:
    """Put each image with its truth and field of view."""
    pictures = listed(images)
    if not pictures:
        raise ValueError("There are no images: give at least one.")
    if all(isinstance(picture, Sample) for picture in pictures):
        if truths is not None or fovs is not None:
            raise ValueError("These images bring their own masks: give truth and fov to find_images.")
        return pictures
    names = list(images) if isinstance(images, Mapping) else [f"image {n + 1}" for n in range(len(pictures))]
    columns = zip(pictures, one_each(truths, names, "truths"), one_each(fovs, names, "fovs"), strict=True)
    return [InMemory(str(name), arrays) for name, arrays in zip(names, columns, strict=True)]


def one_each(masks: Several | None, names: Sequence[str], what: str) -> list[Any]:
    """Return a mask, or None, for each name."""
    if masks is None:
        return [None] * len(names)
    found = [masks[name] for name in names if name in masks] if isinstance(masks, Mapping) else listed(masks)
    if len(found) != len(names):
        raise ValueError(
            f"There are {len(names)} images but {len(found)} {what} for them: give one for each."
        )
    return found


def listed(pictures: Several) -> list[Any]:
    if isinstance(pictures, Mapping):
        return list(pictures.values())
    shape: tuple[int, ...] = pictures.shape if isinstance(pictures, np.ndarray) else ()
    is_one = len(shape) == 2 or (len(shape) == 3 and shape[2] <= 4) or isinstance(pictures, str)
    return [pictures] if is_one else list(pictures)


@contextmanager
def about(sample: Sample) -> Iterator[None]:
    """Say which sample a complaint is about."""
    try:
        yield
    except ValueError as error:
        raise ValueError(f"{sample.name}: {error}") from error

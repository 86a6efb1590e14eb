"""Masks and labels, from and to files."""

import io
import zlib
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np
from PIL import ExifTags, Image, PngImagePlugin

from ..core.brightness import without_alpha
from ..core.classes import COLOURS, UNKNOWN, by_colour, classes_in
from ..core.masks import MaskLike, as_mask
from ..core.orientation import lined_up
from ..core.photographs import HasPhotograph, Photograph
from ..core.types import Labels, Mask, PathLike, Picture
from .images import decode, encode_picture
from .writing import write_atomically

if TYPE_CHECKING:
    from ..eye import Eye

REMARK = "napari-fundus"  # The key of the one text that our PNG files may hold.
HOLDS_LABELS = "labels"
PNG_HEADER = 33  # Bytes, after which other chunks may stand.


def read_mask(path: PathLike, like: Photograph | HasPhotograph | None = None) -> Mask:
    """Read a mask as bool (H, W), true where it is lit.

    If it belongs to a photograph with an EXIF rotation, give `like=read_photograph(...)`. The mask then comes
    in the order of that photograph's pixels, even if it was drawn upright.
    """
    return read_labels(path, like).astype(bool)


def read_labels(path: PathLike, like: Photograph | HasPhotograph | None = None) -> Labels:
    """Read a mask as 0 and 1, or with its own values if we saved it as labels."""
    return _labels_in(decode(path), path, like)


def _labels_in(stored: Photograph, path: PathLike, like: Photograph | HasPhotograph | None) -> Labels:
    if remark_in(path) == HOLDS_LABELS and stored.image.ndim == 2:
        labels = cast("Labels", stored.image)
    else:
        labels = as_mask(stored.image, f"mask {Path(path).name}").view(np.uint8)
    return labels if like is None else lined_up(labels, _photograph_of(like), stored.orientation)


def write_mask(path: PathLike, mask: MaskLike, like: Photograph | HasPhotograph | None = None) -> None:
    """Save a mask as a PNG, white on black.

    It gets the EXIF rotation of the photograph `like`, or of a result's own, so that viewers turn both alike.
    """
    like = like or (mask if isinstance(mask, HasPhotograph) else None)
    write_labels(
        Path(path).expanduser(), as_mask(mask).view(np.uint8), _photograph_of(like).orientation if like else 1
    )


def write_classes(path: PathLike, eye: "Eye") -> None:
    """Save an Eye's vessels as a PNG: red arteries, blue veins, green crossings, and the rest in white."""
    write_atomically(
        Path(path).expanduser(), encode_classes(eye.classes, eye.photograph.orientation), durable=True
    )


def write_labels(path: Path, labels: Labels, orientation: int = 1) -> None:
    write_atomically(path, encode_labels(labels, orientation), durable=True)


def write_stack(path: Path, labels: Labels, orientation: int = 1, are_classes: bool = False) -> list[Path]:
    """Save labels as a PNG file, or a stack of them as numbered files, which replace none. Return the paths."""
    planes = labels.reshape(-1, *labels.shape[-2:])
    paths = [path if path.suffix.lower() == ".png" else path.with_name(f"{path.name}.png")]
    if len(planes) > 1:
        paths = [paths[0].with_stem(f"{paths[0].stem}-{number:03}") for number in range(len(planes))]
        for taken in filter(Path.exists, paths):
            raise ValueError(f"{taken} exists already: choose another name.")
    for one, plane in zip(paths, planes, strict=True):
        write_atomically(
            one, (encode_classes if are_classes else encode_labels)(plane, orientation), durable=True
        )
    return paths


def encode_labels(labels: Labels, orientation: int = 1, remark: str = "") -> bytes:
    """Return a PNG file. A mask of 0 and 1 is white on black, and other labels keep their values."""
    if labels.min() < 0 or (top := int(labels.max())) > 65_535:
        raise ValueError("A PNG file holds labels from 0 to 65,535 only: renumber them, or save as TIFF.")
    values = cast("Picture", labels.astype(np.uint8 if top < 256 else np.uint16, copy=False))
    plain = encode_picture(values * np.uint8(255) if top == 1 else values)
    # OpenCV encodes three times as fast as Pillow, but writes no text.
    return _with_remarks(plain, orientation, HOLDS_LABELS if top > 1 else remark)


def encode_classes(classes: Labels, orientation: int = 1, remark: str = "") -> bytes:
    """Return a PNG file with red arteries, blue veins, green crossings, and any other label in white."""
    picture, file = Image.fromarray(np.minimum(classes, UNKNOWN).astype(np.uint8)), io.BytesIO()
    picture.putpalette([0, 0, 0, *(value for colour in COLOURS.values() for value in colour)])
    picture.save(file, "PNG", compress_level=1, compress_type=zlib.Z_RLE, bits=8)
    return _with_remarks(file.getvalue(), orientation, remark)


def read_classes(path: PathLike, like: Photograph | None = None) -> Picture:
    """Read a picture of arteries and veins as their labels."""
    stored = decode(path)
    classes = by_colour(stored.image)
    return classes if like is None else lined_up(classes, like, stored.orientation)


def read_truth(path: PathLike, like: Photograph) -> tuple[Mask, Picture | None]:
    """Read a true mask, and its classes if it is in their colours."""
    stored = decode(path)
    if (classes := classes_in(stored.image)) is None:
        return _labels_in(stored, path, like).astype(bool), None
    classes = lined_up(classes, like, stored.orientation)
    return classes.astype(bool), classes


def _with_remarks(plain: bytes, orientation: int, remark: str) -> bytes:
    extra = io.BytesIO()
    if remark:
        PngImagePlugin.putchunk(extra, b"tEXt", f"{REMARK}\0{remark}".encode())
    if orientation != 1:
        tags = Image.Exif()
        tags[ExifTags.Base.Orientation] = orientation
        PngImagePlugin.putchunk(extra, b"eXIf", tags.tobytes().removeprefix(b"Exif\0\0"))
    return plain[:PNG_HEADER] + extra.getvalue() + plain[PNG_HEADER:]


def is_black_and_white(path: PathLike) -> bool:
    """Tell whether a mask's file says no more than which pixels are lit, unlike one with coloured classes."""
    pixels = np.atleast_3d(without_alpha(decode(path).image))
    return bool(
        (pixels == pixels[..., :1]).all() and ((pixels == pixels.min()) | (pixels == pixels.max())).all()
    )


def remark_in(path: PathLike) -> str:
    """Return the text that `encode_labels` left in a file, if any."""
    with suppress(OSError), Image.open(Path(path).expanduser(), formats=["PNG"]) as picture:
        return str(picture.info.get(REMARK, ""))
    return ""


def _photograph_of(owner: Photograph | HasPhotograph) -> Photograph:
    return owner if isinstance(owner, Photograph) else owner.photograph

"""Pictures, from and to files. Pixels stay in the order that the file stores them, as napari shows them."""

import gzip
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import IO, cast

import cv2
import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from ..core.brightness import without_alpha
from ..core.checks import MAX_PIXELS, check_size
from ..core.errors import NotAPhotographError, TooLargeError
from ..core.orientation import TURNS
from ..core.photographs import Photograph
from ..core.types import PathLike, Picture, Pixels
from . import dicom, tiff

GZIPPED = (".ppm.gz", ".pgm.gz")
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".webp", *GZIPPED, *tiff.SUFFIXES)


def read_image(path: PathLike) -> Pixels:
    """Read a photograph's pixels, as (H, W, 3) RGB or (H, W) grey, in the file's bit depth.

    Raises
    ------
    ValueError
        If the file is missing, broken, or over 80 megapixels.
    """
    return read_photograph(path).image


def read_photograph(path: PathLike) -> Photograph:
    """Read a photograph with what its file says of it: bit depth, pixel spacing, side and EXIF rotation.

    Every function that takes an image takes this too.
    """
    stored = decode(path)
    return replace(stored, image=np.require(without_alpha(stored.image), requirements=("C", "W")))


def read_stack(paths: Sequence[PathLike]) -> Photograph:
    """Read one photograph, or stack several, keeping only the facts that all their files agree on."""
    first, *others = photographs = [read_photograph(path) for path in paths]
    if any(one.image.shape != first.image.shape for one in others):
        raise ValueError("These photographs differ in size, so they cannot be a stack: open them one by one.")
    facts = {name: {getattr(one, name) for one in photographs} for name in ("white", "spacing", "side")}
    shared = {name: values.pop() for name, values in facts.items() if len(values) == 1}
    stack = cast("Pixels", np.stack([one.image for one in photographs]))
    return Photograph(stack, **shared) if others else first


def decode(path: PathLike) -> Photograph:
    """Read any picture, with its alpha."""
    file = Path(path).expanduser()
    with _explaining(file):
        if not file.is_dir() and file.stat().st_size == 0:  # Opening a pipe would wait for ever.
            raise ValueError("it is empty")
        if file.suffix.lower() in tiff.SUFFIXES:
            decoder = tiff.decode_tiff
        else:
            decoder = dicom.decode_dicom if dicom.is_dicom(file) else _decode_other
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            stored = decoder(cast("IO[bytes]", stream))
    return stored if stored.orientation in TURNS else replace(stored, orientation=1)


def read_orientation(path: PathLike) -> int:
    """Return EXIF's code for how viewers turn a picture, from its header alone."""
    with suppress(OSError, Image.DecompressionBombError), Image.open(path) as picture:
        return _orientation(picture)
    return 1


def encode_picture(picture: Picture, suffix: str = ".png") -> bytes:
    """Return a grey or RGB picture as a PNG or JPEG file."""
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    _, data = cv2.imencode(suffix, pixels, [] if suffix == ".png" else [cv2.IMWRITE_JPEG_QUALITY, 80])
    return data.tobytes()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises for a bad file into one sentence."""
    try:
        yield
    except (TooLargeError, NotAPhotographError):
        raise
    except Image.DecompressionBombError:
        raise TooLargeError(f"{path.name} is over {MAX_PIXELS // 10**6} megapixels: scale it down.") from None
    except Exception as error:
        if isinstance(error, OSError) and error.filename:
            raise ValueError(f"Cannot open {path} ({error.strerror}): check the path.") from error
        cause = "not an image" if isinstance(error, UnidentifiedImageError) else error
        raise ValueError(f"Cannot read {path.name} ({cause}): export or copy it again.") from error


def _decode_other(stream: IO[bytes]) -> Photograph:
    picture = Image.open(stream)
    check_size(picture.height, picture.width)
    count = getattr(picture, "n_frames", 1)
    if count > 1 and picture.format != "MPO":  # An MPO's others are previews.
        raise ValueError(f"it holds {count} pictures, not one")
    orientation = _orientation(picture)
    if picture.format not in ("PNG", "PPM"):
        kept = picture.mode in ("L", "RGB", "RGBA", "I;16", "F")
        converted = picture if kept else picture.convert("L" if picture.mode == "1" else "RGB")
        return Photograph(np.asarray(converted), orientation=orientation)
    # Pillow would cut the colour of these two formats to 8 bits.
    stream.seek(0)
    pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("the file is damaged or cut short")
    if pixels.ndim == 3:
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)
    return Photograph(cast("Pixels", pixels), orientation=orientation)


def _orientation(picture: Image.Image) -> int:
    # The base class's method reads the header alone, where a PNG's own would decode every pixel.
    code = Image.Image.getexif(picture).get(ExifTags.Base.Orientation)
    return code if code in TURNS else 1

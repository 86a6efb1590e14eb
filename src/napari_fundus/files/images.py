"""Photographs and masks, from and to files.

Pixels stay in the order in which the file stores them, as napari shows them: EXIF rotation is not applied.
Nothing but pixels, and a DICOM file's pixel spacing, leaves this module, so no patient detail can.
"""

import gzip
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, TypeAlias

import cv2
import numpy as np
from numpy.typing import ArrayLike
from PIL import Image, UnidentifiedImageError

from ..segmentation.arrays import MAX_PIXELS, Mask, Pixels, TooLargeError, as_mask, check_size, without_alpha
from .writing import write_atomically

PathLike: TypeAlias = str | os.PathLike[str]

TIFF = (".tif", ".tiff")
DICOM = (".dcm", ".dicom")
GZIPPED = (".ppm.gz", ".pgm.gz")
SUFFIXES = (".jpg", ".jpeg", ".png", ".bmp", ".gif", ".ppm", ".pgm", ".webp", *GZIPPED, *TIFF, *DICOM)


def read_image(path: PathLike) -> Pixels:
    """Read a photograph as (H, W, 3) RGB or (H, W) grey, in the file's bit depth.

    Raises
    ------
    ValueError
        If the file is missing, broken, or over 80 megapixels.
    """
    return np.require(without_alpha(_decode(Path(path).expanduser())), requirements=("C", "W"))


def read_mask(path: PathLike) -> Mask:
    """Read a mask as bool (H, W), true where it is lit."""
    return as_mask(_decode(Path(path).expanduser()), f"mask {Path(path).name}")


def read_pixel_size(path: PathLike) -> tuple[float, float] | None:
    """Return the micrometres between rows and between columns, if this is a DICOM file that gives them."""
    if not str(path).lower().endswith(DICOM):
        return None
    import pydicom

    with _explaining(Path(path)):
        spacing = pydicom.dcmread(Path(path), stop_before_pixels=True).get("PixelSpacing")
        return (1000 * float(spacing[0]), 1000 * float(spacing[1])) if spacing and min(spacing) > 0 else None


def write_mask(path: PathLike, mask: ArrayLike) -> None:
    """Save a mask as a PNG, white on black."""
    write_atomically(Path(path).expanduser(), encode_mask(as_mask(mask)), durable=True)


def encode_mask(mask: Mask) -> bytes:
    """Return an 8-bit PNG, white on black."""
    return encode_picture(mask.view(np.uint8) * np.uint8(255))


def encode_picture(picture: Pixels, suffix: str = ".png") -> bytes:
    """Return an 8-bit grey or RGB picture as a PNG or JPEG file."""
    pixels = cv2.cvtColor(picture, cv2.COLOR_RGB2BGR) if picture.ndim == 3 else picture
    return cv2.imencode(suffix, pixels, [] if suffix == ".png" else [cv2.IMWRITE_JPEG_QUALITY, 80])[
        1
    ].tobytes()


@contextmanager
def _explaining(path: Path) -> Iterator[None]:
    """Turn whatever a decoder raises for a bad file into one sentence."""
    try:
        yield
    except TooLargeError:
        raise
    except Image.DecompressionBombError:
        raise TooLargeError(f"{path.name} is over {MAX_PIXELS // 10**6} megapixels: scale it down.") from None
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise ValueError(f"Cannot open {path} ({error.strerror}): check the path.") from error
    except Exception as error:
        cause = "not an image" if isinstance(error, UnidentifiedImageError) else error
        raise ValueError(f"Cannot read {path.name} ({cause}): export or copy it again.") from error


def _decode(path: Path) -> Pixels:
    name = path.name.lower()
    decoder = (
        _decode_tiff if name.endswith(TIFF) else _decode_dicom if name.endswith(DICOM) else _decode_other
    )
    with _explaining(path), gzip.open(path) if name.endswith(".gz") else path.open("rb") as stream:
        return decoder(stream)  # type: ignore[arg-type]


def _decode_other(stream: IO[bytes]) -> Pixels:
    picture = Image.open(stream)
    check_size(picture.height, picture.width)
    if picture.format not in ("PNG", "PPM"):
        kept = picture.mode in ("L", "RGB", "RGBA", "I;16", "F")
        return np.asarray(picture if kept else picture.convert("L" if picture.mode == "1" else "RGB"))
    # Pillow would cut the colour of these two formats to 8 bits.
    stream.seek(0)
    pixels = cv2.imdecode(np.frombuffer(stream.read(), np.uint8), cv2.IMREAD_UNCHANGED)
    if pixels is None:
        raise ValueError("the file is damaged or cut short")
    if pixels.ndim == 2:
        return pixels
    return cv2.cvtColor(pixels, cv2.COLOR_BGR2RGB if pixels.shape[2] == 3 else cv2.COLOR_BGRA2RGBA)


def _decode_tiff(stream: IO[bytes]) -> Pixels:
    import tifffile

    with tifffile.TiffFile(stream) as file:
        page, series = file.pages.first, file.series[0]
        check_size(page.imagelength, page.imagewidth)
        if series.size > page.size:
            raise ValueError(f"it holds {series.size // page.size} pictures, not one")
        pixels, colours = page.asarray(), page.colormap
    if page.axes.startswith("S"):
        pixels = np.moveaxis(pixels, 0, -1)
    if page.photometric == tifffile.PHOTOMETRIC.PALETTE and colours is not None:
        return np.asarray(
            (colours.T >> (8 if colours.max() > 255 else 0)).astype(np.uint8)[pixels.astype(int)]
        )
    if page.photometric == tifffile.PHOTOMETRIC.SEPARATED:
        paper = ~pixels
        return np.asarray(
            np.rint(paper[..., :3] * (paper[..., 3:4] / np.iinfo(paper.dtype).max)), paper.dtype
        )
    # tifffile itself marks a bool array as white-is-zero, and napari shows it as stored.
    if page.photometric == tifffile.PHOTOMETRIC.MINISWHITE and pixels.dtype.kind == "u":
        return np.asarray(2**page.bitspersample - 1 - pixels)
    return pixels


def _decode_dicom(stream: IO[bytes]) -> Pixels:
    import pydicom
    from pydicom.pixels.processing import apply_color_lut
    from pydicom.pixels.utils import pixel_array

    header = pydicom.dcmread(stream, stop_before_pixels=True)
    check_size(header.Rows, header.Columns)
    if (frames := int(header.get("NumberOfFrames") or 1)) > 1:
        raise ValueError(f"it holds {frames} pictures, not one")
    stream.seek(0)
    pixels = pixel_array(pydicom.dcmread(stream))
    if header.PhotometricInterpretation == "PALETTE COLOR":
        return apply_color_lut(pixels, header)
    if header.PhotometricInterpretation == "MONOCHROME1":
        return np.asarray(2**header.BitsStored - 1 - pixels)
    return pixels

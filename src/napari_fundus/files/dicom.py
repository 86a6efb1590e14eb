"""DICOM files. Only pixels, their spacing and the eye's side leave this module, so no patient detail can."""

import io
import os
from pathlib import Path
from typing import IO, TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin

from ..core.checks import check_size
from ..core.errors import NotAPhotographError
from ..core.photographs import Photograph, Side, Spacing

if TYPE_CHECKING:
    from pydicom import Dataset

SUFFIXES = (".dcm", ".dicom")
SIDES: dict[str, Side] = {"L": "left", "R": "right"}
NEEDED = ("Rows", "Columns", "SamplesPerPixel", "BitsAllocated", "BitsStored", "PhotometricInterpretation")


def is_dicom(path: Path) -> bool:
    """Tell a DICOM file by its suffix or, since archives give none, by its first bytes."""
    if path.suffix.lower() in SUFFIXES:
        return True
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return False
    with path.open("rb") as file:
        start = file.read(132)
    starts_with_a_tag = start[:2] in (b"\x02\x00", b"\x08\x00") and not path.suffix[1:].isalpha()
    return start[128:] == b"DICM" or starts_with_a_tag


def decode_dicom(stream: IO[bytes]) -> Photograph:
    from pydicom import dcmread, uid
    from pydicom.pixels.processing import apply_color_lut

    data = dcmread(stream, force=True, defer_size=2**16)
    kind = data.SOPClassUID.name if data.get("SOPClassUID") else "Image"
    if "Image" not in kind and "Rows" not in data and "PixelData" not in data:
        raise NotAPhotographError(f"The DICOM file holds no picture ({kind}): choose a photograph.")
    for keyword in (*NEEDED, "PixelData"):
        if keyword not in data or (keyword in NEEDED and not data.get(keyword)):
            raise ValueError(f"its DICOM header is invalid, or it is cut short: it has no {keyword}")
    check_size(data.Rows, data.Columns)
    if (frames := int(data.get("NumberOfFrames") or 1)) > 1:
        raise ValueError(f"it holds {frames} pictures, not one")
    if "TransferSyntaxUID" not in data.file_meta:
        is_implicit, _ = data.original_encoding
        syntax = uid.ImplicitVRLittleEndian if is_implicit else uid.ExplicitVRLittleEndian
        data.file_meta.TransferSyntaxUID = syntax

    pixels, white = _pixels(data), 2**data.BitsStored - 1
    is_inverted = data.PhotometricInterpretation == "MONOCHROME1"
    if pixels.dtype.kind == "i":  # Signed pixels have no black of their own, so the darkest is taken for it.
        white //= 1 if pixels.min() < 0 else 2
        shown = -pixels.astype(np.int64) if is_inverted else pixels.astype(np.int64)
        pixels = (shown - shown.min()).astype(f"u{pixels.itemsize}")
    elif is_inverted:
        pixels = white - pixels
    elif data.PhotometricInterpretation == "PALETTE COLOR":
        pixels = apply_color_lut(pixels, data)
        white = np.iinfo(pixels.dtype).max
    side = SIDES.get(data.get("ImageLaterality") or data.get("Laterality") or "")
    return Photograph(pixels, white, _spacing(data), side)


def _pixels(data: "Dataset") -> NDArray[Any]:
    """Return grey or RGB. pydicom's own decoders for the JPEG family are missing, or under the GPL."""
    import imagecodecs
    from pydicom import encaps, uid
    from pydicom.pixels.processing import convert_color_space

    syntax, colours = data.file_meta.TransferSyntaxUID, data.PhotometricInterpretation
    if syntax not in (*uid.JPEGTransferSyntaxes, *uid.JPEGLSTransferSyntaxes):
        if syntax in uid.JPEG2000TransferSyntaxes and data.get("PlanarConfiguration"):
            data.PlanarConfiguration = 0  # The stream sets its own order.
        try:
            return data.pixel_array
        except AttributeError as error:
            raise ValueError(f"its DICOM header is invalid: {error}") from error
    frame = next(encaps.generate_frames(data.PixelData, number_of_frames=1))
    if not frame.rstrip(b"\x00\xff").endswith(b"\xff\xd9"):
        raise ValueError("its JPEG stream is cut short")
    if syntax in uid.JPEGLSTransferSyntaxes:
        pixels = imagecodecs.jpegls_decode(frame)
    elif syntax in (uid.JPEGLossless, uid.JPEGLosslessSV1) or (colours == "RGB" and not _is_ycbcr(frame)):
        as_stored = "RGB" if data.SamplesPerPixel == 3 else None
        pixels = imagecodecs.jpeg8_decode(frame, colorspace=as_stored, outcolorspace=as_stored)
    else:
        pixels, colours = imagecodecs.jpeg8_decode(frame), "RGB"
    if pixels.shape == (3, data.Rows, data.Columns):
        pixels = np.moveaxis(pixels, 0, -1)
    if pixels.shape[:2] != (data.Rows, data.Columns):
        raise ValueError("its DICOM header is invalid: Rows and Columns are not those of its pixels")
    if data.get("PixelRepresentation"):
        unused = 8 * pixels.itemsize - data.BitsStored
        pixels = (pixels << unused).view(f"i{pixels.itemsize}") >> unused
    return convert_color_space(pixels, "YBR_FULL", "RGB") if colours.startswith("YBR") else pixels


def _is_ycbcr(jpeg: bytes) -> bool:
    """Tell a stream that is YCbCr whatever its DICOM header says: it says so itself, or its colour is subsampled."""
    with Image.open(io.BytesIO(jpeg)) as picture:
        is_subsampled = JpegImagePlugin.get_sampling(picture) > 0
        return is_subsampled or "jfif" in picture.info or picture.info.get("adobe_transform") == 1


def _spacing(data: "Dataset") -> Spacing | None:
    def pair(keyword: str) -> tuple[float, float] | None:
        try:
            rows, columns = map(float, data.get(keyword))
        except (TypeError, ValueError):
            return None
        return (rows, columns) if rows > 0 and columns > 0 else None

    own, of_detector = pair("PixelSpacing"), pair("ImagerPixelSpacing") or pair("NominalScannedPixelSpacing")
    if own is None:
        proportion = of_detector or pair("PixelAspectRatio")
        return Spacing(*proportion, calibrated=False) if proportion and proportion != (1, 1) else None
    kind, remark = (str(data.get(f"PixelSpacingCalibration{part}") or "") for part in ("Type", "Description"))
    # The standard marks a spacing as uncalibrated by giving the detector's, with no type of calibration.
    calibrated = kind in ("GEOMETRY", "FIDUCIAL") if kind else own != of_detector
    is_disowned = any(words in remark.lower() for words in ("uncalibrated", "not calibrated"))
    return Spacing(1000 * own[0], 1000 * own[1], calibrated and not is_disowned)

"""TIFF files."""

from typing import IO, TYPE_CHECKING, Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..core.checks import check_size
from ..core.orientation import in_stored_order
from ..core.photographs import Photograph

if TYPE_CHECKING:
    from tifffile import TiffFile, TiffPage

SUFFIXES = (".tif", ".tiff")
LARGEST_PREVIEW = 512


def decode_tiff(stream: IO[bytes]) -> Photograph:
    from tifffile import TiffFile

    with TiffFile(stream) as file:
        page = _main_page(file)
        check_size(page.imagelength, page.imagewidth)
        orientation = int(page.tags.valueof("Orientation", 1))
        if _is_raw_ycbcr(page) and page.is_subsampled and not page.is_subifd:
            # tifffile cannot read these. Pillow can, and turns them upright.
            picture = Image.open(stream)
            picture.seek(page.index)
            pixels = in_stored_order(np.asarray(picture.convert("RGB")), orientation)
        else:
            stored = page.asarray()
            pixels = _as_viewers_show(page, np.moveaxis(stored, 0, -1) if page.axes[0] == "S" else stored)
        has_odd_depth = pixels.dtype == np.uint16 and 8 < page.bitspersample < 16
        white = 2**page.bitspersample - 1 if has_odd_depth else None
        return Photograph(pixels, white, orientation=orientation)


def _main_page(file: "TiffFile") -> "TiffPage":
    """Return the one page that is no preview or smaller copy."""
    pages = [page.aspage() for top in file.pages for page in (top, *(top.aspage().pages or ()))]
    pages = [page for page in pages if not (page.is_reduced or page.is_mask)] or pages
    largest = max(pages, key=lambda page: page.imagewidth)
    # Not every program marks its previews. But a second photograph is never so small.
    count = sum(page.imagewidth > min(0.3 * largest.imagewidth, LARGEST_PREVIEW) for page in pages)
    if (count := max(count, file.series[0].size // file.pages.first.size if len(pages) == 1 else 1)) > 1:
        raise ValueError(f"it holds {count} pictures, not one")
    return largest


def _is_raw_ycbcr(page: "TiffPage") -> bool:
    from tifffile import COMPRESSION, PHOTOMETRIC

    return page.photometric == PHOTOMETRIC.YCBCR and page.compression not in (
        COMPRESSION.JPEG,
        COMPRESSION.OJPEG,
    )


def _as_viewers_show(page: "TiffPage", pixels: NDArray[Any]) -> NDArray[Any]:
    from tifffile import PHOTOMETRIC

    if _is_raw_ycbcr(page):
        return cv2.cvtColor(np.ascontiguousarray(pixels[..., [0, 2, 1]]), cv2.COLOR_YCrCb2RGB)
    if page.photometric == PHOTOMETRIC.PALETTE and (colours := page.colormap) is not None:
        return np.asarray(
            (colours.T >> (8 if colours.max() > 255 else 0)).astype(np.uint8)[pixels.astype(int)]
        )
    if page.photometric == PHOTOMETRIC.SEPARATED:
        paper = ~pixels
        return np.asarray(
            np.rint(paper[..., :3] * (paper[..., 3:4] / np.iinfo(paper.dtype).max)), paper.dtype
        )
    if page.photometric != PHOTOMETRIC.MINISWHITE:
        return pixels
    if pixels.dtype == bool:
        # tifffile marks any bool array as white-is-zero unasked. But a mask is dark in its corners.
        return ~pixels if pixels[[0, 0, -1, -1], [0, -1, 0, -1]].sum() > 2 else pixels
    return np.asarray((2**page.bitspersample - 1 if pixels.dtype.kind == "u" else pixels.max()) - pixels)

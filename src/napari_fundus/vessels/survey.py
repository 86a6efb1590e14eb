"""What a photograph shows: where the retina is, how large, and whether its vessels are dark."""

import math
from dataclasses import dataclass, replace

import cv2
import numpy as np

from .. import networks
from ..core.brightness import band_of, percentiles, white_level
from ..core.errors import NoRetinaError, NotAPhotographError
from ..core.masks import MaskLike, as_region
from ..core.photographs import Photograph
from ..core.raster import bounding_window
from ..core.types import Mask, Pixels
from .canvas import Canvas
from .field import Field, find_field
from .settings import Settings

FIELD_NETWORK = networks.INSPECTOR
VIEW = 192  # The inspector network's view of the field, in pixels a side.
# The least chance of a retina that is let through, on the inspector's word. A round rim speaks for one.
LEAST_CHANCE_WITH_RIM, LEAST_CHANCE_WITHOUT = 0.03, 0.45
MOST_CANVAS_PIXELS = 5_000_000  # Bounds the memory that a mistaken field_diameter can ask for.
GREY_TINT = 0.1  # A picture whose bands differ by less than this share is grey, however it is stored.


@dataclass(frozen=True)
class Survey:
    """One band of a photograph, and what is known of the eye in it.

    Attributes
    ----------
    white
        The band's value for white.
    imaged, fov
        The part that shows retina, and the part to find vessels in. They differ if the user drew a region.
    """

    photograph: Photograph
    band: Pixels
    white: float
    imaged: Mask
    fov: Mask
    fov_is_given: bool
    diameter: float
    fade: float
    bright_vessels: bool

    def canvas(self, least: float, most: float) -> Canvas:
        """Show the field at its own size, or the nearest diameter from `least` to `most`."""
        zoom = min(max(self.diameter, least), most) / self.diameter
        if zoom > 1:
            area = self.imaged[bounding_window(self.imaged)].size
            zoom = min(zoom, max(math.sqrt(MOST_CANVAS_PIXELS / area), 1))
        canvas = Canvas.of(self.band, self.white, self.imaged, self.diameter, zoom, self.fade)
        if not self.bright_vessels:
            return canvas
        darkest, brightest = percentiles(canvas.sample(canvas.band), 1, 99.9)
        return replace(canvas, band=np.maximum(1.5 * brightest - 0.5 * darkest - canvas.band, 0))


def survey(photograph: Photograph, fov: MaskLike | None, settings: Settings) -> Survey:
    """Take stock of a photograph. Unless `fov` is given, refuse it if it shows no retina."""
    photo = photograph.image
    band = band_of(photo, settings.band)
    if band.min() == band.max():
        what = "image" if photo.min() == photo.max() or photo.ndim == 2 else f"image's {settings.band} band"
        raise NoRetinaError(f"The {what} is blank, one value all over: choose a photograph of a retina.")
    if fov is None and _is_black_and_white(photo):
        raise NotAPhotographError("The image is a mask, all black and white: choose the photograph.")
    field = find_field(photo)
    imaged = region = field.mask
    if fov is not None:
        region = as_region(fov, photo.shape)
        if np.count_nonzero(region & imaged) < 0.95 * np.count_nonzero(region):
            imaged = region  # The user sees retina where we did not.

    white = photograph.white or white_level(photo)
    if field.diameter and _is_red(photo, field) and _has_dark_lines(band, field):
        # Nothing to ask the inspector.
        diameter = settings.field_diameter or field.diameter
        return Survey(
            photograph,
            band,
            white,
            imaged,
            region,
            fov is not None,
            diameter,
            field.fade,
            settings.polarity == "bright",
        )
    chances, looks_bright, estimated_diameter = _inspect(band, white, imaged)
    if fov is None and not _may_be_a_retina(photo, field, chances):
        cause = "only noise or smooth shading" if chances[1] > chances[2] else "a picture of something else"
        raise NoRetinaError(
            f"The image shows no retina, but {cause}: if it is a retina, give its field of view (fov)."
        )
    diameter = settings.field_diameter or field.diameter or estimated_diameter
    bright = (
        looks_bright and _is_grey(photo) if settings.polarity == "auto" else settings.polarity == "bright"
    )
    return Survey(photograph, band, white, imaged, region, fov is not None, diameter, field.fade, bright)


def imaged_part(photograph: Photograph) -> Mask:
    """Return the field of view of a photograph that is known to show a retina."""
    return find_field(photograph.image).mask


def _may_be_a_retina(photo: Pixels, field: Field, chances: Pixels) -> bool:
    retina, _, other = chances
    # Glare or disease can make a retina look like anything. But little else is red all over within a surround.
    pixels, is_red = _sparse(photo), _is_red(photo, field)
    if field.diameter is not None:
        return bool(retina + (is_red or _is_grey(photo)) * other >= LEAST_CHANCE_WITH_RIM)
    has_dark_corners = pixels[[0, 0, -1, -1], [0, -1, 0, -1]].max() < 0.25 * pixels.max()
    return bool(retina + (is_red and has_dark_corners) * other >= LEAST_CHANCE_WITHOUT)


def _is_red(photo: Pixels, field: Field) -> bool:
    colours = _sparse(photo)[_sparse(field.mask) > 0]
    return photo.ndim == 3 and colours.size > 0 and bool(np.mean(colours[:, 0] > 1.1 * colours[:, 2]) > 0.85)


def _has_dark_lines(band: Pixels, field: Field) -> bool:
    """Tell whether narrow valleys clearly outnumber narrow peaks, as they do not in noise or smooth shading."""
    step, square = 1 + int(field.diameter or 0) // 140, np.ones((3, 3), np.uint8)
    inside = cv2.erode(field.mask[::step, ::step].astype(np.uint8), square, iterations=3).view(bool)
    small = band[::step, ::step].astype(np.float32)
    around = cv2.medianBlur(small, 5)
    valleys, peaks = (
        np.count_nonzero(some & inside) for some in (small < 0.89 * around, small > 1.11 * around)
    )
    return bool(valleys > 1.5 * peaks + 0.015 * np.count_nonzero(inside))


def _is_black_and_white(photo: Pixels) -> bool:
    values = np.unique(_sparse(photo))
    return len(values) == 2 and values[0] <= values[1] / 16 and len(np.unique(photo[::4])) == 2


def _sparse(photo: Pixels | Mask) -> Pixels:
    step = 1 + max(photo.shape) // 48
    return photo[::step, ::step].astype(np.float32)


def _is_grey(photo: Pixels) -> bool:
    if photo.ndim == 2:
        return True
    colours = _sparse(photo)
    return bool(np.ptp(colours, axis=2).mean() <= GREY_TINT * colours.mean())


def _inspect(band: Pixels, white: float, field: Mask) -> tuple[Pixels, bool, float]:
    """Return the chances of retina, blank and other picture; whether vessels are bright; and the diameter."""
    window = bounding_window(field)
    width = max(field[window].shape)
    step = 1 + width // (6 * VIEW)  # Skipping pixels of a large field loses nothing here.
    band, field = band[window][::step, ::step].astype(np.float32), field[window][::step, ::step]
    if min(band.shape) > 2 * VIEW:  # Halving is several times faster than any other shrinking.
        band = np.asarray(cv2.resize(band, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA), np.float32)
        field = field[::2, ::2][: band.shape[0], : band.shape[1]]
    side = max(field.shape)
    view = Canvas.of(band, white, np.ascontiguousarray(field), side, VIEW / side)
    rows, columns = (VIEW - length for length in view.band.shape)
    margins = (rows // 2, rows - rows // 2), (columns // 2, columns - columns // 2)
    (outputs,) = networks.INSPECTOR(
        *(np.pad(one, margins).astype(np.float32) for one in (view.band, view.inside))
    )
    odds = np.exp(outputs[:3] - outputs[:3].max())
    return odds / odds.sum(), bool(outputs[3] > 0), width * max(math.exp(round(float(outputs[4]), 2)), 0.8)

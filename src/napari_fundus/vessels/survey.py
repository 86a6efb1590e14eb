"""What a photograph shows: where the retina is, how large, and whether its vessels are dark."""

import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ..core.brightness import band_of, percentiles, white_level
from ..core.errors import NoRetinaError, NotAPhotographError
from ..core.masks import MaskLike, as_region
from ..core.memory import reuse_freed_memory
from ..core.photographs import Photograph
from ..core.raster import bounding_window
from ..core.types import Mask, Pixels
from .canvas import Canvas
from .field import find_field
from .settings import Settings

LEAST_RETINA = -1.0  # Log odds. Refusing a real retina is the worse mistake.
LEAST_BRIGHT = 0.5  # Log odds. Most photographs' vessels are dark.
MOST_CANVAS_PIXELS = 5_000_000  # Bounds the memory that a mistaken field_diameter can ask for.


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
        if (least, most) not in self._canvases:
            self._canvases[least, most] = self._canvas(least, most)
        return self._canvases[least, most]

    @cached_property
    def _canvases(self) -> dict[tuple[float, float], Canvas]:
        return {}

    def _canvas(self, least: float, most: float) -> Canvas:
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
    reuse_freed_memory()
    photo = photograph.image
    band = band_of(photo, settings.band)
    if band.min() == band.max():
        what = "image" if photo.min() == photo.max() or photo.ndim == 2 else f"image's {settings.band} band"
        raise NoRetinaError(f"The {what} is blank, one value all over: choose a photograph of a retina.")
    if fov is None and _is_black_and_white(photo):
        raise NotAPhotographError("The image is a mask, all black and white: choose the photograph.")
    field = find_field(photo)
    if fov is None and field.retina < LEAST_RETINA:
        raise NoRetinaError(
            "The image shows no retina: if it is one all the same, give its field of view (fov)."
        )
    imaged = region = field.mask
    if fov is not None:
        region = as_region(fov, photo.shape)
        if np.count_nonzero(region & imaged) < 0.95 * np.count_nonzero(region):
            imaged = region  # The user sees retina where we did not.
    looks_bright = field.bright_vessels > LEAST_BRIGHT
    return Survey(
        photograph=photograph,
        band=band,
        white=photograph.white or white_level(photo),
        imaged=imaged,
        fov=region,
        fov_is_given=fov is not None,
        diameter=settings.field_diameter or field.diameter,
        fade=field.fade,
        bright_vessels=looks_bright if settings.polarity == "auto" else settings.polarity == "bright",
    )


def _is_black_and_white(photo: Pixels) -> bool:
    step = 1 + max(photo.shape) // 48
    values = np.unique(photo[::step, ::step])
    return len(values) == 2 and values[0] <= values[1] / 16 and len(np.unique(photo[::4])) == 2

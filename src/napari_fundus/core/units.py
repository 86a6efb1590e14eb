"""Pixel sizes. One that no photograph of an eye could have never yields micrometres."""

import math
from typing import NamedTuple

from .photographs import Spacing

PIXEL_SIZES = 0.2, 200  # Micrometres: from finer than adaptive optics to coarser than a thumbnail.
FIELD_WIDTHS = 500, 40_000  # Micrometres: from less than a mouse's field to more than a person's whole eye.
# Conventions, in micrometres: the disc's diameter, and the distance from its centre to the fovea.
RULERS = {"disc": 1800, "fovea": 4760}


class PixelSize(NamedTuple):
    """The micrometres per pixel to measure with, if any, and what the user should be told of that."""

    um: float | None
    note: str = ""
    ruler: str | None = None

    @property
    def factor(self) -> float:
        """A pixel's length in the unit, which is NaN for a ruler whose landmarks are not in view."""
        return self.um or (math.nan if self.ruler else 1)

    @property
    def unit(self) -> str:
        """The name of the unit, with any convention that it rests on."""
        return f"um ({self.ruler} {RULERS[self.ruler]})" if self.ruler else "px" if self.um is None else "um"


def check_pixel_size(um: float | None, ruler: str | None = None) -> None:
    if ruler not in (None, *RULERS):
        raise ValueError(f"There is no ruler {ruler!r}: give 'disc', 'fovea' or none.")
    if ruler and um is not None:
        raise ValueError("A pixel size and a ruler are both given: choose one.")
    if um is not None and not PIXEL_SIZES[0] <= um <= PIXEL_SIZES[1]:
        raise ValueError(
            f"The pixel size cannot be {um:g} µm: give micrometres, not millimetres, "
            f"from {PIXEL_SIZES[0]} to {PIXEL_SIZES[1]}, or none."
        )


def choose_pixel_size(
    typed: float | None, spacing: Spacing | None, field_diameter: float | None
) -> PixelSize:
    """Choose between a size that the user typed and the spacing of a file or layer, for a field this wide."""
    check_pixel_size(typed)
    if spacing is not None and not math.isclose(spacing.rows, spacing.columns, rel_tol=0.01):
        raise ValueError(
            f"The pixels are not square ({spacing.rows:g} by {spacing.columns:g}): resample the image."
        )
    own = (spacing.rows + spacing.columns) / 2 if spacing is not None and spacing.calibrated else None
    if (size := typed or own) is None:
        return PixelSize(
            None, "Lengths are in pixels, as the image's spacing is uncalibrated." if spacing else ""
        )
    is_possible = PIXEL_SIZES[0] <= size <= PIXEL_SIZES[1] and (
        field_diameter is None or FIELD_WIDTHS[0] <= size * field_diameter <= FIELD_WIDTHS[1]
    )
    if not is_possible:
        whose = "typed" if typed else "image's own"
        return PixelSize(
            None, f"Lengths are in pixels, as no eye fits the {whose} pixel size of {size:g} µm."
        )
    if own is not None and not math.isclose(size, own, rel_tol=0.001):
        return PixelSize(size, f"The typed pixel size of {size:g} µm overrides the image's own {own:g} µm.")
    return PixelSize(size)

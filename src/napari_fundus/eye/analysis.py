"""From a photograph to a whole eye."""

from dataclasses import replace
from typing import Unpack

from ..core.masks import MaskLike
from ..core.photographs import PhotographLike
from ..core.units import check_pixel_size
from ..vessels.pipeline import segment
from ..vessels.settings import Changes, SettingsLike
from .eye import Eye


def analyze(
    image: PhotographLike,
    method: str | None = None,
    *,
    optimizer: str | None = None,
    fov: MaskLike | None = None,
    settings: SettingsLike = None,
    pixel_size_um: float | None = None,
    ruler: str | None = None,
    **changes: Unpack[Changes],
) -> Eye:
    """Find the vessels, the arteries and veins among them, the disc, the fovea and the side.

    Parameters
    ----------
    pixel_size_um
        Gives the measures in micrometres. A DICOM file's own size does so too.
    ruler
        Gives them in conventional micrometres: "disc" takes the disc to be 1,800 across, and "fovea" takes the fovea
        to be 4,760 from the disc's centre.
    image, method, optimizer, fov, settings, **changes
        As for `segment`. Given an Eye, the parts that are the user's are kept.
    """
    check_pixel_size(pixel_size_um, ruler)
    if isinstance(image, Eye):
        fov = fov if fov is not None or image.is_automatic("fov") else image.fov
        settings = settings or image.settings
        if not (pixel_size_um or ruler):
            pixel_size_um, ruler = image.pixel_size_um, image.ruler
    result = segment(image, method, optimizer=optimizer, fov=fov, settings=settings, **changes)
    eye = Eye.of(result, pixel_size_um, ruler)
    if isinstance(image, Eye):
        own = {name: part for name, part in image.parts.items() if not image.is_automatic(name)}
        eye = replace(eye, parts={**eye.parts, **own, "fov": eye.parts["fov"]})
    return eye.completed()

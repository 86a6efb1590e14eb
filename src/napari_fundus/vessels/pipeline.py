"""The pipeline: field of view, enhance, cluster, clean."""

from dataclasses import replace
from typing import Any, Unpack

from ..core.masks import MaskLike, as_region
from ..core.photographs import PhotographLike, as_photograph
from ..core.raster import resize
from ..core.types import Mask, Plane
from .enhancers import ENHANCERS
from .results import Enhancement, Segmentation, enhancement_of
from .settings import Changes, Settings, SettingsLike, including, resolve
from .survey import Survey, survey

# The settings that shape the enhanced image. The others act after it.
ENHANCING = (
    *("method", "band", "polarity", "field_diameter"),
    *(name for enhancer in ENHANCERS.values() for name in enhancer.settings),
)


def segment(
    image: PhotographLike,
    method: str | None = None,
    *,
    optimizer: str | None = None,
    fov: MaskLike | None = None,
    settings: SettingsLike = None,
    **changes: Unpack[Changes],
) -> Segmentation:
    """Find the vessels in a photograph of the retina.

    Parameters
    ----------
    image
        (H, W, 3) RGB or (H, W) grey, of any number type; or a napari layer. The result of `preprocess`, or of
        an earlier call, is only clustered.
    method
        "network" (the default), "ridge" or "bottomhat".
    optimizer
        "qio" (the default), "sca", "aoa" or "exact".
    fov
        The region to look in. By default it is found, and an image with no retina in it is refused.
    settings
        A `Settings`, or the path of a settings file.
    **changes
        Any other field of `Settings`, such as `seed`. These override `settings`.

    Raises
    ------
    ValueError
        For bad input, with the cause and the remedy.
    """
    given = including(changes, method=method, optimizer=optimizer)
    settings = resolve(settings, given)
    if isinstance(image, Enhancement | Segmentation):
        return _clustered_again(enhancement_of(image), fov, settings, given)
    return preprocess(image, fov=fov, settings=settings).clustered(settings)


def preprocess(
    image: PhotographLike,
    method: str | None = None,
    *,
    fov: MaskLike | None = None,
    settings: SettingsLike = None,
    **changes: Unpack[Changes],
) -> Enhancement:
    """Enhance a photograph, and keep the stages. The arguments are those of `segment`."""
    settings = resolve(settings, including(changes, method=method))
    return enhance_surveyed(survey(as_photograph(image), fov, settings), settings)


def enhance(
    image: PhotographLike,
    method: str | None = None,
    *,
    fov: MaskLike | None = None,
    settings: SettingsLike = None,
    **changes: Unpack[Changes],
) -> Plane:
    """Return float32 (H, W), 0 to 1 and high on vessels. The arguments are those of `segment`."""
    return preprocess(image, method, fov=fov, settings=settings, **changes).enhanced


def field_of_view(image: PhotographLike) -> Mask:
    """Return the part of a photograph that shows the retina, as bool (H, W)."""
    return survey(as_photograph(image), None, Settings()).fov


def enhance_surveyed(surveyed: Survey, settings: Settings, widest: float | None = None) -> Enhancement:
    """Enhance a photograph, at a field no wider than `widest` if that is given."""
    enhancer = ENHANCERS[settings.method]
    least, most = enhancer.diameters
    canvas = surveyed.canvas(least, widest or most)
    own = {name: getattr(settings, name) for name in enhancer.settings}
    response, corrected = enhancer.enhance(canvas, **own)
    grid = canvas.grid.no_finer_than_the_photograph()
    return Enhancement(
        photograph=surveyed.photograph,
        fov=surveyed.fov,
        fov_is_given=surveyed.fov_is_given,
        corrected=resize(corrected, grid.shape),
        grid=grid,
        field_diameter=surveyed.diameter,
        polarity="bright" if surveyed.bright_vessels else "dark",
        settings=settings,
        canvas=canvas,
        response=response,
    )


def _clustered_again(
    ready: Enhancement, fov: MaskLike | None, settings: Settings, changes: dict[str, Any]
) -> Segmentation:
    kept = {name: getattr(ready.settings, name) for name in ENHANCING}
    for name in kept.keys() & changes.keys():
        if changes[name] != kept[name]:
            raise ValueError(
                f"This image is enhanced already, so its {name} cannot change: give the photograph."
            )
    if fov is not None:
        ready = replace(ready, fov=as_region(fov, ready.fov.shape), fov_is_given=True)
    return ready.clustered(replace(settings, **kept))

"""Find, correct and measure the blood vessels in photographs of the retina.

Each name loads its module when it is first used, so importing the package costs nothing.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._version import __version__ as __version__

if TYPE_CHECKING:
    from .analysis.calibration import calibrate as calibrate
    from .analysis.corrections import branch_at as branch_at
    from .analysis.corrections import trace as trace
    from .analysis.measures import measure as measure
    from .analysis.scores import error_map as error_map
    from .analysis.scores import evaluate as evaluate
    from .analysis.study import compare_optimizers as compare_optimizers
    from .batch.cohort import measure_folder as measure_folder
    from .batch.cohort import segment_files as segment_files
    from .files.images import read_image as read_image
    from .files.images import read_mask as read_mask
    from .files.images import write_mask as write_mask
    from .files.pairing import find_images as find_images
    from .files.report import write_study as write_study
    from .files.samples import phantom as phantom
    from .files.samples import retina as retina
    from .optimizers import minimize as minimize
    from .plugin.results import show as show
    from .segmentation.pipeline import enhance as enhance
    from .segmentation.pipeline import field_of_view as field_of_view
    from .segmentation.pipeline import preprocess as preprocess
    from .segmentation.pipeline import segment as segment
    from .segmentation.settings import Settings as Settings

_NAMES = {
    "analysis.calibration": ["calibrate"],
    "analysis.corrections": ["branch_at", "trace"],
    "analysis.measures": ["measure"],
    "analysis.scores": ["error_map", "evaluate"],
    "analysis.study": ["compare_optimizers"],
    "batch.cohort": ["measure_folder", "segment_files"],
    "files.images": ["read_image", "read_mask", "write_mask"],
    "files.pairing": ["find_images"],
    "files.report": ["write_study"],
    "files.samples": ["phantom", "retina"],
    "optimizers": ["minimize"],
    "plugin.results": ["show"],
    "segmentation.pipeline": ["enhance", "field_of_view", "preprocess", "segment"],
    "segmentation.settings": ["Settings"],
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names}

if not TYPE_CHECKING:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f".{_MODULES[name]}", __name__), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]

"""The public functions that take pictures, made to take napari's layers too."""

import inspect
import sys
from collections.abc import Callable, Mapping
from functools import wraps
from typing import ParamSpec, TypeVar

from . import eye, visits
from .editing import branches, tracing
from .evaluation import calibration, scores
from .files import masks
from .measures import measuring
from .study import comparison
from .vessels import pipeline

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


def taking_layers(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    # It keeps this module's name as its `__module__`, so that it pickles.
    @wraps(function, assigned=("__name__", "__qualname__", "__doc__", "__annotations__"))
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if not any(map(_holds_a_layer, (*args, *kwargs.values()))):
            return function(*args, **kwargs)
        from .plugin.arguments import read_layers_in

        bound = inspect.signature(function).bind(*args, **kwargs)
        read_layers_in(bound)
        return function(*bound.args, **bound.kwargs)

    return call


def _holds_a_layer(argument: object) -> bool:
    layers = sys.modules.get("napari.layers")
    if layers is None:  # Without it there is no layer, and no need to load it.
        return False
    if isinstance(argument, Mapping):
        argument = list(argument.values())
    parts = argument if isinstance(argument, list | tuple) else [argument]
    return any(isinstance(part, layers.Layer) for part in parts)


align = taking_layers(visits.align)
analyze = taking_layers(eye.analyze)
branch_at = taking_layers(branches.branch_at)
calibrate = taking_layers(calibration.calibrate)
compare_optimizers = taking_layers(comparison.compare_optimizers)
enhance = taking_layers(pipeline.enhance)
error_map = taking_layers(scores.error_map)
evaluate = taking_layers(scores.evaluate)
field_of_view = taking_layers(pipeline.field_of_view)
measure = taking_layers(measuring.measure)
preprocess = taking_layers(pipeline.preprocess)
segment = taking_layers(pipeline.segment)
swap_class = taking_layers(branches.swap_class)
trace = taking_layers(tracing.trace)
write_classes = taking_layers(masks.write_classes)
write_mask = taking_layers(masks.write_mask)

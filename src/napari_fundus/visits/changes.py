"""What has changed between two visits, over the places that both show."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..core.classes import ARTERY, NAMES, VEIN
from ..core.errors import UnmeasurableError
from ..core.types import Indices, Numbers
from ..geometry.curves import Curves
from ..measures.formulas import STRAIGHT, bends
from ..measures.whole_eye import LEAST_VESSELS, PLURALS
from .matching import Matches

LEAST_POINTS = 5  # Of a stretch that gets a row.
# These make the standard errors match the scatter in RIDB.
SHARED_IN_WIDTH, SHARED_IN_TORTUOSITY = 0.02, 0.01  # Errors that all of an eye's vessels share.
INDEPENDENT_EVERY = 20  # Points. A sheen or a neighbour misleads the network along much of a stretch.


class Change(NamedTuple):
    """A figure's meaning, and the function that gives the log of its ratio, with that log's standard error."""

    definition: str
    function: Callable[[Matches], tuple[float, float]]


def _of_width(label: int, matches: Matches) -> tuple[float, float]:
    if not np.isin(matches.classes, (ARTERY, VEIN)).any():
        raise UnmeasurableError("arteries are told from veins only in colour")
    changes, weights = matches.widening
    mean, error = _mean(changes, weights * (matches.classes == label), matches.stretches, PLURALS[label])
    return mean, math.hypot(error, SHARED_IN_WIDTH)


def _of_tortuosity(matches: Matches) -> tuple[float, float]:
    """Go both ways, since a course always seems a little more bent when it is followed by another's points."""
    (onwards, error), (back, _) = _bending(matches), _bending(matches.reversed())
    return (onwards - back) / 2, math.hypot(error, SHARED_IN_TORTUOSITY)


def _bending(matches: Matches) -> tuple[float, float]:
    eye, curves = matches.first.whole(), matches.unbroken
    (middles, before), (_, after) = (bends(one, eye.usual_disc / 3, matches.before.spacing) for one in curves)
    weights = eye.counts[matches.own[middles]]
    logs = np.log((after + STRAIGHT) / (before + STRAIGHT))
    return _mean(logs, weights, matches.stretches[middles], "vessels")


def _mean(values: Numbers, weights: Numbers, stretches: Indices, name: str) -> tuple[float, float]:
    """Return a weighted mean and its standard error. The points of one stretch count as one witness."""
    count = np.count_nonzero(np.bincount(stretches, weights > 0) >= LEAST_POINTS)
    if count < LEAST_VESSELS:
        raise UnmeasurableError(f"fewer than {LEAST_VESSELS} stretches of {name} are in both photographs")
    mean = float(np.average(values, weights=weights))
    pulls = np.bincount(stretches, weights * (values - mean)) / weights.sum()
    return mean, math.sqrt(pulls @ pulls * count / (count - 1))


CHANGES = {
    "artery_width": Change("the relative change in the arteries' width", partial(_of_width, ARTERY)),
    "vein_width": Change("the relative change in the veins' width", partial(_of_width, VEIN)),
    "tortuosity": Change("the relative change in tortuosity's excess over 1", _of_tortuosity),
}


def summary_of(matches: Matches) -> tuple[dict[str, float], dict[str, str]]:
    """Return each change with its standard error, and the reason for each that is blank."""
    figures, reasons = dict[str, float](), {}
    visits = {"first": matches.first, "second": matches.second}
    doubts = [f"in the {name} photograph {eye.doubt}" for name, eye in visits.items() if eye.doubt]
    for name, change in CHANGES.items():
        try:
            if doubts:
                raise UnmeasurableError(doubts[0])
            log, error = change.function(matches)
        except UnmeasurableError as reason:
            log, error, reasons[name] = math.nan, math.nan, str(reason)
        figures |= {name: math.expm1(log), f"{name}_se": math.exp(log) * error}
    return figures, reasons


def stretches_of(matches: Matches) -> tuple[Curves, dict[str, Any]]:
    """Return the stretches that are long and clear enough for a figure of their own, and a column for each figure."""
    changes, weights = matches.widening
    every = Curves(matches.before.points, np.bincount(matches.stretches))
    is_kept = every.total(weights > 0) >= LEAST_POINTS
    kept = is_kept[every.owner]
    curves, changes, weights = Curves(every.points[kept], every.counts[is_kept]), changes[kept], weights[kept]

    totals = curves.total(weights)
    logs = curves.total(changes * weights) / totals
    errors = np.hypot(np.sqrt(INDEPENDENT_EVERY / totals), SHARED_IN_WIDTH)
    widths = curves.total(matches.first.vasculature.widths[matches.own[kept]] * weights) / totals
    size = matches.first.pixel_size
    return curves, {
        "stretch": np.arange(len(curves)) + 1,
        "class": np.array([NAMES[label] for label in matches.classes[kept][curves.first].tolist()], str),
        "width_change": np.expm1(logs),
        "width_change_se": np.exp(logs) * errors,
        "width": widths * size.factor,
        "length": curves.lengths * size.factor,
        "unit": np.full(len(curves), size.unit),
        "row": curves.middles[:, 0],
        "column": curves.middles[:, 1],
    }

"""An eye's arteries and veins as curves, with the widths that the photograph gives them."""

from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from ..core.classes import ARTERY, CROSSING, UNKNOWN, VEIN
from ..core.grids import Grid
from ..core.raster import round_element, values_at
from ..core.types import Indices, Mask, Numbers, Picture, Pixels, Plane
from ..geometry.centrelines import graph_of
from ..geometry.courses import Courses
from ..geometry.graph import VesselGraph
from .view import DIAMETER, LEAST_COVER
from .widths import STEPS_IN_AN_EYE, Light, true_widths

# These are shares of the eye's diameter.
SPACING = 1 / 320
WIDEST_GAP = 1 / 28
STEADIED_OVER = 1 / 30  # To either side.
MOST_UNUSUAL = 1.15
PROFILE_EVERY = 3  # Points of the graph, which are about a pixel of the grid apart.


@dataclass(frozen=True, eq=False)
class Vasculature:
    """The graph of each class of vessel, in the pixels of a photograph whose eye is `diameter` across.

    `errors` is the relative error to expect of each of the graph's local widths.
    """

    graph: VesselGraph
    errors: Numbers
    diameter: float
    light: Light

    @classmethod
    def of(cls, band: Pixels, is_bright: bool, fov: Mask, classes: Picture, diameter: float) -> "Vasculature":
        """Trace the vessels of a picture of classes, and take their widths from one band of the photograph."""
        graph, is_crossed = _traced(Grid.over(fov, DIAMETER / diameter), classes)
        light, step = Light.of(band, is_bright, fov, diameter), diameter / STEPS_IN_AN_EYE
        lines = graph.centrelines
        chosen = np.flatnonzero(np.isfinite(graph.local_widths) & ~is_crossed)
        chosen = chosen[(chosen - lines.first[lines.owner[chosen]]) % PROFILE_EVERY == 0]
        widths, errors = np.full((2, len(lines.points)), np.nan)
        profiles = light.profiles(lines.points[chosen], lines.tangents[chosen], step)
        steps, errors[chosen] = true_widths(profiles)
        widths[chosen] = _unless_merged(steps * step, graph.local_widths[chosen])
        widths = lines.running_mean(widths, PROFILE_EVERY // 2)
        errors = lines.running_mean(errors, PROFILE_EVERY // 2)

        weights = np.nan_to_num(errors**-2)
        means = lines.total(np.nan_to_num(widths) * weights) / np.maximum(lines.total(weights), 1e-9)
        # A segment too short for a profile has its mask's width, in the proportion that the others show.
        has_one = means > 0
        share = np.median(means[has_one] / graph.widths[has_one]) if has_one.any() else 1
        graph = replace(graph, widths=np.where(has_one, means, graph.widths * share), local_widths=widths)
        return cls(graph, errors, diameter, light)

    @cached_property
    def courses(self) -> Courses:
        return Courses.of(self.graph, SPACING * self.diameter, WIDEST_GAP * self.diameter)

    # A value for each point of the courses.

    @cached_property
    def classes(self) -> Indices:
        return self.graph.classes[self.segments]

    @cached_property
    def local_widths(self) -> Numbers:
        """NaN at junctions and crossings."""
        return self.graph.local_widths[self.courses.source]

    @cached_property
    def local_errors(self) -> Numbers:
        return self.errors[self.courses.source]

    @cached_property
    def widths(self) -> Numbers:
        """The mean over a stretch, which has no gaps."""
        reach = round(STEADIED_OVER / SPACING)
        steadied = self.courses.curves.running_mean(self.local_widths, reach, self.local_errors**-2)
        return np.where(np.isfinite(steadied), steadied, self.graph.widths[self.segments])

    @property
    def segments(self) -> Indices:
        return self.graph.centrelines.owner[self.courses.source]


def _unless_merged(widths: Numbers, drawn: Numbers) -> Numbers:
    """Hold widths to what the eye's other vessels of that drawn width have. A neighbour's shadow can double one."""
    if len(widths) < 20 or np.ptp(drawn) == 0:
        return widths
    usual = np.maximum(np.polyval(np.polyfit(drawn, widths, 1), drawn), drawn / 4)
    return np.asarray(np.clip(widths, usual / MOST_UNUSUAL, usual * MOST_UNUSUAL))


def _traced(grid: Grid, classes: Picture) -> tuple[VesselGraph, Mask]:
    """Return a graph in which arteries and veins are apart, and which of its points lie at their crossings."""
    artery, vein, crossing, unknown = grid.take_labels(classes, ARTERY, VEIN, CROSSING, UNKNOWN)
    # Pixels of unknown class along a known vessel's edge are no second vessel.
    unknown = unknown * ~_on_or_beside(artery + vein + crossing)
    graphs = []
    for label, share in [(ARTERY, artery + crossing), (VEIN, vein + crossing), (UNKNOWN, unknown)]:
        graph = graph_of(share > LEAST_COVER)
        graphs.append(replace(graph, classes=np.full(len(graph.widths), label)))
    whole = VesselGraph.of_all(graphs)
    is_crossed = values_at(_on_or_beside(crossing), whole.centrelines.points)
    return whole.enlarged(grid.to_photograph, 1 / grid.zoom), is_crossed


def _on_or_beside(share: Plane) -> Mask:
    return np.asarray(cv2.dilate((share > LEAST_COVER).view(np.uint8), round_element(2)) > 0)

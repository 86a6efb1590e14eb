"""Picking out the branch under a click, or all that grows from there."""

from collections.abc import Sequence
from dataclasses import dataclass
from heapq import heappop, heappush

import cv2
import numpy as np

from ..anatomy.disc import Disc
from ..core.checks import as_point
from ..core.classes import ARTERY, CROSSING, VEIN, arteries_and_veins
from ..core.grids import Grid
from ..core.masks import MaskLike, as_mask
from ..core.raster import REFERENCE_DIAMETER, corner_of, values_at, window_around
from ..core.types import Labels, Mask, Picture, Plane, Point, Points, Shape
from ..eye import Eye
from ..geometry.skeleton import Branch, Skeleton
from ..geometry.vectors import norm
from .drawing import discs, dots

REACH = 6  # Pixels of a 540-pixel field. A click this near a vessel is on it.
LARGEST = 1100  # Pixels across. A larger piece is thinned at this size, to stay instant.
SNAP = 4  # Of a vessel's widths. A click this near the start of a branch means all of it.


def branch_at(mask: MaskLike, point: Point) -> Mask:
    """Return the pixels of the branch at a point, from junction to junction or to its free end.

    Take it from a mask with `mask & ~branch_at(mask, point)`.
    """
    vessels = as_mask(mask)
    piece = Piece.at(vessels, _nearest_pixel(vessels, point))
    return piece.pixels_of(piece.clicked().path) if len(piece.skeleton.branches) > 1 else piece.mask


def swap_class(eye: Eye, point: Point) -> Eye:
    """Return the eye with the vessel at a point made an artery, or a vein if it was one, from there outwards."""
    classes = eye.completed().classes.copy()
    pixels, label = swapped(classes, point, eye.disc)
    classes[pixels] = label
    arteries, veins = arteries_and_veins(classes)
    return eye.edited(arteries=arteries, veins=veins)


def swapped(classes: Labels, point: Point, root: Disc | None) -> tuple[Mask, int]:
    """Return the pixels of one class that lie beyond a point, as seen from the disc, and their new class.

    With no disc as the `root`, the vessel's widest part is taken for it.
    """
    seed = _nearest_pixel((classes != 0) & (classes != CROSSING), point)
    own = classes == (label := int(values_at(classes, seed)))
    piece = Piece.at(own | (classes == CROSSING), seed)
    beyond = piece.pixels_of(piece.outwards(root)) if piece.skeleton.branches else piece.mask
    return beyond & own, VEIN if label == ARTERY else ARTERY


def without_branch(classes: Labels, point: Point) -> Picture:
    """Return the classes less the branch at a point. Where that crossed another vessel, the other stays."""
    seed, left = _nearest_pixel((classes != 0) & (classes != CROSSING), point), classes.astype(np.uint8)
    label, is_crossing = int(values_at(classes, seed)), classes == CROSSING
    if label not in (ARTERY, VEIN):
        return left * ~branch_at(classes == label, tuple(seed))
    return left - branch_at((classes == label) | is_crossing, tuple(seed)) * np.uint8(label)


@dataclass(frozen=True, eq=False)
class Piece:
    """The connected part of a mask that was clicked on. Its `skeleton`, and the `seed`, are on the `grid`."""

    mask: Mask
    grid: Grid
    skeleton: Skeleton
    seed: Points

    @classmethod
    def at(cls, vessels: Mask, seed: Points) -> "Piece":
        _, flooded, _, (*_, width, height) = cv2.floodFill(
            vessels.astype(np.uint8), None, (int(seed[1]), int(seed[0])), (2,), flags=8
        )
        mask = flooded == 2
        grid = Grid.over(mask, min(LARGEST / max(width, height), 1))
        return cls(mask, grid, Skeleton(grid.take(mask) > 0.2), grid.from_photograph(seed))

    def clicked(self) -> Branch:
        distances = norm(self.skeleton.points - self.seed) - self.skeleton.radii
        return min(self.skeleton.branches, key=lambda one: distances[one.path].min())

    def outwards(self, root: Disc | None) -> list[int]:
        """Return the skeleton's points that the way from the root leads to through the seed."""
        skeleton, clicked = self.skeleton, self.clicked()
        if root is None:
            start = max(
                skeleton.nodes,
                key=lambda node: max(skeleton.radii[one.path].mean() for one in skeleton.nodes[node]),
            )
        else:
            start = min(
                skeleton.nodes,
                key=lambda node: norm(skeleton.points[node] - self.grid.from_photograph(root.centre)),
            )
        # Dijkstra's search. Each branch is taken from the end that is reached first.
        chosen, taken, ahead = list[int](), set[Branch](), [(0, start, False)]
        while ahead:
            distance, node, is_beyond = heappop(ahead)
            for branch in skeleton.nodes[node]:
                if branch not in taken:
                    taken.add(branch)
                    path = branch.leaving(node)
                    chosen += self._from_the_seed(path) if branch is clicked else path * is_beyond
                    heappush(
                        ahead, (distance + len(path), branch.other(node), is_beyond or branch is clicked)
                    )
        return chosen

    def pixels_of(self, own: Sequence[int]) -> Mask:
        """Return the pixels that are nearest to these points of the skeleton, but for the body of any other vessel."""
        skeleton = self.skeleton
        is_other = np.zeros(len(skeleton.points), bool)
        is_other[np.concatenate([branch.path for branch in skeleton.branches])] = True
        is_other[own] = False
        reach = 2 * skeleton.radii[own].max() + 4
        box = window_around(skeleton.points[own], reach + skeleton.radii.max())
        points, size = skeleton.points - corner_of(box), skeleton.mask[box].shape
        mine, theirs = _distance_to(points[own], size), _distance_to(points[is_other], size)
        is_near = is_other & (values_at(mine, points) < reach + skeleton.radii)
        chosen = np.zeros(self.grid.shape, np.uint8)
        chosen[box] = (
            (mine <= theirs + 0.5)
            & (mine < reach)
            & ~discs(points[is_near], skeleton.radii[is_near] + 0.4, size)
        )
        return np.asarray(self.grid.restore(chosen).view(bool) & self.mask)

    def _from_the_seed(self, path: list[int]) -> list[int]:
        at = int(norm(self.skeleton.points[path] - self.seed).argmin())
        width = 2 * self.skeleton.radii[path].mean()
        return path[at - round(width) :] if at > SNAP * width else path


def _nearest_pixel(vessels: Mask, point: Point) -> Points:
    clicked = np.array(as_point(point, vessels.shape))
    near = window_around(clicked[None], REACH * max(max(vessels.shape) / REFERENCE_DIAMETER, 1))
    lit = np.argwhere(vessels[near]) + corner_of(near)
    if not len(lit):
        raise ValueError("There is no vessel at that point: click on one.")
    return np.asarray(lit[norm(lit - clicked).argmin()])


def _distance_to(points: Points, shape: Shape) -> Plane:
    elsewhere = (~dots(points, shape)).view(np.uint8)
    return np.asarray(cv2.distanceTransform(elsewhere, cv2.DIST_L2, cv2.DIST_MASK_5), np.float32)

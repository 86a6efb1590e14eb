"""Laying one photograph's vessels on another's: a first guess from SIFT features, refined on the centrelines."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import cv2
import numpy as np

from ..core.grids import Grid
from ..core.raster import blur, holds
from ..core.types import Points
from ..eye import Eye
from ..geometry.vectors import square_to
from .lines import Lines
from .warps import DEGREES, Warp

FEATURE_DIAMETER = 320  # Of the eye, in the picture that features are found in.
# These lengths are shares of the first eye's diameter.
FEATURE_TOLERANCE = 1 / 70
TOLERANCES = np.geomspace(1 / 50, 1 / 400, 10)  # One for each round of refining.
USUAL_WEIGHTS = np.array([1, 1, 1 / 100, 1 / 400])  # Of a warp's terms, by their degree.
ON_A_VESSEL = 1 / 300
LEAST_SHARED = 1.0  # Of vessel, where a whole eye has about 13.
# Of the vessels that both show. In RIDB, two shots of one eye agree in over .8, and two eyes in under .2.
LEAST_AGREEMENT = 0.5


def find_warp(first: Eye, second: Eye) -> Warp:
    """Return the map from the second photograph to the first. Raise a ValueError if they do not show one eye."""
    for name, eye in [("first", first), ("second", second)]:
        if eye.vasculature.courses.curves.lengths.sum() < LEAST_SHARED * eye.field_diameter:
            raise ValueError(f"The {name} photograph shows too few vessels to align: choose a clearer one.")
    fixed, moving = Lines.of(first.vasculature), Lines.of(second.vasculature, every=2)
    for guess in _guesses(first, second):
        warp = _refined(Warp.like(guess, moving.points), fixed, moving, first.field_diameter)
        if _agreement(warp, first, second) >= LEAST_AGREEMENT:
            return warp
    why = "their vessels do not line up"
    if {first.side, second.side} == {"left", "right"}:
        why = f"the first is a {first.side} eye, and the second a {second.side}"
    raise ValueError(f"The photographs show different eyes, or too little of one, as {why}: check the files.")


def _guesses(first: Eye, second: Eye) -> Iterator[Callable[[Points], Points]]:
    """Yield functions that turn, scale and shift the second photograph, the likeliest first."""
    (targets, wanted), (points, offered) = _features(first), _features(second)
    matches = cv2.BFMatcher(crossCheck=True).match(offered, wanted) if len(targets) and len(points) else ()
    if len(matches) > 2:
        sources, ends = np.transpose([(one.queryIdx, one.trainIdx) for one in matches])
        tolerance = FEATURE_TOLERANCE * first.field_diameter
        matrix, _ = cv2.estimateAffinePartial2D(
            points[sources], targets[ends], None, cv2.RANSAC, tolerance, 5000
        )
        if matrix is not None:
            yield lambda places: places @ matrix[:, :2].T + matrix[:, 2]
    # Few or very alike vessels give no telling features. Most visits are upright, so their discs may do.
    if (ours := first.disc) and (theirs := second.disc):
        zoom = first.field_diameter / second.field_diameter
        yield lambda places: (places - theirs.centre) * zoom + ours.centre


def _features(eye: Eye) -> tuple[Points, Any]:
    grid = Grid.over(eye.fov, FEATURE_DIAMETER / eye.field_diameter)
    picture = cv2.convertScaleAbs(blur(grid.take(eye.vessels), 0.7), alpha=255)
    spots, descriptions = cv2.SIFT.create().detectAndCompute(picture, None)
    return grid.to_photograph(np.reshape([spot.pt[::-1] for spot in spots], (-1, 2))), descriptions


def _refined(warp: Warp, fixed: Lines, moving: Lines, diameter: float) -> Warp:
    """Draw points onto their nearest lines, heeding fewer of the distant ones in each round."""
    terms = warp.terms(moving.points)
    for tolerance in TOLERANCES * diameter:
        partners = fixed.partners_of(moving.warped(warp))
        biweights = np.maximum(1 - (partners.across / tolerance) ** 2, 0) ** 2  # Tukey's.
        heed = biweights * partners.is_beside
        normals = square_to(fixed.tangents[partners.nearest])
        slopes = (terms[:, :, None] * normals[:, None]).reshape(len(terms), -1)
        # Bending costs something, so that the warp stays tame where there are no vessels to hold it.
        stiffness = np.repeat((tolerance / (USUAL_WEIGHTS[DEGREES] * diameter)) ** 2, 2)
        bends = (warp.weights * (DEGREES > 1)[:, None]).ravel()
        step = np.linalg.solve(
            (slopes.T * heed) @ slopes + np.diag(stiffness),
            slopes.T @ (heed * partners.across) + stiffness * bends,
        )
        warp = replace(warp, weights=warp.weights - step.reshape(-1, 2))
    return warp


def _agreement(warp: Warp, first: Eye, second: Eye) -> float:
    """Return the share of the vessels that coincide, in whichever photograph shows fewer in the part that both show."""
    fixed, own = Lines.of(first.vasculature), Lines.of(second.vasculature)
    moved = own.warped(warp)
    length = moved.partners_of(fixed).within(ON_A_VESSEL * first.field_diameter).sum() * fixed.spacing
    if length < LEAST_SHARED * first.field_diameter:
        return 0
    back = warp.inverse(own.points)
    shown = (
        holds(second.fov, back(fixed.points)).sum() * fixed.spacing,
        holds(first.fov, moved.points).sum() * moved.spacing,
    )
    return float(length / max(min(shown), length))

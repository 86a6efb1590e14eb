"""What widgets draw on an eye: centrelines in colour, and the vessels that CRAE and CRVE come from."""

from collections.abc import Sequence

import numpy as np
from napari import Viewer
from napari.layers import Layer
from napari.utils.colormaps import Colormap, ensure_colormap

from ..core.types import Numbers, Points
from ..geometry.curves import Curves
from ..geometry.vectors import norm, unit
from ..measures.calibre import Trunk
from ..measures.measuring import Measurements
from .outputs import look_at, publish
from .placement import frame_shape

POINTS_A_STROKE = 3
COLOUR_BAR = """<table width="100%" cellspacing="0"><tr>{}</tr></table><table width="100%">
<tr><td>{}</td><td align="center">{}</td><td align="right">{}</td></tr></table>"""
TRUNK_ROLES = STRETCHES, WIDTHS = "vessels used", "widths"
USED, LEFT_OUT = (1, 1, 0, 1), (0.6, 0.6, 0.6, 1)
CHANGE, GREATEST_CHANGE = "change in width", 0.25
# Both ends stand out from an orange retina, and from each other for the colour-blind.
NARROWER_TO_WIDER = Colormap(["#0060ff", "#d8d8d8", "#ffe000"], name="narrower to wider")


def draw_centrelines(viewer: Viewer, on: Layer, found: Measurements, name: str) -> str:
    """Colour the centrelines by a measure. Return the colour bar, as HTML."""
    values = found.columns[name]
    low, high = np.nanpercentile(values, [2, 98]).tolist() if np.isfinite(values).any() else (0, 1)
    shades = _shades((values - low) / max(high - low, 1e-12), "viridis")
    draw_curves(viewer, on, "centrelines", found.graph.centrelines, shades, 1).visible = True
    return _colour_bar("viridis", f"{low:.3g}", found.titles()[name], f"{high:.3g}")


def draw_changes(viewer: Viewer, on: Layer, stretches: Curves, changes: Numbers) -> str:
    """Colour stretches by their relative change in width. Return the colour bar, as HTML."""
    shades = _shades(changes / GREATEST_CHANGE / 2 + 0.5, NARROWER_TO_WIDER)
    draw_curves(viewer, on, CHANGE, stretches, shades, 1).visible = True
    return _colour_bar(NARROWER_TO_WIDER, f"{-GREATEST_CHANGE:+.0%}", CHANGE, f"{GREATEST_CHANGE:+.0%}")


def go_to(viewer: Viewer, on: Layer, line: Points) -> None:
    """Mark one stretch of vessel, and move the camera to it."""
    margin = max(frame_shape(on)) / 12
    draw_curves(viewer, on, "chosen segment", Curves.of([line]), np.ones((1, 4)), 0.35)
    look_at(viewer, on, [line.min(axis=0) - margin, line.max(axis=0) + margin])


def _shades(shares: Numbers, scale: str | Colormap) -> Numbers:
    shades: Numbers = ensure_colormap(scale).map(np.clip(np.nan_to_num(shares), 0, 1))
    shades[np.isnan(shares)] = LEFT_OUT
    return shades


def _colour_bar(scale: str | Colormap, *labels: str) -> str:
    ramp = np.rint(255 * _shades(np.linspace(0, 1, 30), scale)).astype(int)
    cells = "".join(f'<td style="background: rgb({r}, {g}, {b})"></td>' for r, g, b, _ in ramp)
    return COLOUR_BAR.format(cells, *labels)


def draw_trunks(viewer: Viewer, on: Layer, found: Measurements) -> None:
    """Highlight the stretches that CRAE and CRVE come from, with their widths."""
    trunks = found.trunks
    shades = np.reshape([LEFT_OUT if one.is_excluded else USED for one in trunks], (-1, 4))
    draw_curves(viewer, on, STRETCHES, Curves.of([one.points for one in trunks]), shades, 1.2)
    places = _label_places(trunks, apart=max(frame_shape(on)) / 22)
    labels = {"label": np.array([f"{row['width']:.3g}" for row in found.trunk_rows()], str)}
    look = {"text": {"string": "label", "color": "yellow", "size": 9}, "size": 0, "border_width": 0}
    publish(viewer, on, WIDTHS, "points", places, features=labels, select=False, **look)


def _label_places(trunks: Sequence[Trunk], apart: float) -> Points:
    """Return a place just beyond each trunk's end, or further on where that is too near another label."""
    places = np.empty((0, 2))
    for trunk in trunks:
        step = unit(trunk.points[-1] - trunk.points[0]) * apart / 3
        place = trunk.points[-1] + step
        while (norm(places - place) < apart).any():
            place = place + step
        places = np.vstack([places, place])
    return places


def draw_curves(
    viewer: Viewer, on: Layer, role: str, curves: Curves, shades: Numbers, weight: float
) -> Layer:
    """Draw curves as vectors, which napari adds far faster than shapes."""
    strokes, owners = curves.strokes(POINTS_A_STROKE)
    look = {"edge_width": weight * max(frame_shape(on)) / 300, "vector_style": "line", "opacity": 1}
    return publish(
        viewer,
        on,
        role,
        "vectors",
        strokes,
        edge_color=shades[owners] if len(strokes) else "white",
        select=False,
        **look,
    )

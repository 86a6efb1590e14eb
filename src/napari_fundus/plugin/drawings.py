"""What Measure draws on an eye: its centrelines in colour, and the vessels that CRAE and CRVE come from."""

import numpy as np
from napari import Viewer
from napari.layers import Layer
from napari.utils.colormaps import ensure_colormap

from ..core.types import Numbers
from ..geometry.curves import Curves
from ..measures.measuring import Measurements
from .outputs import publish
from .placement import frame_shape

POINTS_A_STROKE = 3
COLOUR_BAR = """<table width="100%" cellspacing="0"><tr>{}</tr></table><table width="100%">
<tr><td>{:.3g}</td><td align="center">{}</td><td align="right">{:.3g}</td></tr></table>"""
TRUNK_ROLES = STRETCHES, WIDTHS = "vessels used", "widths"
USED, LEFT_OUT = (1, 1, 0, 1), (0.6, 0.6, 0.6, 1)


def draw_centrelines(viewer: Viewer, on: Layer, found: Measurements, name: str) -> str:
    """Colour the centrelines by a measure. Return the colour bar, as HTML."""
    values, scale = found.columns[name], ensure_colormap("viridis")
    low, high = np.nanpercentile(values, [2, 98]).tolist() if np.isfinite(values).any() else (0, 1)
    shades = scale.map(np.clip(np.nan_to_num((values - low) / max(high - low, 1e-12)), 0, 1))
    shades[np.isnan(values)] = LEFT_OUT
    draw_curves(viewer, on, "centrelines", found.graph.centrelines, shades, 1).visible = True
    ramp = np.rint(255 * scale.map(np.linspace(0, 1, 30))).astype(int)
    cells = "".join(f'<td style="background: rgb({r}, {g}, {b})"></td>' for r, g, b, _ in ramp)
    return COLOUR_BAR.format(cells, low, found.titles()[name], high)


def draw_trunks(viewer: Viewer, on: Layer, found: Measurements) -> None:
    """Highlight the stretches that CRAE and CRVE come from, with their widths."""
    trunks = found.trunks
    shades = np.reshape([LEFT_OUT if one.is_excluded else USED for one in trunks], (-1, 4))
    draw_curves(viewer, on, STRETCHES, Curves.of([one.points for one in trunks]), shades, 1.2)
    places = np.reshape(
        [one.points[-1] + 5 * (one.points[-1] - one.points[-2:][0]) for one in trunks], (-1, 2)
    )
    labels = {"label": np.array([f"{row['width']:.3g}" for row in found.trunk_rows()], str)}
    look = {"text": {"string": "label", "color": "yellow", "size": 9}, "size": 0, "border_width": 0}
    publish(viewer, on, WIDTHS, "points", places, features=labels, select=False, **look)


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

"""The study's two figures for an image, sized for a journal's page."""

import numpy as np
from matplotlib.figure import Figure

from ..core.brightness import displayable
from ..core.raster import resize
from ..core.types import Pixels
from ..evaluation.pictures import TRUTH_COLOUR, busiest_regions, error_picture, only_the_field, overlay
from ..evaluation.scores import FP, error_map
from ..vessels.clustering import to_levels
from ..vessels.pipeline import preprocess
from .comparison import Trial
from .plots import plain, plot_convergence, plot_histogram

INCHES, DPI = 5.5, 300
COLUMNS, GUTTER, TITLE = 5, 6, 44  # The last two are in pixels.


def curves_figure(trial: Trial) -> Figure:
    figure = Figure((7.5, 2.4), dpi=140)
    left, right = figure.subplots(
        1, 2, gridspec_kw={"left": 0.1, "right": 0.99, "bottom": 0.19, "top": 0.96, "wspace": 0.25}
    )
    plot_convergence(left, trial)
    plot_histogram(right, trial)
    return figure


def plate_figure(trial: Trial) -> Figure:
    """Lay out the stages in a row, then a row for each optimiser."""
    rows = _panels(trial)
    height, width = rows[0][0][1].shape[:2]
    across = int(INCHES * DPI) // COLUMNS
    scale = (across - GUTTER) / max(height, width)
    shape = max(round(height * scale), 1), max(round(width * scale), 1)
    down = shape[0] + TITLE
    figure = Figure((INCHES, len(rows) * down / DPI), dpi=DPI)
    for row, panels in enumerate(rows):
        for column, (title, picture) in enumerate(panels):
            fitted = shape if picture.shape[:2] == (height, width) else (min(shape),) * 2
            left, bottom = column * across + GUTTER // 2, (len(rows) - 1 - row) * down
            figure.figimage(resize(displayable(picture), fitted), left, bottom)
            place = (column + 0.5) / COLUMNS, (bottom + shape[0] + 10) / (len(rows) * down)
            figure.text(*place, plain(title), ha="center", fontsize=6.5)
    return figure


def _panels(trial: Trial) -> list[list[tuple[str, Pixels]]]:
    photograph, truth, fov = trial.sample.load()
    ready = preprocess(photograph, fov=fov, settings=trial.settings)
    image = only_the_field(ready.image, ready.fov)
    stages = {name: stage * ready.fov for name, stage in ready.stages().items()}
    rows: list[list[tuple[str, Pixels]]] = [[("photograph", image)]]
    rows[0] += [(name, to_levels(stage / max(stage.max(), 1e-9))) for name, stage in stages.items()]
    if truth is not None:
        rows[0].append(("truth", overlay(image, truth, TRUTH_COLOUR)))
    regions = None
    for name, result in trial.results(ready).items():
        marks = mask = result.mask
        panels: list[tuple[str, Pixels]] = [(f"{name} mask", mask.astype(np.float32))]
        panels.append((f"{name} overlay", overlay(image, mask)))
        if truth is not None:
            errors = error_map(mask, truth)
            panels, marks = [*panels, (f"{name} errors", error_picture(errors))], errors >= FP
        regions = regions or busiest_regions(marks, 2)  # The same for all, so that they can be compared.
        rows.append(panels + [(f"zoom {n + 1}", panels[-1][1][region]) for n, region in enumerate(regions)])
    return rows

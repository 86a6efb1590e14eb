"""Plots on matplotlib axes, shared by the widgets and the report."""

from collections.abc import Callable, Sequence
from itertools import cycle
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from ..core.types import Picture
from ..evaluation.calibration import Calibration
from .comparison import Trial

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Painter: TypeAlias = Callable[["Axes"], object]

PLOT_HEIGHT = 140
# From Okabe and Ito's palette: clear on white and on black, and to colour-blind readers.
SERIES = ((230, 159, 0), (61, 159, 219), (0, 158, 115), (204, 121, 167), (213, 94, 0), (181, 168, 0))
COLOURS = [f"#{bytes(colour).hex()}" for colour in SERIES]
GREY = "#8a929b"


def plot_convergence(axes: "Axes", trial: Trial) -> None:
    """Draw each optimiser's mean MSE by cycle, in a band from its best run to its worst."""
    for (name, runs), colour in zip(trial.runs.items(), cycle(COLOURS)):
        cycles = np.arange(runs.curves.shape[1]) + 1
        axes.fill_between(
            cycles, runs.curves.min(axis=0), runs.curves.max(axis=0), color=colour, alpha=0.2, lw=0
        )
        axes.plot(cycles, runs.curves.mean(axis=0), color=colour, label=plain(name))
    axes.axhline(trial.optimal_mse, color=GREY, linestyle="--", linewidth=1, label="exact optimum")
    # The first cycles are far off, and would flatten all that follows.
    early = max(runs.curves[:, min(4, runs.curves.shape[1] - 1)].mean() for runs in trial.runs.values())
    span = max(1.5 * (early - trial.optimal_mse), 1e-3)
    axes.set(xlabel="Cycle", ylabel="MSE", ylim=(trial.optimal_mse - span / 20, trial.optimal_mse + span))
    axes.margins(x=0)
    axes.legend(frameon=False, loc="upper right", ncols=2, fontsize="small")


def plot_histogram(axes: "Axes", trial: Trial) -> None:
    """Draw the histogram, with the centres of each optimiser's median run."""
    counts = trial.histogram.counts
    axes.stairs(100 * counts / counts.sum(), np.arange(len(counts) + 1) - 0.5, fill=True, color=GREY)
    for row, (runs, colour) in enumerate(zip(trial.runs.values(), cycle(COLOURS))):
        heights = np.full(len(runs.centres), 0.92 - 0.1 * row)
        axes.plot(runs.centres, heights, "v", color=colour, transform=axes.get_xaxis_transform())
    for centre in trial.histogram.optimum:
        axes.axvline(centre, color=GREY, linestyle="--", linewidth=1)
    axes.set(xlabel="Grey level, and the centres", ylabel="Pixels (%)")


def plot_calibration(axes: "Axes", calibration: Calibration) -> None:
    axes.plot(np.arange(len(calibration.curve)) + 1, calibration.curve, color=COLOURS[0], label="search")
    axes.axhline(calibration.before, color=GREY, linestyle="--", linewidth=1, label="before")
    axes.set(xlabel="Cycle", ylabel="Dice")
    axes.locator_params("x", integer=True)
    axes.legend(frameon=False)


def in_one_ink(painters: Sequence[Painter], width: int, sharpness: float, ink: str) -> Picture:
    """Draw plots one under another, as RGBA on a clear ground, for a widget of this width."""
    from matplotlib.figure import Figure

    figure = Figure(
        (width / 80, PLOT_HEIGHT * len(painters) / 80),
        dpi=80 * sharpness,
        facecolor="none",
        layout="constrained",
    )
    for axes, paint in zip(figure.subplots(len(painters), squeeze=False)[:, 0], painters, strict=True):
        paint(axes)
        axes.set_facecolor("none")
        axes.tick_params(colors=ink)
        axes.spines[["top", "right"]].set_visible(False)
        legend = axes.get_legend().get_texts() if axes.get_legend() else ()
        for part in (axes.xaxis.label, axes.yaxis.label, *axes.spines.values(), *legend):
            part.set_color(ink)
    return as_pixels(figure)


def as_pixels(figure: "Figure") -> Picture:
    """Draw a figure as RGBA."""
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.asarray(canvas.buffer_rgba())


def plain(text: str) -> str:
    """Keep matplotlib from reading a name as a formula, or as a label to hide."""
    return text.replace("$", r"\$").lstrip("_")

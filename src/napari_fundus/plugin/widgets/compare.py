"""Compare optimisers: the paper's study, on one image."""

from dataclasses import replace
from itertools import cycle
from pathlib import Path

from magicgui.widgets import SpinBox
from napari import Viewer
from napari.layers import Layer
from qtpy.QtWidgets import QFileDialog, QTabWidget

from ...analysis.plots import SERIES, plot_convergence, plot_histogram
from ...analysis.study import PAPER, Study, compare_optimizers
from ...files.report import write_study
from ...progress import Progress
from ...segmentation.pipeline import Segmentation, segment
from ..choices import photograph_choice, truth_choice
from ..inputs import later_mask, later_photograph
from ..panel import Panel, column, form
from ..results import VESSELS, provenance, show_mask
from ..settings_form import SettingsForm
from ..views import Plot, Table

SUMMARY = {
    "optimizer": "",
    "mse_mean": "Mean MSE",
    "mse_std": "SD",
    "reached_optimum": "At optimum",
    "dice": "Dice",
}
TESTS = {
    "first": "First",
    "second": "Second",
    "p_holm": "p (Holm)",
    "effect_size": "Effect",
    "winner": "Winner",
}


class Compare(Panel):
    """Run each optimiser many times on one image."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Compare", "Run QIO, SCA and AOA, each at full length.")
        self.image = photograph_choice(self.viewer)
        self.truth = truth_choice(self.viewer, self.image, "none")
        self.runs = SpinBox(
            value=20, min=2, max=1000, label="Runs", tooltip="Independent runs of each optimiser."
        )
        self.settings = SettingsForm(
            self, (), ("method", "band", "radius", "clip", "clusters", "population", "cycles", "seed"), PAPER
        )
        self.plot = Plot(
            self.viewer, "Mean MSE from the best run to the worst, and each optimiser's centres."
        )
        self.summary, self.tests = (
            Table("Each optimiser's runs."),
            Table("Wilcoxon rank-sum tests of the MSE."),
        )
        self.tabs = QTabWidget()
        for title, pages in [("Plots", [self.plot]), ("Tables", [self.summary, self.tests])]:
            self.tabs.addTab(column(*pages), title)
        self.tabs.hide()
        self.export_button = self.button(
            "Export…", "Write the tables, figures and report to a folder.", self._ask
        )
        self.export_button.enabled = False
        self.lay_out(
            [form(self.image, self.truth, self.runs), self.settings.fold], [self.tabs, self.export_button]
        )
        self.study: Study | None = None

    def run(self) -> None:
        layer, settings, runs = self.image.layer(), self.settings.get(), self.runs.value
        name, photograph = layer.name, later_photograph(self.viewer, layer)
        truth = None if self.truth.value is None else later_mask(self.viewer, self.truth.value, "truth")

        def work(progress: Progress) -> tuple[Study, dict[str, Segmentation]]:
            image = photograph()
            study = compare_optimizers(
                {name: image}, [truth()] if truth else None, runs, settings=settings, progress=progress
            )
            result = segment(image, settings=settings, optimizer="exact")
            masks = study.trials[0].masks(result).items()
            return study, {
                name: replace(result, mask=mask, settings=replace(settings, optimizer=name))
                for name, mask in masks
            }

        self.start(work, lambda done: self._show(layer, *done), needs=layer)

    def export(self, folder: Path) -> None:
        if (study := self.study) is not None:
            self.start(
                lambda progress: write_study(study, folder, progress=progress),
                lambda _: self.outcome.setText(f"Wrote {folder}"),
            )

    def _ask(self) -> None:
        if folder := QFileDialog.getExistingDirectory(self.native, "A folder for the study"):
            self.export(Path(folder))

    def _show(self, layer: Layer, study: Study, results: dict[str, Segmentation]) -> None:
        self.study, trial = study, study.trials[0]
        for (name, result), colour in zip(results.items(), cycle(SERIES)):
            show_mask(
                self.viewer,
                layer,
                f"{name} {VESSELS}",
                result.mask,
                colour,
                metadata=provenance({(): result}),
            )
        shares = ", ".join(f"{one.optimizer} {one.optimal_mask:.0%}" for one in study.summary.itertuples())
        self.outcome.setText(
            f"The exact optimum is {trial.optimal_mse:.3f}. Runs that made its mask: {shares}."
        )
        self.summary.fill(
            {key: title for key, title in SUMMARY.items() if key in study.summary},
            study.summary.to_dict("records"),
        )
        self.tests.fill(TESTS, study.tests.to_dict("records"))
        self.tabs.show()
        self.plot.draw(lambda axes: plot_convergence(axes, trial), lambda axes: plot_histogram(axes, trial))
        self.export_button.enabled = True

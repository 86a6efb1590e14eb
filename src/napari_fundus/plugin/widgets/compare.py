"""Compare optimisers: the paper's study, on one image."""

from functools import partial
from itertools import cycle
from pathlib import Path

from magicgui.widgets import SpinBox
from napari import Viewer
from qtpy.QtWidgets import QFileDialog, QSplitter, QTabWidget

from ...core.progress import Progress
from ...core.steps import InBackground
from ...study.comparison import PAPER, Study, compare_optimizers
from ...study.plots import SERIES, plot_convergence, plot_histogram
from ...study.report import write_study
from ...vessels.pipeline import preprocess
from ...vessels.results import Segmentation
from ..binding import VESSELS, provenance, show_mask
from ..choices import LayerChoice, photograph_menu, required, truth_menu
from ..forms import SettingsForm
from ..masks import mask_of
from ..panels import Panel, Watch, lay_out
from ..photographs import later_photograph
from ..plots import Plot
from ..views import Table

SUMMARY = {"optimizer": "", "mse_mean": "MSE", "mse_std": "SD", "reached_optimum": "Optimal", "dice": "Dice"}
TESTS = {
    "first": "First",
    "second": "Second",
    "p_holm": "p (Holm)",
    "effect_size": "Effect",
    "winner": "Wins",
}
FOLDED = ("method", "band", "radius", "clip", "clusters", "population", "cycles", "seed")


class Compare(Panel):
    """Run each optimiser many times on one image."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Compare", "Run QIO, SCA and AOA, each at full length.")
        self.image, self.truth = LayerChoice(**photograph_menu()), LayerChoice(**truth_menu("none"))
        self.runs = SpinBox(value=20, min=2, max=1000, label="Runs", tooltip="Independent runs of each.")
        runner, self.form, self.tabs = self.runner, SettingsForm(self.runner, (), FOLDED, PAPER), QTabWidget()
        self.plot = Plot(self.viewer, runner, "Mean MSE from the best run to the worst, and the centres.")
        self.summary, self.tests = Table("Each optimiser's runs."), Table("Rank-sum tests of the MSE.")
        for title, page in [("Plots", self.plot), ("Runs", self.summary), ("Tests", self.tests)]:
            holder = QSplitter()  # A table shows itself, which a tab's page must not.
            self.tabs.addTab(holder, title)
            holder.addWidget(page)
        self.export_button = runner.button("Export…", "Write the tables, figures and report.", self.export)
        self.extend([self.image, self.truth.follow(self.image), self.runs])
        lay_out(self, runner, [self.form], [self.tabs, self.export_button])
        self._watch = Watch(self, runner, lambda: None, self._clear)
        self._clear()

    async def run(self) -> None:
        layer, settings, runs = required(self.image.value, "Image"), self.form.get(), self.runs.value
        name, photograph = layer.name, later_photograph(self.viewer, layer)
        truth = self.truth.value and mask_of(self.viewer, self.truth.value, "truth", layer)

        def work(progress: Progress) -> tuple[Study, dict[str, Segmentation]]:
            image = photograph()
            truths = [truth.read(image)] if truth else None
            study = compare_optimizers({name: image}, truths, runs, settings=settings, progress=progress)
            return study, study.trials[0].results(preprocess(image, settings=settings))

        self.study, results = await InBackground(work)
        for (optimizer, result), colour in zip(results.items(), cycle(SERIES)):
            look = {"colour": colour, "metadata": provenance({(): result})}
            show_mask(self.viewer, layer, f"{optimizer} {VESSELS}", result.mask, **look)
        trial, summary = self.study.trials[0], self.study.summary
        shares = ", ".join(f"{one.optimizer} {one.optimal_mask:.0%}" for one in summary.itertuples())
        self.runner.say(f"The exact optimum is {trial.optimal_mse:.3f}. Runs that made its mask: {shares}.")
        self.summary.fill(SUMMARY, summary.to_dict("records"))
        self.tests.fill(TESTS, self.study.tests.to_dict("records"))
        self.tabs.show()
        self.export_button.enabled = True
        self._watch.start(self.viewer, layer)
        await self.plot.draw(partial(plot_convergence, trial=trial), partial(plot_histogram, trial=trial))

    async def export(self, folder: Path | str | None = None) -> None:
        if folder := folder or QFileDialog.getExistingDirectory(self.native, "A folder for the study"):
            await InBackground(lambda progress: write_study(self.study, folder, progress=progress))
            self.runner.say(f"Wrote {folder}")

    def _clear(self) -> None:
        self.tabs.hide()
        self.export_button.enabled = False

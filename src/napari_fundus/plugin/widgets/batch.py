"""Batch: segment a folder, then step through it, worst first, and correct it."""

from functools import partial

from magicgui.widgets import CheckBox
from napari import Viewer
from napari.layers import Layer
from qtpy.QtWidgets import QApplication

from ...cohort.records import Record
from ...cohort.reviewing import open_case, read_records
from ...cohort.running import segment_files
from ...core.steps import InBackground, run_now
from ...vessels.settings import RULES
from ..forms import PathBox, SettingsForm
from ..panels import Panel, lay_out, listen
from ..review import CaseLayers
from ..views import Table, row

COLUMNS = ("file", "status", "dice", "confidence", "quality", "edited", "message")


class Batch(Panel):
    """Segment every photograph in a folder, and review the results."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Segment all", "Segment the folder, or resume the last run.")
        runner, button = self.runner, self.runner.button
        self.photographs = PathBox("Photographs", "A folder. Those inside it are searched too.")
        self.out = PathBox("Results", "The folder for the masks and the table.")
        self.truth = PathBox("Truth", "A folder or a glob of true masks, paired by name.", "optional")
        self.fov = PathBox(
            "Fields of view", "A folder or a glob of their masks, paired by name.", "automatic"
        )
        self.measure = CheckBox(text="Measure", tooltip="Add density, width and the rest to the table.")
        self.whole_image = CheckBox(text="Score whole images", tooltip="Not only inside the field of view.")
        self.form = SettingsForm(runner, ("method",), tuple(RULES))
        self.table = Table("Worst first. Click a row to open it.", runner.on_row(self.open_row))
        self.redo_button = button("Redo all", "Remake the masks, keeping edits.", partial(self.run, True))
        self.review_button = button("Review", "List the results folder, without segmenting.", self.review)
        self.previous_button = button(
            "◀", "Save any edits, and open the one before.", partial(self._step, -1)
        )
        self.next_button = button("▶", "Save any edits, and open the next image.", partial(self._step, 1))
        self.save_button = button("Save mask", "Save your edits, and redo the row.", self.save)
        self.extend([self.photographs, self.out, self.truth, self.fov])
        stepping = row(self.previous_button, self.next_button, self.save_button)
        below = row(self.redo_button, self.review_button), self.table, stepping
        lay_out(self, runner, [self.form, row(self.measure, self.whole_image)], below)
        self.records: list[Record] = []
        self.case: CaseLayers | None = None
        self._row, removed = -1, self.viewer.layers.events.removed
        # Edits must outlive their layer, the window and the program.
        listen(self.native, removed, lambda event: runner.attempt(lambda: self._rescue(event.value)))
        self.native.destroyed.connect(lambda: self._rescue())
        if application := QApplication.instance():
            application.aboutToQuit.connect(lambda: self._rescue())

    async def run(self, redo: bool = False) -> None:
        work = partial(segment_files, self.photographs.required(), self.out.required(), redo=redo)
        work = partial(work, truth=self.truth.path, fov=self.fov.path, settings=self.form.get())
        work = partial(work, measure=self.measure.value, whole_image=self.whole_image.value)
        await self.save()
        cohort = await InBackground(lambda progress: work(progress=progress))
        await self.review()
        self._close_case()  # Its mask may have been remade.
        self.runner.say(str(cohort))

    async def review(self) -> None:
        out = self.out.required()
        await self.save()
        self._folder, self.records = await InBackground(lambda _: read_records(out))
        self._row = -1
        self.form.set(self._folder.settings)  # So that Redo all changes only what the user then changes.
        self._fill()
        self.runner.say("Click a row to open it.")

    async def open_row(self, row: int) -> None:
        await self.save()
        case = await InBackground(lambda _: open_case(self._folder, self.records[row]))
        if self.case is not None and self.case.is_edited():  # Painted on while the next was loading.
            return await self.open_row(row)
        self._close_case()
        self.case, self._row = CaseLayers(self.viewer, case), row
        self.table.selectRow(row)
        name, message = case.record.source.name, case.record.outcome.message
        return self.runner.say(f"{row + 1} of {len(self.records)}: {name}. {message}")

    async def save(self) -> None:
        """Save the open mask, if it has edits."""
        if (case := self.case) is not None and case.is_edited():
            record = await case.save()
            self.records = [record if old.source == record.source else old for old in self.records]
            self._fill()
            self.runner.say(f"Saved the layer {case.mask.name}. {record.outcome.message}")

    def _close_case(self) -> None:
        if self.case is not None:
            self.case.close()
        self.case = None

    def _rescue(self, removed: Layer | None = None) -> None:
        if self.case is not None and removed in (None, self.case.mask) and self.case.is_edited():
            run_now(self.case.save())

    async def _step(self, by: int) -> None:
        if not self.records:
            raise ValueError("There is nothing to step through: segment a folder, or review one.")
        for number in range(self._row + by, len(self.records) if by > 0 else -1, by):
            if self.records[number].outcome.has_mask:
                return await self.open_row(number)
        await self.save()
        return self.runner.say("There are no more masks that way.")

    def _fill(self) -> None:
        self.table.fill({key: key.capitalize() for key in COLUMNS}, [one.row() for one in self.records])
        self.table.selectRow(self._row)

"""Batch: segment a folder, then step through it, worst first, and correct it."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from magicgui.types import FileDialogMode
from magicgui.widgets import CheckBox, FileEdit
from napari import Viewer
from napari.layers import Layer
from qtpy.QtWidgets import QApplication

from ...batch.cohort import Cohort, read_records, segment_files
from ...batch.folder import Layout
from ...batch.records import Record
from ...progress import Progress, quietly
from ...segmentation.settings import RULES
from ..choices import listen
from ..panel import Panel, form, row
from ..review import Loaded, Opened, load
from ..settings_form import SettingsForm
from ..views import Table

COLUMNS = {
    "file": "File",
    "status": "Status",
    "dice": "Dice",
    "quality": "Quality",
    "edited": "Edited",
    "message": "Message",
}


class Batch(Panel):
    """Segment every photograph in a folder, and review the results."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(
            napari_viewer, "Segment all", "Segment the folder, or resume where the last run stopped."
        )
        self.photographs = _folder("Photographs", "A folder. Those inside it are searched too.")
        self.out = _folder("Results", "The folder for the masks and the table.")
        self.truth = _folder("Truth", "A folder or a glob of true masks, paired by name.", "optional")
        self.fov = _folder(
            "Fields of view", "A folder or a glob of field-of-view masks, paired by name.", "automatic"
        )
        self.measure = CheckBox(
            text="Measure", tooltip="Add density, length, width and the rest to the table."
        )
        self.whole_image = CheckBox(text="Score whole images", tooltip="Not only inside the field of view.")
        self.settings = SettingsForm(self, ("method",), tuple(RULES))
        self.table = Table(
            "Worst first. Click a row to open it.", lambda row: self.attempt(lambda: self.open_row(row))
        )
        self.review_button = self.button(
            "Review", "List the results folder, without segmenting.", self.review
        )
        self.previous_button = self.button(
            "◀", "Save any edits, and open the previous image.", lambda: self._step(-1)
        )
        self.next_button = self.button("▶", "Save any edits, and open the next image.", lambda: self._step(1))
        self.save_button = self.button("Save mask", "Save your edits, and redo the row.", self.save)
        self.lay_out(
            [
                form(self.photographs, self.out, self.truth, self.fov, *self.settings.shown),
                row(self.measure, self.whole_image),
                self.settings.fold,
            ],
            [self.table, row(self.review_button, self.previous_button, self.next_button, self.save_button)],
        )
        self.records: list[Record] = []
        self.opened: Opened | None = None
        self._row = -1
        # Edits must outlive their layer, the window and the program.
        listen(
            self.native,
            self.viewer.layers.events.removed,
            lambda event: self.attempt(lambda: self._rescue(event.value)),
        )
        self.native.destroyed.connect(lambda: self._rescue())
        QApplication.instance().aboutToQuit.connect(lambda: self._rescue())

    def run(self) -> None:
        paths, out = _required(self.photographs), _required(self.out)
        options: dict[str, Any] = {
            "truth": _given(self.truth),
            "fov": _given(self.fov),
            "settings": self.settings.get(),
        }
        options |= {"measure": self.measure.value, "whole_image": self.whole_image.value}

        def work(progress: Progress) -> tuple[Cohort, tuple[Layout, list[Record]]]:
            return segment_files(paths, out, progress=progress, **options), read_records(out)

        self._after_saving(lambda: self.start(work, lambda done: self._show_records(*done[1], str(done[0]))))

    def review(self) -> None:
        out = _required(self.out)
        self._after_saving(
            lambda: self.start(
                lambda _: read_records(out), lambda read: self._show_records(*read, "Click a row to open it.")
            )
        )

    def open_row(self, row: int) -> None:
        layout, record = self._results, self.records[row]

        def show(loaded: Loaded) -> None:
            if self.opened is not None and self.opened.is_edited():  # Painted on while the next was loading.
                return self.open_row(row)
            if self.opened is not None:
                self.opened.close()
            self.opened, self._row = Opened(self.viewer, layout, record, loaded), row
            self.table.selectRow(row)
            self.outcome.setText(
                f"{row + 1} of {len(self.records)}: {record.source.name}. {record.row['message']}"
            )
            return None

        self._after_saving(lambda: self.start(lambda _: load(layout, self.records[row]), show))

    def save(self) -> None:
        self._after_saving(lambda: None)

    def _rescue(self, removed: Layer | None = None) -> None:
        if self.opened is not None and removed in (None, self.opened.mask) and self.opened.is_edited():
            self.opened.saving()(quietly)

    def _step(self, by: int) -> None:
        if not self.records:
            raise ValueError("There is nothing to step through: segment a folder, or review one.")
        rows = range(self._row + by, len(self.records) if by > 0 else -1, by)
        if (row := next((row for row in rows if "mask" in self.records[row].row), None)) is None:
            self._after_saving(lambda: self.outcome.setText("There are no more masks that way."))
        else:
            self.open_row(row)

    def _after_saving(self, go_on: Callable[[], object]) -> None:
        """Save the open mask if it has edits, and go on only if that works."""
        if (opened := self.opened) is None or not opened.is_edited():
            go_on()
            return

        def saved(record: Record) -> None:
            self.records = [record if old.source == record.source else old for old in self.records]
            self._fill()
            self.outcome.setText(f"Saved the layer {opened.mask.name}. {record.row['message']}")
            go_on()

        self.start(opened.saving(), saved)

    def _show_records(self, layout: Layout, records: list[Record], summary: str) -> None:
        self._results, self.records, self._row = layout, records, -1
        self._fill()
        self.outcome.setText(summary)

    def _fill(self) -> None:
        rows = [record.row for record in self.records]
        scored = any("dice" in row for row in rows)
        self.table.fill({key: title for key, title in COLUMNS.items() if scored or key != "dice"}, rows)
        self.table.selectRow(self._row)


def _folder(label: str, tooltip: str, hint: str = "") -> FileEdit:
    chooser = FileEdit(mode=FileDialogMode.EXISTING_DIRECTORY, label=label, tooltip=tooltip)
    chooser.choose_btn.text = "…"
    chooser.line_edit.native.setPlaceholderText(hint)
    return chooser


def _given(chooser: FileEdit) -> Path | None:
    return Path(text) if (text := chooser.line_edit.value.strip().strip('"')) else None


def _required(chooser: FileEdit) -> Path:
    if (path := _given(chooser)) is None:
        raise ValueError(f"No folder is given as {chooser.label}: choose one.")
    return path

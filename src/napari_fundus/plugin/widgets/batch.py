"""Batch: analyse a folder, then review it eye by eye, worst first, with the tools, the measures and a verdict."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from getpass import getuser
from typing import Any

from magicgui.widgets import CheckBox, ComboBox, Container, LineEdit, SpinBox, Widget
from napari import Viewer
from napari.layers import Labels
from qtpy.QtWidgets import QTabWidget, QWidget

from ...cohort.grades import ACCEPTED, EXCLUDED, UNGRADABLE
from ...cohort.records import Record
from ...cohort.reviewing import read_records
from ...cohort.running import segment_files
from ...core.steps import InBackground
from ...vessels.results import Segmentation
from ...vessels.settings import RULES
from ..desk import Desk
from ..forms import PathBox, SettingsForm, UnitChoice, remember
from ..panels import Panel, lay_out
from ..review import CaseLayers
from ..tools import Tools
from ..views import Row, Table, align_labels, page, row, text_line

COLUMNS = ("file", "verdict", "edited", "dice", "confidence", "avr", "status", "message")
TITLES = {name: name.capitalize() for name in COLUMNS} | {"avr": "AVR"}
WIDTH = 375
VERDICT_KEYS = {ACCEPTED: "A", UNGRADABLE: "U", EXCLUDED: "X"}
VERBS = {ACCEPTED: "Accept", UNGRADABLE: "Ungradable", EXCLUDED: "Exclude"}
FILTERS: dict[str, Callable[[Record], bool]] = {
    "all": lambda record: True,
    "unseen": lambda record: record.outcome.has_mask and not record.verdict.get("verdict"),
    "flagged": lambda record: record.is_flagged,
    "edited": lambda record: record.outcome.edited,
}


class Batch(Panel):
    """Segment or measure every photograph in a folder, and review the results."""

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(napari_viewer, "Segment all", "Segment the folder, or resume the last run.")
        self.records: list[Record] = []
        self.listed: list[Record] = []
        self.desk = Desk(self.viewer, self.native, self.runner, self._on_record, self._on_eye)
        self.tools = Tools(self.viewer, self.runner, self.native, self._layer, self._guide)
        self.tabs = QTabWidget()
        self.tabs.addTab(self._run_page(), "Run")
        self.tabs.addTab(self._review_page(), "Review")
        self.tabs.currentChanged.connect(lambda: self.tools.put_down())
        lay_out(self, self.runner, [self.tabs], has_button=False)
        actions = {key: partial(self.judge, verdict) for verdict, key in VERDICT_KEYS.items()}
        for key, action in (actions | {"N": partial(self._step, 1), "B": partial(self._step, -1)}).items():
            self.tools.keys.actions[key] = partial(self.runner.attempt, action, queue=True)
        self.tools.keys.shown_with = self.tabs.widget(1)
        self.native.setMinimumWidth(WIDTH)
        remember(self.photographs, self.out, self.grader)
        self._on_eye()

    @property
    def layers(self) -> CaseLayers | None:
        return self.desk.layers

    async def run(self, redo: bool = False) -> None:
        size, ruler = self.units.chosen()
        work = partial(
            segment_files,
            self.photographs.required(),
            self.out.required(),
            truth=self.truth.path,
            fov=self.fov.path,
            whole_image=self.whole_image.value,
            measure=self.measure.value,
            pixel_size_um=size,
            ruler=ruler,
            table=self.own_table.path,
            redo=redo,
            settings=self.form.get(),
            workers=self.workers.value or None,
            scheduler=self.scheduler.value.strip() or None,
        )
        await self.desk.settle()
        cohort = await InBackground(lambda progress: work(progress=progress))
        await self.review()
        self.runner.say(str(cohort))

    async def review(self) -> None:
        out = self.out.required()
        await self.desk.settle()
        self._folder, self.records = await InBackground(lambda _: read_records(out))
        await self.desk.settle()
        self.desk.close()  # Its mask may have been remade.
        self.form.set(self._folder.settings)  # So that Redo all changes only what the user then changes.
        self._fill()
        self.tabs.setCurrentIndex(1)
        self.runner.say("Click a row, or press N, to open an eye.")

    async def open_row(self, row: int) -> None:
        await self._open(self.listed[row])

    async def save(self) -> None:
        """Save the open eye now, and bring the folder's tables up to date."""
        await self.desk.settle()
        if self._open_record:
            self.runner.say(
                f"Saved. {self.records[_place_of(self._open_record, self.records)].outcome.remark}"
            )

    async def judge(self, verdict: str) -> None:
        """Give the open eye a verdict, and move on."""
        self._open_layers()
        self.desk.grade = self.desk.grade.given(verdict, self.desk.grader)
        await self._step(1)

    def _run_page(self) -> QWidget:
        button = self.runner.button
        self.photographs = PathBox("Photographs", "A folder. Those inside it are searched too.")
        self.out = PathBox("Results", "The folder for the masks and the tables.")
        self.own_table = PathBox(
            "Your table", "A CSV file that is joined by file name.", "optional", "*.csv *.txt *.tsv"
        )
        self.truth = PathBox("Truth", "A folder or a glob of true masks, paired by name.", "optional")
        self.fov = PathBox(
            "Fields of view", "A folder or a glob of their masks, paired by name.", "automatic"
        )
        self.measure = CheckBox(
            text="Measure", tooltip="Analyse the whole eye: arteries, veins, CRAE, CRVE and the rest."
        )
        self.whole_image = CheckBox(text="Score whole images", tooltip="Not only inside the field of view.")
        self.units = UnitChoice("from the file")
        self.workers = SpinBox(label="Workers", max=512, tooltip="The number of processes.")
        self.workers.native.setSpecialValueText("one per core")
        self.scheduler = LineEdit(
            label="Dask scheduler", tooltip="The address of a cluster that shares these files."
        )
        self.form = SettingsForm(self.runner, ("method",), tuple(RULES), more=[self.workers, self.scheduler])
        self.redo_button = button("Redo all", "Remake the masks, keeping edits.", partial(self.run, True))
        self.review_button = button("Review", "List the results folder, without segmenting.", self.review)
        boxes = _form(self.photographs, self.out, self.own_table, self.truth, self.fov, *self.units)
        buttons = row(self.call_button, self.redo_button, self.review_button)
        return page(boxes, row(self.measure, self.whole_image), buttons, self.form, scrolls=True)

    def _review_page(self) -> QWidget:
        runner, button = self.runner, self.runner.button
        self.show_only = ComboBox(
            choices=list(FILTERS),
            label="Show",
            tooltip="Unseen eyes have no verdict. Flagged ones have a message.",
        )
        self.grader = LineEdit(
            value=getuser(), label="Grader", tooltip="Your name, which is saved with each verdict."
        )
        self.comment = LineEdit(
            label="Comment", tooltip="Saved with the eye. For one that is left out, give the reason."
        )
        self.table = Table("Worst first. Click a row to open it.", runner.on_row(self.open_row))
        self.table.fills_its_space = True
        self.figures = text_line()
        self.verdict_buttons = {
            verdict: button(
                f"{VERBS[verdict]} ({key})",
                "Save this verdict, and open the next eye.",
                partial(self.judge, verdict),
            )
            for verdict, key in VERDICT_KEYS.items()
        }
        self.previous_button = button("◀ (B)", "Open the eye before.", partial(self._step, -1))
        self.next_button = button(
            "▶ (N)", "Open the next eye, with no verdict on this one.", partial(self._step, 1)
        )
        self.revert_button = button(
            "Revert", "Go back to the automatic result. Your edit is kept as a file.", self.desk.revert
        )
        self.save_button = button(
            "Save", "Edits are saved as you go. This waits for the tables too.", self.save
        )
        self.show_only.changed.connect(lambda: self._fill())
        self.grader.changed.connect(lambda name: setattr(self.desk, "grader", name.strip()))
        self.desk.grader = self.grader.value
        self.comment.changed.connect(self._on_comment)
        for box in (self.comment, self.grader):  # Enter hands the keys back.
            box.native.returnPressed.connect(self.table.setFocus)
        stepping = row(self.previous_button, self.next_button, self.revert_button, self.save_button)
        above, verdicts = _form(self.grader, self.show_only), row(*self.verdict_buttons.values())
        return page(
            above, self.table, self.figures, self.tools.choice, _form(self.comment), verdicts, stepping
        )

    def _open_layers(self) -> CaseLayers:
        if self.layers is None:
            raise ValueError("No eye is open: review a folder, and click one of its rows.")
        return self.layers

    def _layer(self) -> Labels:
        return self._open_layers().painted

    async def _guide(self, _: Labels) -> Segmentation:
        segmentation = self._open_layers().case.eye.segmentation
        assert segmentation is not None
        return segmentation

    @property
    def _open_record(self) -> Record | None:
        return self.layers.case.record if self.layers else None

    async def _open(self, record: Record) -> None:
        self.tools.forget_start()
        await self.desk.open(self._folder, record, self._neighbour(record, 1))
        self._fill()
        place = f"{_place_of(record, self.records) + 1} of {len(self.records)}"
        self.runner.say(f"{place}: {record.source.name}. {record.outcome.remark}")

    async def _step(self, by: int) -> None:
        if not self.records:
            raise ValueError("There is nothing to step through: segment a folder, or review one.")
        if record := self._neighbour(self._open_record, by):
            await self._open(record)
        else:
            await self.desk.settle()
            self.runner.say("There are no more eyes that way.")

    def _neighbour(self, record: Record | None, by: int) -> Record | None:
        """Return the next record that is listed and has a mask. The open one may have left the list."""
        records, is_listed = self.records[::by], FILTERS[self.show_only.value]
        ahead = records[_place_of(record, records) + 1 :]
        return next((one for one in ahead if one.outcome.has_mask and is_listed(one)), None)

    def _on_comment(self, text: str) -> None:
        if self.layers is not None and text != self.desk.grade.comment:
            self.desk.grade = replace(self.desk.grade, comment=text)
            self.desk.changed()

    def _on_record(self, record: Record) -> None:
        self.records = [record if old.source.name == record.source.name else old for old in self.records]
        self._fill()

    def _on_eye(self) -> None:
        if self.comment.value != self.desk.grade.comment:
            self.comment.value = self.desk.grade.comment
        self.figures.setText(self.layers.describe() if self.layers else "")

    def _fill(self) -> None:
        self.listed = list(filter(FILTERS[self.show_only.value], self.records))
        self.table.fill(TITLES, LazyRows(self.listed))
        self.table.selectRow(_place_of(self._open_record, self.listed))


class LazyRows(Sequence[Row]):
    """Records as rows, each made when it is looked at."""

    def __init__(self, records: list[Record]) -> None:
        self._row = cache(lambda number: records[number].row())
        self._count = len(records)

    def __len__(self) -> int:
        return self._count

    def __getitem__(self, number: Any) -> Any:
        return self._row(number)


def _place_of(record: Record | None, records: list[Record]) -> int:
    """Return the index of a record's input among some records, or -1."""
    name = record and record.source.name
    return next((number for number, one in enumerate(records) if one.source.name == name), -1)


def _form(*controls: Widget) -> Container[Widget]:
    form = Container[Widget](widgets=controls)
    form.margins = (0, 0, 0, 0)
    form.native.layout().setSpacing(2)
    align_labels(form)
    return form

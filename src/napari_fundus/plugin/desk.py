"""A grader's way through a results folder: which eye is open, loading the next ahead, and saving as they go."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from napari import Viewer
from napari.utils.notifications import show_error, show_warning
from qtpy.QtCore import QEvent, QObject, QTimer
from qtpy.QtWidgets import QApplication, QWidget

from ..cohort.folder import Folder
from ..cohort.grades import Grade
from ..cohort.records import Record
from ..cohort.reviewing import Case, open_case
from ..cohort.saving import Edit, LeftTheFolderError, redo_row, revert, save_edit
from ..core.errors import explain
from ..core.steps import InBackground, run_now
from .panels import listen
from .review import CaseLayers, measured
from .running import Runner

SAVE_AFTER = 700  # Milliseconds without an edit.
SAVE_WITHIN = 4000  # However busy the grader is.
LOOK_EVERY = 100  # For rows that have been redone.
LOOKS_BETWEEN_CLASHES = 30


class Desk(QObject):
    """The open eye's `layers`, and the `grade` that it will be saved with.

    `on_record` hears of each record that changes, and `on_eye` of each change to the open eye.
    """

    def __init__(
        self,
        viewer: Viewer,
        owner: QWidget,
        runner: Runner,
        on_record: Callable[[Record], object],
        on_eye: Callable[[], object],
    ) -> None:
        super().__init__(owner)
        self._viewer, self._owner, self._runner = viewer, owner, runner
        self._on_record, self._on_eye = on_record, on_eye
        self.layers: CaseLayers | None = None
        self.grade, self.grader = Grade(), ""
        # One thread takes turns at the folder's records, and another loads ahead.
        self._clerk, self._loader = ThreadPoolExecutor(1), ThreadPoolExecutor(1)
        self._redoing: dict[Future[Record | None], str] = {}
        self._ahead: tuple[str, Future[Case]] | None = None
        # For the grade of each eye that we have saved: how many clashes we know of.
        self._clashes: dict[Path, int] = {}
        self._looks = 0
        self._soon, self._at_the_latest, looking = (QTimer(self) for _ in range(3))
        for timer in (self._soon, self._at_the_latest):
            timer.setSingleShot(True)
            timer.timeout.connect(self._save_unasked)
        looking.timeout.connect(self._look)
        looking.start(LOOK_EVERY)
        # Edits must outlive their layer, the window and the program.
        listen(owner, viewer.layers.events.removing, lambda _: self._runner.attempt(self._rescue))
        listen(owner, viewer.layers.events.inserted, self._on_new_layer)
        viewer.window._qt_window.installEventFilter(self)  # napari has no public way to keep its window open.
        owner.installEventFilter(self)

    def is_edited(self) -> bool:
        return self.layers is not None and (self.grade != self.layers.case.grade or self.layers.is_edited())

    def changed(self) -> None:
        self._soon.start(SAVE_AFTER)
        if not self._at_the_latest.isActive():
            self._at_the_latest.start(SAVE_WITHIN)

    async def open(self, folder: Folder, record: Record, then: Record | None) -> None:
        """Save the open eye, show another, and start to load the one that is likely to follow."""
        await self.save(redo=False)
        left = self.layers and self.layers.case
        name, ahead = self._ahead or ("", None)
        self._ahead = None
        case = None
        if ahead is not None and name == record.source.name:
            case = ahead.result() if ahead.done() else await InBackground(lambda _: ahead.result())
        if case is None or case.folder != folder or not case.is_current():
            case = await InBackground(lambda _: _loaded(folder, record))
        while self.is_edited():  # Painted on while the next was loading.
            await self.save()
        self._show(case)
        if left:
            self._redo(left)
        if then is not None:
            self._ahead = then.source.name, self._loader.submit(_loaded, folder, then)

    async def save(self, redo: bool = True) -> None:
        """Save whatever has changed for the open eye. Its row follows in the background."""
        if (layers := self.layers) is None or not self.is_edited():
            return
        case, grade = layers.case, self.grade
        edit, show = Edit(self.grader, grade=grade), None
        if layers.is_edited():
            read = layers.read(self.grader, grade)
            edit, show = await InBackground(lambda _: read())
        try:
            saved = await InBackground(lambda _: self._clerk.submit(save_edit, case, edit).result())
        except LeftTheFolderError as error:
            show_warning(str(error))
            saved = edit.applied_to(case)
        layers.saved(saved)
        self.grade = saved.grade if self.grade == grade else replace(saved.grade, comment=self.grade.comment)
        if len(saved.grade.clashes) > len(case.grade.clashes):
            show_warning(f"{saved.record.source.name}: {saved.grade.clashes[-1]}")
        self._clashes[saved.folder.grade(saved.record.source.name)] = len(saved.grade.clashes)
        self._on_record(saved.record)
        self._on_eye()
        if redo:
            self._redo(saved)
        if show:  # Last, so that no fault in drawing can cost an edit.
            show()

    async def revert(self) -> None:
        await self.save(redo=False)
        if (layers := self.layers) is not None:
            record = await InBackground(lambda _: self._clerk.submit(revert, layers.case).result())
            self._show(await InBackground(lambda _: _loaded(layers.case.folder, record)))
            self._on_record(record)
            self._runner.say("Back at the automatic result.")

    async def settle(self) -> None:
        """Save, and wait until the folder's tables are up to date."""
        await self.save()
        if self._redoing:
            await InBackground(lambda _: self._clerk.submit(lambda: None).result())  # Last in its queue.
        self._look()

    def close(self) -> None:
        layers, self.layers, self._ahead = self.layers, None, None
        if layers is not None:
            layers.close()
        self._on_eye()

    def eventFilter(self, watched: QObject | None, event: QEvent | None) -> bool:  # noqa: N802
        """Save before the window or the widget goes. If that fails, the window stays."""
        if (
            event
            and event.type() == QEvent.Type.ParentChange
            and watched is self._owner
            and not self._owner.parent()
        ):
            self._leave()
        leaving = QEvent.Type.Hide if watched is self._owner else QEvent.Type.Close
        if event is None or event.type() != leaving or not (self.is_edited() or self._redoing):
            return False
        try:
            run_now(self.settle())
        except Exception as error:
            self._runner.say(text := f"Your edits are not saved. {explain(error)}")
            show_error(text)
            event.ignore()
            return leaving == QEvent.Type.Close
        return False

    def _leave(self) -> None:
        """Take the eye away with a widget that is closed, since nothing would save further edits of it."""
        if not self.is_edited():
            self.close()

    def _show(self, case: Case) -> None:
        layers, self.layers = self.layers, None  # Nothing is to be saved while the layers change.
        if layers is not None and layers.can_show(case):
            layers.show(case)
        else:
            if layers is not None:
                layers.close()
            layers = CaseLayers(self._viewer, case, self.changed, lambda: self._runner.attempt(self._rescue))
        self.layers, self.grade = layers, case.grade
        self._on_eye()

    def _on_new_layer(self, event: Any) -> None:
        if self.layers is not None:
            self.layers.listen_to(event.value)

    def _rescue(self) -> None:
        if self.is_edited():
            run_now(self.save())

    def _save_unasked(self) -> None:
        is_drawing = bool(QApplication.mouseButtons().value)
        if self._runner.busy or is_drawing:
            self._soon.start(SAVE_AFTER // 4)
        else:
            self._at_the_latest.stop()
            self._runner.attempt(self.save, quietly=True)

    def _redo(self, case: Case) -> None:
        name = case.record.source.name
        is_queued = any(
            name == other and not one.running() and not one.done() for one, other in self._redoing.items()
        )
        if not (case.record.is_settled or is_queued):
            self._redoing[self._clerk.submit(redo_row, case.folder, name)] = name

    def _look(self) -> None:
        for redone in [one for one in self._redoing if one.done()]:
            self._runner.attempt(partial(self._hear_of, redone))
        self._looks += 1
        if self._looks % LOOKS_BETWEEN_CLASHES == 0:
            self._runner.attempt(self._tell_of_clashes)

    def _hear_of(self, redone: Future[Record | None]) -> None:
        del self._redoing[redone]
        if record := redone.result():
            self._on_record(record)

    def _tell_of_clashes(self) -> None:
        """Tell this grader if another has since saved one of their latest eyes without seeing their work."""
        for path, known in list(self._clashes.items())[-50:]:
            if len(clashes := Grade.read(path).clashes) > known:
                self._clashes[path] = len(clashes)
                self._runner.say(text := f"{path.stem}: {clashes[-1]}")
                show_warning(text)


def _loaded(folder: Folder, record: Record) -> Case:
    case = open_case(folder, record)
    return replace(case, eye=measured(case.eye))

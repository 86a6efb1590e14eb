"""The eye that is open for a grader, as layers. The same layers serve one eye after another."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from napari import Viewer
from napari.layers import Labels, Layer

from ..cohort.grades import Grade
from ..cohort.reviewing import Case
from ..cohort.saving import Edit
from ..evaluation.pictures import TRUTH_COLOUR
from ..eye import Eye
from ..measures.table import MAIN
from .binding import SAVED, TRUTH, VESSELS, image_options, provenance, show_mask
from .drawings import TRUNK_ROLES, draw_trunks
from .eye_layers import CLASSES, DISC, FOVEA, EyeLayers, Snapshot, binding_of
from .outputs import disown, find, has_other_data, is_untouched, rename, role_of, source_of, update


def measured(eye: Eye) -> Eye:
    """Have a whole eye work out its measures, which it keeps, so that the window need not wait for them."""
    if "arteries" in eye.parts:
        _ = eye.measurements
    return eye


class CaseLayers:
    """The photograph, any truth, and the saved `mask`: plain, or as the `parts` of a whole eye if that is measured.

    A grader may also paint on a layer that Segment or Measure made from the photograph. That is then what is saved.
    """

    _painted: Labels
    _binding: EyeLayers | None  # The painted layer's, which is kept here since it must outlive that layer.
    _saved_from: Layer
    _zoom: float

    def __init__(
        self, viewer: Viewer, case: Case, on_change: Callable[[], object], save_now: Callable[[], object]
    ) -> None:
        self._viewer, self._on_change, self.case = viewer, on_change, case
        self._save_now = save_now
        options = image_options(case.eye.photograph, case.record.source.name)
        self.photograph = viewer.add_image(case.eye.image, **options)
        self.parts = EyeLayers(viewer, self.photograph, case.eye) if "arteries" in case.eye.parts else None
        if self.parts:
            self.mask = self.parts.classes
            self._own = [self.mask, self.parts.disc, self.parts.fovea, self.parts.zones]
        else:
            self.mask = show_mask(viewer, self.photograph, SAVED, case.labels)
            self._own = [self.mask]
        self._heard: set[object] = set()
        self._start(case)
        viewer.fit_to_view()

    def can_show(self, case: Case) -> bool:
        """Tell whether these layers are all still there, and of the kinds that a case needs."""
        is_whole = "arteries" in case.eye.parts
        is_alike = case.eye.image.ndim == self.case.eye.image.ndim and is_whole == bool(self.parts)
        return is_alike and all(layer in self._viewer.layers for layer in (self.photograph, *self._own))

    def show(self, case: Case) -> None:
        """Show another eye. Layers that were made from the last one go, unless the user has changed them."""
        spare = [find(self._viewer, self.photograph, role) for role in (TRUTH, *TRUNK_ROLES)]
        kept = self.photograph, *self._own, *spare
        self._remove([layer for layer in self._family() if layer not in kept])
        before, self.case, layer = self.case, case, self.photograph
        options = image_options(case.eye.photograph, case.record.source.name)
        layer.data, layer.metadata = case.eye.image, options["metadata"]
        if case.eye.image.dtype != np.uint8 or before.eye.image.dtype != np.uint8:
            layer.reset_contrast_limits_range()
            layer.reset_contrast_limits()
        if case.eye.photograph.spacing != before.eye.photograph.spacing:
            layer.scale, layer.units = options.get("scale", (1, 1)), options.get("units", ("pixel", "pixel"))
        layer.name = Path(case.record.source.name).name
        if self.parts:
            self.parts.start_with(case.eye)
        else:
            update(self.mask, case.labels)
        self._start(case)
        if case.eye.fov.shape != before.eye.fov.shape or self._viewer.scene.camera.zoom != self._zoom:
            self._viewer.fit_to_view()
        self._zoom = self._viewer.scene.camera.zoom

    def close(self) -> None:
        self._remove(self._family())

    @property
    def painted(self) -> Labels:
        """The layer of vessels that counts: the last that the grader changed."""
        return self._painted

    def is_edited(self) -> bool:
        """Tell whether the layers hold anything that is not saved."""
        for layer in self._family():
            if layer not in self._taken_up and self._has_work(layer):
                self._take_up(layer)
        if binding := self._binding:
            return binding.is_edited() or self._differs(binding.eye)
        return not np.array_equal(self._painted.data, self.case.labels)

    def read(self, grader: str, grade: Grade) -> Callable[[], tuple[Edit, Callable[[], None]]]:
        """Take the layers as they are now. The slow work that is returned gives the edit, and a way to show its eye."""
        case, binding = self.case, self._binding
        whose: dict[str, Any] = {"grader": grader, "starts_anew": self._painted is not self._saved_from}
        if binding is None:
            labels = np.array(self._painted.data)
            return lambda: (replace(Edit.of_mask(case, labels, grade), **whose), lambda: None)
        work = binding.read()

        def edit() -> tuple[Edit, Callable[[], None]]:
            eye, snapshot = work()
            found = Edit.of_eye(case, measured(eye), grade)
            return replace(found, **whose), lambda: self._show_found(binding, eye, snapshot)

        return edit

    def describe(self) -> str:
        """Return the open eye's verdict and main measures."""
        eye, grade = self.case.eye, self.case.grade
        words = [f"{grade.verdict.capitalize()}, by {grade.grader}."] if grade.verdict else []
        if not self.parts:
            return " ".join([*words, "Run the folder with Measure for arteries, veins and their figures."])
        words += [f"{eye.side.capitalize()} eye."] if eye.side else []
        others = (
            f"{one.title(eye.measures['unit'])} {eye.measures[one.name]:.{5 if one.name == 'tortuosity' else 3}g}."
            for one in MAIN[3:]
            if one.name not in eye.measurements.reasons
        )
        return " ".join([*words, eye.measurements.describe(), *others])

    def saved(self, case: Case) -> None:
        self.case, self._saved_from = case, self._painted

    def listen_to(self, layer: Layer) -> None:
        """Hear of the edits of a layer, if it is one of the open eye's."""
        if layer.unique_id not in self._heard and layer in self._family():
            self._heard.add(layer.unique_id)
            is_vessels = role_of(layer) in (VESSELS, SAVED, CLASSES)
            if is_vessels:
                layer.events.paint.connect(self._on_paint)
            if is_vessels or role_of(layer) in (DISC, FOVEA):
                layer.events["set_data" if is_vessels else "data"].connect(self._on_event)

    def _start(self, case: Case) -> None:
        self._painted, self._saved_from, self._binding = self.mask, self.mask, self.parts
        self._taken_up: list[Layer] = [self.mask]
        self._zoom = self._viewer.scene.camera.zoom
        if case.eye.segmentation is not None and not self.parts:
            self.mask.metadata = provenance({(): case.eye.segmentation})
        if case.truth is not None or find(self._viewer, self.photograph, TRUTH):
            truth = np.zeros_like(case.eye.fov) if case.truth is None else case.truth
            look = {"colour": TRUTH_COLOUR, "visible": False, "select": False}
            show_mask(self._viewer, self.photograph, TRUTH, truth, **look)
        if self.parts:
            draw_trunks(self._viewer, self.photograph, case.eye.measurements)
        for layer in self._family()[1:]:
            rename(layer, role_of(layer) or layer.name)  # Renaming each for every eye would be slow.
            self.listen_to(layer)
        self._viewer.layers.selection.active = self.mask

    def _show_found(self, binding: EyeLayers, eye: Eye, snapshot: Snapshot) -> None:
        binding.show(eye, snapshot)
        if self.parts and self.photograph in self._viewer.layers:
            draw_trunks(self._viewer, self.photograph, eye.measurements)

    def _differs(self, eye: Eye) -> bool:
        grade, saved = self.case.grade, self.case.eye
        return eye is not saved and (
            grade.with_landmarks_of(eye) != grade or not np.array_equal(eye.classes, saved.classes)
        )

    def _has_work(self, layer: Layer) -> bool:
        if binding := binding_of(layer):
            return binding.is_edited() or self.case.grade.with_landmarks_of(binding.eye) != self.case.grade
        return role_of(layer) == VESSELS and has_other_data(layer)

    def _take_up(self, layer: Layer) -> None:
        """Make a layer the one that counts. A plain one's vessels go into the layer of classes, if there is one."""
        if layer not in self._taken_up:
            self._taken_up.append(layer)
        if layer is not self._painted and not (self.parts and layer is self.parts.followed):
            self._save_now()  # What was painted on the last one.
        if self.parts and binding_of(layer) is None:
            if self.parts.followed is not layer:
                self.parts.follow(layer, wholly=True)
                self._saved_from = layer
            layer = self.mask
        self._painted, self._binding = layer, binding_of(layer)

    def _on_paint(self, event: Any) -> None:
        if event.source in self._family():  # It may have been an earlier eye's, and kept by the user.
            self._take_up(event.source)
            self._on_change()

    def _on_event(self, _: object) -> None:
        self._on_change()

    def _family(self) -> list[Layer]:
        family = [self.photograph]
        for layer in family:
            family += [child for child in self._viewer.layers if source_of(child) is layer]
        return family

    def _remove(self, layers: list[Layer]) -> None:
        saved = (self.photograph, *self._own, self._painted, self.parts and self.parts.followed)
        for layer in reversed(layers):
            if layer in self._viewer.layers and (layer in saved or is_untouched(layer)):
                self._viewer.layers.remove(layer)
            else:
                disown(layer)

"""The one binding between an Eye and layers: it shows each part, and reads edited layers back into an Eye."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from napari import Viewer
from napari.layers import Layer

from ..core.classes import NAMES, arteries_and_veins
from ..core.types import Mask, Points
from ..evaluation.pictures import SHOWN_COLOURS
from ..eye import Eye
from ..geometry.polygons import ellipse_in
from ..measures.whole_eye import ZONE_RADII
from .masks import HOLDS_CLASSES, mask_of
from .outputs import colours, publish, update
from .placement import frame_shape, spacing_of

CLASSES, DISC, FOVEA, ZONES = "arteries and veins", "disc", "fovea", "zones"
EDITABLE = "classes", "disc", "fovea"  # As a snapshot names them.
CLEAR = "#00000000"
SQUARE = np.array([[-1, -1], [-1, 1], [1, 1], [1, -1]])
# What a layer of classes needs, whoever adds it.
CLASS_OPTIONS = {"features": {"index": list(NAMES), "class": list(NAMES.values())}, "opacity": 0.8}

_BINDINGS: dict[Layer, "EyeLayers"] = {}


def binding_of(layer: Layer | None) -> "EyeLayers | None":
    """Return the binding that a layer of arteries and veins belongs to."""
    return _BINDINGS.get(layer) if layer is not None else None


def _forget(removal: Any) -> None:
    _BINDINGS.pop(removal.value, None)


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The layers' data at one moment. `mask` is that of a plain layer of vessels, if one is followed."""

    classes: Any
    disc: Points | None
    fovea: Points | None
    mask: Mask | None = None

    @classmethod
    def of(cls, eye: Eye, mask: Mask | None = None) -> "Snapshot":
        disc, fovea = eye.disc.outline if eye.disc else None, np.array(eye.fovea) if eye.fovea else None
        return cls(eye.classes, disc, fovea, mask)

    def differs(self, other: "Snapshot", name: str) -> bool:
        ours, theirs = getattr(self, name), getattr(other, name)
        if ours is None or theirs is None or ours.shape != theirs.shape:
            return ours is not theirs
        if ours.dtype.kind == "f":  # Layers keep their points to single precision.
            return not np.allclose(ours, theirs, rtol=0, atol=0.01)
        return not np.array_equal(ours, theirs)

    def edits_since(self, before: "Snapshot") -> dict[str, Any]:
        edits = {name: getattr(self, name) for name in ("disc", "fovea") if self.differs(before, name)}
        vessels = self.classes != 0
        if self.differs(before, "classes"):
            edits["arteries"], edits["veins"] = arteries_and_veins(self.classes)
            edits["vessels"] = vessels
        if self.mask is not None and before.mask is not None and self.differs(before, "mask"):
            edits["vessels"] = np.where(self.mask != before.mask, self.mask, vessels)
        return edits


class EyeLayers:
    """An eye's arteries and veins, disc, fovea and zones, as layers on its photograph's.

    `eye` is the eye as of the last `show`. The edits of a plain layer of vessels, `followed`, carry over to it.
    """

    eye: Eye
    followed: Layer | None
    _shown: Snapshot

    def __init__(self, viewer: Viewer, source: Layer, eye: Eye, followed: Layer | None = None) -> None:
        self.viewer, self.source, size = viewer, source, max(frame_shape(source))
        outline = {"select": False, "face_color": CLEAR, "edge_color": "white", "opacity": 0.9}
        self.zones = publish(viewer, source, ZONES, "shapes", np.empty((0, 4, 2)), **outline)
        self.disc = publish(viewer, source, DISC, "shapes", np.empty((0, 4, 2)), **outline)
        mark = {
            "select": False,
            "symbol": "cross",
            "size": size / 30,
            "face_color": "white",
            "border_width": 0,
        }
        self.fovea = publish(viewer, source, FOVEA, "points", np.empty((0, 2)), **mark)
        look = CLASS_OPTIONS | {"colormap": colours(SHOWN_COLOURS), "metadata": HOLDS_CLASSES | {"eye": eye}}
        self.classes = publish(viewer, source, CLASSES, "labels", eye.classes, **look)
        _BINDINGS[self.classes] = self
        viewer.layers.events.removed.connect(_forget)
        self.zones.current_edge_width, self.disc.current_edge_width = size / 500, size / 250
        self.start_with(eye)
        self.follow(followed)

    @property
    def editable(self) -> list[Layer]:
        return [layer for layer in (self.classes, self.disc, self.fovea, self.followed) if layer is not None]

    def start_with(self, eye: Eye) -> None:
        """Show another eye, in place of whatever the layers hold."""
        self.followed = None
        self._draw(eye, Snapshot.of(eye), EDITABLE)

    def follow(self, layer: Layer | None, wholly: bool = False) -> None:
        """Carry over the edits of a plain layer of vessels. `wholly` takes all that it differs in for an edit."""
        self.followed = layer
        self._shown = replace(self._shown, mask=self.eye.vessels if wholly else self._mask())

    def read(self) -> Callable[[], tuple[Eye, Snapshot]]:
        """Take the layers as they are now, and return the slow work of making an eye of them."""
        eye, before, now = self.eye, self._shown, self._snapshot()
        spacing = spacing_of(self.classes) or eye.photograph.spacing
        result = self.followed.metadata.get("result") if self.followed else None

        def work() -> tuple[Eye, Snapshot]:
            new = eye
            if spacing != eye.photograph.spacing:
                new = replace(new, photograph=replace(eye.photograph, spacing=spacing))
            if edits := now.edits_since(before):
                new = new.edited(**edits)
            # Segmenting again changes the followed layer, but is no edit: it makes no poor mask fit to measure.
            if "vessels" in edits and result is not None and np.array_equal(new.vessels, result.mask):
                new = new.with_vessels_of(result)
            return new, now

        return work

    def is_edited(self) -> bool:
        """Tell whether a layer has changed since the last `show`."""
        now = self._snapshot(copy=False)
        return any(now.differs(self._shown, name) for name in (*EDITABLE, "mask"))

    def show(self, eye: Eye, read: Snapshot) -> None:
        """Show the parts that were found again after `read` was taken, but not over any newer edit."""
        now, new = self._snapshot(copy=False), Snapshot.of(eye, read.mask)
        found = [name for name in EDITABLE if new.differs(read, name) and not now.differs(read, name)]
        self._draw(eye, replace(read, **{name: getattr(new, name) for name in found}), found)

    def _draw(self, eye: Eye, shown: Snapshot, names: Collection[str]) -> None:
        is_same_disc = "disc" not in names and self.eye.disc is eye.disc
        self.eye, self._shown, self.classes.metadata["eye"] = eye, shown, eye
        if "classes" in names:
            update(self.classes, eye.classes)
        if "fovea" in names:
            update(self.fovea, np.reshape(eye.fovea or [], (-1, 2)))
        if "disc" in names:
            update(self.disc, eye.disc.outline[None] if eye.disc else np.empty((0, 4, 2)), "polygon")
        if not is_same_disc:
            disc = eye.disc
            boxes = [disc.centre + SQUARE * radius * disc.diameter for radius in ZONE_RADII] if disc else []
            update(self.zones, np.reshape(boxes, (-1, 4, 2)), "ellipse")

    def _snapshot(self, copy: bool = True) -> Snapshot:
        """Read the layers. Of several discs or foveas, the newest counts."""
        fovea = np.array(self.fovea.data[-1], float) if len(self.fovea.data) else None
        return Snapshot(np.array(self.classes.data, copy=copy or None), self._outline(), fovea, self._mask())

    def _outline(self) -> Points | None:
        for corners, kind in zip(self.disc.data[::-1], self.disc.shape_type[::-1], strict=True):
            if kind not in ("line", "path"):
                return ellipse_in(corners) if kind == "ellipse" else np.array(corners, float)
        return None

    def _mask(self) -> Mask | None:
        if self.followed is None:
            return None
        return mask_of(self.viewer, self.followed, "mask", self.source).read(self.eye.photograph)

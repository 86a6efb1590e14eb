"""What the anatomy's networks make of one photograph and its vessels. Each looks once, when it is first asked."""

from dataclasses import dataclass, field
from functools import cached_property

from ..core.classes import arteries_and_veins
from ..core.photographs import Photograph, Side
from ..core.types import Mask, Point
from .classes import classify
from .disc import Disc
from .landmarks import Landmarks, find_landmarks, side_of
from .view import View


@dataclass(frozen=True, eq=False)
class Sight:
    """A photograph with its field of view and its vessels, which in an angiogram are bright."""

    photograph: Photograph
    fov: Mask
    vessels: Mask
    field_diameter: float
    has_bright_vessels: bool
    _classes: dict[Disc | None, tuple[Mask, Mask]] = field(default_factory=dict)

    @cached_property
    def view(self) -> View:
        return View.of(self.photograph.image, self.fov, self.vessels, self.field_diameter)

    @cached_property
    def landmarks(self) -> Landmarks:
        return find_landmarks(self.view)

    def classes(self, disc: Disc | None) -> tuple[Mask, Mask] | tuple[None, None]:
        """Return the arteries and the veins. Nothing shows that they can be told apart without colour."""
        if self.has_bright_vessels or not self.view.is_in_colour:
            return None, None
        if disc not in self._classes:
            self._classes[disc] = arteries_and_veins(classify(self.view, disc) * self.vessels)
        return self._classes[disc]

    def side(self, disc: Disc | None, fovea: Point | None) -> Side | None:
        return side_of(disc, fovea, lambda: self.landmarks.temporal, self.photograph.orientation)

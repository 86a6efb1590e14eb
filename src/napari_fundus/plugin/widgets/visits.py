"""Compare visits: a later photograph laid over the first, with the vessels coloured by their change in width."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from napari import Viewer
from napari.layers import Layer

from ...core.brightness import displayable
from ...core.steps import InBackground
from ...core.types import Picture
from ...eye import Eye, analyze
from ...files.tables import write_table
from ...visits import Visits, align
from ..binding import later_eye, vessels_on
from ..choices import LayerChoice, photograph_behind, required, visit_menu
from ..drawings import CHANGE, draw_changes, go_to
from ..eye_layers import binding_of
from ..forms import ask_where_to_save
from ..keys import Keys
from ..outputs import find, publish, role_of
from ..panels import Panel, Watch, lay_out
from ..photographs import later_photograph
from ..views import Table, row, text_line

SECOND = "second visit"
TITLES = {"stretch": "#", "class": "Class", "change": "Change", "error": "±", "width": "Width"}


class CompareVisits(Panel):
    """Align two photographs of one eye, and say what has changed. It uses any corrections that their layers hold."""

    visits: Visits | None

    def __init__(self, napari_viewer: Viewer) -> None:
        super().__init__(
            napari_viewer, "Compare", "Lay the second visit over the first, and measure the change."
        )
        runner = self.runner
        self.first = LayerChoice(**visit_menu("First visit", "The earlier photograph."))
        self.second = LayerChoice(**visit_menu("Second visit", "A later photograph of the same eye."))
        self.showing, self.colour_bar = text_line(), text_line(rich=True)
        self.table = Table(
            "A row for each stretch that both show. Click one to see it.", runner.on_row(self._visit)
        )
        self.buttons = row(
            runner.button("Flicker (F)", "Show the other visit.", self.flicker),
            runner.button("Save changes…", "The whole eye's changes, as CSV.", lambda: self.save("changes")),
            runner.button(
                "Save stretches…", "A row for each stretch, as CSV.", lambda: self.save("stretches")
            ),
        )
        self.extend([self.first, self.second])
        lay_out(self, runner, below=[self.colour_bar, self.showing, self.table, self.buttons])
        self.keys = Keys(self.native, {}, lambda: None)
        self._watch = Watch(self, runner, self._compare, self._clear)
        self._clear()
        self.reset_choices()

    def reset_choices(self, *_: Any) -> None:
        """Fill an empty menu with the first photograph that the other has not got. napari calls this."""
        super().reset_choices()
        for menu, other in [(self.first, self.second), (self.second, self.first)]:
            if menu.value is None:
                menu.value = next((one for one in menu.choices if one not in (None, other.value)), None)

    async def run(self) -> None:
        self._clear()
        self._images = required(self.first.value, "First visit"), required(self.second.value, "Second visit")
        if self._images[0] is self._images[1]:
            raise ValueError("Both visits are the same layer: open a second photograph, and choose it.")
        await self._compare()
        # Other photographs, and what is drawn on either, would hide the two that are compared.
        ground = self._images[0]
        for layer in self.viewer.layers:
            is_ours = role_of(layer) in (SECOND, CHANGE) and photograph_behind(self.viewer, layer) is ground
            if layer.visible != (is_ours or layer is ground):
                layer.visible = not layer.visible
        self._say_what_shows()

    def flicker(self) -> None:
        """Show the other visit."""
        if overlay := find(self.viewer, self._images[0], SECOND):
            overlay.visible = not overlay.visible
            self._say_what_shows()

    def save(self, table: str, path: Path | None = None) -> None:
        """Write the "changes" or the "stretches" as CSV."""
        if self.visits and (path := path or ask_where_to_save(self, f"{table}.csv", "CSV (*.csv)")):
            names = {"first": self._images[0].name, "second": self._images[1].name}
            if table == "changes":
                write_table(path, [*names, *self.visits.changes], [names | dict(self.visits.changes)])
            else:
                stretches = self.visits.stretches
                write_table(path, list(stretches.columns), stretches.to_dict("records"))
            self.runner.say(f"{self.visits.describe()}\nSaved {path}")

    async def _compare(self) -> None:
        ground, (first, second) = self._images[0], map(self._later_eye, self._images)
        visits, picture = await InBackground(lambda _: _worked_out(align(first(), second())))
        self.visits = visits
        look = {"rgb": True, "select": False, "metadata": {"visits": visits}}
        publish(self.viewer, ground, SECOND, "image", picture, **look)
        changes = visits.stretches["width_change"].to_numpy()
        self.colour_bar.setText(draw_changes(self.viewer, ground, visits.centrelines, changes))
        shown = visits.stretches.assign(
            change=[f"{one:+.1%}" for one in changes],
            error=[f"{one:.1%}" for one in visits.stretches["width_change_se"]],
        )
        self.table.fill(TITLES, shown.to_dict("records"))
        self.runner.say(visits.describe())
        self.buttons.setEnabled(True)
        self.keys.actions["F"] = self.flicker
        editable = (layer for image in self._images for layer in self._editable_on(image))
        self._watch.start(self.viewer, *self._images, *editable)

    def _editable_on(self, image: Layer) -> Sequence[Layer | None]:
        mask = vessels_on(self.viewer, image)
        return bound.editable if (bound := binding_of(mask)) else [mask]

    def _later_eye(self, image: Layer) -> Callable[[], Eye]:
        if (mask := vessels_on(self.viewer, image)) and (later := later_eye(self.viewer, mask)):
            return later
        photograph = later_photograph(self.viewer, image)
        return lambda: analyze(photograph())

    def _say_what_shows(self) -> None:
        overlay = find(self.viewer, self._images[0], SECOND)
        which = int(overlay is not None and overlay.visible)
        self.showing.setText(f"Showing the {('first', 'second')[which]} visit: {self._images[which].name}")

    def _visit(self, number: int) -> None:
        if self.visits is not None:
            go_to(self.viewer, self._images[0], self.visits.centrelines.split()[number])

    def _clear(self) -> None:
        self.visits = None
        self.keys.actions.clear()
        self.table.fill({}, [])
        self.colour_bar.clear()
        self.showing.clear()
        self.buttons.setEnabled(False)


def _worked_out(visits: Visits) -> tuple[Visits, Picture]:
    """Do the slow parts, which the visits then remember."""
    _ = visits.changes, visits.stretches
    return visits, displayable(visits.second_on_first())

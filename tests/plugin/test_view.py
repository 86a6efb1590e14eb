from importlib import import_module

import napari
import pytest
from typer.testing import CliRunner

from napari_fundus.cli import app
from napari_fundus.plugin import launch


def test_view_opens_the_files_with_the_widgets_docked(viewer, visit, monkeypatch, qtbot):
    def the_viewer():
        monkeypatch.setattr(napari, "Viewer", type(viewer))
        return viewer

    # The plugin's annotations need the class itself while its modules load.
    import_module("napari_fundus.plugin.io")
    monkeypatch.setattr(napari, "Viewer", the_viewer)
    monkeypatch.setattr(napari, "run", lambda: qtbot.wait(300))
    assert CliRunner().invoke(app, ["view", "visit"], catch_exceptions=False).exit_code == 0
    assert [layer.name for layer in viewer.layers] == ["0", "1", "2"]
    widgets = {name.split()[0]: widget for name, widget in viewer.window.dock_widgets.items()}
    assert set(widgets) == {"Segment", "Correct", "Evaluate", "Measure", "Compare", "Batch"}
    assert widgets["Segment"].image.value is viewer.layers[-1]
    assert not widgets["Segment"].native.visibleRegion().isEmpty()


@pytest.mark.usefixtures("visit")
def test_view_without_a_window_says_why(monkeypatch):
    monkeypatch.setattr(launch, "BACKENDS", ())
    done = CliRunner().invoke(app, ["view"])
    assert (done.exit_code, "gui extra" in done.stderr) == (2, True)

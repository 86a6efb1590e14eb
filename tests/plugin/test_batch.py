from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import napari_fundus as nf


@pytest.fixture
def widget(visit, dock, click, qtbot):
    """Batch, after a run, with its worst image open and painted on."""
    widget = dock("Batch")
    widget.photographs.value, widget.out.value, widget.truth.value = visit, "out", "truth"
    assert click(widget).startswith("3 ok")
    widget.table.clicked.emit(widget.table.model().index(0, 0))
    qtbot.waitUntil(lambda: not widget.runner.busy, timeout=30_000)
    widget.layers.mask.paint((160, 230), 1)
    return widget


def test_moving_on_saves_the_edits_and_redoes_the_row(viewer, widget, click):
    worst, painted = (
        pd.read_csv("out/results.csv").sort_values("dice").iloc[0],
        widget.layers.mask.data.copy(),
    )
    assert click(widget, widget.next_button).startswith("2 of 3")
    assert len(viewer.layers) == 3
    click(widget, widget.save_button)
    assert np.array_equal(nf.read_mask(f"out/{worst['mask']}"), painted)
    row = pd.read_csv("out/results.csv", index_col="file").loc[worst.file]
    assert row.edited
    assert row.dice < worst.dice


def test_edits_stay_open_when_they_cannot_be_saved(viewer, widget, click, monkeypatch):
    def read_only(*_):
        raise PermissionError(13, "Permission denied")

    layer = widget.layers.mask
    monkeypatch.setattr(Path, "replace", read_only)
    assert "Permission denied" in click(widget, widget.next_button)
    assert layer in viewer.layers
    assert widget.layers.is_edited()
    assert not viewer.window._qt_window.close()
    assert "not saved" in widget.runner.outcome.text()
    monkeypatch.undo()  # Closing the viewer saves.


def test_a_mask_saved_meanwhile_by_someone_else_is_kept(widget, click):
    theirs = np.eye(320, dtype=bool)
    nf.write_mask(f"out/{widget.records[0].row()['mask']}", theirs)
    click(widget, widget.save_button)
    (kept,) = Path("out/masks").rglob("*edited*")
    assert np.array_equal(nf.read_mask(kept), theirs)
    assert pd.read_csv("out/results.csv").message.str.contains("Two graders").sum() == 1


def test_an_edit_is_saved_unasked_and_one_click_goes_back(widget, click, qtbot):
    path, painted = Path("out", widget.records[0].row()["mask"]), widget.layers.mask.data.copy()
    automatic = nf.read_mask(path)
    qtbot.waitUntil(
        lambda: np.array_equal(nf.read_mask(path), painted) and not widget.runner.busy, timeout=20_000
    )
    assert np.array_equal(nf.read_mask(str(path).replace("masks", "automatic")), automatic)
    click(widget, widget.revert_button)
    assert np.array_equal(widget.layers.mask.data, automatic)
    assert np.array_equal(nf.read_mask(path), automatic)
    assert np.array_equal(nf.read_mask(next(path.parent.glob("*edited*"))), painted)
    assert not pd.read_csv("out/results.csv").edited.any()


def test_corrections_to_segments_own_layer_are_saved(viewer, widget, click, dock):
    path, first = Path("out", widget.records[0].row()["mask"]), widget.layers.mask.data.copy()
    click(dock("Segment"))
    (layer := viewer.layers[-1]).paint((100, 100), 1)
    second = layer.data.copy()
    click(widget, widget.next_button)
    assert np.array_equal(nf.read_mask(path), second)
    assert np.array_equal(nf.read_mask(next(path.parent.glob("*edited*"))), first)
    assert len(viewer.layers) == 3


def test_a_whole_review_with_keys_and_mouse(viewer, visit, dock, click, mouse, qtbot):
    from qtpy.QtCore import Qt

    def press(target, key):
        qtbot.keyClick(target, key)
        qtbot.waitUntil(lambda: not widget.runner.busy, timeout=30_000)

    widget, canvas = dock("Batch"), viewer.window._qt_viewer.canvas.native
    widget.photographs.value, widget.out.value, widget.measure.value = visit, "out", True
    click(widget)
    widget.grader.value, widget.show_only.value = "first grader", "unseen"
    qtbot.wait(50)
    press(widget.table, "n")
    names, layer, before = (
        [one.source.name for one in widget.records],
        widget.layers.mask,
        widget.layers.case.eye,
    )
    layer.opacity, layer.brush_size = 0.3, 4
    press(canvas, "w")
    mouse(layer, next(one for one in before.measurements.trunks if one.label == 2).points[0])
    qtbot.waitUntil(lambda: widget.layers.case.eye is not before and not widget.runner.busy, timeout=20_000)
    swapped = widget.layers.case.eye.measures["avr"]
    assert swapped > before.measures["avr"]
    assert f"AVR {swapped:.2f}" in widget.figures.text()
    press(viewer.window._qt_viewer.layers, "a")
    qtbot.keyClicks(widget.comment.native, "=a lash")
    press(widget.comment.native, Qt.Key.Key_Return)
    press(widget.table, "u")
    click(widget, widget.save_button)
    assert (widget.layers.mask, layer.opacity, layer.brush_size) == (layer, 0.3, 4)
    assert [one.source.name for one in widget.listed] == names[2:]

    nf.segment_files(visit, "out", threshold_shift=5, redo=True)
    rows = pd.read_csv("out/results.csv", index_col="file", keep_default_na=False).loc[names]
    assert rows.verdict.tolist() == ["accepted", "ungradable", ""]
    assert (rows.comment.iloc[1], rows.grader.iloc[0]) == ("'=a lash", "first grader")
    assert rows.edited.tolist() == [True, False, False]
    assert float(rows.avr.iloc[0]) == pytest.approx(swapped, rel=0.02)
    assert "1 ungradable (=a lash: 1)" in Path("out/methods.md").read_text(encoding="utf-8")


def test_segment_never_replaces_a_saved_mask(widget, click, dock):
    click(widget, widget.next_button)
    click(widget, widget.previous_button)
    corrected, segment = widget.layers.mask.data.copy(), dock("Segment")
    segment.form.controls["threshold_shift"].value = 9
    click(segment)
    assert np.array_equal(widget.layers.mask.data, corrected)


def test_closing_the_viewer_saves_the_edits(viewer, widget):
    painted = widget.layers.mask.data.copy()
    viewer.close()
    assert np.array_equal(nf.read_mask(f"out/{widget.records[0].row()['mask']}"), painted)


def test_relabelling_is_an_edit_and_survives_a_redo(widget, click):
    layer, name = widget.layers.mask, widget.records[0].source.name
    layer.undo()
    layer.data[:160] *= 2
    labels = layer.data.copy()
    widget.form.controls["threshold_shift"].value = 30
    assert "Redo all" in click(widget)
    assert click(widget, widget.redo_button).startswith("3 ok")
    assert pd.read_csv("out/results.csv", index_col="file").edited.to_dict() == {
        f"visit/{number}.png": f"visit/{number}.png" == name for number in range(3)
    }
    assert np.array_equal(nf.read_image(f"out/masks/{name}.png"), labels)


class TestAMeasuredFolder:
    @pytest.fixture
    def widget(self, visit, dock, click):
        nf.segment_files(visit, "out", measure=True)
        widget = dock("Batch")
        widget.out.value = "out"
        click(widget, widget.review_button)
        click(widget, widget.next_button)
        return widget

    def test_clearing_the_layers_is_no_edit(self, viewer, widget):
        viewer.layers.clear()
        viewer.window.remove_dock_widget(widget.native)
        nf.measure_folder("out")
        assert not pd.read_csv("out/results.csv").edited.any()

    def test_an_edit_that_is_undone_is_none(self, viewer, widget, click):
        classes = viewer.layers["arteries and veins"]
        classes.fill(tuple(np.argwhere(classes.data == 1)[0]), 2)
        assert "before the last edit" not in click(widget, widget.save_button)
        assert pd.read_csv("out/results.csv").edited.sum() == 1
        classes.undo()
        click(widget, widget.save_button)
        assert not pd.read_csv("out/results.csv").edited.any()

    def test_hidden_layers_are_kept_up(self, viewer, widget, click):
        for layer in viewer.layers[1:]:
            layer.visible = False
        classes = viewer.layers["arteries and veins"]
        classes.data_setitem(np.nonzero(classes.data == 1), 0)
        assert click(widget, widget.next_button).startswith("2 of 3")
        assert click(widget, widget.previous_button).startswith("1 of 3")
        assert not (classes.data == 1).any()

    def test_closing_the_widget_takes_its_layers_away(self, viewer, widget):
        viewer.window.remove_dock_widget(widget.native)
        assert not viewer.layers


def test_the_last_eyes_measures_do_not_outlive_it(widget, click, dock):
    click(measure := dock("Measure"))
    click(widget, widget.next_button)
    assert (measure.found, measure.runner.outcome.text()) == (None, "")

import numpy as np
import pandas as pd
import pytest

import napari_fundus as nf


@pytest.fixture
def widget(image, dock, click):
    widget = dock("Measure")
    assert click(widget).startswith("Left eye. CRAE")
    return widget


def changed(qtbot, widget, edit):
    before = widget.found
    edit()
    qtbot.waitUntil(lambda: widget.found not in (before, None) and not widget.runner.busy, timeout=20_000)
    return widget.found.summary


def test_a_photograph_becomes_a_whole_eye(viewer, widget, photo, tmp_path):
    eye = nf.analyze(photo)
    assert widget.found.summary == pytest.approx(dict(eye.measures), nan_ok=True)
    assert np.array_equal(viewer.layers["phantom arteries and veins"].data, eye.classes)
    assert viewer.layers["phantom fovea"].data[0] == pytest.approx(eye.fovea)
    assert [np.ptp(box[:, 0]) for box in viewer.layers["phantom zones"].data] == pytest.approx(
        [count * eye.disc.diameter for count in (2, 3, 5)], rel=1e-4
    )
    assert len(viewer.layers["phantom widths"].data) == 12
    widget.table.clicked.emit(widget.table.model().index(5, 0))
    line = widget.found.centrelines[5]
    assert viewer.scene.camera.center[-2:] == pytest.approx((line.min(axis=0) + line.max(axis=0)) / 2)
    widget.save("segments", tmp_path / "segments.csv")
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "segments.csv"), eye.segments)


def test_the_figures_follow_every_edit(viewer, widget, click, qtbot):
    first, layers = widget.found.summary, widget.layers
    widget.trunks.selectRow(0)
    click(widget, widget.exclude_button)
    assert widget.found.summary["crae"] < first["crae"]
    assert widget.found.trunks[-1].is_excluded
    shown = []
    viewer.layers["phantom widths"].events.data.connect(shown.append)
    qtbot.wait(600)
    assert not shown  # It does not go on measuring.

    moved = changed(
        qtbot, widget, lambda: setattr(layers.fovea, "data", layers.fovea.data + np.array([0, 30]))
    )
    assert moved["disc_fovea_distance"] == pytest.approx(first["disc_fovea_distance"] + 30, abs=0.5)
    centre = layers.eye.disc.centre
    changed(qtbot, widget, lambda: setattr(layers.disc, "data", [layers.disc.data[0] + [9, 0]]))
    assert layers.zones.data[0].mean(axis=0) == pytest.approx(np.add(centre, [9, 0]), abs=0.1)
    other_way = np.array([0, 2, 1, 3], np.uint8)[layers.classes.data]
    assert changed(qtbot, widget, lambda: setattr(layers.classes, "data", other_way))["avr"] > 1
    assert np.array_equal(nf.analyze(layers.classes).classes, other_way)
    assert np.isnan(changed(qtbot, widget, lambda: setattr(layers.disc, "data", []))["crae"])
    assert "no disc" in widget.runner.outcome.text()


def test_edits_of_segments_layer_carry_over(vessels, dock, click, qtbot):
    click(widget := dock("Measure"))
    changed(qtbot, widget, lambda: setattr(vessels, "data", vessels.data * (np.arange(640) < 400)))
    assert np.array_equal(widget.layers.classes.data != 0, vessels.data)


def test_classes_are_scored_and_saved_in_their_colours(viewer, widget, dock, click, tmp_path):
    layer, true = widget.layers.classes, nf.phantom_eye()
    layer.save(str(tmp_path / "classes.png"), plugin="napari-fundus")
    colours = np.array([(0, 0, 0), (255, 0, 0), (0, 0, 255), (0, 255, 0)])
    assert np.array_equal(nf.read_image(tmp_path / "classes.png"), colours[layer.data])
    viewer.add_image(np.uint8(colours[true.classes]), name="graded")
    click(dock("Evaluate"))
    scores = viewer.layers[f"{layer.name} errors"].metadata["scores"]
    assert (
        scores.class_accuracy == nf.evaluate(widget.layers.eye, true, widget.layers.eye).class_accuracy > 0.9
    )


def test_a_mask_with_no_photograph_has_its_shape_measured(viewer, dock, click, truth):
    layer, widget = viewer.add_labels(truth.astype(np.uint8)), dock("Measure")
    click(widget)
    assert widget.found.summary == nf.measure(truth).summary
    assert len(viewer.layers[f"{layer.name} branch points"].data) == widget.found.summary["branch_points"]
    layer.data[250:350, 300:400] = 1
    widget.region.value = viewer.add_shapes([[300, 350], [40, 45]], shape_type="ellipse")
    click(widget)
    assert widget.found.summary["density"] == 1

import io

import numpy as np
import pandas as pd
import pytest
from dicoms import write_dicom

import napari_fundus as nf


def scores(viewer):
    return next(one for one in reversed(viewer.layers) if "scores" in one.metadata).metadata["scores"]


def test_evaluate(viewer, vessels, dock, click, result, truth, qapp):
    widget = dock("Evaluate")
    assert click(widget) == "Scored phantom vessels against phantom truth, over the field of view."
    assert scores(viewer) == nf.evaluate(result.mask, truth, result.fov)
    errors = viewer.layers["phantom vessels errors"]
    assert np.array_equal(errors.data, nf.error_map(result.mask, truth, result.fov))
    assert [errors.get_color(code)[:3].argmax() for code in (1, 2, 3)] == [1, 0, 2]
    assert "false positive" in str(errors.get_status(np.argwhere(errors.data == 2)[0]))
    assert np.array_equal(viewer.layers["phantom vessels truth overlay"].data, truth & result.fov)

    click(widget, widget.board.copy_button)
    assert pd.read_csv(io.StringIO(qapp.clipboard().text())).dice[0] == pytest.approx(scores(viewer).dice)
    zoom, places = viewer.scene.camera.zoom, set()
    for _ in range(3):
        click(widget, widget.board.next_button)
        places.add(viewer.scene.camera.center)
    assert len(places) == 3
    assert viewer.scene.camera.zoom > 3 * zoom


def test_evaluate_takes_image_layers_and_explains_bad_ones(
    viewer, image, vessels, dock, click, result, truth
):
    widget = dock("Evaluate")
    widget.whole_image.value = True
    viewer.add_image(np.repeat(truth[None, ..., None], 3, axis=3).astype(np.uint8) * 252 + 2, rgb=True)
    click(widget)
    assert scores(viewer) == nf.evaluate(result.mask, truth)
    viewer.add_image(truth[:600])
    assert "(640, 640) and the truth (600, 640)" in click(widget)
    widget.truth.value = image
    assert "looks like a photograph" in click(widget)


def test_measure_takes_its_unit_from_dicom_and_refuses_bottomhat(
    viewer, dock, click, tmp_path, photo, result
):
    write_dicom(tmp_path / "eye.dcm", photo, "RGB", spacing=(0.01, 0.01))
    viewer.open(tmp_path / "eye.dcm", plugin="napari-fundus")
    segment, widget = dock("Segment"), dock("Measure")
    click(segment)
    assert "µm" in click(widget)
    assert widget.found.summary == pytest.approx(
        dict(nf.analyze(photo, pixel_size_um=10).measures), nan_ok=True
    )
    segment.form.controls["method"].value = "bottomhat"
    click(segment)
    assert "fixed share" in click(widget)


def test_calibrate(viewer, small_phantoms, dock, click, tmp_path):
    widget = dock("Calibrate")
    for image, truth in small_phantoms[:2]:
        viewer.add_image(image)
        viewer.add_labels(truth.astype(np.uint8))
        click(widget, widget.add_button)
    assert "left out" in click(widget)
    expected = nf.calibrate(*zip(*small_phantoms[:2], strict=True))
    assert (widget.found.settings, widget.found.held_out) == (expected.settings, expected.held_out)
    widget.save(tmp_path / "s.json")
    click(widget, widget.use_button)
    assert dock("Segment").form.get() == nf.Settings.load(tmp_path / "s.json") == expected.settings


def test_calibrate_learns_from_a_layer_of_arteries_and_veins(viewer, small_phantoms, dock, click):
    image, _ = small_phantoms[0]
    eye = nf.analyze(image, threshold_shift=5)
    layer, widget = nf.show(eye, viewer), dock("Calibrate")
    assert widget.truth.value is layer
    click(widget)
    assert widget.found.settings == nf.calibrate([image], [eye.vessels], settings=eye.settings).settings


def test_compare(viewer, image, dock, click, tmp_path, qtbot):
    widget = dock("Compare optimisers")
    widget.runs.value = 3
    click(widget)
    assert np.array_equal(viewer.layers["phantom qio vessels"].data, nf.segment(image.data, "bottomhat").mask)
    qtbot.waitUntil(lambda: not widget.plot.pixmap().isNull(), timeout=30_000)
    dark, viewer.theme = widget.plot.pixmap().toImage(), "light"
    qtbot.waitUntil(lambda: widget.plot.pixmap().toImage() != dark, timeout=30_000)
    widget.runner.attempt(lambda: widget.export(tmp_path))
    qtbot.waitUntil(lambda: not widget.runner.busy, timeout=30_000)
    assert pd.read_csv(tmp_path / "runs.csv").dice.notna().sum() == 9


def test_choices_survive_a_new_name_and_never_mix_two_eyes(
    viewer, image, vessels, dock, click, photo, result
):
    widget, first_truth = dock("Evaluate"), viewer.layers["phantom truth"]
    viewer.add_image(photo[::-1], name="other")
    second = nf.show(nf.segment(photo[::-1]), viewer)
    second.name = "final"
    assert (widget.prediction.value, widget.truth.value) == (second, None)
    widget.prediction.value = vessels
    assert widget.truth.value is first_truth

"""Layers are read where they are placed, keep their values, and stay the user's."""

import io
import warnings
from pathlib import Path

import cv2
import numpy as np
import pytest
from dicoms import write_dicom
from PIL import Image

import napari_fundus as nf
from napari_fundus.vessels import pipeline


def scores(viewer):
    return next(one for one in reversed(viewer.layers) if "scores" in one.metadata).metadata["scores"]


def test_the_three_magicgui_functions_are_called_from_the_console(viewer, image, result, truth):
    from magicgui.widgets import FunctionGui

    from napari_fundus.plugin.widgets.evaluate import evaluate
    from napari_fundus.plugin.widgets.preprocess import preprocess
    from napari_fundus.plugin.widgets.segment import segment

    assert all(isinstance(factory(), FunctionGui) for factory in (preprocess, segment, evaluate))
    assert np.array_equal(preprocess()(image, radius=6).data, nf.enhance(image.data, "bottomhat", radius=6))
    assert np.array_equal(segment()(image, method="ridge").data, nf.segment(image.data, "ridge").mask)
    errors = evaluate()(segment()(image), viewer.layers["phantom truth"])
    assert errors.metadata["scores"] == nf.evaluate(result.mask, truth, result.fov)
    with pytest.raises(ValueError, match="radius cannot be 99"):
        segment()(image, radius=99)


def test_public_functions_take_layers(viewer, image, vessels, result, truth):
    assert np.array_equal(nf.segment(image).mask, result.mask)
    assert nf.measure(vessels).summary == nf.measure(result).summary
    image.scale, image.units = (0.02, 0.02), "mm"
    assert nf.measure(vessels).summary == pytest.approx(nf.measure(result, pixel_size_um=20).summary)
    true = viewer.layers["phantom truth"]
    assert nf.evaluate(vessels, true).auc == nf.evaluate(result, truth).auc
    assert nf.calibrate([image], [true]).before == nf.evaluate(result, truth, result).dice


def test_layers_are_compared_where_they_are_placed(viewer, image, vessels, dock, click, result, truth):
    widget, part = dock("Evaluate"), np.zeros_like(truth)
    part[100:500, 50:] = True
    viewer.add_labels(truth[100:500, 50:].astype(np.uint8), translate=(100, 50))
    click(widget)
    assert scores(viewer) == nf.evaluate(result.mask, truth, result.fov & part)

    image.scale, image.units = (20, 20), "um"
    finer = truth.repeat(2, 0).repeat(2, 1).astype(np.uint8)
    viewer.add_labels(finer, scale=(0.01, 0.01), translate=(-0.005, -0.005), units="mm")
    click(widget)
    assert scores(viewer) == nf.evaluate(result.mask, truth, result.fov)
    widget.truth.value.translate = (500, 0)
    assert "does not overlap" in click(widget)


def test_a_jpeg_truth_turned_into_labels(viewer, vessels, dock, click, result, truth):
    Image.fromarray(truth * np.uint8(255)).save(file := io.BytesIO(), "JPEG", quality=75)
    viewer.add_labels(np.array(Image.open(file)).astype(np.int64))
    widget = dock("Evaluate")
    widget.truth.value = viewer.layers[-1]
    click(widget)
    assert scores(viewer) == nf.evaluate(result.mask, truth, result.fov)


def test_a_truth_drawn_upright_and_the_saved_mask_line_up(viewer, dock, click, photo, truth, tmp_path):
    tags = Image.Exif()
    tags[274] = 6
    Image.fromarray(photo).save(tmp_path / "a.jpg", exif=tags, quality=98)
    viewer.open(tmp_path / "a.jpg", plugin="napari")
    click(dock("Segment"))
    viewer.layers[-1].save(str(tmp_path / "mask.png"), plugin="napari-fundus")
    assert Image.open(tmp_path / "mask.png").getexif()[274] == 6
    viewer.add_labels(np.rot90(truth, -1).astype(np.uint8))
    click(dock("Evaluate"))
    assert scores(viewer).dice > 0.85
    dock("Evaluate").prediction.value = viewer.open(tmp_path / "mask.png", plugin="napari")[0]
    dock("Evaluate").truth.value = viewer.layers["Labels"]
    assert click(dock("Evaluate")).startswith("Scored mask against")
    assert scores(viewer).dice > 0.85


def test_measure_follows_a_later_scale_and_forgets_a_closed_layer(viewer, image, vessels, dock, click, qtbot):
    widget = dock("Measure")
    click(widget)
    width = widget.found.summary["width"]
    image.scale, image.units = (20, 20), "um"
    qtbot.waitUntil(lambda: widget.found is not None and widget.found.summary["unit"] == "um", timeout=20_000)
    assert widget.found.summary["width"] == pytest.approx(20 * width)
    viewer.layers.remove(widget.layers.classes)
    assert (widget.found, widget.runner.outcome.text(), widget.table.isVisible()) == (None, "", False)


def test_a_shape_counts_on_its_own_slice_only(viewer, dock, click, small_phantoms):
    viewer.add_image(np.stack([image for image, _ in small_phantoms]))
    boxes = [
        [[at, top, 40], [at, top, 280], [at, top + 100, 280], [at, top + 100, 40]]
        for at, top in [(0, 50), (1, 170)]
    ]
    widget = dock("Segment")
    widget.fov.value = viewer.add_shapes(np.array(boxes), shape_type="rectangle")
    click(widget)
    masks = viewer.layers[-1].data
    assert [(mask[:160].any(), mask[160:].any()) for mask in masks] == [
        (True, False),
        (False, True),
        (True, True),
    ]


def test_a_renamed_layer_is_the_users(viewer, image, vessels, dock, click, result):
    vessels.name, widget = "mine", dock("Segment")
    widget.form.controls["threshold_shift"].value = 50
    click(widget)
    assert np.array_equal(vessels.data, result.mask)
    assert [layer.name for layer in viewer.layers[2:]] == ["mine", "phantom vessels"]


@pytest.mark.parametrize("labels", [(1, 2, 3), (5, 200, 1), (1, 300, 2)])
def test_the_writer_keeps_labels(viewer, truth, tmp_path, labels):
    values = truth * np.resize(labels, 8).repeat(80)
    viewer.add_labels(values).save(str(tmp_path / "a.png"), plugin="napari-fundus")
    assert np.array_equal(np.array(Image.open(tmp_path / "a.png")), values)
    assert np.array_equal(nf.read_mask(tmp_path / "a.png"), truth)


@pytest.mark.parametrize("plugin", ["napari", "napari-fundus"])
@pytest.mark.parametrize("grey", [False, True])
def test_either_reader_gives_widgets_a_dicoms_pixels_and_spacing(
    viewer, dock, click, photo, tmp_path, plugin, grey
):
    pixels = np.ascontiguousarray(photo[..., 1]) if grey else photo
    write_dicom(tmp_path / "a.dcm", pixels, "MONOCHROME2" if grey else "RGB", spacing=(0.02, 0.02))
    viewer.open(tmp_path / "a.dcm", plugin=plugin)
    click(dock("Segment"))
    click(widget := dock("Measure"))
    assert widget.found.summary == pytest.approx(
        dict(nf.analyze(pixels, pixel_size_um=20).measures), nan_ok=True
    )


def test_a_folder_on_the_canvas_is_a_stack_or_explains_itself(viewer, visit, dock, click, small_phantoms):
    widget = dock("Segment")
    viewer.open(visit, plugin="napari")
    click(widget)
    assert np.array_equal(viewer.layers[-1].data[2], nf.segment(small_phantoms[2][0]).mask)
    viewer.layers.clear()
    cv2.imwrite("visit/9.png", small_phantoms[0][0][:300])
    viewer.open(visit, plugin="napari")
    assert "give the folder to Batch" in click(widget)


def test_a_folder_dropped_on_a_path_box_replaces_its_text(viewer, visit, dock, qapp):
    from qtpy.QtCore import QMimeData, QPointF, Qt, QUrl
    from qtpy.QtGui import QDragEnterEvent, QDropEvent

    box, folder, dragged = dock("Batch").photographs, Path("my visit é").absolute(), QMimeData()
    box.value = visit
    dragged.setUrls([QUrl.fromLocalFile(str(folder))])
    rest = Qt.DropAction.CopyAction, dragged, Qt.MouseButton.LeftButton, Qt.KeyboardModifier.NoModifier
    for event in (QDragEnterEvent(QPointF(5, 5).toPoint(), *rest), QDropEvent(QPointF(5, 5), *rest)):
        qapp.sendEvent(box.line_edit.native, event)
    assert box.path == folder
    box.line_edit.value = f"{visit.absolute().as_uri()}\n"
    assert box.path == visit.absolute()


@pytest.mark.filterwarnings("default")
def test_a_warning_in_the_work_freezes_nothing(viewer, image, dock, click, monkeypatch):
    original = pipeline.segment
    monkeypatch.setattr(
        pipeline, "segment", lambda *a, **k: warnings.warn("odd", stacklevel=1) or original(*a, **k)
    )
    assert "Confidence" in click(dock("Segment"))

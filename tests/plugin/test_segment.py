import threading

import dask.array as da
import imagecodecs
import numpy as np
import pytest
from dicoms import write_dicom
from PIL import Image

import napari_fundus as nf
from napari_fundus.optimizers import OPTIMIZERS
from napari_fundus.vessels import pipeline


def test_every_widget_has_tooltips_fits_the_screen_and_names_a_missing_layer(viewer, dock, click):
    from npe2 import PluginManager
    from qtpy.QtWidgets import QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider

    names = [
        widget.display_name
        for widget in PluginManager.instance().get_manifest("napari-fundus").contributions.widgets
    ]
    assert len(names) == 9
    for widget in map(dock, names):
        for control in widget.native.findChildren(
            (QAbstractButton, QAbstractSpinBox, QComboBox, QLineEdit, QSlider)
        ):
            inherited = control
            while not inherited.toolTip() and inherited is not widget.native:
                inherited = inherited.parentWidget()
            assert inherited.toolTip() or control.isHidden() or not control.isVisibleTo(widget.native), (
                control
            )
        assert click(widget).startswith(("No layer is chosen", "No folder is given"))
        assert widget.native.minimumSizeHint().height() < 500


def test_segment_places_its_layer_and_gives_the_functions_mask(viewer, dock, click, photo, result):
    source = viewer.add_image(
        photo, name="eye", scale=(2, 3), translate=(5, 7), rotate=20, affine=np.diag([1, -1, 1])
    )
    assert f"MSE {result.clustering.mse:.2f}" in click(dock("Segment"))
    layer = viewer.layers["eye vessels"]
    assert np.array_equal(layer.data, result.mask)
    assert np.allclose(layer.data_to_world((10, 20)), source.data_to_world((10, 20)))


def test_running_again_updates_our_layer_but_never_a_painted_one(viewer, image, dock, click):
    widget = dock("Segment")
    click(widget)
    first = viewer.layers[-1]
    first.paint((320, 420), 1)
    first.undo()
    widget.form.controls["method"].value = "ridge"
    click(widget)
    assert viewer.layers[-1] is first
    first.redo()  # An old stroke must not land on the new mask.
    assert np.array_equal(first.data, nf.segment(image.data, "ridge").mask)

    first.paint((320, 420), 1)
    painted = first.data.copy()
    click(widget)
    click(widget)
    assert len(viewer.layers) == 4
    assert np.array_equal(first.data, painted)


def test_the_slider_shifts_the_threshold_live(viewer, vessels, dock, result):
    dock("Segment").form.controls["threshold_shift"].value = -70
    assert np.array_equal(vessels.data, result.shifted(-70).mask)
    assert vessels.metadata["settings"]["threshold_shift"] == -70


def test_preprocess_then_cluster_in_a_painted_field(viewer, image, dock, click):
    segment = dock("Segment")
    click(dock("Preprocess"))
    roles = ["band", "bottom-hat", "corrected", "field of view"]
    assert [layer.name for layer in viewer.layers[2:]] == [f"phantom {role}" for role in roles]
    segment.image.value = viewer.layers["phantom corrected"]
    click(segment)
    vessels = viewer.layers["phantom vessels"]
    assert vessels.metadata["settings"]["method"] == "bottomhat"
    assert np.array_equal(vessels.data, nf.segment(image.data, "bottomhat").mask)
    viewer.layers["phantom field of view"].data[:320] = 0
    click(segment)
    assert (vessels.data[:320].any(), vessels.data[320:].any()) == (False, True)


def test_a_settings_file_is_used_to_the_digit(viewer, image, dock, click, tmp_path):
    widget, settings = dock("Segment"), nf.Settings(method="bottomhat", radius=6.123456, field_diameter=555)
    settings.save(tmp_path / "s.json")
    widget.form.file.value = tmp_path / "s.json"
    click(widget)
    assert viewer.layers[-1].metadata["result"].settings == settings
    widget.form.file.value = tmp_path / "gone.json"
    assert "Cannot read settings" in click(widget)


def test_stacks_multiscale_and_lazy_layers(viewer, dock, click, photo, result):
    widget = dock("Segment")
    viewer.add_image([da.from_array(photo), da.from_array(photo[::2, ::2])], multiscale=True)
    click(widget)
    assert np.array_equal(viewer.layers[-1].data, result.mask)
    viewer.add_image(da.from_array(np.stack([photo, photo[::-1]])))
    click(widget)
    assert np.array_equal(viewer.layers[-1].data, [result.mask, nf.segment(photo[::-1]).mask])


def test_files_that_napari_misreads_or_cannot_open(viewer, dock, click, tmp_path, photo):
    turned = Image.Exif()
    turned[0x0112] = 6
    Image.fromarray(photo[:500]).save(tmp_path / "turned.jpg", exif=turned)
    Image.fromarray(photo).convert("CMYK").save(tmp_path / "cmyk.jpg")
    Image.fromarray(photo).quantize().save(tmp_path / "palette.tif")
    (tmp_path / "deep.png").write_bytes(imagecodecs.png_encode(photo.astype(np.uint16) * 16))
    write_dicom(tmp_path / "eye.DCM", photo, "RGB")
    widget = dock("Segment")
    for path in sorted(tmp_path.iterdir()):
        viewer.layers.clear()
        (layer,) = viewer.open(path, plugin="napari-fundus" if path.suffix == ".DCM" else "napari")
        click(widget)
        assert viewer.layers[-1].data.shape == layer.data.shape[:2]
        assert np.array_equal(viewer.layers[-1].data, nf.segment(nf.read_image(path)).mask), path.name


def test_the_writer(vessels, result, tmp_path):
    vessels.save(str(tmp_path / "mask.png"), plugin="napari-fundus")
    assert np.array_equal(np.array(Image.open(tmp_path / "mask.png")), result.mask * 255)


def test_show_adds_the_photograph_only_if_it_is_missing(viewer, result):
    assert nf.show(result) is nf.show(result)
    assert [layer.name for layer in viewer.layers] == ["photograph", "photograph vessels"]


def test_cancel_stops_an_optimiser_in_mid_run(viewer, image, dock, monkeypatch, qtbot):
    started = threading.Event()

    def endless(objective, bounds, population, cycles, rng):
        while True:
            started.set()
            yield [0, 1], objective([0, 1])

    monkeypatch.setitem(OPTIMIZERS, "qio", endless)
    widget = dock("Segment")
    widget.call_button.native.click()
    qtbot.waitUntil(started.is_set, timeout=30_000)
    widget.runner.cancel_button.native.click()
    qtbot.waitUntil(lambda: not widget.runner.busy, timeout=30_000)
    assert widget.runner.outcome.text() == "Cancelled."


class TestMidway:
    @pytest.fixture
    def running(self, viewer, image, dock, monkeypatch, qtbot):
        """A Segment widget whose work is held up, and the function that lets it end."""
        go = threading.Event()
        original = pipeline.segment
        monkeypatch.setattr(pipeline, "segment", lambda *a, **k: go.wait(30) and original(*a, **k))
        widget = dock("Segment")
        widget.call_button.native.click()

        def finish():
            qtbot.wait(30)
            go.set()
            qtbot.waitUntil(lambda: not widget.runner.busy, timeout=30_000)
            return [layer.name for layer in viewer.layers]

        return widget, finish

    def test_run_twice_and_rename(self, running, image):
        running[0].call_button.clicked.emit()
        image.name = "renamed"
        assert running[1]() == ["renamed", "phantom truth", "renamed vessels"]

    def test_move_the_slider(self, running, viewer, result):
        running[0].form.controls["threshold_shift"].value = 40
        running[1]()
        assert np.array_equal(viewer.layers[-1].data, result.shifted(40).mask)

    def test_cancel(self, running):
        running[0].runner.cancel_button.native.click()
        assert len(running[1]()) == 2
        assert running[0].call_button.enabled

    def test_delete_the_layer(self, running, viewer, image):
        viewer.layers.remove(image)
        assert running[1]() == ["phantom truth"]
        assert "deleted" in running[0].runner.outcome.text()

    def test_close_the_widget(self, running, viewer):
        viewer.window.remove_dock_widget(running[0].native)
        assert len(running[1]()) == 2

    def test_close_the_viewer(self, running, viewer):
        viewer.close()
        assert running[1]() == []

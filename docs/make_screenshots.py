"""Remake the manual's screenshots from the two samples, in a real window: `python docs/make_screenshots.py`."""

import contextlib
import os
import tempfile
import time
from pathlib import Path

import cv2
import napari
from PIL import Image
from qtpy.QtWidgets import QApplication

import napari_fundus as nf

IMAGES = Path(__file__).resolve().with_name("images")


def settle(widget, seconds=0.8):
    """Let the widget's work end, and the window be drawn."""
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        was_busy = widget.runner.busy
        QApplication.processEvents()
        time.sleep(0.005)
        end = time.monotonic() + seconds if was_busy else end


def run(widget):
    widget.call_button.native.click()


def shoot(viewer, name, act=run, word=0):
    dock, widget = viewer.window.add_plugin_dock_widget("napari-fundus", name)
    settle(widget, 0.2)
    viewer.fit_to_view()
    act(widget)
    settle(widget, 2)
    picture = Image.fromarray(viewer.window.screenshot(flash=False)).convert("RGB")
    picture.save(IMAGES / f"{name.split()[word].lower()}.webp", quality=85)
    print(name, picture.size, widget.runner.outcome.text())
    viewer.window.remove_dock_widget(dock)


def review_a_cohort(widget):
    Path("visit").mkdir()
    for seed in range(6):
        image, _ = nf.phantom(seed)
        Image.fromarray(cv2.GaussianBlur(image, (0, 0), 0.3 + seed / 4)).save(f"visit/eye-{seed}.png")
    for chooser, folder in [(widget.photographs, "visit"), (widget.out, "results")]:
        chooser.line_edit.value = folder
    widget.measure.value, widget.grader.value = True, "grader 1"
    run(widget)
    for step in (lambda: widget.open_row(0), lambda: widget.judge("accepted")):
        settle(widget)
        widget.runner.attempt(step)


def second_visit():
    """Return the sample as another camera might have taken it: turned, smaller and darker."""
    image = nf.retina()
    turn = cv2.getRotationMatrix2D((600, 650), 8, 0.85)
    return cv2.convertScaleAbs(cv2.warpAffine(image, turn, (1300, 1300)), alpha=0.85)


def main():
    os.environ["NAPARI_CONFIG"] = ""  # Default preferences.
    viewer = napari.Viewer()
    viewer.window.resize(1366, 768)
    viewer.open_sample("napari-fundus", "retina")
    shoot(viewer, "Segment")
    shoot(viewer, "Correct", lambda widget: setattr(widget.tool, "value", "trace"))
    shoot(viewer, "Measure")
    viewer.layers.clear()
    viewer.open_sample("napari-fundus", "retina")
    shoot(viewer, "Preprocess")
    viewer.layers.clear()
    viewer.open_sample("napari-fundus", "retina")
    viewer.add_image(second_visit(), name="a year later")
    shoot(viewer, "Compare visits", word=1)
    viewer.layers.clear()

    photograph, _ = viewer.open_sample("napari-fundus", "phantom")
    nf.show(nf.segment(photograph.data, "bottomhat"))
    shoot(viewer, "Evaluate")
    for layer in viewer.layers[3:]:
        viewer.layers.remove(layer)
    shoot(
        viewer,
        "Calibrate",
        lambda widget: (widget.form.set(nf.Settings(method="bottomhat")), run(widget)),
    )
    shoot(viewer, "Compare optimisers")
    viewer.layers.clear()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        shoot(viewer, "Batch", review_a_cohort)
    viewer.close()


if __name__ == "__main__":
    main()

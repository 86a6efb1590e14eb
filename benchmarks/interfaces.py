"""Each feature through each interface, on inputs that nothing was tuned to. The widgets need a display."""

import contextlib
import os
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import tifffile
from timing import COMMAND, ms, once, process, warm

import napari_fundus as nf

os.environ["NAPARI_CONFIG"] = ""  # Leave the developer's own preferences alone.
INPUTS = {
    "300 px, grey": lambda retina: cv2.resize(retina[..., 1], (300, 300), interpolation=cv2.INTER_AREA),
    "1,411 px, RGB": lambda retina: retina,
    "4,800 px, 16-bit RGB": lambda retina: cv2.resize(retina.astype(np.uint16) * 257, (4800, 4800)),
}
OUTS = (f"out-{number}" for number in count())
# Each widget's function of (image, mask, truth), and its command.
FEATURES = {
    "Segment": (lambda image, mask, truth: nf.segment(image), "segment in"),
    "Preprocess": (lambda image, mask, truth: nf.preprocess(image, method="bottomhat").stages(), None),
    "Evaluate": (lambda image, mask, truth: nf.evaluate(mask, truth), None),
    "Measure": (lambda image, mask, truth: nf.analyze(image).measures, "segment in --measure"),
    "Compare visits": (lambda image, mask, truth: nf.align(image, _later(image)).changes, None),
    "Calibrate": (lambda image, mask, truth: nf.calibrate(image, truth), "calibrate in --truth truth"),
    "Compare optimisers": (
        lambda image, mask, truth: nf.compare_optimizers(image, truth),
        "compare in --truth truth --no-report",
    ),
}


def _later(image):
    return image[len(image) // 20 :]


def _time_widget(viewer, name):
    """Return the seconds from the first click to its result."""
    from qtpy.QtTest import QTest

    dock, widget = viewer.window.add_plugin_dock_widget("napari-fundus", name)
    QTest.qWait(500)
    start = time.perf_counter()
    widget.call_button.native.click()
    while widget.runner.busy:
        QTest.qWait(1)
    seconds = time.perf_counter() - start
    QTest.qWait(500)  # Software OpenGL can crash after layers are removed that were never drawn.
    viewer.window.remove_dock_widget(dock)
    return seconds


def _times(image):
    """Yield each feature's times on one image, as text."""
    import napari

    mask, truth = nf.segment(image).mask, nf.segment(image, "ridge").mask
    Path("in").mkdir()
    tifffile.imwrite("in/eye.tif", image)
    nf.write_mask("truth/eye.png", truth)
    viewer = napari.Viewer()
    viewer.add_image(image)
    viewer.add_labels(truth.view(np.uint8), visible=False)
    for name, (function, command) in FEATURES.items():
        if name == "Compare visits":
            viewer.add_image(_later(image))
        times = [warm(partial(function, image, mask, truth)), _time_widget(viewer, name)]
        times += [process(*COMMAND, *command.split(), "--out", next(OUTS))[0]] if command else []
        del viewer.layers[3:]
        yield ", ".join(map(ms, times))
    viewer.close()


def interfaces(split):
    yield "Function, widget, command", *INPUTS
    columns = []
    for make in INPUTS.values():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            columns.append(list(_times(make(nf.retina()))))
    yield from zip(FEATURES, *columns, strict=True)


def desk(split):
    """Accept one eye after another in Batch, with a pause at each. The photographs have 3 megapixels."""
    import napari
    from qtpy.QtTest import QTest

    def wait(seconds=0.0):
        end = time.perf_counter() + seconds
        while widget.runner.busy or time.perf_counter() < end:
            QTest.qWait(1)
        viewer.window._qt_viewer.canvas.native.repaint()

    yield "From a key to the next eye", "Median", "Slowest"
    for is_measured in (False, True):
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            Path("in").mkdir()
            for number in range(9):
                cv2.imwrite(f"in/{number}.jpg", cv2.resize(nf.phantom(number)[0][..., ::-1], (1732, 1732)))
            nf.segment_files("in", "out", measure=is_measured)
            viewer, times = napari.Viewer(), []
            _, widget = viewer.window.add_plugin_dock_widget("napari-fundus", "Batch")
            widget.out.value = "out"
            widget.review_button.native.click()
            for key in "naaaaaaaa":
                wait(1.5)
                times.append(once(lambda key=key: (QTest.keyClick(widget.table, key), wait())))  # noqa: B023
            assert widget.runner.outcome.text().startswith("9 of 9")
            viewer.close()
        yield "Measured" if is_measured else "Masks alone", ms(np.median(times[1:])), ms(max(times[1:]))


BENCHMARKS = interfaces, desk

"""Each feature through each interface, on inputs that nothing was tuned to. The widgets need a display."""

import contextlib
import os
import sys
import tempfile
import time
from functools import partial
from itertools import count
from pathlib import Path

import cv2
import numpy as np
import psutil
import tifffile
from skimage.morphology import skeletonize
from speed import bare_bottom_hat, sato_and_otsu
from timing import COMMAND, ms, once, process

import napari_fundus as nf

os.environ["NAPARI_CONFIG"] = ""  # Leave the developer's own preferences alone.
INPUTS = {
    "300 px, grey": lambda retina: cv2.resize(retina[..., 1], (300, 300), interpolation=cv2.INTER_AREA),
    "1,411 px, RGB": lambda retina: retina,
    "4,800 px, 16-bit RGB": lambda retina: cv2.resize(retina.astype(np.uint16) * 257, (4800, 4800)),
}
OUTS = (f"out-{number}" for number in count())
# Each feature's function of (image, mask, truth), its widget, its command, and its peer or floor.
FEATURES = {
    "segment": (
        lambda i, m, t: nf.segment(i),
        "Segment",
        "segment in",
        ("`sato`", lambda g, t: sato_and_otsu(g)),
    ),
    "preprocess": (
        lambda i, m, t: nf.preprocess(i, method="bottomhat").stages(),
        "Preprocess",
        None,
        ("bare black-hat", lambda g, t: bare_bottom_hat(g)),
    ),
    "evaluate": (
        lambda i, m, t: nf.evaluate(m, t),
        "Evaluate",
        None,
        ("two `skeletonize`", lambda g, t: [skeletonize(t) for _ in "ab"]),
    ),
    "analyze": (
        lambda i, m, t: nf.analyze(i).measures,
        "Measure",
        "segment in --measure",
        ("`skeletonize`", lambda g, t: skeletonize(t)),
    ),
    "calibrate": (lambda i, m, t: nf.calibrate(i, t), "Calibrate", "calibrate in --truth truth", None),
    "compare": (
        lambda i, m, t: nf.compare_optimizers(i, t),
        "Compare optimisers",
        "compare in --truth truth --no-report",
        None,
    ),
    "batch": (lambda i, m, t: nf.segment_files("in", next(OUTS)), "Batch", None, None),
}


def _time_function(feature):
    """Run in a fresh process: print the cold time and the warm one."""
    call = partial(FEATURES[feature][0], *np.load("arrays.npz").values())
    Path("times").write_text(f"{once(call)} {once(call)}")


def _time_widget(viewer, name):
    """Return the seconds to open, from click to result (cold, then warm), and the warm run's longest stall."""
    from qtpy.QtWidgets import QApplication

    def let_it_draw():
        for _ in range(50):
            QApplication.processEvents()
            time.sleep(0.01)

    start = time.perf_counter()
    dock, widget = viewer.window.add_plugin_dock_widget("napari-fundus", name)
    times = [time.perf_counter() - start]
    for _ in range(2):
        if name == "Batch":
            widget.photographs.value, widget.out.value = "in", next(OUTS)
        let_it_draw()
        start = time.perf_counter()
        stall = once(widget.call_button.native.click)
        while widget.runner.busy:
            time.sleep(0.001)
            stall = max(stall, once(QApplication.processEvents))
        times.append(time.perf_counter() - start)
    let_it_draw()  # Software OpenGL can crash after layers are removed that were never drawn.
    viewer.window.remove_dock_widget(dock)
    return *times, stall


def interfaces(split):
    import napari

    yield (
        "Input",
        "Feature",
        "Peer or floor",
        "Function: cold, warm, MB",
        "Command: cold, warm, MB",
        "Widget: open, cold, warm, stall, MB",
    )
    for title, make in INPUTS.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            image = make(nf.retina())
            mask, truth = nf.segment(image).mask, nf.segment(image, "ridge").mask
            green = np.ascontiguousarray(image[..., 1] if image.ndim == 3 else image)
            np.savez("arrays.npz", image, mask, truth)
            Path("in").mkdir()
            tifffile.imwrite("in/eye.tif", image)
            nf.write_mask("truth/eye.png", truth)
            viewer = napari.Viewer()
            viewer.add_image(image)
            viewer.add_labels(truth.view(np.uint8), visible=False)
            for feature, (_, widget, command, peer) in FEATURES.items():
                beside = f"{peer[0]} {ms(once(partial(peer[1], green, truth)))}" if peer else ""
                _, peak = process(COMMAND[0], __file__, feature)
                function = [*(ms(float(one)) for one in Path("times").read_text().split()), f"{peak:.0f}"]
                runs = [
                    process(*COMMAND, *command.split(), "--out", next(OUTS))
                    for _ in range(2 if command else 0)
                ]
                commands = [*(ms(seconds) for seconds, _ in runs), *(f"{peak:.0f}" for _, peak in runs[1:])]
                widgets = [
                    *map(ms, _time_widget(viewer, widget)),
                    f"{psutil.Process().memory_info().rss / 1e6:.0f}",
                ]
                del viewer.layers[3:]
                yield title, feature, beside, *(", ".join(cells) for cells in (function, commands, widgets))
            viewer.close()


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

if __name__ == "__main__":
    _time_function(sys.argv[1])

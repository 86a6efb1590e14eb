"""Each core function beside its peer, in one run. MEALPY_PYTHON names a Python with mealpy and scikit-image."""

import os
import shutil
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from datasets import cases, loaded
from skimage.filters import sato, threshold_otsu
from skimage.morphology import skeletonize
from timing import COMMAND, ms, process, warm

import napari_fundus as nf
from napari_fundus.optimizers import OPTIMIZERS
from napari_fundus.vessels.clustering import Histogram, to_levels

DISC = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (17, 17))


def bare_bottom_hat(green):
    return cv2.threshold(cv2.morphologyEx(green, cv2.MORPH_BLACKHAT, DISC), 0, 255, cv2.THRESH_OTSU)


def sato_and_otsu(green):
    ridges = sato(green, sigmas=range(1, 6))
    return ridges > threshold_otsu(ridges)


def peers(split):
    yield "Task", "Ours", "Beside", "Its time", "Its time / ours"

    def row(task, ours, peer="", theirs=None):
        seconds = warm(ours)
        return task, ms(seconds), peer, *((ms(theirs), f"{theirs / seconds:.3g}") if theirs else ("", ""))

    for name in ("DRIVE", "HRF"):
        image, truth, fov = cases(name, split)[0].load()
        green, result = image[..., 1].copy(), nf.segment(image)
        if name == "DRIVE":
            bottomhat = partial(nf.segment, image, "bottomhat")
            yield row(
                "DRIVE, `bottomhat`",
                bottomhat,
                "bare OpenCV black-hat, Otsu",
                warm(partial(bare_bottom_hat, green)),
            )
            yield from _beside_mealpy(row, bottomhat, green)
        theirs = warm(partial(sato_and_otsu, green))
        for method in ("network", "ridge"):
            yield row(f"{name}, `{method}`", partial(nf.segment, image, method), "`sato`, Otsu", theirs)
        yield row(f"{name}, `analyze` with its measures", lambda image=image: nf.analyze(image).measures)
        skeleton = warm(partial(skeletonize, truth))
        yield row(
            f"{name}, `evaluate`",
            partial(nf.evaluate, result.mask, truth, fov),
            "two `skeletonize`",
            2 * skeleton,
        )
        yield row(f"{name}, `measure`", partial(nf.measure, truth, fov), "one `skeletonize`", skeleton)
        yield row(f"{name}, threshold shift", partial(result.shifted, -20))
        ends = np.array(truth.shape) * [[0.2], [0.8]]
        yield row(f"{name}, trace across the field", partial(nf.trace, result, *ends))


def _beside_mealpy(row, bottomhat, green):
    result = bottomhat()
    histogram, times = Histogram.of(to_levels(result.enhanced), result.fov, 2), (None, None)
    if python := os.environ.get("MEALPY_PYTHON"):
        with tempfile.TemporaryDirectory() as folder:
            np.savez(given := Path(folder, "given.npz"), green=green, counts=histogram.counts)
            times = [
                *map(
                    float,
                    subprocess.check_output(
                        [python, Path(__file__).with_name("mealpy_peer.py"), given],
                        env=os.environ | {"TQDM_DISABLE": "1"},  # Its progress bar is no part of its work.
                    ).split(),
                )
            ]
    yield row("DRIVE, `bottomhat`", bottomhat, "`black_tophat`, mealpy's SCA on the pixels", times[0])
    for name, optimizer in OPTIMIZERS.items():
        run = partial(optimizer, histogram.mse, histogram.bounds, 10, 100, np.random.default_rng(0))
        yield row(
            f"100 cycles of {name.upper()}",
            lambda run=run: list(run()),
            "mealpy's SCA on the histogram",
            times[1],
        )


def processes(split):
    yield "Whole process", "Time", "Peak MB", "Output MB"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cv2.imwrite(str(folder / "24mp.jpg"), cv2.resize(loaded("HRF", split)[0][0][..., ::-1], (6000, 4000)))
        drive, stare = (cases(name, "test") for name in ("DRIVE", "STARE"))
        for case in drive + stare:
            for part, path in [("images", case.image), ("truth", case.truth)]:
                (folder / part).mkdir(exist_ok=True)
                shutil.copyfile(path, folder / part / path.name)
        study = ["compare", folder / "images", "--truth", folder / "truth", "--field-diameter", 540]
        commands = {
            "`segment`, one DRIVE file": ["segment", drive[0].image],
            "`segment --measure`, one DRIVE file": ["segment", drive[0].image, "--measure"],
            "`segment`, 24 megapixels": ["segment", folder / "24mp.jpg"],
            "`segment --measure`, 24 megapixels": ["segment", folder / "24mp.jpg", "--measure"],
            "`compare`, 40 images, tables only": [*study, "--no-report"],
            "`compare`, 40 images, with the report": study,
        }
        yield "`import napari_fundus`", ms(process(sys.executable, "-c", "import napari_fundus")[0]), "", ""
        for number, (title, command) in enumerate(commands.items()):
            seconds, peak = process(*COMMAND, *command, "--out", out := folder / str(number))
            yield (
                title,
                ms(seconds),
                f"{peak:.0f}",
                f"{sum(path.stat().st_size for path in out.rglob('*')) / 1e6:.1f}",
            )


BENCHMARKS = peers, processes

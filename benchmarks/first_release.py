"""The same jobs in this checkout and in release 0.1.0, call and call about."""

import importlib
import shutil
import statistics
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from datasets import cases
from timing import ms, once

import napari_fundus as nf

RELEASE = "974114c"


def released(folder):
    """Import release 0.1.0 under another name."""
    command = ["git", "archive", "--format=zip", f"{RELEASE}:src/napari_fundus", "-o", f"{folder}/it.zip"]
    subprocess.run(command, cwd=Path(__file__).resolve().parents[1], check=True)
    shutil.unpack_archive(f"{folder}/it.zip", f"{folder}/first_fundus")
    sys.path.append(folder)
    return importlib.import_module("first_fundus")


def _row(title, ours, theirs, rounds):
    """Time the two in turn, so that whatever else slows the machine slows both."""
    times = [(once(ours), once(theirs)) for _ in range(rounds)]
    now, then = map(statistics.median, zip(*times, strict=True))
    return title, ms(now), ms(then), f"{now / then:.2f}"


def first_release(split):
    yield "Job", "Now", "0.1.0", "Now / 0.1.0"
    with tempfile.TemporaryDirectory() as folder:
        old = released(folder)
        for name in ("DRIVE", "HRF"):
            image = nf.read_image(cases(name, split)[0].image)
            for method in ("network", "bottomhat"):
                calls = (partial(one.segment, image, method) for one in (nf, old))
                yield _row(f"`segment`, {name}, `{method}`", *calls, 41)
            title = f"`analyze` with its measures, {name}, beside 0.1.0's `segment`"
            yield _row(title, lambda image=image: nf.analyze(image).measures, partial(old.segment, image), 21)

        image = cv2.resize(nf.retina().astype(np.uint16) * 257, (4800, 4800))
        calls = (partial(one.compare_optimizers, [image], [nf.segment(image).mask]) for one in (nf, old))
        yield _row("`compare_optimizers`, 4,800 pixels, with a truth", *calls, 3)
        images, truths, _ = zip(*(case.load() for case in cases("HRF", "tune")[:3]), strict=True)
        for method in ("network", "ridge", "bottomhat"):
            calls = (partial(one.calibrate, images, truths, method=method) for one in (nf, old))
            yield _row(f"`calibrate`, three HRF images, `{method}`", *calls, 1)


BENCHMARKS = (first_release,)

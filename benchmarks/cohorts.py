"""Whole cohorts: rate, growth, reruns and kills."""

import contextlib
import random
import shutil
import subprocess
import tempfile
import time
from functools import cache
from pathlib import Path

import psutil
from datasets import cases
from timing import COMMAND, ms, once, process

import napari_fundus as nf
from napari_fundus.core.workers import run_all


@contextlib.contextmanager
def _cohort(count, split):
    """Work in a folder whose `images` and `truth` hold DRIVE's files, over and over."""
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        drive = cases("DRIVE", split)
        for part, paths in [
            ("images", [case.image for case in drive]),
            ("truth", [case.truth for case in drive]),
        ]:
            Path(part).mkdir()
            names = [Path(part, f"{number}{paths[0].suffix}") for number in range(count)]
            for number, name in enumerate(names):
                if number < len(paths):
                    shutil.copyfile(paths[number], name)
                else:
                    name.hardlink_to(names[number % len(paths)])
        yield


_in_memory = cache(nf.read_image)


def _analyze_from_memory(path):
    _ = nf.analyze(_in_memory(path)).measures


def _rate(count, split, *options, rerun=False):
    with _cohort(count, split):
        for title in ("files", "files, run again")[: 1 + rerun]:
            seconds, peak = process(*COMMAND, "segment", "images", "--out", "out", *options)
            yield f"{count:,} {title}, `{' '.join(options)}`", ms(seconds), ms(seconds / count), f"{peak:.0f}"


def cohort(split):
    yield "DRIVE-size inputs", "Time", "Each", "Peak MB"
    paths = [case.image for case in cases("DRIVE", split)] * 50
    seconds = once(lambda: list(run_all(_analyze_from_memory, paths)))
    yield "1,000 arrays in the workers' memory, analysed and measured", ms(seconds), ms(seconds / 1000), ""
    yield from _rate(1000, split, "--measure", rerun=True)


def growth(split):
    yield "DRIVE-size inputs", "Time", "Each", "Peak MB"
    for count in (300, 10_000):
        yield from _rate(count, split, "--measure")
    for count in (1000, 10_000):  # Any growing overhead shows most beside the fastest method.
        yield from _rate(count, split, "--method", "bottomhat")


def kills(split):
    yield "Kills in mid-run", "Files", "Masks and table as an unbroken run's"
    command, rng, killed = [*COMMAND, "segment", "images", "--truth", "truth", "--out"], random.Random(0), 0
    with _cohort(400, split):
        process(*command, "unbroken")
        for _ in range(20):
            running = psutil.Popen([*command, "out"], stdout=subprocess.DEVNULL)
            time.sleep(rng.uniform(0.2, 1.6))
            killed += running.poll() is None
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [running, *running.children(recursive=True)]:
                    member.kill()
            running.wait()
        process(*command, "out")
        files = [
            [path.read_bytes() for path in [*sorted(Path(out).glob("masks/*/*")), Path(out, "results.csv")]]
            for out in ("out", "unbroken")
        ]
        yield killed, 400, "yes" if files[0] == files[1] else "NO"


BENCHMARKS = cohort, growth, kills

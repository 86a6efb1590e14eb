"""Real processes, really killed."""

import contextlib
import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import psutil
import pytest
from distributed import Client

import napari_fundus as nf
from napari_fundus.core.workers import run_all


@pytest.fixture
def cohort(visit):
    for copy in range(3, 45):
        shutil.copy(visit / f"{copy % 3}.png", visit / f"{copy}.png")
        shutil.copy(f"truth/{copy % 3}.png", f"truth/{copy}.png")
    nf.segment_files(visit, "unbroken", truth="truth", workers=1)


def masks(out):
    return {path.name: path.read_bytes() for path in Path(out, "masks").rglob("*.png")}


def assert_as_unbroken():
    assert len(masks("out")) == 45
    assert masks("out") == masks("unbroken")
    pd.testing.assert_frame_equal(pd.read_csv("out/results.csv"), pd.read_csv("unbroken/results.csv"))


def until(condition):
    end = time.monotonic() + 90
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.01)


def kill(process):
    if process.poll() is None:
        for member in [parent := psutil.Process(process.pid), *parent.children(recursive=True)]:
            with contextlib.suppress(psutil.NoSuchProcess):
                member.kill()
    process.wait()


@pytest.mark.usefixtures("cohort")
def test_kills_then_the_same_command():
    command = [sys.executable, "-m", "napari_fundus", "segment", "visit", "--truth", "truth", "--out", "out"]
    for done in (1, 15):
        process = subprocess.Popen(command)
        until(lambda done=done: len(masks("out")) >= done)
        kill(process)
    assert len(masks("out")) < 45
    subprocess.run(command, check=True)
    assert_as_unbroken()


@pytest.mark.usefixtures("cohort")
def test_a_dask_cluster_that_loses_a_worker():
    with contextlib.ExitStack() as running:

        def dask(*arguments):
            local = [
                "--host",
                "127.0.0.1",
                "--no-dashboard",
                "--dashboard-address",
                "127.0.0.1:0",
                "--scheduler-file",
                "at.json",
            ]
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *local], stderr=subprocess.DEVNULL
            )
            running.callback(kill, process)
            return process

        dask("scheduler", "--port", "0")
        doomed, _ = (dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2))
        with Client(scheduler_file="at.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        nf.segment_files(
            "visit",
            "out",
            truth="truth",
            scheduler=address,
            progress=lambda done, _: done == 9 and kill(doomed),
        )
        assert doomed.returncode
    assert_as_unbroken()


def test_a_task_that_kills_its_worker_costs_only_itself():
    def square(number):
        return os._exit(1) if number == 4 else number**2

    assert sorted(run_all(square, range(9), workers=2, crashed=lambda number: -number)) == [
        -4,
        0,
        1,
        4,
        9,
        25,
        36,
        49,
        64,
    ]


@pytest.mark.usefixtures("visit")
def test_a_script_needs_no_main_guard():
    Path("script.py").write_text(
        "import napari_fundus as nf\nprint(nf.segment_files('visit', 'out', workers=2))"
    )
    assert subprocess.check_output([sys.executable, "script.py"], text=True).count("3 ok") == 1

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
from napari_fundus.core import workers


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


@pytest.fixture
def cluster(visit):
    """The address of a real scheduler, then its process and those of its two workers."""
    with contextlib.ExitStack() as running:

        def dask(*arguments):
            local = "--host 127.0.0.1 --no-dashboard --dashboard-address 127.0.0.1:0 --scheduler-file at.json"
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", *arguments, *local.split()], stderr=subprocess.DEVNULL
            )
            running.callback(kill, process)
            return process

        processes = [dask("scheduler", "--port", "0")]
        processes += [dask("worker", "--nthreads", "1", "--no-nanny") for _ in range(2)]
        with Client(scheduler_file="at.json", timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
            address = client.scheduler.address
        yield address, *processes


def run_on(address, doomed=()):
    def strike(done, _):
        for process in doomed if done == 9 else ():
            kill(process)

    nf.segment_files("visit", "out", truth="truth", scheduler=address, progress=strike)


@pytest.mark.usefixtures("cohort")
def test_a_dask_cluster_that_loses_a_worker(cluster):
    address, _, doomed, _ = cluster
    run_on(address, [doomed])
    assert doomed.returncode
    assert_as_unbroken()


@pytest.mark.usefixtures("cohort")
@pytest.mark.parametrize(("lost", "cause"), [(slice(1, 2), "is gone"), (slice(2, 4), "has no workers")])
def test_a_dask_cluster_that_is_lost_is_named_and_the_run_resumes(cluster, monkeypatch, lost, cause):
    monkeypatch.setattr(workers, "PATIENCE", 2)
    with pytest.raises(ValueError, match=cause):
        run_on(cluster[0], cluster[lost])
    assert nf.segment_files("visit", "out", truth="truth").reused >= 9
    assert_as_unbroken()


def test_a_dask_worker_that_sees_another_disk_is_named(cluster):
    def hide_the_results():
        exists = os.path.exists
        os.path.exists = lambda path: "out" not in Path(path).parts and exists(path)

    with Client(cluster[0]) as client:
        client.run(hide_the_results)
    with pytest.raises(ValueError, match="cannot see the results folder"):
        run_on(cluster[0])


def test_a_task_that_kills_its_worker_costs_only_itself():
    def square(number):
        return os._exit(1) if number == 4 else number**2

    assert sorted(workers.run_all(square, range(9), workers=2, crashed=lambda number: -number)) == [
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

"""Clocks and gauges for the benchmarks."""

import contextlib
import statistics
import subprocess
import sys
import time

import psutil

COMMAND = [sys.executable, "-m", "napari_fundus"]


def once(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


def warm(function, seconds=1.0):
    """Return the median time of a call, after a first one. A slow call is timed only once."""
    if (first := once(function)) > 5 * seconds:
        return first
    return statistics.median(once(function) for _ in range(max(min(int(seconds / first), 100), 3)))


def process(*command):
    """Run a command. Return its seconds, and the peak megabytes of its largest process."""
    start, peak = time.perf_counter(), 0
    running = psutil.Popen([str(word) for word in command], stdout=subprocess.DEVNULL)
    family, looked = [running], start
    while running.poll() is None:
        with contextlib.suppress(psutil.Error):
            if time.perf_counter() > looked + 0.5:
                family, looked = [running, *running.children(recursive=True)], time.perf_counter()
            peak = max(peak, *(member.memory_info().rss for member in family))
        time.sleep(0.01)
    if running.returncode:
        raise subprocess.CalledProcessError(running.returncode, command)
    return time.perf_counter() - start, peak / 1e6


def ms(seconds):
    return f"{1000 * seconds:.{1 if seconds < 0.02 else 0}f} ms" if seconds < 1 else f"{seconds:.1f} s"

"""What a user would write today. It runs in an environment of its own, since mealpy pins an old NumPy."""

import statistics
import sys
import time

import numpy as np
from mealpy import SCA, FloatVar
from skimage.morphology import black_tophat, disk


def solve(objective):
    problem = {"obj_func": objective, "bounds": FloatVar([0] * 2, [255] * 2), "minmax": "min", "log_to": None}
    return SCA.OriginalSCA(epoch=100, pop_size=10).solve(problem, seed=0).solution


def on_pixels():
    pixels = black_tophat(given["green"], disk(8)).astype(np.float32)
    centres = solve(
        lambda x: np.minimum((pixels - np.float32(x[0])) ** 2, (pixels - np.float32(x[1])) ** 2).mean()
    )
    return pixels > centres.mean()


def on_histogram():
    return solve(lambda x: ((np.arange(256)[:, None] - x) ** 2).min(axis=1) @ given["counts"])


def seconds(function):
    start = time.perf_counter()
    function()
    return time.perf_counter() - start


given = dict(np.load(sys.argv[1]))
print(*(statistics.median(seconds(function) for _ in range(5)) for function in (on_pixels, on_histogram)))

"""A few calls at once, for work that is mostly OpenCV's, NumPy's or a network's, which let other threads run."""

from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

import cv2

Given = TypeVar("Given")
Result = TypeVar("Result")
MOST_THREADS = 4  # Each holds pictures of its own.


def side_by_side(function: Callable[[Given], Result], inputs: Iterable[Given]) -> Iterator[Result]:
    """Like `map`, on as many threads as OpenCV may use, which in a cohort's worker is one."""
    with ThreadPoolExecutor(min(cv2.getNumThreads(), MOST_THREADS)) as pool:
        yield from pool.map(function, inputs)

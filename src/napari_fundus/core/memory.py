"""One hint to the memory allocator."""

from functools import cache

import numpy as np


@cache
def reuse_freed_memory() -> None:
    """Have glibc keep the memory of temporary images, which it does only once it has freed a larger block.

    Until then it takes fresh pages for each one, which makes `bottomhat` a third slower, and `network` an eighth.
    The block is never touched, so it costs nothing.
    """
    np.empty(30 * 2**20, np.uint8)

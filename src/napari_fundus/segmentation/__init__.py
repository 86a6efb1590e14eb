"""From a photograph to a mask of its vessels."""

import numpy as np

# Once it has freed a block this large, glibc keeps smaller ones for reuse. Until then, it takes fresh pages from
# the system for every temporary image, which is a third of the time to segment. The block is never touched.
np.empty(30 * 2**20, np.uint8)

"""Random numbers and random pictures, from one seeded generator."""

import math

import cv2
import numpy as np


class Chance(np.random.Generator):
    """NumPy's generator, with the draws that made-up photographs need."""

    def __init__(self, *seed):
        super().__init__(np.random.PCG64(seed))

    def odds(self, share):
        """Return True in this share of the calls."""
        return self.random() < share

    def log_uniform(self, low, high):
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def pick(self, options, weights=None):
        shares = None if weights is None else np.divide(weights, sum(weights))
        return options[self.choice(len(options), p=shares)]

    def colour(self, low=0.0, high=1.0):
        return self.uniform(low, high, 3).astype(np.float32)

    def noise(self, shape):
        return self.standard_normal(shape, np.float32)

    def clouds(self, shape, cell):
        """Draw smooth noise of about unit deviation, whose bumps are `cell` pixels across."""
        coarse = self.noise([int(length / cell) + 2 for length in shape[:2]])
        return cv2.resize(coarse, shape[1::-1], interpolation=cv2.INTER_CUBIC)

    def rough_clouds(self, shape, cell):
        """Draw clouds with finer ones on them."""
        return sum(self.clouds(shape, max(cell / 2.5**octave, 1)) * 0.5**octave for octave in range(3))

    def streaks(self, shape, cell, stretch):
        """Draw clouds that are `stretch` times as long in one direction."""
        side = int(math.hypot(*shape[:2])) + 2
        coarse = self.noise((int(side / cell) + 2, int(side / cell / stretch) + 2))
        square = cv2.resize(coarse, (side, side), interpolation=cv2.INTER_CUBIC)
        turn = cv2.getRotationMatrix2D((side / 2, side / 2), self.uniform(0, 180), 1)
        turn[:, 2] -= (side - shape[1]) / 2, (side - shape[0]) / 2
        return cv2.warpAffine(square, turn, shape[1::-1])

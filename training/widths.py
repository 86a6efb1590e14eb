"""What the width network is shown, and how it is marked. No photograph has true widths, so most is generated."""

import numpy as np

from .models import WidthNet
from .profiles import photographed
from .real_profiles import Stock


class WidthLesson:
    """Generated eyes and some real ones, each seen through one simulated camera."""

    model, steps, batch = WidthNet, 50_000, 14

    def __init__(self, photographs, seed):
        self.stock = Stock(photographs)

    def examples(self, chance):
        """Yield the input (profiles) and the answer (log widths) of one batch."""
        for _ in range(self.batch):
            vessels = self.stock.vessels(chance)
            yield (photographed(chance, vessels.seen(chance))[None],), (np.log(vessels.widths[:, 0]),)

    @staticmethod
    def loss(outputs, widths):
        """Laplace's likelihood of the log width, and the bias of each eye's wide vessels."""
        errors, spreads = outputs[:, 0, :, 0] - widths, outputs[:, 1, :, 0]
        weights = (widths.exp() / 8).clamp(0.3, 1.5)
        likelihood = (weights * (errors.abs() * (-spreads).exp() + spreads)).mean()
        heed = weights**2 * (-spreads.detach()).exp()
        return likelihood + 8 * ((errors * heed).sum(1) / heed.sum(1)).abs().mean()

"""What the widening network is shown, and how it is marked: the same generated vessels, on two visits."""

from dataclasses import replace

import numpy as np

from .models import WideningNet
from .profiles import DrawnVessels, each, photographed


class WideningLesson:
    """Arteries and veins each widen or narrow together, and some of them alone. Each visit has its own camera."""

    model, steps, batch = WideningNet, 12_000, 10

    def __init__(self, photographs, seed):
        pass

    def examples(self, chance):
        """Yield the inputs (both visits' profiles) and the answers (log ratios of width, and classes) of one batch."""
        for _ in range(self.batch):
            before = DrawnVessels.drawn(chance)
            changes = np.float32(np.where(before.is_vein, *chance.normal(0, 0.1) + chance.normal(0, 0.08, 2)))
            changes += each(chance, -1, 1) ** 3 * chance.uniform(0, 0.3)
            after = replace(
                before,
                widths=before.widths * np.exp(changes),
                darkness=np.minimum(before.darkness * np.exp(changes * chance.uniform(0, 1)), 0.9),
            )
            visits = (
                replace(one, reflex=one.reflex * each(chance, chance.uniform(0.2, 1), 1))
                for one in (before, after)
            )
            profiles = tuple(photographed(chance, one.seen(chance))[None] for one in visits)
            yield profiles, (changes[:, 0], before.is_vein[:, 0])

    @staticmethod
    def loss(outputs, changes, is_vein):
        """Laplace's likelihood of each change, and the error in each class's mean, which is what users read."""
        errors, spreads = outputs[:, 0, :, 0] - changes, outputs[:, 1, :, 0]
        likelihood = (errors.abs() * (-spreads).exp() + spreads).mean()
        heeds = [(-2 * spreads.detach()).exp() * share for share in (is_vein, 1 - is_vein)]
        return likelihood + 15 * sum(((errors * heed).sum(1) / heed.sum(1)).abs().mean() for heed in heeds)

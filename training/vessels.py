"""What the vessel network is shown, and how it is marked."""

from dataclasses import dataclass

import torch
from torch.nn import functional

from . import augment
from .sources import DIAMETER

# The bold output draws no vessel thinner than this share of the field: about one pixel of a small photograph.
THINNEST_BOLD = 1.15 / 540


@dataclass(frozen=True)
class Lesson:
    """Batches of windows on the training photographs, at the sizes of field that the enhancer uses."""

    sources: torch.Tensor
    batch: int
    side: int = 160

    def draw(self):
        zoom = augment.log_uniform(self.sources.new_empty(self.batch), 740, 1300) / DIAMETER
        green, red, truth, fov, centre = augment.windows(self.sources, zoom, self.side, 0.84).split(1, dim=1)
        centre, field = centre * zoom, (fov > 0.5).float()
        bold = torch.maximum(truth, (THINNEST_BOLD * DIAMETER * zoom / 2 + 0.5 - centre).clamp(0, 1) * field)
        # The enhancer hides the rim's last pixels, and the network carries vessels on through them.
        inside = (augment.blur(fov, augment.uniform(fov, 0.5, 3.5)) > 0.93).float()
        band = augment.diseased(augment.mix_bands(green, red), truth, centre)
        fade = (2 * augment.blur(fov, augment.uniform(fov, 1, 9)) - 0.95).clamp(0.03, 1)  # A soft rim.
        band = band * fade ** augment.sometimes(fov, 0.4)
        return (
            augment.photographed(band, inside, softest=2.4),
            inside,
            torch.cat([truth, bold], 1),
            field,
            centre,
        )

    def loss(self, logits, truths, field, centre):
        """Cross-entropy and Dice. The bold output also gains by covering centrelines, so thin vessels stay whole."""
        chance, over = logits.sigmoid() * field, (0, 2, 3)
        entropy = functional.binary_cross_entropy_with_logits(logits, truths, weight=field)
        dice = (2 * (chance * truths).sum(over) + 100) / ((chance + truths * field).sum(over) + 100)
        line = (1 - centre).clamp(min=0) * field
        missed = (functional.softplus(-logits[:, 1:]) * line).mean()
        return 3 * entropy + (1 - dice.mean()) + 4 * missed

"""The two networks. Each takes a band of any brightness and its field of view, and normalises it itself."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional


def detail(band, inside, cell):
    """Return the log of the band, less its local mean, over its local deviation; 0 outside the field."""

    def local_mean(plane, cells):
        def spread(fine):
            coarse = functional.avg_pool2d(fine, cell)
            for _ in range(2):
                coarse = functional.avg_pool2d(coarse, cells, 1, cells // 2)
            return coarse

        return functional.interpolate(
            spread(plane) / (spread(inside) + 1e-4), scale_factor=cell, mode="bilinear"
        )

    mean = (band * inside).mean((2, 3), keepdim=True) / (inside.mean((2, 3), keepdim=True) + 1e-6)
    log = torch.log(band / (mean + 1e-9) + 0.08) * inside
    centred = (log - local_mean(log, 3)) * inside
    return (centred / (2 * local_mean(centred.abs(), 9) + 0.008)).clamp(-8, 8)


def layer(before, after, size=3, stride=1):
    convolution = nn.Conv2d(before, after, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after, momentum=0.01), nn.ReLU(inplace=True))


def half_precision(plane):
    return torch.autocast(plane.device.type, torch.bfloat16, enabled=plane.is_cuda)


class VesselNet(nn.Module):
    """A U-Net that works at half resolution and below, and shuffles its last channels back into pixels."""

    def __init__(self, widths=(16, 32, 48, 64), depths=(1, 1, 1, 2)):
        super().__init__()
        entries = [layer(1, widths[0], 6, 2)]
        entries += [layer(fine, coarse, 2, 2) for fine, coarse in pairwise(widths)]
        self.down = nn.ModuleList(
            nn.Sequential(entry, *(layer(width, width) for _ in range(depth)))
            for entry, width, depth in zip(entries, widths, depths, strict=True)
        )
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.up = nn.ModuleList(
            nn.Sequential(*(layer(width, width) for _ in range(depth)))
            for width, depth in zip(widths[:-1], depths, strict=False)
        )
        self.head = nn.Conv2d(widths[0], 8, 3, padding=1)
        nn.init.constant_(self.head.bias, -2)

    def forward(self, band, inside):
        """Return each pixel's two logits of being vessel: fine and bold. Sides must be multiples of 16."""
        x, skips = detail(band, inside, 16), []
        with half_precision(x):
            for stage in self.down:
                x = stage(x)
                skips.append(x)
            for skip, narrow, stage in reversed(list(zip(skips, self.narrow, self.up, strict=False))):
                x = stage(skip + functional.interpolate(narrow(x), scale_factor=2))
            x = self.head(x)
        return functional.pixel_shuffle(x.float(), 2)


class Inspector(nn.Module):
    """Looks at a small view of the whole field."""

    def __init__(self):
        super().__init__()
        self.body = nn.Sequential(
            layer(1, 16, 6, 2),
            layer(16, 24, 2, 2),
            layer(24, 24),
            layer(24, 32, 3, 2),
            layer(32, 48, 3, 2),
            layer(48, 48),
            layer(48, 96, 3, 2),
        )
        self.head = nn.Sequential(nn.Linear(96, 64), nn.ReLU(), nn.Linear(64, 5))

    def forward(self, band, inside):
        """Return logits of retina, featureless, other picture and bright vessels; and log(diameter / view)."""
        x = detail(band, inside, 8)
        with half_precision(x):
            x = self.body(x)
        return self.head(x.float().mean((2, 3)))

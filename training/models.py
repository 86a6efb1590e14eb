"""The networks. Each takes a picture of any brightness, and normalises it itself."""

from itertools import pairwise

import torch
from torch import nn
from torch.nn import functional

CPU_HAS_BFLOAT16 = torch.cpu._is_avx512_bf16_supported()
SAMPLES = 65  # In a profile.


def layer(before, after, size=3, stride=1):
    convolution = nn.Conv2d(before, after, size, stride, (size - stride + 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after, momentum=0.01), nn.ReLU(inplace=True))


def half_precision(plane):
    """Train in bfloat16 where the processor has it, which is 1.6 times as fast."""
    has_it = plane.is_cuda or CPU_HAS_BFLOAT16
    return torch.autocast(plane.device.type, torch.bfloat16, enabled=has_it and torch.is_grad_enabled())


class Encoder(nn.ModuleList):
    """Stages that each halve the picture."""

    def __init__(self, stem, widths, depths):
        entries = [stem, *(layer(fine, coarse, 2, 2) for fine, coarse in pairwise(widths))]
        super().__init__(
            nn.Sequential(entry, *(layer(width, width) for _ in range(depth)))
            for entry, width, depth in zip(entries, widths, depths, strict=True)
        )

    def forward(self, x):
        return [x := stage(x) for stage in self]


class Decoder(nn.Module):
    """Stages that each double the picture, and add what the encoder saw at that size."""

    def __init__(self, widths, depths):
        super().__init__()
        self.narrow = nn.ModuleList(nn.Conv2d(coarse, fine, 1) for fine, coarse in pairwise(widths))
        self.doubling = nn.Upsample(scale_factor=2)
        self.stages = nn.ModuleList(
            nn.Sequential(*(layer(width, width) for _ in range(depth)))
            for width, depth in zip(widths[:-1], depths, strict=True)
        )

    def forward(self, skips):
        *skips, x = skips
        for skip, narrow, stage in reversed(list(zip(skips, self.narrow, self.stages, strict=True))):
            x = stage(skip + self.doubling(narrow(x)))
        return x


def local_mean(plane, inside, cell, cells):
    """Return the mean of what is inside, over about `cells` squares of `cell` pixels."""

    def spread(fine):
        coarse = functional.avg_pool2d(fine, cell)
        for _ in range(2):
            coarse = functional.avg_pool2d(coarse, cells, 1, cells // 2)
        return coarse

    return functional.interpolate(spread(plane) / (spread(inside) + 1e-4), scale_factor=cell, mode="bilinear")


class VesselNet(nn.Module):
    """A U-Net that works at half resolution and below, and shuffles its last channels back into pixels."""

    inputs, outputs = {"band": 1, "inside": 1}, ("vessels",)

    def __init__(self, widths=(16, 32, 48, 80)):
        super().__init__()
        self.encoder = Encoder(layer(2, widths[0], 6, 2), widths, (1, 1, 2, 2))
        self.decoder = Decoder(widths, (1, 1, 1))
        self.head = nn.Conv2d(widths[0], 4, 3, padding=1)
        nn.init.constant_(self.head.bias, -2)

    def forward(self, band, inside):
        """Return each pixel's logit of being vessel. Sides must be multiples of 16."""
        mean = (band * inside).mean((2, 3), keepdim=True) / (inside.mean((2, 3), keepdim=True) + 1e-6)
        log = torch.log(band / (mean + 1e-9) + 0.08) * inside
        contrast = (log - local_mean(log, inside, 16, 3)) * inside
        # Relative contrast shows faint vessels. Plain contrast tells them from lashes, which are far darker.
        relative = contrast / (2 * local_mean(contrast.abs(), inside, 16, 9) + 0.008)
        x = torch.cat([relative, 3 * contrast], 1).clamp(-8, 8).contiguous(memory_format=torch.channels_last)
        with half_precision(x):
            x = self.head(self.decoder(self.encoder(x)))
        return functional.pixel_shuffle(x.float(), 2)


class FieldNet(nn.Module):
    """A U-Net that outlines the retina in a thumbnail, and judges the thumbnail as a whole."""

    inputs, outputs = {"thumbnail": 3}, ("field", "findings")

    def __init__(self, widths=(16, 16, 32, 64, 96)):
        super().__init__()
        self.encoder = Encoder(layer(4, widths[0], 4, 2), widths, (0, 2, 2, 1, 1))
        self.attention = nn.Conv2d(widths[-1], 1, 1)
        self.summary = nn.Sequential(nn.Linear(2 * widths[-1] + widths[2], widths[-1]), nn.ReLU())
        self.findings_head = nn.Linear(widths[-1], 4)
        self.decoder = Decoder(widths[1:], (1, 1, 1))
        self.head = nn.Conv2d(widths[1], 4, 3, padding=1)

    def forward(self, thumbnail):
        """Return the logit of retina at half the resolution, and four findings. Sides must be multiples of 32.

        The findings are the logits of there being a retina and of bright vessels, the log of the eye's size
        over 256 pixels, and the pixels over which the rim fades.
        """
        log = torch.log(thumbnail / (thumbnail.amax((1, 2, 3), keepdim=True) + 1e-9) + 0.012)
        green = log[:, 1:2]
        contrast = green - functional.interpolate(
            functional.avg_pool2d(green, 4), scale_factor=4, mode="bilinear"
        )
        usual = local_mean(contrast.abs().clamp(max=0.15), torch.ones_like(green), 8, 3)
        x = torch.cat([log / 1.5 + 1, (contrast / (2 * usual + 0.004)).clamp(-4, 4)], 1)
        with half_precision(x):
            _, *skips, coarse = self.encoder(x.contiguous(memory_format=torch.channels_last))
            heed = self.attention(coarse).flatten(2).softmax(2)
            pooled = (coarse.flatten(2) * heed).sum(2), coarse.amax((2, 3)), skips[1].mean((2, 3))
            summary = self.summary(torch.cat(pooled, 1))
            field = self.head(self.decoder([*skips, coarse + summary[..., None, None]]))
        return functional.pixel_shuffle(field.float(), 2), self.findings_head(summary.float())


def colour_features(colour, inside, vessels, cell):
    """Return each band's log against the picture's mean, its and its contrast with the ground over `cell` pixels."""
    mean = (colour * inside).mean((2, 3), keepdim=True) / (inside.mean((2, 3), keepdim=True) + 1e-6)
    # A band that holds next to nothing, as blue often does, must not be raised to the others' level.
    floor = 0.04 * mean.amax(1, keepdim=True) + 1e-9
    log = torch.log((colour + floor) / (mean + floor)) * inside
    ground = inside * (1.01 - vessels)
    return log, (log - local_mean(log * ground, ground, cell, 3)) * inside


class LandmarkNet(nn.Module):
    """A U-Net that finds the disc and the fovea, and tells which way is temporal."""

    inputs, outputs = {"colour": 3, "inside": 1, "vessels": 1}, ("places", "temporal")

    def __init__(self, widths=(16, 24, 40, 56, 64)):
        super().__init__()
        self.encoder = Encoder(layer(8, widths[0], 4, 2), widths, (0, 1, 2, 2, 3))
        self.decoder = Decoder(widths[1:], (1, 1, 1))
        self.head = nn.Conv2d(widths[1], 8, 3, padding=1)
        self.attention = nn.Conv2d(widths[-1], 3, 1)
        nn.init.constant_(self.head.bias, -8)

    def forward(self, colour, inside, vessels):
        """Return two maps at half the resolution, and a vector (x, y). Sides must be multiples of 32.

        A map holds the log odds that its landmark is at each place, against its being out of view. The vector
        points from the disc towards the fovea, and is as long as the von Mises concentration of that direction.
        """
        log, contrast = colour_features(colour, inside, vessels, 8)
        x = torch.cat([log, 5 * contrast, inside, 3 * vessels], 1).clamp(-4, 4)
        with half_precision(x):
            _, *skips = self.encoder(x.contiguous(memory_format=torch.channels_last))
            places, votes = self.head(self.decoder(skips)), self.attention(skips[-1])
        votes = votes.float().flatten(2)
        temporal = 3 * (votes[:, 1:] * votes[:, :1].softmax(2)).sum(2)
        return functional.pixel_shuffle(places.float(), 2), temporal


class DiscNet(nn.Module):
    """A U-Net that outlines the disc in the middle of a close-up, with any part that the rim hides."""

    inputs, outputs = {"colour": 3, "inside": 1, "vessels": 1}, ("disc",)

    def __init__(self, widths=(16, 24, 32, 40, 40)):
        super().__init__()
        self.encoder = Encoder(layer(8, widths[0], 4, 2), widths, (1, 1, 1, 1, 2))
        self.decoder = Decoder(widths, (1, 1, 1, 1))
        self.head = nn.Conv2d(widths[0], 4, 3, padding=1)

    def forward(self, colour, inside, vessels):
        """Return each pixel's logit of being disc. Sides must be multiples of 32."""
        log, contrast = colour_features(colour, inside, vessels, 4)
        x = torch.cat([2 * log, 6 * contrast, inside, 2 * vessels], 1).clamp(-4, 4)
        with half_precision(x):
            x = self.head(self.decoder(self.encoder(x.contiguous(memory_format=torch.channels_last))))
        return functional.pixel_shuffle(x.float(), 2)


class ClassNet(nn.Module):
    """Two U-Nets in a row that tell arteries from veins. The second reads the first, and makes it consistent."""

    inputs, outputs = {"colour": 3, "inside": 1, "vessels": 1}, ("classes",)

    def __init__(self, first=(16, 32, 48, 64), second=(32, 48, 64, 72)):
        super().__init__()
        self.encoder = Encoder(layer(8, first[0], 4, 2), first, (1, 1, 2, 1))
        self.decoder = Decoder(first[1:], (1, 1))
        self.second_encoder = Encoder(nn.Identity(), second, (0, 1, 2, 2))
        self.second_decoder = Decoder(second, (1, 1, 1))
        self.last = Decoder(first[:2], (1,))
        self.head = nn.Conv2d(first[0], 1, 3, padding=1)

    def forward(self, colour, inside, vessels):
        """Return the logit of an artery against a vein, at half the resolution. Sides must be multiples of 32."""
        _, contrast = colour_features(colour, inside, vessels, 8)
        # How dark a vessel is says little on a new camera. How dark it is beside its neighbours says much.
        usual = local_mean(contrast.abs() * vessels, vessels + 0.01 * inside, 32, 3)
        x = torch.cat([contrast / (usual + 0.008), 5 * contrast, inside, 2 * vessels], 1).clamp(-5, 5)
        with half_precision(x):
            fine, *skips = self.encoder(x.contiguous(memory_format=torch.channels_last))
            x = self.second_decoder(self.second_encoder(self.decoder(skips)))
            return self.head(self.last([fine, x])).float()


def dense(*sizes):
    steps = ((nn.Conv2d(before, after, 1), nn.ReLU()) for before, after in pairwise(sizes))
    return nn.Sequential(*(part for step in steps for part in step))


def shape_and_depth(profiles):
    """Return each profile scaled to its own depth, and the log of that depth."""
    light, middle = profiles / (profiles.mean(3, keepdim=True) + 1e-9), SAMPLES // 2
    # The depth comes from near the middle, so that a wider vessel nearby does not set the scale.
    near = light[..., middle - 18 : middle + 19]
    darkest = light[..., middle - 6 : middle + 7].amin(3, keepdim=True)
    depth = near.amax(3, keepdim=True) - darkest + 0.01
    return (((light - darkest) / depth).clamp(-1, 2) - 0.6) * 2, depth.log() + 2


class Conferring(nn.Module):
    """Lets each row of an eye revise itself, in the light of a summary of all its rows."""

    def __init__(self, width, summary):
        super().__init__()
        self.share = dense(width, summary)
        self.summary = nn.Sequential(dense(summary, width), nn.Conv2d(width, width, 1))
        self.revision = nn.Sequential(dense(width, width), nn.Conv2d(width, width, 1))

    def forward(self, x):
        return x + self.revision(x + self.summary(3 * self.share(x).mean(2, keepdim=True)))


class WidthNet(nn.Module):
    """Reads each profile across a vessel, beside a summary of all the eye's, which shows how soft the camera is."""

    inputs, outputs = {"profiles": 1}, ("widths",)

    def __init__(self, width=128, summary=64, rounds=2):
        super().__init__()
        self.profile, self.depth = nn.Conv2d(1, width, (1, SAMPLES)), nn.Conv2d(1, width, 1)
        self.alone = dense(width, width)
        self.rounds = nn.Sequential(*(Conferring(width, summary) for _ in range(rounds)))
        self.last, self.head = dense(width, width // 2), nn.Conv2d(width // 2, 2, 1)
        self.head.bias.data = torch.tensor([1.8, 2.0])

    def forward(self, profiles):
        """Return, for each row, the logs of the vessel's width in samples and of that width's relative error."""
        shape, depth = shape_and_depth(profiles)
        x = self.alone((self.profile(shape) + self.depth(depth)).relu())
        x = self.head(self.last(self.rounds(x)))
        return torch.cat([x[:, :1], functional.softplus(x[:, 1:]) - 4], 1)


class WideningNet(nn.Module):
    """Reads two visits' profiles of each place, beside a summary of all, which shows how the cameras differ."""

    inputs, outputs = {"before": 1, "after": 1}, ("widening",)

    def __init__(self, width=80, summary=40):
        super().__init__()
        self.profile, self.depth = nn.Conv2d(1, width, (1, SAMPLES)), nn.Conv2d(1, width, 1)
        self.alone, self.paired = dense(width, width), dense(2 * width, width)
        self.share = dense(width, width, summary)
        self.summary = nn.Sequential(dense(summary, width), nn.Conv2d(width, width, 1))
        self.together, self.head = dense(width, width, width // 2), nn.Conv2d(width // 2, 2, 1)

    def forward(self, before, after):
        """Return each row's log ratio of widths, which swapping the visits negates, and the log of its error."""
        shapes = map(shape_and_depth, (before, after))
        one, other = (self.alone((self.profile(shape) + self.depth(depth)).relu()) for shape, depth in shapes)
        forwards, backwards = self.compared(one, other), self.compared(other, one)
        spread = functional.softplus(forwards[:, 1:] + backwards[:, 1:] + 2) - 4.5
        return torch.cat([0.1 * (forwards - backwards)[:, :1], spread], 1)

    def compared(self, one, other):
        x = self.paired(torch.cat([one + other, 3 * (other - one)], 1))
        return self.head(self.together(x + self.summary(3 * self.share(x).mean(2, keepdim=True))))

"""Other eyes and other cameras, made from the training photographs. Everything works on whole batches."""

import math

import torch
from torch.nn import functional


def uniform(like, low, high):
    """Draw one number for each picture of the batch."""
    return low + (high - low) * torch.rand(len(like), 1, 1, 1, device=like.device)


def log_uniform(like, low, high):
    return uniform(like, math.log(low), math.log(high)).exp()


def sometimes(like, chance):
    return (uniform(like, 0, 1) < chance).float()


def clouds(like, cells, channels=1):
    """Draw smooth noise of about unit deviation, with `cells` bumps across."""
    coarse = torch.randn(len(like), channels, cells, cells, device=like.device)
    middle = functional.interpolate(coarse, scale_factor=4, mode="bicubic") if cells < 40 else coarse
    return functional.interpolate(middle, like.shape[2:], mode="bilinear")


def blur(planes, sigma):
    """Blur each square picture by its own sigma, as two matrix products."""
    places = torch.arange(planes.shape[-1], device=planes.device)
    weights = torch.softmax(-((places[:, None] - places) ** 2) / (2 * sigma**2 + 1e-4), dim=-1)
    return weights @ planes @ weights.transpose(-1, -2)


def windows(sources, zoom, side, spread):
    """Cut a turned, mirrored and gently bent window for each `zoom`, its pixels per source pixel.

    The sources are (planes, pictures, size, size), and the windows (pictures, planes, side, side).
    """
    count, size = len(zoom), sources.shape[-1]
    line = torch.linspace(-1, 1, side, device=zoom.device)
    like = line.expand(count, 1, side, side)
    bend = clouds(like, 6, 2) * uniform(like, 0, 0.03) + clouds(like, 16, 2) * uniform(like, 0, 0.1) ** 2
    x = (line + bend[:, :1]) * (1 - 2 * sometimes(like, 0.5)) * log_uniform(like, 0.92, 1.08)
    y = line[:, None] + bend[:, 1:]
    turn, bearing = uniform(like, 0, math.tau), uniform(like, 0, math.tau)
    reach, away = side / zoom / size, uniform(like, 0, 1).sqrt() * spread
    across = (x * turn.cos() - y * turn.sin()) * reach + away * bearing.cos()
    down = (x * turn.sin() + y * turn.cos()) * reach + away * bearing.sin()
    # Sampling one tall strip of all the sources saves copying those that were drawn.
    strip, edge = sources.flatten(1, 2)[None], 1 - 2 / size
    chosen = torch.randint(sources.shape[1], (count, 1, 1, 1), device=zoom.device)
    down = (down.clamp(-edge, edge) + 2 * chosen + 1) / sources.shape[1] - 1
    places = torch.stack([across.clamp(-edge, edge), down], -1).view(1, count * side, side, 2)
    return (
        functional.grid_sample(strip, places, align_corners=False).view(-1, count, side, side).transpose(0, 1)
    )


def mix_bands(green, red):
    """Mostly the green band; at times luma, or nearly the red band, which is like infrared."""
    share = sometimes(green, 0.25) * uniform(green, 0.1, 0.5) + sometimes(green, 0.04) * 0.4
    return torch.lerp(green, red, share)


def diseased(band, truth, centre):
    """Add haemorrhages, exudates, glare, a choroid that shows through, and a reflex along wide vessels."""

    def spots(cells, rarity):
        rough = clouds(band, cells) + 0.45 * clouds(band, 2 * cells) + 0.25 * clouds(band, 96)
        edge = rough + 0.6 * clouds(band, 4) - uniform(band, rarity, rarity + 1.2)
        return (edge * log_uniform(band, 1, 5)).clamp(0, 1)

    blood = torch.maximum(spots(9, 1.6) * sometimes(band, 0.2), spots(32, 1.9) * sometimes(band, 0.25))
    fat = torch.maximum(spots(10, 1.5) * sometimes(band, 0.2), spots(38, 1.1) * sometimes(band, 0.25))
    choroid = blur(truth.roll(1, 0) + truth.roll(2, 0), uniform(band, 2.5, 6)) * sometimes(band, 0.15)
    wide = (blur(truth, uniform(band, 3, 4)) * 4 - 2.4).clamp(0, 1)
    reflex = wide * torch.exp(-((centre / uniform(band, 1, 2.2)) ** 2)) * sometimes(band, 0.25)
    return band * torch.exp(
        (fat * uniform(band, 0.1, 0.7) + choroid * uniform(band, 0, 0.25)) * (1 - 0.85 * truth)
        - blood * uniform(band, 0.1, 0.55) * (1 - 0.6 * truth)
        + reflex * uniform(band, 0, 0.25)
    )


def photographed(band, inside, softest, noisiest=0.04):
    """Pass a band through another camera: light, haze, focus, noise, sharpening, rounding and JPEG."""

    def within(plane, sigma):
        return blur(plane * inside, sigma) / (blur(inside, sigma) + 1e-3)

    def unit(plane):
        level = (plane * inside).sum((2, 3), keepdim=True) / (inside.sum((2, 3), keepdim=True) + 1)
        return plane / (level + 1e-3)

    band = unit(band.clamp(min=1e-3) ** log_uniform(band, 0.6, 1.6))
    haze = sometimes(band, 0.3) * (uniform(band, 0, 1.5) * torch.exp(0.7 * clouds(band, 3)))
    band = unit((band + haze) * torch.exp(clouds(band, 3) * uniform(band, -0.05, 0.3).clamp(min=0)))
    band = within(band, sometimes(band, 0.7) * uniform(band, 0, 1) ** 1.5 * softest)

    grain = blur(torch.randn_like(band), uniform(band, 0.2, 1.3))
    grain = (
        grain / grain.std((2, 3), keepdim=True) * log_uniform(band, 0.002, noisiest) * sometimes(band, 0.75)
    )
    band = band + grain * band.clamp(min=0.1).sqrt()
    sharpening = sometimes(band, 0.35) * uniform(band, 0, 1.8)
    band = band + sharpening * (band - within(band, uniform(band, 0.8, 4)))
    band = torch.lerp(band, _jpeg(band, log_uniform(band, 0.01, 0.09)), sometimes(band, 0.15))
    levels = log_uniform(band, 20, 220)
    return (band * levels).round().clamp(0, 255) / 255


def _jpeg(band, coarseness):
    index = torch.arange(8.0, device=band.device)
    basis = functional.normalize(torch.cos(index[:, None] * (index + 0.5) * math.pi / 8), dim=1)
    blocks = torch.block_diag(*[basis] * (band.shape[-1] // 8))
    frequency = index.repeat(band.shape[-1] // 8)
    steps = coarseness * (1 + 0.4 * (frequency[:, None] + frequency))
    return blocks.T @ ((blocks @ band @ blocks.T / steps).round() * steps) @ blocks

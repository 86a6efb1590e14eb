"""What the inspector is shown: retinas whole and cropped, drawn vessels, blanks, noise and other pictures."""

import math
import string

import cv2
import numpy as np
import skimage.data
import torch
from torch.nn import functional

from . import augment
from .sources import DIAMETER, SIDE

VIEW = 192
SHEET = 384
RETINA, FEATURELESS, OTHER = range(3)
# Public-domain pictures that come with scikit-image. The rest of them are kept for testing.
PICTURES = (
    *("camera", "brick", "grass", "coins", "moon", "page", "rocket", "horse", "chelsea"),
    *("coffee", "clock", "cell", "text", "colorwheel"),
    *("hubble_deep_field", "immunohistochemistry", "checkerboard", "shepp_logan_phantom"),
)


def drawn_vessels(rng):
    """Draw a few lines, waves or branching walks, as people do who make a test image."""
    sheet = np.zeros((SHEET, SHEET), np.uint8)
    hub, wander, forks = (
        rng.uniform(0.25, 0.75, 2) * SHEET,
        rng.choice([0, 0.05, 0.15]),
        rng.choice([0, 0.04]),
    )
    from_hub, wave = rng.random() < 0.5, rng.choice([0, 0, 0.25])
    stems = [
        (hub if from_hub else rng.uniform(0, SHEET, 2), rng.uniform(0, math.tau), rng.uniform(1, 8))
        for _ in range(rng.integers(3, 14))
    ]
    for place, heading, width in stems:
        for step in range(50):
            heading += rng.normal(0, wander) + wave * math.cos(step / 2)
            ahead = place + 7 * np.array([math.cos(heading), math.sin(heading)])
            cv2.line(sheet, np.int32(place * 8), np.int32(ahead * 8), 255, round(width), cv2.LINE_AA, 3)
            place = ahead
            if rng.random() < forks and width > 1.5 and len(stems) < 50:
                stems.append((place, heading + rng.choice([-0.8, 0.8]), width * 0.6))
    return 1 - rng.uniform(0.15, 0.7) * sheet / 255


def collage(rng, pictures):
    """Paste patches of pictures, flat shapes and text over one another."""

    def patch():
        picture = pictures[rng.integers(len(pictures))]
        side = int(min(picture.shape) * rng.uniform(0.35, 1))
        top, left = (rng.integers(length - side + 1) for length in picture.shape)
        return cv2.resize(picture[top : top + side, left : left + side], (SHEET, SHEET))

    sheet = patch() if rng.random() < 0.7 else np.full((SHEET, SHEET), rng.random(), np.float32)
    for _ in range(rng.choice([0, 3, 12, 40]) if sheet.std() > 0.01 else rng.integers(8, 60)):
        shape, place, size = (
            np.zeros((SHEET, SHEET), np.uint8),
            rng.integers(SHEET, size=2),
            rng.integers(8, 110),
        )
        match rng.integers(4):
            case 0:
                cv2.ellipse(shape, place, (size, rng.integers(6, 110)), rng.uniform(0, 180), 0, 360, 255, -1)
            case 1:
                cv2.fillPoly(shape, [np.int32(place + rng.normal(0, size, (4, 2)))], 255)
            case 2:
                cv2.rectangle(shape, place, place + rng.integers(-110, 110, 2), 255, -1)
            case 3:
                words = "".join(rng.choice(list(string.ascii_letters + "    "), 24))
                cv2.putText(shape, words, place - [100, 0], 0, size / 60 + 0.3, 255, 1 + size // 40)
        paint = patch() * rng.uniform(0.3, 1) if rng.random() < 0.6 else rng.random()
        sheet = np.where(shape > 127, paint, sheet)
    return sheet + 0.03


class Lesson:
    """Batches of views, each with its kind, its polarity and, for real retinas, its scale."""

    def __init__(self, sources, seed, batch, sheets=2000):
        rng, device = np.random.default_rng(seed), sources.device
        pictures = [np.atleast_3d(np.float32(getattr(skimage.data, name)())) for name in PICTURES]
        pictures = [picture[..., band] / picture.max() for picture in pictures for band in (0, -1)]
        self.batch, self._again = batch, []
        self.kinds = (
            torch.tensor([RETINA] * 5 + [FEATURELESS] + [OTHER] * 2).repeat_interleave(batch).to(device)
        )
        self.retinas = [functional.avg_pool2d(sources[:4], shrink) for shrink in (4, 2)]
        self.drawn, self.others = (
            torch.from_numpy(np.float32([draw() for _ in range(sheets)]))[None].to(device)
            for draw in (lambda: drawn_vessels(rng), lambda: collage(rng, pictures))
        )

    def draw(self):
        """Give each batch twice, turned over the second time: making views costs more than learning from them."""
        if self._again:
            return self._again.pop()
        band, inside, *answers = batch = self._views()
        self._again.append((*(plane.flip(3).transpose(2, 3) for plane in (band, inside)), *answers))
        return batch

    def _views(self):
        real, real_field, scale = self._retinas(4 * self.batch)
        like = real[: self.batch]
        drawn = self._sheets(self.drawn, self.batch) * self._shading(like)
        others = self._sheets(self.others, 2 * self.batch)
        band = torch.cat([real, drawn, self._blanks(like), others])

        field = torch.cat([real_field, torch.ones_like(band[len(real) :])])
        inside = (augment.blur(field, augment.uniform(field, 0.3, 1.5)) > 0.9).float() * self._frames(band)
        softest = 0.9 + 3 * augment.sometimes(band, 0.15)
        band = augment.photographed(band, inside, softest, noisiest=0.03)
        bright = augment.sometimes(band, 0.35)
        top = (band * inside).amax((2, 3), keepdim=True)
        negative = torch.lerp(
            top * augment.uniform(band, 1, 2.5) - band,
            top**2 / (band + 0.3 * top + 1e-3),
            augment.sometimes(band, 0.4),
        )
        return torch.lerp(band, negative.clamp(min=0), bright), inside, bright.flatten(), scale

    def loss(self, outputs, bright, scale):
        living = 5 * self.batch
        return (
            functional.cross_entropy(outputs[:, :3], self.kinds, label_smoothing=0.002)
            + functional.binary_cross_entropy_with_logits(outputs[:living, 3], bright[:living])
            + 2 * functional.smooth_l1_loss(outputs[: len(scale), 4], scale, beta=0.1)
        )

    def _retinas(self, count):
        like = self.drawn.new_empty(count // 2)
        far = torch.lerp(
            augment.log_uniform(like, 1.1, 2),
            augment.log_uniform(like, 0.9, 1.05),
            augment.sometimes(like, 0.45),
        )
        scales = far, augment.log_uniform(like, 1.7, 5)
        views = [
            augment.windows(
                sources,
                VIEW * scale / DIAMETER * SIDE / sources.shape[-1],
                VIEW,
                (0.8 - 0.8 / scale).clamp(min=0.02),
            )
            for sources, scale in zip(self.retinas, scales, strict=True)
        ]
        green, red, truth, fov = torch.cat(views).split(1, dim=1)
        band = augment.diseased(augment.mix_bands(green, red), truth, torch.full_like(truth, 32))
        return band, fov, torch.cat(scales).log().flatten()

    def _sheets(self, sheets, count):
        like = sheets.new_empty(count)
        turned = augment.windows(sheets, augment.uniform(like, 0.75, 1.1), VIEW, spread=0.02)
        chosen = sheets[0, torch.randint(sheets.shape[1], (count,), device=sheets.device), None]
        return torch.lerp(turned, functional.avg_pool2d(chosen, 2), augment.sometimes(like, 0.6))

    def _shading(self, like):
        x, y = self._places(like)
        vignette = 1 - augment.uniform(like, 0, 0.45) * (x * x + y * y) * augment.sometimes(like, 0.7)
        spot = ((x - augment.uniform(x, -0.6, 0.6)) ** 2 + (y - augment.uniform(y, -0.3, 0.3)) ** 2) / 0.02
        return vignette * (
            1 + torch.exp(-spot) * augment.uniform(like, 0, 0.8) * augment.sometimes(like, 0.3)
        )

    def _blanks(self, like):
        sigma = augment.log_uniform(like, 0.3, 12)
        noise = augment.blur(torch.randn_like(like), sigma * augment.sometimes(like, 0.6))
        strength = augment.log_uniform(like, 0.005, 0.4) * augment.sometimes(like, 0.6)
        return self._shading(like) * (1 + noise / noise.std((2, 3), keepdim=True) * strength)

    def _frames(self, like):
        """Return the shapes that a view's field takes: a disc or not, and a square or a strip."""
        x, y = self._places(like)
        disc = torch.lerp(
            torch.full_like(x[..., :1], 2), augment.uniform(like, 0.95, 1), augment.sometimes(like, 0.3)
        )
        strip = 1.01 - augment.sometimes(like, 0.35) * augment.uniform(like, 0, 0.5)
        along = torch.lerp(x.abs(), y.abs(), augment.sometimes(like, 0.7))
        return ((x * x + y * y < disc**2) & (along < strip)).float()

    def _places(self, like):
        line = torch.linspace(-1, 1, VIEW, device=like.device)
        return line.expand_as(like), line[:, None].expand_as(like)

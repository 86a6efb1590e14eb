"""Photographs as they come.

Each mishap takes an 8-bit RGB photograph and its field of view. It returns the spoilt photograph, and the
function that moves a mask of the original into the same frame.
"""

import cv2
import numpy as np


def _unmoved(mask):
    return mask


def _extent(fov):
    left, top, width, height = cv2.boundingRect(fov.view(np.uint8))
    return top + height // 2, left + width // 2, width


def _shade(change):
    return lambda image, fov: (np.clip(np.rint(change(image, fov)), 0, 255).astype(np.uint8), _unmoved)


def _move(change):
    return lambda image, fov: (
        change(image, fov),
        lambda mask: change(mask.astype(np.uint8) * 255, fov) > 127,
    )


def _crop(share):
    def cut(picture, fov):
        row, column, width = _extent(fov)
        half = int(share * width / 2)
        return picture[max(row - half, 0) : row + half, column - half : column + half]

    return _move(cut)


def _cut_off(picture, fov):
    row, _, width = _extent(fov)
    return picture[row - int(0.33 * width) : row + int(0.33 * width)]


def _small_field(picture, fov):
    scale = 520 / _extent(fov)[2]
    small = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
    return cv2.copyMakeBorder(small, 500, 900, 1400, 800, cv2.BORDER_CONSTANT)


def _rotated(picture, fov):
    height, width = fov.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), 33, 1)
    return cv2.warpAffine(picture, turn, (width, height), flags=cv2.INTER_LINEAR)


def _text(image, fov):
    image, size = image.copy(), len(image) / 900
    for line, words in enumerate(["DOE, J. 0042", "2026-03-14 OD", "45 deg"], start=1):
        place = (int(4 * size), int(26 * size * line))
        cv2.putText(image, words, place, cv2.FONT_HERSHEY_SIMPLEX, 0.8 * size, (255,) * 3, round(2 * size))
    return image


def _scanned_slide(image, fov):
    """Put a dim photograph on an uneven, tinted mount, between the black edges of the film."""
    rows = np.linspace(-1, 1, len(image), dtype=np.float32)[:, None, None]
    mount = np.float32([18, 28, 14]) * (1 - 0.4 * rows) * (np.abs(rows) < 0.95)
    return np.where(fov[..., None], 0.5 * image + 20, mount)


def _jpeg(image, fov):
    _, data = cv2.imencode(".jpg", image[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 60])
    return cv2.imdecode(data, cv2.IMREAD_COLOR)[..., ::-1]


def blurred(image, fov, sigma=1.0):
    """Blur by `sigma` pixels of a 540-pixel field."""
    return cv2.GaussianBlur(image, (0, 0), sigma * _extent(fov)[2] / 540)


def _noisy(image, fov):
    grain = np.random.default_rng(0).normal(0, 1, (540 * len(image) // _extent(fov)[2], 540)).astype("f")
    grain = cv2.resize(grain, fov.shape[::-1])[..., None] * fov[..., None]
    return np.clip(image * (1 + 0.07 * grain), 0, 255).astype(np.uint8)


def _hazy(image, fov):
    return np.uint8(0.25 * blurred(image, fov, 0.8) + 0.75 * image[fov].mean(axis=0) * fov[..., None])


# What makes a photograph poor, and costs any method some Dice. Each takes the same, and returns the photograph.
FLAWS = {
    "soft": blurred,
    "blurred": lambda image, fov: blurred(image, fov, 2.5),
    "noisy": _noisy,
    "hazy": _hazy,
    "very dark": lambda image, fov: image // 12,
}

MISHAPS = {
    "white surround": _shade(lambda image, fov: np.where(fov[..., None], image, 255)),
    "grey surround": _shade(lambda image, fov: np.where(fov[..., None], image, 128)),
    "scanned slide": _shade(_scanned_slide),
    "cut off": _move(_cut_off),
    "large frame": _move(
        lambda picture, fov: cv2.copyMakeBorder(picture, 500, 900, 1400, 800, cv2.BORDER_CONSTANT)
    ),
    "large frame, field shrunk to 520 px": _move(_small_field),
    "text": _shade(_text),
    "crop 65%": _crop(0.65),
    "crop 33%": _crop(0.33),
    "quarter light": _shade(lambda image, fov: image / np.float32(4)),
    "very red": _shade(lambda image, fov: image * np.float32([1.5, 0.4, 0.25])),
    "uneven light": _shade(
        lambda image, fov: image * np.linspace(0.25, 1.3, fov.shape[1], dtype="f")[:, None]
    ),
    "JPEG 60": _shade(_jpeg),
    "rotated": _move(_rotated),
    "mirrored": _move(lambda picture, fov: picture[:, ::-1]),
    "green band": _shade(lambda image, fov: image[..., 1]),
    "luma": _shade(lambda image, fov: cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)),
    "negative": _shade(lambda image, fov: 255 - image[..., 1]),
    "bright on dark": _shade(lambda image, fov: (255 - image[..., 1]) * fov),
}

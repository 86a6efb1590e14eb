"""The openly licensed training photographs, each scaled to one size of field."""

from pathlib import Path

import cv2
import numpy as np
import torch
from skimage.morphology import skeletonize

OPEN_SETS = ("CHASE_DB1", "HRF", "FIVES")
DIAMETER = 1280
SIDE = 1344
PARTS = ("green.png", "red.jpg", "truth.png", "fov.png")


def prepare(cache: Path) -> None:
    """Write the tuning splits of the open sets to `cache`, with each field in the middle of a square."""
    from benchmarks.datasets import cases
    from napari_fundus.segmentation.arrays import resize
    from napari_fundus.segmentation.field import find_field

    cache.mkdir(parents=True, exist_ok=True)
    for name in OPEN_SETS:
        for case in cases(name, "tune"):
            image, truth, _ = case.load()
            field = find_field(image)
            left, top, width, height = cv2.boundingRect(field.mask.view(np.uint8))
            shape = [round(length * DIAMETER / field.diameter) for length in (height, width)]
            margins = [((SIDE - length) // 2, (SIDE - length + 1) // 2) for length in shape]
            planes = (image[..., 1], image[..., 0], truth * np.uint8(255), field.mask * np.uint8(255))
            for part, plane in zip(PARTS, planes, strict=True):
                scaled = resize(plane[top : top + height, left : left + width], shape, cv2.INTER_CUBIC)
                cv2.imwrite(str(cache / f"{name}-{case.image.stem}-{part}"), np.pad(scaled, margins))


def load(cache: Path, device: str) -> torch.Tensor:
    """Return (5, N, SIDE, SIDE): green, red, truth and field in 0..1, and pixels to the nearest centreline."""
    stacks = []
    for path in sorted(cache.glob(f"*-{PARTS[0]}")):
        planes = [cv2.imread(str(path).replace(PARTS[0], part), cv2.IMREAD_GRAYSCALE) / 255 for part in PARTS]
        off_centre = np.uint8(~skeletonize(cv2.GaussianBlur(planes[2], (0, 0), 0.6) > 0.35))
        distance = cv2.distanceTransform(off_centre, cv2.DIST_L2, cv2.DIST_MASK_PRECISE)
        stacks.append(np.stack([*planes, np.minimum(distance, 32)]).astype(np.float32))
    return torch.from_numpy(np.stack(stacks, axis=1)).to(device)

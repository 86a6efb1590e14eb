"""Profiles across the vessels of sharp photographs, with the widths that the installed network reads in them."""

from dataclasses import dataclass

import cv2
import numpy as np

import napari_fundus as nf
from napari_fundus.anatomy.widths import ALONG, STEPS_IN_AN_EYE
from napari_fundus.core.classes import VEIN
from napari_fundus.geometry.vectors import square_to

from .profiles import COUNT, FINE, DrawnVessels, Vessels, each

LEAST_QUALITY = 0.5
REAL_SHARE = 0.15  # More makes real photographs' widths little steadier, and drawn vessels too narrow.
SHARES = {"HRF": 0.45, "IDRiD": 0.35, "FIVES": 0.1, "CHASE_DB1": 0.1}


@dataclass(frozen=True)
class RealVessels(Vessels):
    """Places on one photograph's vessels. `ways` are steps along them."""

    band: np.ndarray
    points: np.ndarray
    ways: np.ndarray

    @classmethod
    def of(cls, eye):
        vessels, step = eye.vasculature, eye.field_diameter / STEPS_IN_AN_EYE
        curves, kept = vessels.courses.curves, np.isfinite(vessels.local_widths)
        widths = np.float32(vessels.local_widths[kept, None] / step)
        points, ways = np.float32(curves.points[kept]), np.float32(curves.tangents[kept] * step)
        return cls(widths, vessels.classes[kept, None] == VEIN, eye.image[..., 1], points, ways)

    def some(self, chance):
        """Return a few of the places, mostly made smaller, and so sharper."""
        rows, zoom = chance.integers(len(self.points), size=COUNT), chance.log_uniform(0.6, 1.05)
        ways = self.ways[rows] * np.sign(each(chance, -1, 1)) / zoom
        return RealVessels(self.widths[rows] * zoom, self.is_vein[rows], self.band, self.points[rows], ways)

    def light(self, chance, middles):
        across = FINE - middles / 2  # The places are a little off centre already.
        places = self.points[:, None] + np.float32(square_to(self.ways))[:, None] * across[..., None]
        lanes = (np.float32(places + self.ways[:, None] * along)[..., ::-1].copy() for along in ALONG)
        rows = [
            cv2.remap(self.band, one, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE) for one in lanes
        ]
        return np.mean(rows, axis=0, dtype=np.float32) / 255 + 1e-3


class Stock:
    """The vessels of every photograph that is sharp enough, by camera."""

    def __init__(self, photographs):
        self.cameras = {}
        for one in photographs:
            result = nf.segment(one.image, fov=one.field > 127)
            if result.quality > LEAST_QUALITY:
                self.cameras.setdefault(one.camera, []).append(RealVessels.of(nf.analyze(result)))

    def vessels(self, chance):
        """Return one eye's vessels. Only the drawn have true widths, and only the real have true shapes."""
        if not chance.odds(REAL_SHARE):
            return DrawnVessels.drawn(chance)
        camera = chance.pick([*self.cameras], [SHARES[name] for name in self.cameras])
        return chance.pick(self.cameras[camera]).some(chance)

"""Telling arteries from veins."""

import cv2

from .. import networks
from ..core.raster import as_plane, resize
from ..core.types import Picture, Plane
from .disc import Disc
from .trees import Tree
from .view import LEAST_COVER, View


def artery_odds(view: View) -> Plane:
    """Return the network's log odds of an artery against a vein, for each pixel of a view."""
    ((logits,),), (height, width) = networks.CLASSES(*view.planes), view.grid.shape
    return as_plane(resize(logits, (2 * len(logits), 2 * logits.shape[1]))[:height, :width])


def classify(view: View, disc: Disc | None) -> Picture:
    """Return, for each pixel of the photograph, the class that a vessel there has."""
    disc = disc and Disc(view.grid.from_photograph(disc.outline), view.grid.shape)
    classes = Tree.of(view.vessels > LEAST_COVER, disc).classes(artery_odds(view))
    return view.grid.restore(classes, cv2.INTER_NEAREST_EXACT)

"""Labels from the installed networks, for whatever the graders of a photograph did not mark."""

from dataclasses import replace

import numpy as np

from napari_fundus.anatomy.classes import artery_odds
from napari_fundus.anatomy.landmarks import find_landmarks
from napari_fundus.anatomy.view import View

from .painting import resized
from .sources import Landmarks

# Each look is at another size and quarter turn, and every other one is mirrored.
ZOOMS = 0.85, 1.0, 1.15, 1.0, 1.15, 1.3
LEAST_SURE = 3  # The length of a temporal vector that is worth learning from.


def added(photographs):
    return [_with_landmarks(_with_classes(one)) for one in photographs]


def _view(photograph, eye_size):
    return View.of(photograph.image, photograph.field > 127, photograph.vessels > 100, eye_size)


def _with_classes(photograph):
    if photograph.classes is not None:
        return photograph
    odds = []
    for turn, zoom in enumerate(ZOOMS):
        step = (-1) ** turn
        turned = photograph.changed(lambda one: np.rot90(one, turn)[::step].copy(), lambda points: points)  # noqa: B023
        view = _view(turned, photograph.eye_size / zoom)
        whole = np.zeros(turned.field.shape, np.float32)
        whole[view.grid.window] = resized(artery_odds(view), whole[view.grid.window].shape)
        odds.append(np.rot90(whole[::step], -turn))
    classes = np.uint8(127.5 + 127.5 * np.tanh(np.mean(odds, axis=0) / 2))
    return replace(photograph, classes=classes, model_labelled=(*photograph.model_labelled, "classes"))


def _with_landmarks(photograph):
    disc, fovea, temporal = find_landmarks(_view(photograph, photograph.eye_size))
    known = photograph.landmarks
    if disc is None or (
        known.disc is not None and np.hypot(*(known.disc[::-1] - disc.centre)) > disc.diameter / 4
    ):
        return photograph
    centre = np.flip(disc.centre)
    found = Landmarks(centre, disc.outline[:, ::-1], fovea and np.flip(fovea))
    if fovea or np.hypot(*temporal) > LEAST_SURE:
        found = found._replace(temporal=found.fovea if fovea else centre + temporal[::-1])
    added = {
        name: one for name, one in found._asdict().items() if getattr(known, name) is None and one is not None
    }
    return replace(
        photograph, landmarks=known._replace(**added), model_labelled=(*photograph.model_labelled, *added)
    )

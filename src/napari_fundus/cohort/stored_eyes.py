"""The files of a measured eye: its arteries and veins, which a grader may edit, and its other parts and segments."""

import io
import json
import os
from dataclasses import asdict

import cv2
import numpy as np

from ..core.classes import arteries_and_veins
from ..core.photographs import Photograph
from ..core.types import Picture
from ..eye import USER, Eye, Part
from ..files.masks import encode_classes, read_classes, remark_in
from ..files.tables import print_columns
from ..files.writing import write_atomically
from .fingerprints import digest
from .folder import Folder
from .grades import LANDMARKS, as_json


def edited_classes(folder: Folder, name: str, photograph: Photograph | None = None) -> Picture | None:
    """Return an input's stored classes if someone has changed them. Our own are signed."""
    if not os.path.exists(path := folder.classes(name)):
        return None
    classes = read_classes(path, photograph)
    return None if remark_in(path) == digest(classes) else classes


def with_classes(classes: Picture) -> dict[str, Part]:
    return dict(
        zip(("arteries", "veins"), (Part(one, USER) for one in arteries_and_veins(classes)), strict=True)
    )


def store_eye(folder: Folder, name: str, eye: Eye) -> None:
    """Write all that was found, for other programs to read. A grader's classes are there already."""
    files = {folder.parts(name): json.dumps(_described(eye)).encode()}
    if eye.parts["arteries"].maker != USER:
        files[folder.classes(name)] = encode_classes(
            eye.classes, eye.photograph.orientation, digest(eye.classes)
        )
    text = io.StringIO()
    if not eye.unmeasurable:
        print_columns(text, eye.measurements.segment_columns())
    for path, data in (files | {folder.segments(name): text.getvalue().encode()}).items():
        write_atomically(path, data, folder.path)


def _described(eye: Eye) -> dict[str, object]:
    outlines, _ = cv2.findContours(eye.fov.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    fov = [cv2.approxPolyDP(one, 1, True)[:, 0, ::-1].tolist() for one in outlines]
    landmarks = {name: as_json(getattr(eye, name)) for name in LANDMARKS}
    return {"fov": fov, **landmarks, "makers": {name: asdict(part.maker) for name, part in eye.parts.items()}}

"""The files of a measured eye: its arteries and veins, which a grader may edit, and its other parts and segments."""

import io
import json
import os
from dataclasses import asdict
from typing import NamedTuple

import cv2
import numpy as np

from ..core.classes import arteries_and_veins
from ..core.masks import as_mask
from ..core.photographs import Photograph
from ..core.types import Labels, Mask, Picture
from ..eye import USER, Eye, Maker, Part
from ..files.masks import encode_classes, read_classes, remark_in
from ..files.tables import print_columns
from ..files.writing import write_atomically
from ..networks import FIELD
from ..vessels.confidence import is_poor
from .fingerprints import digest
from .folder import Folder
from .grades import ACCEPTED, LANDMARKS, Grade, as_json
from .records import Record


class Painting(NamedTuple):
    """An input's stored mask, whether someone has edited that, and its classes if someone has edited those."""

    labels: Labels
    is_edited: bool
    classes: Picture | None


def edited_classes(folder: Folder, name: str, photograph: Photograph | None = None) -> Picture | None:
    """Return an input's stored classes if someone has changed them. Our own are signed."""
    if not os.path.exists(path := folder.classes(name)):
        return None
    classes = read_classes(path, photograph)
    return None if remark_in(path) == digest(classes) else classes


def stored_eye(
    folder: Folder, record: Record, photograph: Photograph, fov: Mask, painting: Painting, grade: Grade
) -> Eye:
    """Return the eye that an input's painting and its grader's landmarks make. It is whole if it is to be measured."""
    automatic, shape = record.automatic, photograph.image.shape
    assert automatic is not None
    maker = USER if painting.is_edited else Maker(automatic.method, automatic.fingerprint)
    parts = {
        "fov": Part(fov, USER if record.source.fov else Maker.of(FIELD)),
        "vessels": Part(as_mask(painting.labels != 0, "edited mask", shape), maker),
    }
    if painting.classes is not None:
        lit = as_mask(painting.classes != 0, "picture of arteries and veins", shape)
        arteries, veins = arteries_and_veins(painting.classes)
        parts |= {"arteries": Part(arteries, USER), "veins": Part(veins, USER)}
        if not painting.is_edited:  # The edited classes then say where the vessels are too.
            parts["vessels"] = Part(lit, USER)
    findings, ruler = automatic.findings, record.requested.ruler
    eye = Eye(
        photograph=photograph,
        parts=parts,
        field_diameter=findings.field_diameter,
        settings=folder.settings,
        pixel_size_um=None if ruler else record.own_pixel_size_um or record.requested.pixel_size_um,
        ruler=ruler,
        polarity=findings.polarity,
        is_poor=is_poor(findings.confidence, findings.quality) and grade.verdict != ACCEPTED,
    ).edited(**grade.landmarks)
    return eye.completed() if record.requested.measure else eye


def store_eye(folder: Folder, name: str, eye: Eye) -> None:
    """Write all that was found, for other programs to read. A grader's classes are there already."""
    files = {folder.parts(name): json.dumps(_described(eye)).encode()}
    if eye.parts["arteries"].maker != USER:
        signature = digest(eye.classes)
        files[folder.classes(name)] = encode_classes(eye.classes, eye.photograph.orientation, signature)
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

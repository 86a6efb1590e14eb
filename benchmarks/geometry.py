"""Measures of shapes with known answers, and of real masks turned about."""

from itertools import product

import cv2
import numpy as np
import shapes
from datasets import loaded

import napari_fundus as nf

ANGLES, WIDTHS = (0, 3, 11, 22, 30, 45, 58, 77, 90, 133), (4, 5, 7, 10, 14, 21, 30)
STEADY = ("density", "length", "width", "tortuosity", "fractal_dimension")


def known_shapes(split):
    yield "Worst error", "Length", "Width", "Arc over chord", "Wrong branch counts"
    for name, curve in {
        "Line": shapes.line(500),
        "Arc": shapes.arc(200, 120),
        "Sine wave": shapes.wave(600, 30, 2),
    }.items():
        errors, length = [], shapes.length(curve)
        for angle, width, square in product(ANGLES, WIDTHS, (False, True)):
            mask = shapes.draw([(curve, width)], angle, square)
            measured, area = nf.measure(mask), mask.sum() - (0 if square else np.pi * width**2 / 4)
            found = {**measured.summary, "tortuosity": measured.segments.tortuosity[0]}
            true = {
                "length": length,
                "width": area / length,
                "tortuosity": length / abs(curve[-1] - curve[0]),
            }
            errors.append(
                [*(abs(found[key] / value - 1) for key, value in true.items()), found["branch_points"] > 0]
            )
        yield name, *(f"{worst:.2%}" for worst in np.max(errors, axis=0)[:3]), int(np.sum(errors, axis=0)[3])
    trees = [
        nf.measure(shapes.draw(shapes.tree(3, width), angle)).summary
        for angle, width in product(ANGLES, WIDTHS)
    ]
    length = sum(shapes.length(curve) for curve, _ in shapes.tree(3, 4))
    worst = (
        max(abs(tree[key] / value - 1) for tree in trees)
        for key, value in [("length", length), ("tortuosity", 1)]
    )
    yield (
        "Tree of 7 forks",
        f"{next(worst):.2%}",
        "",
        f"{next(worst):.2%}",
        sum(tree["branch_points"] != 7 for tree in trees),
    )


def rotation(split):
    yield "Worst change, HRF's true masks", *STEADY

    def turned(mask, degrees):
        height, width = mask.shape
        side, turn = (
            int(np.hypot(height, width)),
            cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1),
        )
        turn[:, 2] += (side - width) / 2, (side - height) / 2
        return cv2.warpAffine(mask.astype(np.float32), turn, (side, side)) >= 0.5

    moves = {"mirrored": np.fliplr} | {
        f"turned {a}°": lambda mask, a=a: turned(mask, a) for a in (7, 30, 45, 110)
    }
    masks = [(truth, fov, nf.measure(truth, fov).summary) for _, truth, fov in loaded("HRF", split)]
    for title, move in moves.items():
        pairs = [(nf.measure(move(truth), move(fov)).summary, before) for truth, fov, before in masks]
        yield (
            title,
            *(f"{max(abs(after[key] / before[key] - 1) for after, before in pairs):.1%}" for key in STEADY),
        )


BENCHMARKS = known_shapes, rotation

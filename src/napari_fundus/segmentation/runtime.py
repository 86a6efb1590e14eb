"""Runs the two small networks that ship in the package."""

import hashlib
import os
from functools import cache
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .arrays import Pixels
from .canvas import Canvas

WEIGHTS = Path(__file__).with_name("weights")


def infer(network: str, canvas: Canvas, padding: tuple[int, int, int, int], most_threads: int = 4) -> Pixels:
    """Run a network on a canvas, padded at its top, bottom, left and right."""
    inputs = {
        name: cv2.copyMakeBorder(plane, *padding, cv2.BORDER_CONSTANT).astype(np.float32, copy=False)[
            None, None
        ]
        for name, plane in [("band", canvas.band), ("inside", canvas.inside.view(np.uint8))]
    }
    # OpenCV's thread count is the one dial: a worker that sets it to 1 stays on one core throughout.
    return np.asarray(_session(network, min(cv2.getNumThreads(), most_threads)).run(None, inputs)[0][0])


@cache
def _session(network: str, threads: int) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It would keep a plan in memory for every size of image.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Leave the cores to OpenCV.
    model = (WEIGHTS / f"{network}.onnx").read_bytes()
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])


def weights_digest() -> str:
    """Return a fingerprint of both networks. Every method uses one of them."""
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(WEIGHTS.glob("*.onnx")))).hexdigest()[
        :16
    ]

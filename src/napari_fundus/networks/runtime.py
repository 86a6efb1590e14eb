"""One runtime for every network."""

import hashlib
import os
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from ..core.types import Plane

WEIGHTS = Path(__file__).with_name("weights")


@dataclass(frozen=True)
class Network:
    """The description of the file weights/NAME.onnx.

    Attributes
    ----------
    inputs, outputs
        Their names, in order. Each input is a picture, and all have one size.
    stride
        The height and width that it works at are multiples of this.
    threads
        The most cores that it gains from.
    """

    name: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    stride: int
    threads: int = 4

    @cached_property
    def fingerprint(self) -> str:
        """Text that changes whenever the weights do."""
        return hashlib.sha256(self.weights()).hexdigest()[:16]

    def weights(self) -> bytes:
        return (WEIGHTS / f"{self.name}.onnx").read_bytes()

    def __call__(self, *pictures: Plane) -> list[Plane]:
        """Return the outputs for pictures of (H, W) or (H, W, bands), padded at the bottom and right to fit."""
        bottom, right = (-length % self.stride for length in pictures[0].shape[:2])
        padded = (cv2.copyMakeBorder(one, 0, bottom, 0, right, cv2.BORDER_CONSTANT) for one in pictures)
        batches = (np.atleast_3d(one).transpose(2, 0, 1)[None] for one in padded)
        # OpenCV's thread count is the one dial: a worker that sets it to 1 stays on one core throughout.
        session = _session(self, min(cv2.getNumThreads(), self.threads))
        return [output[0] for output in session.run(None, dict(zip(self.inputs, batches, strict=True)))]


@cache
def _session(network: Network, threads: int) -> Any:
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It would keep a plan in memory for every size of image.
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")  # Leave the cores to OpenCV.
    return onnxruntime.InferenceSession(network.weights(), options, providers=["CPUExecutionProvider"])

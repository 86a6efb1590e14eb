"""Exporting the two largest networks with 8-bit integers, in which they run about 1.6 times as fast."""

import copy
import tempfile
from pathlib import Path

import onnx
import torch
from onnxruntime import quantization
from torch import nn

from .fit import Batches, export
from .models import Decoder

CALIBRATING_BATCHES = 24
SUREST = 9  # Log odds. A narrower range gives finer steps.
QUICKEST_WIDTH = 16  # The fewest outputs of a convolution that ONNX Runtime's quick kernels take.
OPERATIONS = ["Conv", "Relu", "Clip", "Add", "Slice", "Transpose", "Reshape", "Expand"]
# The first layer stays in floats: it reads a few bands of faint contrast, which suits integers badly.
IN_INTEGERS, FIRST_LAYER = ("coder", "/last", "/head"), "/encoder/encoder.0/encoder.0.0/"


class Doubling(nn.Module):
    """Doubles a picture by copying whole pixels, which in integers is five times as fast as resizing it."""

    def forward(self, x):
        _, bands, height, width = x.shape
        copies = x.permute(0, 2, 3, 1).reshape(height, 1, width, 1, bands).expand(height, 2, width, 2, bands)
        return copies.reshape(1, 2 * height, 2 * width, bands).permute(0, 3, 1, 2)


class WidenedHead(nn.Module):
    """A last layer with spare copies of its outputs, which makes it three times as fast."""

    def __init__(self, head):
        super().__init__()
        self.layer, self.wanted = head, head.out_channels
        head.weight.data, head.bias.data = (
            torch.cat([one.data] * (QUICKEST_WIDTH // self.wanted)) for one in (head.weight, head.bias)
        )

    def forward(self, x):
        return self.layer(x).clamp(-SUREST, SUREST)[:, : self.wanted]


class Examples(quantization.CalibrationDataReader):
    """A lesson's inputs, from which each layer's range is taken."""

    def __init__(self, lesson, names):
        batches = (Batches(lesson, seed=0)[number][0] for number in range(CALIBRATING_BATCHES))
        self.feeds = (
            {name: one[None] for name, one in zip(names, example, strict=True)}
            for batch in batches
            for example in zip(*batch, strict=True)
        )

    def get_next(self):
        return next(self.feeds, None)


def export_in_integers(model, lesson, path):
    model = copy.deepcopy(model)
    model.head = WidenedHead(model.head)
    for decoder in [one for one in model.modules() if isinstance(one, Decoder)]:
        decoder.doubling = Doubling()
    with tempfile.TemporaryDirectory() as folder:
        export(model.eval(), in_floats := Path(folder, "floats.onnx"))
        names = [node.name for node in onnx.load(in_floats).graph.node]
        quantization.quantize_static(
            in_floats,
            in_integers := Path(folder, "integers.onnx"),
            Examples(lesson, model.inputs),
            op_types_to_quantize=OPERATIONS,
            nodes_to_quantize=[
                name
                for name in names
                if any(part in name for part in IN_INTEGERS) and FIRST_LAYER not in name
            ],
            activation_type=quantization.QuantType.QUInt8,
            per_channel=True,
            reduce_range=True,  # With 7-bit weights, no sum overflows on a processor that lacks VNNI.
        )
        # Only what is used, or ONNX Runtime would warn of the rest whenever it loads the file.
        onnx.utils.extract_model(
            in_integers, path, list(model.inputs), list(model.outputs), infer_shapes=False
        )

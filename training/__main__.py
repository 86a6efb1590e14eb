"""Train the shipped networks on the open data sets under FUNDUS_DATA. docs/model-card.md has the details."""

import argparse
from pathlib import Path

import torch

from . import inspection, sources, vessels
from .fit import export, fit
from .models import Inspector, VesselNet

HERE = Path(__file__).parent
STEPS = {"vessels": 28_000, "inspector": 9_000}


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--only", choices=STEPS, help="train one network, not both")
    parser.add_argument("--steps", type=int, help="in place of each network's own number")
    parser.add_argument("--batch", type=int, default=1, help="multiplies the batch, for a GPU")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--out", type=Path, default=HERE.parent / "src/napari_fundus/segmentation/weights")
    options = parser.parse_args()

    torch.set_num_threads(1)  # More threads would add up in another order, and give other weights.
    torch.set_flush_denormal(True)
    if not (HERE / "cache").exists():
        sources.prepare(HERE / "cache")
    photographs = sources.load(HERE / "cache", options.device)
    for name in [options.only] if options.only else STEPS:
        torch.manual_seed(options.seed)
        if name == "vessels":
            model, lesson = VesselNet(), vessels.Lesson(photographs, batch=6 * options.batch)
        else:
            model, lesson = Inspector(), inspection.Lesson(photographs, options.seed, batch=4 * options.batch)
        export(
            fit(model.to(options.device), lesson, options.steps or STEPS[name]), options.out / f"{name}.onnx"
        )


if __name__ == "__main__":
    main()

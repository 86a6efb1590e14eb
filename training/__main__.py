"""Train one of the shipped networks on the open data sets under FUNDUS_DATA. See docs/model-card.md."""

import argparse
from functools import partial
from pathlib import Path

import cv2
import torch

from . import model_labels, sources
from .classes import ClassLesson
from .disc import DiscLesson
from .field import FieldLesson
from .fit import export, fit
from .integers import export_in_integers
from .landmarks import LandmarkLesson
from .vessels import VesselLesson
from .widening import WideningLesson
from .widths import WidthLesson

HERE = Path(__file__).parent
LESSONS = {
    "vessels": VesselLesson,
    "field": FieldLesson,
    "landmarks": LandmarkLesson,
    "disc": DiscLesson,
    "classes": ClassLesson,
    "widths": WidthLesson,
    "widening": WideningLesson,
}
IN_INTEGERS = "vessels", "classes"


def main():
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("network", choices=LESSONS)
    parser.add_argument("--steps", type=int, help="in place of the network's own number; 0 only exports")
    parser.add_argument("--rate", type=float, default=0.012, help="lower it to refine finished weights")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument(
        "--model-labels", action="store_true", help="label the rest with the installed networks"
    )
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--workers", type=int, default=0, help="processes that make batches, for a GPU")
    parser.add_argument("--checkpoints", type=Path, default=HERE / "checkpoints", help="to go on from")
    parser.add_argument("--out", type=Path, default=HERE.parent / "src/napari_fundus/networks/weights")
    options = parser.parse_args()

    cv2.setNumThreads(1)
    torch.set_num_threads(1)  # More threads would add up in another order, and give other weights.
    torch.set_flush_denormal(True)
    photographs = sources.cached(HERE / "cache" / "photographs.pickle", sources.load)
    if options.model_labels:
        photographs = sources.cached(
            HERE / "cache" / "model-labelled.pickle", partial(model_labels.added, photographs)
        )
    lesson = LESSONS[options.network](photographs, options.seed)
    checkpoint, steps = (
        options.checkpoints / f"{options.network}.pt",
        lesson.steps if options.steps is None else options.steps,
    )
    model = fit(lesson, checkpoint, steps, options.rate, options.seed, options.device, options.workers)
    path = options.out / f"{options.network}.onnx"
    if options.network in IN_INTEGERS:
        export_in_integers(model, lesson, path)
    else:
        export(model, path)


if __name__ == "__main__":
    main()

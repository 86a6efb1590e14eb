"""How well a mask agrees with the truth."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..core.checks import one_picture
from ..core.classes import ARTERY, UNKNOWN, VEIN, arteries_and_veins, classes_in
from ..core.masks import HasVessels, MaskLike, as_mask, as_region
from ..core.types import Indices, Mask, Picture, Plane
from ..eye import USER, Eye
from ..geometry.thinning import thin
from ..vessels.results import Segmentation

SCORES = ("sensitivity", "specificity", "accuracy", "precision", "dice", "mcc", "cl_dice")
CLASS_SCORES = ("class_accuracy", "class_dice", "artery_dice", "vein_dice")
TITLES = {
    name: name.replace("_", " ").capitalize().replace("dice", "Dice") for name in (*SCORES, *CLASS_SCORES)
} | {
    "mcc": "MCC",
    "cl_dice": "clDice",
    "auc": "Area under ROC",
}
TN, TP, FP, FN = range(4)


@dataclass(frozen=True)
class Scores:
    """Agreement over one `region`, "field of view" or "whole image". A ratio over nothing is NaN.

    `auc` is the area under the ROC curve of a result's enhanced image. A bare or edited mask has none.
    The last four need arteries and veins in both the prediction and the truth. `class_accuracy` is the share called
    rightly, of the true arteries' and veins' pixels that are called vessel, and `class_dice` the mean of the two Dices.
    """

    region: str
    sensitivity: float
    specificity: float
    accuracy: float
    precision: float
    dice: float
    mcc: float
    cl_dice: float
    tp: int
    fp: int
    fn: int
    tn: int
    auc: float = field(default=math.nan, compare=False)
    class_accuracy: float = field(default=math.nan, compare=False)
    class_dice: float = field(default=math.nan, compare=False)
    artery_dice: float = field(default=math.nan, compare=False)
    vein_dice: float = field(default=math.nan, compare=False)

    def ratios(self) -> dict[str, float]:
        others = (name for name in ("auc", *CLASS_SCORES) if not math.isnan(getattr(self, name)))
        return {name: getattr(self, name) for name in (*SCORES, *others)}

    def __repr__(self) -> str:
        ratios = ", ".join(f"{name}={value:.4f}" for name, value in self.ratios().items())
        return f"Scores({self.region}: {ratios})"


class Scorer:
    """One truth and region, ready to score any number of masks. `classes` are labels for a mask that is bare."""

    def __init__(self, truth: MaskLike, fov: MaskLike | None = None, classes: Picture | None = None) -> None:
        self.truth = as_mask(truth, "truth")
        self._classes = _classes_of(truth) if classes is None else classes
        self.region = None if fov is None else as_region(fov, self.truth.shape)
        self.truth = self._within(self.truth)

    def scores(self, prediction: MaskLike, classes: Picture | None = None) -> Scores:
        mask = self._checked(prediction)
        tp = int(np.count_nonzero(mask & self.truth))
        fp, fn = int(np.count_nonzero(mask)) - tp, self._vessel_pixels - tp
        tn = (mask.size if self.region is None else int(np.count_nonzero(self.region))) - tp - fp - fn
        # clDice (Shit et al. 2021): the harmonic mean of how much of each skeleton lies in the other mask.
        recall, precision = _share(mask[self._skeleton]), _share(self.truth[thin(mask)])
        cl_dice = 0.0 if recall == 0 or precision == 0 else 2 * recall * precision / (recall + precision)
        scores = Scores(
            region="whole image" if self.region is None else "field of view",
            sensitivity=_ratio(tp, tp + fn),
            specificity=_ratio(tn, tn + fp),
            accuracy=_ratio(tp + tn, tp + tn + fp + fn),
            precision=_ratio(tp, tp + fp),
            dice=_ratio(2 * tp, 2 * tp + fp + fn),
            mcc=_ratio(tp * tn - fp * fn, math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))),
            cl_dice=cl_dice if self._vessel_pixels else math.nan,
            tp=tp,
            fp=fp,
            fn=fn,
            tn=tn,
        )
        if self._classes is not None:
            classes = _classes_of(prediction) if classes is None else classes
            if classes is not None:
                scores = replace(scores, **self._by_class(classes, self._classes))
        result = _result_behind(prediction)
        return scores if result is None else replace(scores, auc=self._area_under_roc(result.enhanced))

    def errors(self, prediction: MaskLike) -> Picture:
        found, true = self._checked(prediction).view(np.uint8), self.truth.view(np.uint8)
        return (found * np.uint8(FP)) ^ (true * np.uint8(FN))  # Where both are lit, FP ^ FN is TP.

    @cached_property
    def _skeleton(self) -> tuple[Indices, Indices]:
        return thin(self.truth)

    @cached_property
    def _vessel_pixels(self) -> int:
        return int(np.count_nonzero(self.truth))

    def _by_class(self, found: Picture, true: Picture) -> dict[str, Any]:
        """Score arteries and veins. A crossing is in both, and what the truth leaves unknown is left out."""
        chosen = self._within(((found | true) != 0) & (true != UNKNOWN))
        found, true = found[chosen], true[chosen]
        is_judged = (found != 0) & ((true == ARTERY) | (true == VEIN))
        artery, vein = (
            _ratio(2 * np.count_nonzero(ours & theirs), np.count_nonzero(ours) + np.count_nonzero(theirs))
            for ours, theirs in zip(arteries_and_veins(found), arteries_and_veins(true), strict=True)
        )
        figures = _share((found == true)[is_judged]), (artery + vein) / 2, artery, vein
        return dict(zip(CLASS_SCORES, figures, strict=True))

    def _area_under_roc(self, enhanced: Plane) -> float:
        """Return the chance that a vessel's pixel outranks another pixel, with a tie as half."""
        others = np.sort(enhanced[self._within(~self.truth)])
        vessels = np.sort(enhanced[self.truth])
        outranked = sum(int(np.searchsorted(others, vessels, side).sum()) for side in ("left", "right"))
        return _ratio(outranked, 2 * len(others) * len(vessels))

    def _checked(self, prediction: MaskLike) -> Mask:
        mask = as_mask(prediction, "prediction")
        check_same_shape(mask, self.truth)
        return self._within(mask)

    def _within(self, mask: Mask) -> Mask:
        return mask if self.region is None else mask & self.region


def evaluate(prediction: MaskLike, truth: MaskLike, fov: MaskLike | None = None) -> Scores:
    """Score a mask against the truth, inside `fov` or, without it, over the whole image.

    Given a result of `segment` in place of a mask, the scores include `auc`. Given an Eye, and a truth with
    red arteries and blue veins, they include those of the classes.

    Examples
    --------
    >>> evaluate([[1, 1, 0, 0]], [[1, 0, 0, 0]]).precision
    0.5
    """
    return Scorer(truth, fov).scores(prediction)


def error_map(prediction: MaskLike, truth: MaskLike, fov: MaskLike | None = None) -> Picture:
    """Return uint8 (H, W): 0 true negative or outside `fov`, 1 true positive, 2 false positive, 3 false negative.

    Examples
    --------
    >>> error_map([[0, 1, 1, 0]], [[0, 1, 0, 1]]).tolist()
    [[0, 1, 2, 3]]
    """
    return Scorer(truth, fov).errors(prediction)


def check_same_shape(prediction: Mask, truth: Mask) -> None:
    if prediction.shape != truth.shape:
        raise ValueError(
            f"The prediction has shape {prediction.shape} and the truth {truth.shape}: "
            "choose the truth that belongs to this image."
        )


def _classes_of(mask: MaskLike) -> Picture | None:
    if isinstance(mask, Eye):
        return None if mask.arteries is None else mask.classes
    return None if isinstance(mask, HasVessels) else classes_in(one_picture(mask, "mask"))


def _result_behind(prediction: MaskLike) -> Segmentation | None:
    if isinstance(prediction, Eye) and prediction.parts["vessels"].maker != USER:
        return prediction.segmentation
    return prediction if isinstance(prediction, Segmentation) else None


def _ratio(part: float | np.integer, whole: float | np.integer) -> float:
    return float(part / whole) if whole else math.nan


def _share(hits: Mask) -> float:
    return _ratio(np.count_nonzero(hits), hits.size)

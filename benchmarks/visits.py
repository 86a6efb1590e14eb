"""Whether two photographs of one eye are aligned, and whether the changes between them are right."""

from functools import cache
from itertools import combinations

import cv2
import numpy as np
import pandas as pd
from datasets import cases
from drawn_eyes import drawn_eye
from repeatability import ridb
from timing import ms, warm

import napari_fundus as nf
from napari_fundus.visits import CHANGES


def _aligned(first, second):
    try:
        return nf.align(first, second)
    except ValueError:
        return None


@cache
def _pairs_of_one_eye():
    return [_aligned(*pair) for shots in ridb().values() for pair in combinations(shots, 2)]


def _landed(visits):
    """Return the share of the second's vessel pixels that land on the first's, of those that land in its field."""
    places = np.rint(visits.to_first(np.argwhere(visits.second.vessels))).astype(int)
    rows, columns = places[((places >= 0) & (places < visits.first.fov.shape)).all(axis=1)].T
    return visits.first.vessels[rows, columns].sum() / visits.first.fov[rows, columns].sum()


def alignment(split):
    yield "RIDB", "Pairs", "Aligned", "Vessel pixels that land on the first's, median"
    aligned = list(filter(None, _pairs_of_one_eye()))
    yield "One eye", len(_pairs_of_one_eye()), len(aligned), np.median([_landed(one) for one in aligned])
    others = [
        _aligned(first, second)
        for ours, theirs in combinations(ridb().values(), 2)
        for first in ours
        for second in theirs
    ]
    yield "Two eyes", len(others), sum(one is not None for one in others), ""


def false_changes(split):
    yield (
        "RIDB, shots of one eye",
        "Root mean square",
        "By subtracting summaries",
        "Within two errors of 0",
        "Blank",
    )
    pairs = list(filter(None, _pairs_of_one_eye()))
    table = pd.DataFrame([one.changes for one in pairs])
    for name in CHANGES:
        summaries = np.array([(one.first.measures[name], one.second.measures[name]) for one in pairs])
        before, after = summaries.T - (name == "tortuosity")
        spreads = (np.sqrt(np.nanmean(one**2)) for one in (table[name], after / before - 1))
        within = (table[name].abs() / table[f"{name}_se"]).dropna() <= 2
        yield (
            f"`{name}`",
            *(f"{one:.1%}" for one in spreads),
            f"{within.mean():.0%}",
            f"{table[name].isna().mean():.0%}",
        )
    stretches = pd.concat([one.stretches for one in pairs])
    change, error = stretches.width_change, stretches.width_change_se
    yield (
        "One stretch's width",
        f"{np.sqrt((change**2).mean()):.1%}",
        "",
        f"{(change.abs() <= 2 * error).mean():.0%}",
        "",
    )


def warped_pair(image, field, degrees, zoom, overlap):
    """Return two cuts of a photograph, the second turned, scaled and bent, and the map from it to the first.

    The cuts' widths overlap by this share.
    """
    left, top, width, height = cv2.boundingRect(field.view(np.uint8))
    cut = round(width / (2 - overlap))
    shape = np.rint(np.multiply(zoom, (height, cut))).astype(int)
    centre = top + height / 2 + 1j * (left + width - cut / 2)

    def to_first(points):
        offsets = (points - shape / 2) @ [1, 1j] / zoom * np.exp(1j * np.radians(degrees))
        bent = centre + offsets * (1 + 0.08 * np.abs(offsets / width) ** 2) + 0.03 * offsets.real**2 / width
        return np.stack([bent.real, bent.imag], axis=-1)

    rows, columns = np.moveaxis(np.float32(to_first(np.moveaxis(np.indices(shape), 0, -1))), -1, 0)
    second = cv2.remap(cv2.GaussianBlur(image, (0, 0), 0.4 / zoom), columns, rows, cv2.INTER_LINEAR)
    return image[:, : left + cut], second, to_first


def known_warps(split):
    yield "Turn", "Resolution", "Overlap", "Aligned", "Mean error, in 500ths of the field", "Worst photograph"
    images = [
        nf.read_image(case.image) for name in ("DRIVE", "LES-AV", "HRF") for case in cases(name, split)[:5]
    ]
    for degrees, zoom, overlap in [(5, 1, 1), (15, 0.5, 1), (-15, 1, 0.4), (15, 0.5, 0.4)]:
        errors = []
        for image in images:
            field = nf.field_of_view(image)
            first, second, to_first = warped_pair(image, field, degrees, zoom, overlap)
            if visits := _aligned(first, second):
                points = np.argwhere(visits.second.fov)[::50]
                true = to_first(points)
                is_shared = true[:, 1] < first.shape[1]
                misses = np.linalg.norm(visits.to_first(points) - true, axis=1)[is_shared]
                errors.append(misses.mean() / field.any(axis=0).sum() * 500)
        yield (
            f"{degrees}°",
            zoom,
            f"{overlap:.0%}",
            f"{len(errors)} of {len(images)}",
            np.mean(errors),
            max(errors),
        )


def _graded(drawn):
    return nf.analyze(drawn.image).edited(arteries=drawn.arteries, veins=drawn.veins, disc=drawn.disc)


def known_changes(split):
    yield "Drawn visits whose veins widen by 5%", "Arteries: mean", "worst", "Veins: mean", "worst"
    for profile in ("cylinder", "flat"):
        for title, side, blur in [
            ("the same camera", 1200, 1),
            ("then softer", 1200, 2),
            ("then smaller", 800, 1),
        ]:
            found = []
            for seed in range(4):
                first, second = (
                    drawn_eye(1200, 1, profile, seed),
                    drawn_eye(side, blur, profile, seed, (1, 1.05), 1),
                )
                changes = nf.align(_graded(first), _graded(second)).changes
                found.append((changes["artery_width"], changes["vein_width"]))
            cells = []
            for column, true in zip(np.transpose(found), (0, 0.05), strict=True):
                cells += [column.mean(), column[np.abs(column - true).argmax()]]
            yield f"{profile}, {title}", *(f"{one:+.1%}" for one in cells)


def visit_time(split):
    yield "RIDB", "`analyze`", "`align` with its changes", "Ratio"
    first, second, *_ = next(iter(ridb().values()))
    analysing = warm(lambda: nf.analyze(first.image))
    # An edit that changes nothing gives an eye that has not yet traced its vessels.
    aligning = warm(lambda: nf.align(first.edited(), second.edited()).changes)
    yield "Two analysed eyes, not yet measured", ms(analysing), ms(aligning), aligning / analysing


BENCHMARKS = alignment, false_changes, known_warps, known_changes, visit_time

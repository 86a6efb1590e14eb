"""A function for each step between formats of the results folder.

The description and the records each carry their own version, and each is replaced in one step. So a kill
leaves either the old or the new, and the next run goes on from there.
"""

import math
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

Stored: TypeAlias = dict[str, Any]

FORMAT_VERSION = 2


class Migration(NamedTuple):
    """How to bring a description, and a record in a folder with that description, to the next format."""

    description: Callable[[Stored], Stored]
    record: Callable[[Stored, Path, Stored], Stored]


def _description_1_to_2(old: Stored) -> Stored:
    # Format 1 had one fingerprint for all its networks.
    networks = {"all": old["weights"]}
    return {
        "version": old["version"],
        "settings": old["settings"],
        "networks": networks,
        "earlier_recipes": [],
    }


def _record_1_to_2(old: Stored, folder: Path, recipe: Stored) -> Stored:
    source, made, row = old["source"], old["made"], old["row"]
    scores = ("region", "sensitivity", "specificity", "accuracy", "precision", "dice", "mcc", "cl_dice")
    measures = ("density", "length", "width", "tortuosity", "branch_points", "fractal_dimension", "unit")
    automatic = made and {
        # With a field-of-view mask, only the digest of both is known.
        "photograph": made["inputs"],
        "inputs": made["inputs"],
        "mask": made["mask"],
        "recipe": recipe["key"],
        "method": recipe["method"],
        "fingerprint": None,
        "findings": made["facts"] | {"confidence": math.nan},
    }
    outcome = {
        "status": row["status"],
        "message": row["message"],
        "has_mask": "mask" in row,
        "edited": row.get("edited", False),
        "scores": {name: row[name] for name in scores if name in row},
        "measures": {name: row[name] for name in measures if name in row},
    }
    is_possible = 0.2 <= (old["wanted"]["pixel_size_um"] or 1) <= 200  # Format 1 took any size.
    return {
        "source": source,
        "requested": old["wanted"] | ({} if is_possible else {"pixel_size_um": None}),
        "home": str(_former_home(folder, Path(source["image"]), source["name"])),
        "files": {},
        "automatic": automatic or None,
        "outcome": outcome,
        "is_listed": old["listed"],
    }


def _former_home(folder: Path, image: Path, name: str) -> Path:
    """Format 1 did not record where it was. If the photograph has moved along with it, that shows."""
    if not os.path.exists(image):
        for then in image.parents[name.count("/") :]:
            for now in (folder, *folder.parents[:3]):
                if os.path.exists(now / image.relative_to(then)):
                    return then / folder.relative_to(now)
    return folder


MIGRATIONS = {1: Migration(_description_1_to_2, _record_1_to_2)}


def steps_from(version: int) -> list[Migration]:
    return [MIGRATIONS[step] for step in range(version, FORMAT_VERSION)]

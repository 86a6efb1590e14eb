"""What a run asks of each record: its own arguments, over what earlier runs asked for."""

import os
from dataclasses import replace
from typing import Any

from ..files.sources import Source
from .folder import Folder
from .joining import Join
from .ledger import Ledger
from .locating import found_in
from .records import Record, RequestedFigures


def with_table_row(record: Record, join: Join | None) -> Record:
    """Give a record its row of a new table, in place of any earlier one's. Another pixel size unsettles its figures."""
    if join is None:
        return record
    size, cells = join.pixel_sizes.get(record.source.name), join.cells.get(record.source.name, {})
    is_settled = record.is_settled and size == record.own_pixel_size_um
    return replace(record, cells=cells, own_pixel_size_um=size, is_settled=is_settled)


def top_folder(source: Source) -> str:
    """Return the name of the folder that an input was found through, which is empty for a single file."""
    return source.name.partition("/")[0] if "/" in source.name else ""


def earlier_requests(ledger: Ledger) -> dict[str | None, RequestedFigures]:
    """Return what a new input inherits: by the folder that it is found through, and else (None) from them all.

    A pixel size or a ruler is handed on only by inputs that agree on it, since they may come from several cameras.
    """
    seen: dict[str | None, set[RequestedFigures]] = {}
    for record in ledger.records():
        if record.automatic:
            for group in (top_folder(record.source), None):
                seen.setdefault(group, set()).add(record.requested)

    def agreed(requests: set[RequestedFigures], name: str) -> Any:
        values = {getattr(one, name) for one in requests}
        return values.pop() if len(values) == 1 else None

    return {
        group: RequestedFigures(
            measure=any(one.measure for one in requests),
            pixel_size_um=agreed(requests, "pixel_size_um"),
            ruler=agreed(requests, "ruler"),
        )
        for group, requests in seen.items()
    }


def _merged(old: RequestedFigures, new: RequestedFigures) -> RequestedFigures:
    return replace(
        new,
        measure=new.measure or old.measure,
        pixel_size_um=None if new.ruler else new.pixel_size_um or old.pixel_size_um,
        ruler=None if new.pixel_size_um else new.ruler or old.ruler,
        expects_truth=new.expects_truth or old.expects_truth,
    )


def revised(old: Record, source: Source, asked: RequestedFigures, folder: Folder) -> Record:
    """Return the record with this source, and these figures beside its own. Other paths leave its outcome good."""
    requested = _merged(old.requested, asked)
    is_scored_alike = (source.truth is None) == (old.source.truth is None)
    is_settled = old.is_settled and requested == old.requested and is_scored_alike
    new = replace(old, source=source, requested=requested, is_settled=is_settled, is_listed=True)
    if not os.path.exists(source.image):
        return new
    return replace(new, home=str(folder.path), found_in=found_in(source))

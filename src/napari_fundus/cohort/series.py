"""Sorting a folder's photographs into series of one eye, by the participant and visit in the user's table."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from .grades import EXCLUDED, UNGRADABLE
from .joining import cell_of
from .records import Record

SIDES = dict.fromkeys(("left", "l", "os"), "left") | dict.fromkeys(("right", "r", "od"), "right")
SIDE_COLUMNS = "table_side", "side", "eye", "laterality"
FIRST_WORDS = {"baseline", "bl", "pre", "before", "first", "initial"}
NUMBER = r"(?:(?<![\w-])-)?\d+(?:[.,]\d+)?"
DATE = r"(\d{1,4})[-./](\d{1,2})[-./](\d{2,4}|\d)(?:[ t].*)?"


class Series(NamedTuple):
    """One eye's `first` photograph and the `later` ones. Without a first, `problem` says why there is none."""

    participant: str
    side: str | None
    first: Record | None
    later: list[Record]
    problem: str = ""


def visit_of(record: Record) -> str:
    return cell_of(record.cells, "visit")


def is_left_out(record: Record) -> bool:
    return record.verdict.get("verdict") in (EXCLUDED, UNGRADABLE)


def series_in(records: Iterable[Record]) -> Iterator[Series]:
    people = defaultdict[str, list[Record]](list)
    for record in records:
        people[cell_of(record.cells, "participant")].append(record)
    if unnamed := people.pop("", None):
        yield Series("", None, None, unnamed, "The table gives this photograph no participant.")
    for participant, own in people.items():
        if undated := [one for one in own if not visit_of(one)]:
            yield Series(participant, None, None, undated, "The table gives this photograph no visit.")
        yield from _by_side(participant, list(filter(visit_of, own)))


def _side_of(record: Record) -> str | None:
    """Return the side that the user's table gives, else the one in the results."""
    given = (cell_of(record.cells, name).casefold() for name in SIDE_COLUMNS)
    return next((SIDES[word] for word in given if word in SIDES), record.outcome.side)


def _by_side(participant: str, records: list[Record]) -> Iterator[Series]:
    sides = defaultdict[str | None, list[Record]](list)
    for record in records:
        sides[_side_of(record)].append(record)
    if len(sides) == 3:
        problem = "Its side is unknown, and this participant has both: give the table a column headed side."
        yield Series(participant, None, None, sides.pop(None), problem)
    elif len(sides) == 2 and None in sides:  # If it is the other eye after all, aligning will tell.
        sides = defaultdict(list, {next(filter(None, sides)): records})
    for side, some in sides.items():
        visits = sorted({visit_of(one) for one in some})
        if (earliest := earliest_of(visits)) is None:
            names = ", ".join(visits)
            problem = f"Cannot tell which of {names} came first: give numbers, or dates as 2024-03-01."
            yield Series(participant, side, None, some, problem)
            continue
        candidates = (one for one in some if visit_of(one) == earliest)
        first = min(candidates, key=lambda one: (is_left_out(one), not one.outcome.has_mask))
        yield Series(participant, side, first, [one for one in some if one is not first])


def earliest_of(visits: Collection[str]) -> str | None:
    """Return the first of some visits' names, or None if they leave a doubt.

    Examples
    --------
    >>> earliest_of(["V10", "V2"]), earliest_of(["1 year", "Baseline"]), earliest_of(["01/02/2024", "02/01/2024"])
    ('V2', 'Baseline', None)
    """
    words = {visit: visit.casefold() for visit in visits}
    named = [visit for visit, word in words.items() if word in FIRST_WORDS or len(visits) == 1]
    if len(named) == 1:
        return named[0]
    dates = {
        visit: [*map(int, found.groups())]
        for visit, word in words.items()
        if (found := re.fullmatch(DATE, word))
    }
    if len(dates) == len(visits):
        # A date may be year, month, day; or day, month, year; or month, day, year. Those that can be must agree.
        firsts = set()
        for order in [(0, 1, 2), (2, 1, 0), (2, 0, 1)]:
            read = {visit: [date[at] for at in order] for visit, date in dates.items()}
            if all(month <= 12 and day <= 31 for _, month, day in read.values()):
                firsts.add(min(read, key=read.__getitem__))
        return firsts.pop() if len(firsts) == 1 else None
    if all(re.fullmatch(r"[a-z]|\d{4}-\d\d", word) for word in words.values()):
        return min(visits, key=words.__getitem__)
    numbers = {visit: re.findall(NUMBER, word) for visit, word in words.items()}
    forms = {re.sub(rf"{NUMBER}|[\s_]|s$", "", word) for word in words.values()}
    if len(forms) == 1 and all(len(found) == 1 for found in numbers.values()):
        return min(visits, key=lambda visit: float(numbers[visit][0].replace(",", ".")))
    return None

"""The tables of Changes."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest

from cmmc_xl.analyses.core.estimate import SYSTEMIC_RISK
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.reports.changes.movement import BUDGET, Movement, Share, movement
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Field, Table

_MOST_LISTED = 2_000
_REASON = Field(
    "Reason", "input wrap", 44, "Type the reason for the change. It stays with its row.", typed=True
)
_BASELINE = Field(
    "Baseline", "wrap", 36, "The one that the change is from. A reason stays with it."
)
REALLOCATION = "Reallocation"
_ABSENT = Share("", "", 0, 0.0, 0.0, (0.0, 0.0))


def changes_table(inputs: Inputs) -> Table:
    moved = movement(inputs)
    rows = [
        [name, cause, *values.tolist(), None, str(moved.baseline)]
        for subject, name in moved.names.items()
        for cause, values in moved.by_cause[subject].items()
    ]
    fields = [
        Field("Project", "wrap"),
        Field("Cause", "text"),
        Field("P50 change"),
        Field("P80 change"),
        Field("Budget change", help="The change in the percentile at Confidence."),
        _REASON,
        _BASELINE,
    ]
    return Table.by_rows("Changes", fields, rows, key=2, scope=_BASELINE.header)


def element_changes_table(inputs: Inputs) -> Table:
    moved = movement(inputs)
    rows = [row for subject in moved.after.parts for row in _element_rows(moved, subject)]
    # These come and go, and so stand where they move no other row.
    rows.sort(key=lambda row: row[1] in (SYSTEMIC_RISK, REALLOCATION))
    fields = [
        Field("Estimate", "wrap", 22),
        Field("Element", "wrap", 40),
        Field("Level", "count", 7, "Each estimate's rows of level 1 add up to its whole."),
        Field("At baseline", width=13, help="Its share of the percentile at Confidence."),
        Field("Now", width=13),
        Field("Change", width=13),
        Field("Point change", width=13, help="The change in its point estimate."),
        Field("Reallocated", width=13, help="What its share moved by only because others changed."),
        _REASON,
        _BASELINE,
    ]
    with_reasons = ([*row, None, str(moved.baseline)] for row in rows)
    table = Table.by_rows("ElementChanges", fields, with_reasons, same_decimals=True)
    return replace(table, key=2, scope=_BASELINE.header)


def _element_rows(moved: Movement, subject: Subject) -> Iterator[list[Value]]:
    name = moved.names[subject]
    before, after = moved.before.parts.get(subject, ()), moved.after.parts[subject]
    old, new = _with_own_parts(before, after), _with_own_parts(after, before)
    parts = _merged(list(old.values()), list(new.values()))
    reallocated = _reallocated(parts, old, new)
    for part in parts:
        was = old.get(part.key, _ABSENT)
        now = new.get(part.key, _ABSENT)
        change = now.allocated - was.allocated - reallocated[part.key]
        figures = [was.allocated, now.allocated, change, now.point - was.point]
        yield [name, part.label, part.level + 1, *figures, reallocated[part.key]]
    total = math.fsum(reallocated[part.key] for part in parts if part.level == 0)
    if abs(total) > 1e-12 * abs(moved.after.at(subject)[BUDGET]):
        yield [name, REALLOCATION, 1, 0.0, 0.0, total, None, -total]

    # The old parts come from today's formulas, so what those moved belongs to none of them.
    if abs(gap := moved.by_workbook.get(subject, 0.0)) > 0:
        yield [name, moved.workbook_cause, 1, -gap, 0.0, gap, None, 0.0]
    start = float(moved.before.at(subject)[BUDGET])
    end = float(moved.after.at(subject)[BUDGET])
    points = [sum(p.point for p in side.values() if p.level == 0) for side in (old, new)]
    yield [name, "Whole estimate", 0, start, end, end - start, points[1] - points[0], 0.0]


def _with_own_parts(parts: Sequence[Share], others: Sequence[Share]) -> dict[str, Share]:
    """By key. Where only the other side splits off an element's own estimate, it is that here."""
    split = {parent.key: part for parent, part in pairwise(others) if part.is_own}
    found = {}
    for part, following in zip_longest(parts, parts[1:]):
        found[part.key] = part
        if (own := split.get(part.key)) and not (following and following.level > part.level):
            found[own.key] = part._replace(key=own.key, label=own.label, level=part.level + 1)
    return found


def _reallocated(
    parts: Sequence[Share], old: Mapping[str, Share], new: Mapping[str, Share]
) -> dict[str, float]:
    """How far each part's share moved for no change of its own, or of a part within it."""
    found = {}
    within = defaultdict[int, list[float]](list)
    for part in reversed(parts):
        was = old.get(part.key, _ABSENT)
        now = new.get(part.key, _ABSENT)
        inner = within.pop(part.level + 1, [])
        is_untouched = all(map(math.isclose, (was.point, *was.moments), (now.point, *now.moments)))
        found[part.key] = now.allocated - was.allocated if is_untouched else math.fsum(inner)
        within[part.level].append(found[part.key])
    return found


def _merged(old: Sequence[Share], new: Sequence[Share]) -> list[Share]:
    """Today's parts, with each one that has gone after the last that came before it."""
    keys, last = {part.key for part in new}, None
    gone: dict[str | None, list[Share]] = {}
    for part in old:
        if part.key in keys:
            last = part.key
        else:
            gone.setdefault(last, []).append(part)
    return [*gone.get(None, ()), *(p for part in new for p in (part, *gone.get(part.key, ())))]


def changed_inputs_table(inputs: Inputs) -> Table:
    moved = movement(inputs)
    listed = [d for d in moved.differences if d.listed]
    rows = [
        [part or None for part in (d.cause, d.table, d.row, d.column, d.old, d.new)] for d in listed
    ]
    if len(rows) > _MOST_LISTED:
        rows[_MOST_LISTED:] = [[f"and {len(rows) - _MOST_LISTED:,} more", *"…" * 5]]
    widths = {"Cause": 17, "Table": 16, "Row": 28, "Column": 18, "Old": 20, "New": 20}
    fields = [
        *(Field(header, "wrap", width) for header, width in widths.items()),
        _REASON,
        _BASELINE,
    ]
    with_reasons = [[*row, None, str(moved.baseline)] for row in rows]
    return Table("ChangedInputs", fields, with_reasons, key=4, scope=_BASELINE.header)

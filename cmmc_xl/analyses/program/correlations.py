"""The Correlations table, as it is typed. It serves WBS rows, risks, uncertain cells and tasks."""

from typing import NamedTuple

from cmmc_xl.analyses.program.schema import CORRELATION, CORRELATIONS, FIRST, REASON, SECOND, WBS
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key


class TypedPair(NamedTuple):
    a: str
    b: str
    correlation: float
    reason: str
    row: int
    """Its row in `correlation_records`."""


def correlation_records(inputs: Inputs) -> Records | None:
    return inputs.find(CORRELATIONS)


@once
def typed_pairs(inputs: Inputs) -> list[TypedPair]:
    """Those that are not between tasks."""
    of_tasks = set(task_pairs(inputs))
    return [pair for pair in _all_pairs(inputs) if pair not in of_tasks]


@once
def task_pairs(inputs: Inputs) -> list[TypedPair]:
    """Those that name two tasks, unless they name two rows of the WBS too."""
    if not (has_schedule(inputs) and _all_pairs(inputs)):
        return []
    from cmmc_xl.analyses.program.tasks.outline import task_list

    tasks, wbs = task_list(inputs), inputs.find(WBS)
    rows = wbs.lines_called if wbs else {}
    return [
        pair
        for pair in _all_pairs(inputs)
        if tasks.knows(pair.a) and tasks.knows(pair.b)
        if not (key(pair.a) in rows and key(pair.b) in rows)
    ]


@once
def _all_pairs(inputs: Inputs) -> list[TypedPair]:
    """The rows that can be read. Problems are noted for the others."""
    if not (records := correlation_records(inputs)):
        return []
    rows = zip(*map(records.column, (FIRST, SECOND, CORRELATION, REASON)), strict=True)
    return [
        TypedPair(a, b, value, reason or "", row)
        for row, (a, b, value, reason) in enumerate(rows)
        if a and b and value is not None
    ]

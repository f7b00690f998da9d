"""The Correlations table, as it is typed. It serves WBS rows, risks, uncertain cells and tasks.

Rules: Correlation
- The default is a floor, and is never added to what two rows share already through a model or an
  input. Tasks have it with tasks, and costs with costs.
- `Correlations` takes a row for each pair, or a matrix. A blank is the default, and 0 is
  independent. A pair is two rows or risks, two uncertain cells or two tasks. One with a percentage
  row applies to the percentage.
- Other pairs rise where the set ones force it. A set that no correlation matrix comes within 0.018
  of is refused, as is a strongly negative pair that cannot keep the default with all the others.
- Rows with the same `From` or `Moves with` move in step. Programs of one CER keep the correlation
  that it gives them, unless the default is above 0.3, as their sum's 80% range would otherwise hold
  about 90%.
- A risk's one draw decides whether it occurs and its size, so it occurs more often when other rows
  run high.
- The default joins bad with bad, so an input that lowers the total gets it with a minus sign. With
  no WBS or `Total cell`, the total is the largest output that is named as a cost, or else the
  largest.
"""

from typing import NamedTuple

from cmmc_xl.analyses.program.schema import CORRELATION, CORRELATIONS, FIRST, REASON, SECOND, WBS
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.cells.problems import refusal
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
    found = []
    for pair in _all_pairs(inputs):
        are_tasks = [tasks.knows(name) for name in (pair.a, pair.b)]
        are_rows = [key(name) in rows for name in (pair.a, pair.b)]
        if all(are_tasks) and all(are_rows):
            said = f"The pair {pair.a} and {pair.b} in Correlations is taken as rows of the WBS."
            inputs.cautions[f'{said} For tasks, type "Schedule: {pair.a}" and the like.'] = None
        elif all(are_tasks):
            found.append(pair)
        elif are_rows.count(True) == 1 and are_tasks[are_rows.index(False)]:
            raise refusal(
                inputs.table(CORRELATIONS).where(pair.row, FIRST),
                "A task cannot be paired with a cost.",
                "For a cost that follows a task, give it a Time-dependent share.",
            )
    return found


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

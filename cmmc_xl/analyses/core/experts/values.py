"""An answer's numbers, read in the unit and as the kind of what it is about."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, TypeAlias

from cmmc_xl.analyses.core.experts import schema as t
from cmmc_xl.analyses.core.experts.answers import Answer, by_table
from cmmc_xl.cells.problems import Problems
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import NUMBER, Column
from cmmc_xl.inputs.typed import BadValue, has_percent_sign, key, shown

if TYPE_CHECKING:
    from cmmc_xl.analyses.core.experts.topics import Topic

Values: TypeAlias = dict[Column, float | str]
"""By the columns of `ENTRIES` that are filled in. A rating, and what cannot be read, is text."""


def _amount(cell: Cell, unit: str) -> float:
    if has_percent_sign(cell):
        cause = "This is a percentage, or formatted as one, but the item is an amount."
        raise BadValue(cause, "Format the cell as a number, and type the amount.")
    return float(NUMBER.parse(cell, unit))


ANSWERED_AMOUNT = replace(NUMBER, parse=_amount)


def values_of(answers: Sequence[Answer], problems: Problems | None = None) -> dict[Answer, Values]:
    """Problems go to their tables' own, unless others are given."""
    alike: dict[Topic | None, list[Answer]] = defaultdict(list)
    for answer in answers:
        alike[answer.topic].append(answer)
    found: dict[Answer, Values] = {answer: {} for answer in answers}
    for topic, same in alike.items():
        for column in t.ENTRIES:
            for records, own in by_table(a for a in same if column in a.cells):
                read, unit = column, ""
                if topic and column in t.CORNERS:
                    read, unit = replace(column, kind=topic.kind), topic.unit
                    records.assumed_units[column.header] = unit
                view = records.noting(problems) if problems is not None else records
                for answer, value in zip(own, view.column(read, unit), strict=True):
                    is_number = isinstance(value, float) and column is not t.RATING
                    found[answer][column] = value if is_number else shown(answer.cells[column])
    return found


def differing(one: Values, other: Values) -> list[Column]:
    return [column for column in t.ENTRIES if _is_other(one.get(column), other.get(column))]


def _is_other(one: float | str | None, other: float | str | None) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return not math.isclose(one, other, rel_tol=1e-13, abs_tol=1e-13)  # Some save 15 digits.
    return key(shown(one)) != key(shown(other))


def corners_of(values: Values) -> tuple[float, float, float] | None:
    """Min, Most likely and Max, if they can be read. Most likely alone is a fixed value."""
    low, mode, high = (values.get(corner) for corner in t.CORNERS)
    if low is None and high is None:
        low = high = mode
    if isinstance(low, float) and isinstance(mode, float) and isinstance(high, float):
        return low, mode, high
    return None

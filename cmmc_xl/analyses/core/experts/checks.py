"""Refuses a view that cannot be used, and asks about one that looks like a slip."""

from collections.abc import Mapping
from statistics import median_low

from cmmc_xl.analyses.core.experts import schema as t
from cmmc_xl.analyses.core.experts.answers import Answer
from cmmc_xl.analyses.core.experts.topics import Topic
from cmmc_xl.analyses.core.experts.values import Values, corners_of
from cmmc_xl.analyses.core.money.schema import PRICE_YEAR
from cmmc_xl.analyses.core.phrases import figure
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.schema import RATE
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.typed import key, quote, shown

_FAR = 50
"""So many times another figure is more often a slip of the unit than a view."""
_FAR_END = 200
_NEAR = 2


def _is_in_other_terms(answer: Answer, topic: Topic) -> bool:
    if not answer.unit or answer.records.grid.settled:
        return False
    bare = "%" if topic.form == "percent" else topic.unit
    if answer.history and shown(topic.records.peek(PRICE_YEAR)[0]):  # A form would have named it.
        bare = topic.terms
    return key(answer.unit) not in (key(bare), key(topic.terms))


def usable_corners(
    answer: Answer, topic: Topic, values: Values
) -> tuple[float, float, float] | None:
    """Min, Most likely and Max, or None once a problem has been noted."""
    if topic.source:
        cause = f"{topic.title} takes its estimate from {quote(topic.source)}."
        answer.problem(t.LIKELY, cause, "Clear its From, or this range.")
        return None
    if _is_in_other_terms(answer, topic):
        now = f"in {quote(topic.terms)}" if topic.terms else "in another unit"
        cause = f"This was given in {quote(answer.unit)}, but {topic.title} is now {now}."
        answer.problem(t.FORM_UNIT, cause, f"Convert its numbers, and clear {t.FORM_UNIT.header}.")
        return None
    blank = [corner for corner in t.CORNERS if corner not in values]
    if blank and blank != [t.MIN, t.MAX]:
        answer.problem(blank[0], f"{blank[0].header} is blank.", "Give all three.")
        return None
    if (corners := corners_of(values)) is None:
        return None
    low, mode, high = corners
    if high <= mode <= low < 0:  # A saving is often given from the least to the most.
        low, high = high, low
    if not low <= mode <= high:
        given = ", ".join(f"{value:.12g}" for value in corners)
        cause = f"Min, Most likely and Max are not in rising order: {given}."
        answer.problem(t.MIN, cause, "Correct this row.")
        return None
    if high < topic.spent * (1 - 1e-9) and topic.spent > 0 and not answer.records.grid.settled:
        cause = f"Even this is less than the {figure(topic.spent)} that {topic.title} has spent."
        answer.problem(t.MAX, cause, "Give the cost at completion, or delete this row.")
        return None
    if low < 0 and topic.records.column(topic.columns.distribution) == ["lognormal"]:
        cause = f"{topic.title} is lognormal, and so cannot go below zero."
        answer.problem(t.MIN, cause, "Correct this, or give that row another Distribution.")
        return None
    return low, mode, high


def ask_about_slips(topic: Topic, ranges: Mapping[Answer, TypedRange]) -> None:
    usual = topic.own or median_low(size.mode for size in ranges.values())
    whose = "the workbook has" if topic.own else "the panel's middle view is"
    for answer, size in ranges.items():
        if _is_after_rate(topic, size):
            column, remedy = t.LIKELY, "Divide it by that rate."
            cause = f"This is near {topic.title} after its Rate, but is read as before it."
        elif usual and (far := _far_corner(size, usual)):
            column, value = far
            cause = f"This is {figure(value)} for {topic.title}, where {whose} {figure(usual)}."
            remedy = f"Check its sign, and that it is in {topic.unit or 'the same unit'}."
        elif _may_count_something_else(topic, size):
            column, remedy = t.LIKELY, "Check that it is in the unit that the row's Rate is for."
            cause = f"This is {figure(size.mode)} for {topic.title}, where {whose} {figure(usual)}."
        else:
            continue
        if not answer.is_vouched_for:
            answer.problem(column, cause, f"{remedy} {answer.how_to_vouch}")


def _far_corner(size: TypedRange, usual: float) -> tuple[Column, float] | None:
    """All zeros are more often a way to pass than a view that it is free."""
    is_far = size.mode and not 1 / _FAR < size.mode / usual < _FAR
    if is_far or not (size.low or size.high):
        return t.LIKELY, size.mode
    ends = ((t.MIN, size.low), (t.MAX, size.high))
    return next((e for e in ends if e[1] and not 1 / _FAR_END < abs(e[1] / usual) < _FAR_END), None)


def _is_after_rate(topic: Topic, size: TypedRange) -> bool:
    rate = topic.records.numbers(RATE)[0] or 1.0
    if not topic.own or 1 / _NEAR**2 < rate < _NEAR**2:
        return False
    return 1 / _NEAR < size.mode / (topic.own * rate) < _NEAR


def _may_count_something_else(topic: Topic, size: TypedRange) -> bool:
    """A row can go from hours to days by its figure and its Rate alone, with no unit retyped."""
    if not topic.own or topic.form != "amount" or topic.records.numbers(RATE)[0] in (None, 1):
        return False
    return not (size.low <= topic.own <= size.high or 1 / _NEAR < size.mode / topic.own < _NEAR)

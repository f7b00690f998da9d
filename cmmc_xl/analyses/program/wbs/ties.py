"""Which part of the schedule each row of the WBS is tied to, and how much of it is time."""

from collections.abc import Mapping
from datetime import date
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.kinds import YEARS
from cmmc_xl.analyses.program.tasks.reading import TypedSchedule, read_schedule
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.followers import costs_followed, rows_followed
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.engine.schedule.calendars import DAY, MOST_YEARS, WorkCalendar
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue, key

T = TypeVar("T")


class Span(NamedTuple):
    """From the start of one task to the finish of another. With neither, the whole schedule."""

    first: int | None = None
    last: int | None = None


class Tie(NamedTuple):
    span: Span
    share: float
    """Of its cost to go, which grows with the time that the span takes."""


class Interval(NamedTuple):
    """Two moments."""

    start: int
    finish: int


@once
def ties_of(inputs: Inputs) -> dict[str, Tie]:
    """For the rows that have one. A schedule of one task is that of every row."""
    if not t.has_schedule(inputs):
        return {}
    wbs, schedule = read_wbs(inputs), read_schedule(inputs)
    spans, shares = _typed(inputs)
    whole = Span(schedule.active[0], schedule.active[0]) if len(schedule.active) == 1 else Span()
    followed, found = rows_followed(inputs), {}

    def inherited(code: str, typed: Mapping[str, T]) -> T | None:
        return next((typed[each] for each in wbs.lineage(code) if each in typed), None)

    for code in wbs.rows:
        span, share = inherited(code, spans), inherited(code, shares)
        if span is None and (share is not None or whole != Span()):
            span = whole
        # A fee grows with what it follows, and a risk has a delay of its own.
        if code in followed or not wbs.is_a_cost(code) or wbs.is_a_risk(code):
            share = None if code in wbs.differences else shares.get(code)
        if span is not None:
            found[code] = Tie(span, share or 0.0)
    for code in followed.keys() - found.keys():
        costs = sorted(costs_followed(inputs, code), key=lambda each: -wbs.amounts.get(each, 0))
        if costs and costs[0] in found:
            found[code] = Tie(found[costs[0]].span, 0.0)
    _check_lengths(inputs, found)
    inputs.problems.raise_any()
    return found


def _typed(inputs: Inputs) -> tuple[dict[str, Span], dict[str, float]]:
    """By code, what each row or sum says itself."""
    wbs, tasks = read_wbs(inputs), read_schedule(inputs).rows
    records, spans, shares, idle = wbs.records, dict[str, Span](), {}, []
    rows = dict(wbs.table_rows)
    rows |= {} if wbs.shown_total.row is None else {TOTAL: wbs.shown_total.row}
    typed = [*zip(*map(records.column, t.TIME_COLUMNS), strict=True)]
    for code, row in rows.items():
        *names, share = typed[row]
        ends = []
        for column, name in zip((t.FROM_TASK, t.TO_TASK), names, strict=True):
            try:
                ends += [tasks.find(name)] if name else []
            except BadValue as bad:
                records.problem(row, column, bad.cause, bad.remedy)
        if None in ends:
            idle.append(wbs.label(code))
            shares[code] = 0.0
            continue
        spans |= {code: Span(ends[0], ends[-1])} if ends else {}
        shares |= {} if share is None else {code: share}
    if idle:
        inputs.cautions[
            f"The tasks of {listing(idle, 3)} are left out, so no slip reaches that cost."
        ] = None
    return spans, shares


def _check_lengths(inputs: Inputs, ties: Mapping[str, Tie]) -> None:
    wbs, schedule = read_wbs(inputs), read_schedule(inputs)
    for code, (span, share) in ties.items():
        start, finish = _in_plan(schedule, span)
        calendar, left = calendar_of(schedule, span), priced(inputs, span)
        has_no_time = calendar.working_at(left.finish) <= calendar.working_at(left.start)
        holder = next((wbs.places[each] for each in wbs.lineage(code) if each in wbs.places), None)
        if holder and finish < start:
            cause = "This task is planned to finish before the row's From task starts."
            holder.records.problem(holder.row, t.TO_TASK, cause, "Correct one of the two.")
        elif holder and share and has_no_time and finish > costs_begin(inputs, schedule):
            cause = "No time is planned between its tasks, so there is none to grow with."
            holder.records.problem(holder.row, t.TIME_DEPENDENT, cause, "Name other tasks.")


def calendar_of(schedule: TypedSchedule, span: Span) -> WorkCalendar:
    """That in which a span's length is counted."""
    is_one_task = span.first is not None and span.first == span.last
    return schedule.project.tasks[span.first or 0].calendar if is_one_task else schedule.calendar


def _in_plan(schedule: TypedSchedule, span: Span) -> Interval:
    plan = schedule.plan
    if span.first is None or span.last is None:
        return Interval(min(plan.starts[row] for row in schedule.active), plan.end)
    return Interval(plan.starts[span.first], plan.finishes[span.last])


def costs_begin(inputs: Inputs, schedule: TypedSchedule) -> int:
    """The moment from which costs are to go. Years may be closed while no task has progress."""
    if (through := closed_through(inputs)) is None:
        return schedule.now
    starts, years = _year_starts(t.month_number(inputs))
    return max(schedule.now, int(np.interp(through + 1, years, starts)))


def as_planned(inputs: Inputs, span: Span) -> Interval:
    """The part of it that is still to come."""
    schedule = read_schedule(inputs)
    now = costs_begin(inputs, schedule)
    return Interval(*(max(moment, now) for moment in _in_plan(schedule, span)))


@once
def schedule_priced(inputs: Inputs) -> TypedSchedule:
    """The plan that the WBS's amounts and years are for. An option keeps that of the base."""
    return read_schedule(inputs)


def whole_as_priced(inputs: Inputs, span: Span) -> Interval:
    own, before = read_schedule(inputs), schedule_priced(inputs)
    if span.first is None or span.last is None:
        return _in_plan(before, span)
    same = Span(*(before.rows.rows.get(key(own.rows.ids[row or 0])) for row in span))
    is_known = all(row is not None and not before.rows.is_idle(row) for row in same)
    return _in_plan(before, same) if is_known else _in_plan(own, span)


@once
def priced(inputs: Inputs, span: Span) -> Interval:
    """The part of that which is still to come."""
    now = costs_begin(inputs, schedule_priced(inputs))
    return Interval(*(max(moment, now) for moment in whole_as_priced(inputs, span)))


def in_fiscal_years(inputs: Inputs, moments: ArrayLike) -> Floats:
    """With 2027.5 for half way through FY2027."""
    years: Floats = np.interp(np.asarray(moments), *_year_starts(t.month_number(inputs)))
    return years


@cache
def _year_starts(month: int) -> tuple[Floats, Floats]:
    years = range(YEARS[0] - 2, YEARS[-1] + MOST_YEARS)
    starts = [date(year - (month > 1), month, 1).toordinal() * DAY for year in years]
    return np.array(starts, float), np.array(years, float)

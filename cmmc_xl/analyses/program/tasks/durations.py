"""Reads each task's duration and its range, in the working days of its own calendar."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

from cmmc_xl.analyses.core.experts.topics import Topic, topic_key
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import read_ranges
from cmmc_xl.analyses.core.ranges.schema import RangeColumns
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.calendars import (
    ELAPSED_KEY,
    CalendarUse,
    calendar_key,
    check_all_are_used,
    read_patterns,
)
from cmmc_xl.analyses.program.tasks.kinds import duration_kind, length_in
from cmmc_xl.analyses.program.tasks.outline import TaskList, task_list
from cmmc_xl.cells.problems import Problems
from cmmc_xl.engine.schedule.calendars import ALL_HOURS, WorkPattern
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, is_blank, quote, shown, suggestion

_AS_THEY_ARE = "working days of a task"
"""No unit converts to this, so a header's unit is applied once, by the cell's kind."""


@once
def task_calendars(inputs: Inputs) -> list[CalendarUse]:
    """Each task's. One whose duration is in elapsed time works all hours."""
    records, patterns = task_list(inputs).records, read_patterns(inputs)
    unit = records.stated_unit(t.DURATION)
    uses = []
    rows = zip(records.column(t.CALENDAR), records.peek(t.DURATION), strict=True)
    for row, (name, duration) in enumerate(rows):
        if (own := calendar_key(name or "")) not in patterns:
            remedy = f"{suggestion(name, patterns)}List it on Calendars, or clear this."
            records.problem(row, t.CALENDAR, f"There is no calendar {quote(name)}.", remedy)
            own = ""
        use = CalendarUse(own)
        with suppress(BadValue):
            length = length_in(duration, unit)
            spans_holidays = length.spans_holidays and bool(patterns[own].exceptions)
            use = (
                CalendarUse(ELAPSED_KEY) if length.is_elapsed else CalendarUse(own, spans_holidays)
            )
        uses.append(use)
    check_all_are_used(inputs, {*map(calendar_key, map(shown, records.peek(t.CALENDAR)))})
    return uses


def in_days(
    columns: RangeColumns, records: Records, pattern: WorkPattern, signed: bool = False
) -> RangeColumns:
    """The columns, for a calendar. Ends whose headers have no unit take that of the middle."""
    kind = duration_kind(pattern, records.stated_unit(columns.likely), signed)
    ends = columns.low, columns.likely, columns.high
    low, likely, high = (replace(column, kind=kind, required=False) for column in ends)
    return replace(columns, low=low, likely=likely, high=high)


def read_lengths(
    inputs: Inputs, view: Records, columns: RangeColumns, stand_ins: Sequence[float | None] = ()
) -> list[TypedRange | None]:
    return read_ranges(inputs, view, columns, convert_to=_AS_THEY_ARE, own_values=stand_ins)


def by_calendar(inputs: Inputs) -> Iterator[tuple[list[int], Records, WorkPattern]]:
    """The tasks that have durations of their own, in groups."""
    tasks, groups = task_list(inputs), defaultdict[CalendarUse, list[int]](list)
    for row, own in enumerate(task_calendars(inputs)):
        if not (row in tasks.summaries or tasks.is_idle(row)):
            groups[own].append(row)
    for own, rows in groups.items():
        yield rows, tasks.records.only(rows), own.pattern(inputs)


@once
def read_durations(inputs: Inputs) -> dict[int, TypedRange]:
    """With the experts' views mixed in."""
    found, views = {}, pooled(inputs)
    for rows, view, pattern in by_calendar(inputs):
        columns = in_days(t.RANGE, view, pattern)
        panels = [views.get(topic_key(view, n, columns)) for n in range(len(view))]
        stand_ins = [panel.middle if panel else None for panel in panels]
        blanks = map(is_blank, view.peek(t.DURATION))
        ranges = read_lengths(inputs, view, columns, stand_ins)
        for n, (typed, panel, is_empty) in enumerate(zip(ranges, panels, blanks, strict=True)):
            if typed:
                found[rows[n]] = panel.mixed_range(typed) if panel else typed
            elif is_empty:
                view.problem(
                    n, t.DURATION, "Duration is blank.", "Fill it in, with 0 for a milestone."
                )
    _refuse_ranges_on_summaries(task_list(inputs))
    return found


def _refuse_ranges_on_summaries(tasks: TaskList) -> None:
    """A Below and Above for every row is not meant for them."""
    view = tasks.records.only(row for row in sorted(tasks.summaries) if not tasks.is_idle(row))
    for column in (t.RANGE.low, t.RANGE.high):
        for row, cell in enumerate(view.peek(column)):
            if not (is_blank(cell) or view.formulas(column)[row]):
                cause = "This is a summary, whose dates are those of the tasks under it."
                view.problem(row, column, cause, "Give the range to those.")


def task_topics(inputs: Inputs) -> Iterator[Topic]:
    """Each task's duration, for the experts."""
    if not t.has_schedule(inputs):
        return
    tasks = task_list(inputs)
    for rows, view, pattern in by_calendar(inputs):
        columns = in_days(t.RANGE, view, pattern)
        answered = replace(columns.likely, kind=duration_kind(pattern))
        unit = "calendar days" if pattern == ALL_HOURS else "working days"
        quiet = view.noting(Problems())
        owns, ends = quiet.column(columns.likely), tasks.dates[t.ACTUAL_FINISH]
        for n, (row, share) in enumerate(zip(rows, quiet.column(t.COMPLETE), strict=True)):
            words = partial(str, f"the whole duration of {tasks.label(row)}, in {unit}")
            topic = Topic(
                tasks.label(row), view.only([n]), columns, answered.kind, words, owns[n], unit
            )
            yield replace(
                topic,
                spellings=[name for name in (tasks.ids[row], tasks.names[row]) if name],
                groups=[tasks.label(each) for each in tasks.lineage(tasks.parents[row])],
                is_finished=bool(ends[row]) or share == 1,
            )

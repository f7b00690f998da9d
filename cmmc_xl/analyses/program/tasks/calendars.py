"""Reads the calendars."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.program.tasks.kinds import Moment
from cmmc_xl.analyses.program.tasks.schema import (
    CALENDAR_NAME,
    CALENDARS,
    MAX_CALENDARS,
    NOTE,
    PROJECT_CALENDAR,
    THROUGH,
    WHICH_DAYS,
    WORKED,
)
from cmmc_xl.engine.schedule.calendars import (
    ALL_HOURS,
    FIVE_DAYS,
    OFFICE_HOURS,
    Shifts,
    WorkPattern,
)
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote

_PROJECTS_OWN = ("", key(PROJECT_CALENDAR), "standard", "default")
_SEVEN_DAYS = WorkPattern((OFFICE_HOURS,) * 7)
ELAPSED_KEY = "24hours"
BUILT_IN = {"7days": _SEVEN_DAYS, "7-day": _SEVEN_DAYS, ELAPSED_KEY: ALL_HOURS}
_LONGEST_RUN = 3_660


def calendar_key(name: str) -> str:
    """Project pastes "None" for a task that has no calendar of its own."""
    return "" if key(name) in (*_PROJECTS_OWN, "none") else key(name)


@once
def read_patterns(inputs: Inputs) -> dict[str, WorkPattern]:
    """By `calendar_key`. One that lists no weekdays has the project's."""
    found = {"": FIVE_DAYS, **BUILT_IN}
    if not (records := inputs.find(CALENDARS)):
        return found
    weeks = defaultdict[str, dict[int, Shifts]](dict)
    dates: dict[str, dict[int, Shifts]] = {"": {}}
    first_rows: dict[str, int] = {}
    columns = (records.column(c) for c in (CALENDAR_NAME, WHICH_DAYS, THROUGH, WORKED, NOTE))
    for row, (name, days, through, hours, _) in enumerate(zip(*columns, strict=True)):
        first_rows.setdefault(own := calendar_key(name or ""), row)
        dates.setdefault(own, {})
        if isinstance(days, Moment):
            first, last = days.day.toordinal(), (through or days).day.toordinal()
            if not first <= last <= first + _LONGEST_RUN:
                cause = "This is not within ten years after the first date."
                records.problem(row, THROUGH, cause, "Correct one of the two.")
                continue
            dates[own] |= dict.fromkeys(range(first, last + 1), hours or ())
        elif through:
            records.problem(row, THROUGH, "Weekdays hold for all dates.", "Clear this.")
        elif days:
            weeks[own] |= dict.fromkeys(days, OFFICE_HOURS if hours is None else hours)
    if len(dates) > MAX_CALENDARS:
        cause = f"There are {len(dates):,} calendars, and the limit is {MAX_CALENDARS}."
        records.problems.add(records.where_header(), cause, "Combine some.")
    for own, exceptions in dates.items():
        week = _week(weeks[own], found.get(own, found[""]).week)
        if any(week):
            found[own] = WorkPattern(week, exceptions)
        else:
            cause = "This calendar works on no day of the week."
            records.problem(first_rows[own], WHICH_DAYS, cause, "Give it some.")
    return found


class CalendarUse(NamedTuple):
    """A calendar by its key, with or without its holidays."""

    key: str = ""
    spans_holidays: bool = False

    def pattern(self, inputs: Inputs) -> WorkPattern:
        own = read_patterns(inputs)[self.key]
        return WorkPattern(own.week) if self.spans_holidays else own


def _week(listed: Mapping[int, Shifts], usual: tuple[Shifts, ...]) -> tuple[Shifts, ...]:
    """A list with any of Monday to Friday at work is the whole week. Another amends the usual."""
    is_whole = any(listed.get(day) for day in range(5))
    return tuple(listed.get(day, () if is_whole else usual[day]) for day in range(7))


def check_all_are_used(inputs: Inputs, used: Collection[str]) -> None:
    records = inputs.find(CALENDARS)
    names = (
        {calendar_key(name or ""): name for name in records.column(CALENDAR_NAME)}
        if records
        else {}
    )
    if idle := [quote(name) for own, name in names.items() if own and own not in used]:
        inputs.cautions[
            f"No task has the calendar {listing(idle, 3, 'or')}. For the project's own, leave its "
            "name blank."
        ] = None

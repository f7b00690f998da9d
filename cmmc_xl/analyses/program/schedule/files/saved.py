"""A schedule as a program saved it, whichever program that was."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date, datetime
from itertools import count
from typing import Literal

from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.calendars import BUILT_IN, calendar_key
from cmmc_xl.analyses.program.tasks.kinds import YEARS, Moment
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.engine.schedule.calendars import DAY, WorkPattern
from cmmc_xl.engine.schedule.tasks import Constraint
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.typed import number, quote

MAX_BYTES = 200_000_000


def damaged(place: str, cause: str) -> InputError:
    return refusal(place, cause, "Export the schedule again.")


def moment_in(text: str | None, place: str) -> Moment | None:
    if not text:
        return None
    try:
        found = datetime.fromisoformat(text)
    except ValueError:
        raise damaged(place, f"{quote(text)} is not a date.") from None
    if found.year not in YEARS:
        raise damaged(place, f"{quote(text)} is not from {YEARS[0]} to {YEARS[-1]}.")
    return Moment(found.date(), 60 * found.hour + found.minute)


def number_at(text: str | None, place: str) -> float:
    """Zero for a blank."""
    try:
        return number(float((text or "0").replace(",", ".")))
    except ValueError:
        raise damaged(place, f"{quote(text)} is not a number.") from None


def shift_between(start: str | None, end: str | None, place: str) -> list[tuple[int, int]]:
    """An end at or before the start is on the next day, and is taken as that part of this one."""
    if not (start and end):
        return []
    first, last = (
        round(
            sum(
                number_at(n, place) * size
                for n, size in zip(time.split(":"), (60, 1), strict=False)
            )
        )
        for time in (start, end)
    )
    if not (0 <= first <= DAY and 0 <= last <= DAY):
        raise damaged(place, f"{quote(start)} to {quote(end)} is not within a day.")
    return [(first, last)] if first < last else [(0, last), (first, DAY)]


@dataclass
class SavedLink:
    source: str
    kind: str
    lag: float = 0
    """In minutes, or as a percentage."""
    unit: Literal["working", "elapsed", "%"] = "working"


@dataclass
class SavedTask:
    id: str
    name: str
    calendar: str
    minutes: float = 0
    remaining: float | None = None
    is_elapsed: bool = False
    parent: str = ""
    mode: str = t.AUTOMATIC
    links: list[SavedLink] = field(default_factory=list)
    constraints: list[tuple[Constraint, Moment | None]] = field(default_factory=list)
    dates: dict[Column, Moment | None] = field(default_factory=dict)


@dataclass
class SavedSchedule:
    tasks: list[SavedTask]
    calendars: dict[str, WorkPattern]
    """By name. The project's own is `PROJECT_CALENDAR`."""
    start: Moment
    status: date | None
    lag_calendar: str
    out_of_sequence: Sequence[str]
    """The ways in which the program may have treated such work."""
    remarks: list[str] = field(default_factory=list)


class CalendarNames:
    """Gives each different calendar one name that Schedule can use."""

    def __init__(self, own: WorkPattern, start: Moment) -> None:
        self._first = start.day.toordinal() - 366
        self.patterns = {t.PROJECT_CALENDAR: own.from_day(self._first)}

    def of(self, name: str, pattern: WorkPattern) -> str:
        pattern = pattern.from_day(self._first)
        if known := next((n for n, each in self.patterns.items() if each == pattern), ""):
            return known
        taken = {*map(calendar_key, self.patterns), *BUILT_IN}
        names = (f"{name} {n}".strip() if n > 1 else name for n in count(1))
        name = next(each for each in names if calendar_key(each) not in taken)
        self.patterns[name] = pattern
        return name

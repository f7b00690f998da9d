"""Durations, links, moments and hours, as people and scheduling programs write them."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import date, datetime
from functools import lru_cache, partial
from typing import NamedTuple

from cmmc_xl.analyses.core.money.kinds import DATE_KIND
from cmmc_xl.cells.addresses import stretches
from cmmc_xl.cells.values import Cell, Date, Percent
from cmmc_xl.engine.schedule.calendars import DAY, OFFICE_HOURS, Shifts, WorkPattern, merged
from cmmc_xl.inputs.declare import Column, Kind
from cmmc_xl.inputs.misspellings import fits
from cmmc_xl.inputs.typed import BadValue, key, number, number_in, quote, refuse_date, shown

MOST_DAYS = 36_500
_DAYS_IN_A_YEAR = 365.25
_AMOUNT = re.compile(
    r"([-+]?[\d.,]+(?:e[-+]?\d+)?)(e(?=[a-z%])|c(?=d)|elapsed|calendar|working|work)?([a-z%]*)\.?[?*]?"
)
_UNITS = {
    "min": ("min", "mins", "minute", "minutes"),
    "h": ("h", "hr", "hrs", "hour", "hours"),
    "d": ("", "d", "dy", "dys", "day", "days", "wd"),
    "w": ("w", "wk", "wks", "week", "weeks"),
    "mo": ("mo", "mos", "mon", "mons"),
    "month": ("month", "months", "mth", "mths"),
    "y": ("y", "yr", "yrs", "year", "years"),
    "%": ("%",),
}
_UNIT_OF = {spelling: unit for unit, spellings in _UNITS.items() for spelling in spellings}
_HOW_LONG = 'Type working days, or add a unit, as in "3 weeks", "4h" or "10 calendar days".'


class Length(NamedTuple):
    """A length of time, before it is known in which calendar."""

    amount: float
    unit: str = "d"
    is_elapsed: bool = False

    @property
    def spans_holidays(self) -> bool:
        """A year is a year, however many holidays are in it."""
        return self.unit in ("month", "y")

    def days(self, pattern: WorkPattern) -> float:
        """In the working days of a calendar."""
        week = pattern.days_a_week
        if self.is_elapsed and self.unit in ("min", "h", "d", "mo"):
            return (
                self.amount * {"min": 1 / DAY, "h": 1 / 24, "d": 1, "mo": 30}[self.unit] * week / 7
            )
        year = week * _DAYS_IN_A_YEAR / 7
        sizes = {"min": 1 / pattern.day, "h": 60 / pattern.day, "d": 1, "w": week}
        days = self.amount * (sizes | {"mo": 20, "month": year / 12, "y": year})[self.unit]
        # A part of a day would take three years into a fourth.
        return math.trunc(days) if self.spans_holidays and abs(self.amount) >= 1 else days


@lru_cache(maxsize=4096)
def _length(text: str, unit: str) -> Length | None:
    match = _AMOUNT.fullmatch(text)
    if (
        match
        and not (match[2] or match[3])
        and (stated := _length(f"1{unit}", "") if unit else None)
    ):
        return stated._replace(amount=number(match[1]))
    if match and match[3] == "m":
        raise BadValue('"m" could be minutes or months.', 'Type "min" or "months".')
    if not match or match[3] not in _UNIT_OF:
        return None
    is_elapsed = match[2] in ("e", "c", "elapsed", "calendar")
    return Length(number(match[1]), _UNIT_OF[match[3]], is_elapsed)


def length_in(cell: Cell, unit: str = "") -> Length:
    """`unit` is that of the column, if its header has one."""
    refuse_date(cell)
    if isinstance(cell, float) and not (unit or isinstance(cell, Percent)):
        return Length(number(cell))
    found = None if isinstance(cell, Percent) else _length(key(shown(cell)), key(unit))
    if found is None or found.unit == "%":
        raise BadValue(f"{quote(cell)} is not a length of time.", _HOW_LONG)
    return found


def duration_kind(pattern: WorkPattern, usual_unit: str = "", signed: bool = False) -> Kind:
    """It gives the working days of a calendar."""

    def parse(cell: Cell, unit: str) -> float:
        days = length_in(cell, unit or usual_unit).days(pattern)
        if abs(days) > MOST_DAYS or (days < 0 and not signed):
            raise BadValue(f"{quote(cell)} is not from 0 to {MOST_DAYS:,} days.", "Correct it.")
        return days

    return Kind('working days, or a time such as "3 weeks"', parse, measure="amount")


class TypedLink(NamedTuple):
    source: str
    kind: str = "FS"
    lag: Length = Length(0)

    def __str__(self) -> str:
        amount, unit, is_elapsed = self.lag
        lag = f"{amount:+.10g}{'e' * is_elapsed}{unit}" if amount else ""
        return f"{self.source} {self.kind}{lag}" if lag or self.kind != "FS" else self.source


_LINK = re.compile(r"(.*?)[ :]*(FS|SS|FF|SF)? *(?:([-+]) *([\d.]+ *[a-z% ]*\??))?", re.I | re.S)
_LONGEST_LINK = 200


def links_in(cell: Cell, is_task: Callable[[str], bool]) -> list[TypedLink]:
    """From a list such as "3, 12SS+5d". An ID may itself hold dashes or end in "SS"."""
    refuse_date(cell)
    if is_task(text := shown(cell)):
        return [TypedLink(text)]
    if isinstance(cell, float):
        cause = f"There is no task {quote(cell)}."
        is_list = not cell.is_integer() or cell >= 1_000
        remedy = "Correct it. A list that is pasted from Project needs its column ID."
        raise BadValue(cause, "Type a list of tasks as text." if is_list else remedy)
    parts = (part.strip() for part in re.split(r"[;\n]" if ";" in text else r"[,\n]", text))
    return [_link(part, is_task) for part in parts if part and part not in ("-", "none")]


def _link(text: str, is_task: Callable[[str], bool]) -> TypedLink:
    if is_task(text):
        return TypedLink(text)
    # The lag is the last signed number, and so the longest ID is tried first.
    for end in range(min(len(text), _LONGEST_LINK) - 1, 0, -1):
        rest = _LINK.fullmatch(text[end:].replace(",", ".")) if is_task(text[:end]) else None
        if rest and not rest[1]:
            if not rest[2] and rest[3] == "-" and is_task(rest[4]):
                remedy = f'List each task, or type "{text[:end].strip()}FS-{rest[4]}d" for a lead.'
                raise BadValue(f"{quote(text)} could be a run of tasks, or a lead.", remedy)
            lag = _length(key(f"{rest[3]}{rest[4]}"), "") if rest[3] else Length(0)
            if lag is None or abs(lag.amount) > MOST_DAYS * DAY:
                raise BadValue(f"The lag in {quote(text)} is not a length of time.", _HOW_LONG)
            return TypedLink(text[:end].strip(), (rest[2] or "FS").upper(), lag)
    name = (match := _LINK.fullmatch(text[:_LONGEST_LINK])) and match[2] and match[1]
    remedy = 'List what is under Task, with commas between, as in "3, 12SS+5d".'
    raise BadValue(f"There is no task {quote(name or text)}.", remedy)


class Moment(NamedTuple):
    day: date
    minute: int | None = None

    def __str__(self) -> str:
        clock = "" if self.minute is None else " {:02}:{:02}".format(*divmod(self.minute, 60))
        return f"{self.day.isoformat()}{clock}"

    def at(self, is_finish: bool) -> int:
        """A day alone stands for its start, or for its end if it is that of a finish."""
        minute = DAY * is_finish if self.minute is None else self.minute
        return self.day.toordinal() * DAY + minute


_WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
_MOMENT = re.compile(
    r"(?:(mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(.*?)"
    r"(?:[ T](\d\d?):(\d\d)(?::\d\d)? ?([ap]m)?)?(?: A|\*)?",
    re.I,
)
_ORDERS = ("%m/%d", "%d/%m")
YEARS = range(1950, 2200)


def _moment(cell: Cell, orders: Sequence[str] = _ORDERS) -> Moment:
    if isinstance(cell, Date):
        minutes = round(cell % 1 * DAY)
        if isinstance(cell.day, datetime):
            minutes = 60 * cell.day.hour + cell.day.minute
        found = Moment(DATE_KIND.parse(cell, ""), minutes or None)
    elif match := _MOMENT.fullmatch(" ".join(shown(cell)[:100].split())):
        weekday, day, hour, minute, half = match.groups()
        hours = int(hour or 0) % 12 + 12 * (half.lower() == "pm") if half else int(hour or 0)
        minutes = 60 * hours + int(minute or 0)
        if minutes > DAY:
            raise BadValue(f"{quote(cell)} has no such time of day.", "Correct it.")
        # A day that a script has made text of comes with a time of 00:00:00.
        is_timed = hour is not None and not shown(cell).endswith("00:00:00")
        found = Moment(_day(day, weekday or "", orders), minutes if is_timed else None)
    if found.day.year not in YEARS:
        raise BadValue(f"{quote(cell)} is not from {YEARS[0]} to {YEARS[-1]}.", "Correct it.")
    return found


def _day(text: str, weekday: str, orders: Sequence[str]) -> date:
    """Project pastes "Mon 1/4/27", where the weekday may tell the month from the day."""
    with suppress(ValueError):
        return date.fromisoformat(text if text[4:5] == "-" else "")
    days = set()
    for start in (*(f"{order}/" for order in orders), "%d.%m.", "%d-%b-"):
        for year in ("%y", "%Y"):
            with suppress(ValueError):
                days.add(datetime.strptime(text, start + year).date())
    days = {day for day in days if weekday.lower() in ("", _WEEKDAYS[day.weekday()])}
    if len(days) == 1:
        return days.pop()
    day: date = DATE_KIND.parse(text, "")
    if len(re.findall(r"[a-z]+|\d+", text, re.I)) < 3:
        raise BadValue(f"{quote(text)} is a month.", "Give the day too.")
    return day


def _optional_moment(cell: Cell, unit: str, orders: Sequence[str] = _ORDERS) -> Moment | None:
    return None if key(shown(cell)) in ("na", "n/a", "-") else _moment(cell, orders)


MOMENT = Kind("a date, with a time if need be", _optional_moment, "input date")


def moment_kind(cells: Iterable[Cell]) -> Kind:
    """For a table in which some dates may show whether all have the month or the day first."""
    slashed = {cell for cell in cells if isinstance(cell, str) and "/" in cell}
    kinds = (replace(MOMENT, parse=partial(_optional_moment, orders=[each])) for each in _ORDERS)
    fitting = [kind for kind in kinds if fits(Column("", kind, ""), slashed)]
    return fitting[0] if len(fitting) == 1 else MOMENT


def _days(cell: Cell, unit: str) -> tuple[int, ...] | Moment:
    """Weekdays from Monday as 0, or one date."""
    text = shown(cell).lower()
    if any(map(str.isdigit, text)):
        return _moment(cell)
    found: list[int] = []
    for part in re.split(r"\s*(?:,|;|&|\band\b)\s*", text):
        ends = [end[:3] for end in re.split(r"\s*(?:-|–|\bto\b)\s*", part)]
        if len(ends) > 2 or not set(ends) <= set(_WEEKDAYS):
            raise BadValue(f"{quote(cell)} is neither weekdays nor a date.", 'Type "Mon-Fri", say.')
        first, last = _WEEKDAYS.index(ends[0]), _WEEKDAYS.index(ends[-1])
        found += ((first + n) % 7 for n in range((last - first) % 7 + 1))
    return tuple(found)


def weekdays_in_words(days: Iterable[int]) -> str:
    names = [name.title() for name in _WEEKDAYS]
    runs = stretches(days)
    return ", ".join(names[a] if a == b else f"{names[a]}-{names[b]}" for a, b in runs)


_SHIFT = re.compile(r"(\d\d?)(?::(\d\d))?(?:-|–|to)(\d\d?)(?::(\d\d))?")


def _hours(cell: Cell, unit: str) -> Shifts:
    refuse_date(cell)
    if key(shown(cell)) in ("off", "none", "holiday", "-"):
        return ()
    if (hours := number_in(cell)) is not None and 0 <= hours <= 24:
        start = min(8 * 60, DAY - round(60 * hours))
        return OFFICE_HOURS if hours == 8 else merged([(start, start + round(60 * hours))])
    shifts = []
    for part in re.split("[,;]", key(shown(cell))):
        a, b, c, d = (
            (int(n or 0) for n in match.groups()) if (match := _SHIFT.fullmatch(part)) else [0] * 4
        )
        if not 60 * a + b < 60 * c + d <= DAY:
            remedy = 'Type a number of hours, or times such as "08:00-12:00, 13:00-17:00".'
            raise BadValue(f"{quote(cell)} is not the working hours of one day.", remedy)
        shifts.append((60 * a + b, 60 * c + d))
    return merged(shifts)


def hours_in_words(shifts: Shifts) -> str:
    times = ("{:02}:{:02}-{:02}:{:02}".format(*divmod(a, 60), *divmod(b, 60)) for a, b in shifts)
    return ", ".join(times) or "off"


DAYS = Kind('weekdays such as "Mon-Fri", or a date', _days, "input date")
HOURS = Kind('hours, or times such as "08:00-16:00"', _hours, "input text")

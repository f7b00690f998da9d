"""The calendars in Microsoft Project's XML, whose exceptions may recur."""

from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np
from lxml.etree import _Element as Element

from cmmc_xl.analyses.program.schedule.files.saved import moment_in, number_at, shift_between
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.schedule.calendars import OFFICE_HOURS, Shifts, WorkPattern, merged

_MOST_DAYS = 20_000
_LONGEST_PERIOD = 73_000
_LAST = 4
_DAILY, _YEARLY, _YEARLY_BY_PLACE, _MONTHLY, _MONTHLY_BY_PLACE, _WEEKLY = range(1, 7)
_BY_WEEKDAYS = 8
_ITEMS = {0: range(7), 1: range(5), 2: (5, 6)}
"""Any day, a weekday and a weekend day. From 3 on, they are Sunday to Saturday."""


def text_of(element: Element, *tags: str) -> str:
    return (element.findtext("/".join(f"{{*}}{tag}" for tag in tags)) or "").strip()


def _all(element: Element, *tags: str) -> list[Element]:
    return element.findall("/".join(f"{{*}}{tag}" for tag in tags))


def pattern_of(calendar: Element, base: WorkPattern, place: str) -> WorkPattern:
    """What it does not say is as in its `base`."""
    days = _all(calendar, "WeekDays", "WeekDay")
    week, dates = _week(days, base.week, place), dict(base.exceptions)
    for period in _all(calendar, "WorkWeeks", "WorkWeek"):
        own = _week(period.iter("{*}WeekDay"), week, place)
        dates |= {
            day: own[(day - 1) % 7] for day in _days(period, place) if day not in base.exceptions
        }
    older = [day for day in days if text_of(day, "DayType") == "0"]
    exceptions = _all(calendar, "Exceptions", "Exception") or older
    # One that recurs gives way to one for the very day.
    for exception in sorted(exceptions, key=lambda each: text_of(each, "Type") in ("", "1")):
        dates |= dict.fromkeys(_days(exception, place), _shifts(exception, place))
        if len(dates) > _MOST_DAYS:
            raise refusal(
                place, f"This calendar has over {_MOST_DAYS:,} exceptions.", "Remove some."
            )
    return WorkPattern(week, dates)


def _week(days: Iterable[Element], usual: Sequence[Shifts], place: str) -> tuple[Shifts, ...]:
    week = [*usual]
    for day in days:
        if (from_sunday := text_of(day, "DayType")) in [*"1234567"]:
            week[(int(from_sunday) - 2) % 7] = _shifts(day, place)
    return tuple(week)


def _shifts(day: Element, place: str) -> Shifts:
    if text_of(day, "DayWorking") != "1":
        return ()
    times = (
        (text_of(each, "FromTime"), text_of(each, "ToTime")) for each in day.iter("{*}WorkingTime")
    )
    return merged(shift for pair in times for shift in shift_between(*pair, place)) or OFFICE_HOURS


def _days(exception: Element, place: str) -> list[int]:
    """Its period is that of the recurrence, and not the days off."""
    ends = [moment_in(text_of(exception, "TimePeriod", e), place) for e in ("FromDate", "ToDate")]
    if ends[0] is None or ends[1] is None:
        return []

    def whole(tag: str) -> int:
        return int(number_at(text_of(exception, tag), place))

    first = ends[0].day.toordinal()
    days = np.arange(first, min(ends[1].day.toordinal(), first + _LONGEST_PERIOD) + 1)
    dates = (days - date(1970, 1, 1).toordinal()).astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    into, left = (
        (dates - months).astype(int),
        ((months + 1).astype(dates.dtype) - dates).astype(int),
    )
    kind, every, month = whole("Type") or _DAILY, max(whole("Period"), 1), months.astype(int)
    weekday = (days - 1) % 7
    is_due = (
        month % 12 == whole("Month")
        if kind in (_YEARLY, _YEARLY_BY_PLACE)
        else (month - month[:1]) % every == 0
    )
    if kind in (_YEARLY, _MONTHLY):
        is_due &= (into + 1 == whole("MonthDay")) | ((left == 1) & (into < whole("MonthDay")))
    elif kind in (_YEARLY_BY_PLACE, _MONTHLY_BY_PLACE):
        item, position = whole("MonthItem"), whole("MonthPosition")
        wanted = _ITEMS.get(item, [(item - 4) % 7])
        mask = [day in wanted for day in range(7)]
        before, after = (
            np.busday_count(dates - into, dates, mask),
            np.busday_count(dates + 1, dates + left, mask),
        )
        is_due &= np.isin(weekday, wanted) & (
            after == 0 if position == _LAST else before == position
        )
    elif kind == _WEEKLY:
        chosen = [(bit - 1) % 7 for bit in range(7) if whole("DaysOfWeek") >> bit & 1]
        is_due = np.isin(weekday, chosen) & ((days // 7 - first // 7) % every == 0)
    else:
        is_due = weekday < 5 if kind == _BY_WEEKDAYS else (days - first) % every == 0
    found: list[int] = days[is_due].tolist()
    return found

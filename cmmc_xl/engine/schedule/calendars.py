"""Working time.

A moment is a number of minutes on the clock, from the start of the day whose ordinal is 0. Within
a calendar, a time is a number of working minutes. Friday 17:00 and Monday 08:00 are then the same.
"""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from statistics import multimode
from typing import TypeAlias

import numpy as np

from cmmc_xl.engine.arrays import Ints

DAY = 24 * 60
MOST_YEARS = 300
"""The longest that any trial may run."""
STEP = 5
"""Working hours start and end on multiples of so many minutes."""
_FIRST_DAYS = 2_048

Shifts: TypeAlias = tuple[tuple[int, int], ...]
"""The minutes of one day that are worked, in order."""
OFFICE_HOURS: Shifts = ((8 * 60, 12 * 60), (13 * 60, 17 * 60))


class TooLong(ValueError):
    """A date is beyond `MOST_YEARS`."""


def merged(shifts: Iterable[tuple[int, int]]) -> Shifts:
    """In order, on whole steps, and with those that touch joined."""
    found: list[tuple[int, int]] = []
    for start, end in sorted((STEP * round(a / STEP), STEP * round(b / STEP)) for a, b in shifts):
        if found and start <= found[-1][1]:
            found[-1] = found[-1][0], max(found[-1][1], end)
        elif start < end:
            found.append((start, end))
    return tuple(found)


def minutes_in(shifts: Shifts) -> int:
    return sum(end - start for start, end in shifts)


@dataclass(frozen=True)
class WorkPattern:
    week: tuple[Shifts, ...]
    """From Monday."""
    exceptions: Mapping[int, Shifts] = field(default_factory=dict)
    """By the day's ordinal."""

    def on(self, day: int) -> Shifts:
        return self.exceptions.get(day, self.week[(day - 1) % 7])

    @cached_property
    def day(self) -> int:
        """The minutes of its usual working day, and of the longer if two are as usual."""
        return max(multimode(minutes_in(shifts) for shifts in self.week if shifts))

    @property
    def days_a_week(self) -> float:
        return sum(map(minutes_in, self.week)) / self.day

    def within(self, other: "WorkPattern") -> "WorkPattern":
        """The time that both work."""

        def common(ours: Shifts, theirs: Shifts) -> Shifts:
            return merged((max(a, c), min(b, d)) for a, b in ours for c, d in theirs)

        days = {*self.exceptions, *other.exceptions}
        week = tuple(map(common, self.week, other.week))
        return WorkPattern(week, {day: common(self.on(day), other.on(day)) for day in days})

    def from_day(self, first: int) -> "WorkPattern":
        """Without the exceptions that are earlier, or that are no exceptions."""
        days = sorted(day for day in self.exceptions if day >= first)
        kept = (day for day in days if self.on(day) != self.week[(day - 1) % 7])
        return WorkPattern(self.week, {day: self.on(day) for day in kept})


FIVE_DAYS = WorkPattern((OFFICE_HOURS,) * 5 + ((), ()))
ALL_HOURS = WorkPattern((((0, DAY),),) * 7)


class WorkCalendar:
    """Converts arrays of moments and of working times, through tables that grow as needed."""

    def __init__(self, pattern: WorkPattern, first_day: int) -> None:
        """Working time counts from `first_day`, and is zero before it."""
        self.pattern, self._first_day, self._origin = pattern, first_day, first_day * DAY
        self.is_clock = pattern == ALL_HOURS
        days = (*pattern.week, *pattern.exceptions.values())
        self._slot = math.gcd(DAY, *{edge for shifts in days for shift in shifts for edge in shift})
        self._days = 0
        self._worked = self._before = self._gaps = np.zeros(0, np.int32)

    def working(self, moments: Ints) -> Ints:
        since: Ints = np.maximum(moments - self._origin, 0)
        if self.is_clock:
            return since
        slots = since // self._slot
        while slots.max() >= len(self._worked):
            self._grow()
        times: Ints = self._before.take(slots) + self._worked.take(slots) * since
        return times

    def moments(self, times: Ints, as_finish: bool) -> Ints:
        """A finish is the earliest moment that has this working time, and a start the latest."""
        if self.is_clock:
            return times + self._origin
        slots = (times - as_finish) // self._slot
        while slots.max() >= len(self._gaps):
            self._grow()
        moments: Ints = times + self._gaps.take(slots, mode="clip")
        return moments

    def working_at(self, moment: int) -> int:
        return int(self.working(np.array([moment], np.int32))[0])

    def moment_at(self, time: int, as_finish: bool) -> int:
        return int(self.moments(np.array([time], np.int32), as_finish)[0])

    def _grow(self) -> None:
        if self._days >= 366 * MOST_YEARS:
            raise TooLong
        self._days = min(max(2 * self._days, _FIRST_DAYS), 366 * MOST_YEARS)
        pattern, first, slot = self.pattern, self._first_day, self._slot
        kinds = {
            shifts: n for n, shifts in enumerate({*pattern.week, *pattern.exceptions.values()})
        }
        by_kind = np.zeros((len(kinds), DAY // slot), np.int32)
        for shifts, kind in kinds.items():
            for start, end in shifts:
                by_kind[kind, start // slot : end // slot] = 1
        week = np.array([kinds[shifts] for shifts in pattern.week])
        days = week[(np.arange(self._days) + first - 1) % 7]
        for day, shifts in pattern.exceptions.items():
            if 0 <= day - first < self._days:
                days[day - first] = kinds[shifts]
        self._worked = worked = by_kind[days].ravel()
        slots = np.arange(len(worked), dtype=np.int32)
        # Within a slot that is worked, the two times differ by a constant.
        self._before = (np.cumsum(worked, dtype=np.int32) - worked - worked * slots) * slot
        self._gaps = self._origin - self._before[worked == 1]

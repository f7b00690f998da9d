"""The critical path method, for all trials at once."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Protocol

import numpy as np

from cmmc_xl.engine.arrays import Floats, Ints
from cmmc_xl.engine.schedule.calendars import DAY, MOST_YEARS, TooLong, WorkCalendar
from cmmc_xl.engine.schedule.events import Activity, Arc, EventGraph
from cmmc_xl.engine.schedule.tasks import Project

_AT_ONCE = 2**16
_LONGEST = MOST_YEARS * 366 * DAY


class Durations(Protocol):
    """What a pass asks of its trials, task by task, so that they need not all be in memory."""

    @property
    def trials(self) -> int: ...

    def of(self, task: int) -> Ints | int:
        """In working minutes."""

    def lag(self, arc: Arc, task: int | None) -> Ints | int: ...


class Planned:
    trials = 1

    def __init__(self, project: Project) -> None:
        self._tasks = project.tasks

    def of(self, task: int) -> int:
        return self._tasks[task].duration

    def lag(self, arc: Arc, task: int | None) -> int:
        return arc.lag


@dataclass(frozen=True)
class Dates:
    """Moments, by trial. Starts and finishes are those of the tasks that were asked for."""

    end: Ints
    starts: Mapping[int, Ints]
    finishes: Mapping[int, Ints]
    criticality: Floats
    """By task, the share of the trials in which it is on the longest path to the end."""


def forward(
    graph: EventGraph,
    durations: Durations,
    starts: Collection[int],
    finishes: Collection[int],
) -> Dates:
    """Raises `TooLong`."""
    first = {graph.starts[task] for task in starts}
    last = {graph.end, *(graph.finishes[task] for task in finishes)}
    order = _needed(graph.order, first | last | {f for f in graph.finishes if f.is_work})
    readers = Counter((arc.source, arc.from_start) for each in order for arc in each.arcs)
    times: dict[tuple[Activity, bool], Ints] = {}
    kept: dict[tuple[Activity, bool], Ints] = {}
    drove: dict[Activity, Sequence[Ints]] = {}
    for activity in order:
        duration = durations.of(activity.task or 0) if activity.is_work else 0
        wait: Ints | int = 0
        if activity.is_work and not graph.project.tasks[activity.task or 0].takes_time:
            wait, duration = duration, 0
        allowed = []
        for arc in activity.arcs:
            source = arc.source, arc.from_start
            time = _arriving(arc, times[source], activity, durations)
            allowed.append(time - duration if arc.to_finish else time)
            readers[source] -= 1
            if not readers[source]:
                del times[source]
        start = _start(activity, allowed, duration, durations.trials)
        drove[activity] = [np.packbits(each == start) for each in allowed]
        finish: Ints = start + duration
        if isinstance(wait, np.ndarray):
            start = finish = _after_waiting(graph, activity, start, wait)
        if activity.is_work and finish.max() > _LONGEST:
            raise TooLong
        for is_start, time, wanted in ((True, start, first), (False, finish, last)):
            if readers[activity, is_start]:
                times[activity, is_start] = time
            if activity in wanted:
                kept[activity, is_start] = time
    moments = _on_the_clock(kept, durations.trials)
    return Dates(
        moments[graph.end, False],
        {task: moments[graph.starts[task], True] for task in starts},
        {task: moments[graph.finishes[task], False] for task in finishes},
        _criticality(graph, drove, durations.trials),
    )


def _on_the_clock(
    times: dict[tuple[Activity, bool], Ints], trials: int
) -> dict[tuple[Activity, bool], Ints]:
    """Turns working times into moments, many at once where trials are few. Empties `times`."""
    alike = defaultdict[tuple[WorkCalendar, bool], list[tuple[Activity, bool]]](list)
    for activity, is_start in times:
        as_finish = not (is_start or activity.is_start)
        alike[activity.calendar, as_finish].append((activity, is_start))
    moments: dict[tuple[Activity, bool], Ints] = {}
    size = max(_AT_ONCE // trials, 1)
    for (calendar, as_finish), ends in alike.items():
        for first in range(0, len(ends), size):
            some = ends[first : first + size]
            converted = calendar.moments(np.array([*map(times.pop, some)]), as_finish)
            moments |= dict(zip(some, converted, strict=True))
    return moments


def _needed(order: Sequence[Activity], wanted: set[Activity]) -> list[Activity]:
    for activity in reversed(order):
        if activity in wanted:
            wanted.update(arc.source for arc in activity.arcs)
    return [activity for activity in order if activity in wanted]


def _arriving(arc: Arc, times: Ints, activity: Activity, durations: Durations) -> Ints:
    """A source's times with the lag, in the calendar of the activity that waits for them."""
    calendar, as_finish = arc.source.calendar, not (arc.from_start or arc.source.is_start)
    if arc.lag and arc.calendar:
        times = _converted(times, calendar, arc.calendar, as_finish)
        calendar = arc.calendar
        times = times + durations.lag(arc, activity.task)
        as_finish = not arc.from_start or arc.to_finish
    return _converted(times, calendar, activity.calendar, as_finish)


def _converted(times: Ints, old: WorkCalendar, new: WorkCalendar, as_finish: bool) -> Ints:
    return times if old is new else new.working(old.moments(times, as_finish))


def _after_waiting(graph: EventGraph, milestone: Activity, times: Ints, delay: Ints) -> Ints:
    """A risk delays a milestone by working time, though that is not kept in its own calendar."""
    own = graph.project.tasks[milestone.task or 0].calendar
    later = _converted(times, milestone.calendar, own, False) + delay
    return np.where(delay > 0, _converted(later, own, milestone.calendar, True), times)


def _start(activity: Activity, allowed: Sequence[Ints], duration: Ints | int, trials: int) -> Ints:
    if activity.takes_first:
        first: Ints = reduce(np.minimum, allowed)
        return first
    start: Ints = np.full(trials, activity.earliest, np.int32)
    for each in allowed:
        np.maximum(start, each, out=start)
    for constraint, time in activity.constraints:
        limit = time - duration if constraint.is_on_finish else time
        if constraint.is_floor:
            np.maximum(start, limit, out=start)
        if constraint.is_hard and not constraint.is_on_finish:
            np.minimum(start, limit, out=start)
        elif constraint.is_hard:  # No date can make work start before it may.
            np.minimum(start, np.maximum(limit, activity.earliest), out=start)
    return start


def _criticality(graph: EventGraph, drove: dict[Activity, Sequence[Ints]], trials: int) -> Floats:
    """Walks back from the end, with a bit for each trial."""
    critical: dict[Activity, Ints] = {graph.end: np.packbits(np.ones(trials, bool))}
    shares = np.zeros(len(graph.project.tasks))
    for activity in reversed(drove):
        if (bits := critical.pop(activity, None)) is None:
            continue
        if activity.task is not None and activity is graph.finishes[activity.task]:
            shares[activity.task] = np.bitwise_count(bits).sum() / trials
        for arc, own in zip(activity.arcs, drove[activity], strict=True):
            if (through := bits & own).any():
                critical[arc.source] = critical.get(arc.source, through) | through
    return shares

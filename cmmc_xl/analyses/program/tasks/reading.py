"""Reads a schedule into what the engine takes, and works out its plan."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from cmmc_xl.analyses.core.money.schema import STATUS_DATE
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.calendars import CalendarUse
from cmmc_xl.analyses.program.tasks.durations import read_durations, task_calendars
from cmmc_xl.analyses.program.tasks.kinds import MOST_DAYS, Length, Moment, TypedLink
from cmmc_xl.analyses.program.tasks.outline import TaskList, task_list
from cmmc_xl.analyses.program.tasks.progress import with_progress
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.engine.arrays import Ints
from cmmc_xl.engine.schedule.calendars import ALL_HOURS, DAY, MOST_YEARS, TooLong, WorkCalendar
from cmmc_xl.engine.schedule.events import Loop
from cmmc_xl.engine.schedule.plan import PlannedDates, planned
from cmmc_xl.engine.schedule.tasks import Constraint, Dependency, Project, Task
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote

_ROOM_BEFORE = 400
"""The days before the first date that a lead may reach."""


@dataclass(frozen=True, eq=False)
class TypedSchedule:
    """Tasks go by their rows in `rows`."""

    rows: TaskList
    plan: PlannedDates
    calendar: WorkCalendar
    """The project's own."""
    ranges: Mapping[int, TypedRange]
    """In working minutes, for what is left of each task that is not finished."""
    active: Sequence[int]
    """The tasks that have dates."""

    @property
    def project(self) -> Project:
        return self.plan.graph.project

    @property
    def now(self) -> int:
        """The moment from which anything is uncertain."""
        return max(self.project.start, self.project.status or 0)

    def day_of(self, row: int | None, moments: Ints) -> Ints:
        """The ordinals of a task's finishes. Midnight ends a day, unless the task begins then."""
        floors = [self.project.start]
        moments = np.maximum(moments, self.project.start)
        if row is not None and not (task := self.project.tasks[row]).takes_time:
            starting = (at for each, at in task.constraints.items() if not each.is_on_finish)
            floors += [task.resumes, *starting, *(moments if task.is_start else ())]
        days: Ints = (moments - ~np.isin(moments, floors)) // DAY
        return days

    @cached_property
    def milestones(self) -> list[int]:
        """Those that are still to come."""
        return [
            row
            for row, left in self.ranges.items()
            if not left.mode and self.project.tasks[row].actual_start is None
        ]


@once
def read_schedule(inputs: Inputs) -> TypedSchedule:
    """Raises `InputError` with every problem."""
    reader = _Reader(inputs)
    try:
        return reader.schedule()
    except Loop as loop:
        rows = reader.rows
        names = [quote(rows.label(row)) for row in loop.tasks]
        cause = f"These tasks wait for each other in a loop: {listing(names, 12)}."
        cause = cause if names[1:] else f"{names[0]} waits for itself."
        remedy = "Remove one of their links. No task can wait for its own summary."
        raise refusal(rows.records.where(loop.tasks[0], t.PREDECESSORS), cause, remedy) from None
    except TooLong:
        raise too_long(inputs) from None


def too_long(inputs: Inputs) -> InputError:
    cause = f"The schedule can run for over {MOST_YEARS} years."
    return refusal(inputs.table(t.SCHEDULE).where_header(t.DURATION), cause, "Check its durations.")


class _Reader:
    def __init__(self, inputs: Inputs) -> None:
        self.inputs, self.rows = inputs, task_list(inputs)
        self.records = records = self.rows.records
        self.durations, self.links = read_durations(inputs), self.rows.links
        self.dates = self.rows.dates
        self.kinds = {column: records.column(column) for column in t.CONSTRAINTS}
        self.start = self._start()
        day = inputs.setting(STATUS_DATE)
        self.status = None if day is None else Moment(day).at(True)
        records.column(t.NOTE)
        self._check_size()
        inputs.problems.raise_any()
        days = [each.day.toordinal() for own in self.dates.values() for each in own if each]
        first = min([self.start // DAY, *days]) - _ROOM_BEFORE
        self._calendar = cache(lambda use: WorkCalendar(use.pattern(inputs), first))
        self.clock = WorkCalendar(ALL_HOURS, first)
        self.uses = task_calendars(inputs)
        self.calendars = [*map(self._calendar, self.uses)]

    def _start(self) -> int:
        own = (*self.dates[t.START], *self.dates[t.ACTUAL_START])
        if given := self.inputs.setting(t.START_DATE):
            return int(given.at(False))
        if not any(own):
            cause = "The schedule has no start."
            self.inputs.problems.add(
                self.inputs.where(t.START_DATE), cause, "Give Start date in Settings."
            )
        return min((each.at(False) for each in own if each), default=0)

    def _check_size(self) -> None:
        count, trials = sum(map(len, self.links)), self.inputs.setting(TRIALS)
        where = self.records.where_header()
        if count > t.MAX_LINKS:
            cause = f"There are {count:,} links, and the limit is {t.MAX_LINKS:,}."
            self.inputs.problems.add(where, cause, "Use a summary of the schedule.")
        if len(self.records) * trials > t.MAX_TASK_DRAWS:
            cause = f"{len(self.records):,} tasks are too many for {trials:,} trials."
            remedy = f"Set Trials to {t.MAX_TASK_DRAWS // len(self.records):,} or fewer."
            self.inputs.problems.add(where, cause, remedy)
        if all(map(self.rows.is_idle, range(len(self.records)))):
            self.inputs.problems.add(where, "No task is active.", "Make at least one so.")

    def schedule(self) -> TypedSchedule:
        tasks = [self._task(row) for row in range(len(self.records))]
        self.inputs.problems.raise_any()
        retains = self.inputs.setting(t.OUT_OF_SEQUENCE) == t.RETAINED
        project = Project(tasks, self.start, self.status, self.clock, retains)
        left = with_progress(self.inputs, project, self.dates)
        self.inputs.problems.raise_any()
        ranges = {}
        for row, typed in self.durations.items():
            if tasks[row].actual_finish is None:
                minutes = tasks[row].calendar.pattern.day
                ranges[row] = typed.times(minutes * left.get(row, 1.0))
        active = [row for row in range(len(tasks)) if not self.rows.is_idle(row)]
        return TypedSchedule(
            self.rows,
            planned(project),
            self._calendar(CalendarUse()),
            dict(sorted(ranges.items())),
            active,
        )

    def _task(self, row: int) -> Task:
        calendar, mode = self.calendars[row], self.rows.modes[row]
        if self.rows.is_idle(row):
            return Task(calendar, is_idle=True)
        typed = self.durations.get(row)
        task = Task(
            calendar,
            round(typed.mode * calendar.pattern.day) if typed else 0,
            [self._dependency(row, link) for link in self.links[row]],
            self.rows.parents[row],
            self._constraints(row),
            takes_time=bool(typed and typed.high),
        )
        task.is_start = mode == t.START_MILESTONE and not task.takes_time
        if resume := self.dates[t.RESUME][row]:
            task.resumes = resume.at(False)
        return task

    def _dependency(self, row: int, link: TypedLink) -> Dependency:
        source = self.rows.rows[key(link.source)]
        kinds = link.kind[0] == "S", link.kind[1] == "F"
        if not link.lag.amount:
            return Dependency(source, *kinds, 0, self.clock)
        calendar = self._lag_calendar(row, source, link.lag)
        if link.lag.unit == "%":
            if source not in self.durations:
                cause = f"{quote(link.source)} is a summary, so no lag can be a share of it."
                self.records.problem(row, t.PREDECESSORS, cause, "Give the lag in days.")
            whole = self.durations[source].mode if source in self.durations else 0
            minutes = link.lag.amount / 100 * whole * self.calendars[source].pattern.day
        else:
            minutes = link.lag.days(calendar.pattern) * calendar.pattern.day
        if abs(minutes) > MOST_DAYS * DAY:
            raise TooLong
        return Dependency(source, *kinds, round(minutes), calendar, link.lag.unit == "%")

    def _lag_calendar(self, row: int, source: int, lag: Length) -> WorkCalendar:
        whose = self.inputs.setting(t.LAG_CALENDAR)
        if lag.is_elapsed or whose == t.ELAPSED:
            return self.clock
        keys = {t.SUCCESSOR: self.uses[row].key, t.PREDECESSOR: self.uses[source].key}
        return self._calendar(CalendarUse(keys.get(whose, ""), lag.spans_holidays))

    def _constraints(self, row: int) -> dict[Constraint, int]:
        found, is_summary = {}, row in self.rows.summaries
        for column, dated in t.CONSTRAINTS.items():
            name, moment = self.kinds[column][row], self.dates[dated][row]
            if name in (None, t.SOONEST):
                if moment and name is None:
                    self.records.problem(
                        row, column, f"{dated.header} has no constraint.", "Say which."
                    )
                continue
            kind = Constraint(name)
            if kind.is_dated and moment is None:
                self.records.problem(row, dated, f"{quote(name)} has no date.", "Fill it in.")
            elif is_summary and kind is not Constraint.START_NO_EARLIER:
                self.records.remark(row, f"{quote(name)} does not apply to a summary.")
            else:
                found[kind] = moment.at(kind.is_on_finish) if moment else 0
        if self.rows.modes[row] != t.MANUAL:
            return found
        if (start := self.dates[t.START][row]) is None:
            self.records.problem(row, t.START, "This manual task has no Start.", "Fill it in.")
            return {}
        return {Constraint.MUST_START: start.at(False)}

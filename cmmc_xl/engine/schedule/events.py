"""Turns a project into plain steps, each of which follows the latest of some others.

A summary, a started task and a finished one each become several. So the pass over the trials needs
to know nothing about them.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import lru_cache
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from cmmc_xl.engine.schedule.calendars import WorkCalendar
from cmmc_xl.engine.schedule.tasks import Constraint, Dependency, Project, Task


class Loop(ValueError):
    def __init__(self, tasks: list[int]) -> None:
        """Each of these waits for the one before, and the first for the last."""
        self.tasks = tasks


@dataclass(eq=False)
class Activity:
    calendar: WorkCalendar
    task: int | None
    """The task that it is part of."""
    arcs: list["Arc"] = field(default_factory=list)
    is_work: bool = False
    """It takes that task's duration, where the others take no time."""
    earliest: int = 0
    """The working time before which it does not start."""
    constraints: list[tuple[Constraint, int]] = field(default_factory=list)
    """Each with its working time. The hard ones come last."""
    takes_first: bool = False
    """It follows the earliest of its arcs, as the start of a summary does."""
    is_start: bool = False
    """Its end is the start of a working period, though it is no start of any work."""


class Arc(NamedTuple):
    source: Activity
    from_start: bool = False
    to_finish: bool = False
    lag: int = 0
    calendar: WorkCalendar | None = None
    """That of the lag."""
    is_share: bool = False
    """The lag varies as its source's duration does."""


class EventGraph:
    """Raises `Loop`."""

    def __init__(self, project: Project) -> None:
        self.project, self._gates = project, dict[int, Activity | None]()
        self.starts: list[Activity] = []
        self.finishes: list[Activity] = []
        self._passing: dict[int, Activity] = {}
        """For each finished task, when its predecessors will have finished too."""
        for place, task in enumerate(project.tasks):
            start, finish = self._activities(place, task)
            self.starts.append(start)
            self.finishes.append(finish)
        for place, task in enumerate(project.tasks):
            self._link(place, task)
        self.end = Activity(project.clock, None, [*map(Arc, self._last_ones())])
        self.order = self._sorted()

    def _moment(self, place: int, moment: int = 0) -> Activity:
        clock = self.project.clock
        return Activity(clock, place, earliest=clock.working_at(moment) if moment else 0)

    def _activities(self, place: int, task: Task) -> tuple[Activity, Activity]:
        project = self.project
        if task.is_idle:
            return self._moment(place), self._moment(place)
        if place in project.children:
            return replace(self._moment(place), takes_first=True), self._moment(place)
        if task.actual_finish is not None:
            self._passing[place] = self._moment(place)
            start = task.actual_finish if task.actual_start is None else task.actual_start
            return self._moment(place, start), self._moment(place, task.actual_finish)
        calendar = task.calendar if task.takes_time or task.is_start else project.clock
        first = project.start if task.actual_start is None else task.actual_start
        work = Activity(calendar, place, is_work=True, is_start=task.is_start)
        work.earliest = self._time(calendar, max(first, project.status or 0, task.resumes))
        dated = (each for each in task.constraints if each.is_dated)
        for each in sorted(dated, key=lambda each: each.is_hard):
            is_past = task.actual_start is not None and not each.is_on_finish
            moment = max(task.constraints[each], project.status or 0)
            work.constraints += [] if is_past else [(each, self._time(calendar, moment))]
        return work if task.actual_start is None else self._moment(place, task.actual_start), work

    @staticmethod
    @lru_cache(maxsize=64)
    def _time(calendar: WorkCalendar, moment: int) -> int:
        return calendar.working_at(moment)

    def _link(self, place: int, task: Task) -> None:
        project, finish = self.project, self.finishes[place]
        if below := project.children.get(place):
            self.starts[place].arcs = [Arc(self.starts[each], True) for each in below]
            finish.arcs = [Arc(self.finishes[each]) for each in below]
            finish.arcs += self._arcs(link for link in task.links if link.to_finish)
            return
        arcs = self._arcs(task.links)
        if task.parent is not None and (gate := self._gate(task.parent)):
            arcs.append(Arc(gate))
        if place in self._passing:
            self._passing[place].arcs = [arc._replace(lag=0) for arc in arcs]
        elif task.actual_start is None or project.retains_logic:
            finish.arcs = arcs
        else:
            finish.arcs = [arc for arc in arcs if arc.to_finish]

    def _gate(self, summary: int) -> Activity | None:
        """What the tasks under a summary wait for, if anything."""
        if summary not in self._gates:
            task = self.project.tasks[summary]
            floors = (
                at
                for each, at in task.constraints.items()
                if each.is_floor and not each.is_on_finish
            )
            gate = self._moment(summary, max(floors, default=0))
            gate.arcs = self._arcs(link for link in task.links if not link.to_finish)
            if task.parent is not None and (outer := self._gate(task.parent)):
                gate.arcs.append(Arc(outer))
            self._gates[summary] = gate if gate.arcs or gate.earliest else None
        return self._gates[summary]

    def _arcs(self, links: Iterable[Dependency]) -> list[Arc]:
        project, arcs = self.project, []
        for source, from_start, to_finish, lag, calendar, is_share in links:
            activity = (self.starts if from_start else self.finishes)[source]
            started = project.tasks[source].actual_start
            if source in self._passing:
                if project.retains_logic:
                    arcs.append(Arc(self._passing[source], False, to_finish))
            elif from_start and started and project.status and project.retains_logic:
                # What is left of the lag follows what is left of the work.
                served = calendar.working_at(project.status) - calendar.working_at(started)
                activity, lag = self.finishes[source], max(lag - max(served, 0), 0)
            follows = is_share and started is None
            arcs.append(Arc(activity, from_start, to_finish, lag, calendar, follows))
        return arcs

    def _last_ones(self) -> list[Activity]:
        """The finishes that no later work is sure to outlast."""
        followed = {
            arc.source
            for finish in self.finishes
            if not any(each.is_hard for each, _ in finish.constraints)
            for arc in finish.arcs
            if not arc.from_start and arc.lag >= 0 and finish.task not in self.project.children
        }
        own = (each for each in self.finishes if each.task not in self.project.children)
        return [each for each in own if each not in followed]

    def _sorted(self) -> list[Activity]:
        everything = (
            *self.starts,
            *self.finishes,
            *filter(None, self._gates.values()),
            *self._passing.values(),
            self.end,
        )
        sorter = TopologicalSorter({each: [arc.source for arc in each.arcs] for each in everything})
        try:
            return [*sorter.static_order()]
        except CycleError as error:
            raise Loop([*dict.fromkeys(each.task for each in error.args[1])]) from None

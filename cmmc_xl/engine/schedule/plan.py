"""The dates of the plan itself, with the tasks that wait as long as they can."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cmmc_xl.engine.schedule.events import Activity, Arc, EventGraph
from cmmc_xl.engine.schedule.passes import Planned, forward
from cmmc_xl.engine.schedule.tasks import Constraint, Project


@dataclass(frozen=True)
class PlannedDates:
    graph: EventGraph
    """In it, a task that is planned as late as possible starts no earlier than that."""
    starts: Sequence[int]
    finishes: Sequence[int]
    end: int
    critical: Sequence[int]
    """The tasks that set the end."""


def planned(project: Project) -> PlannedDates:
    """Raises `Loop` or `TooLong`."""
    plan = _dated(EventGraph(project))
    if all(each.is_dated for task in project.tasks for each in task.constraints):
        return plan
    _start_late(plan)
    return _dated(plan.graph)


def _dated(graph: EventGraph) -> PlannedDates:
    every = range(len(graph.project.tasks))
    dates = forward(graph, Planned(graph.project), every, every)
    starts, finishes = (
        [int(own[task][0]) for task in every] for own in (dates.starts, dates.finishes)
    )
    return PlannedDates(
        graph,
        [*map(min, starts, finishes)],
        finishes,
        int(dates.end[0]),
        np.flatnonzero(dates.criticality).tolist(),
    )


def _start_late(plan: PlannedDates) -> None:
    """The backward pass. It finds how late each finish may be, in two ways."""
    graph, tasks = plan.graph, plan.graph.project.tasks
    # The first delays no end, and the second no successor.
    limits = {each: [each.calendar.working_at(plan.end)] * 2 for each in graph.order}
    for activity in reversed(graph.order):
        task = None if activity.task is None else tasks[activity.task]
        duration = task.duration if task and activity.is_work else 0
        late, free = limits[activity]
        for constraint, time in activity.constraints:
            if constraint.is_hard:
                limit = time if constraint.is_on_finish else time + duration
                late, free = min(late, limit), min(free, limit)
        place = activity.task or 0
        if task and activity is graph.finishes[place] and place not in graph.project.children:
            early = activity.calendar.working_at(plan.finishes[place])
            waits = {Constraint.LATE: late, Constraint.NO_FREE_FLOAT: free}
            wanted = [waits[each] for each in task.constraints if each in waits]
            free = max([early, *wanted]) if task.actual_start is None else early
            if free > early:
                activity.earliest = free - duration
        for arc in () if activity.takes_first else activity.arcs:
            source = arc.source
            own = tasks[source.task or 0].duration if source.is_work and arc.from_start else 0
            for way, finish in enumerate((late, free)):
                time = finish if arc.to_finish else finish - duration
                limits[source][way] = min(limits[source][way], _back(arc, activity, time) + own)


def _back(arc: Arc, activity: Activity, time: int) -> int:
    """The latest time of the arc's source that allows this one."""
    moment = activity.calendar.moment_at(time, as_finish=arc.to_finish)
    if arc.lag and arc.calendar:
        moment = arc.calendar.moment_at(arc.calendar.working_at(moment) - arc.lag, arc.to_finish)
    return arc.source.calendar.working_at(moment)

"""Reads what is done of each task."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import TypeAlias

from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.durations import by_calendar
from cmmc_xl.analyses.program.tasks.kinds import Moment, duration_kind
from cmmc_xl.analyses.program.tasks.outline import task_list
from cmmc_xl.cells.problems import first_few
from cmmc_xl.engine.schedule.plan import planned
from cmmc_xl.engine.schedule.tasks import Project, Task
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records

_NEAR = 0.1
"""The share of a duration by which its two measures of progress may differ."""
DatesByColumn: TypeAlias = Mapping[Column, Sequence[Moment | None]]


def with_progress(inputs: Inputs, project: Project, dates: DatesByColumn) -> dict[int, float]:
    """Gives the tasks their actual dates and what is left of them. Returns the shares left."""
    records = task_list(inputs).records
    untouched = replace(project, tasks=[replace(task) for task in project.tasks], status=None)
    as_planned = cache(partial(planned, untouched))
    shares = records.column(t.COMPLETE)
    left, at_odds = {}, []
    for rows, view, pattern in by_calendar(inputs):
        kind = duration_kind(pattern, view.stated_unit(t.DURATION))
        for row, days in zip(rows, view.column(replace(t.REMAINING, kind=kind)), strict=True):
            task, share = project.tasks[row], shares[row] or 0
            start, finish = dates[t.ACTUAL_START][row], dates[t.ACTUAL_FINISH][row]
            if not 0 <= share <= 1:
                records.problem(row, t.COMPLETE, "This is not from 0% to 100%.", "Correct it.")
                continue
            if not (start or finish or share or days is not None):
                continue
            whole, start = task.duration, start or dates[t.START][row]
            task.duration = round((1 - share) * whole if days is None else days * pattern.day)
            if shares[row] is not None and abs(task.duration - (1 - share) * whole) > _NEAR * whole:
                at_odds.append(task_list(inputs).ids[row])
            is_done = bool(finish) or share == 1
            if is_done or share or dates[t.ACTUAL_START][row] or task.duration < whole:
                task.actual_start = start.at(False) if start else as_planned().starts[row]
                if project.status and not dates[t.ACTUAL_START][row]:
                    task.actual_start = min(task.actual_start, project.status)
            if is_done:
                latest = None if finish else project.status
                _finish(task, finish or dates[t.FINISH][row], whole, latest)
            elif task.actual_start is not None:
                is_known = days is not None or shares[row] is not None
                _resume(task, whole, project.status, is_known)
            _check(records, row, dates)
            task.takes_time |= task.duration > 0
            left[row] = task.duration / whole if whole else 0.0
    if at_odds:
        said = f"Remaining is used for {first_few(at_odds, 3)}, though % complete says otherwise."
        inputs.cautions[said] = None
    return left


def _after(task: Task, minutes: int) -> int:
    calendar, start = task.calendar, task.actual_start or 0
    return max(calendar.moment_at(calendar.working_at(start) + minutes, True), start)


def _finish(task: Task, finish: Moment | None, whole: int, latest: int | None) -> None:
    end = finish.at(True) if finish else _after(task, whole)
    task.duration, task.actual_finish = 0, min(end, latest or end)
    task.actual_start = min(task.actual_start or 0, task.actual_finish)


def _resume(task: Task, whole: int, status: int | None, is_known: bool) -> None:
    """With a start alone, it is taken to have gone as planned, and to have a day left at least."""
    calendar, start = task.calendar, task.actual_start or 0
    if status is None:
        task.resumes = task.resumes or _after(task, max(whole - task.duration, 0))
        return
    if not is_known:
        done = max(calendar.working_at(status) - calendar.working_at(start), 0)
        task.duration = max(whole - done, min(whole, calendar.pattern.day))


def _check(records: Records, row: int, dates: DatesByColumn) -> None:
    start, finish = dates[t.ACTUAL_START][row], dates[t.ACTUAL_FINISH][row]
    if start and finish and finish.at(True) < start.at(False):
        records.problem(row, t.ACTUAL_FINISH, "This is before its start.", "Correct one of them.")

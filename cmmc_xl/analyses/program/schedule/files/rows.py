"""A saved schedule as the rows of our tables, which then give its dates."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import chain, groupby
from pathlib import Path
from typing import Any, TypeAlias

from cmmc_xl.analyses import inputs_from
from cmmc_xl.analyses.core.money.schema import STATUS_DATE
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.schedule.files.primavera import read_xer
from cmmc_xl.analyses.program.schedule.files.project import read_project
from cmmc_xl.analyses.program.schedule.files.saved import (
    MAX_BYTES,
    SavedLink,
    SavedSchedule,
    SavedTask,
)
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.health import agreement
from cmmc_xl.analyses.program.tasks.kinds import (
    YEARS,
    Length,
    TypedLink,
    hours_in_words,
    weekdays_in_words,
)
from cmmc_xl.cells.addresses import stretches
from cmmc_xl.cells.problems import InputError, Problem, refusal
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.schedule.calendars import ALL_HOURS, DAY, WorkPattern
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTING, SETTINGS, VALUE
from cmmc_xl.inputs.typed import quote, shown

Row: TypeAlias = dict[Column, Value]
FILES_OWN = (
    t.TASK,
    t.NAME,
    t.DURATION,
    t.PREDECESSORS,
    t.PARENT,
    t.LEVEL,
    t.MODE,
    t.CALENDAR,
    *chain.from_iterable(t.CONSTRAINTS.items()),
    *t.PROGRESS,
    t.START,
    t.FINISH,
)
"""The columns that an import writes. The others are the analyst's."""
_LONGEST_NAME = 250


@dataclass(frozen=True)
class Imported:
    tasks: list[Row]
    calendars: list[Row]
    settings: Row
    remarks: Sequence[str]

    def inputs(self) -> Inputs:
        """These tables alone."""
        settings: list[Row] = [{SETTING: s.header, VALUE: v} for s, v in self.settings.items()]
        settings.append({SETTING: TRIALS.header, VALUE: 100.0})
        tables = {t.SCHEDULE: self.tasks, t.CALENDARS: self.calendars, SETTINGS: settings}
        return inputs_from({spec.name: _grid(spec, rows) for spec, rows in tables.items()})


def _grid(spec: TableSpec, rows: Sequence[Row]) -> Grid:
    columns = [c for c in spec.columns if c.required or any(c in row for row in rows)]
    cells: list[list[Any]] = [[row.get(column) for column in columns] for row in rows]
    return Grid([[column.header for column in columns], *cells], spec.name, settled=True)


def read_file(path: Path) -> Imported:
    """Raises `InputError` unless the file gives a schedule that can be run."""
    try:
        if path.stat().st_size > MAX_BYTES:
            cause = f"A schedule may have {MAX_BYTES // 10**6} MB, and this has more."
            raise refusal(path.name, cause, "Export it without its assignments, or in parts.")
        with path.open("rb") as file:
            is_xer = b"ERMHDR" in file.read(16)
        saved = read_xer(path) if is_xer else read_project(path)
    except OSError as error:
        raise refusal(
            str(path), f"It cannot be read ({error.strerror}).", "Check its name."
        ) from None
    settings: Row = {t.START_DATE: str(saved.start), t.LAG_CALENDAR: saved.lag_calendar}
    if saved.status:
        settings[STATUS_DATE] = saved.status.isoformat()
    tasks, calendars = _tasks(saved), [*_calendars(saved)]
    has_progress = any(t.ACTUAL_START in row for row in tasks)
    ways = saved.out_of_sequence if has_progress else saved.out_of_sequence[:1]
    tried = (
        Imported(tasks, calendars, settings | {t.OUT_OF_SEQUENCE: way}, saved.remarks)
        for way in ways
    )
    return min(tried, key=lambda each: _differing(each, path))


def _differing(imported: Imported, path: Path) -> int:
    try:
        return len(agreement(imported.inputs()).differing)
    except InputError as error:
        raise InputError(_in_file(each, imported, path) for each in error.problems) from None


def _in_file(problem: Problem, imported: Imported, path: Path) -> Problem:
    row = re.match(rf"{t.SCHEDULE.name}, row (\d+)", str(problem.where))
    task = f", task {quote(shown(str(imported.tasks[int(row[1]) - 1][t.TASK])))}" if row else ""
    return Problem(f"{path.name}{task}", problem.cause, problem.remedy)


def _days(minutes: float, pattern: WorkPattern) -> float:
    return round(minutes / pattern.day, 6)


def _tasks(saved: SavedSchedule) -> list[Row]:
    rows, by_id = [], {task.id: task for task in saved.tasks}
    summaries = {task.parent for task in saved.tasks}
    for task in saved.tasks:
        pattern = ALL_HOURS if task.is_elapsed else saved.calendars[task.calendar]
        days = _days(task.minutes, pattern)
        links = [str(_link(saved, link, task, by_id[link.source])) for link in task.links]
        row: Row = {
            t.TASK: task.id,
            t.NAME: task.name[:_LONGEST_NAME],
            t.DURATION: f"{days:.10g} edays" if task.is_elapsed else days,
            t.PREDECESSORS: ("; " if any("," in link for link in links) else ", ").join(links),
            t.PARENT: task.parent,
            t.MODE: "" if task.mode == t.AUTOMATIC else task.mode,
            t.CALENDAR: "" if task.calendar == t.PROJECT_CALENDAR else task.calendar,
        }
        dates = task.dates
        if task.id in summaries:  # Its progress is that of its tasks.
            dates = {column: dates[column] for column in (t.START, t.FINISH)}
        elif task.remaining is not None:
            row[t.REMAINING] = _days(task.remaining, pattern)
        row |= {column: str(moment) for column, moment in dates.items() if moment}
        for (kind, day), (constraint, moment) in zip(
            t.CONSTRAINTS.items(), task.constraints, strict=False
        ):
            row |= {kind: constraint.value, day: str(moment or "")}
        rows.append({column: value for column, value in row.items() if value != ""})
    return rows


def _link(saved: SavedSchedule, link: SavedLink, task: SavedTask, source: SavedTask) -> TypedLink:
    if link.unit == "%" and not any(each.parent == source.id for each in saved.tasks):
        return TypedLink(link.source, link.kind, Length(link.lag, "%"))
    minutes = link.lag / 100 * source.minutes if link.unit == "%" else link.lag
    is_elapsed = link.unit == "elapsed" or saved.lag_calendar == t.ELAPSED
    whose = {t.SUCCESSOR: task, t.PREDECESSOR: source}.get(saved.lag_calendar)
    pattern = saved.calendars[whose.calendar if whose else t.PROJECT_CALENDAR]
    day = DAY if is_elapsed or (whose and whose.is_elapsed) else pattern.day
    amount, unit = (minutes / day, "d") if minutes % day == 0 else (round(minutes / 60, 4), "h")
    return TypedLink(link.source, link.kind, Length(amount, unit, is_elapsed))


def _calendars(saved: SavedSchedule) -> Iterator[Row]:
    used = {t.PROJECT_CALENDAR, *(task.calendar for task in saved.tasks)}
    for name, pattern in (each for each in saved.calendars.items() if each[0] in used):
        for shifts in dict.fromkeys(pattern.week):
            days = weekdays_in_words(n for n, each in enumerate(pattern.week) if each == shifts)
            yield {t.CALENDAR_NAME: name, t.WHICH_DAYS: days, t.WORKED: hours_in_words(shifts)}
        dated = [day for day in pattern.exceptions if day < date(YEARS[-1], 1, 1).toordinal()]
        for shifts, alike in groupby(dated, pattern.on):
            for run in stretches(alike):
                first, last = (date.fromordinal(day).isoformat() for day in run)
                row: Row = {t.CALENDAR_NAME: name, t.WHICH_DAYS: first}
                yield row | {
                    t.THROUGH: None if last == first else last,
                    t.WORKED: hours_in_words(shifts),
                }

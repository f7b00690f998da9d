"""Reads Primavera's XER: tables of tab-separated rows."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from pathlib import Path
from typing import TypeAlias

from cmmc_xl.analyses.program.schedule.files.saved import (
    CalendarNames,
    SavedLink,
    SavedSchedule,
    SavedTask,
    damaged,
    moment_in,
    number_at,
    shift_between,
)
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.kinds import Moment
from cmmc_xl.cells.formats import epoch
from cmmc_xl.engine.schedule.calendars import FIVE_DAYS, WorkPattern, merged
from cmmc_xl.engine.schedule.tasks import Constraint
from cmmc_xl.inputs.typed import quote

_Row: TypeAlias = dict[str, str]
_PLACE = "place"
_TABLES = ("PROJECT", "CALENDAR", "SCHEDOPTIONS", "TASK", "TASKPRED")
_MODES = {"TT_Mile": t.START_MILESTONE, "TT_LOE": t.EFFORT, "TT_WBS": t.EFFORT}
_LAG_CALENDARS = {
    "rcal_Successor": t.SUCCESSOR,
    "rcal_24Hour": t.ELAPSED,
    "rcal_ProjDefault": t.PROJECT,
}
_CONSTRAINTS = {
    "CS_MSO": Constraint.START_NO_EARLIER,
    "CS_MSOA": Constraint.START_NO_EARLIER,
    "CS_MEO": Constraint.FINISH_NO_EARLIER,
    "CS_MEOA": Constraint.FINISH_NO_EARLIER,
    "CS_MANDSTART": Constraint.MUST_START,
    "CS_MANDFIN": Constraint.MUST_FINISH,
    "CS_ALAP": Constraint.NO_FREE_FLOAT,
}
"""The others move only late dates, and "start on" and "finish on" hold no task back."""
_DAY = re.compile(r"\(0\|\|(?:([1-7])\(\)|\d+\(d\|(\d{1,6})\))")
_SHIFT = re.compile(r"\(([sf])\|([\d:]*)\|[sf]\|([\d:]*)\)")


def read_xer(path: Path) -> SavedSchedule:
    tables = _tables(path)
    counts = Counter(row.get("proj_id") for row in tables["TASK"])
    projects = sorted(tables["PROJECT"], key=lambda row: -counts[row.get("proj_id")])
    if not projects or not counts[projects[0].get("proj_id")]:
        raise damaged(path.name, "It has no project with any activities.")
    saved = _Importer(tables, projects[0]).schedule()
    if len(counts) > 1:
        name = quote(projects[0].get("proj_short_name", ""))
        saved.remarks.append(
            f"Of {len(counts)} projects in the file, {name} is the largest, and was read."
        )
    return saved


def _tables(path: Path) -> defaultdict[str, list[_Row]]:
    tables, name, headers = defaultdict[str, list[_Row]](list), "", list[str]()
    with path.open(encoding="cp1252", errors="replace") as lines:
        for number, line in enumerate(lines, 1):
            mark, *cells = line.rstrip("\r\n").split("\t")
            if mark == "%E":
                return tables
            if mark == "%T":
                name, headers = "".join(cells).strip(), []
            elif mark == "%F":
                headers = cells
            elif mark == "%R" and name in _TABLES:
                row = dict(zip(headers, (cell.strip() for cell in cells), strict=False))
                tables[name].append(row | {_PLACE: f"{path.name}, line {number}"})
    raise damaged(path.name, 'It is cut short: its last line is not "%E".')


def _moment(row: _Row, *headers: str) -> Moment | None:
    return moment_in(next(filter(None, map(row.get, headers)), None), row[_PLACE])


def _minutes(row: _Row, header: str) -> float:
    return 60 * number_at(row.get(header), row[_PLACE])


def _pattern(row: _Row, base: WorkPattern) -> WorkPattern:
    """A calendar's text lists each weekday from Sunday, and then dates, each with its shifts."""
    text = re.sub(r"[\s\x7f]", "", row.get("clndr_data", ""))
    _, *parts = _DAY.split(text)
    week, dates = [*base.week], dict(base.exceptions)
    for weekday, serial, rest in zip(parts[::3], parts[1::3], parts[2::3], strict=True):
        ends = ((a, b) if first == "s" else (b, a) for first, a, b in _SHIFT.findall(rest))
        shifts = merged(each for pair in ends for each in shift_between(*pair, row[_PLACE]))
        if weekday:
            week[(int(weekday) - 2) % 7] = shifts
        else:
            dates[epoch(False).toordinal() + int(serial)] = shifts
    return WorkPattern(tuple(week) if any(week) else base.week, dates)


class _Importer:
    def __init__(self, tables: Mapping[str, list[_Row]], project: _Row) -> None:
        self._tables, self._project = tables, project
        own = project.get("proj_id")
        self._rows = [row for row in tables["TASK"] if row.get("proj_id") == own]
        self._options = next((r for r in tables["SCHEDOPTIONS"] if r.get("proj_id") == own), {})
        self._calendars = {row.get("clndr_id", ""): row for row in tables["CALENDAR"]}
        self._data_date = _moment(project, "last_recalc_date")
        if (start := _moment(project, "plan_start_date", "last_recalc_date")) is None:
            raise damaged(project[_PLACE], "The project has no start.")
        self._start = start
        used = Counter(row.get("clndr_id", "") for row in self._rows)
        default = project.get("clndr_id", "")
        is_needed = default in used or self._lag_calendar == t.PROJECT
        self._names = CalendarNames(
            self._pattern(default if is_needed else used.most_common(1)[0][0]), start
        )
        self._name_of = {
            each: self._names.of(
                self._calendars.get(each, {}).get("clndr_name", ""), self._pattern(each)
            )
            for each in used
        }

    @property
    def _lag_calendar(self) -> str:
        return _LAG_CALENDARS.get(
            self._options.get("sched_calendar_on_relationship_lag", ""), t.PREDECESSOR
        )

    def _pattern(self, calendar: str) -> WorkPattern:
        if (row := self._calendars.get(calendar)) is None:
            return FIVE_DAYS
        base = self._calendars.get(row.get("base_clndr_id", ""))
        return _pattern(row, _pattern(base, FIVE_DAYS) if base else FIVE_DAYS)

    def schedule(self) -> SavedSchedule:
        tasks = {row.get("task_id", ""): self._task(row) for row in self._rows}
        for row in self._tables["TASKPRED"]:
            if task := tasks.get(row.get("task_id", "")):
                self._link(task, row, tasks.get(row.get("pred_task_id", "")))
        now, status = self._data_date, None
        has_progress = any(
            task.dates[t.ACTUAL_START] or task.dates[t.ACTUAL_FINISH] for task in tasks.values()
        )
        if now and (has_progress or now.at(False) > self._start.at(False)):
            status = self._status(now, tasks.values())
        overrides = self._options.get("sched_progress_override") == "Y"
        return SavedSchedule(
            [*tasks.values()],
            self._names.patterns,
            self._start,
            status,
            self._lag_calendar,
            [t.OVERRIDE] if overrides else [t.RETAINED, t.OVERRIDE],
        )

    def _status(self, now: Moment, tasks: Iterable[SavedTask]) -> date:
        """Status date is a whole day, so work that resumes within the next is told when."""
        patterns = self._names.patterns
        shifts = {name: each.on(now.day.toordinal()) for name, each in patterns.items()}
        minute = now.minute or 0
        if minute and all(end <= minute for own in shifts.values() for _, end in own):
            return now.day
        for task in tasks:
            is_within = any(start < minute for start, _ in shifts[task.calendar])
            if is_within and not (task.dates[t.ACTUAL_FINISH] or task.dates[t.RESUME]):
                task.dates[t.RESUME] = now
        return now.day - timedelta(1)

    def _task(self, row: _Row) -> SavedTask:
        if not row.get("task_code"):
            raise damaged(row[_PLACE], "This activity has no ID.")
        start, finish = _moment(row, "act_start_date"), _moment(row, "act_end_date")
        task = SavedTask(
            row["task_code"], row.get("task_name", ""), self._name_of[row.get("clndr_id", "")]
        )
        task.mode = _MODES.get(row.get("task_type", ""), t.AUTOMATIC)
        left, planned = _minutes(row, "remain_drtn_hr_cnt"), _minutes(row, "target_drtn_hr_cnt")
        task.minutes = (planned or left) if start or finish else left
        task.remaining = left if start and not finish else None
        if row.get("status_code") == "TK_Complete":
            finish = finish or start
        task.dates = {
            t.START: start or _moment(row, "early_start_date", "restart_date", "target_start_date"),
            t.FINISH: finish or _moment(row, "early_end_date", "reend_date", "target_end_date"),
            t.ACTUAL_START: start,
            t.ACTUAL_FINISH: finish,
            t.RESUME: None if finish else _moment(row, "resume_date", "external_early_start_date"),
        }
        for kind, day in (("cstr_type", "cstr_date"), ("cstr_type2", "cstr_date2")):
            constraint, moment = _CONSTRAINTS.get(row.get(kind, "")), _moment(row, day)
            if constraint and (moment or not constraint.is_dated):
                task.constraints.append((constraint, moment if constraint.is_dated else None))
        return task

    def _link(self, task: SavedTask, row: _Row, source: SavedTask | None) -> None:
        kind = row.get("pred_type", "")[3:5]
        if kind not in ("FS", "SS", "FF", "SF"):
            raise damaged(row[_PLACE], f"{quote(row.get('pred_type'))} is no type of link.")
        if source:
            task.links.append(SavedLink(source.id, kind, _minutes(row, "lag_hr_cnt")))
        elif row.get("pred_proj_id") == self._project.get("proj_id"):
            raise damaged(row[_PLACE], f"A predecessor of {quote(task.id)} is not in the file.")
        elif not task.dates[t.ACTUAL_START]:
            # It waits for another project, whose dates are taken as they were saved.
            task.dates[t.RESUME] = task.dates[t.RESUME] or task.dates[t.START]

"""Reads Microsoft Project's XML."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from datetime import date
from functools import cache, reduce
from pathlib import Path
from typing import NamedTuple

from lxml import etree
from lxml.etree import _Element as Element

from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.program.schedule.files.project_calendars import pattern_of, text_of
from cmmc_xl.analyses.program.schedule.files.saved import (
    CalendarNames,
    SavedLink,
    SavedSchedule,
    SavedTask,
    damaged,
    moment_in,
    number_at,
)
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.kinds import Moment
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.schedule.calendars import DAY, FIVE_DAYS, WorkPattern
from cmmc_xl.engine.schedule.tasks import Constraint
from cmmc_xl.inputs.typed import quote

_HOW_TO_SAVE = "In Project, choose Save As > XML. In Primavera, export an XER."
_KINDS = {"0": "FF", "1": "FS", "2": "SF", "3": "SS"}
_CONSTRAINTS = {
    "1": Constraint.LATE,
    "2": Constraint.MUST_START,
    "3": Constraint.MUST_FINISH,
    "4": Constraint.START_NO_EARLIER,
    "5": Constraint.START_NO_LATER,
    "6": Constraint.FINISH_NO_EARLIER,
    "7": Constraint.FINISH_NO_LATER,
}
_AS_FLOOR = {
    Constraint.MUST_START: Constraint.START_NO_EARLIER,
    Constraint.MUST_FINISH: Constraint.FINISH_NO_EARLIER,
}
_ELAPSED = {"4", "6", "8", "10", "12", "36", "38", "40", "42", "44"}
_PERCENT = {"19", "20", "51", "52"}
_DURATION = re.compile(r"(-?)P(?:([\d.]+)D)?T?(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?")
_DATES = {
    t.START: "Start",
    t.FINISH: "Finish",
    t.ACTUAL_START: "ActualStart",
    t.ACTUAL_FINISH: "ActualFinish",
}


class _Entry(NamedTuple):
    """A task, a resource or an assignment."""

    fields: defaultdict[str, str]
    links: list[defaultdict[str, str]]
    place: str


def _fields(element: Element) -> defaultdict[str, str]:
    tagged = (child for child in element if isinstance(child.tag, str))
    return defaultdict(str, {str(c.tag).rpartition("}")[2]: (c.text or "").strip() for c in tagged})


def read_project(path: Path) -> SavedSchedule:
    entries = defaultdict[str, list[_Entry]](list)
    tags = [f"{{*}}{name}" for name in ("Task", "Resource", "Assignment")]
    try:
        with path.open("rb") as file:
            parser = etree.iterparse(file, tag=tags, resolve_entities=False, no_network=True)
            for _, element in parser:
                links = [*map(_fields, element.iterfind("{*}PredecessorLink"))]
                entry = _Entry(_fields(element), links, f"{path.name}, line {element.sourceline}")
                entries[etree.QName(element).localname].append(entry)
                element.clear()  # Their day-by-day figures are most of a file.
    except etree.XMLSyntaxError as error:
        cause = "This is neither Project's XML nor Primavera's XER, or it is damaged."
        raise refusal(f"{path.name}, line {error.lineno or 1}", cause, _HOW_TO_SAVE) from None
    root = parser.root
    if (
        root is None
        or root.getroottree().docinfo.doctype
        or str(root.tag).rpartition("}")[2] != "Project"
    ):
        raise refusal(path.name, "This is not the XML that Microsoft Project saves.", _HOW_TO_SAVE)
    return _Importer(root, entries, path.name).schedule()


def _minutes(text: str, place: str) -> float:
    if not (match := _DURATION.fullmatch(text or "PT")):
        raise damaged(place, f"{quote(text)} is not a duration.")
    sizes = zip(match.groups()[1:], (DAY, 60, 1, 1 / 60), strict=True)
    return 0.0 if match[1] else sum(number_at(part, place) * size for part, size in sizes)


class _Importer:
    def __init__(self, root: Element, entries: Mapping[str, list[_Entry]], name: str) -> None:
        self._about, self._name = _fields(root), name
        self._entries = [
            entry
            for entry in entries["Task"]
            if entry.fields["IsNull"] != "1"
            and (entry.fields["OutlineLevel"], entry.fields["ID"]) != ("0", "0")
        ]
        if not self._entries:
            raise damaged(name, "It has no tasks.")
        starts = (self._about["StartDate"], *sorted(e.fields["Start"] for e in self._entries))
        if (start := moment_in(next(filter(None, starts), ""), name)) is None:
            raise damaged(name, "The project has no start.")
        self._start = start
        found = root.iterfind("{*}Calendars/{*}Calendar")
        self._calendars = {text_of(calendar, "UID"): calendar for calendar in found}
        self._patterns: dict[str, WorkPattern] = {}
        own = self._pattern(self._about["CalendarUID"] or "1")
        self._names = CalendarNames(own if any(own.week) else FIVE_DAYS, start)
        working = (e.fields for e in entries["Resource"] if e.fields["Type"] in ("", "1"))
        of_resources = {each["UID"]: each["CalendarUID"] for each in working}
        self._assigned = defaultdict[str, set[str]](set)
        for fields, *_ in entries["Assignment"]:
            if of_resources.get(fields["ResourceUID"]) in self._calendars:
                self._assigned[fields["TaskUID"]].add(of_resources[fields["ResourceUID"]])
        self._name_of = cache(self._calendar_name)

    def _pattern(self, calendar: str, depth: int = 0) -> WorkPattern:
        if calendar not in self._calendars or depth > 5:
            return FIVE_DAYS
        if calendar not in self._patterns:
            element = self._calendars[calendar]
            base = self._pattern(text_of(element, "BaseCalendarUID"), depth + 1)
            self._patterns[calendar] = pattern_of(
                element, base, f"{self._name}, line {element.sourceline}"
            )
        return self._patterns[calendar]

    def _calendar_name(self, own: str, assigned: frozenset[str]) -> str:
        """A task works when its calendar and its resources' do, if those have the same."""
        theirs = [self._pattern(each).from_day(0) for each in sorted(assigned)]
        parts = [own] * (own in self._calendars) + sorted(assigned)[:1] * all(
            each == theirs[0] for each in theirs
        )
        patterns = [*map(self._pattern, parts)]
        if patterns and not any((both := reduce(WorkPattern.within, patterns)).week):
            both = patterns[0]
        if not patterns or not any(both.week):
            return t.PROJECT_CALENDAR
        return self._names.of(
            " and ".join(text_of(self._calendars[each], "Name") for each in parts), both
        )

    def schedule(self) -> SavedSchedule:
        tasks, above = [], list[tuple[float, str]]()
        known = {entry.fields["UID"] for entry in self._entries}
        for entry in self._entries:
            task, level = (
                self._task(entry, known),
                number_at(entry.fields["OutlineLevel"], entry.place),
            )
            while above and above[-1][0] >= level:
                above.pop()
            task.parent = above[-1][1] if above else ""
            above.append((level, task.id))
            tasks.append(task)
        status, remarks = moment_in(self._about["StatusDate"].removeprefix("NA"), self._name), []
        summaries = {task.parent for task in tasks}
        working = (task for task in tasks if task.id not in summaries and task.mode != t.INACTIVE)
        if status and (late := sum(_is_overdue(task, status.day) for task in working)):
            remarks.append(
                f"The file's status date, {status.day}, is not used, as {counted(late, 'task')} "
                "still has work before it. To move that work, give Status date in Settings."
            )
            status = None
        day = status.day if status else None
        ways = [t.RETAINED, t.OVERRIDE]
        return SavedSchedule(
            tasks, self._names.patterns, self._start, day, t.SUCCESSOR, ways, remarks
        )

    def _task(self, entry: _Entry, known: Collection[str]) -> SavedTask:
        fields, links, place = entry
        if not fields["UID"]:
            raise damaged(place, "This task has no UID.")
        ignores = (
            fields["IgnoreResourceCalendar"] == "1" and fields["CalendarUID"] in self._calendars
        )
        assigned = frozenset(() if ignores else self._assigned[fields["UID"]])
        task = SavedTask(
            fields["UID"], fields["Name"], self._name_of(fields["CalendarUID"], assigned)
        )
        task.minutes = _minutes(fields["Duration"], place)
        task.is_elapsed = fields["DurationFormat"] in _ELAPSED
        task.dates = {column: moment_in(fields[tag], place) for column, tag in _DATES.items()}
        if fields["PercentComplete"] == "100":
            task.dates[t.ACTUAL_FINISH] = task.dates[t.ACTUAL_FINISH] or task.dates[t.FINISH]
        if task.dates[t.ACTUAL_START] and not task.dates[t.ACTUAL_FINISH]:
            left = 1 - number_at(fields["PercentComplete"], place) / 100
            task.remaining = _minutes(fields["RemainingDuration"], place) or left * task.minutes
            task.dates[t.RESUME] = moment_in(fields["Resume"], place)
        is_fixed = "1" in (fields["Manual"], fields["ExternalTask"])
        if fields["Active"] == "0":
            task.mode = t.INACTIVE
        elif is_fixed and task.dates[t.START]:
            task.mode = t.MANUAL
        else:
            task.constraints = [*self._constraints(entry, task)]
        for link in links:
            if link["PredecessorUID"] in known:
                task.links.append(_link(link, place))
            elif link["CrossProject"] != "1" and link["PredecessorUID"] not in ("", "0", "-1"):
                raise damaged(place, f"A predecessor of {quote(task.name)} is not in the file.")
        return task

    def _constraints(
        self, entry: _Entry, task: SavedTask
    ) -> Iterator[tuple[Constraint, Moment | None]]:
        fields, _, place = entry
        start, kind = task.dates[t.START], _CONSTRAINTS.get(fields["ConstraintType"])
        moment = moment_in(fields["ConstraintDate"], place)
        if fields["Summary"] != "1" and start and not task.dates[t.ACTUAL_START]:
            if start.at(False) < self._start.at(False):  # Project lets a task precede its start.
                yield Constraint.MUST_START, start
                return
            if number_at(fields["LevelingDelay"], place) > 0:
                task.dates[t.RESUME] = start
        if kind and not kind.is_dated:
            yield kind, None
        elif kind and moment:
            saved = task.dates[t.FINISH if kind.is_on_finish else t.START]
            # A date that the saved task has passed is one that Project was told not to hold.
            is_passed = kind.is_hard and saved and saved.day > moment.day
            if held := _AS_FLOOR.get(kind) if is_passed else kind:
                yield held, moment


def _link(link: Mapping[str, str], place: str) -> SavedLink:
    """A lag is in tenths of a minute, unless it is a percentage."""
    if (kind := _KINDS.get(link["Type"] or "1")) is None:
        raise damaged(place, f"{quote(link['Type'])} is no type of link.")
    lag = number_at(link["LinkLag"], place)
    if link["LagFormat"] in _PERCENT:
        return SavedLink(link["PredecessorUID"], kind, lag, "%")
    return SavedLink(
        link["PredecessorUID"],
        kind,
        lag / 10,
        "elapsed" if link["LagFormat"] in _ELAPSED else "working",
    )


def _is_overdue(task: SavedTask, status: date) -> bool:
    first = task.dates.get(t.RESUME) or task.dates[t.START]
    return not task.dates[t.ACTUAL_FINISH] and first is not None and first.day <= status

"""The rows of Schedule: what each is called, which are summaries, and what each waits for."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.kinds import MOMENT, Moment, TypedLink, links_in, moment_kind
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, is_blank, key, quote, shown, suggestion

_DEEPEST = 100


class TaskList:
    """Tasks go by their rows among `records`."""

    def __init__(self, records: Records) -> None:
        self.records = records
        self.ids = records.names("Give each task an ID of its own.")
        same = records.index(t.NAME) == records.index(t.TASK)
        self.names = (
            [""] * len(records) if same else [name or "" for name in records.column(t.NAME)]
        )
        self.rows = {key(name): row for row, name in enumerate(self.ids)}
        self._left_out = records.not_included()
        self._gone = {key(shown(cell)): n for n, cell in enumerate(self._left_out.peek(t.TASK))}
        self.parents = self._parents()
        self.summaries = {parent for parent in self.parents if parent is not None}
        self.modes: list[str] = records.column(t.MODE)
        self._mark_inactive()

    def label(self, row: int) -> str:
        return f"{self.ids[row]} {self.names[row]}".strip()

    def is_idle(self, row: int) -> bool:
        """Whether it has no dates of its own, and holds nothing up."""
        return self.modes[row] in (t.EFFORT, t.INACTIVE)

    @cached_property
    def dates(self) -> dict[Column, list[Moment | None]]:
        records, found = self.records, {}
        columns = [column for column in t.SCHEDULE.columns if column.kind is MOMENT]
        kind = moment_kind(cell for column in columns for cell in records.peek(column))
        for column in columns:
            found[column] = own = records.column(replace(column, kind=kind))
            if any(own):  # A baseline would keep a date without its time.
                records.substitute(column, {row: str(each) for row, each in enumerate(own) if each})
        return found

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        found = defaultdict[str, list[int]](list)
        for row, name in enumerate(self.names):
            for spelling in {key(name), key(self.label(row))} - {""}:
                found[spelling].append(row)
        return found

    def matches(self, text: str) -> list[int]:
        """By ID, or else by name."""
        name = key(text).removeprefix(f"{key(t.SCHEDULE.name)}:")
        return [self.rows[name]] if name in self.rows else self._by_name.get(name, [])

    def knows(self, text: str) -> bool:
        """Whether it names any task, included or not."""
        gone = map(key, map(shown, self._left_out.peek(t.NAME)))
        return bool(self.matches(text)) or key(text) in self._gone or key(text) in gone

    def find(self, text: str) -> int | None:
        """None for a task that is not included. Raises `BadValue` unless it names one."""
        if len(rows := self.matches(text)) == 1:
            if self.modes[rows[0]] == t.EFFORT:
                cause = f"{quote(text)} is a level of effort, which has no dates of its own."
                raise BadValue(cause, "Name the tasks that it runs between.")
            return None if self.is_idle(rows[0]) else rows[0]
        if rows:
            ids = listing([quote(self.ids[row]) for row in rows], 4, "or")
            raise BadValue(f"{quote(text)} names {len(rows)} tasks.", f"Give its ID: {ids}.")
        if self.knows(text):
            return None
        hint = suggestion(text, [*self.ids, *self.names])
        raise BadValue(f"Schedule has no task {quote(text)}.", f"{hint}Give its ID or its name.")

    def _is_task(self, text: str) -> bool:
        return key(text) in self.rows or key(text) in self._gone

    def _parents(self) -> list[int | None]:
        records = self.records
        named = (self.rows.get(key(shown(cell))) for cell in self._left_out.peek(t.PARENT))
        self._emptied = {row for row in named if row is not None}
        """The summaries of the rows that are not included."""
        parents = self._by_level()
        for row, name in enumerate(records.column(t.PARENT)):
            if name and not self._is_task(name):
                records.problem(row, t.PARENT, f"There is no task {quote(name)}.", "Correct it.")
            elif name:
                parents[row] = self.rows.get(key(name), -1)
        self._orphans = {row for row, parent in enumerate(parents) if parent == -1}
        parents = [None if parent == -1 else parent for parent in parents]
        for row in range(len(parents)):
            above, depth = parents[row], 0
            while above is not None and depth <= _DEEPEST:
                above, depth = parents[above], depth + 1
            if above is not None:
                cause = f"This task is under itself, or under more than {_DEEPEST} summaries."
                records.problem(row, t.PARENT, cause, "Correct it.")
                parents[row] = None
        if any(parent is not None for parent in parents):
            ids = (None if parent is None else self.ids[parent] for parent in parents)
            records.substitute(t.PARENT, dict(enumerate(ids)))
            records.substitute(t.LEVEL, dict.fromkeys(range(len(parents))))
        return parents

    def _by_level(self) -> list[int | None]:
        """By Outline level, or else by indentation. -1 is a summary that is not included."""
        records, parents = self.records, list[int | None]([None] * len(self.records))
        everything = records.only([])
        everything.lines = sorted([*records.lines, *self._left_out.lines])
        if any(records.column(t.LEVEL)):
            levels = [
                int(level or 1)
                for level in everything.apart(range(len(everything))).numbers(t.LEVEL)
            ]
        elif records.grid.settled or not all(map(is_blank, records.peek(t.PARENT))):
            return parents
        else:
            column = t.NAME if records.has(t.NAME) else t.TASK
            cells = zip(everything.as_typed(column), everything.indents(column), strict=True)
            levels = [indent + _spaces(cell) // 2 for cell, indent in cells]
        rows, open_ones = (
            {line: row for row, line in enumerate(records.lines)},
            list[tuple[int, int]](),
        )
        for line, level in zip(everything.lines, levels, strict=True):
            while open_ones and open_ones[-1][0] >= level:
                open_ones.pop()
            if open_ones and line in rows:
                parents[rows[line]] = open_ones[-1][1]
            elif open_ones and open_ones[-1][1] >= 0:
                self._emptied.add(open_ones[-1][1])
            open_ones.append((level, rows.get(line, -1)))
        return parents

    def _mark_inactive(self) -> None:
        """A summary takes its tasks along, and goes with the last of them."""
        lineages = [[*self.lineage(row)] for row in range(len(self.ids))]
        off = self._orphans | {row for row, mode in enumerate(self.modes) if mode == t.INACTIVE}
        gone = {row for row, lineage in enumerate(lineages) if not off.isdisjoint(lineage)}
        self.summaries |= self._emptied
        working = set(range(len(self.ids))) - gone - self.summaries
        kept = {each for row in working if not self.is_idle(row) for each in lineages[row]}
        for row in gone | (self.summaries - kept):
            self.modes[row] = t.INACTIVE
            self.records.substitute(t.MODE, {row: t.INACTIVE})

    def lineage(self, row: int | None) -> Iterator[int]:
        while row is not None:
            yield row
            row = self.parents[row]

    @cached_property
    def links(self) -> list[list[TypedLink]]:
        """Each task's. One that is left out passes on its own predecessors, without their lags."""
        records, typed = self.records, {}
        for view, names in (
            (self._left_out, [*map(shown, self._left_out.peek(t.TASK))]),
            (records, self.ids),
        ):
            for row, cell in enumerate(view.column(t.PREDECESSORS)):
                try:
                    typed[key(names[row])] = [] if cell is None else links_in(cell, self._is_task)
                except BadValue as bad:
                    view.problem(row, t.PREDECESSORS, bad.cause, bad.remedy)
        found = [self._bridged(typed.get(key(name), []), typed) for name in self.ids]
        if self._gone:  # A baseline keeps only the rows that are included.
            texts = ("; ".join(map(str, links)) or None for links in found)
            records.substitute(t.PREDECESSORS, dict(enumerate(texts)))
        return found

    def _bridged(
        self, links: Sequence[TypedLink], typed: Mapping[str, Sequence[TypedLink]]
    ) -> list[TypedLink]:
        found, waiting, seen = [], [*reversed(links)], set()
        while waiting:
            link = waiting.pop()
            row = self.rows.get(source := key(link.source))
            if row is not None and not self.is_idle(row):
                found.append(link)
            elif (source, link.kind) not in seen and (row is None or self.modes[row] != t.EFFORT):
                seen.add((source, link.kind))
                earlier = typed.get(source, ())
                waiting += (TypedLink(each.source, each.kind[0] + link.kind[1]) for each in earlier)
        return found


def _spaces(cell: Cell) -> int:
    return len(cell) - len(cell.lstrip()) if isinstance(cell, str) and not is_blank(cell) else 0


@once
def task_list(inputs: Inputs) -> TaskList:
    return TaskList(inputs.table(t.SCHEDULE))

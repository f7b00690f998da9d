"""Matches the tasks of a new import with the rows that Schedule has."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import NamedTuple

from cmmc_xl.analyses import TABLES, inputs_from
from cmmc_xl.analyses.core.experts.schema import ITEM
from cmmc_xl.analyses.core.experts.topics import is_named_in_answers
from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.program.schedule.files.rows import FILES_OWN, Row
from cmmc_xl.analyses.program.schema import FIRST, SECOND, WBS
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, quote, shown


class TaskUpdate(NamedTuple):
    by_line: dict[int, Row]
    added: list[Row]
    remarks: list[str]


def updated_tasks(records: Records, tasks: Sequence[Row], inputs: Inputs) -> TaskUpdate:
    """A row whose task has gone is emptied or, if anything was given to it, made inactive.

    Raises `InputError` if a cell would come to name another task.
    """
    view, has_answers = records.only([]), is_named_in_answers(inputs)
    view.lines = sorted({*records.lines, *records.not_included().lines})
    labels = zip(*(map(shown, view.as_typed(column)) for column in (t.TASK, t.NAME)), strict=True)
    old = dict(zip(view.lines, labels, strict=True))
    new = [(str(task[t.TASK]), str(task.get(t.NAME, ""))) for task in tasks]
    matched = _matched(old, new)
    _refuse_reused_ids(inputs, _reused(old, new, matched))
    by_line = {line: tasks[place] for line, place in matched.items()}
    owned = {records.index(column) for column in FILES_OWN}
    taken, kept = {key(code) for code, _ in new}, []
    for row, (line, (code, name)) in enumerate(old.items()):
        cells = (cell for n, cell in enumerate(records.grid.rows[line]) if n not in owned)
        if line in matched:
            continue
        by_line[line] = {}
        if not all(map(is_blank, cells)) or has_answers(code, name, f"{code} {name}"):
            free = (f"{code}{' (old)' * n}" for n in count())
            own = next(each for each in free if key(each) not in taken)
            taken.add(key(own))
            duration = view.only([row]).as_typed(t.DURATION)[0]
            by_line[line] = {t.TASK: own, t.NAME: name, t.MODE: t.INACTIVE}
            by_line[line][t.DURATION] = duration if type(duration) is float else shown(duration)
            kept.append(name or code)
    moved = [
        f"{old[line][0]} to {new[n][0]}" for line, n in matched.items() if old[line][0] != new[n][0]
    ]
    remarks = (
        [f"Brought {counted(len(matched), 'row')} up to date, keeping any ranges and notes."]
        if matched
        else []
    )
    if kept:
        remarks.append(f"No longer in the file, and so inactive: {listing([*map(quote, kept)])}.")
    if moved:
        remarks.append(f"These IDs changed: {listing(moved)}.")
    placed = set(matched.values())
    return TaskUpdate(by_line, [task for n, task in enumerate(tasks) if n not in placed], remarks)


def _reused(
    old: Mapping[int, tuple[str, str]], new: Sequence[tuple[str, str]], matched: Mapping[int, int]
) -> dict[str, tuple[str, str]]:
    """By the key of each ID that passes to another task, the names of the two."""
    places = {key(code): place for place, (code, _) in enumerate(new)}
    return {
        key(code): (name, new[places[key(code)]][1])
        for line, (code, name) in old.items()
        if key(code) in places and matched.get(line) != places[key(code)]
    }


def _refuse_reused_ids(inputs: Inputs, reused: Mapping[str, tuple[str, str]]) -> None:
    """An ID that has merely gone is a problem at the next refresh."""
    if not reused:
        return
    problems = Problems()
    for where, text in _references(inputs_from(inputs.grids, inputs.table(t.SCHEDULE).grid.host)):
        if names := reused.get(key(text).removeprefix(f"{key(t.SCHEDULE.name)}:")):
            was, now = map(quote, names)
            cause = f"This names the task {was} by an ID that the file gives to {now}."
            problems.add(where, cause, "Give the task's name, or clear this, and import again.")
    problems.raise_any()


def _references(inputs: Inputs) -> Iterator[tuple[Area | str, str]]:
    """The cells that may name a task. In a pair or an Item, a row of the WBS comes first."""
    wbs = inputs.find(WBS)
    rows = wbs.lines_called if wbs else {}
    for spec in (spec for spec in TABLES if not spec.kept):
        for column in spec.columns:
            is_sure = column in (t.FROM_TASK, t.TO_TASK, t.DELAYED)
            may_be = column in (FIRST, SECOND) or column.header == ITEM.header
            if not ((is_sure or may_be) and (records := inputs.find(spec))):
                continue
            for row, cell in enumerate(map(shown, records.peek(column))):
                for text in re.split("[,;]", cell) if column is t.DELAYED else [cell]:
                    if is_sure or key(text) not in rows:
                        yield records.where(row, column), text


def _matched(old: Mapping[int, tuple[str, str]], new: Sequence[tuple[str, str]]) -> dict[int, int]:
    """By ID and name, then by name, and then by ID if it is clearly the same schedule."""
    found: dict[int, int] = {}
    for parts in (slice(2), slice(1, 2), slice(1)):
        has_names = any(name for _, name in old.values())
        if parts == slice(1) and has_names and 2 * len(found) < min(len(old), len(new)):
            break
        placed = set(found.values())
        sides = [defaultdict[tuple[str, ...], list[int]](list) for _ in range(2)]
        for side, labels, done in zip(
            sides, (old.items(), enumerate(new)), (found, placed), strict=True
        ):
            for place, label in labels:
                if place not in done and any(label[parts]):
                    side[tuple(map(key, label[parts]))].append(place)
        ours, theirs = sides
        found |= {
            lines[0]: theirs[name][0]
            for name, lines in ours.items()
            if len(lines) == len(theirs[name]) == 1
        }
    return found

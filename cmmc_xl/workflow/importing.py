"""Reads a scheduling program's file into the workbook's schedule tables."""

from collections.abc import Mapping, Sequence
from datetime import date
from itertools import chain, repeat
from pathlib import Path
from typing import cast

import numpy as np

from cmmc_xl.analyses import TABLES, inputs_from
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.core.money.schema import NEED_DATE, STATUS_DATE
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.panel.history import is_ours
from cmmc_xl.analyses.program.schedule.files.rows import FILES_OWN, Row, read_file
from cmmc_xl.analyses.program.schedule.files.updating import updated_tasks
from cmmc_xl.analyses.program.schedule.templates import TYPED
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.health import agreement, cannot_slip
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, refusal
from cmmc_xl.cells.values import Cell, Value
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.locate import locate
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.publish.input_tables import add_columns, append_rows, write_lines
from cmmc_xl.workflow.entries import set_settings
from cmmc_xl.workflow.starting import attach_starter, inputs_in_use

_IMPORTED = "Imported."
"""The Note of a calendar's row that the next import may replace."""
_MOST_PROBLEMS = 5
_ALWAYS = [*TYPED, t.START, t.FINISH]


def import_schedule(host: Host, path: Path) -> list[str]:
    """Returns what to tell the user. Rows stay where they are, with all that was typed in them."""
    imported, inputs = read_file(path), inputs_in_use(host, invented=False, refreshable=True)
    tables = {spec: _ours(inputs, spec) for spec in (t.SCHEDULE, t.CALENDARS)}
    settings = _settings_table(inputs)
    there = [each.grid.origin for each in (*tables.values(), settings) if each is not None]
    host.prepare({area.sheet for area in there if isinstance(area, Area)}, True)
    calendars: list[Row] = [row | {t.NOTE: _IMPORTED} for row in imported.calendars]
    alone = imported.inputs()
    lines = [_what_was_read(alone), str(agreement(alone)), *imported.remarks]
    if (records := tables[t.SCHEDULE]) is not None:
        update = updated_tasks(records, imported.tasks, inputs)
        _rewrite(host, records, FILES_OWN, update.by_line, update.added)
        lines += update.remarks
    if (records := tables[t.CALENDARS]) is not None:
        notes = zip(records.lines, records.peek(t.NOTE), strict=True)
        old = [line for line, note in notes if note == _IMPORTED]
        by_line = dict(zip(old, chain(calendars, repeat({})), strict=False))
        _rewrite(host, records, t.CALENDARS.columns, by_line, calendars[len(old) :])
    shown_columns = [
        c for c in t.SCHEDULE.columns if c in _ALWAYS or any(c in row for row in imported.tasks)
    ]
    new = {
        t.SCHEDULE: (shown_columns, imported.tasks),
        t.CALENDARS: (t.CALENDARS.columns, calendars),
    }
    lacking = {
        spec: {column: [row.get(column) for row in rows] for column in columns}
        for spec, (columns, rows) in new.items()
        if tables[spec] is None
    }
    wanted = dict.fromkeys([*imported.settings, NEED_DATE])
    attach_starter(host, Starter([], lacking, wanted), ignoring=[spec.name for spec in lacking])
    lines += _set(host, imported.settings)
    if (kept := inputs.setting(STATUS_DATE)) and STATUS_DATE not in imported.settings:
        lines.append(f"Status date stays {kept}, so open work that is planned before it will move.")
    return [*filter(None, [*lines, cannot_slip(alone), *_left_to_correct(host)])]


def _left_to_correct(host: Host) -> list[str]:
    """A task's new duration may be outside the range that was typed for it."""
    try:
        read_schedule(inputs_from(locate(host, TABLES), host))
    except InputError as error:
        return ["Before you refresh, correct these:", *map(str, error.problems[:_MOST_PROBLEMS])]
    return []


def _what_was_read(inputs: Inputs) -> str:
    schedule = read_schedule(inputs)
    links = sum(map(len, schedule.rows.links))
    end = date.fromordinal(schedule.day_of(None, np.array([schedule.plan.end]))[0])
    return (
        f"Read {counted(len(schedule.rows.ids), 'task')} and {counted(links, 'link')}. As planned, "
        f"the work finishes on {end.day} {end:%b %Y}."
    )


def _ours(inputs: Inputs, spec: TableSpec) -> Records | None:
    """Our table, if there is one. Sheets of the user's own are only ever read."""
    grid = inputs.grids.get(spec.name)
    if grid is None or (not is_ours(inputs, spec) and not t.has_schedule(inputs)):
        return None
    if not is_ours(inputs, spec):
        cause = f"{spec.name} is read from these cells of yours, which an import does not change."
        raise refusal(grid.origin, cause, "Take them out of Sources, or rename their sheet.")
    records = inputs.find(spec)
    return inputs.table(spec) if records is None else records


def _settings_table(inputs: Inputs) -> Records | None:
    records = inputs.find(SETTINGS)
    if records is not None and not (is_ours(inputs, SETTINGS) or records.grid.open_ended):
        cause = "Settings is read from these cells of yours, which an import does not change."
        raise refusal(records.grid.origin, cause, "Take them out of Sources.")
    return records


def _rewrite(
    host: Host,
    records: Records,
    columns: Sequence[Column],
    by_line: Mapping[int, Row],
    added: Sequence[Row],
) -> None:
    """Write these columns of some lines, and add rows."""
    used = [
        c for c in columns if records.has(c) or any(c in row for row in (*by_line.values(), *added))
    ]
    titles = {column: records.title(column) or column.header for column in used}
    table, fields = records.grid.anchor, [column.field for column in used]

    def cells(row: Row) -> dict[str, Value]:
        return {title: row.get(column) for column, title in titles.items()}

    if added:
        append_rows(host, table, [*map(cells, added)], fields)
    else:
        add_columns(host, table, [*titles.values()], fields)
    write_lines(host, table, {line: cells(row) for line, row in by_line.items()})


def _set(host: Host, values: Row) -> list[str]:
    """Give the settings their values, and say which had others."""
    inputs, said = inputs_from(locate(host, TABLES)), []
    for setting, value in values.items():
        was = inputs.setting(setting)
        if was != setting.default and was != parse(setting, cast(Cell, value)):
            said.append(f"{setting.header} was {was}, and is now {value}.")
    set_settings(host, inputs, values, adding=True)
    return said

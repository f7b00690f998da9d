"""Takes the experts' returned forms into the workbook."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby
from pathlib import Path

from cmmc_xl.analyses.core.experts import schema as e
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.panel.entries import NewCells
from cmmc_xl.analyses.panel.history import is_ours
from cmmc_xl.analyses.panel.merge import Merge
from cmmc_xl.analyses.panel.questions import questions
from cmmc_xl.analyses.panel.ranks import new_ranks
from cmmc_xl.analyses.panel.returns import Returned, read_form
from cmmc_xl.analyses.panel.schema import LOG, RANKING
from cmmc_xl.analyses.panel.wording import form_of, written
from cmmc_xl.analyses.reports.starters import marking, table_page
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import InputError, Problem, in_file, refusal
from cmmc_xl.cells.values import Date, Percent, Value
from cmmc_xl.host import Host
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, unit_key
from cmmc_xl.pages.layout import laid_out
from cmmc_xl.pages.styles import NUMBERS
from cmmc_xl.publish.input_tables import add_columns, append_rows, column_places, write_lines
from cmmc_xl.publish.update import add_pages
from cmmc_xl.workflow.running import read
from cmmc_xl.workflow.starting import add_sheet

_FORMATS = {"percent": NUMBERS["percent1"], "amount": "General", "date": NUMBERS["date"]}


def collect(host: Host, paths: Sequence[Path]) -> list[str]:
    """Take in what is sound, and hold the rest for the analyst. Returns what to tell the user."""
    inputs = read(host)
    questions(inputs)
    inputs.problems.raise_any()
    forms, unread = _read_forms(inputs, paths)
    if not forms:
        raise InputError(unread)
    target = _target(inputs)
    merge = Merge(inputs, forms, target)
    report, log = merge.report, merge.log
    if any(form.ranks for form in forms):
        report += _take_ranks(host, inputs, forms, log)
    if merge.entries and target.name not in inputs.grids:
        report += add_sheet(host, target.name)
    if merge.entries:
        _write(host, target, inputs.find(target), merge.entries)
    if log:
        _write_log(host, inputs, log)
    if held := sum(bool(entry.texts.get(e.QUERY)) for entry in merge.entries):
        report.append(
            f"To use {counted(held, 'answer')} that could not be, see {e.QUERY.header} on "
            f"{target.name}. Correct each row there, and clear its query."
        )
    return report + [f"Not collected: {problem}" for problem in unread]


def _target(inputs: Inputs) -> TableSpec:
    """Sheets of the user's own are only ever read."""
    if e.ELICITATION.name not in inputs.grids:
        return e.ELICITATION
    records = inputs.find(e.ELICITATION)
    has_items = any(question.about.item for question in questions(inputs))
    if is_ours(inputs, e.ELICITATION) and not (has_items and _is_in_points(records)):
        return e.ELICITATION
    if e.COLLECTED.name in inputs.grids and not is_ours(inputs, e.COLLECTED):
        cause = f"{e.COLLECTED.name} is no longer our table, so nothing can be added to it."
        raise refusal(inputs.grids[e.COLLECTED.name].origin, cause, "Rename that sheet.")
    return e.COLLECTED


def _is_in_points(records: Records | None) -> bool:
    return records is not None and any(unit_key(records.stated_unit(c)) == "%" for c in e.CORNERS)


def _write(
    host: Host, spec: TableSpec, records: Records | None, entries: Sequence[NewCells]
) -> None:
    name = spec.excel_name

    def header(column: Column) -> str:
        return (records.title(column) if records is not None else "") or column.header

    def cells(entry: NewCells) -> dict[str, Value]:
        # Under a header in %, a number's meaning would hang on its cell's format.
        values = {
            column: None if x is None else written(entry.answer, column, x, _is_in_points(records))
            for column, x in entry.values.items()
        }
        return {header(column): value for column, value in {**values, **entry.texts}.items()}

    # Rows of one kind stay together, so that few calls give them their formats.
    new = sorted((x for x in entries if not x.held), key=lambda x: _format(x, e.LIKELY))
    changed = defaultdict[int, dict[str, Value]](dict)
    for entry in entries:
        if held := entry.held:
            changed[held.records.lines[held.row]] |= cells(entry)
    lacking: dict[str, Value] = {title: None for row in changed.values() for title in row}
    fields = [column.field for column in (*spec.columns, e.HISTORY)]
    if new:
        rows = append_rows(host, name, [lacking | cells(entry) for entry in new], fields)
        places = column_places(host, name)
        for column in (c for c in (*e.CORNERS, e.PROBABILITY) if key(header(c)) in places):
            area = rows.cell(0, places[key(header(column))]).sized(len(new), 1)
            _restyle(host, area, [_format(entry, column) for entry in new])
    else:
        add_columns(host, name, [*lacking], fields)
    write_lines(host, name, changed)


def _format(entry: NewCells, column: Column) -> str:
    """An answer that could not be read keeps the format that it had on the form."""
    if isinstance(entry.values.get(column), str) or (
        entry.answer.about.item and not entry.answer.topic
    ):
        kinds = {Percent: "percent", Date: "date"}
        return kinds.get(type(entry.answer.cells.get(column)), "amount")
    return form_of(entry.answer, column)


def _restyle(host: Host, column: Area, forms: Sequence[str]) -> None:
    """An amount in a cell that is formatted in percent would be read as a percentage."""
    codes, down = [code for [code] in host.number_formats(column)], 0
    for form, run in groupby(forms):
        count = len([*run])
        is_percent = ["%" in code for code in codes[down : down + count]]
        if not all(is_percent) if form == "percent" else any(is_percent) or form == "date":
            host.restyle(column.cell(down).sized(count, 1), {"num_format": _FORMATS[form]})
        down += count


def _take_ranks(
    host: Host, inputs: Inputs, forms: Sequence[Returned], log: list[dict[str, Value]]
) -> list[str]:
    if not is_ours(inputs, RANKING) or (records := inputs.find(RANKING)) is None:
        return ["No ranks were collected, as Ranking is not our own table."]
    name, report = RANKING.excel_name, []
    for ranks in new_ranks(inputs, records, forms):
        if ranks.by_line:
            add_columns(host, name, [ranks.header])
            write_lines(host, name, {n: {ranks.header: rank} for n, rank in ranks.by_line.items()})
        log += ranks.log
        report += ranks.report
    return report


def _write_log(host: Host, inputs: Inputs, rows: Sequence[dict[str, Value]]) -> None:
    if host.outline().table(LOG.excel_name):
        append_rows(host, LOG.excel_name, rows)
        return
    columns = {column: [row[column.header] for row in rows] for column in LOG.columns}
    add_pages(host, [laid_out(replace(table_page(LOG, columns), note=LOG.help), marking(inputs))])


def _read_forms(inputs: Inputs, paths: Sequence[Path]) -> tuple[list[Returned], list[Problem]]:
    forms, unread = [], list[Problem]()
    for path in _files(paths):
        try:
            with FileHost(path) as host:
                forms.append(read_form(inputs, host, path))
        except InputError as error:
            unread += in_file(path, error.problems)
    return forms, unread


def _files(paths: Sequence[Path]) -> list[Path]:
    """The files to read, where a folder stands for the workbooks in it.

    One of a type that we cannot read is listed too, so that it is reported.
    """
    found = []
    for path in paths:
        inside = sorted(filter(_is_workbook, path.glob("[!~.]*"))) if path.is_dir() else []
        if path.is_dir() and not inside:
            raise refusal(str(path), "This folder holds no .xlsx files.", "Put the forms in it.")
        found += inside or [path]
    return found


def _is_workbook(path: Path) -> bool:
    return path.suffix.lower() in (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".numbers")

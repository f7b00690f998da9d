"""Finds what an option's Item names: a row of a table, a setting or a cell."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeAlias

from cmmc_xl.analyses import TABLES
from cmmc_xl.analyses.core.choices import ITEM, OPTIONS
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.models.learning.schema import LOTS
from cmmc_xl.analyses.program.following import typed_inputs
from cmmc_xl.analyses.program.following.followed import survey
from cmmc_xl.analyses.program.following.schema import MOST_INPUTS
from cmmc_xl.analyses.program.marks.host import applies, workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import Marked, marked, read_outputs
from cmmc_xl.analyses.program.marks.schema import OUTPUTS, UNCERTAIN
from cmmc_xl.analyses.program.marks.schema import RANGE as CELL_RANGE
from cmmc_xl.analyses.program.schema import CORRELATIONS, NAME, RISKS, WBS, amount_column, code_key
from cmmc_xl.analyses.program.wbs.outline import wbs_outline
from cmmc_xl.analyses.program.wbs.own_inputs import own_inputs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.risks import risk_rows
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems
from cmmc_xl.formulas import links
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.inputs.added_columns import ADDED_COLUMNS
from cmmc_xl.inputs.declare import PROSE, RAW, TEXT, Column, TableSpec
from cmmc_xl.inputs.grid import Grid, header_key, split_unit, with_decimals
from cmmc_xl.inputs.headers import Header
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.sources import SOURCES
from cmmc_xl.inputs.typed import (
    BadValue,
    key,
    number_in,
    quote,
    refuse_date,
    refuse_error,
    shown,
    suggestion,
)

_HOW_TO_NAME = "Give the code or name of a row, a risk or a setting, or type = and click a cell."


class TableRow(NamedTuple):
    records: Records
    line: int

    @property
    def view(self) -> Records:
        """Of this row alone, even if it is left out. Reading it notes no problem."""
        view = self.records.noting(Problems())
        view.lines = [self.line]
        return view.apart([0])

    @property
    def label(self) -> str:
        return " ".join(dict.fromkeys(self.records.line_names[self.line]))


class ImpliedParent(NamedTuple):
    """A WBS element that has no row of its own."""

    label: str
    rows: Sequence[TableRow]


Item: TypeAlias = TableRow | ImpliedParent | Column | Area
"""A `Column` is a setting."""


def item_in(inputs: Inputs, options: Records, row: int, header: str) -> Item:
    """`header` is the row's Column. Raises `BadValue`."""
    cell, where = options.cells(ITEM)[row], options.where(row, ITEM)
    formula = options.formulas(ITEM)[row]
    if formula and isinstance(where, Area) and (area := links.target(workbook(inputs), where)):
        return _at(inputs, area, header)
    refuse_error(cell)
    refuse_date(cell)
    if isinstance(cell, float):
        name = _as_code(inputs, cell, options.number_formats(ITEM)[row])
    elif not (name := shown(cell)):
        raise BadValue("Item is blank.", _HOW_TO_NAME)
    if found := _rows_called(inputs, name) or _settings_called(inputs, name):
        return _one_of(inputs, found, name, header)
    if inputs.host and (area := links.resolve(workbook(inputs), name.removeprefix("="))):
        return _at(inputs, area, header)
    if found := _implied(inputs, name) or _inputs_called(inputs, name) or _rows_with(inputs, name):
        return _one_of(inputs, found, name, header)
    hint = suggestion(name, _every_name(inputs))
    raise BadValue(f"{quote(name)} names nothing in this workbook.", hint + _HOW_TO_NAME)


def column_called(records: Records, header: str) -> Column | None:
    """By the user's header or by ours, even if the table lacks it."""
    if found := records.header.find(header):
        ours = (each for each in records.spec.columns if found[0] in records.header.of(each))
        title = records.header.titles[found[0]]
        return next(ours, records.used.get(found[0]) or Column(title, RAW, ""))
    alone = Header(Grid([], ""), 0, [header])
    exact = (each for each in records.spec.columns if key(each.header) == key(header))
    return next(exact, None) or next(filter(alone.of, records.spec.columns), None)


def mark_of(inputs: Inputs, row: TableRow) -> Marked | None:
    """The cell of a row of Uncertain cells."""
    marks = marked(inputs)[UNCERTAIN] if row.records.spec is UNCERTAIN else []
    return next((mark for mark in marks if row.records.lines[mark.row] == row.line), None)


def row_of(inputs: Inputs, mark: Marked) -> TableRow:
    records = inputs.table(UNCERTAIN)
    return TableRow(records, records.lines[mark.row])


def same_amount(inputs: Inputs, row: TableRow) -> list[TableRow]:
    """The further rows that are other experts' views of this one."""
    if row.records.spec not in (WBS, RISKS) or not inputs.has(WBS):
        return []
    same_rows = wbs_outline(inputs).same_rows if row.records.spec is WBS else risk_rows(inputs)
    same = same_rows.by_line.get(row.line)
    return [TableRow(row.records, line) for line in same.lines[1:]] if same else []


def row_at(inputs: Inputs, cell: Area) -> TableRow | None:
    """The row of the WBS or of Risks whose amount is in this cell."""
    for records in filter(None, map(inputs.find, (WBS, RISKS))):
        index = records.index(amount_column(records.spec)) or 0
        for line in {*records.lines, *records.exclusions}:
            if records.grid.where(line, index) == cell:
                return TableRow(records, line)
    return None


def code_of(inputs: Inputs, row: TableRow) -> str | None:
    """Its key in the roll-up, if it is a cost there and no sum."""
    return _codes(inputs).get((row.records.spec, row.line)) if inputs.has(WBS) else None


@once
def _codes(inputs: Inputs) -> dict[tuple[TableSpec, int], str]:
    wbs = read_wbs(inputs)
    places = ((code, wbs.places[code]) for code in wbs.rows if code in wbs.places)
    return {(records.spec, records.lines[row]): code for code, (records, row) in places}


def _tables(inputs: Inputs) -> list[Records]:
    skipped = (OPTIONS, SETTINGS, SOURCES, ADDED_COLUMNS, CORRELATIONS, OUTPUTS)
    found = (inputs.find(spec) for spec in TABLES if not (spec in skipped or spec.kept))
    return [records for records in found if records is not None]


@once
def _index(inputs: Inputs) -> dict[str, list[TableRow]]:
    index = defaultdict[str, dict[TableRow, None]](dict)
    for records in _tables(inputs):
        for line in sorted({*records.lines, *records.exclusions}):
            row, names = TableRow(records, line), records.line_names.get(line, [])
            if records.spec is UNCERTAIN:
                names = [mark.name] if (mark := mark_of(inputs, row)) else names[-1:]
            for name in _spellings(row, names):
                index[code_key(name)][row] = index[code_key(f"{records.spec.name}:{name}")][row] = (
                    None
                )
    return {name: [*rows] for name, rows in index.items()}


def _spellings(row: TableRow, names: Sequence[str]) -> list[str]:
    """A second column names a row by itself only if it is a name, and so no year."""
    second = row.records.spec.columns[1:2]
    alone = names if second and second[0].header == NAME.header else names[:1]
    if row.records.spec is LOTS:
        year = str(row.view.column(second[0])[0])
        names = [*names[:1], year]
        alone = [*alone, f"{names[0]} FY{year}", f"{names[0]} FY{year[2:]}"]
    bare = [split_unit(name)[0] for name in alone]
    return [*alone, *bare, " ".join(names), f"row {row.records.grid.row_number(row.line)}"]


def _rows_called(inputs: Inputs, name: str) -> list[Item]:
    return [*_index(inputs).get(code_key(name), [])]


def _settings_called(inputs: Inputs, name: str) -> list[Item]:
    wanted = header_key(name).removeprefix("settings:")
    settings = inputs.known_settings
    named = (s for s in settings if wanted in map(header_key, (s.header, *s.aliases)))
    return [*islice(named, 1)]


def _as_code(inputs: Inputs, number: float, number_format: str) -> str:
    """Excel takes both 1.1 and 1.10 for the same number."""
    alike = [name for name in _index(inputs) if re.fullmatch(r"[\d.]+", name)]
    alike = [name for name in alike if number_in(name) == number]
    if len(alike) > 1 and number_format == "General":
        cause = f"As a number, this may be {' or '.join(map(quote, alike))}."
        raise BadValue(cause, "Format the cell as Text, and type it again.")
    return alike[0] if len(alike) == 1 else with_decimals(number, number_format)


def _implied(inputs: Inputs, name: str) -> list[Item]:
    if not inputs.has(WBS):
        return []
    wbs = read_wbs(inputs)
    found: list[Item] = []
    for code in wbs.entries.keys() - wbs.places.keys() - wbs.rows.keys():
        if code_key(wbs.shown(code)) == code_key(name):
            places = (wbs.places[each] for each in wbs.descendants(code) if each in wbs.places)
            rows = [TableRow(records, records.lines[row]) for records, row in places]
            found.append(ImpliedParent(wbs.shown(code), rows))
    return found


@once
def input_names(inputs: Inputs) -> dict[Area, str]:
    """The typed numbers behind the estimate, by their labels."""
    rows = read_wbs(inputs).links.values() if inputs.has(WBS) else ()
    cells = [cell for link in rows for cell in (link.rate, link.chance) if cell]
    if applies(inputs):
        cells += [cell for output in read_outputs(inputs) for cell in cells_of(output.area)]
    found = {}
    if cells:
        known = survey(inputs)
        places = typed_inputs.typed_behind(known, cells, other_than=cells)[:MOST_INPUTS]
        found = {
            area_of(p): n for p, n in typed_inputs.names_of(known.captions, places, {}).items()
        }
    return found | own_inputs(inputs) if rows else found


def _inputs_called(inputs: Inputs, name: str) -> list[Item]:
    named = input_names(inputs).items()
    exact: list[Item] = [cell for cell, own in named if key(own) == key(name)]
    return exact or [
        cell
        for cell, own in named
        if key(name) in (key(split_unit(own)[0]), key(split_unit(own.partition(", ")[0])[0]))
    ]


def _rows_with(inputs: Inputs, name: str) -> list[Item]:
    """Any other text that only one row has will do, such as a risk's ID."""
    rows: list[Item] = [
        TableRow(records, line)
        for records in filter(None, map(inputs.find, (WBS, RISKS)))
        for line in {*records.lines, *records.exclusions}
        if any(isinstance(c, str) and key(c) == key(name) for c in records.grid.rows[line])
    ]
    return rows if len(rows) == 1 else []


def _every_name(inputs: Inputs) -> Iterator[str]:
    for records in _tables(inputs):
        yield from (name for names in records.line_names.values() for name in names)
    yield from (mark.name for mark in marked(inputs)[UNCERTAIN])
    yield from (setting.header for setting in inputs.known_settings)
    yield from input_names(inputs).values()


def _at(inputs: Inputs, area: Area, header: str) -> Item:
    """A cell, or the row that it stands for."""
    for mark in marked(inputs)[UNCERTAIN]:
        if mark.area == area and header:
            return row_of(inputs, mark)
    if area != area.cell():
        raise BadValue(f"{area} is more than one cell.", "Give each cell a row of its own.")
    for records in _tables(inputs):
        naming = [c for c in records.spec.columns[:2] if c.kind.style in (TEXT.style, PROSE.style)]
        indexes = [index for column in naming for index in records.header.of(column)]
        if header and not records.grid.is_found:
            indexes = [*range(len(records.header.titles))]
        elif records.grid.is_found and not header:
            continue
        for line in {*records.lines, *records.exclusions}:
            if any(records.grid.where(line, index) == area for index in indexes):
                return TableRow(records, line)
    return area


def _one_of(inputs: Inputs, found: Sequence[Item], name: str, header: str) -> Item:
    rows = [each for each in found if isinstance(each, TableRow)]
    if header and (fitting := [row for row in rows if column_called(row.records, header)]):
        found = rows = fitting
    if [row.records.spec for row in rows] == [WBS, UNCERTAIN] and _are_one(inputs, *rows):
        has_range = column_called(rows[1].records, header) in CELL_RANGE.all if header else False
        return rows[has_range]
    if len(found) == 1 or (len(rows) == len(found) and rows[1:] == same_amount(inputs, rows[0])):
        return found[0]
    ways = [f"{row.records.spec.name}: {row.label}" for row in rows] or [*map(str, found)]
    if len(set(ways)) < len(ways):
        ways = [f"{r.records.spec.name}: row {r.records.grid.row_number(r.line)}" for r in rows]
    cause = f"{quote(name)} names {len(found)} things."
    raise BadValue(cause, f"Say which: {listing([*map(quote, ways)], 4, 'or')}.")


def _are_one(inputs: Inputs, line_item: TableRow, uncertain: TableRow) -> bool:
    """A line item may have its range on Uncertain cells."""
    wbs, mark = read_wbs(inputs), mark_of(inputs, uncertain)
    places = ((code, place) for code, place in wbs.places.items() if code in wbs.links)
    return mark is not None and any(
        records.spec is WBS and records.lines[row] == line_item.line
        for code, (records, row) in places
        if mark.area in wbs.links[code].areas
    )

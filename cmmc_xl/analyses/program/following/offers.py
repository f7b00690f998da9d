"""What a workbook has already that an estimate can use: a register, indices, Low and High."""

import re
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.analyses.core.money.schema import INDICES
from cmmc_xl.analyses.core.ranges.bounds import stated_percentiles
from cmmc_xl.analyses.core.ranges.schema import MAX, MIN
from cmmc_xl.analyses.program.following.followed import Survey, survey, total_cell
from cmmc_xl.analyses.program.marks import schema as marks
from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.analyses.program.marks.points import grid_at_points
from cmmc_xl.analyses.program.schema import (
    IMPACT,
    OWN_INDICES,
    OWN_RISKS,
    RISK_CHANCE,
    RISK_RANGE,
    RISKS,
)
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.grid import Added, Grid, header_key, split_unit
from cmmc_xl.inputs.headers import find_header
from cmmc_xl.inputs.locate import Finder, Place
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import number_in, shown
from cmmc_xl.pages.page import TABLE_PREFIX

TABLES = {OWN_RISKS: RISKS, OWN_INDICES: INDICES}
_TITLE_ROWS = 8
_ANY_TEXT = re.compile(".")
_PRICES = re.compile("inflation|escalation|deflator|price index|cpi", re.I)
_INDEX = re.compile("(raw|weighted) index", re.I)


def own_table(inputs: Inputs, spec: TableSpec) -> Grid | None:
    """The first of the owner's Excel tables and sheets that has the table's headers."""
    assert inputs.host
    finder, tables = Finder(inputs.host), inputs.host.outline().tables
    ours = {area.sheet for name, area in tables.items() if name.startswith(TABLE_PREFIX)}
    places = [Place(area, name) for name, area in tables.items()]
    places += filter(None, map(finder.sheet, finder.outline.sheets))
    for place in places:
        if place.area.sheet not in ours and _has_headers(spec, finder.start(place)):
            return finder.calculated(finder.grid(place))
    return None


def _has_headers(spec: TableSpec, grid: Grid) -> bool:
    header = find_header(spec, grid)
    if spec is RISKS:
        return not header.missing(spec) and any(map(header.of, (IMPACT, RISK_RANGE.high)))
    filled = ([cell for cell in row if cell is not None] for row in grid.rows[:_TITLE_ROWS])
    words = " ".join(str(cells[0]) for cells in filled if len(cells) == 1)
    top = (shown(cell) for row in grid.rows[:_TITLE_ROWS] for cell in row)
    is_about_prices = _PRICES.search(f"{grid.origin} {words}") or any(map(_INDEX.fullmatch, top))
    return bool(
        is_about_prices and (not header.missing(spec) or (spec.unpivot and spec.unpivot(grid)))
    )


def is_drawn_already(inputs: Inputs, register: Grid, total: Area) -> bool:
    """Whether the formulas behind the total draw every risk in a register."""
    header = find_header(RISKS, register)
    lines = [
        line
        for line in range(header.row + 1, len(register.rows))
        if any(number_in(register.rows[line][index]) for index in header.of(RISK_CHANCE))
    ]
    known = survey(inputs)
    return bool(lines) and all(known.draws_from(register, line, total) for line in lines)


def accepted_tables(inputs: Inputs) -> dict[str, Grid]:
    """Those that the settings say yes to. Raises `InputError` if one is not there."""
    found = {}
    for setting, spec in TABLES.items():
        if inputs.setting(setting) and not inputs.has(spec):
            if (grid := own_table(inputs, spec)) is None:
                cause = f"No sheet has the headers of {spec.name}."
                raise refusal(inputs.where(setting), cause, "Name it in Sources, and clear this.")
            found[spec.name] = grid_at_points(inputs, grid)
    return found


class OwnRange(NamedTuple):
    low: Area
    high: Area
    bounds: str | None
    """The share of outcomes between them, if their headers name percentiles."""


def own_range(known: Survey, cell: Area, total: Area | None) -> OwnRange | None:
    """The Low and the High beside a cell, unless a draw behind the total has them already."""
    found = _range_beside(known, cell)
    return None if found is None or _feeds_a_draw(known, found, total) else found


def _feeds_a_draw(known: Survey, own: OwnRange, total: Area | None) -> bool:
    parameters = known.parameters(total) if total else ()
    return any(known.book.place(end) in parameters for end in (own.low, own.high))


def ranges_drawn_already(inputs: Inputs) -> list[str]:
    """The names of the blank rows of Uncertain cells that Use own ranges therefore passes over."""
    if not inputs.setting(marks.OWN_RANGES):
        return []
    known, total = survey(inputs), total_cell(inputs)
    blank = (mark for mark in marked(inputs)[marks.UNCERTAIN] if mark.is_blank)
    beside = {mark.name: _range_beside(known, mark.area) for mark in blank}
    return [name for name, own in beside.items() if own and _feeds_a_draw(known, own, total)]


def _range_beside(known: Survey, cell: Area) -> OwnRange | None:
    """The Low and the High in a cell's row, if it is the nearest value that lies between them."""
    place, captions = known.book.place(cell), known.captions
    header = captions.header_row(place)
    titles = {n: str(captions.cell(place[0], header, n)) for n in captions.beside(place, _ANY_TEXT)}
    known.randomness.settle((*place[:2], n) for n in {*titles, cell.left})
    values = {n: known.book.value(area_of((*place[:2], n))) for n in {*titles, cell.left}}
    numbers = {n: value for n, value in values.items() if isinstance(value, float)}
    ends = []
    for column in MIN, MAX:
        near = (n for n, title in titles.items() if n != cell.left and _is_header_of(column, title))
        ends += [n for n in near if n in numbers][:1]
    if len(ends) < 2 or cell != cell.cell():
        return None
    least, most = (numbers.pop(n) for n in ends)
    within = [n for n, number in numbers.items() if least <= number <= most and least < most]
    nearest = min(sorted(within), key=lambda n: sum(abs(n - end) for end in ends), default=None)
    if nearest != cell.left:
        return None
    low, high = (cell.cell(0, n - cell.left) for n in ends)
    first, last = stated_percentiles(*(titles[n] for n in ends))
    return OwnRange(low, high, f"{last - first:.0%}" if first and last else None)


def _is_header_of(column: Column, title: str) -> bool:
    return bool(re.fullmatch(column.pattern, header_key(split_unit(title)[0])))


def with_own_ranges(inputs: Inputs) -> dict[str, Grid]:
    """Uncertain cells, with each blank row's Min and Max taken from beside its cell."""
    records = inputs.find(marks.UNCERTAIN) if inputs.setting(marks.OWN_RANGES) else None
    if not records:
        return {}
    if not all(map(records.require, (marks.RANGE.low, marks.RANGE.high))):
        inputs.problems.raise_any()  # These inputs give way to others, which would lose them.
    known, total = survey(inputs), total_cell(inputs)
    grid = grid_at_points(inputs, records.grid)
    rows, added = [list(row) for row in grid.rows], dict(grid.added)
    for mark in marked(inputs)[marks.UNCERTAIN]:
        if mark.is_blank and (found := own_range(known, mark.area, total)):
            cells: list[tuple[Column, Area, Cell]] = [
                (marks.RANGE.low, found.low, known.book.value(found.low)),
                (marks.RANGE.high, found.high, known.book.value(found.high)),
                (marks.RANGE.bounds, found.high, found.bounds),
            ]
            for column, where, value in cells:
                line, index = records.lines[mark.row], records.index(column)
                if index is not None and value is not None and rows[line][index] is None:
                    rows[line][index], added[line, index] = value, Added(where)
    return {marks.UNCERTAIN.name: replace(grid, rows=rows, added=added)}

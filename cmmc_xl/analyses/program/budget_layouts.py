"""A funding line as budgets are laid out: years across or down, and a line per appropriation."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cmmc_xl.analyses.core.money.periods import Period, periods, without_old_plans
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column, TableSpec, Unpivoted
from cmmc_xl.inputs.grid import Grid, header_key, split_unit
from cmmc_xl.inputs.headers import find_header, is_word
from cmmc_xl.inputs.typed import is_blank, number_in, shown
from cmmc_xl.inputs.units import is_money, is_unit
from cmmc_xl.inputs.years import year_mentioned

_MOST_HEADER_ROWS = 30
_COUNT = re.compile(r"(procurement )?(quantity|quantities|qty\.?|units)", re.I)
_OPEN_ENDED = re.compile(r"cont(inuing|\.)?|tbd", re.I)


class _Placed(NamedTuple):
    cell: Cell
    down: int
    across: int


_Line = Sequence[_Placed]


def as_long_budget(spec: TableSpec, grid: Grid) -> Unpivoted | None:
    """The rows of Year, Amount, Appropriation and Line, or None if the grid needs no change.

    A line's labels stand for its appropriation.
    """
    header = find_header(spec, grid)
    if not header.missing(spec):
        return None
    rows = [[_Placed(cell, r, c) for c, cell in enumerate(row)] for r, row in enumerate(grid.rows)]
    columns = [list(column) for column in zip(*rows, strict=True)]
    across, down = _years_in(rows), _years_in(columns)
    lines, (top, dated) = (rows, across) if len(across[1]) >= len(down[1]) else (columns, down)
    body = [row for line in lines[top + 1 :] for row in _rows(spec, lines[top], line, dated)]
    if not body:
        return None
    texts = (shown(placed.cell) for placed in lines[top] if is_word(placed.cell))
    units = (text if is_money(text) else split_unit(text)[1] for text in texts)
    unit = next(filter(is_unit, units), "")
    year, amount, *labels = (column.header for column in spec.columns)
    titles = year, f"{amount} ({unit})" if unit else amount, *labels
    corner = lines[top][min(dated)]
    return [[(title, corner.down, corner.across) for title in titles], *body]


def _years_in(lines: Sequence[_Line]) -> tuple[int, dict[int, Period]]:
    """The first line whose numbers are all years, and those by their places."""
    for index, line in enumerate(lines[:_MOST_HEADER_ROWS]):
        found = without_old_plans(periods([shown(each.cell) for each in line], any_word=True))
        numbers = {place for place, placed in enumerate(line) if isinstance(placed.cell, float)}
        years = [period.year for period in found.values() if period.is_dated]
        is_a_title = len(years) == 1 and sum(not is_blank(placed.cell) for placed in line) == 1
        if years and not is_a_title and numbers <= found.keys():
            return index, dict(sorted((_unread_years(line, years) | found).items()))
    return 0, {}


def _unread_years(line: _Line, years: Sequence[int | None]) -> dict[int, Period]:
    """Headers such as "FY27 base", where that year has no other. Each is then a problem."""
    named = {place: year_mentioned(shown(each.cell)) for place, each in enumerate(line) if place}
    return {
        place: Period(shown(line[place].cell), year, is_dated=False)
        for place, year in named.items()
        if year and year not in years and shown(line[place].cell).lower().startswith("fy")
    }


def _rows(spec: TableSpec, header: _Line, line: _Line, dated: dict[int, Period]) -> Iterator[_Line]:
    if all(is_blank(line[place].cell) for place in dated):
        return
    first = min(dated)
    labels = [p for p in line[:first] if not is_blank(p.cell) and number_in(p.cell) is None]
    named, parts = (_under(column, header[:first], line) for column in spec.columns[-2:])
    part = parts[0] if parts and named else line[0]._replace(cell=None)
    label = next(iter([*(p for p in named if p in labels), *labels]), line[0]._replace(cell=None))
    if any(_COUNT.fullmatch(shown(each.cell)) for each in labels):
        return
    for place, period in dated.items():
        if not is_blank(line[place].cell) and not _OPEN_ENDED.fullmatch(shown(line[place].cell)):
            year = header[place]
            if period.is_dated:
                year = year._replace(cell=float(period.year or 0))
            yield [year, line[place], label, part]


def _under(column: Column, header: _Line, line: _Line) -> list[_Placed]:
    known = {header_key(name) for name in (column.header, *column.aliases)}
    return [line[n] for n, title in enumerate(header) if header_key(shown(title.cell)) in known]

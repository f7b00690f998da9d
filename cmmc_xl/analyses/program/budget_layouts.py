"""A funding line as budgets are laid out: years across or down, and a line per appropriation."""

import math
import re
from collections.abc import Collection, Iterator, Sequence

from cmmc_xl.analyses.core.money.index_layouts import Placed, placed_rows
from cmmc_xl.analyses.core.money.periods import Period, periods, without_old_plans
from cmmc_xl.cells.problems import Problems
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs import as_shown
from cmmc_xl.inputs.declare import Column, TableSpec, Unpivoted
from cmmc_xl.inputs.grid import Grid, header_key, split_unit
from cmmc_xl.inputs.headers import find_header, is_word
from cmmc_xl.inputs.sums import is_only_total_label
from cmmc_xl.inputs.typed import is_blank, number_in, shown
from cmmc_xl.inputs.units import is_money, is_unit
from cmmc_xl.inputs.years import year_mentioned

_MOST_HEADER_ROWS = 30
_MATTERS = 0.005
_COUNT = re.compile(r"(procurement )?(quantity|quantities|qty\.?|units)", re.I)
_OPEN_ENDED = re.compile(r"cont(inuing|\.)?|tbd", re.I)


_Line = Sequence[Placed]


def as_long_budget(spec: TableSpec, grid: Grid) -> Unpivoted | None:
    """The rows of Year, Amount, Appropriation and Line, or None if the grid needs no change.

    A line's labels stand for its appropriation.
    """
    header = find_header(spec, grid)
    if not header.missing(spec):
        return None
    heads, lines, dated = _laid_out(grid)
    body = [row for line in lines for row in _rows(spec, heads, line, dated)]
    if not body:
        return None
    texts = (shown(placed.cell) for placed in heads if is_word(placed.cell))
    units = (text if is_money(text) else split_unit(text)[1] for text in texts)
    unit = next(filter(is_unit, units), "")
    year, amount, *labels = (column.header for column in spec.columns)
    titles = year, f"{amount} ({unit})" if unit else amount, *labels
    corner = heads[min(dated)]
    return [[(title, corner.down, corner.across) for title in titles], *body]


def _laid_out(grid: Grid) -> tuple[_Line, Sequence[_Line], dict[int, Period]]:
    """The row or the column of years, those that follow it, and the years by their places."""
    rows = placed_rows(grid)
    columns = [list(column) for column in zip(*rows, strict=True)]
    across, down = _years_in(rows), _years_in(columns)
    lines, (top, dated) = (rows, across) if len(across[1]) >= len(down[1]) else (columns, down)
    return lines[top] if lines else [], lines[top + 1 :], dated


def check_line_totals(grid: Grid, used: Collection[tuple[int, int]], problems: Problems) -> None:
    """A line's total shows whether all its years were read. `used` are the cells that count.

    It may be without the prior years, or without what is to complete.
    """
    heads, lines, dated = _laid_out(grid)
    totals = [n for n, head in enumerate(heads) if n not in dated and _heads_a_total(head.cell)]
    for line in lines if len(totals) == 1 else ():
        total, years = line[totals[0]], [line[place] for place in dated]
        stated = number_in(total.cell)
        if stated is None or not any((each.down, each.across) in used for each in years):
            continue
        amounts = {place: number_in(line[place].cell) or 0.0 for place in dated}
        added = math.fsum(amounts.values())
        around = [amount for place, amount in amounts.items() if not dated[place].is_dated]
        readings = (added - part for part in (0, *around, sum(around)))
        rounding = sum(_rounding(grid, each) for each in (total, *years))
        if not any(is_total_of(stated, each, rounding) for each in readings):
            cause = f"This total is {stated:,.10g}, but its years add up to {added:,.10g}."
            remedy = 'Correct one, or head what is missing with its year, or as "Prior years".'
            problems.add(grid.where(total.down, total.across), cause, remedy)


def is_total_of(stated: float, added: float, rounding: float) -> bool:
    return math.isclose(stated, added, rel_tol=_MATTERS, abs_tol=rounding)


def _heads_a_total(cell: Cell) -> bool:
    """Not one of some years only."""
    text = split_unit(shown(cell))[0]
    return is_only_total_label(text) and not any(map(str.isdigit, text))


def _rounding(grid: Grid, placed: Placed) -> float:
    code = grid.number_formats[placed.down][placed.across]
    return as_shown.rounding(placed.cell, code, number_in(placed.cell))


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


def _under(column: Column, header: _Line, line: _Line) -> list[Placed]:
    known = {header_key(name) for name in (column.header, *column.aliases)}
    return [line[n] for n, title in enumerate(header) if header_key(shown(title.cell)) in known]

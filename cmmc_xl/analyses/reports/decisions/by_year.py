"""New amounts and new years for a row whose cost is spread over cells, one for each year."""

import math
from functools import cache, reduce
from operator import or_

from cmmc_xl.analyses.core.money.periods import periods
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.program.following.links import Role, RowLink
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.schema import WBS, amount_column
from cmmc_xl.analyses.program.wbs import fiscal_columns
from cmmc_xl.analyses.program.wbs.closed import closed_through, reads_years
from cmmc_xl.analyses.program.wbs.fiscal_columns import read_fiscal_columns
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.analyses.program.wbs.year_cells import closed_cells, year_cells
from cmmc_xl.analyses.reports.decisions.cases import Edits
from cmmc_xl.analyses.reports.decisions.items import TableRow, code_of
from cmmc_xl.analyses.reports.decisions.placing import Typist
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.declare import NUMBER, Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, number_in

ADD_THE_YEAR = "Add that year to your sheet, or let a schedule move the years."


def year_of(header: str) -> int:
    """Zero if it names none."""
    period = periods([header]).get(0)
    return (period and period.year) or 0


@cache
def _new_year(year: int) -> Column:
    return Column(f"FY{year}", NUMBER, "")


def year_column(records: Records, year: int) -> Column:
    """The table's own for that year, however it is headed, or else a new one."""
    own = (column for column in records.used.values() if year_of(column.header) == year)
    return next(own, _new_year(year))


def is_by_year(inputs: Inputs, row: TableRow) -> bool:
    code = code_of(inputs, row)
    return bool(code and reads_years(inputs) and read_timings(inputs).rows[code].by_column)


def amounts_by_year(inputs: Inputs, row: TableRow) -> dict[int, float]:
    """Those in its table's fiscal-year columns, if they are what it costs."""
    if (code := code_of(inputs, row)) is None:
        return {}
    wbs, likely = read_wbs(inputs), amount_column(row.records.spec)
    records, index = wbs.places[code]
    if fiscal_columns.totals(inputs, records, likely, wbs.unit_setting)[index] is None:
        return {}
    fiscal = read_fiscal_columns(inputs, records, likely, wbs.unit_setting)
    return dict(zip(fiscal.columns, fiscal.values[fiscal.rows[row.line]].tolist(), strict=True))


def _columns(inputs: Inputs, row: TableRow) -> dict[int, Column]:
    return read_fiscal_columns(inputs, row.view, LIKELY, None).columns


def total_moved(typist: Typist, row: TableRow, change: float) -> Edits:
    """For a Most likely that stands beside the years that it adds up."""
    likely = amount_column(row.records.spec)
    total = row.view.numbers(likely)[0]
    return Edits() if total is None else typist.in_row(row, likely, total + change)


def _factor(amount: float, whole: float, to_go: float) -> float:
    """That on the cost to go which makes the whole this amount."""
    if not to_go:
        cause = "This row has no amount in any open year, so there are no years to put this in."
        raise BadValue(cause, "Give a year's header under Column.")
    if (factor := 1 + (amount - whole) / to_go) < 0 and to_go != whole:
        raise BadValue("This is less than what the row has spent.", "Include that in it.")
    return factor


def columns_scaled(typist: Typist, row: TableRow, amount: float) -> Edits | None:
    """The open years of a table's row, in proportion. None if it has no such amounts."""
    inputs = typist.inputs
    if not any((values := amounts_by_year(inputs, row)).values()):
        return None
    through = closed_through(inputs) or 0
    to_go = {year: value for year, value in values.items() if value and year > through}
    factor = _factor(amount, math.fsum(values.values()), math.fsum(to_go.values()))
    edits = Edits()
    for column in map(_columns(inputs, row).__getitem__, to_go):
        edits |= typist.in_row(row, column, (row.view.numbers(column)[0] or 0) * factor)
    return edits


def adding_up_to(inputs: Inputs, cell: Area) -> tuple[RowLink, float] | None:
    """The line item whose years this cell is the total of, and what it counts for in that."""
    for link in read_wbs(inputs).links.values() if inputs.has(WBS) else ():
        for whole, years in ((link.amount, link.parts), (link.parts, link.amount)):
            if link.role is Role.ROW and years[1:] and [each for each, _ in whole] == [cell]:
                return link, link.weight * whole[0][1]
    return None


def cells_scaled(typist: Typist, link: RowLink, amount: float) -> Edits:
    """The same for the owner's cells of a line item."""
    inputs, terms = typist.inputs, max(link.amount, link.parts, key=len)
    if len(terms) == 1:
        cell, weight = terms[0]
        return typist.in_cells({cell: amount / (link.weight * weight)})
    book = workbook(inputs)
    closed = closed_cells(inputs, link, closed_through(inputs) if inputs.has(WBS) else None)
    whole = link.weight * math.fsum(weight * book.number(cell) for cell, weight in link.amount)
    parts = {cell: weight * book.number(cell) for cell, weight in terms}
    to_go = {cell: part for cell, part in parts.items() if part and cell not in closed}
    share = math.fsum(to_go.values()) / (math.fsum(parts.values()) or 1)
    factor = _factor(amount, whole, whole * share)
    cells: dict[Area, Cell] = {cell: book.number(cell) * factor for cell in to_go}
    for cell in link.cells:
        if not (cell in parts or book.sheet(cell.sheet).is_formula(cell.top, cell.left)):
            cells[cell] = book.number(cell) * amount / whole
    return typist.in_cells(cells)


def started_in(typist: Typist, row: TableRow, start: int, earlier: Edits) -> Edits:
    """What its open years hold, once `earlier` is typed, is moved along."""
    inputs, is_found = typist.inputs, row.records.grid.is_found
    links = read_wbs(inputs).links
    own = year_cells(inputs, links[code_of(inputs, row) or TOTAL]) if is_found else []
    cells = {each.year: each.cell for each in own}

    def put(year: int, cell: Cell) -> Edits:
        if not is_found:
            return typist.in_row(row, year_column(row.records, year), cell)
        if year not in cells:
            raise BadValue(f"This row has no cell for FY{year}.", ADD_THE_YEAR)
        return Edits({cells[year]: cell})

    held: dict[int, Cell] = {year: workbook(inputs).number(cell) for year, cell in cells.items()}
    if not is_found:
        held = {year: row.view.peek(column)[0] for year, column in _columns(inputs, row).items()}
    for year in held:
        ((place, for_one),) = put(year, 1.0).values.items()
        if place in earlier.values:
            held[year] = (number_in(earlier.values[place]) or 0.0) / (number_in(for_one) or 1)
    through = closed_through(inputs) or 0
    moving = {year: cell for year, cell in held.items() if year > through and number_in(cell)}
    if not moving or start <= through:
        raise BadValue("Closed years cannot change.", "Move open years to open years.")
    later = start - min(moving)
    moved = dict.fromkeys(moving, 0.0) | {year + later: cell for year, cell in moving.items()}
    edits = reduce(or_, (put(year, cell) for year, cell in moved.items()))
    if is_found or moved.keys() <= held.keys() or not (before := amounts_by_year(inputs, row)):
        return edits
    # A formula for Most likely would miss the new columns.
    whole = math.fsum(number_in(cell) or 0.0 for cell in held.values())
    return edits | total_moved(typist, row, whole - math.fsum(before.values()))

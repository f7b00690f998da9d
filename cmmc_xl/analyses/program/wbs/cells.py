"""Finds the cells of a WBS's rows and sums in today's workbook."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import takewhile

from cmmc_xl.analyses.core.ranges.schema import CHANCE, LIKELY, RATE
from cmmc_xl.analyses.program.following.followed import (
    Survey,
    followed,
    link_of,
    survey,
    total_cell,
)
from cmmc_xl.analyses.program.following.links import Role, RowLink
from cmmc_xl.analyses.program.schema import RISKS, amount_column
from cmmc_xl.analyses.program.wbs.elements import RowPlace
from cmmc_xl.analyses.program.wbs.fiscal_columns import read_fiscal_columns
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.formulas.sheet import Place, area_of
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import is_blank
from cmmc_xl.inputs.years import is_period


def links_of(inputs: Inputs, wbs: Wbs) -> dict[str, RowLink]:
    """By code. A sum that only adds a row's risks to it has none."""
    tree, found = followed(inputs), {}
    split = {wbs.entries[code].parent: code for code in wbs.rows if wbs.is_own_estimate(code)}
    for code, place in wbs.places.items():
        if code in split and split[code] not in wbs.differences:
            continue
        if tree and place.records.spec is not RISKS:
            found[code] = tree.rows[place.records.lines[place.row] - 1].link
        elif code in wbs.differences:
            found[code] = RowLink(Role.DIFFERENCE)
        elif link := _in_table(inputs, wbs, code, place):
            found[code] = link
    if tree:
        found[TOTAL] = link_of(tree.root)
    elif (cell := total_of_table(inputs, wbs)) and not _is_linked(cell, found):
        found[TOTAL] = RowLink(Role.SUM, [(cell, 1.0)])
    return {code: with_parts(inputs, link) for code, link in found.items()}


def with_parts(inputs: Inputs, link: RowLink) -> RowLink:
    """Formulas may read a row by its years or by their total, so both must move with it."""
    if link.parts or not link.amount or link.role is Role.REPEAT:
        return link
    known, (first, last) = survey(inputs), (link.amount[end][0] for end in (0, -1))
    amount = math.fsum(weight * known.book.number(cell) for cell, weight in link.amount)
    if first == last and (parts := _added_beside(inputs, first)):
        return replace(link, parts=parts)
    for edge, step in ((first, -1), (last, 1)):
        cells = (
            _years_from(known, edge, step) if first == last else _total_beside(known, edge, step)
        )
        if amount and math.isclose(math.fsum(map(known.book.number, cells)), amount, rel_tol=1e-9):
            return replace(link, parts=[(cell, 1.0) for cell in sorted(cells)])
    return link


def _is_a_period(known: Survey, place: Place) -> bool:
    return is_period(known.captions.header(place)) or known.captions.period(place) is not None


def _years_from(known: Survey, cell: Area, step: int) -> list[Area]:
    """The cells on one side of it that are under the headers of years."""
    sheet, row, column = known.book.place(cell)
    columns = range(column + step, 0 if step < 0 else sheet.saved.shape[1], step)
    is_year = (_is_a_period(known, (sheet, row, near)) for near in columns)
    years = [cell.cell(0, step * (n + 1)) for n, _ in enumerate(takewhile(bool, is_year))]
    return years if len(years) > 1 else []


def _total_beside(known: Survey, cell: Area, step: int) -> list[Area]:
    """The first formula on one side of a row of years that is under no year."""
    sheet, row, column = known.book.place(cell)
    for near in range(column + step, 0 if step < 0 else sheet.saved.shape[1], step):
        if not _is_a_period(known, (sheet, row, near)):
            return [cell.cell(0, near - column)] if sheet.is_formula(row, near) else []
    return []


def left_out_cells(inputs: Inputs, wbs: Wbs) -> dict[Area, str]:
    """Those of the rows that are not included, each with the row's name."""
    tree, found = followed(inputs), dict[Area, str]()
    for row in wbs.left_out:
        line, place = wbs.records.lines[row], RowPlace(wbs.records, row)
        if tree:
            cells = tree.rows[line - 1].link.cells
        elif own := _cell(place, LIKELY):
            cells = with_parts(inputs, RowLink(Role.ROW, [(own, 1.0)])).cells
        else:
            cells = _years(inputs, wbs, place, LIKELY)
        found |= {c: wbs.records.label(line) for c in cells if survey(inputs).book.number(c)}
    return found


def total_of_table(inputs: Inputs, wbs: Wbs) -> Area | None:
    """The cell that the setting Total cell names, or else that of the table's own total."""
    row = wbs.shown_total.row
    return total_cell(inputs) or (
        None if row is None else _cell(RowPlace(wbs.records, row), LIKELY)
    )


def _is_linked(cell: Area, links: dict[str, RowLink]) -> bool:
    return any(cell in link.areas for link in links.values())


def _cell(place: RowPlace, column: Column) -> Area | None:
    records, row = place
    index = records.index(column)
    if index is None or (
        (records.lines[row], index) in records.grid.added and not records.grid.is_found
    ):
        return None
    where = records.where(row, column)
    return where if isinstance(where, Area) else None


def _in_table(inputs: Inputs, wbs: Wbs, code: str, place: RowPlace) -> RowLink | None:
    likely = amount_column(place.records.spec)
    own, view = _cell(place, likely), place.records.only([place.row])
    amount = [own] if own else []
    if is_blank(view.peek(likely)[0]) and not (code in wbs.rows and wbs.rows[code].source):
        amount = _years(inputs, wbs, place, likely) or amount
    terms = [(cell, 1.0) for cell in amount]
    if code not in wbs.rows:
        return RowLink(Role.SUM, terms, is_exact=_are_plain_sums(inputs, amount)) if terms else None
    return RowLink(Role.ROW, terms, rate=_cell(place, RATE), chance=_cell(place, CHANCE))


def _years(inputs: Inputs, wbs: Wbs, place: RowPlace, likely: Column) -> list[Area]:
    """Even those that now show nothing, as a formula may fill them in some trials."""
    view = place.records.only([place.row])
    fiscal = read_fiscal_columns(inputs, view, likely, wbs.unit_setting)
    if fiscal.percentages[fiscal.rows[view.lines[0]]]:
        return []
    return [cell for column in fiscal.columns.values() if (cell := _cell(place, column))]


def _added_beside(inputs: Inputs, cell: Area) -> list[tuple[Area, float]]:
    """The cells of its own row, if its formula only adds those up."""
    known = survey(inputs)
    addends = known.adding.of(place := known.book.place(cell))
    if not addends or addends.multiples or not addends.is_exact:
        return []
    is_beside = len(addends.terms) > 1 and all(term[:2] == place[:2] for term, _ in addends.terms)
    return [(area_of(term), weight) for term, weight in addends.terms] if is_beside else []


def _are_plain_sums(inputs: Inputs, cells: Sequence[Area]) -> bool:
    """Or typed, in which case the roll-up adds their rows too."""
    known = survey(inputs)
    for cell in cells:
        if addends := known.adding.of(place := known.book.place(cell)):
            is_here = all(term[0] is place[0] for term, _ in addends.terms)
            if addends.multiples or not (addends.is_exact and is_here):
                return False
    return True

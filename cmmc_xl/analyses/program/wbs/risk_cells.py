"""The cells that each risk is added to, so that the formulas which read them take it in."""

import math
from collections import defaultdict
from collections.abc import Collection

from cmmc_xl.analyses.core.money.schema import START_YEAR
from cmmc_xl.analyses.core.money.stated import is_escalation
from cmmc_xl.analyses.program.following.links import Role, RowLink
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.wbs.closed import closed_through, reads_years
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.subtotals import SubtotalReaders, Subtotals
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.analyses.program.wbs.year_cells import closed_cells
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import quote


def risks_by_cells(
    inputs: Inputs, wbs: Wbs, outputs: Collection[Area]
) -> dict[str, dict[str, float]]:
    """For each row or sum whose cells take any risks, the share that they take of each."""
    subtotals, found = Subtotals(inputs, wbs, outputs), defaultdict[str, dict[str, float]](dict)
    for element, risks in _risks_by_element(wbs).items():
        _refuse_other_years(inputs, wbs, element, risks)
        for code, share in _shares(inputs, wbs, element, subtotals.readers(element)).items():
            found[code] |= dict.fromkeys(risks, share)
    return found


def _risks_by_element(wbs: Wbs) -> dict[str, list[str]]:
    """Each risk goes to its element, or else to the nearest sum that has any cells."""
    holders = {wbs.entries[code].parent: code for code in wbs.rows if wbs.is_own_estimate(code)}
    totals = (code for code, link in wbs.links.items() if wbs.total_cell in link.areas)
    holders[TOTAL] = next(totals, TOTAL)
    found = defaultdict[str, list[str]](list)
    for code in filter(wbs.is_a_risk, wbs.places):
        _, *above = wbs.lineage(code)
        elements = [each for parent in above for each in (parent, holders.get(parent, parent))]
        for element in [each for each in elements if _takes_risks(wbs, each)][:1]:
            found[element].append(code)
    return found


def _refuse_other_years(inputs: Inputs, wbs: Wbs, element: str, risks: Collection[str]) -> None:
    """The owner's row of escalation would price such a risk in its element's years, not its own."""
    if inputs is not inputs.today or not reads_years(inputs):
        return
    dated = [code for code in risks if read_timings(inputs).has_years(code)]
    if not dated or wbs.total_cell in wbs.links[element].areas:
        return
    if escalation := next((c for c in wbs.derived if is_escalation(wbs.label(c))), None):
        records, row = wbs.places[dated[0]]
        raise refusal(
            records.where(row, START_YEAR),
            f"Your row {quote(wbs.label(escalation))} escalates this risk in the years of the "
            "element that it falls on, and not in its own.",
            "Clear its years. Or clear its WBS, and give its amount in then-year money.",
        )


def _takes_risks(wbs: Wbs, code: str) -> bool:
    """A sum of amounts that have yet to be multiplied by a Rate is not in the risk's money."""
    link = wbs.links.get(code)
    if link is None or not link.amount:
        return False
    if link.role is Role.SUM:
        rated = (each for each in wbs.rated if each in wbs.table_rows)
        return all(wbs.rows[each].rate == wbs.factor for each in rated if code in wbs.lineage(each))
    return link.role is Role.ROW and wbs.is_a_cost(code)


def _shares(inputs: Inputs, wbs: Wbs, element: str, readers: SubtotalReaders) -> dict[str, float]:
    """Its own cells take all of a risk, unless some formula adds its rows again.

    Then those rows share it. One that bears a fee of its own takes none, while others can.
    """
    if not readers.adding_again:
        return {element: 1.0}
    able = (c for c in sorted(readers.terms) if _takes_risks(wbs, c) and c not in wbs.reserves)
    sizes = {code: size for code in able if (size := _left(inputs, wbs.links[code])) > 0}
    outermost = sizes.keys() - readers.read_within
    takers = outermost - readers.read_singly or outermost or sizes.keys()
    whole = math.fsum(sizes[code] for code in takers)
    return {code: size / whole for code, size in sizes.items() if code in takers} or {element: 1.0}


def _left(inputs: Inputs, link: RowLink) -> float:
    """Its amount outside the closed years."""
    book, closed = workbook(inputs), closed_cells(inputs, link, closed_through(inputs))
    terms = (term for term in link.parts or link.amount if term[0] not in closed)
    return link.weight * math.fsum(weight * book.number(cell) for cell, weight in terms)

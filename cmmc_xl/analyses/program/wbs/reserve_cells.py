"""What the workbook's formulas show about the rows that may be its own reserve."""

from itertools import takewhile

from cmmc_xl.analyses.program.following.followed import followed, survey
from cmmc_xl.analyses.program.following.links import Role
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.schema import RISK_CHANCE, RISKS
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.own_draws import RowDraws, risks_drawn_already
from cmmc_xl.cells.addresses import Area
from cmmc_xl.inputs.reader import Inputs


def reserves_among(inputs: Inputs, wbs: Wbs, by_name: set[str]) -> tuple[set[str], set[str]]:
    """Those that are reserves, and those of them that stand for the register's risks."""
    for_risks = _in_the_register(inputs, wbs) if followed(inputs) else set()
    codes = by_name - RowDraws(inputs, wbs).drawing(by_name) | for_risks
    return {code for code in codes if not _has_a_ranged_rate(inputs, wbs, code)}, for_risks


def _has_a_ranged_rate(inputs: Inputs, wbs: Wbs, code: str) -> bool:
    """Whether its own formula names an uncertain cell that holds a fraction."""
    if code not in wbs.links or not inputs.has(UNCERTAIN):
        return False
    book = workbook(inputs)
    ranged = (mark.area for mark in marked(inputs)[UNCERTAIN] if not mark.is_blank)
    rates = {book.place(cell) for cell in ranged if 0 < book.number(cell) < 1}
    places = [*map(book.place, wbs.links[code].cells)]
    steps = (book.step(place) for place in places if place[0].is_formula(*place[1:]))
    return any(box.shape == (1, 1) and box[:3] in rates for step in steps for box in step.reads)


def _in_the_register(inputs: Inputs, wbs: Wbs) -> set[str]:
    """A total that adds the risks' expected values has a reserve for risks that are now drawn."""
    risks = inputs.today.find(RISKS)
    if not risks or not isinstance(first := risks.where(0, RISK_CHANCE), Area):
        return set()
    # The estimate may be on the same sheet, beyond a column with no header.
    known = survey(inputs.today)
    sheet, row, column = known.book.place(first)
    headers = known.captions.row(sheet, known.captions.header_row((sheet, row, column)))
    width = len([*takewhile(bool, headers[column:])])
    bottom = row + risks.lines[-1] - risks.lines[0]
    register = Area(first.sheet, row, column, bottom, column + max(width - 1, 0))
    rows = {code: link for code, link in wbs.links.items() if link.role is Role.ROW}
    within = (code for code, link in rows.items() if any(map(register.overlap, link.cells)))
    # Where the workbook draws a risk itself, its row is that risk.
    drawn = {risks.grid.row_number(risks.lines[n]) for n in risks_drawn_already(inputs, risks)}
    return {c for c in within if not wbs.is_a_risk(c) and rows[c].cells[0].top not in drawn}

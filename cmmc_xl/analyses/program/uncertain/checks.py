"""What is refused before any trial, as the trials would be wrong."""

import re
from collections.abc import Mapping

from cmmc_xl.analyses.core.money.schema import MAX_YEARS
from cmmc_xl.analyses.core.ranges.schema import FROM
from cmmc_xl.analyses.program.following.followed import HOW_TO_NAME
from cmmc_xl.analyses.program.marks.host import randomness, workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.schema import IMPACT, RISK, RISK_CHANCE, RISK_RANGE, RISKS, WBS
from cmmc_xl.analyses.program.uncertain.closed_years import check_closed_years
from cmmc_xl.analyses.program.uncertain.kinds import is_a_year
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.subtotals import Subtotals
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.ranges.variables import Variable
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import is_blank
from cmmc_xl.pages.page import TABLE_PREFIX

_NAMES_A_YEAR = re.compile(r"\b(start|first|end|last|finish)\b.*\b(year|fy)\W*$", re.I)


def check_simulation(inputs: Inputs, variables: Mapping[str, Variable]) -> None:
    """Raises `InputError`. Nobody can correct a baseline, so only today's inputs are checked."""
    if inputs is not inputs.today:
        return
    _check_years(inputs)
    inputs.problems.raise_any()
    if inputs.has(WBS):
        check_closed_years(inputs, variables)
        _check_ranges_of_subtotals(inputs)
    else:
        _check_risks_have_a_total(inputs)
    inputs.problems.raise_any()


def _check_years(inputs: Inputs) -> None:
    """A percentage of a year is centuries."""
    for cell in read_simulation(inputs).cells.values():
        typed = cell.row.typed
        if not (typed and is_a_year(typed.mode) and _NAMES_A_YEAR.search(cell.name)):
            continue
        if any(typed.is_relative) and typed.high - typed.low > MAX_YEARS:
            cause = f"{cell.name} is a year, but runs from {typed.low:.0f} to {typed.high:.0f}."
            remedy = "In Uncertain cells, give it a Min and a Max in place of Below and Above."
            inputs.problems.add(cell.cell, cause, remedy)


def _check_ranges_of_subtotals(inputs: Inputs) -> None:
    """A fee that adds a subtotal's rows again would stay as it is while the subtotal varies."""
    wbs, cells = read_wbs(inputs), read_simulation(inputs).cells
    subtotals = Subtotals(inputs, wbs, ())
    unranged = wbs.rows.keys() - wbs.marks.keys() - {*wbs.reserves}
    for code in (code for code, name in wbs.marks.items() if name in cells):
        for fee in filter(unranged.__contains__, subtotals.readers(code).adding_again):
            subtotal = cells[wbs.marks[code]]
            inputs.problems.add(
                subtotal.cell,
                f"{wbs.label(fee)} adds up the rows of {subtotal.name} again, so it would not "
                "follow the range of that subtotal.",
                "In Uncertain cells, give the range to those rows, with the same Moves with.",
            )


def _check_risks_have_a_total(inputs: Inputs) -> None:
    """A plain sheet of that name is the owner's, and a risk with no cost may be a delay."""
    grid = inputs.grids.get(RISKS.name)
    risks = inputs.find(RISKS) if grid and grid.anchor.startswith(TABLE_PREFIX) else None
    if not risks:
        return
    book, outputs = workbook(inputs), read_simulation(inputs).outputs.values()
    watched = [book.place(cell) for output in outputs for cell in cells_of(output.area)]
    drawn = randomness(inputs).parameters(watched)
    costs = zip(*map(risks.peek, (FROM, *RISK_RANGE.figures)), strict=True)
    for row, cells in enumerate(costs):
        wheres = (risks.where(row, column) for column in (RISK_CHANCE, IMPACT))
        is_drawn = any(isinstance(at, Area) and book.place(at) in drawn for at in wheres)
        if not (is_drawn or all(map(is_blank, cells))):
            cause = "The cost of a risk is added to a total, and no cell is named as that."
            risks.problem(row, RISK, cause, HOW_TO_NAME)
            return

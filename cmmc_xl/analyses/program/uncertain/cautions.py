"""What to beware of in the uncertain cells, whether they feed the WBS or output cells."""

import re

from cmmc_xl.analyses.core.phrases import amount, counted, listing
from cmmc_xl.analyses.program.marks.host import has_crystal_ball
from cmmc_xl.analyses.program.uncertain.kinds import CellKind, is_a_year, kinds
from cmmc_xl.analyses.program.uncertain.model import (
    CRYSTAL_BALL,
    UncertainCell,
    cut_off,
    passed_over,
    read_simulation,
)
from cmmc_xl.analyses.program.uncertain.running import directions, points_of, without_effect
from cmmc_xl.inputs.reader import Inputs, once

_FAR_APART = 20
_DATING = re.compile(r"\b(start|first|end|last|finish)\b.*\b(year|fy)\b", re.I)


@once
def cautions(inputs: Inputs) -> list[str]:
    found = _idle(inputs) + _about_years(inputs) + about_at_risk(inputs)
    if upstream := [cell.name for cell in cut_off(inputs)]:
        found.append(
            f"The formula of an uncertain cell depends on {listing(upstream, most=4)}. A range "
            "replaces that formula, so no uncertainty passes through it."
        )
    found += _in_other_units(inputs)
    if has_crystal_ball(inputs):
        found.append(f"{CRYSTAL_BALL} They are left at their cells' values.")
    return found


def about_at_risk(inputs: Inputs) -> list[str]:
    simulation, found = read_simulation(inputs), []
    if names := [output.name for output in passed_over(inputs)]:
        found.append(
            f"The results leave out {counted(len(names), 'output')} resting on RiskMean or another "
            f"statistic of @RISK's last simulation: {listing(names, most=2)}."
        )
    if held := [f"{name} in {cell}" for cell, name in simulation.formulas.statistics.items()]:
        found.append(f"Every trial takes the value that @RISK saved for {listing(held, most=2)}.")
    if cells := [str(c.cell) for c in simulation.calls.values() if c.call.has_fractions]:
        found.append(
            f"The percentiles of RiskTrigen go from 0 to 100, but are 1 or less in "
            f"{listing(cells, most=2)}. For the 10th and the 90th, write 10 and 90."
        )
    return found


def _in_other_units(inputs: Inputs) -> list[str]:
    """A cell states no unit, so only its value can show that an estimate is in another."""
    points = points_of(inputs)
    return [
        f"{cell.row.source} gives {amount(points[name])} for {cell.name}, whose cell holds "
        f"{amount(cell.saved)}. If their units differ, give the Rate that converts it."
        for name, cell in read_simulation(inputs).cells.items()
        if cell.row.source and isinstance(cell.saved, float) and cell.saved and points[name]
        if not 1 / _FAR_APART < points[name] / cell.saved < _FAR_APART
    ]


def _idle(inputs: Inputs) -> list[str]:
    simulation, found = read_simulation(inputs), []
    cells = [simulation.cells[name] for name in without_effect(inputs)]
    unused = set(simulation.formulas.unused) if cells else set()
    if unread := [_named(cell) for cell in cells if cell.cell in unused]:
        verb, its = "reach", "their ranges have"
        if len(unread) == 1:
            verb, its = "reaches", "its range has"
        found.append(f"{listing(unread, most=4)} {verb} no output, so {its} no effect.")
    if idle := [_named(cell) for cell in cells if cell.cell not in unused]:
        found.append(
            f"The formulas give the same results for any value of {listing(idle, most=4)}."
        )
    return found


def _named(cell: UncertainCell) -> str:
    return cell.name if str(cell.cell) in cell.name else f"{cell.name} ({cell.cell})"


def _about_years(inputs: Inputs) -> list[str]:
    """A delay seldom saves money, unless costs slip off the end of the year columns."""
    found = []
    for name, cell in read_simulation(inputs).cells.items():
        typed = cell.row.typed
        is_dating = kinds(inputs)[name] is CellKind.CHOICE or _DATING.search(cell.name)
        if typed and is_dating and is_a_year(typed.mode) and directions(inputs)[name] < 0:
            found.append(
                f"The total falls as {cell.name} gets later. Check that the year columns reach "
                "far enough to hold every cost."
            )
    return found

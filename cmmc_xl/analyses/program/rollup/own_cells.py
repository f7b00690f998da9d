"""What the roll-up has to do and to say where it rests on the workbook's own cells."""

from collections.abc import Callable, Sequence
from typing import Any

from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.core.ranges.schema import MOVES_WITH
from cmmc_xl.analyses.program.following import audit
from cmmc_xl.analyses.program.following.followed import followed, survey
from cmmc_xl.analyses.program.following.items import CostItem, follow
from cmmc_xl.analyses.program.following.offers import ranges_drawn_already
from cmmc_xl.analyses.program.marks.host import randomness, workbook
from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.analyses.program.marks.schema import OWN_RANGES, THE_REST, UNCERTAIN
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.running import joined, rolled_up
from cmmc_xl.analyses.program.schema import RISKS
from cmmc_xl.analyses.program.uncertain import cautions as cells
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import points_of
from cmmc_xl.analyses.program.uncertain.watching import watch_formulas
from cmmc_xl.analyses.program.wbs.own_draws import DRAWN_ALREADY, RowDraws
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.the_rest import range_of_the_rest
from cmmc_xl.inputs.reader import Inputs, once


def watch(inputs: Inputs) -> None:
    if joined(inputs):
        rolled_up(inputs)  # Only the trials can tell whether some of them end in errors.
    watch_formulas(inputs)


@once
def cautions(inputs: Inputs) -> list[str]:
    found = []
    if root := _root(inputs):
        known = survey(inputs)
        found += _slips(inputs, "leaves out", audit.missed(known, root))
        found += _slips(inputs, "counts twice", audit.counted_twice(known, root))
    if whole := joined(inputs):
        rolled_up(inputs)
        found += whole.cautions
    about = cells.cautions if read_simulation(inputs).cells else cells.about_at_risk
    return found + about(inputs) + _drawn_already(inputs)


def _drawn_already(inputs: Inputs) -> list[str]:
    """What has been asked for, and is not applied because the workbook's own draws have it."""
    found = []
    if names := ranges_drawn_already(inputs):
        found.append(
            f"The Low and High of {listing(names, most=3)} feed the workbook's own draws, so "
            f"{OWN_RANGES.header} does not apply them again."
        )
    wbs = read_wbs(inputs)
    drawing = RowDraws(inputs, wbs).private(wbs.rows) if range_of_the_rest(inputs) else {}
    if names := [wbs.label(code) for code in drawing if code not in wbs.marks]:
        found.append(
            f"The range of {THE_REST} is not given to rows that draw already: "
            f"{listing(names, most=3)}."
        )
    found += _draws_overruled(inputs)
    risks = inputs.find(RISKS)
    left_out = risks.exclusions.values() if risks else ()
    if names := [each.name for each in left_out if each.reason == DRAWN_ALREADY]:
        found.append(
            f"The register does not add again what the workbook's own formulas draw: "
            f"{listing(names, most=3)}."
        )
    return found


def _draws_overruled(inputs: Inputs) -> list[str]:
    simulation, found = read_simulation(inputs), []
    held = (
        cell
        for cell in simulation.network.held
        if randomness(inputs).is_random(workbook(inputs).place(cell))
    )
    if cells := [str(cell) for cell in held]:
        found.append(
            f"Ranges replace the draws in {listing(cells, most=3)}, and their correlations."
        )
    if records := inputs.find(UNCERTAIN):
        labels = records.peek(MOVES_WITH)
        idle = [m.name for m in marked(inputs)[UNCERTAIN] if m.is_blank and labels[m.row]]
        if idle and simulation.calls:
            found.append(
                f"{MOVES_WITH.header} needs a range, so is not used for {listing(idle, most=3)}. "
                "To correlate the workbook's own draws, use RiskCorrmat."
            )
    return found


def _root(inputs: Inputs) -> CostItem | None:
    """The tree behind the owner's total."""
    if tree := followed(inputs):
        return tree.root
    cell, known = read_wbs(inputs).total_cell, survey(inputs)
    return follow(known.adding, known.reach, known.book.place(cell)) if cell else None


def _slips(inputs: Inputs, what: str, slips: Sequence[audit.Slip]) -> list[str]:
    if not slips:
        return []
    amount = total_of(inputs).measure.words(read_wbs(inputs).factor * sum(s.amount for s in slips))
    named = listing([f"{slip.label[:40]} ({slip.cell})".strip() for slip in slips], most=3)
    rows = f"{counted(len(slips), 'row')} of {amount} in all" if slips[1:] else amount
    return [f"The workbook's total {what} {rows}, and so does this estimate: {named}."]


def as_it_stands(inputs: Inputs) -> dict[Callable[..., Any], Any]:
    """For a rerun, what puts each uncertain cell's own value in place of its Most likely."""
    simulation, points = read_simulation(inputs), points_of(inputs)
    own = {
        name: float(cell.saved)
        for name, cell in simulation.cells.items()
        if isinstance(cell.saved, float) and name not in simulation.factors
    }
    return {} if points | own == points else {points_of: points | own}

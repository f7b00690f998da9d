"""What the simulation found, and what to beware of, in sentences."""

from contextlib import suppress

import numpy as np

from cmmc_xl.analyses.core.estimate import chance_of_all
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.phrases import chance, counted, listing
from cmmc_xl.analyses.core.ranges.bounds import how_read
from cmmc_xl.analyses.core.ranges.draws import bounds_are_absolute
from cmmc_xl.analyses.core.rerun import Overrides, evaluate
from cmmc_xl.analyses.core.settings import CONFIDENCE, TRIALS
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.outside.schema import NONE, REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup.cases import what_goes
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.simulation.outcomes import outcome
from cmmc_xl.analyses.program.simulation.results import outcomes
from cmmc_xl.analyses.program.uncertain import MODEL
from cmmc_xl.analyses.program.uncertain.cautions import cautions as about_cells
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import (
    simulated,
)
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.problems import InputError
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key


def focus_summary(inputs: Inputs) -> Summary:
    """Of the output that the sentences and the charts are about."""
    return summary_of(inputs, Subject(MODEL, read_simulation(inputs).focus))


def budgets_finding(inputs: Inputs, is_said: bool = True) -> str:
    """The chance of each Budget, and of all of them at once, where the finding does not say it."""
    limited = [estimate for estimate in outcomes(inputs) if estimate.limit is not None]
    limited = [estimate for estimate in limited if not estimate.is_certain]
    names = [estimate.name for estimate in limited]
    if not names or (is_said and names == [focus_summary(inputs).estimate.name]):
        return ""
    chances = []
    for estimate in limited:
        limit = Summary(estimate, inputs.setting(CONFIDENCE)).limit_in_words
        chances.append(f"{chance(estimate.chance(estimate.limit))} for {estimate.name} ({limit})")
    words = f"The chance of staying within budget is {listing(chances, most=4)}."
    if inputs.has(WBS) and systemic_risk(inputs) and not all(each.plain for each in limited):
        words += " Only the total has systemic risk."
    if len(chances) == 1:
        return words
    every = "both" if len(chances) == 2 else f"all {len(chances):,}"
    return f"{words} The chance of meeting {every} at once is {chance(chance_of_all(limited))}."


@once
def bounds_finding(inputs: Inputs) -> str:
    simulation = read_simulation(inputs)
    ranges = [cell.row.typed for cell in simulation.cells.values()]
    words = how_read(ranges)
    if any(typed and typed.varies and not typed.bounds.are_absolute for typed in ranges):
        focus = focus_summary(inputs)
        overrides = Overrides(readings={bounds_are_absolute: True})
        with suppress(InputError):
            absolute = evaluate(inputs, Subject(MODEL, simulation.focus), overrides)
            budget = focus.words(absolute.percentile(focus.confidence))
            also = what_goes(focus.estimate, absolute)
            words += f" Under absolute bounds{also}, {focus.level} would be {budget}."
    return words


def check_finding(inputs: Inputs) -> str:
    formulas = read_simulation(inputs).formulas
    words = f"Checked against the workbook's saved values: {counted(formulas.checked, 'cell')}"
    if unchecked := formulas.calculated - formulas.checked:
        lacking = "no saved value" + (", or only a draw," if read_simulation(inputs).calls else "")
        return f"{words}. Another {unchecked:,} had {lacking} to check against."
    return f"{words}, which is every formula that was simulated."


def headline(inputs: Inputs) -> list[str]:
    if outcome(inputs, read_simulation(inputs).focus).code == TOTAL:
        return [*filter(None, [budgets_finding(inputs, is_said=False)])]
    return [*filter(None, [focus_summary(inputs).headline, budgets_finding(inputs)])]


def cautions(inputs: Inputs) -> list[str]:
    simulation = read_simulation(inputs)
    found = [*simulated(inputs).cautions, *about_cells(inputs)]
    certain = [
        output.name
        for name, output in simulation.outputs.items()
        if not output.label and not np.ptp(outcome(inputs, name).trials)
    ]
    if certain:
        found.append(f"No uncertain cell moves {listing(certain, most=4)}.")
    if simulation.cells and inputs.has(WBS) and not simulation.network.moved:
        named = {key(row.source or "") for row in read_wbs(inputs).rows.values()}
        if named.isdisjoint(simulation.outputs):
            found.append(
                "No amount in the WBS reads an uncertain cell, so its total leaves them out."
            )
    return found + _about_missing_trials(inputs) + _about_settings(inputs)


def _about_missing_trials(inputs: Inputs) -> list[str]:
    """The outputs with the fewest trials are named first, as their figures are the roughest."""
    outputs = read_simulation(inputs).outputs
    counts = {name: int(np.isfinite(outcome(inputs, name).trials).sum()) for name in outputs}
    short = sorted(
        (n for n in outputs if counts[n] < inputs.setting(TRIALS)), key=counts.__getitem__
    )
    if not short:
        return []
    left = listing([f"{counts[name]:,} for {outputs[name].name}" for name in short], most=2)
    said = "As in @RISK, an output's figures leave out the trials in which it is an error."
    return [f"{said} That leaves {left}."]


def _about_settings(inputs: Inputs) -> list[str]:
    """Two of the template's settings are for a total, which output cells alone do not name."""
    typed = [s.header for s in (FUNDED, REFERENCE_CLASS) if inputs.setting(s) not in (None, NONE)]
    if inputs.has(WBS) or not typed:
        return []
    verb = "needs" if len(typed) == 1 else "need"
    return [f"{listing(typed)} {verb} a total to apply to. Name it in the setting Total cell."]


def point_finding(inputs: Inputs) -> str:
    """Says so where the point estimate is not the figure that the workbook shows."""
    simulation = read_simulation(inputs)
    focus = focus_summary(inputs)
    output = simulation.outputs[simulation.focus]
    saved = output.saved
    if simulation.calls and isinstance(saved, float) and not output.years:
        saved = workbook(inputs).shown_value(output.area)
    if outcome(inputs, simulation.focus).code is not None:
        return ""  # The tie-out says so.
    if np.isnan(focus.estimate.point):
        return "There is no point estimate, as the output is an error at the inputs' static values."
    if not isinstance(saved, float) or focus.words(saved) == focus.words(focus.estimate.point):
        return ""
    return (
        f"The workbook shows {focus.words(saved)}. The point estimate differs because it takes "
        "each input's most likely, median or static value, and leaves risks out."
    )

"""Each output's trials. One that is the WBS's total, or a part of it, has the roll-up's."""

from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.program.following.links import Role
from cmmc_xl.analyses.program.marks.host import from_1904, workbook
from cmmc_xl.analyses.program.marks.marked import Output
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.running import joined, points, rolled_up
from cmmc_xl.analyses.program.rollup.systemic import SystemicRisk, systemic_risk
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import one_at_a_time, simulated
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.rows import header_unit
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell, Date, Percent
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.formulas import links
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote
from cmmc_xl.inputs.units import conversion

_OTHER_UNITS = (1, 1e3, 1e-3, 1e6, 1e-6, 1e9, 1e-9)


class Outcome(NamedTuple):
    trials: Floats
    point: float
    measure: Measure
    code: str | None = None
    """The row or sum of the WBS that it is."""
    factor: float = 1.0
    """What turns that one's amounts into its own unit."""
    is_joint: bool = False
    """Whether it comes from the roll-up, and not from the uncertain cells alone."""
    kept: Flags | slice = slice(None)
    """Which of the run's trials it has. An output of @RISK lacks those in which it is an error."""

    @property
    def every_trial(self) -> Floats:
        """With NaN for those that it lacks."""
        if isinstance(self.kept, slice):
            return self.trials
        values = np.full(len(self.kept), np.nan)
        values[self.kept] = self.trials
        return values


def measure_like(inputs: Inputs, cell: Cell, unit: str = "") -> Measure:
    """That of a figure which is shown as this cell is: as a date, a percentage or an amount."""
    if isinstance(cell, Date):
        return Measure(kind="date", from_1904=from_1904(inputs))
    return Measure(kind="percent") if isinstance(cell, Percent) else Measure(unit)


@once
def outcome(inputs: Inputs, name: str) -> Outcome:
    simulation = read_simulation(inputs)
    output, is_joint = simulation.outputs[name], name in simulation.network.joint
    measure = measure_like(inputs, output.saved, _unit(inputs, output))
    feeds = _feeds_the_wbs(inputs, name)
    if feeds and (is_joint or output.is_total):
        cause = f"{quote(output.name)} depends on rows of the WBS that have ranges or risks."
        raise refusal(
            feeds, cause, "In place of From, use Percent of, or a formula in Most likely."
        )
    if not feeds and (code := _row_of(inputs, output)) is not None:
        return _of_row(inputs, output, code)
    own = _own(inputs, name, measure)
    return own if feeds or output.label else _as_the_total(inputs, own)


def _own(inputs: Inputs, name: str, measure: Measure) -> Outcome:
    simulation = read_simulation(inputs)
    if is_joint := name in simulation.network.joint:
        whole = joined(inputs)
        assert whole
        rolled_up(inputs)
        trials, point = whole.outputs[name], float(whole.points.outputs[name][0])
    else:
        trials, point = simulated(inputs).outputs[name], one_at_a_time(inputs).points[name]
    kept = ~np.isnan(trials)
    if kept.any() and not kept.all():
        return Outcome(trials[kept], point, measure, is_joint=is_joint, kept=kept)
    if not kept.any() and name == simulation.focus:
        cause = "This output is an error in every trial."
        remedy = "Correct its formula, or name another output in the setting Focus output."
        raise refusal(simulation.outputs[name].area, cause, remedy)
    return Outcome(trials, point, measure, is_joint=is_joint)


def _as_the_total(inputs: Inputs, own: Outcome) -> Outcome:
    """One that equals the total in every trial, such as its row of years, has its systemic risk."""
    if not inputs.has(WBS) or (plain := total_of(inputs).plain) is None:
        return own
    for factor in _OTHER_UNITS:
        if np.allclose(own.every_trial, factor * plain.trials, rtol=1e-9, atol=0):
            trials = factor * total_of(inputs).trials
            return Outcome(trials, own.point, own.measure, TOTAL, factor, True)
    return own


def _unit(inputs: Inputs, output: Output) -> str:
    """The workbook's cells are in the unit of the WBS's own column, whatever Cost unit is."""
    if output.unit and not output.has_own_unit and inputs.has(WBS):
        wbs = read_wbs(inputs)
        if wbs.factor != 1 and output.area.sheet in _sheets(inputs):
            return header_unit(wbs.records)
    return output.unit


def _sheets(inputs: Inputs) -> set[str]:
    return {link.area.sheet for link in read_wbs(inputs).links.values() if link.area}


def _feeds_the_wbs(inputs: Inputs, name: str) -> Area | str | None:
    """The From that names it."""
    rows = read_wbs(inputs).rows.values() if inputs.has(WBS) else ()
    return next((row.where for row in rows if key(row.source or "") == name), None)


@once
def _rows_by_cell(inputs: Inputs) -> dict[Area | None, str]:
    """A row's cell stands for it together with the risks that fall on it."""
    wbs, found = read_wbs(inputs), {}
    for code, link in wbs.links.items():
        is_cost = link.role is Role.ROW and wbs.is_a_cost(code) and code not in wbs.rated
        if link.weight == 1 and link.role is Role.SUM:
            found[link.area] = code
        elif link.weight == 1 and is_cost:
            found[link.area] = wbs.entries[code].parent if wbs.is_own_estimate(code) else code
    return found | {wbs.total_cell: TOTAL}


def _row_of(inputs: Inputs, output: Output) -> str | None:
    """The row or sum whose cell it is, or is a bare link to."""
    if output.is_total:
        return TOTAL
    if not inputs.has(WBS) or output.years or output.label:
        return None
    rows = _rows_by_cell(inputs)
    linked = links.chain(workbook(inputs), output.area)
    return next((rows[cell] for cell in linked if cell in rows), None)


def _of_row(inputs: Inputs, output: Output, code: str) -> Outcome:
    measure, factor = total_of(inputs).measure, 1.0
    if output.has_own_unit:
        factor = conversion(measure.unit, output.unit) or 1.0
        measure = Measure(output.unit, measure.price_year)
    point = float(points(inputs)[read_wbs(inputs).tree.codes.index(code)])
    trials = total_of(inputs).trials if code == TOTAL else rolled_up(inputs).rows[code]
    return Outcome(trials * factor, point * factor, measure, code, factor, True)


def systemic_risk_in(inputs: Inputs, name: str) -> SystemicRisk | None:
    """Only an output that is the total has any."""
    return systemic_risk(inputs) if outcome(inputs, name).code == TOTAL else None

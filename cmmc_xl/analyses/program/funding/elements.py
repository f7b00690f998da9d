"""The then-year total's highest elements, and what drives it."""

from collections.abc import Iterator

import numpy as np

from cmmc_xl.analyses.core.elements import top_level
from cmmc_xl.analyses.core.estimate import SYSTEMIC_RISK, Driver, Estimate, Part
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.rollup import parts
from cmmc_xl.analyses.program.rollup.running import joined, moved_years, read_program, rolled_up
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.rollup.years.budget import budget_of
from cmmc_xl.analyses.program.rollup.years.factors import read_funding
from cmmc_xl.analyses.program.rollup.years.moved import MovedYears
from cmmc_xl.analyses.program.rollup.years.phasing import as_shares, phasing_of
from cmmc_xl.analyses.program.rollup.years.spreading import moved_grid, row_points, spread
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats, ratio
from cmmc_xl.engine.rollup.simulate import amount_in
from cmmc_xl.inputs.reader import Inputs, once


@once
def row_factors(inputs: Inputs) -> dict[str, float]:
    """By row, what turns a rise in its cost to go into then-year money, on average."""
    phasing, moved, factors = phasing_of(inputs), moved_years(inputs), read_funding(inputs)
    grids = {**phasing.shares, **phasing.reserve_shares}
    grids |= {code: moved_grid(inputs, moved, code) for code in moved.means if moved.means[code]}
    return {code: float(np.vdot(as_shares(grid), factors)) for code, grid in grids.items()}


def _drifting(inputs: Inputs) -> set[str]:
    """The rows whose years move, by formulas or by the schedule."""
    return {*moved_years(inputs).means, *slipping_rows(inputs)} & row_factors(inputs).keys()


@once
def _drift(inputs: Inputs) -> Floats:
    """By trial, how far those rows are from their average factors."""
    budget, to_go = budget_of(inputs), rolled_up(inputs).to_go
    nothing = np.zeros(len(budget.trials))
    at_average = sum((_at_average(inputs, row) for row in phasing_of(inputs).shares), nothing)
    usual = sum(
        (row_factors(inputs)[row] * to_go(row) for row in sorted(_drifting(inputs))), nothing
    )
    return 1 + np.nan_to_num(ratio((budget.plain or budget).trials - at_average, usual))


def _at_average(inputs: Inputs, row: str) -> Floats:
    phasing, factors, own = phasing_of(inputs), read_funding(inputs), row_factors(inputs)[row]
    trials = own * rolled_up(inputs).to_go(row)
    trials += np.vdot(factors, phasing.spent_by_row[row]) if row in phasing.spent_by_row else 0
    if row in phasing.reserve_shares:
        trials += row_points(inputs)[row] * (np.vdot(factors, phasing.shares[row]) - own)
    return trials


def _inflated(inputs: Inputs, code: str) -> Floats:
    """The trials of a row or a sum."""
    rollup, drifting = rolled_up(inputs), _drifting(inputs)
    rows, trials = (code, *read_wbs(inputs).descendants(code)), np.zeros(rollup.trials.shape[1])
    for row in filter(phasing_of(inputs).shares.__contains__, rows):
        trials += _at_average(inputs, row)
        if row in drifting:
            trials += row_factors(inputs)[row] * rollup.to_go(row) * (_drift(inputs) - 1)
    return trials


def _systemic(inputs: Inputs) -> Floats:
    budget = budget_of(inputs)
    return budget.trials - (budget.plain or budget).trials


def elements(inputs: Inputs) -> Iterator[Part]:
    """They have no points, since only their trials are allocated."""
    everything, codes = parts.parts(inputs), [*read_wbs(inputs).tree.levels()]
    for place in top_level(everything):
        part = everything[place]
        is_systemic = part.key == SYSTEMIC_RISK
        trials = _systemic(inputs) if is_systemic else _inflated(inputs, codes[place])
        yield part._replace(trials=trials, point=np.nan)


def drivers(inputs: Inputs) -> list[Driver]:
    if joined(inputs):
        typed = _through_formulas(inputs)
    else:
        typed = parts.row_drivers(inputs, row_factors(inputs))
    typed += parts.slip_drivers(inputs, row_factors(inputs))
    typed += _later_years(inputs)
    if (systemic := systemic_risk(inputs)) is None:
        return typed
    effect = _systemic(inputs)
    scale = float(effect @ systemic.trials / (systemic.trials @ systemic.trials or 1))
    return [*typed, systemic.driver(scale)._replace(effect=effect)]


def _later_years(inputs: Inputs) -> list[Driver]:
    """The inflation that the schedule adds. Rows whose formulas move years have their own."""
    phasing, factors = phasing_of(inputs), read_funding(inputs)
    rows = (slipping_rows(inputs).keys() & phasing.shares.keys()) - moved_years(inputs).means.keys()
    if not rows:
        return []
    weights = {code: float(code in rows) for code in phasing.shares}
    moved = spread(inputs, rolled_up(inputs).to_go, MovedYears(inputs.setting(TRIALS)), weights)
    effect = np.tensordot(factors, moved, 2)
    for row in sorted(rows):
        effect -= _at_average(inputs, row) - np.sum(factors * phasing.spent_by_row.get(row, 0.0))
    if np.ptp(effect) <= 1e-9 * abs(budget_of(inputs).point):
        return []
    return [Estimate("Inflation from the slip", effect, 0.0).as_driver()]


def _through_formulas(inputs: Inputs) -> list[Driver]:
    from cmmc_xl.analyses.program.rollup.swings import as_drivers, changes
    from cmmc_xl.analyses.program.rollup.through import Reworked

    program, factors, phasing = read_program(inputs), read_funding(inputs), phasing_of(inputs)

    def total(tried: Reworked) -> Floats:
        found = np.zeros(tried.years.trials)
        for code, factor in row_factors(inputs).items():
            if code not in tried.years.means:
                found += factor * amount_in(program, tried.rows, code)
        for cell, amounts in tried.years.amounts.items():
            found += factors[phasing.place(*cell)] * amounts
        return found

    return as_drivers(inputs, changes(inputs, total))

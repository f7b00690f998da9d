"""The total in then-year money, and the budget by appropriation and fiscal year."""

from dataclasses import dataclass, replace

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.stated import constant
from cmmc_xl.analyses.core.phrases import chance
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.program.rollup.funded import funded, has_two_readings
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.systemic import plain_rerun
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year, read_funding
from cmmc_xl.analyses.program.rollup.years.phasing import phasing_of
from cmmc_xl.analyses.program.rollup.years.spreading import (
    plain_grid,
    point_grid,
    systemic_grid,
    trials_of,
)
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.inputs.reader import Inputs, once

THEN_YEAR_TOTAL = "Then-year total"


def then_year_point(inputs: Inputs) -> float:
    return float(np.vdot(read_funding(inputs), point_grid(inputs)))


@once
def budget_of(inputs: Inputs) -> Estimate:
    """The total in the money that budgets are in: then-year money, where there is any."""
    total = total_of(inputs)
    if not has_then_year(inputs):
        return total
    factors, measure = read_funding(inputs), Measure(total.measure.unit, then_year=True)
    spent = float(np.vdot(factors, phasing_of(inputs).spent))
    trials = np.tensordot(factors, plain_grid(inputs), 2) + spent
    plain = replace(
        total.plain or total,
        name=THEN_YEAR_TOTAL,
        sample=trials,
        point=then_year_point(inputs),
        measure=measure,
        spent=spent,
        limit=funded(inputs, measure),
        limit_note=_other_reading(inputs),
        method="The WBS, spread over its years and inflated",
        plain_rerun=None,
    )
    budget = replace(plain, plain_rerun=plain_rerun(inputs, slipping_rows(inputs), budget_of))
    if (systemic := systemic_grid(inputs)) is None:
        return budget
    added = (own @ systemic.of(kind) for kind, own in enumerate(factors))
    return replace(budget, sample=sum(added, trials), plain=plain)


def _other_reading(inputs: Inputs) -> str:
    total = total_of(inputs)
    if not has_two_readings(inputs) or total.limit is None:
        return ""
    if total.is_certain:
        outcome = f"the total is {'within' if total.mean <= total.limit else 'beyond'} it"
    else:
        outcome = f"the chance is {chance(total.chance(total.limit))}"
    return (
        f"That takes it as then-year money. If it is{total.measure.in_prices}, {outcome}. "
        f'To say which, type "then-year" or "{constant(total.measure.price_year or 0)}" after it.'
    )


@dataclass(frozen=True, eq=False)
class FundingGrids:
    """Grids of appropriations by years, in one kind of money."""

    spent: Floats
    point: Floats
    mean: Floats
    allocated: Floats
    """The parts of the total's percentile at Confidence, in that same money."""
    systemic: Floats
    """The part of `allocated` that is for systemic risk."""

    @property
    def reserve(self) -> Floats:
        return self.allocated - self.point

    @property
    def used(self) -> Flags:
        used: Flags = (self.point != 0) | (self.mean != 0) | (self.allocated != 0)
        return used


@once
def base_year_grids(inputs: Inputs) -> FundingGrids:
    return _grids(inputs, total_of(inputs), np.ones_like(read_funding(inputs)))


@once
def budget_grids(inputs: Inputs) -> FundingGrids:
    """In the money of `budget_of`."""
    if not has_then_year(inputs):
        return base_year_grids(inputs)
    return _grids(inputs, budget_of(inputs), read_funding(inputs))


def _grids(inputs: Inputs, total: Estimate, factors: Floats) -> FundingGrids:
    """Yearly percentiles do not add up, so each year gets its part of the total's."""
    confidence, systemic = inputs.setting(CONFIDENCE), systemic_grid(inputs)
    spent, point = phasing_of(inputs).spent, point_grid(inputs)
    mean, budget, of_systemic = np.zeros((3, *factors.shape))
    for kind in range(len(factors)):
        trials = trials_of(inputs, kind)
        mean[kind], budget[kind] = trials.mean(axis=1), total.allocate(trials, confidence)
        if systemic:
            of_systemic[kind] = total.allocate(systemic.of(kind), confidence)
    # A fixed amount must show no reserve of rounding.
    mean, budget = (np.where(np.isclose(x, point, 1e-12, 0), point, x) for x in (mean, budget))
    return FundingGrids(*(grid * factors for grid in (spent, point, mean, budget, of_systemic)))

"""The present value of the cost to go."""

from functools import reduce

import numpy as np

from cmmc_xl.analyses.core.choices import DISCOUNT_RATE
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.schema import BASE_YEAR
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year, is_phased, read_funding
from cmmc_xl.analyses.program.rollup.years.phasing import phasing_of
from cmmc_xl.analyses.program.rollup.years.spreading import point_grid, trials_of
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.inputs.reader import Inputs


def why_not_discounted(inputs: Inputs) -> str:
    """Nothing, if the rate can be applied."""
    if not (inputs.has(WBS) and inputs.setting(BASE_YEAR) and is_phased(inputs)):
        return "it needs a WBS whose rows have years, and Base year"
    if not (inputs.setting(DISCOUNT_RATE).is_real or has_then_year(inputs)):
        return "a nominal rate is for then-year money, which needs Inflation or Indices"
    return ""


def present_value(inputs: Inputs) -> Estimate | None:
    """In the base year. What is spent is sunk, and so is left out."""
    if (rate := inputs.setting(DISCOUNT_RATE)) is None or why_not_discounted(inputs):
        return None
    phasing, base_year = phasing_of(inputs), inputs.setting(BASE_YEAR)
    prices = np.ones(phasing.spent.shape) if rate.is_real else read_funding(inputs)
    factors = prices / (1 + rate.rate) ** (phasing.years - base_year)
    sunk = float(np.vdot(factors, phasing.spent))
    trials = reduce(np.add, (own @ trials_of(inputs, kind) for kind, own in enumerate(factors)))
    point = float(np.vdot(factors, point_grid(inputs)))
    return Estimate("Present value", trials - sunk, point - sunk, Measure(read_wbs(inputs).unit))


def how_discounted(inputs: Inputs) -> str:
    rate, year = inputs.setting(DISCOUNT_RATE), inputs.setting(BASE_YEAR)
    money = f"constant FY{year} prices" if rate.is_real else "then-year money"
    return f"The cost to go, in {money}, is discounted to FY{year} at {rate}."

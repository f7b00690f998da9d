"""The years that a row states, as shares of its money in its own prices and in the base year's."""

from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.money import prices
from cmmc_xl.analyses.program.wbs.closed import closed_through, reads_years
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import own_point
from cmmc_xl.analyses.program.wbs.timing import Timing, read_timings
from cmmc_xl.engine.arrays import Floats, Ints
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.engine.years.phasing import YearShares
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.units import has_prices

_FAR_APART = 3


class RowPlan(NamedTuple):
    years: Ints
    shares: Floats
    """Of its amount as that is typed."""
    is_its_own: bool
    """If not, it is that of a row above."""


def plan_of(inputs: Inputs, code: str) -> RowPlan | None:
    """None for a row with no years, and for a percentage that takes those of its base."""
    if not reads_years(inputs):
        return None
    timings = read_timings(inputs)
    is_its_own, schedule = timings.has_years(code), stated_schedule(inputs, code)
    if schedule is None or (code in read_wbs(inputs).bases and not is_its_own):
        return None
    years, shares = schedule
    if is_in_each_years_money(inputs, code):
        shares = shares / deflators(inputs, code, years)
    return RowPlan(years, shares / shares.sum(), is_its_own)


def is_in_each_years_money(inputs: Inputs, code: str) -> bool:
    row = read_timings(inputs).rows.get(code)
    return bool(row and row.in_money_of_each_year and has_prices(read_wbs(inputs).unit))


@once
def stated_schedule(inputs: Inputs, code: str) -> YearShares | None:
    """The shares of base-year money that the row states, or that a row above it does."""
    timings = read_timings(inputs)
    if (dated := timings.dated(code)) is None:
        return None
    if dated.by_column is None:
        return timings.by_profile(code, dated)
    years, shares = dated.by_column
    if dated is timings.rows.get(code):
        shares = _with_closed_amounts(inputs, code, dated)
    if dated.in_money_of_each_year and has_prices(read_wbs(inputs).unit):
        shares = shares * deflators(inputs, code, years, dated)
    return YearShares(years, shares / shares.sum())


def _with_closed_amounts(inputs: Inputs, code: str, row: Timing) -> Floats:
    """A model's estimate seldom equals its years' sum. Only the open years make up for that."""
    assert row.by_column
    wbs, (years, shares) = read_wbs(inputs), row.by_column
    is_closed = years <= (closed_through(inputs) or 0)
    if code in wbs.reserves and shares[is_closed].any():  # Only what is spent of it is a cost.
        return np.where(is_closed, shares, 0.0)
    if code not in wbs.rows or not wbs.rows[code].source or not shares[~is_closed].any():
        return shares
    point = own_point(inputs, code)
    ratio = row.in_columns * wbs.factor / point if point else 0.0
    closed = float(shares[is_closed].sum()) * ratio
    if not (1 / _FAR_APART < ratio < _FAR_APART and closed < 1):
        return shares  # Such figures are weights.
    return np.where(is_closed, shares * ratio, shares * (1 - closed) / shares[~is_closed].sum())


def deflators(inputs: Inputs, code: str, years: Ints, typed: Timing | None = None) -> Floats:
    """What turns each year's then-year money into base-year prices.

    A missing index is a problem of the row on which the years are `typed`, or else of its own.
    """
    timings, known = read_timings(inputs), _known_deflators(inputs)
    row, appropriation = typed or timings.rows[code], timings.appropriation(code)
    for year in years.tolist():
        if (appropriation, year) not in known:
            known[appropriation, year] = prices.base_year_factor(
                inputs, row.records, row.row, Prices(year, then_year=True), appropriation
            )
    return np.array([known[appropriation, year] for year in years.tolist()])


@once
def _known_deflators(inputs: Inputs) -> dict[tuple[str, int], float]:
    return {}

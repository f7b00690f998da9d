"""Brings the rows of the WBS and of Risks to base-year prices."""

import math
from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money import prices
from cmmc_xl.analyses.core.money.schema import BASE_YEAR, PRICE_YEAR, START_YEAR
from cmmc_xl.analyses.core.money.stated import constant, in_words
from cmmc_xl.analyses.program.wbs.closed import closed_through, reads_years
from cmmc_xl.analyses.program.wbs.followers import costs_followed
from cmmc_xl.analyses.program.wbs.plans import RowPlan, deflators, plan_of
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.row_prices import (
    check_columns_prices,
    is_titled_then_year,
    prices_of_row,
)
from cmmc_xl.analyses.program.wbs.spent import spending_of
from cmmc_xl.analyses.program.wbs.taken import own_point, taken_estimates
from cmmc_xl.analyses.program.wbs.timing import Timings, by_table, read_timings
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.engine.years.phasing import split, to_go_shares
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote


class PriceFactors(NamedTuple):
    """What a row's amounts are multiplied by. They differ where its years' prices do."""

    spent: float = 1.0
    to_go: float = 1.0


@once
def price_factors(inputs: Inputs) -> dict[str, PriceFactors]:
    """By code, for the rows that have a price year. Problems are noted."""
    wbs, base = read_wbs(inputs), inputs.setting(BASE_YEAR)
    tables, estimates = by_table(wbs), taken_estimates(inputs)
    if not reads_years(inputs) and any(any(records.numbers(START_YEAR)) for records in tables):
        inputs.cautions["Nothing was phased, because Base year is blank in Settings."] = None
    titled = {records: is_titled_then_year(inputs, records, wbs.records) for records in tables}
    converted = [each for each in tables if prices.converts(inputs, each, wbs.unit, titled[each])]
    check_columns_prices(inputs, wbs)
    if not converted and not any(_other_prices(inputs, each) for each in estimates.values()):
        return {}
    models_converted = bool(prices.conversions(inputs))
    timings, factors, undated, with_blanks = read_timings(inputs), {}, [], set()
    for code, row in timings.rows.items():
        has_amount = code in wbs.rows and code not in wbs.bases
        source = wbs.rows[code].source if has_amount else None
        other = _other_prices(inputs, estimates[key(source)]) if source else ""
        if source and other and other != prices_of_row(inputs, row.price_year):
            cause = f"{quote(source)} is in {in_words(other)}, and Price year does not say so."
            remedy = f"Give the row its years, and a Price year of {other}."
            row.records.problem(row.row, PRICE_YEAR, cause, remedy)
        elif row.price_year is None:
            if has_amount and not source and code not in wbs.follow_prices:
                _check_not_inherited(timings, code, base)
                with_blanks.add(row.records)
        elif code in wbs.follow_prices or not (has_amount or code in wbs.points):
            continue
        elif (found := _factors(inputs, timings, code)) is None:
            undated.append(code)
        else:
            factors[code] = found
            is_modelled = source and code not in wbs.rated and not other
            if is_modelled and models_converted and found.to_go != 1:
                row.records.problem(row.row, PRICE_YEAR, *prices.CONVERTED_TWICE)
    for records in filter(with_blanks.__contains__, converted):
        prices.check_prices_in_units(records, wbs.unit, base)
    return factors | {code: _as_others(inputs, code, factors) for code in undated}


def _other_prices(inputs: Inputs, estimate: Estimate) -> str:
    """Those of a model's estimate, unless they are the base year's or nothing is converted."""
    base, own = inputs.setting(BASE_YEAR), estimate.measure.prices
    return own if base and prices.has_inflation(inputs) and own != constant(base) else ""


def _check_not_inherited(timings: Timings, code: str, base: int) -> None:
    """A blank is the base year, which under a parent in other prices is unlikely to be meant."""
    row = timings.rows[code]
    above = timings.inherited(code, lambda other: other.price_year and other)
    if above and above.records is row.records and above.price_year != (base, False):
        where = above.records.where(above.row, PRICE_YEAR)
        cause = (
            f"Price year is blank, which means FY{base}, but the row above it at {where} has one."
        )
        row.records.problem(row.row, PRICE_YEAR, cause, "Fill in each row's own Price year.")


def _factors(inputs: Inputs, timings: Timings, code: str) -> PriceFactors | None:
    """None for then-year money that falls as other rows do."""
    row, appropriation = timings.rows[code], timings.appropriation(code)
    assert row.price_year
    if row.price_year.year:
        typed = Prices(row.price_year.year, row.price_year.then_year)
        factor = prices.base_year_factor(inputs, row.records, row.row, typed, appropriation)
        words, found = str(typed), PriceFactors(factor, factor)
    elif (plan := plan_of(inputs, code)) and (plan.is_its_own or not _is_a_risk(inputs, code)):
        words = f"then-year FY{plan.years.min()} to FY{plan.years.max()}"
        found = by_plan(inputs, code, plan)
    else:
        return None
    prices.record_conversion(inputs, row.records, row.row, words, appropriation, found.to_go)
    return found


def _is_a_risk(inputs: Inputs, code: str) -> bool:
    rows = read_wbs(inputs).rows
    return code in rows and rows[code].probability < 1


def by_plan(inputs: Inputs, code: str, plan: RowPlan) -> PriceFactors:
    """For an amount that is in the money of each of its years."""
    through = closed_through(inputs) or 0
    years = np.arange(plan.years.min(), max(plan.years.max(), through + 1) + 1)
    shares, is_closed = np.zeros(len(years)), years <= through
    shares[plan.years - years[0]] = plan.shares
    spent = spending_of(inputs, code).share if code in read_wbs(inputs).rows else 0.0
    parts = split(shares, spent, is_closed)

    def mean(weights: Floats) -> float:
        used = weights != 0
        return float(weights[used] @ deflators(inputs, code, years[used]) / weights.sum())

    if spent == 1:
        return PriceFactors(mean(parts.spent), mean(parts.spent))
    to_go = mean(to_go_shares(parts, is_closed))
    return PriceFactors(mean(parts.spent) if spent else to_go, to_go)


def _as_others(inputs: Inputs, code: str, factors: Mapping[str, PriceFactors]) -> PriceFactors:
    """Those of the costs that it follows or, for a risk, of the nearest that it falls on."""
    wbs, row = read_wbs(inputs), read_timings(inputs).rows[code]
    choices = [costs_followed(inputs, code)]
    if _is_a_risk(inputs, code) or code not in wbs.rows:
        choices = [[*wbs.descendants(above)] for above in wbs.lineage(code)]
    for others in choices:
        if found := mean_factors(inputs, factors.keys() & others, factors):
            if _is_a_risk(inputs, code) and _are_over(inputs, factors.keys() & others):
                first_open = np.array([(closed_through(inputs) or 0) + 1])
                found = found._replace(to_go=float(deflators(inputs, code, first_open)[0]))
            words = "then-year, in the years of the rows that it goes with"
            prices.record_conversion(inputs, row.records, row.row, words, "", found.to_go)
            return found
    if code in wbs.rows and (own_point(inputs, code) or wbs.rows[code].is_uncertain):
        cause = "This says that the amount is then-year money, but not of which years."
        remedy = "Give the row its Start year, or add the year, as in TY2015."
        row.records.problem(row.row, PRICE_YEAR, cause, remedy)
    return PriceFactors()


def _are_over(inputs: Inputs, codes: Collection[str]) -> bool:
    rows = (spending_of(inputs, code) for code in codes if code in read_wbs(inputs).rows)
    costs = [each for each in rows if each.whole]
    return bool(costs) and all(each.is_over for each in costs)


def mean_factors(
    inputs: Inputs, codes: Collection[str], factors: Mapping[str, PriceFactors]
) -> PriceFactors | None:
    """Weighted by the rows' amounts. None where those come to nothing."""
    rows = sorted(read_wbs(inputs).rows.keys() & codes)
    spent = np.array([spending_of(inputs, code).spent for code in rows])
    to_go = np.array([own_point(inputs, code) for code in rows]) - spent
    own = np.array([factors.get(code, PriceFactors()) for code in rows]).reshape(-1, 2)
    weighted = ((spent, own[:, 0]), (to_go, own[:, 1]))
    means = [float(w @ each / w.sum()) for w, each in weighted if not math.isclose(w.sum(), 0)]
    return PriceFactors(means[0], means[-1]) if means else None

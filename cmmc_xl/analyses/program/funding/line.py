"""Reads the funding line: what each appropriation has in each year.

Rules: Funding line
- Its appropriations must be the WBS's, and one that it lacks is unfunded. A single line with none
  is held against them all together.
- Lines of one appropriation are added if a column such as "Line" tells them apart. Lines such as
  "Required" and "Funded" are a question. A row and a column of totals are checked, and amounts
  headed "cumulative" are running totals.
- What was spent before its first year is taken as funded, unless it has "Prior years" or is
  cumulative.
"""

import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.prices import measure_of, prices_of_table
from cmmc_xl.analyses.core.money.stated import THEN_YEAR, prices_in
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.models.learning.model import item_names, read_items
from cmmc_xl.analyses.program.budget_layouts import check_line_totals, is_total_of
from cmmc_xl.analyses.program.rollup.running import points
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year, read_funding
from cmmc_xl.analyses.program.rollup.years.phasing import phasing_of
from cmmc_xl.analyses.program.schema import (
    BUDGET_LINE,
    BUDGET_SERIES,
    BUDGET_YEAR,
    BUDGETED,
    FUNDING_LINE,
    PRIOR_YEARS,
    TO_COMPLETE,
)
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import taken_estimates
from cmmc_xl.cells.problems import refusal
from cmmc_xl.inputs.answers import LEAVE_OUT
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.meaning import units_in_titles
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.sums import has_total_word
from cmmc_xl.inputs.typed import BadValue, key, quote, suggestion
from cmmc_xl.inputs.units import conversion, has_prices, is_money, names_only_prices, without_prices

POOLED = ""
_FAR = 200
_CUMULATIVE = re.compile(r"\bcumulative|running total", re.I)
_STANDING = re.compile(
    r"\b((pb|pom|bes) ?\d+|requi(red|rements?)|need(ed)?|(un)?funded|funding|funds|budget(ed)?"
    r"|delta|variance|difference|shortfall|balance|appropriated|enacted|request(ed)?|obligat\w+"
    r"|expended|disbursed|spent|actuals?|plan(ned)?|baseline|original|revised|previous|current"
    r"|old|new)\b",
    re.I,
)
"""Lines that differ only by such words are the same money, seen in two ways."""


@dataclass(frozen=True)
class FundingLine:
    amounts: Mapping[str, Mapping[int, float]]
    """By the key of an appropriation, or `POOLED` for all together, and by year."""
    measure: Measure
    """That of the total which it is held against, in whose unit the amounts are."""
    has_the_past: bool
    """Whether its first amounts are for all earlier years too."""

    @property
    def years(self) -> range:
        years = [year for own in self.amounts.values() for year in own]
        return range(min(years), max(years) + 1)


@once
def read_line(inputs: Inputs) -> FundingLine:
    """Raises `InputError` with every problem."""
    records = inputs.table(FUNDING_LINE)
    read_wbs(inputs)
    read_funding(inputs)
    amount = replace(BUDGETED, required=False)
    units = [unit for unit in units_in_titles(records) if not names_only_prices(unit)]
    if units and not records.stated_unit(amount):
        records.assumed_units[amount.header] = units[0]
    periods, amounts = records.column(BUDGET_YEAR), records.column(amount)
    labels = [name or "" for name in records.column(BUDGET_SERIES)]
    names = _without_units(inputs, records, labels, amounts)
    factor, measure = _conversion(inputs, records)
    inputs.problems.raise_any()
    years = _years(records, periods)
    typed = [row for row, value in enumerate(amounts) if value is not None]
    lines = [line or "" for line in records.column(BUDGET_LINE)]
    subtotals = {row: "A sum of other lines." for row in typed if has_total_word(lines[row])}
    records.without(subtotals)
    typed = [row for row in typed if row not in subtotals]
    totals = [row for row in typed if has_total_word(names[row])]
    rows = [row for row in typed if row not in totals] or totals
    found = defaultdict[str, dict[int, float]](dict)
    for row, name in zip(rows, _appropriations(inputs, records, rows, names), strict=True):
        found[name][years[row]] = found[name].get(years[row], 0.0) + amounts[row] * factor
    headings = (records.title(BUDGETED), *records.titles_above(), *labels)
    if is_cumulative := any(map(_CUMULATIVE.search, headings)):
        found |= {name: _by_year(running) for name, running in found.items()}
    if not found:
        inputs.problems.add(records.where_header(amount), "No year has an amount.", "Fill them in.")
    _check_size(inputs, records, math.fsum(amounts[row] for row in rows) * factor)
    own = [f"{name}/{_STANDING.sub('', line)}" for name, line in zip(names, lines, strict=True)]
    _check_repeats(records, rows, own, years)
    if (typed_grid := records.grid.original) and not is_cumulative:
        places = records.grid.places
        used = {place for row in rows for place in places[records.lines[row]]}
        check_line_totals(typed_grid, used, records.problems)
    if rows is not totals:
        _check_totals(records, totals, rows, years, amounts)
    has_the_past = is_cumulative or PRIOR_YEARS in periods
    funded_years = [year for own in found.values() for year, funds in own.items() if funds]
    if funded_years:
        _check_bought_lots(inputs, 0 if has_the_past else min(funded_years))
    inputs.problems.raise_any()
    return FundingLine(found, measure, has_the_past)


def _check_bought_lots(inputs: Inputs, first_funded: int) -> None:
    """Unless they count as spent, the money that paid for them would seem to be spare."""
    if inputs.today is not inputs:
        return  # A baseline runs as it was kept.
    for row in read_wbs(inputs).rows.values():
        name = key(row.source or "")
        if not name or name not in item_names(inputs) or taken_estimates(inputs)[name].spent:
            continue
        item = read_items(inputs)[name]
        if (last := item.years[item.bought].max(initial=-1)) >= first_funded:
            cause = (
                f"{quote(item.name)} has a lot that was bought in FY{last}, for which the funding "
                "line has money, but no year is closed."
            )
            remedy = "Give Actuals through in Settings, or start the funding line after that year."
            inputs.problems.add(row.where, cause, remedy)


def _years(records: Records, periods: Sequence[int | str]) -> list[int]:
    """Prior years count as the one before the first, and to complete as the one after the last."""
    dated = [period for period in periods if isinstance(period, int)]
    if not dated:
        raise refusal(records.where_header(), "No fiscal year is named.", "Give at least one.")
    around = {PRIOR_YEARS: min(dated) - 1, TO_COMPLETE: max(dated) + 1}
    return [period if isinstance(period, int) else around[period] for period in periods]


def _by_year(running: Mapping[int, float]) -> dict[int, float]:
    years = sorted(running)
    return dict(zip(years, np.diff([running[year] for year in years], prepend=0), strict=True))


def _without_units(
    inputs: Inputs, records: Records, labels: Sequence[str], amounts: list[float | None]
) -> list[str]:
    """The appropriations in labels such as "RDT&E ($K)". `amounts` are converted in place."""
    names, wanted = [*labels], records.stated_unit(BUDGETED) or read_wbs(inputs).unit
    money = without_prices(wanted)
    for row, (name, unit) in enumerate(map(split_unit, labels)):
        if name and is_money(unit) and (factor := conversion(unit, wanted)):
            records.assumed_units.setdefault(BUDGETED.header, f"{prices_in(unit)} {money}".strip())
            amount = amounts[row]
            names[row], amounts[row] = name, amount and amount * factor
    return names


def _conversion(inputs: Inputs, records: Records) -> tuple[float, Measure]:
    """To the total that is in the same prices."""
    unit = read_wbs(inputs).unit
    stated = records.stated_unit(BUDGETED)
    own = Measure.of(stated or unit, prices_in(stated) or prices_of_table(records) or THEN_YEAR)
    total = measure_of(inputs, unit)
    if own.then_year and has_then_year(inputs):
        total = Measure(unit, then_year=True)
    elif not has_prices(unit):
        own = Measure(stated)
    elif not total.prices:  # Nothing is converted, but the WBS's title may still name its prices.
        titled = Measure.of(unit, prices_of_table(read_wbs(inputs).records))
        total = titled if titled.prices else total
    try:
        return own.conversion_to(total), total
    except BadValue as bad:
        inputs.problems.add(records.where_header(BUDGETED), bad.cause, bad.remedy)
        return 1.0, total


def _appropriations(
    inputs: Inputs, records: Records, rows: Sequence[int], names: Sequence[str]
) -> list[str]:
    """Each row's. All are pooled if the WBS names none, or the line is one row of no known kind."""
    known = {key(name): name for name in phasing_of(inputs).appropriations if name}
    own = {key(names[row]) for row in rows}
    is_one_line = len(own) == 1 and own.isdisjoint(known) and not _is_close(names[rows[0]], known)
    if not known or is_one_line:
        return [POOLED] * len(rows)
    for name in sorted(own - known.keys()):
        row = next(row for row in rows if key(names[row]) == name)
        cause = f"No row of the WBS has the appropriation {quote(names[row])}."
        hint = suggestion(names[row], known.values())
        records.problem(
            row,
            BUDGET_SERIES,
            cause if name else "This amount has no appropriation, though others have.",
            f"{hint}Use {listing([*known.values()], joiner='or')}, or leave the row out. "
            + records.how_to_answer([LEAVE_OUT], row),
        )
    return [key(names[row]) for row in rows]


def _is_close(name: str, known: Mapping[str, str]) -> bool:
    return bool(name and suggestion(name, known.values()))


def _check_size(inputs: Inputs, records: Records, funded: float) -> None:
    point, words = abs(float(points(inputs)[-1])), Measure(read_wbs(inputs).unit).words
    if funded and point and not point / _FAR < funded < point * _FAR:
        cause = f"These come to {words(funded)}, against an estimate of {words(point)}."
        remedy = (
            'They seem to be in another unit. Name it, as in "Amount ($M)", and give Cost unit.'
        )
        records.problems.add(records.where_header(BUDGETED), cause, remedy)


def _check_repeats(
    records: Records, rows: Sequence[int], names: Sequence[str], years: Sequence[int]
) -> None:
    """Two amounts for one year may be two budget lines, or an old budget beside a new one."""
    first: dict[tuple[str, int], int] = {}
    for row in rows:
        if (earlier := first.setdefault((key(names[row]), years[row]), row)) != row:
            cause = f"FY{years[row]} also has an amount at {records.where(earlier, BUDGETED)}."
            remedy = "If both are funds, name each in a column Line. If not, keep one. "
            records.problem(row, BUDGETED, cause, remedy + records.how_to_answer([LEAVE_OUT], row))
            return


def _check_totals(
    records: Records,
    totals: Sequence[int],
    rows: Sequence[int],
    years: Sequence[int],
    amounts: Sequence[float],
) -> None:
    """A row of totals counts once, as the rows that it adds up."""
    last, roundings = {years[row]: row for row in totals}, records.rounding(BUDGETED)
    for year, row in last.items():
        own = [each for each in rows if years[each] == year]
        added = math.fsum(amounts[each] for each in own)
        if not is_total_of(amounts[row], added, sum(roundings[each] for each in (row, *own))):
            cause = (
                f"This total is {amounts[row]:,.10g}, but FY{year}'s rows add up to {added:,.10g}."
            )
            records.problem(row, BUDGETED, cause, "Correct one of them.")
    records.without(dict.fromkeys(totals, "A total of other rows."))

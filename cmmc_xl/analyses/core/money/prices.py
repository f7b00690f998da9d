"""Converts typed amounts to base-year prices, and says which prices a figure is in.

Rules: Prices
- A blank `Price year` is the base year. 2015 is multiplied by raw(base) / raw(2015), TY2015 by
  raw(base) / weighted(2015), and TY likewise year by year. These are the rules of the US Navy's
  Joint Inflation Calculator. It covers the row's whole range, and is not taken from a parent.
- Where a header or a title says TY, then-year, current dollars, nominal, escalated or outturn, a
  blank is TY. So it is in a total that adds a row of escalation by year. One that names other
  constant prices needs a `Price year` on every row.
- `Indices` may be a list, or wide with the years down or across. `Weighted` is for then-year money,
  and `Raw` serves without it. An amount with no appropriation takes `Default appropriation`, and
  then the index with no name.
- Type `Funded amount` with its prices, as in "$150M then-year" or "$140M BY2026". A bare number
  gets both readings. `Rollup` and a `Budget` are in base-year prices.
- A unit is money if it has a currency's sign, code or name, or the word "money".
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from cmmc_xl.analyses.core.money import schema
from cmmc_xl.analyses.core.money.indices import read_inflation
from cmmc_xl.analyses.core.money.kinds import PriceYear
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.schema import APPROPRIATION, BASE_YEAR, PRICE_YEAR
from cmmc_xl.analyses.core.money.stated import THEN_YEAR, constant, prices_in, prices_in_title
from cmmc_xl.analyses.core.settings import COST_UNIT, UNIT
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, is_blank, quote, shown
from cmmc_xl.inputs.units import has_prices, is_unit, without_prices
from cmmc_xl.inputs.years import year_named
from cmmc_xl.pages.page import TABLE_PREFIX

_WORK = re.compile(r"hour|day|week|month|year|effort|defect|bug|fault|fte|point|\btons?\b", re.I)

CONVERTED_TWICE = (
    "The estimate that From names is in the base year's prices already.",
    "Clear Price year. If it is not, give the row a Rate of 1.",
)
"""The cause and the remedy, for a row whose From rests on amounts that were converted."""


class Conversion(NamedTuple):
    """One row's amounts, brought to base-year prices."""

    table: str
    row: str
    prices: str
    appropriation: str
    factor: float


def measure_of(inputs: Inputs, unit: str) -> Measure:
    """That of results in this unit. Money is in the base year's prices, if that is set."""
    return Measure(unit, inputs.setting(BASE_YEAR) if has_prices(unit) else None)


def cost_unit_setting(inputs: Inputs) -> Column:
    """The setting that names the unit of costs."""
    return COST_UNIT if inputs.setting(COST_UNIT) else UNIT


def unit_of_results(inputs: Inputs, stated: str) -> str:
    """Amounts headed "TY$K" give results in "$K", once they are in the base year's prices."""
    return without_prices(stated) if inputs.setting(BASE_YEAR) else stated


def priced_unit(inputs: Inputs, unit: str) -> str:
    return measure_of(inputs, unit).label


def prices_line(inputs: Inputs) -> str:
    """What the basis of estimate assumes about prices."""
    if (year := inputs.setting(BASE_YEAR)) is None:
        return "Amounts are used as typed. Nothing is inflated, discounted or phased."
    return (
        f"Money is in constant FY{year} prices, unless it is called then-year. An amount with no "
        "Price year is taken to be in those prices. Only a present value is discounted."
    )


@once
def conversions(inputs: Inputs) -> dict[tuple[str, int], Conversion]:
    """The conversions made so far, by their table and its line."""
    return {}


def to_base_year(
    inputs: Inputs,
    records: Records,
    amounts: Sequence[float | None],
    unit: str,
    years: Sequence[int | None] | None = None,
) -> list[float | None]:
    """A column's amounts in base-year prices, by each row's Price year.

    `unit` is the unit of the amounts. `years` is the year that each falls in, where the table
    says so: it lets a Price year be "TY" alone. Problems are noted, and blanks stay blank.
    """
    if not converts(inputs, records, unit):
        return list(amounts)
    typed_years = price_years(records)
    if any(a and year is None for a, year in zip(amounts, typed_years, strict=True)):
        check_prices_in_units(records, unit, inputs.setting(BASE_YEAR))
    columns = zip(amounts, typed_years, records.column(APPROPRIATION), strict=True)
    converted = []
    for row, (amount, typed, appropriation) in enumerate(columns):
        if amount is None or typed is None:
            converted.append(amount)
        elif year := typed.year or (years[row] if years else None):
            words, is_weighted = str(Prices(year, typed.then_year)), typed.then_year
            if typed.then_year and records.spec.is_history and years is None:
                is_weighted = inputs.setting(schema.PAST_COSTS) == schema.OBLIGATIONS
                index = "weighted" if is_weighted else "raw"
                words += f" {inputs.setting(schema.PAST_COSTS)}, by the {index} index"
            factor = base_year_factor(
                inputs, records, row, Prices(year, is_weighted), appropriation
            )
            record_conversion(inputs, records, row, words, appropriation, factor)
            converted.append(amount * factor)
        else:
            cause = "This does not say which year's budget the amount is from."
            records.problem(row, PRICE_YEAR, cause, "Add the year, as in TY2015.")
            converted.append(amount)
    return converted


def converts(inputs: Inputs, records: Records, unit: str, is_titled: bool = False) -> bool:
    """Whether a table has price years to convert from. Any that cannot be used are reported.

    If it `is_titled`, the words around it have given its rows their price years.
    """
    base = inputs.setting(BASE_YEAR)
    if base is None and has_inflation(inputs):
        inputs.cautions["Nothing was inflated, because Base year is blank in Settings."] = None
    if base and has_inflation(inputs) and _may_be_a_currency(unit):
        inputs.cautions[
            f"Amounts in {quote(unit)} were not inflated, as that is not known to be money. If it "
            'is, add the word "money" or a currency sign to the unit.'
        ] = None
    if is_titled:
        return True
    if all(map(is_blank, records.cells(PRICE_YEAR))):
        if base and has_prices(unit):
            check_prices_in_units(records, unit, base)
        return False
    _refuse_to_pass_over(inputs, records, unit)
    if base is None:
        records.pass_over(PRICE_YEAR, "Base year is blank, so nothing is converted.")
        caution = "Price year was not used, because Base year is blank in Settings."
        inputs.cautions[f"In {records.spec.name}, {caution}"] = None
    elif not has_prices(unit):
        records.pass_over(PRICE_YEAR, f"Amounts in {unit} are never inflated.")
    return bool(base) and has_prices(unit)


def _refuse_to_pass_over(inputs: Inputs, records: Records, unit: str) -> None:
    """Money in unlike prices must not be used as typed. A baseline runs as it was kept."""
    years = _typed_years(records)
    if not years or records.grid.settled or inputs.today is not inputs:
        return
    base = inputs.setting(BASE_YEAR)
    usual = PriceYear(base, then_year=False) if base else next(iter(years.values()))
    unlike = [row for row, year in years.items() if year != usual]
    if base and unlike and _may_be_a_currency(unit):
        cause = f"This row has a Price year, but {quote(unit)} is not known to be money."
        remedy = 'If it is, add "money" or a currency sign to the unit. If not, clear this.'
        records.problem(unlike[0], PRICE_YEAR, cause, remedy)
    elif not base and has_prices(unit) and (unlike or has_inflation(inputs)):
        cause = "This row's prices cannot be converted, because Base year is blank in Settings."
        remedy = "Give Base year. To use the amounts as typed, clear or rename this column."
        records.problem(min(unlike or years), PRICE_YEAR, cause, remedy)


def _typed_years(records: Records) -> dict[int, PriceYear]:
    """By row, those that can be read."""
    years = {}
    for row, cell in enumerate(records.peek(PRICE_YEAR)):
        with suppress(BadValue):
            years[row] = PRICE_YEAR.kind.parse(cell, "")
    return years


def _may_be_a_currency(unit: str) -> bool:
    return not (has_prices(unit) or is_unit(unit) or _WORK.search(unit))


def has_inflation(inputs: Inputs) -> bool:
    """Whether any inflation is given.

    Indices is not read for this, since with no Base year it may be a sheet of the user's own.
    """
    grid = inputs.grids.get(schema.INDICES.name)
    has_figures = grid is not None and any(type(c) is float for row in grid.rows for c in row)
    return has_figures or inputs.setting(schema.INFLATION) is not None


def _stated_prices(records: Records) -> list[tuple[Column | None, str, str]]:
    """The units of the table's amounts that name prices or, with none, its titles that do."""
    amounts = (column for column in records.used.values() if column.kind.measure == "amount")
    read = [column for column in amounts if column.header != schema.SPENT.header]
    units = [(column, records.stated_unit(column)) for column in read]
    found: list[tuple[Column | None, str, str]]
    found = [(column, unit, prices_in(unit)) for column, unit in units if prices_in(unit)]
    if found or records.grid.anchor.startswith(TABLE_PREFIX):
        return found
    titled = ((title, prices_in_title(title)) for title in records.titles_above())
    return [(None, title, prices) for title, prices in titled if prices]


def prices_of_table(records: Records) -> str:
    """Those that its headers or its titles name, if they agree."""
    named = {prices for _, _, prices in _stated_prices(records)}
    return named.pop() if len(named) == 1 else ""


def price_years(records: Records) -> list[PriceYear | None]:
    """Beside amounts headed "TY$M", a plain year is that of then-year money."""
    typed: list[PriceYear | None] = records.column(PRICE_YEAR)
    if prices_of_table(records) != THEN_YEAR:
        return typed
    records.read_as(PRICE_YEAR, "Price year, of then-year money as the amounts are")
    plain = (str(year and year.year) for year in typed)
    years = enumerate(zip(plain, records.cells(PRICE_YEAR), strict=True))
    then = {row: f"TY{year}" for row, (year, cell) in years if _is_plain_year(shown(cell))}
    records.substitute(PRICE_YEAR, then)
    return [y._replace(then_year=True) if y and row in then else y for row, y in enumerate(typed)]


def _is_plain_year(text: str) -> bool:
    """Among price years, CY stands for constant and not for calendar."""
    return year_named(text) is not None and not text.casefold().startswith("cy")


def check_budget_prices(inputs: Inputs, records: Records, column: Column) -> None:
    """A budget is held against results in the base year's prices, and cannot be converted."""
    base, unit = inputs.setting(BASE_YEAR), records.stated_unit(column)
    is_priced = base and has_inflation(inputs) and has_prices(unit)
    if not is_priced or records.grid.settled or not any(records.numbers(column)):
        return
    if prices_in(unit) not in ("", constant(base)):
        cause = f"{quote(unit)} names other prices than the estimate's, FY{base}."
        remedy = f"Give {column.header} in those prices. CmmcConvertPrices converts an amount."
        records.problems.add(records.where_header(column), cause, remedy)


def check_prices_in_units(records: Records, unit: str, base: int) -> None:
    """A header such as "Cost (TY$M)" or "Cost (BY20 $M)" must not pass for the base year's."""
    for column, text, prices in [*_stated_prices(records), (None, unit, prices_in(unit))]:
        if prices not in ("", constant(base)):
            cause = f"{quote(text)} names other prices than the base year's, FY{base}."
            remedy = (
                f"Give each row of {records.spec.name} its Price year, map that to a column of "
                "years in Sources, or change Base year."
            )
            remedy += records.how_to_add(PRICE_YEAR)
            records.problems.add(records.where_header(column), cause, remedy)
            return


def base_year_factor(
    inputs: Inputs, records: Records, row: int, prices: Prices, appropriation: str
) -> float:
    """The factor from a row's prices to the base year's.

    A missing index is a problem of the row.
    """
    base = Prices(inputs.setting(BASE_YEAR))
    appropriation = appropriation_or_default(inputs, appropriation)
    try:
        return read_inflation(inputs).factor(prices, base, appropriation)
    except BadValue as bad:
        records.problem(row, PRICE_YEAR, bad.cause, bad.remedy)
        return 1.0


def appropriation_or_default(inputs: Inputs, appropriation: str | None) -> str:
    """The appropriation, or the default where there is none."""
    return appropriation or inputs.setting(schema.DEFAULT_APPROPRIATION)


def record_conversion(
    inputs: Inputs, records: Records, row: int, prices: str, appropriation: str, factor: float
) -> None:
    """Keep a conversion for the basis of estimate."""
    if prices != str(Prices(inputs.setting(BASE_YEAR))):
        name = records.label(records.lines[row])
        conversion = Conversion(
            records.spec.name, name, prices, appropriation_or_default(inputs, appropriation), factor
        )
        conversions(inputs)[records.spec.name, records.lines[row]] = conversion

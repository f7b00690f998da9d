"""The prices of each row of the WBS and of Risks: as typed, or as the table's title has them."""

from cmmc_xl.analyses.core.money.kinds import PriceYear
from cmmc_xl.analyses.core.money.prices import has_inflation, price_years, prices_of_table
from cmmc_xl.analyses.core.money.schema import BASE_YEAR, PRICE_YEAR, SPENT
from cmmc_xl.analyses.core.money.stated import THEN_YEAR, constant, in_words, prices_in
from cmmc_xl.analyses.core.ranges.schema import FROM, LIKELY
from cmmc_xl.analyses.core.settings import COST_UNIT, UNIT
from cmmc_xl.analyses.program.schema import PERCENT_OF
from cmmc_xl.analyses.program.wbs.fiscal_columns import read_fiscal_columns
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank
from cmmc_xl.inputs.units import has_prices

EACH_YEAR = PriceYear(None, then_year=True)


def is_titled_then_year(inputs: Inputs, records: Records, wbs: Records) -> bool:
    """By its own words or, if it has none, by those of the WBS or of the setting for the unit."""
    unit = inputs.setting(COST_UNIT) or inputs.setting(UNIT)
    if inputs.setting(BASE_YEAR) is None or not has_prices(unit):
        return False
    return (prices_of_table(records) or prices_of_table(wbs) or prices_in(unit)) == THEN_YEAR


def row_prices(inputs: Inputs, records: Records, wbs: Records) -> list[PriceYear | None]:
    """A model's estimate and a percentage have the prices of what they come from."""
    if inputs.setting(BASE_YEAR) is None:
        return [None] * len(records)
    years = price_years(records)
    if not is_titled_then_year(inputs, records, wbs):
        return years
    others = zip(*map(records.cells, (PRICE_YEAR, FROM, PERCENT_OF)), strict=True)
    blank = [row for row, cells in enumerate(others) if all(map(is_blank, cells))]
    records.substitute(PRICE_YEAR, dict.fromkeys(blank, THEN_YEAR))
    for row in blank:
        years[row] = EACH_YEAR
    return years


def prices_of_row(inputs: Inputs, year: PriceYear | None) -> str:
    """As `prices_in` gives them."""
    if year and year.then_year:
        return THEN_YEAR
    return constant((year and year.year) or inputs.setting(BASE_YEAR))


def check_columns_prices(inputs: Inputs, wbs: Wbs) -> None:
    """Spent and the years are in their row's prices, so their headers must name no others."""
    records = wbs.records
    if inputs.setting(BASE_YEAR) is None or not has_inflation(inputs):
        return
    years = read_fiscal_columns(inputs, records, LIKELY, wbs.unit_setting).columns.values()
    # The money of one year's budget is not that of each year.
    typed = (y and y._replace(then_year=not y.year) for y in row_prices(inputs, records, records))
    own = [prices_of_row(inputs, year) for year in typed]
    costs = [row for code, row in wbs.table_rows.items() if code in wbs.rows]
    for column in (SPENT, *years):
        stated, amounts = prices_in(records.stated_unit(column)), records.numbers(column)
        if stated and (others := [row for row in costs if amounts[row] and own[row] != stated]):
            records.problem(
                others[0],
                column,
                f"This is in {in_words(stated)}, but its row is in {in_words(own[others[0]])}.",
                "Give all of a row's amounts in the same prices. CmmcConvertPrices converts one.",
            )

"""The setting Funded amount, in the unit and the prices of whichever total it is held against."""

from cmmc_xl.analyses.core.money import prices, stated
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.money.indices import read_inflation
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.schema import BASE_YEAR
from cmmc_xl.analyses.program.rollup.running import points
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import BadValue, quote

_FAR = 30
"""A funded amount within this factor of a total with no unit is taken to be in its unit."""


def has_two_readings(inputs: Inputs) -> bool:
    """Whether it names no prices, and there is a total in each of two."""
    given = inputs.setting(FUNDED)
    return given is not None and not given.prices and has_then_year(inputs)


def funded(inputs: Inputs, total: Measure) -> float | None:
    """None where it is blank, or is for the total in the other kind of money."""
    if (given := inputs.setting(FUNDED)) is None:
        return None
    own = Measure.of(given.unit, given.prices)
    if given.prices and has_then_year(inputs) and own.then_year != total.then_year:
        return None
    point = abs(points(inputs)[-1])
    if given.unit and not total.unit and not point / _FAR < given.value < point * _FAR:
        cause = f"This is in {quote(given.unit)}, but the total has no unit to convert it to."
        raise refusal(inputs.where(FUNDED), cause, "Give Cost unit in Settings.")
    try:
        value: float = given.value
        can_inflate = inputs.setting(BASE_YEAR) and prices.has_inflation(inputs)
        if own.price_year and total.price_year and can_inflate:
            years = Prices(own.price_year), Prices(total.price_year)
            appropriation = prices.appropriation_or_default(inputs, None)
            value *= read_inflation(inputs).factor(*years, appropriation)
            own = Measure.of(given.unit, stated.constant(total.price_year))
        return value * own.conversion_to(total)
    except BadValue as bad:
        raise refusal(inputs.where(FUNDED), bad.cause, bad.remedy) from None

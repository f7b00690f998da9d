"""Whether there is a budget by year, and the factors that make then-year money of it."""

import numpy as np

from cmmc_xl.analyses.core.money import schema
from cmmc_xl.analyses.core.money.indices import read_inflation
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.rollup.running import moved_years, points_to_go, read_program
from cmmc_xl.analyses.program.rollup.years.phasing import Phasing, phasing_of
from cmmc_xl.analyses.program.schema import FUNDING_LINE, MAX_DRAWS, WBS
from cmmc_xl.analyses.program.wbs.closed import wants_a_budget
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.cells.problems import InputError
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.years.inflation import Prices
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue
from cmmc_xl.inputs.units import has_prices


@once
def is_phased(inputs: Inputs) -> bool:
    """Whether the WBS states any years, or lots give all of them, or a funding line needs them."""
    if not (wants_a_budget(inputs) and inputs.has(WBS)):
        return False
    try:
        timings = read_timings(inputs).rows.values()
        if inputs.has(FUNDING_LINE) or any(row.start or row.by_column for row in timings):
            return True
        phasing = phasing_of(inputs)
    except InputError:
        return True  # So that reading it reports the problems.
    return bool(phasing.shares) and not phasing.unphased


@once
def has_then_year(inputs: Inputs) -> bool:
    given = inputs.setting(schema.INFLATION) is not None or inputs.has(schema.INDICES)
    if inputs.setting(schema.BASE_YEAR) is None or not (given and is_phased(inputs)):
        return False
    try:
        return has_prices(read_wbs(inputs).unit)
    except InputError:
        return True


@once
def read_funding(inputs: Inputs) -> Floats:
    """By appropriation and year, the factors to the budget's money. Raises `InputError`."""
    phasing, wbs = phasing_of(inputs), read_wbs(inputs)
    for code in phasing.unphased:
        records, row = wbs.places.get(code) or (wbs.records, 0)
        cause = "This row has no years, so the budget cannot be given by year."
        remedy = "Give it or its parent a Start year and Years, or fill in fiscal-year columns."
        records.problem(row, schema.START_YEAR, cause, remedy)
    factors = np.ones(phasing.spent.shape)
    if factors.size * (trials := inputs.setting(TRIALS)) > MAX_DRAWS:
        cause = f"{factors.size:,} years of appropriations are too many for {trials:,} trials."
        remedy = f"Set Trials to {MAX_DRAWS // factors.size:,} or fewer."
        inputs.problems.add(inputs.where(TRIALS), cause, remedy)
    inputs.problems.raise_any()
    if has_then_year(inputs):
        _look_up_factors(inputs, phasing, factors)
    inputs.problems.raise_any()
    return factors


def _look_up_factors(inputs: Inputs, phasing: Phasing, factors: Floats) -> None:
    """A missing index is a problem of the first row that needs it, once for each appropriation."""
    inflation, base = read_inflation(inputs), Prices(inputs.setting(schema.BASE_YEAR))
    program, moved = read_program(inputs), moved_years(inputs)
    may_cost = {code for code, left in points_to_go(inputs).items() if left} | program.varying
    shares = {code: grid for code, grid in phasing.shares.items() if code in may_cost}
    used = sum((grid != 0 for grid in shares.values()), phasing.spent != 0)
    for appropriation, year in moved.amounts:
        used[phasing.place(appropriation, year)] = True
    planned = used.copy()
    for code in slipping_rows(inputs).keys() & shares.keys():
        used |= np.outer(shares[code].any(axis=1), ~phasing.is_closed)
    for kind, appropriation in enumerate(phasing.appropriations):
        for place in np.flatnonzero(used[kind]).tolist():
            year = int(phasing.years[place])
            try:
                factors[kind, place] = inflation.factor(base, Prices(year, True), appropriation)
            except BadValue as bad:
                needing = [code for code, grid in shares.items() if grid[kind, place]]
                needing += [code for code, means in moved.means.items() if year in means]
                needing += [code for code, grid in phasing.shares.items() if grid[kind].any()]
                places = read_wbs(inputs).places
                records, row = places[next(filter(places.__contains__, needing))]
                why = "" if planned[kind, place] else "The schedule may move money to that year. "
                records.problem(row, schema.APPROPRIATION, bad.cause, why + bad.remedy)
                break

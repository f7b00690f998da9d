"""The trials of the cost at completion, of each element's part of it, and of the finish."""

from dataclasses import replace

import numpy as np

from cmmc_xl.analyses import MODELS
from cmmc_xl.analyses.core.dates import date_measure
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.prices import has_inflation, prices_of_table
from cmmc_xl.analyses.core.money.schema import BASE_YEAR, NEED_DATE
from cmmc_xl.analyses.core.money.stated import THEN_YEAR
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.analyses.models.earned.model import read_contract
from cmmc_xl.analyses.models.earned.schema import HISTORY
from cmmc_xl.cells.formats import epoch
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.arrays import Floats, arranged_like, ratio
from cmmc_xl.engine.ranges.matrices import normal_correlation
from cmmc_xl.engine.sampling import generator, midpoints
from cmmc_xl.engine.years.earned_value import CORRELATION
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue
from cmmc_xl.inputs.units import has_prices, without_prices

COST, FINISH = "Earned value", "Earned value finish"
"""The names by which From takes them."""
_BETWEEN_ELEMENTS = 0.5
"""The rank correlation of an element's own forecast with the program's."""


def money(inputs: Inputs) -> Measure:
    """Actual costs are in the money of the day, unless the history names other prices."""
    unit = read_contract(inputs).unit
    if (stated := prices_of_table(inputs.table(HISTORY))) not in ("", THEN_YEAR):
        return Measure.of(without_prices(unit), stated)
    is_priced = inputs.setting(BASE_YEAR) is not None and has_inflation(inputs) and has_prices(unit)
    return Measure(unit, then_year=is_priced)


def dates(inputs: Inputs) -> Measure:
    return date_measure(inputs, HISTORY)


def serials(inputs: Inputs, days: Floats) -> Floats:
    """Days as the workbook counts them."""
    return days - epoch(dates(inputs).from_1904).toordinal()


@once
def _scores(inputs: Inputs, name: str, correlation: float = 0) -> Floats:
    """Normal scores that have this rank correlation with the cost's."""
    own = generator(inputs.setting(SEED), "earned value", name).standard_normal(
        inputs.setting(TRIALS)
    )
    shared = float(normal_correlation(correlation))
    scores: Floats = np.sqrt(1 - shared**2) * own + (shared and shared * _scores(inputs, ""))
    return scores


def _funded(inputs: Inputs) -> float | None:
    """The setting, unless a total that adds estimates up has it."""
    given = inputs.setting(FUNDED)
    if given is None or any(model.is_total and model.applies(inputs) for model in MODELS):
        return None
    spent_as = money(inputs)
    if not spent_as.price_year:
        spent_as = replace(spent_as, then_year=has_prices(spent_as.unit))
    try:
        return float(given.value * Measure.of(given.unit, given.prices).conversion_to(spent_as))
    except BadValue as bad:
        raise refusal(inputs.where(FUNDED), bad.cause, "Give it as actual costs are.") from None


@once
def cost_of(inputs: Inputs) -> Estimate:
    progress = read_contract(inputs).whole.progress
    ordered, funded = progress.costs(midpoints(inputs.setting(TRIALS))), _funded(inputs)
    return Estimate(
        COST,
        arranged_like(ordered, _scores(inputs, "")),
        float(progress.costs(0.5)),
        money(inputs),
        spent=progress.spent,
        limit=progress.budget if funded is None else funded,
        limit_name="BAC" if funded is None else "funded amount",
        opening="the cost at completion is",
        caption="Cost at completion",
        method="Its actual cost, and the work left at a calibrated factor",
    )


@once
def finish_of(inputs: Inputs) -> Estimate | None:
    """None where the plan does not say when the work was to end."""
    progress = read_contract(inputs).whole.progress
    ordered = serials(inputs, progress.finishes(midpoints(inputs.setting(TRIALS))))
    if np.isnan(ordered).any():
        return None
    need = inputs.setting(NEED_DATE)
    wanted = float(serials(inputs, np.array(need.toordinal() if need else progress.planned_finish)))
    return Estimate(
        FINISH,
        arranged_like(ordered, _scores(inputs, "the finish", CORRELATION)),
        float(serials(inputs, progress.finishes(0.5))),
        dates(inputs),
        limit=None if np.isnan(wanted) else float(np.ceil(wanted)),
        limit_name="need date" if need else "planned finish",
        opening="the work finishes",
        method="The plan's time for the work left, at a calibrated factor",
    )


@once
def elements_of(inputs: Inputs) -> dict[str, Estimate]:
    """By key. They share out the program's cost to go, in proportion to their own forecasts."""
    contract, whole = read_contract(inputs), cost_of(inputs)
    strata = midpoints(inputs.setting(TRIALS))
    own, medians = {}, {}
    for name, element in contract.elements.items():
        progress = element.progress
        scores = _scores(inputs, f"element {name}", _BETWEEN_ELEMENTS)
        own[name] = arranged_like(progress.costs(strata) - progress.spent, scores)
        medians[name] = float(progress.costs(0.5)) - progress.spent
    spent = contract.whole.progress.spent
    scale = np.nan_to_num(ratio(whole.sample - spent, sum(own.values(), np.zeros(len(strata)))))
    at_point = float(np.nan_to_num(ratio(whole.point - spent, sum(medians.values()))))
    found = {}
    for name, element in contract.elements.items():
        found[name] = replace(
            whole,
            name=element.name,
            sample=element.progress.spent + scale * own[name],
            point=element.progress.spent + at_point * medians[name],
            spent=element.progress.spent,
            limit=element.progress.budget,
            limit_name="BAC",
            opening=f"the cost at completion of {element.name} is",
            method="Its actual cost, and its part of the program's cost to go",
            is_joint=True,
        )
    return found

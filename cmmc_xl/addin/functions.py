"""The worksheet functions. Each gives one number, or a table that a refresh would make.

To add one, write it under `@_function`, with its name in Excel and its arguments. Its docstring
is its help, in the function wizard and in the reference.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import lru_cache
from typing import Any, TypeVar

import numpy as np

from cmmc_xl.addin.arguments import Argument
from cmmc_xl.addin.calling import WorksheetFunction, help_of
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.experts.schema import ELICITATION
from cmmc_xl.analyses.core.money.schema import INDICES
from cmmc_xl.analyses.models.cer import results as cers
from cmmc_xl.analyses.models.cer import schema as cer
from cmmc_xl.analyses.models.cmmc import evaluation, results, schema
from cmmc_xl.analyses.models.cmmc.model import find_project, read_model
from cmmc_xl.analyses.program.funding import calculators
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.cmmc import METHODS
from cmmc_xl.inputs.declare import NUMBER, PERCENTILE, RAW, TEXT, Column, Kind, TableSpec, choice
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.typed import key, quote, suggestion
from cmmc_xl.pages.page import Field, Table

Compute = TypeVar("Compute", bound=Callable[..., Table | float])

MOST_TRIAL_CELLS = 2_000_000

FUNCTIONS: list[WorksheetFunction] = []


def _function(name: str, *arguments: Argument) -> Callable[[Compute], Compute]:
    def register(compute: Compute) -> Compute:
        FUNCTIONS.append(WorksheetFunction(name, help_of(compute), arguments, compute))
        return compute

    return register


def _table(name: str, spec: TableSpec, why: str = "") -> Argument:
    text = f"The {spec.name} table with its header row, such as {spec.excel_name}[#All]. {why}"
    return Argument(name, text.strip(), spec, optional=bool(why))


def _value(name: str, kind: Kind, text: str, optional: bool = False) -> Argument:
    return Argument(name, text, Column(name, kind, text, required=not optional), optional)


def _values(*columns: Column) -> list[Argument]:
    """Arguments that are read as the analyses' own columns are."""
    return [Argument(c.header, c.help, c, optional=not c.required) for c in columns]


_HISTORY = (
    _table("factors", schema.FACTORS),
    _table("elicitation", ELICITATION),
    _table("history", schema.PAST),
)
_MODEL = (*_HISTORY, _table("projects", schema.NEW))
_SETTINGS = _table("settings", SETTINGS, "Give it to get the same numbers as Refresh.")
_PROJECT = _value("project", TEXT, "The name of one of the new projects.")
_QUANTITY = _value(
    "quantity",
    TEXT,
    "In a defect model: Defect content, Effectiveness, Found or Remaining. "
    "Without it a table has all of them, and a single number is of Remaining.",
    optional=True,
)
_METHOD = (
    "calibrated, bootstrap or classic; for a forecast, backtest or hit rates, also all. "
    "Without it, the Method setting."
)
_ONE = _SETTINGS, _value("method", choice(*METHODS), _METHOD, optional=True), _QUANTITY
_ANY = _SETTINGS, _value("method", choice(*METHODS, "all"), _METHOD, optional=True), _QUANTITY
_CER_OPTIONS = _SETTINGS, _table("drivers", cer.DRIVERS, "It holds priors and plausible ranges.")
_CER = _table("data", cer.DATA), _table("inputs", cer.INPUTS), *_CER_OPTIONS


def _methods(inputs: Inputs, method: str | None) -> tuple[str, ...]:
    return METHODS if method == "all" else (method or read_model(inputs).method,)


def _quantity(inputs: Inputs, name: str | None) -> int:
    known = read_model(inputs).estimator.quantities
    if (found := {key(q): i for i, q in enumerate(known)}.get(key(name or known[-1]))) is None:
        cause = f"{quote(name)} is not a quantity of this model."
        raise refusal("Argument quantity", cause, f"Use one of: {', '.join(known)}.")
    return found


def _only(table: Table, inputs: Inputs, quantity: str | None) -> Table:
    if quantity is None:
        return table
    name = read_model(inputs).estimator.quantities[_quantity(inputs, quantity)]
    column = table.headers.index(results.QUANTITY.header)
    return replace(table, rows=[row for row in table.rows if row[column] == name])


@lru_cache(maxsize=32)
def _estimates(inputs: Inputs, project: str, method: str | None) -> list[Estimate]:
    """One for each quantity."""
    model = read_model(inputs)
    if (row := find_project(model.projects, project)) is None:
        remedy = f"{suggestion(project, model.projects.names)}Use a name from that table."
        raise refusal("Argument project", f"{quote(project)} is not a new project.", remedy)
    return results.quantities_of(model, row, method or model.method)


@_function("CmmcForecast", *_MODEL, *_ANY)
@once
def forecast(inputs: Inputs, method: str | None, quantity: str | None) -> Table:
    """The mean, CV and percentiles of each new project."""
    inputs.table(schema.NEW)
    return _only(results.percentiles_table(inputs, _methods(inputs, method)), inputs, quantity)


@_function(
    "CmmcPercentile",
    *_MODEL,
    _PROJECT,
    _value("percentile", PERCENTILE, 'Such as 80%, 80 or "P80".'),
    *_ONE,
)
def one_percentile(
    inputs: Inputs, project: str, percentile: float, method: str | None, quantity: str | None
) -> float:
    """One percentile of a new project: the amount that it stays within, with that chance."""
    return _estimates(inputs, project, method)[_quantity(inputs, quantity)].percentile(percentile)


@_function(
    "CmmcProbability",
    *_MODEL,
    _PROJECT,
    _value("budget", NUMBER, "An amount, in the unit of the actuals."),
    *_ONE,
)
def probability(
    inputs: Inputs, project: str, budget: float, method: str | None, quantity: str | None
) -> float:
    """The chance that a new project stays within a budget."""
    return _estimates(inputs, project, method)[_quantity(inputs, quantity)].chance(budget)


@_function("CmmcOverhead", *_MODEL, _SETTINGS)
@once
def overhead(inputs: Inputs) -> Table:
    """What the factors add to each new project, by the experts' answers alone."""
    inputs.table(schema.NEW)
    return results.overhead_table(inputs)


@_function("CmmcBases", *_HISTORY, _SETTINGS)
@once
def bases(inputs: Inputs) -> Table:
    """Each past project's base value: its actual per unit of size, with its overhead taken out."""
    return results.bases_table(inputs)


@_function("CmmcBootstrapMedian", *_HISTORY, _SETTINGS)
@once
def bootstrap_median(inputs: Inputs) -> Table:
    """The bootstrap distribution of the median base value: each value that it can take, and
    its probability."""
    return results.bootstrap_median_table(inputs)


@_function("CmmcBacktest", *_HISTORY, *_ANY)
@once
def backtest(inputs: Inputs, method: str | None, quantity: str | None) -> Table:
    """Each past project's actual, beside its forecast from the other past projects."""
    return _only(evaluation.backtest_table(inputs, _methods(inputs, method)), inputs, quantity)


@_function("CmmcHitRates", *_HISTORY, *_ANY)
@once
def hit_rates(inputs: Inputs, method: str | None, quantity: str | None) -> Table:
    """How often the backtest's 50% and 80% ranges held the actuals, with their tests."""
    outcomes = evaluation.backtest(inputs, _methods(inputs, method))
    return _only(evaluation.hit_rates_table(outcomes), inputs, quantity)


@_function("CmmcTrials", *_MODEL, *_ONE)
def trials(inputs: Inputs, method: str | None, quantity: str | None) -> Table:
    """The trials, to feed another model: a column per new project. Each row is one possible
    outcome of them all, so it can be added up."""
    model, index = read_model(inputs), _quantity(inputs, quantity)
    where = inputs.table(schema.NEW).where_header()
    if len(model.projects) * model.estimator.model.streams.trials > MOST_TRIAL_CELLS:
        cause = f"These projects' trials would fill more than {MOST_TRIAL_CELLS:,} cells."
        raise refusal(where, cause, "Give fewer projects, or use Export trials.")
    joint = model.estimator.joint_trials(model.projects, method or model.method)
    rows = np.transpose([project[index] for project in joint]).tolist()
    return Table("Trials", [Field(name) for name in model.projects.names], rows)


@_function("CmmcCer", *_CER)
@once
def cer_estimates(inputs: Inputs) -> Table:
    """Each program's estimate and range by analogy, average and CER, with one recommended."""
    return cers.cers_table(inputs)


@_function("CmmcCerFits", *_CER)
@once
def cer_fits(inputs: Inputs) -> Table:
    """Each method's equation and fit, and its error and hit rate on programs left out."""
    return cers.fits_table(inputs)


@_function("CmmcCerCoefficients", *_CER)
@once
def cer_coefficients(inputs: Inputs) -> Table:
    """Each CER's coefficients, with their standard errors and t."""
    return cers.coefficients_table(inputs)


@_function(
    "CmmcConvertPrices",
    *_values(calculators.AMOUNT, calculators.FROM_YEAR, calculators.TO_YEAR),
    _table("indices", INDICES, "Or give inflation."),
    *_values(calculators.APPROPRIATION, calculators.INFLATION),
)
def convert_prices(inputs: Inputs, **given: Any) -> float:
    """An amount in another year's constant prices, or in its then-year money."""
    return calculators.convert_prices(inputs, **given)


@_function(
    "CmmcPhase",
    *_values(calculators.AMOUNT, calculators.START_YEAR, calculators.YEARS),
    *_values(calculators.PROFILE, calculators.YEAR),
)
def phase(inputs: Inputs, year: int | None, **given: Any) -> Table | float:
    """An amount spread over fiscal years by a profile, with no inflation."""
    by_year = calculators.phase(**given)
    if year is not None:
        return by_year.get(year, 0.0)
    return Table("Phased", [Field(f"FY{each}") for each in by_year], [[*by_year.values()]])


@_function(
    "CmmcLotCost",
    *_values(calculators.FIRST_UNIT, calculators.SLOPE),
    *_values(replace(calculators.QUANTITY, header="units")),  # A quantity is another argument.
    *_values(calculators.PRIOR_UNITS, calculators.THEORY),
)
def lot_cost(inputs: Inputs, units: int, **given: Any) -> float:
    """The cost of one lot on a learning curve."""
    return calculators.lot_cost(quantity=units, **given)


FUNCTIONS.append(
    WorksheetFunction(
        "CmmcExplain",
        "Why the CMMC function in a cell gives an error, and what to do. Empty if it gives none.",
        [_value("cell", RAW, "The cell that shows the error.")],
        vba="Explanation(cell)",
    )
)

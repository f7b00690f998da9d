"""The simulation's result tables, which the sheets and the Python API share."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate, Part
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.prices import check_budget_prices
from cmmc_xl.analyses.core.money.stated import prices_in, prices_in_title
from cmmc_xl.analyses.core.settings import (
    CONFIDENCE,
    PERCENTILE_HEADER,
    PERCENTILES,
    percentile_field,
)
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.program.marks.marked import Output
from cmmc_xl.analyses.program.marks.schema import BUDGET, OUTPUTS
from cmmc_xl.analyses.program.rollup.systemic import plain_rerun, plain_trials
from cmmc_xl.analyses.program.simulation.drivers import INTERACTIONS, tried_on, years_and_rest
from cmmc_xl.analyses.program.simulation.outcomes import (
    Outcome,
    measure_like,
    outcome,
    systemic_risk_in,
)
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.shown import HOW_DRAWN, how_drawn
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.units import conversion, has_prices
from cmmc_xl.pages.page import Field, Table

DATE, PERCENT = "date", "percent"
"""In a Unit column, these say how to show the row's figures."""


def unit_of(measure: Measure) -> str:
    return measure.unit if measure.kind == "amount" else DATE if measure.is_date else PERCENT


def outcome_of(inputs: Inputs, name: str) -> Estimate:
    """The output with this key."""
    output, found = read_simulation(inputs).outputs[name], outcome(inputs, name)
    estimate = Estimate(
        output.name,
        found.trials,
        found.point,
        found.measure,
        limit=_budget(inputs, output, found),
        limit_name="deadline" if output.is_date else "budget",
        method=f"The formulas behind {output.area}",
    )
    if found.code == TOTAL:
        again = plain_rerun(inputs, growing_rows(inputs), partial(outcome_of, name=name))
        estimate = replace(estimate, plain_rerun=again)
    if systemic_risk_in(inputs, name):
        plain = replace(estimate, sample=found.factor * plain_trials(inputs), plain_rerun=None)
        return replace(estimate, plain=plain)
    return estimate


def _budget(inputs: Inputs, output: Output, found: Outcome) -> float | None:
    """In the output's unit. Raises `InputError` if its header names other prices."""
    if output.budget is None or found.measure.kind != "amount":
        return output.budget
    records = inputs.table(OUTPUTS)
    stated, unit = records.stated_unit(BUDGET), found.measure.unit
    # Only a figure that does not come from the roll-up stays in the prices of its own cells.
    own = "" if found.code else prices_in(unit) or prices_in_title(output.name)
    if has_prices(unit) and prices_in(stated) != own:
        check_budget_prices(inputs, records, BUDGET)
        inputs.problems.raise_any()
    return output.budget * (conversion(stated, unit) or 1.0)


def outcomes(inputs: Inputs) -> Iterator[Estimate]:
    return (outcome_of(inputs, name) for name in read_simulation(inputs).outputs)


@once
def outcomes_table(inputs: Inputs) -> Table:
    wanted = inputs.setting(PERCENTILES)
    rows = []
    for name, output in read_simulation(inputs).outputs.items():
        estimate = outcome_of(inputs, name)
        within = None if estimate.limit is None else estimate.chance(estimate.limit)
        figures = [estimate.point, estimate.mean, estimate.cv, estimate.limit, within]
        names = [output.name, str(output.area), unit_of(estimate.measure) or None]
        rows.append([*names, *figures, *estimate.percentiles(wanted).tolist()])
    point = "With each input at its most likely value or its model's median, and no risks."
    fields = [
        Field("Name", "wrap", 26),
        Field("Cell", "wrap", 18),
        Field("Unit", "text", 8),
        Field("Point estimate", width=12, help=point),
        Field("Mean", width=12),
        Field(
            "CV", "percent", 6, "The standard deviation over the mean: n/a for a date or a zero."
        ),
        Field("Budget", width=12),
        Field("Chance", "chance", 9, "The chance of staying within Budget."),
        *map(percentile_field, wanted),
    ]
    return Table.by_rows("Outcomes", fields, rows, varying=PERCENTILE_HEADER)


def drivers_table(inputs: Inputs) -> Table:
    """The focus output's drivers, with the largest share of its variance first."""
    focus = read_simulation(inputs).focus
    found, estimate = tried_on(inputs, focus), outcome_of(inputs, focus)
    shares = estimate.driver_shares([each.driver for each in found]).tolist()
    rows: list[Sequence[Value]] = []
    for share, each in sorted(zip(shares, found, strict=True), key=lambda x: -round(abs(x[0]), 9)):
        words, driver = measure_like(inputs, each.like).words, each.driver
        ends = [words(end) if np.isfinite(end) else None for end in each.ends]
        rows.append(
            [
                driver.name,
                str(each.cell) if each.cell else None,
                share,
                *ends,
                driver.low,
                driver.high,
                *how_drawn(inputs, each.key),
            ]
        )
    rows.append([INTERACTIONS, None, 1 - math.fsum(shares) if estimate.sd else 0.0, *[None] * 6])
    alone = "The output's change from its point estimate, with the other inputs held at theirs."
    fields = [
        Field("Input", "wrap"),
        Field("Cell", "wrap"),
        Field("Share of variance", "percent1", help="It includes what it shares by correlation."),
        Field("Low", "general", help="Its P10."),
        Field("High", "general", help="Its P90 or, for a rarer risk, its highest value."),
        Field("Change at low", help=alone),
        Field("Change at high", help=alone),
        *HOW_DRAWN,
    ]
    return Table.by_rows("OutcomeDrivers", fields, rows)


def rows_of_years(inputs: Inputs) -> list[str]:
    """The keys of the outputs that are the sum of a row of cells."""
    return [name for name, output in read_simulation(inputs).outputs.items() if output.years]


def years_table(inputs: Inputs) -> Table:
    """Each row of years, with the allocation of its total's percentile."""
    confidence = inputs.setting(CONFIDENCE)
    rows: list[Sequence[Value]] = []
    for name in rows_of_years(inputs):
        total = outcome_of(inputs, name)
        years = [*years_and_rest(inputs, name), Part(name, "Total", total.point, total.trials)]
        for year, share in Summary(total, confidence).allocated(years):
            alone = Estimate(year.label, year.trials)
            figures = [year.point, share, share - year.point, alone.mean]
            rows.append([total.name, year.label, *figures, *alone.percentiles([0.1, 0.5, 0.9])])
    fields = [
        Field("Output", "wrap", 34),
        Field("Year", "text", 14),
        Field("Point estimate", width=14),
        Field("Allocated", width=14, help="Its part of the total's percentile at Confidence."),
        Field("Reserve", width=14, help="Allocated, less the point estimate."),
        *(Field(header, width=14) for header in ("Mean", "P10", "P50", "P90")),
    ]
    return Table.by_rows("OutcomeYears", fields, rows)

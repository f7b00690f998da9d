"""The pages of Funding: the budget by appropriation and year, and the same with years across."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.money import prices, schema
from cmmc_xl.analyses.core.money.stated import is_escalation
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.program.funding import results
from cmmc_xl.analyses.program.funding.line import read_line
from cmmc_xl.analyses.program.funding.results import funded_years
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.rollup.years.budget import budget_grids, budget_of
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year, read_funding
from cmmc_xl.analyses.program.rollup.years.phasing import phasing_of
from cmmc_xl.analyses.program.schema import FUNDING_LINE
from cmmc_xl.analyses.program.wbs.followers import costs_followed
from cmmc_xl.analyses.program.wbs.plans import is_in_each_years_money
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.spent import spent_by_tasks
from cmmc_xl.cells.addresses import column_letters
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.units import has_prices
from cmmc_xl.pages.page import Axis, Block, Cells, Chart, Field, Page, Rule, Series, Table, text

_COLOURS = ("main", "second", "teal", "purple", "gold", "third")
"""One for each appropriation in the stack. The last serves for all the smaller ones, if need be."""


def cautions(inputs: Inputs) -> list[str]:
    found, wbs, phasing = [], read_wbs(inputs), phasing_of(inputs)
    if inputs.setting(schema.BASE_YEAR) and has_prices(wbs.unit) and not has_then_year(inputs):
        found.append(
            "There is no then-year budget, because neither Indices nor Inflation is given."
        )
    own = (code for code in wbs.rows if is_escalation(wbs.entries[code].name or wbs.shown(code)))
    twice = [wbs.label(code) for code in own if not _is_then_year(inputs, code)]
    if twice and has_then_year(inputs):
        found.append(
            f"The row {listing(twice, 3)} is inflated with the others. If it is inflation itself, "
            "leave it out, or give every row a Price year of TY."
        )
    if inferred := [wbs.label(code) for code in spent_by_tasks(inputs)]:
        found.append(
            f"What {listing(inferred, 3)} spent in closed years is inferred from the schedule, and "
            "moves with it. Give the actual amount under Spent."
        )
    if phasing.overdue:
        risks = listing([wbs.label(code) for code in phasing.overdue], most=3)
        found.append(
            f"Some risks are still open though all their years are closed, and now fall in "
            f"FY{phasing.years[~phasing.is_closed][0]}: {risks}. For one that has passed, set "
            "Include to no."
        )
    return found


def _is_then_year(inputs: Inputs, code: str) -> bool:
    """A percentage has the prices of its base."""
    wbs = read_wbs(inputs)
    rows = costs_followed(inputs, code) if code in wbs.bases else [code]
    return all(is_in_each_years_money(inputs, each) for each in rows)


def pages(inputs: Inputs) -> list[Page]:
    return [_summary(inputs), _grid(inputs)]


def _summary(inputs: Inputs) -> Page:
    rules = [Rule('=$B41="Total"', "chosen")]
    table = replace(results.funding_table(inputs), at="A40", rules=rules)
    level = percentile_header(inputs.setting(CONFIDENCE))
    note = (
        f"Allocated is each year's part of the total's {level}, and not that year's own {level}. "
        "Allocated amounts add up, and percentiles do not."
    )
    if has_then_year(inputs):
        note += f" Then-year is the same for the then-year {level}."
    if unit := prices.priced_unit(inputs, read_wbs(inputs).unit):
        note = f"In {unit}, unless headed then-year. {note}"
    key = [f"■ {name}" if name else None for name, _ in _layers(inputs)]
    blocks: list[Block] = [
        Cells("key", [key], "C23", [[f"key {colour}" for colour in _COLOURS]]),
        text("A39", "By appropriation and year", "heading"),
        table,
    ]
    widths = [20, *[14] * (len(table.fields) - 1)]
    charts = [stacked_years(inputs), *_with_reserves(inputs)]
    return Page("Funding", "Budget by fiscal year", note, widths, blocks, charts)


def _layers(inputs: Inputs) -> list[tuple[str, Floats]]:
    """A name and a budget by year for each of `_COLOURS`. A spare one has neither."""
    grid = budget_grids(inputs).allocated[:, funded_years(inputs)[0]]
    layers = [(plots.short(n, 20), grid[at]) for at, n in results.funded_appropriations(inputs)]
    if len(layers) > len(_COLOURS):
        layers.sort(key=lambda layer: -layer[1].sum())
        rest = [amounts for _, amounts in layers[len(_COLOURS) - 1 :]]
        layers[len(_COLOURS) - 1 :] = [(f"{len(rest)} others", np.sum(rest, axis=0))]
    return layers + [("", np.full(grid.shape[1], np.nan))] * (len(_COLOURS) - len(layers))


def _funded(inputs: Inputs) -> Floats:
    """The funding line in the chart's years, where there is one in the chart's money."""
    years = phasing_of(inputs).years[funded_years(inputs)[0]].tolist()
    line = read_line(inputs) if inputs.has(FUNDING_LINE) else None
    if line is None or not line.measure.has_prices_of(budget_of(inputs).measure):
        return np.full(len(years), np.nan)
    totals = [sum(own.get(year, 0.0) for own in line.amounts.values()) for year in years]
    return np.where(np.isin(years, line.years), totals, np.nan)


def stacked_years(inputs: Inputs) -> Chart:
    """Its key is in the cells under it, as a legend would show the spare series too."""
    years = funded_years(inputs)[1]
    columns: dict[Field, Sequence[Value]] = {Field("Year", "text"): years}
    for number, (name, amounts) in enumerate(_layers(inputs), 1):
        columns[Field(f"Appropriation {number}", "text", 16)] = [name or None] * len(years)
        columns[Field(f"Budget {number}")] = plots.gaps(amounts)
    columns[Field("Funding line")] = plots.gaps(_funded(inputs))
    table = Table.of("FundingStack", columns)
    series = [
        replace(
            Series(table, "Year", f"Budget {number}", "fill", colour, ""),
            caption=f"Appropriation {number}",
            caption_at=None,
        )
        for number, colour in enumerate(_COLOURS, 1)
    ]
    series.append(Series(table, "Year", "Funding line", "overlay", "ink", ""))
    axis = Axis(plots.measure("Budget", budget_of(inputs).measure.label))
    title = "The budget by appropriation and fiscal year"
    if not np.isnan(_funded(inputs)).all():
        title += " (bars), against the funding line"
    return Chart(title, "column", "A6:M22", series, y=axis, stacked=True)


def _with_reserves(inputs: Inputs) -> list[Chart]:
    funding, (places, labels) = budget_grids(inputs), funded_years(inputs)
    grids = [funding.point, funding.reserve]
    named = dict(results.funded_appropriations(inputs))
    by_year = _stack("FundingYears", "Year", labels, [g.sum(axis=0)[places] for g in grids])
    by_appropriation = _stack(
        "FundingAppropriations",
        "Appropriation",
        [*map(plots.short, named.values())],
        [grid.sum(axis=1)[list(named)] for grid in grids],
    )
    axis = Axis(budget_of(inputs).measure.label)
    return [
        Chart("Reserve by fiscal year", "column", "A25:I37", by_year, y=axis, stacked=True),
        Chart("By appropriation", "column", "J25:M37", by_appropriation, y=axis, stacked=True),
    ]


def _stack(name: str, header: str, labels: list[str], amounts: list[Floats]) -> list[Series]:
    colours = {"Point estimate": "light", "Reserve": "good"}
    columns = dict(zip(map(Field, colours), amounts, strict=True))
    table = Table.of(name, {Field(header, "text", 16): labels, **columns})
    return [Series(table, header, part, "fill", colour) for part, colour in colours.items()]


def _grid(inputs: Inputs) -> Page:
    # The rule reaches as far as the table can grow.
    widest = f"A:{column_letters(3 + schema.MAX_YEARS)}"
    rules = [Rule(f'=AND($B7="{results.ALL}",A$6<>"")', "chosen", widest)]
    table, unit = replace(results.grid_table(inputs), at="A6", rules=rules), read_wbs(inputs).unit
    base = inputs.setting(schema.BASE_YEAR)
    note = (
        f"{f'In {unit}. ' if unit else ''}The budget is at "
        f"{percentile_header(inputs.setting(CONFIDENCE))}, and is the point estimate plus the "
        f"reserve{', which includes systemic risk' if systemic_risk(inputs) else ''}. "
        f"{f'Base-year lines are in FY{base} prices.' if base and has_prices(unit) else ''}"
    )
    page = Page("Funding by year", "Funding by year", note.strip(), table.widths, [table])
    return replace(page, joins="Funding", spare_columns=schema.MAX_YEARS)


REPORT = Report(read_funding, pages, cautions=cautions)

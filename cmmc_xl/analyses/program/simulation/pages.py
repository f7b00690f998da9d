"""The simulation's pages: every output, the focus output and its drivers, and rows of years."""

from dataclasses import replace

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.simulation import findings, results
from cmmc_xl.analyses.program.simulation.drivers import years_of
from cmmc_xl.analyses.program.simulation.outcomes import outcome
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import simulated
from cmmc_xl.analyses.program.uncertain.watching import watch_formulas
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Block, Chart, Field, Page, Rule, Series, Table, text

_FIGURE_COLUMNS = ("D:E", "G:G", "I:DC")
"""Those of Outcomes that are in the row's own unit."""


def read(inputs: Inputs) -> None:
    simulated(inputs)  # Only the trials can tell whether some of them end in errors.
    for name in read_simulation(inputs).outputs:
        outcome(inputs, name)
    watch_formulas(inputs)


def pages(inputs: Inputs) -> list[Page]:
    found = [_outcomes(inputs), _spread(inputs), _drivers(inputs)]
    return [*found, _years(inputs)] if results.rows_of_years(inputs) else found


def _spread(inputs: Inputs) -> Page:
    focus = findings.focus_summary(inputs).estimate
    how = [findings.bounds_finding(inputs), findings.point_finding(inputs)]
    blocks: list[Block] = [
        text("G6:H13", findings.budgets_finding(inputs) or None, "paragraph", "findings"),
        text("G14:H26", " ".join(filter(None, how)) or None, "note", "method"),
    ]
    chart = plots.histogram(focus, "A6:F26", "OutcomeHistogram")
    note = findings.check_finding(inputs)
    return Page("Simulation", "Simulation", note, [*[18] * 6, 24, 24], blocks, [chart])


def _drivers(inputs: Inputs) -> Page:
    title = f"What drives {findings.focus_summary(inputs).estimate.name}"
    note = (
        "Each input is moved from its P10 to its P90, with the others at their point values. "
        "The shares of the variance come from the trials, and include correlation."
    )
    table = replace(results.drivers_table(inputs), at="A6")
    widths = [40, 24, 16, 14, 14, 15, 15, 13, 26]
    return Page("Outcome drivers", title, note, widths, [table], joins="Simulation")


def _outcomes(inputs: Inputs) -> Page:
    formats = {results.DATE: "date", results.PERCENT: "percent1"}
    rules = [
        Rule(f'=$C7="{unit}"', style, columns)
        for unit, style in formats.items()
        for columns in _FIGURE_COLUMNS
    ]
    # Outputs differ in size as well as in unit, and a rate must not be rounded as a total is.
    rules += [Rule("=ABS($E7)<10", "ratio", columns) for columns in _FIGURE_COLUMNS]
    table = replace(results.outcomes_table(inputs), at="A6", rules=rules)
    note = "Percentiles of different rows do not add up."
    if inputs.has(WBS) and systemic_risk(inputs):
        note += " Only the total has systemic risk."
    return Page("Outcomes", "Outcomes", note, table.widths, [table], frozen=True)


def _years(inputs: Inputs) -> Page:
    totals, focus = results.rows_of_years(inputs), read_simulation(inputs).focus
    table = replace(results.years_table(inputs), at="A23", rules=[Rule('=$B24="Total"', "chosen")])
    note = (
        "Percentiles do not add up, but Allocated does: it is what each year costs, on average, in "
        f"the trials where the total comes to its {percentile_header(inputs.setting(CONFIDENCE))}."
    )
    chart = _band(inputs, focus if focus in totals else totals[0], "A6:I21")
    return Page(
        "Outcome years",
        "Outcomes by year",
        note,
        table.widths,
        [table],
        [chart],
        joins="Simulation",
    )


def _band(inputs: Inputs, name: str, at: str) -> Chart:
    """The band from each year's P10 to its P90, around its P50."""
    rows = []
    for year in years_of(inputs, name):
        spread = Estimate(year.label, year.trials).percentiles([0.9, 0.5, 0.1])
        rows.append([year.label, *spread, year.point])
    fields = [Field("Year", "text"), *map(Field, ("P90", "P50", "P10", "Point estimate"))]
    table = Table.by_rows("OutcomeBand", fields, rows)
    series = [
        Series(table, "Year", "P90", "line", "light"),
        Series(table, "Year", "P50", "line", "main"),
        Series(table, "Year", "P10", "line", "light"),
        Series(table, "Year", "Point estimate", "dash", "second"),
    ]
    output = read_simulation(inputs).outputs[name]
    axis = Axis(plots.measure(output.name, outcome(inputs, name).measure.unit))
    return Chart(f"{output.name}: from P10 to P90", "line", at, series, Axis(), axis)


REPORT = Report(read, pages, findings.headline, findings.cautions)

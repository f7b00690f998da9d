"""The slides that any estimate has."""

import math
from collections.abc import Sequence

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH
from cmmc_xl.analyses.core.phrases import chance, percent, with_unit
from cmmc_xl.analyses.core.settings import percentile_header
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.core.summary import Summary, Tile, summary_of
from cmmc_xl.analyses.reports.brief.content import (
    SidePanel,
    drivers_panel,
    elements_panel,
    other_estimates_panel,
)
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import quote
from cmmc_xl.pages.page import Axis
from cmmc_xl.pages.slide import Slide

_POINTS = (0.1, 0.25, 0.5, 0.75, 0.8, 0.9)


def panel_table(panel: SidePanel, *headers: str) -> list[Sequence[str]]:
    return [headers, *((plots.short(line.label, 60), line.figure) for line in panel.lines)]


def s_curve(summary: Summary) -> Slide:
    estimate = summary.estimate
    if estimate.is_certain:
        title = "Nothing in it is uncertain, so it has no range"
    elif summary.words(estimate.point) == summary.words(estimate.median):
        title = range_in_words(summary)  # The point estimate's chance is a half by construction.
    else:
        within = chance(estimate.chance(estimate.point))
        point = summary.words(estimate.point)
        title = f"The chance of staying within the point estimate of {point} is {within}"
    rows = [(tile.label, _in_words(summary, tile)) for tile in summary.tiles]
    if estimate.measure.kind != "amount":
        rows[0] = summary.level, rows[0][1]
    table = [("Figure", "Value"), *(row for row in rows if row[1])]
    chart = plots.s_curve(summary, "", "Curve", "Mark")
    return Slide(title, summary.against_limit.strip(), [chart], table)


def _in_words(summary: Summary, tile: Tile) -> str:
    if not isinstance(tile.value, int | float):
        return str(tile.value)
    if math.isnan(tile.value):
        return ""
    styles = {"amount": summary.words, "chance": chance, "percent": percent}
    return styles[tile.style](tile.value)


def spread(summary: Summary) -> Slide:
    figures = [summary.words(each) for each in summary.estimate.percentiles(_POINTS).tolist()]
    table = [("Percentile", "Value"), *zip(map(percentile_header, _POINTS), figures, strict=True)]
    chart = plots.histogram(summary.estimate, "", "Spread")
    if summary.estimate.is_certain:
        return Slide(range_in_words(summary), "", [chart], table)
    low, high = map(summary.words, summary.estimate.percentiles([0.25, 0.75]).tolist())
    return Slide(f"Half of the outcomes lie between {low} and {high}", "", [chart], table)


def range_in_words(summary: Summary) -> str:
    low, high = map(summary.words, summary.estimate.percentiles(LOW_AND_HIGH).tolist())
    if summary.estimate.is_certain:
        return f"Every percentile is {low}"
    return f"The 80% range is {low} to {high}"


def breakdown(inputs: Inputs, subject: Subject) -> Slide | None:
    """The estimate's elements, or else the model's other estimates."""
    summary = summary_of(inputs, subject)
    elements = elements_panel(summary)
    if (panel := elements or other_estimates_panel(inputs, subject)) is None:
        return None
    lines = [line for line in panel.lines if line.figure and not line.total]
    top = max((line for line in lines if not line.is_rest), key=lambda line: line.size)
    name, size = plots.short(top.label, 60), with_unit(top.figure, summary.estimate.measure.unit)
    title = f"Of these estimates, {name} has the highest {summary.level}, at {size}"
    if elements:
        title = f"The largest part of the {summary.level} is {quote(name)}, at {size}"
    axis = Axis(summary.estimate.measure.label)
    bars = plots.bars("Parts", panel.heading, "", axis, ((e.label, e.size) for e in lines))
    headers = (
        ("Element", f"Part of the {summary.level}") if elements else ("Estimate", summary.level)
    )
    table = panel_table(panel, *headers)
    return Slide(title, "", [bars], table, has_total=bool(elements))


def drivers(summary: Summary) -> Slide | None:
    if (panel := drivers_panel(summary)) is None or len(summary.drivers) < 2:
        return None
    top = panel.lines[0]
    title = (
        f"The main driver is {quote(plots.short(top.label, 60))}, with {top.figure} of the variance"
    )
    table = panel_table(panel, "Driver", "Share of variance")
    return Slide(title, "", [plots.tornado(summary, "", "Tornado", most=8)], table)

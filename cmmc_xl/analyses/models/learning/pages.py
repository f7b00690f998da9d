"""The pages of learning curves: one item's curve with every lot to come, and the fits."""

import math
from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.money.prices import measure_of, priced_unit
from cmmc_xl.analyses.core.ranges.bounds import how_read
from cmmc_xl.analyses.core.subjects import focus_of
from cmmc_xl.analyses.core.summary import MOST_FINDINGS, findings
from cmmc_xl.analyses.models.learning import MODEL, results, schema
from cmmc_xl.analyses.models.learning.cautions import cautions
from cmmc_xl.analyses.models.learning.forecast import curve_of, fit_of, forecast_of
from cmmc_xl.analyses.models.learning.model import cost_unit, item_names, read_items
from cmmc_xl.cells.problems import refusal
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key, quote, suggestion
from cmmc_xl.pages.page import Axis, Block, Chart, Field, Page, Rule, Series, Table, text


def read(inputs: Inputs) -> None:
    for name in read_items(inputs):
        curve_of(inputs, name)
    focus(inputs)


def focus(inputs: Inputs) -> str:
    """The key of the item to chart."""
    names, wanted = item_names(inputs), inputs.setting(schema.FOCUS)
    if wanted and key(wanted) not in names:
        remedy = f"{suggestion(wanted, names.values())}Leave it blank for the first."
        raise refusal(inputs.where(schema.FOCUS), f"{quote(wanted)} is not in Lots.", remedy)
    subject = focus_of(inputs, MODEL)
    assert subject
    return subject.key


def headline(inputs: Inputs) -> list[str]:
    """An item with no lots to estimate has only its curve to tell."""
    lines = findings(inputs, MODEL)
    measure = measure_of(inputs, cost_unit(inputs))
    for place, (name, item) in enumerate(list(read_items(inputs).items())[:MOST_FINDINGS]):
        if not len(item.to_come):
            fit = fit_of(inputs, name)
            lines[place] = (
                f"{item.name}: the first unit is {measure.words(fit.first_unit)}{measure.in_prices}"
                f", and the slope {fit.slope:.1%}. It has no lots to estimate."
            )
    return lines


def pages(inputs: Inputs) -> list[Page]:
    return [_summary(inputs), _fits(inputs)]


def _summary(inputs: Inputs) -> Page:
    unit = priced_unit(inputs, cost_unit(inputs))
    given = [item.given for item in read_items(inputs).values()]
    typed = how_read(figure for each in given for figure in (each.first_unit, each.slope))
    missed = Rule('=OR($P28="above",$P28="below")', "warning")
    blocks: list[Block] = [
        text("A26", plots.measure("Lots to come", unit), "heading", "lotsHeading"),
        replace(results.lot_costs_table(inputs), at="A27"),
        text("J26", "Backtest: actual lots, each forecast from those before it", "heading"),
        replace(results.backtest_table(inputs), at="J27", rules=[missed]),
    ]
    note = f"{results.evidence(inputs, read_items(inputs))} {typed}".strip()
    widths = [20, *[12] * 7, 2, 18, 7, *[10] * 5]
    charts = _curve_charts(inputs, focus(inputs), unit)
    return Page("Learning", "Learning curve", note, widths, blocks, charts)


def _curve_charts(inputs: Inputs, name: str, unit: str) -> list[Chart]:
    """Average unit costs against lots' midpoints: in money, and on log axes as a straight line.

    A log axis runs between round powers, so money can leave the line all but flat. As shares of
    the first unit, the costs start from its top.
    """
    title, x = plots.short(read_items(inputs)[name].name), "Unit at the lot's midpoint"
    money = Axis(plots.measure("Average unit cost", unit))
    shares = Axis("Share of the first unit's cost", "percent", {"log_base": 2, "max": 2}, log=True)
    in_money = _curve_series(inputs, name, "LearningCurve", 1)
    in_shares = _curve_series(inputs, name, "LearningLogCurve", fit_of(inputs, name).first_unit)
    return [
        Chart(f"{title}: unit cost by lot", "scatter", "A6:H24", in_money, Axis(x), money),
        Chart("On log axes", "scatter", "J6:P24", in_shares, Axis(x, log=True), shares),
    ]


def _curve_series(inputs: Inputs, name: str, table_name: str, divisor: float) -> list[Series]:
    item, fit, forecast = read_items(inputs)[name], fit_of(inputs, name), forecast_of(inputs, name)
    b, divisors = math.log2(fit.slope), item.lots.quantities * divisor
    ranges = np.full((len(item.lots), 3), np.nan)
    ranges[item.to_come] = forecast.ranges
    low, median, high = ranges.T / divisors
    table = Table.of(
        table_name,
        {
            Field("Midpoint"): item.lots.midpoints(b),
            Field("Actual lots"): plots.gaps(item.actuals / divisors),
            Field("Fitted curve"): fit.first_unit * item.lots.multiples(b) / divisors,
            Field("P50"): plots.gaps(median),
            Field("Down to P10"): plots.gaps(median - low),
            Field("Up to P90"): plots.gaps(high - median),
        },
    )
    to_come = Series(table, "Midpoint", "P50", "points", "second", "Lots to come, P10 to P90")
    return [
        Series(table, "Midpoint", "Fitted curve", "dash", "third"),
        Series(table, "Midpoint", "Actual lots", "points"),
        replace(to_come, spread=("Down to P10", "Up to P90")),
    ]


def _fits(inputs: Inputs) -> Page:
    table = replace(results.fits_table(inputs), at="A6")
    unit = priced_unit(inputs, cost_unit(inputs))
    note = (
        f"{f'In {unit}. ' if unit else ''}The percentiles are of all of an item's lots to come. "
        "First unit and Slope are fitted by least squares, unless they were given. The forecast's "
        "own curve follows the latest actual lots more closely, and where those are few or "
        "scattered, its slope leans towards that of public programs."
    )
    return Page(
        "Learning fits",
        "Learning curves of all items",
        note,
        table.widths,
        [table],
        joins="Learning",
    )


REPORT = Report(read, pages, headline, cautions)

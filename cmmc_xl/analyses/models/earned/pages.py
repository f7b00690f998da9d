"""The pages of earned value: the forecast with its charts, and the history behind it."""

from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.models.earned import findings, results
from cmmc_xl.analyses.models.earned.forecast import cost_of, finish_of, money, serials
from cmmc_xl.analyses.models.earned.model import read_contract
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Block, Chart, Field, Page, Rule, Series, Table, text

_FAN = (0.1, 0.5, 0.9)
_RAYS = dict(zip(_FAN, ("Low", "Middle", "High"), strict=True))
_COLOURS = dict(zip(_FAN, ("light", "main", "light"), strict=True))
_DATES = Axis(style="date", options={"num_format": "mmm yy"})


def headline(inputs: Inputs) -> list[str]:
    estimates = filter(None, [cost_of(inputs), finish_of(inputs)])
    said = [Summary(estimate, inputs.setting(CONFIDENCE)).headline for estimate in estimates]
    return [*said, findings.status(inputs)]


def pages(inputs: Inputs) -> list[Page]:
    found = [_forecast(inputs), _history(inputs)]
    return [*found, _elements(inputs)] if read_contract(inputs).elements else found


def _in_unit(inputs: Inputs) -> str:
    label = money(inputs).label
    return f"Amounts are in {label}." if label else ""


def _forecast(inputs: Inputs) -> Page:
    is_date = f'="{results.FINISH}"'
    completion = replace(results.completion_table(inputs), at="A7")
    formulas = replace(results.formulas_table(inputs), at="G7")
    blocks: list[Block] = [
        text("A6", "At completion", "heading"),
        replace(completion, rules=[Rule(f"=$A8{is_date}", "date", "B:E")]),
        text("A11:E15", findings.EVIDENCE, "note", "evidence"),
        text("G6", "The usual figures", "heading"),
        replace(formulas, rules=[Rule(f"=$G8{is_date}", "date", "I:I")]),
    ]
    note = f"{findings.status(inputs)} {_in_unit(inputs)}".strip()
    widths = [14, 15, 15, 15, 15, 3, 11, 32, 15, 12]
    charts = [fan(inputs, "A17:F30"), _indices(inputs, "G17:J30")]
    return Page(
        "Completion", "Forecast from earned value", note, widths, blocks, charts, one_page=True
    )


def fan(inputs: Inputs, at: str) -> Chart:
    progress = read_contract(inputs).whole.progress
    date = Field("Date", "date")
    days = serials(inputs, progress.days)
    so_far = Table.of(
        "CompletionSoFar", {date: days, Field("EV"): progress.earned, Field("AC"): progress.actual}
    )
    plan = Table.of(
        "CompletionPlan", {date: serials(inputs, progress.plan_days), Field("PV"): progress.plan}
    )
    series = [
        Series(plan, "Date", "PV", "dash", "third"),
        Series(so_far, "Date", "EV", "line", "second"),
        Series(so_far, "Date", "AC", "line", "main"),
    ]
    ends = zip(_FAN, _ends_of_fan(inputs), cost_of(inputs).percentiles(_FAN), strict=True)
    for probability, day, cost in ends:
        header = percentile_header(probability)
        rows = [(days[-1], progress.spent), (day, cost)]
        ray = Table.by_rows(f"Completion{_RAYS[probability]}", [date, Field(header)], rows)
        series.append(Series(ray, "Date", header, "dash", _COLOURS[probability]))
    axis = Axis(plots.measure("To date", money(inputs).label))
    return Chart("To completion", "scatter", at, series, _DATES, axis)


def _ends_of_fan(inputs: Inputs) -> Floats:
    """With no finish, the fan ends where the pace so far would end the work."""
    if finish := finish_of(inputs):
        return finish.percentiles(_FAN)
    progress = read_contract(inputs).whole.progress
    days = serials(inputs, progress.days)
    earned = max(progress.earned[-1] - progress.earned[0], 0.1 * progress.budget)
    return np.full(len(_FAN), days[-1] + (days[-1] - days[0] or 30) * progress.left / earned)


def _indices(inputs: Inputs, at: str) -> Chart:
    progress = read_contract(inputs).whole.progress
    columns = {
        Field("Date", "date"): serials(inputs, progress.days).tolist(),
        Field("CPI", "ratio"): plots.gaps(progress.cpi),
        Field("SPI(t)", "ratio"): plots.gaps(progress.spi_in_time),
    }
    table = Table.of("CompletionIndices", columns)
    series = [Series(table, "Date", "CPI"), Series(table, "Date", "SPI(t)", "line", "second")]
    return Chart(
        "Cost and schedule performance", "scatter", at, series, _DATES, Axis(style="ratio")
    )


def _history(inputs: Inputs) -> Page:
    table = replace(results.performance_table(inputs), at="A6")
    note = f"Each figure is to date. {_in_unit(inputs)}".strip()
    widths = [14, *[13] * 7]
    return Page("Performance", "Performance so far", note, widths, [table], joins="Completion")


def _elements(inputs: Inputs) -> Page:
    table = replace(results.elements_table(inputs), at="A6")
    note = (
        f"Elements add up to the program in each trial, but percentiles do not. {_in_unit(inputs)}"
    )
    title, widths = "At completion, by element", [26, *[12] * 8]
    return Page("Completion by element", title, note.strip(), widths, [table], joins="Completion")


REPORT = Report(read_contract, pages, headline, findings.cautions)

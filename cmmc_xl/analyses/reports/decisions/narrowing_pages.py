"""Which range to narrow."""

from dataclasses import replace

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.subjects import read_models
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided
from cmmc_xl.analyses.reports.decisions.narrowing import narrowed
from cmmc_xl.analyses.reports.decisions.option_pages import SHEET
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import quote
from cmmc_xl.pages.page import Axis, Field, Page, Table


def narrowing_table(inputs: Inputs) -> Table:
    budget = summary_of(inputs, decided(inputs)).budget
    fields = [
        Field("Quantity", "wrap", 40),
        Field("Kind", "text", 14),
        Field("Fall", width=14, help="How far the budget would fall if this alone were known."),
        Field("Budget if known", width=14),
    ]
    return Table.by_rows("Narrowing", fields, ((*e, budget - e.fall) for e in narrowed(inputs)))


def headline(inputs: Inputs) -> list[str]:
    summary = summary_of(inputs, decided(inputs))
    change = summary.estimate.measure.of_change
    return [
        f"The range most worth narrowing is that of {quote(first.name)}. Were it known, the "
        f"{summary.level} would fall by "
        f"{change.words(first.fall * summary.estimate.measure.change_factor)}."
        for first in narrowed(inputs)[:1]
        if first.fall > 0
    ]


def pages(inputs: Inputs) -> list[Page]:
    base = base_of(inputs)
    notes = [*headline(inputs), "Each is taken to prove to be its mean. The falls do not add up."]
    if base.plain:
        notes.append("Systemic risk is not listed, as no study of one quantity removes it.")
    top = [(each.name, each.fall) for each in narrowed(inputs)[:10]]
    axis = Axis(plots.measure("Fall in the budget", base.measure.of_change.label))
    chart = plots.bars(
        "NarrowingBars", "What knowing each would save", "F6:F26", axis, top, "#,##0.0"
    )
    table = replace(narrowing_table(inputs), at="A6")
    widths = [*table.widths, 2, 76]
    page = Page("Narrowing", "Which range to narrow", " ".join(notes), widths, [table], [chart])
    return [replace(page, joins=SHEET)]


REPORT = Report(read_models, pages, headline)

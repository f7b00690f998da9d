"""The slides that a workbook has only with years, a baseline, decisions or a schedule."""

import re
from dataclasses import replace
from typing import cast

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.phrases import chance, decimals_for, sentences
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.models.earned.forecast import finish_of
from cmmc_xl.analyses.program.funding import pages as funding_pages
from cmmc_xl.analyses.program.schedule import findings
from cmmc_xl.analyses.program.schedule import pages as schedule_pages
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.reports.brief.content import SidePanel, appropriations_sentence, years_panel
from cmmc_xl.analyses.reports.changes import pages as change_pages
from cmmc_xl.analyses.reports.changes.movement import movement
from cmmc_xl.analyses.reports.decisions import mitigation_pages, option_pages
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided
from cmmc_xl.analyses.reports.deck import estimate_slides
from cmmc_xl.analyses.reports.selection import analyses_in
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Chart, Field, Series, Table
from cmmc_xl.pages.slide import Slide

_MOST_ROWS = 7
_MOST_WHOLE_YEARS = 10


def _runs(inputs: Inputs, name: str) -> bool:
    return any(analysis.name == name for analysis in analyses_in(inputs))


def years(inputs: Inputs, subject: Subject) -> Slide | None:
    is_funded = _runs(inputs, "funding") and subject.model.is_total
    budget = summary_of(inputs, subject)
    if (panel := years_panel(budget)) is None:
        return None
    peak, _ = max(budget.allocated(budget.estimate.years()), key=lambda year: year[1])
    title = f"The {budget.level} budget is highest in {peak.label}"
    lead = ""
    if against_line := budget.estimate.funding():
        title, *more = sentences(against_line)
        lead = " ".join(more)
    lead = f"{lead} {appropriations_sentence(budget) or ''}".strip()
    chart = _with_legend(funding_pages.stacked_years(inputs)) if is_funded else _columns(panel)
    labels = [line.label for line in panel.lines]
    if len(labels) > _MOST_WHOLE_YEARS:
        labels = [re.sub(r"^FY\d\d", "FY", label) for label in labels]
    table = [
        ["Year", *labels],
        ["Budget", *(line.figure for line in panel.lines)],
    ]
    return Slide(title, lead, [chart], table, is_table_wide=True)


def _with_legend(chart: Chart) -> Chart:
    """The sheet keeps its key in cells."""
    return replace(chart, series=[replace(each, label=None) for each in chart.series])


def _columns(panel: SidePanel) -> Chart:
    rows = [(line.label, line.size) for line in panel.lines if not line.total]
    table = Table.by_rows("Years", [Field("Year", "text"), Field("Budget")], rows)
    return Chart(panel.heading, "column", "", [Series(table, "Year", "Budget", "fill")], y=Axis())


def changes(inputs: Inputs) -> Slide | None:
    if not _runs(inputs, "changes"):
        return None
    first, *others = change_pages.headline(inputs)
    baseline = movement(inputs).baseline
    title = first.replace(str(baseline), baseline.name, 1)
    return Slide(
        title, " ".join(others) or f"The baseline is {baseline}.", change_pages.charts(inputs)
    )


def options(inputs: Inputs) -> Slide | None:
    if not (_runs(inputs, "options") and (said := option_pages.headline(inputs))):
        return None
    summary = summary_of(inputs, decided(inputs))
    base, *rows = option_pages.options_table(inputs).records()
    rows.sort(key=lambda row: cast(float, row["Budget"]))
    table = [("Option", summary.level, "Chance of less than the base")]
    for row in (base, *rows[:_MOST_ROWS]):
        cheaper = row["Chance cheaper"]
        name, budget = plots.short(str(row["Option"]), 44), cast(float, row["Budget"])
        table.append(
            (name, summary.words(budget), chance(cheaper) if type(cheaper) is float else "")
        )
    if more := rows[_MOST_ROWS:]:
        table.append((f"and {len(more)} higher", "", ""))
    return Slide(said[0], " ".join(said[1:]), [option_pages.curves(inputs, "")], table)


def mitigations(inputs: Inputs) -> Slide | None:
    if not (_runs(inputs, "mitigations") and (said := mitigation_pages.best_mitigations(inputs))):
        return None
    money = base_of(inputs).measure
    rows = mitigation_pages.mitigations_table(inputs).records()
    table = [("Risk", "Cost", "Saving alone", "Buy")]
    decimals = decimals_for(*(cast(float, row["Saving"]) for row in rows))
    for row in rows[:_MOST_ROWS]:
        cost = money.words(cast(float, row["Mitigation cost"]))
        saving = money.words(cast(float, row["Saving"]), decimals)
        table.append((plots.short(str(row["Risk"]), 44), cost, saving, str(row["Buy"])))
    if more := rows[_MOST_ROWS:]:
        table.append((f"and {len(more)} more", "", "", ""))
    return Slide(said, "Savings do not add up.", [mitigation_pages.curve(inputs, "")], table)


def schedule(inputs: Inputs, leading: Subject) -> Slide | None:
    """From a schedule, or else from earned value."""
    if not _runs(inputs, "schedule"):
        return _earned_finish(inputs) if _runs(inputs, "earned") else None
    finish = findings.summary(inputs)
    charts = [schedule_pages.time_line(inputs, "")]
    if inputs.has(WBS):
        charts.append(schedule_pages.scatter(inputs, ""))
    if leading.model.is_schedule:  # The cover has its finding.
        return Slide(estimate_slides.range_in_words(finish), "", charts)
    lead = f"{finish.against_point}{finish.against_limit} {findings.joint_sentence(inputs)}"
    return Slide(finish.claim, lead.strip(), charts)


def _earned_finish(inputs: Inputs) -> Slide | None:
    if (estimate := finish_of(inputs)) is None:
        return None
    finish = Summary(estimate, inputs.setting(CONFIDENCE))
    return replace(estimate_slides.s_curve(finish), title=finish.claim)

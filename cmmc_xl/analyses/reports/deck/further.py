"""The slides that a workbook has only with years, a baseline, decisions or a schedule."""

import math
import re
from dataclasses import replace
from typing import cast

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.phrases import chance, counted, decimals_for, sentences
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.models.earned import findings as earned_findings
from cmmc_xl.analyses.models.earned import pages as earned_pages
from cmmc_xl.analyses.models.earned import results as earned_results
from cmmc_xl.analyses.models.earned.forecast import cost_of, finish_of
from cmmc_xl.analyses.program.funding import pages as funding_pages
from cmmc_xl.analyses.program.schedule import findings
from cmmc_xl.analyses.program.schedule import pages as schedule_pages
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.reports.brief.content import SidePanel, appropriations_sentence, years_panel
from cmmc_xl.analyses.reports.changes import pages as change_pages
from cmmc_xl.analyses.reports.changes.movement import movement
from cmmc_xl.analyses.reports.changes.reasons import typed_reasons
from cmmc_xl.analyses.reports.decisions import mitigation_pages, option_pages
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided
from cmmc_xl.analyses.reports.decisions.outcomes import option_outcomes
from cmmc_xl.analyses.reports.deck import estimate_slides
from cmmc_xl.analyses.reports.selection import analyses_in
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Chart, Field, Series, Table
from cmmc_xl.pages.slide import Slide

_MOST_ROWS = 7
_MOST_WHOLE_YEARS = 10
_MOST_REASONS = 3
_LONGEST_REASON = 140
_RUNNING_TOTALS = "That is by its own running total, which can need more than its bars show."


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
        lead = " ".join([*more, _RUNNING_TOTALS] if "fall short" in against_line else more)
    lead = f"{lead} {appropriations_sentence(budget) or ''}".strip()
    if _runs(inputs, "options") and not option_outcomes(inputs)[1:]:
        lead = f"{lead} {option_pages.lowest_present_value(inputs)}".strip()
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
    kept = f"The baseline was kept on {baseline.date[:10]}."
    said = [each.replace(str(baseline), baseline.name, 1) for each in others] or [kept]
    reasons = [plots.short(each, _LONGEST_REASON).rstrip(".") for each in typed_reasons(inputs)]
    said += [f"Reason for {reason}." for reason in reasons[:_MOST_REASONS]]
    if more := reasons[_MOST_REASONS:]:
        said.append(f"Changes has {counted(len(more), 'more reason')}.")
    return Slide(title, " ".join(said), change_pages.charts(inputs))


def options(inputs: Inputs) -> Slide | None:
    if not (_runs(inputs, "options") and option_outcomes(inputs)[1:]):
        return None
    said = option_pages.headline(inputs)
    summary = summary_of(inputs, decided(inputs))
    base, *rows = option_pages.options_table(inputs).records()
    rows.sort(key=lambda row: cast(float, row["Budget"]))
    finishes = _finishes(inputs, summary)
    table = [["Option", summary.level, "Chance of less than the base"]]
    table[0] += [f"Finish at {summary.level}"] if finishes else []
    for row in (base, *rows[:_MOST_ROWS]):
        cheaper = row["Chance cheaper"]
        name, budget = plots.short(str(row["Option"]), 44), cast(float, row["Budget"])
        figures = [summary.words(budget), chance(cheaper) if type(cheaper) is float else ""]
        table.append([name, *figures, *([finishes[str(row["Option"])]] if finishes else [])])
    if more := rows[_MOST_ROWS:]:
        table.append([f"and {len(more)} higher", *[""] * (len(table[0]) - 1)])
    return Slide(said[0], " ".join(said[1:]), [option_pages.curves(inputs, "")], table)


def _finishes(inputs: Inputs, summary: Summary) -> dict[str, str]:
    """By option, where a schedule stands beside the cost."""
    if summary.estimate.measure.is_date:
        return {}
    finishes = {each.name: each.finish for each in option_outcomes(inputs) if each.finish}
    return {n: f.measure.words(f.percentile(summary.confidence)) for n, f in finishes.items()}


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
        return _earned_value(inputs) if _runs(inputs, "earned") else None
    finish = findings.summary(inputs)
    charts = [schedule_pages.time_line(inputs, "")]
    if inputs.has(WBS):
        charts.append(schedule_pages.scatter(inputs, ""))
    if leading.model.is_schedule:  # The cover has its finding.
        return Slide(estimate_slides.range_in_words(finish), "", charts)
    lead = f"{finish.against_point}{finish.against_limit} {findings.joint_sentence(inputs)}"
    return Slide(finish.claim, lead.strip(), charts)


def _earned_value(inputs: Inputs) -> Slide:
    title, *lead = sentences(earned_findings.status(inputs))
    if finish := finish_of(inputs):
        title, lead = Summary(finish, inputs.setting(CONFIDENCE)).claim, [title, *lead]
    cost = Summary(cost_of(inputs), inputs.setting(CONFIDENCE))
    table = [("Cost at completion", "Figure", "Chance within")]
    for quantity, method, figure, within in earned_results.formulas_table(inputs).rows:
        if quantity == earned_results.COST and math.isfinite(cast(float, figure)):
            words = cost.words(cast(float, figure))
            said = "" if cost.estimate.is_certain else chance(cast(float, within))
            table.append((str(method), words, said))
    return Slide(title, " ".join(lead), [earned_pages.fan(inputs, "")], table)

"""What a brief says beside its summary. Each list is there only if the workbook has it.

What only some workbooks need is imported where it is used, as loading it would slow the others.
"""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.analyses.core.elements import top_level
from cmmc_xl.analyses.core.estimate import SYSTEMIC_RISK, Part
from cmmc_xl.analyses.core.phrases import amount, counted, decimals_for, percent, rounded_to_add_up
from cmmc_xl.analyses.core.plots import measure, short
from cmmc_xl.analyses.core.subjects import Subject, focus_of, leading_subject, models_in, subjects
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.reports.changes.schema import BASELINE
from cmmc_xl.analyses.reports.decisions import has_mitigations, has_options
from cmmc_xl.analyses.reports.selection import all_cautions, cautions_for
from cmmc_xl.inputs.reader import Inputs

_MOST_ELEMENTS = 7
_MOST_DRIVERS = 5
_MOST_CAUSES = 3
MOST_YEARS = 20


class PanelLine(NamedTuple):
    label: str
    figure: str = ""
    size: float = 0
    """The length of its bar, against the panel's longest. Below zero, the bar is hollow."""
    total: bool = False
    is_rest: bool = False
    """It stands for all that are not shown."""


class SidePanel(NamedTuple):
    heading: str
    lines: Sequence[PanelLine]


class Brief(NamedTuple):
    summary: Summary
    finding: str
    panels: Sequence[SidePanel]
    years: SidePanel | None
    appropriations: str | None
    cautions: Sequence[str]
    evidence: Sequence[str]
    decisions: str = ""
    """The finish, the best option and the best mitigations."""


def brief_of(inputs: Inputs, subject: Subject) -> Brief:
    """That of the leading estimate speaks for the whole workbook."""
    summary = summary_of(inputs, subject)
    finding = summary.finding
    if subject.model.then_year:
        finding += f" {_in_base_year(inputs, summary)}"
    panels = [
        elements_panel(summary) or other_estimates_panel(inputs, subject),
        drivers_panel(summary),
    ]
    if subject == leading_subject(inputs):
        panels.append(_moved(inputs, subject))
        cautions = all_cautions(inputs)
        evidence = _all_evidence(inputs)
    else:
        cautions = cautions_for(inputs, summary.estimate)
        evidence = summary.estimate.evidence()
    shown = [panel for panel in panels if panel]
    funding = " ".join(filter(None, [appropriations_sentence(summary), summary.estimate.funding()]))
    decisions = _decisions(inputs) if subject == leading_subject(inputs) else ""
    years = years_panel(summary)
    return Brief(summary, finding, shown, years, funding or None, cautions, evidence, decisions)


def _decisions(inputs: Inputs) -> str:
    said, leading = [], leading_subject(inputs)
    if has_schedule(inputs) and leading and not leading.model.is_schedule:
        from cmmc_xl.analyses.program.schedule.findings import for_the_brief

        said.append(for_the_brief(inputs))
    if has_options(inputs):
        from cmmc_xl.analyses.reports.decisions.option_pages import best_option

        said.append(best_option(inputs))
    if has_mitigations(inputs):
        from cmmc_xl.analyses.reports.decisions.mitigation_pages import best_mitigations

        said.append(best_mitigations(inputs))
    return " ".join(filter(None, said))


def _in_base_year(inputs: Inputs, then_year: Summary) -> str:
    total = summary_of(inputs, next(each for each in subjects(inputs) if each.model.is_total))
    figure = "total" if total.estimate.is_certain else total.level
    prices = total.estimate.measure.in_prices.strip()
    said = f"{prices[0].upper()}{prices[1:]}, the {figure} is {total.words(total.budget)}."
    return said if then_year.estimate.limit is not None else said + total.against_limit


def _all_evidence(inputs: Inputs) -> list[str]:
    found: list[str | None] = []
    for model in models_in(inputs):
        if focus := focus_of(inputs, model):
            found += summary_of(inputs, focus).estimate.evidence()
    if (leading := leading_subject(inputs)) and summary_of(inputs, leading).estimate.plain:
        from cmmc_xl.analyses.program.outside.findings import evidence as outside_evidence

        found.insert(1, outside_evidence(inputs))
    return list(dict.fromkeys(filter(None, found)))


def _largest(lines: Sequence[PanelLine], most: int, noun: str) -> list[PanelLine]:
    """The largest in their own order, and then the sum of the rest."""
    if len(lines) <= most:
        return list(lines)
    ranked = sorted(range(len(lines)), key=lambda index: -abs(lines[index].size))
    kept = [lines[index] for index in sorted(ranked[: most - 1])]
    rest = [lines[index] for index in ranked[most - 1 :]]
    return [*kept, _together(counted(len(rest), f"other {noun}"), rest)]


def _together(label: str, lines: Sequence[PanelLine]) -> PanelLine:
    return PanelLine(label, size=sum(line.size for line in lines), is_rest=True)


def _adding_up(
    lines: Sequence[PanelLine], total: str, decimals: int, sign: str = ""
) -> list[PanelLine]:
    rounded = rounded_to_add_up([line.size for line in lines], decimals)
    shown = [
        line._replace(figure=amount(value, "", sign, decimals), size=value)
        for line, value in zip(lines, rounded, strict=True)
    ]
    return [*shown, PanelLine(total, amount(sum(rounded), "", sign, decimals), total=True)]


def _amounts(summary: Summary, parts: Sequence[Part]) -> list[PanelLine]:
    return [PanelLine(part.label, size=allocated) for part, allocated in summary.allocated(parts)]


def elements_panel(summary: Summary) -> SidePanel | None:
    estimate = summary.estimate
    if estimate.elements:
        parts = estimate.elements()
    else:
        everything = estimate.parts() if estimate.measure.kind == "amount" else []
        parts = (everything[place] for place in top_level(everything))
    items: list[PanelLine] = []
    systemic: list[PanelLine] = []
    for part in parts:
        (systemic if part.key == SYSTEMIC_RISK else items).extend(_amounts(summary, [part]))
    items = [line for line in items if line.size]  # Such as the owner's reserve, which is left out.
    if len(items) + len(systemic) < 2:
        return None
    items = _largest(items, _MOST_ELEMENTS - len(systemic), "element") + systemic
    heading = measure(f"What makes up the {summary.level}", estimate.measure.unit)
    return SidePanel(heading, _adding_up(items, "Total", summary.decimals))


def other_estimates_panel(inputs: Inputs, subject: Subject) -> SidePanel | None:
    """The model's first few, if they are amounts in the same unit."""
    summary = summary_of(inputs, subject)
    own = summary.estimate.measure
    lines = []
    for estimate in subject.model.estimates(inputs, _MOST_ELEMENTS):
        other = Summary(estimate, summary.confidence)
        if other.exists and estimate.measure == own and own.kind == "amount":
            figure = amount(other.budget, decimals=other.decimals)
            lines.append(PanelLine(estimate.name, figure, other.budget))
    if len(lines) < 2:
        return None
    if more := len(subject.model.code.names(inputs)) - len(lines):
        lines.append(PanelLine(f"and {more:,} more"))
    return SidePanel(measure(f"Each estimate's {summary.level}", own.unit), lines)


def drivers_panel(summary: Summary) -> SidePanel | None:
    top = summary.drivers[:_MOST_DRIVERS]
    lines = [
        PanelLine(driver.name, percent(share), share) for driver, share in top if share >= 0.005
    ]
    return SidePanel("What drives the range (share of variance)", lines) if lines else None


def _moved(inputs: Inputs, leading: Subject) -> SidePanel | None:
    if not inputs.has(BASELINE):
        return None
    from cmmc_xl.analyses.reports.changes.movement import movement
    from cmmc_xl.analyses.reports.changes.pages import moves, shown_subject

    moved = movement(inputs)
    heading = f"Moved since {moved.baseline.name}"
    subject = shown_subject(inputs) or leading
    parts, decimals = moves(inputs, subject)
    causes = [PanelLine(cause, size=change) for cause, change in parts.items()]
    if not causes or any(math.isnan(cause.size) for cause in causes):
        words = "It has no figure to compare." if causes else "No change."
        return SidePanel(heading, [PanelLine(words)])
    lines = _adding_up(_largest(causes, _MOST_CAUSES, "cause"), "Net change", decimals, "+")
    unit = replace(moved.measure(subject).of_change, price_year=None).label
    return SidePanel(measure(heading, unit), lines)


def appropriations_sentence(budget: Summary) -> str | None:
    """The budget's split, in a line to go under its years."""
    parts = budget.estimate.appropriations()
    if len(parts) < 2:
        return None
    items = _largest(_amounts(budget, parts), _MOST_ELEMENTS, "appropriation")
    *lines, _ = _adding_up(items, "Total", budget.decimals)
    listed = "; ".join(f"{short(line.label, 20)} {line.figure}" for line in lines)
    opening = measure(f"The {budget.level} by appropriation", budget.estimate.measure.unit)
    return f"{opening}: {listed}."


def years_panel(budget: Summary) -> SidePanel | None:
    years = budget.estimate.years()
    if not years:
        return None
    items = _amounts(budget, years)
    if len(items) > MOST_YEARS:
        items[MOST_YEARS - 1 :] = [_together("Later", items[MOST_YEARS - 1 :])]
    decimals = max(budget.decimals, decimals_for(*(item.size for item in items)))
    heading = measure(f"The {budget.level} allocated by year", budget.estimate.measure.label)
    return SidePanel(heading, _adding_up(items, "Total", decimals))

"""What a brief says beside its summary. Each list is there only if the workbook has it."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.analyses.core.elements import top_level
from cmmc_xl.analyses.core.estimate import SYSTEMIC_RISK, Part
from cmmc_xl.analyses.core.phrases import amount, counted, decimals_for, percent, rounded_to_add_up
from cmmc_xl.analyses.core.plots import measure, short
from cmmc_xl.analyses.core.subjects import Subject, focus_of, leading_subject, models_in, subjects
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.program.outside.findings import evidence as outside_evidence
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.reports.changes.movement import movement
from cmmc_xl.analyses.reports.changes.pages import moves, shown_subject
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
    panels = [_elements(summary) or _other_estimates(inputs, subject), _drivers(summary)]
    if subject == leading_subject(inputs):
        panels.append(_moved(inputs, subject))
        cautions = all_cautions(inputs)
        evidence = _all_evidence(inputs)
    else:
        cautions = cautions_for(inputs, summary.estimate)
        evidence = summary.estimate.evidence()
    shown = [panel for panel in panels if panel]
    funding = " ".join(filter(None, [_appropriations(summary), summary.estimate.funding()]))
    decisions = _decisions(inputs) if subject == leading_subject(inputs) else ""
    years = _years(summary)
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
        found.insert(1, outside_evidence(inputs))
    return list(dict.fromkeys(filter(None, found)))


def _largest(items: Sequence[tuple[str, float]], most: int, noun: str) -> list[tuple[str, float]]:
    """The largest items in their own order, and then the sum of the rest."""
    if len(items) <= most:
        return list(items)
    ranked = sorted(range(len(items)), key=lambda index: -abs(items[index][1]))
    kept, rest = sorted(ranked[: most - 1]), ranked[most - 1 :]
    others = counted(len(rest), f"other {noun}"), sum(items[index][1] for index in rest)
    return [*(items[index] for index in kept), others]


def _adding_up(
    items: Sequence[tuple[str, float]], total: str, decimals: int, sign: str = ""
) -> list[PanelLine]:
    rounded = rounded_to_add_up([value for _, value in items], decimals)
    lines = [
        PanelLine(label, amount(value, "", sign, decimals), value)
        for (label, _), value in zip(items, rounded, strict=True)
    ]
    return [*lines, PanelLine(total, amount(sum(rounded), "", sign, decimals), total=True)]


def _amounts(summary: Summary, parts: Sequence[Part]) -> list[tuple[str, float]]:
    return [(part.label, allocated) for part, allocated in summary.allocated(parts)]


def _elements(summary: Summary) -> SidePanel | None:
    estimate = summary.estimate
    if estimate.elements:
        parts = estimate.elements()
    else:
        everything = estimate.parts() if estimate.measure.kind == "amount" else []
        parts = (everything[place] for place in top_level(everything))
    items, systemic = list[tuple[str, float]](), list[tuple[str, float]]()
    for part in parts:
        (systemic if part.key == SYSTEMIC_RISK else items).extend(_amounts(summary, [part]))
    if len(items) + len(systemic) < 2:
        return None
    items = _largest(items, _MOST_ELEMENTS - len(systemic), "element") + systemic
    heading = measure(f"What makes up the {summary.level}", estimate.measure.unit)
    return SidePanel(heading, _adding_up(items, "Total", summary.decimals))


def _other_estimates(inputs: Inputs, subject: Subject) -> SidePanel | None:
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


def _drivers(summary: Summary) -> SidePanel | None:
    top = summary.drivers[:_MOST_DRIVERS]
    lines = [
        PanelLine(driver.name, percent(share), share) for driver, share in top if share >= 0.005
    ]
    return SidePanel("What drives the range (share of variance)", lines) if lines else None


def _moved(inputs: Inputs, leading: Subject) -> SidePanel | None:
    if not inputs.has(BASELINE):
        return None
    moved = movement(inputs)
    heading = f"Moved since {moved.baseline.name}"
    subject = shown_subject(inputs) or leading
    parts, decimals = moves(inputs, subject)
    causes = list(parts.items())
    if not causes or any(value != value for _, value in causes):
        words = "It has no figure to compare." if causes else "No change."
        return SidePanel(heading, [PanelLine(words)])
    lines = _adding_up(_largest(causes, _MOST_CAUSES, "cause"), "Net change", decimals, "+")
    unit = replace(moved.measure(subject).of_change, price_year=None).label
    return SidePanel(measure(heading, unit), lines)


def _appropriations(budget: Summary) -> str | None:
    """The budget's split, in a line to go under its years."""
    parts = budget.estimate.appropriations()
    if len(parts) < 2:
        return None
    items = _largest(_amounts(budget, parts), _MOST_ELEMENTS, "appropriation")
    *lines, _ = _adding_up(items, "Total", budget.decimals)
    listed = "; ".join(f"{short(line.label, 20)} {line.figure}" for line in lines)
    return f"By appropriation: {listed}."


def _years(budget: Summary) -> SidePanel | None:
    years = budget.estimate.years()
    if not years:
        return None
    items = _amounts(budget, years)
    if len(items) > MOST_YEARS:
        later = sum(value for _, value in items[MOST_YEARS - 1 :])
        items[MOST_YEARS - 1 :] = [("Later", later)]
    decimals = max(budget.decimals, decimals_for(*(value for _, value in items)))
    heading = measure(f"The {budget.level} allocated by year", budget.estimate.measure.label)
    return SidePanel(heading, _adding_up(items, "Total", decimals))

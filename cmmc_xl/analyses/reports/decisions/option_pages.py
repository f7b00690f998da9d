"""The options side by side, with their present values and any value that was solved for."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any, cast

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.choices import BASE, DISCOUNT_RATE
from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH, Estimate
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import chance, percent, rounded_difference
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.summary import Summary, summary_of
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided
from cmmc_xl.analyses.reports.decisions.discounting import how_discounted, why_not_discounted
from cmmc_xl.analyses.reports.decisions.options import in_words, read_options
from cmmc_xl.analyses.reports.decisions.outcomes import option_outcomes
from cmmc_xl.analyses.reports.decisions.values import like
from cmmc_xl.engine.contest import contest
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import quote
from cmmc_xl.pages.page import Chart, Field, Page, Rule, Table

SHEET = "Option results"
_COLOURS = ("ink", "second", "good", "purple", "teal", "gold", "bad", "main")
_NAME = Field("Option", "wrap", 20)


def _compared(inputs: Inputs, estimates: Sequence[Estimate]) -> dict[Field, Iterable[Any]]:
    """The columns that any figure of the options has. The base is the first."""
    confidence, base = inputs.setting(CONFIDENCE), estimates[0]
    found = contest(lambda rows: (estimates[row].trials for row in rows), len(estimates), 0)
    budgets = [each.percentile(confidence) for each in estimates]
    differences = [Estimate("", each.trials - base.trials) for each in estimates[1:]]
    low, high = ([None, *(each.percentile(p) for each in differences)] for p in LOW_AND_HIGH)
    paired = "Of its difference from the base, trial by trial."
    return {
        _NAME: [each.name for each in option_outcomes(inputs)],
        Field("Point estimate"): [each.point for each in estimates],
        Field("P50"): [each.median for each in estimates],
        Field("P80"): [each.percentile(0.8) for each in estimates],
        Field("Budget", help="Its percentile at Confidence."): budgets,
        Field("Difference", help="Its budget, less the base's."): [
            None,
            *(budget - budgets[0] for budget in budgets[1:]),
        ],
        Field("Difference P10", help=paired): low,
        Field("Difference P90", help=paired): high,
        Field("Chance cheaper", "chance", 9, "Than the base."): [None, *found.below[1:]],
        Field("Chance dearer", "chance", 9, "In other trials the two are equal."): [
            None,
            *found.above[1:],
        ],
    }


@once
def options_table(inputs: Inputs) -> Table:
    outcomes = option_outcomes(inputs)
    funded = Field("Chance funded", "chance", 9, "That the funded amount is enough.")
    line = Field("Chance within line", "chance", 10, "That the funding line suffices each year.")
    short = Field("First year short", "general", 8, "Of the funding line, at Confidence.")
    columns = _compared(inputs, [each.estimate for each in outcomes])
    columns |= {
        funded: [_or_blank(each.funded_chance) for each in outcomes],
        line: [_or_blank(each.line_chance) for each in outcomes],
        short: [each.first_year_short for each in outcomes],
        Field("Changes", "wrap", 36): [each.changes for each in outcomes],
    }
    table = Table.of("OptionResults", columns, same_decimals=True)
    return _with_dates(table) if base_of(inputs).measure.is_date else table


def _with_dates(table: Table) -> Table:
    """Its first four figures."""
    fields = [
        replace(f, style="date", width=13) if 0 < n <= 4 else f for n, f in enumerate(table.fields)
    ]
    return replace(table, fields=fields)


def finishes_table(inputs: Inputs) -> Table:
    outcomes = option_outcomes(inputs)
    finishes = [each.finish for each in outcomes if each.finish]
    columns = _compared(inputs, finishes)
    renamed = {
        "Budget": "Commit to",
        "Difference": "Days later",
        "Chance cheaper": "Chance sooner",
        "Chance dearer": "Chance later",
    }
    columns = {replace(f, header=renamed.get(f.header, f.header)): v for f, v in columns.items()}
    columns[Field("Chance on need date", "chance")] = [
        _or_blank(f.chance(f.limit)) for f in finishes
    ]
    both = Field("Joint chance", "chance", help="Of both Funded amount and Need date.")
    columns[both] = [_or_blank(each.joint_chance) for each in outcomes]
    return _with_dates(Table.of("OptionFinishes", columns))


def _or_blank(value: float) -> float | None:
    return None if math.isnan(value) else value


def present_values_table(inputs: Inputs) -> Table:
    """It is empty unless every option has one."""
    outcomes = option_outcomes(inputs)
    columns = _compared(inputs, [each.present_value or each.estimate for each in outcomes])
    table = Table.of("PresentValues", columns, same_decimals=True)
    return table if all(each.present_value for each in outcomes) else replace(table, rows=[])


def solutions_table(inputs: Inputs) -> Table:
    fields = [
        _NAME,
        Field("Item", "wrap", 30),
        Field("Now", "general"),
        Field("Solved", "general", help="The funded amount is then enough, at Confidence."),
        Field("Budget"),
        Field("Funded amount"),
        Field("Chance", "chance"),
    ]
    rows = []
    for outcome in option_outcomes(inputs):
        if outcome.solution:
            unknown, value, funded = outcome.solution
            budget = funded.percentile(inputs.setting(CONFIDENCE))
            figures = [budget, funded.limit, funded.chance(funded.limit)]
            solved = "none fits" if value is None else value
            rows.append([outcome.name, unknown.lever.label, unknown.start, solved, *figures])
    return Table.by_rows("DesignToCost", fields, rows)


def best_option(inputs: Inputs) -> str:
    """One sentence, for the Brief too."""
    rows, summary = options_table(inputs).records(), summary_of(inputs, decided(inputs))
    # One that is solved for comes to the funded amount, whatever its merits.
    rows = [
        row for row, each in zip(rows, option_outcomes(inputs), strict=True) if not each.solution
    ]
    solved = len(option_outcomes(inputs)) - len(rows)
    if len(rows) < 2:
        return ""
    best = min(rows[1:], key=lambda row: cast(float, row["Budget"]))
    budget, name = cast(float, best["Budget"]), quote(cast(str, best["Option"]))
    change = rounded_difference(budget, summary.budget, summary.decimals)
    size = summary.estimate.measure.of_change.words(
        abs(change) * summary.estimate.measure.change_factor, summary.decimals
    )
    if change >= 0:
        against = f"{size} more" if change else "the same"
        none = "Apart from what is solved for, no option" if solved else "No option"
        return f"{none} has a lower {summary.level} than the base: {name} is {against}."
    opening = f"The option {name} is lower"
    if rows[2:]:
        which = " that are not solved for" if solved else ""
        opening = f"Of {len(rows) - 1} options{which}, the lowest is {name}"
    cheaper = chance(cast(float, best["Chance cheaper"]))
    return (
        f"{opening}: its {summary.level} is {summary.words(budget)}, or {size} less than the base, "
        f"and it is less in {cheaper} of trials."
    )


def lowest_present_value(inputs: Inputs) -> str:
    outcomes = [each for each in option_outcomes(inputs) if not each.solution]
    confidence = inputs.setting(CONFIDENCE)
    values = {o.name: Summary(o.present_value, confidence) for o in outcomes if o.present_value}
    if len(values) < len(outcomes):
        return ""
    name, best = min(values.items(), key=lambda pair: pair[1].budget)
    of_what = " of the cost to go" if base_of(inputs).spent else ""
    said = f"the {best.level}{of_what} is {best.words(best.budget)}"
    if len(values) == 1:
        whose = " for the base" if read_options(inputs) else ""
        return f"As a present value at {inputs.setting(DISCOUNT_RATE)}, {said}{whose}."
    lowest = "the base" if name == BASE else quote(name)
    return f"As a present value at {inputs.setting(DISCOUNT_RATE)}, {lowest} is lowest: {said}."


def _solutions(inputs: Inputs) -> Iterator[str]:
    level = percent(inputs.setting(CONFIDENCE))
    for outcome in option_outcomes(inputs):
        if outcome.solution:
            (lever, *_), value, _ = outcome.solution
            if value is None:
                yield f"No value of {lever.label} gives the funded amount {level} confidence."
            else:
                words = in_words(lever, like(lever.now, value))
                yield f"The funded amount has {level} confidence with {words}."


def headline(inputs: Inputs) -> list[str]:
    return [*filter(None, [best_option(inputs), *_solutions(inputs), lowest_present_value(inputs)])]


def cautions(inputs: Inputs) -> list[str]:
    outcomes = option_outcomes(inputs)
    found = [caution for outcome in outcomes for caution in outcome.cautions]
    if inputs.setting(DISCOUNT_RATE) and not all(each.present_value for each in outcomes):
        why = why_not_discounted(inputs) or "an option's rows have no years"
        found.append(f"Discount rate is not used: {why}.")
    return found


def curves(inputs: Inputs, at: str) -> Chart:
    """The base, and as many of the lowest options as there are colours."""
    base, *options = option_outcomes(inputs)
    confidence, room = inputs.setting(CONFIDENCE), len(_COLOURS) - 1
    lowest = sorted(options, key=lambda each: each.estimate.percentile(confidence))[:room]
    drawn = [base, *(each for each in options if any(each is other for other in lowest))]
    title = "The chance that each amount is enough"
    title += f", for the base and the lowest {room}" if options[room:] else ""
    estimates = {each.name: each.estimate for each in drawn}
    return plots.named_curves(estimates, "OptionCurve", title, at, _COLOURS)


def pages(inputs: Inputs) -> list[Page]:
    table, money = replace(options_table(inputs), at="A31"), base_of(inputs).measure.label
    table.rules = [Rule(f'=$A32="{BASE}"', "chosen")]
    note = f"{base_of(inputs).name}{f', in {money}' if money else ''}. {best_option(inputs)}"
    found = [
        Page(SHEET, "Options side by side", note, table.widths, [table], [curves(inputs, "A6:N29")])
    ]
    if inputs.setting(DISCOUNT_RATE) and not why_not_discounted(inputs):
        note = f"{how_discounted(inputs)} {lowest_present_value(inputs)}"
        found.append(_beside("Present values", note, present_values_table(inputs)))
    if has_schedule(inputs) and read_options(inputs) and not base_of(inputs).measure.is_date:
        found.append(
            _beside("Option finishes", "When each option finishes.", finishes_table(inputs))
        )
    if solutions := [*_solutions(inputs)]:
        found.append(_beside("Design to cost", " ".join(solutions[:2]), solutions_table(inputs)))
    return found


def _beside(title: str, note: str, table: Table) -> Page:
    return Page(title, title, note, table.widths, [replace(table, at="A6")], joins=SHEET)


REPORT = Report(read_options, pages, headline, cautions)

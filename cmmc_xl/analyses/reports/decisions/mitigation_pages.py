"""The mitigations in the order in which to buy them."""

from dataclasses import replace

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.choices import MAX_MITIGATIONS_RERUN
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import listing, rounded_difference
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided
from cmmc_xl.analyses.reports.decisions.mitigations import ranking, saving_for_cost
from cmmc_xl.analyses.reports.decisions.option_pages import SHEET
from cmmc_xl.analyses.reports.decisions.register import read_mitigations
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import quote
from cmmc_xl.pages.page import Axis, Chart, Field, Page, Rule, Series, Table


def mitigations_table(inputs: Inputs) -> Table:
    found = ranking(inputs)
    fields = [
        Field("Risk", "wrap", 40),
        Field("Mitigation cost", "precise", 12),
        Field("Saving", "precise", help="How far the budget falls if this one alone is bought."),
        Field("Saving for cost", "ratio", help="Above 1, it saves more than it costs."),
        Field("Mean saving", "precise", help="How far the mean falls if this one alone is bought."),
        Field("Running cost", "precise", help="Of this one and those above it."),
        Field("Budget", help="Once this one and those above it are bought."),
        Field("Budget with costs", width=12, help="Budget and Running cost together."),
        Field("Buy", "text", 7, "Yes down to the row with the least Budget with costs."),
    ]
    count, rows = len(found.worthwhile), []
    for number, each in enumerate(found.bought):
        alone = [each.mitigation.cost, each.saving, saving_for_cost(each), each.mean_saving]
        in_turn = [each.running_cost, each.budget, each.with_costs]
        rows.append([each.mitigation.name, *alone, *in_turn, "yes" if number < count else "no"])
    return Table.by_rows("Mitigations", fields, rows)


def best_mitigations(inputs: Inputs) -> str:
    """One sentence, for the Brief too."""
    found, summary = ranking(inputs), summary_of(inputs, decided(inputs))
    if not found.bought:
        return ""
    if not (best := found.worthwhile):
        return f"No mitigation lowers the {summary.level} by as much as it costs."
    names = listing([quote(plots.short(each.mitigation.name, 40)) for each in best], 3)
    saving = summary.words(rounded_difference(found.base, best[-1].budget, summary.decimals))
    cost = summary.estimate.measure.words(best[-1].running_cost)
    return f"Mitigating {names} costs {cost}, and lowers the {summary.level} by {saving}."


def curve(inputs: Inputs, at: str) -> Chart:
    found, summary = ranking(inputs), summary_of(inputs, decided(inputs))
    steps = [(0.0, found.base, found.base)]
    steps += [(each.running_cost, each.budget, each.with_costs) for each in found.bought]
    fields = [Field("Spent"), Field("Budget"), Field("With what they cost")]
    table = Table.by_rows("MitigationCurve", fields, steps)
    cost, _, total = steps[len(found.worthwhile)]
    stop = Table.by_rows(
        "MitigationStop", [*fields[:2], Field("Label", "text")], [(cost, total, "Stop here")]
    )
    series = [
        Series(table, "Spent", "Budget", "line", "main"),
        Series(table, "Spent", "With what they cost", "line", "second"),
        Series(
            stop, "Spent", "Budget", "points", "second", "", caption="Label", caption_at="above"
        ),
    ]
    money = summary.estimate.measure
    x = Axis(plots.measure("Spent on mitigation", money.unit), options={"min": 0})
    y = Axis(plots.measure(summary.level, money.label))
    return Chart("The budget as they are bought in turn", "scatter", at, series, x, y)


def pages(inputs: Inputs) -> list[Page]:
    table = replace(mitigations_table(inputs), at="A22", rules=[Rule('=$I23="yes"', "chosen")])
    money = base_of(inputs).measure.label
    note = f"{best_mitigations(inputs)} {f'In {money}. ' if money else ''}Savings do not add up."
    title = "Which risks to spend on"
    charts = [curve(inputs, "A6:I20")]
    return [
        Page("Mitigation results", title, note.strip(), table.widths, [table], charts, joins=SHEET)
    ]


def cautions(inputs: Inputs) -> list[str]:
    count = len(read_mitigations(inputs))
    if not count or ranking(inputs).bought:
        return []
    return [
        f"No mitigation is ranked. Each of the {count:,} needs runs of its own, as delays or "
        f"formulas join their savings, and the limit is then {MAX_MITIGATIONS_RERUN}."
    ]


def headline(inputs: Inputs) -> list[str]:
    return [*filter(None, [best_mitigations(inputs)])]


REPORT = Report(read_mitigations, pages, headline, cautions)

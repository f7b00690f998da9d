"""The pages that say what has changed: by cause, by element, and input by input."""

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.phrases import (
    amount,
    counted,
    decimals_for,
    listing,
    rounded_difference,
    rounded_to_add_up,
)
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.core.subjects import Subject, focus_of, leading_subject, models_in
from cmmc_xl.analyses.core.summary import Tile
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.reports.changes import results
from cmmc_xl.analyses.reports.changes.baseline import CURVE
from cmmc_xl.analyses.reports.changes.movement import (
    BUDGET,
    P50,
    Movement,
    kept_inputs,
    movement,
    never_kept,
)
from cmmc_xl.cells.values import Value
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.schedule.calendars import DAY
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.decimals import tile_decimals
from cmmc_xl.pages.page import Axis, Block, Chart, Field, Page, Rule, Series, Table, text


def moves(inputs: Inputs, subject: Subject | None) -> tuple[dict[str, float], int]:
    """The causes that moved an estimate's budget, in their order, and the decimals to show.

    They are rounded so that they add up to the difference between the rounded budgets.
    """
    moved = movement(inputs)
    if subject is None:
        return {}, 0
    factor = moved.measure(subject).change_factor
    by_cause = moved.by_cause[subject]
    parts = {
        cause: factor * float(values[BUDGET])
        for cause, values in by_cause.items()
        if values[BUDGET]
    }
    if not parts or np.isnan(list(parts.values())).any():
        return parts, 0
    was, now = (factor * float(side.at(subject)[BUDGET]) for side in (moved.before, moved.after))
    decimals = max(decimals_for(was, now), decimals_for(*parts.values()) - 1)
    decimals = 0 if moved.measure(subject).is_date else decimals
    largest = max(parts, key=lambda cause: abs(parts[cause]))
    parts[largest] += rounded_difference(now, was, decimals) - sum(parts.values())
    return dict(
        zip(parts, rounded_to_add_up(list(parts.values()), decimals), strict=True)
    ), decimals


def shown_subject(inputs: Inputs) -> Subject | None:
    """The then-year total where both sides have one, as only it is moved by every cause."""
    moved = movement(inputs)
    then_year = (s for s in moved.after.names if s.model.then_year and s in moved.before.names)
    return next(then_year, leading_subject(inputs))


def headline(inputs: Inputs) -> list[str]:
    wanted = dict.fromkeys([shown_subject(inputs), leading_subject(inputs), *_finishes(inputs)])
    return [_sentence(inputs, subject) for subject in wanted]


def _finishes(inputs: Inputs) -> list[Subject]:
    """The schedule's, if both sides have one."""
    models = (model for model in models_in(inputs) if model.is_schedule)
    subjects = filter(None, (focus_of(inputs, model) for model in models))
    return [subject for subject in subjects if subject in movement(inputs).before.names]


def _sentence(inputs: Inputs, subject: Subject | None) -> str:
    moved = movement(inputs)
    since = f"Since {moved.baseline}"
    if subject is None:
        return f"{since}, there has been nothing to estimate."
    name = moved.names[subject]
    name = f"the {name.lower()}" if subject.model.is_total else name
    parts, decimals = moves(inputs, subject)
    if np.isnan(net := sum(parts.values())):
        return f"{since}, {name} cannot be compared, as it had no estimate then or has none now."
    budget = f"the {percentile_header(inputs.setting(CONFIDENCE))} of {name}"
    if not parts:
        return f"{since}, {budget} has not moved."
    listed = ", ".join(
        f"{_in_sentence(cause)} {amount(parts[cause], '', '+', decimals)}"
        for cause in sorted(parts, key=lambda cause: -abs(parts[cause]))
    )
    measure = moved.measure(subject).of_change
    unit = measure.unit
    prices = "" if measure.then_year else measure.in_prices
    return f"{since}, {budget} has moved by {amount(net, unit, '+', decimals)}{prices}: {listed}."


def _in_sentence(cause: str) -> str:
    return cause if cause.split()[0].isupper() else cause[0].lower() + cause[1:]


def pages(inputs: Inputs) -> list[Page]:
    by_element = [_by_element(inputs)] if movement(inputs).after.parts else []
    return [_by_cause(inputs), *by_element, _by_input(inputs)]


def _by_cause(inputs: Inputs) -> Page:
    moved, subject = movement(inputs), shown_subject(inputs)
    budget = percentile_header(inputs.setting(CONFIDENCE))
    before, after = moved.before.at(subject), moved.after.at(subject)
    measure = moved.measure(subject) if subject else Measure()
    unchanged = Rule("=AND($C34=0,$D34=0,$E34=0)", "muted")
    blocks: list[Block] = [
        plots.tiles(_tiles(before, after, budget, measure)),
        text(
            "A32",
            plots.measure("Movement by cause", _units(inputs, moved.after.names)),
            "heading",
            "units",
        ),
        replace(results.changes_table(inputs), at="A33", rules=[unchanged]),
    ]
    note = f"{headline(inputs)[0]} Causes are applied one at a time, in the order of the chart."
    if moved.quick:
        note += " The split between causes comes from a smaller sample of trials."
    widths = [24, 26, 18, 18, 18, 36, 36]
    return Page("Changes", "What changed", note, widths, blocks, charts(inputs))


def charts(inputs: Inputs) -> list[Chart]:
    moved, subject = movement(inputs), shown_subject(inputs)
    budget = percentile_header(inputs.setting(CONFIDENCE))
    measure = moved.measure(subject) if subject else Measure()
    name = plots.short(moved.names[subject]) if subject else ""
    return [
        _waterfall(
            *moves(inputs, subject), f"{name}: what moved the {budget}", measure.of_change.label
        ),
        _curves(moved, subject, name, measure.label),
    ]


def _tiles(before: Floats, after: Floats, budget: str, measure: Measure) -> list[Tile]:
    """Each change is taken after rounding, so that the tiles add up."""
    shown = [BUDGET, P50]
    decimals = tile_decimals([*before[shown].tolist(), *after[shown].tolist()])
    tiles: list[Tile] = []
    for label, place in zip((budget, "P50"), shown, strict=True):
        was = float(before[place])
        now = float(after[place])
        figures: list[Value] = [was, now, rounded_difference(now, was, decimals)]
        if measure.kind != "amount":
            change = amount(
                measure.change_factor * (now - was), "days" if measure.is_date else "points", "+", 1
            )
            figures = [measure.words(was), measure.words(now), change]
        tiles += map(Tile, (f"{label} at baseline", f"{label} now", f"{label} change"), figures)
    return tiles


def _units(inputs: Inputs, subjects: Collection[Subject]) -> str:
    """Where they differ, each is given with the first estimate that has it."""
    firsts: dict[str, str] = {}
    for subject in subjects:
        measure = movement(inputs).measure(subject)
        firsts.setdefault(
            "days" if measure.is_date else measure.label, movement(inputs).names[subject]
        )
    if len(firsts) == 1:
        return next(iter(firsts))
    return "; ".join(f"{name} in {unit}" for unit, name in firsts.items() if unit)


def _by_element(inputs: Inputs) -> Page:
    rules = [Rule("=$C7=0", "chosen"), Rule("=AND($C7>0,$C8>$C7)", "bold")]
    table = replace(results.element_changes_table(inputs), at="A6", rules=rules)
    budget, moved = percentile_header(inputs.setting(CONFIDENCE)), movement(inputs)
    unit = _units(inputs, moved.after.parts)
    note = (
        f"{plots.measure(f'Shares of the {budget}', unit)}, against {moved.baseline}. "
        "The share of an element that was not changed moves too, when the reserve is shared out "
        f"anew. That is no change of its own, and is on the line {results.REALLOCATION}."
    )
    return Page(
        "Changes by element", "Changes by element", note, table.widths, [table], joins="Changes"
    )


def _by_input(inputs: Inputs) -> Page:
    table = replace(results.changed_inputs_table(inputs), at="A6")
    note = f"Every input that differs from {movement(inputs).baseline}."
    return Page("Changed inputs", "Changed inputs", note, table.widths, [table], joins="Changes")


def _waterfall(parts: dict[str, float], decimals: int, title: str, unit: str) -> Chart:
    changes = np.nan_to_num(list(parts.values()))
    net = float(changes.sum())
    ends = np.cumsum(changes)
    low, high = np.sort([np.append(ends - changes, 0), np.append(ends, net)], axis=0)
    steps = np.append(changes, net)
    # Stacks grow away from zero, so a bar that crosses it is drawn as two.
    above = np.maximum(high, 0) - np.maximum(low, 0)
    below = np.minimum(low, 0) - np.minimum(high, 0)
    is_net = np.arange(len(steps)) == len(steps) - 1
    labels = [
        f"{cause}\n{amount(value, '', '+' if value else '', decimals)}"
        for cause, value in zip((*parts, "Net"), steps.tolist(), strict=True)
    ]
    columns: dict[Field, Floats | list[str]] = {
        Field("Step", "text", 24): labels,
        Field("Gap"): np.maximum(low, 0) + np.minimum(high, 0),
        Field("Net"): np.where(is_net, steps, 0),
    }
    colours = {"Net": "main"}
    for label, chosen, colour in (("Up", steps > 0, "second"), ("Down", steps < 0, "good")):
        for side, lengths in (("above", above), ("below", below)):
            columns[Field(f"{label} {side}")] = np.where(chosen & ~is_net, lengths, 0)
            colours[f"{label} {side}"] = colour
    table = Table.of("ChangesWaterfall", columns)
    series = [Series(table, "Step", "Gap", "gap")]
    series += [Series(table, "Step", y, "fill", colour, "") for y, colour in colours.items()]
    axis = Axis(plots.measure("Change from the baseline", unit))
    return Chart(title, "column", "A9:D30", series, y=axis, stacked=True)


def _curves(moved: Movement, subject: Subject | None, name: str, unit: str) -> Chart:
    curves: dict[str, Floats | None] = {"Baseline": None, "Now": None}
    for label, side in zip(curves, (moved.before, moved.after), strict=True):
        if subject in side.curves:
            curves[label] = np.interp(plots.CURVE, CURVE, side.curves[subject])
    axis = plots.measure("Amount", unit)
    return plots.s_curves(
        "ChangesCurves", f"{name}: S-curves", "E9:G30", axis, curves, ["second", "main"]
    )


def cautions(inputs: Inputs) -> list[str]:
    found = [_not_repriced(inputs)] if _finishes(inputs) and inputs.has(WBS) else []
    if tables := [*never_kept(inputs)]:
        name = movement(inputs).baseline.name
        found.append(
            f"The baseline {name} is from an earlier release. It is recalculated with today's "
            f"{listing(tables)}, so no change to those shows. Keep a new baseline."
        )
    return [*filter(None, found)]


def _not_repriced(inputs: Inputs) -> str:
    from cmmc_xl.analyses.program.tasks.reading import read_schedule

    ends = [read_schedule(each).plan.end // DAY for each in (kept_inputs(inputs), inputs)]
    if (days := ends[1] - ends[0]) == 0 or not growing_rows(inputs):
        return ""
    moved = f"{counted(abs(days), 'day')} {'later' if days > 0 else 'sooner'}"
    return (
        f"The plan finishes {moved} than at "
        f"{movement(inputs).baseline.name}. The amounts are taken as priced for today's plan, so "
        "bring the time-dependent rows up to date if they are not."
    )


REPORT = Report(kept_inputs, pages, headline, cautions)

"""The schedule's figures and result tables, which the sheets and the Python API share."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from cmmc_xl.analyses.core.dates import date_measure
from cmmc_xl.analyses.core.estimate import Estimate, chance_of_all, frontier
from cmmc_xl.analyses.core.money.schema import NEED_DATE
from cmmc_xl.analyses.core.phrases import percent
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.rollup.time.trials import allowance, slips
from cmmc_xl.analyses.program.rollup.years.budget import budget_of
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.cells.formats import epoch
from cmmc_xl.engine.arrays import Floats, Ints, chance_within
from cmmc_xl.engine.schedule.calendars import DAY
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.pages.page import Field, Table

PROJECT_FINISH = "Project finish"
_POINTS = (0.1, 0.5, 0.8, 0.9)
FRONTIER_POINTS = 40


def _serials(inputs: Inputs, row: int | None, moments: ArrayLike) -> Floats:
    """The days of a task's finishes, as the workbook counts them."""
    days = read_schedule(inputs).day_of(row, np.atleast_1d(moments))
    return days - _day_zero(inputs)


def serial_of(inputs: Inputs, day: date) -> float:
    return day.toordinal() - _day_zero(inputs)


def _day_zero(inputs: Inputs) -> float:
    """The ordinal from which the workbook counts its days."""
    return float(epoch(date_measure(inputs, t.SCHEDULE).from_1904).toordinal())


def _estimate(inputs: Inputs, name: str, row: int | None, moments: Ints, planned: int) -> Estimate:
    point = float(_serials(inputs, row, planned)[0])
    return Estimate(name, _serials(inputs, row, moments), point, date_measure(inputs, t.SCHEDULE))


@once
def project_finish(inputs: Inputs) -> Estimate:
    ends, need = slips(inputs).dates.end, inputs.setting(NEED_DATE)
    return replace(
        _estimate(inputs, PROJECT_FINISH, None, ends, read_schedule(inputs).plan.end),
        limit=need and serial_of(inputs, need),
        limit_name="need date",
        opening="the work finishes",
        method="The schedule" + (", with systemic risk" if allowance(inputs) else ""),
    )


def milestones(inputs: Inputs) -> Iterator[tuple[int, Estimate]]:
    """Those that are still to come, in the order of the plan."""
    schedule, finishes = read_schedule(inputs), slips(inputs).dates.finishes
    for row in sorted(schedule.milestones, key=schedule.plan.finishes.__getitem__):
        name = schedule.rows.names[row] or schedule.rows.ids[row]
        yield row, _estimate(inputs, name, row, finishes[row], schedule.plan.finishes[row])


def _dated(header: str, words: str = "") -> Field:
    return Field(header, "date", 13, words)


@once
def finish_table(inputs: Inputs) -> Table:
    ids, confidence = read_schedule(inputs).rows.ids, inputs.setting(CONFIDENCE)
    fields = [
        Field("Name", "wrap", 38),
        _dated("Point estimate", "Its date in the plan."),
        *(_dated(percentile_header(point)) for point in _POINTS),
        _dated("Commit to", "Its percentile at Confidence."),
        Field("Chance on time", "chance", 11, "That it comes no later than planned."),
        Field("Task", "text", 11),
    ]
    named = chain(
        ((ids[row], each) for row, each in milestones(inputs)), [(None, project_finish(inputs))]
    )
    rows = [
        [
            each.name,
            each.point,
            *np.floor(each.percentiles([*_POINTS, confidence])),
            each.chance(each.point),
            task,
        ]
        for task, each in named
    ]
    return Table.by_rows("Finish", fields, rows, key=1, scope="Task")


@once
def tasks_table(inputs: Inputs) -> Table:
    """The open tasks, those with the most effect first."""
    schedule, found = read_schedule(inputs), slips(inputs)
    rows, plan, tasks = np.array([*schedule.ranges], int), schedule.plan, schedule.project.tasks
    criticality = found.dates.criticality[rows]
    effects = criticality * found.sds[rows] / [tasks[row].calendar.pattern.day for row in rows]
    order = np.lexsort((-criticality, -effects.round(9)))
    rows = rows[order]
    finishes = [_serials(inputs, row, plan.finishes[row])[0] for row in rows.tolist()]
    starts = np.minimum(np.array(plan.starts)[rows] // DAY - _day_zero(inputs), finishes)
    columns: dict[Field, Iterable[Any]] = {
        Field("Task", "text", 12): [schedule.rows.ids[row] for row in rows],
        Field("Name", "wrap", 44): [schedule.rows.names[row] or None for row in rows],
        _dated("Start", "In the plan."): starts,
        _dated("Finish", "In the plan."): finishes,
        Field(
            "Criticality", "percent", 11, "The share of trials in which it sets the finish."
        ): criticality[order],
        Field(
            "Effect", "precise", 10, "Criticality times the SD of its duration, in working days."
        ): effects[order],
    }
    return Table.of("Tasks", columns)


def cost_beside(inputs: Inputs) -> Estimate:
    """The WBS's total that is in the prices of Funded amount, or else in those of the budget."""
    totals = [budget_of(inputs), total_of(inputs)]
    return next((each for each in totals if each.limit is not None), totals[0])


def chance_of_both(inputs: Inputs, amount: float | None, day: float | None) -> float:
    """NaN unless both are given."""
    if amount is None or day is None:
        return math.nan
    return chance_of_all(
        [replace(cost_beside(inputs), limit=amount), replace(project_finish(inputs), limit=day)]
    )


@once
def frontier_of(inputs: Inputs) -> list[tuple[float, float]]:
    return frontier(
        cost_beside(inputs), project_finish(inputs), inputs.setting(CONFIDENCE), FRONTIER_POINTS
    )


def balanced(inputs: Inputs) -> tuple[float, float]:
    """The date and amount on the frontier whose own chances are most alike."""
    cost, finish = cost_beside(inputs), project_finish(inputs)

    def gap(point: tuple[float, float]) -> float:
        return abs(chance_within(finish.trials, point[0]) - chance_within(cost.trials, point[1]))

    return min(frontier_of(inputs), key=gap)


@once
def joint_table(inputs: Inputs) -> Table:
    """The first row is the target that Settings gives, as far as it does."""
    cost, finish, confidence = (
        cost_beside(inputs),
        project_finish(inputs),
        inputs.setting(CONFIDENCE),
    )
    level, targets = percentile_header(confidence), {}
    budget, day = cost.percentile(confidence), float(math.floor(finish.percentile(confidence)))
    if cost.limit is not None or finish.limit is not None:
        name = {
            (True, True): "As funded and needed",
            (True, False): f"As funded, by the {level} date",
        }.get(
            (cost.limit is not None, finish.limit is not None), f"As needed, with the {level} cost"
        )
        targets[name] = cost.limit or budget, finish.limit or day
    targets["The point estimates"] = cost.point, finish.point
    targets[f"Each at its own {level}"] = budget, day
    targets[f"Both together at {percent(confidence)}"] = balanced(inputs)[::-1]
    fields = [
        Field("Target", "wrap", 32),
        Field("Funded amount", width=14),
        _dated("Need date"),
        Field("Chance", "chance", help="That both are met."),
        Field("Cost alone", "chance", help="The chance that the amount is enough."),
        Field("Date alone", "chance", help="The chance of finishing by the date."),
    ]
    rows = [
        [
            name,
            amount,
            due,
            chance_of_both(inputs, amount, due),
            cost.chance(amount),
            finish.chance(due),
        ]
        for name, (amount, due) in targets.items()
    ]
    return Table.by_rows("Joint", fields, rows)

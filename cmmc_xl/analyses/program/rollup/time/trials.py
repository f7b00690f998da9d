"""Runs the schedule's trials."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import chain
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.ranges.causes import is_judgment
from cmmc_xl.analyses.core.ranges.draws import bounds_are_absolute, impossible_refusal, pairs_apply
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION, MOVES_WITH
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.analyses.program.correlations import correlation_records, task_pairs, typed_pairs
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.outside.schema import NONE, REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup.time.delays import added_by, read_delays
from cmmc_xl.analyses.program.schema import CORRELATION, MAX_LINKED, WBS
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.reading import read_schedule, too_long
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.copula import Impossible, NormalScores
from cmmc_xl.engine.schedule.calendars import TooLong
from cmmc_xl.engine.schedule.drawing import DrawnDurations, TaskRange, Uncertainty, tabulated
from cmmc_xl.engine.schedule.passes import Dates, forward
from cmmc_xl.engine.schedule.slippage import Allowance
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue, key

_STREAM = "tasks"


class Slips(NamedTuple):
    dates: Dates
    """For the milestones, and the tasks that the WBS names."""
    sds: Floats
    """Of each task's duration, in working minutes."""


@once
def read_uncertainty(inputs: Inputs) -> Uncertainty:
    """Raises `InputError`."""
    schedule, absolute = read_schedule(inputs), bounds_are_absolute(inputs)
    groups, ranges = schedule.rows.records.column(MOVES_WITH), {}
    for row, typed in schedule.ranges.items():
        if typed.varies:
            name = (
                f"with {key(groups[row])}" if groups[row] else f"task {key(schedule.rows.ids[row])}"
            )
            ranges[row] = TaskRange(name, tabulated(typed.distribution(absolute)))
    covered = {row for row, typed in schedule.ranges.items() if is_judgment(inputs, typed)}
    if inputs.setting(REFERENCE_CLASS) == NONE or not any(schedule.ranges[r].high for r in covered):
        covered = set()
    pairs = {names: pair.correlation for names, pair in _pairs(inputs, ranges).items()}
    read_delays(inputs)
    kept, trials = len({*chain(*_kept(inputs))}), inputs.setting(TRIALS)
    if kept * trials > t.MAX_KEPT:
        cause = f"{kept:,} milestones and tasks with costs are too many for {trials:,} trials."
        inputs.problems.add(
            inputs.where(TRIALS), cause, f"Set Trials to {t.MAX_KEPT // kept:,} or fewer."
        )
    inputs.problems.raise_any()
    return Uncertainty(
        ranges, inputs.setting(DEFAULT_CORRELATION), pairs if pairs_apply(inputs) else {}, covered
    )


class _TaskPair(NamedTuple):
    correlation: float
    where: Area | str


def _pairs(inputs: Inputs, ranges: Mapping[int, TaskRange]) -> dict[tuple[str, str], _TaskPair]:
    """By the names of their streams."""
    tasks, records = read_schedule(inputs).rows, correlation_records(inputs)
    found: dict[tuple[str, str], _TaskPair] = {}
    if records is None:
        return found
    is_alone = not (inputs.has(WBS) or inputs.has(UNCERTAIN))
    for typed in [*task_pairs(inputs), *(typed_pairs(inputs) if is_alone else ())]:
        pair = _TaskPair(typed.correlation, records.where(typed.row, CORRELATION))
        try:
            rows = [tasks.find(name) for name in (typed.a, typed.b)]
            own = [ranges[row].name for row in rows if row is not None and row in ranges]
            if len(own) < 2:
                records.without({typed.row: "One of its tasks has no range, or is finished."})
            elif own[0] == own[1] and typed.correlation != 1:
                raise BadValue("These two are one task, or move in step.", "Remove this pair.")
            elif own[0] != own[1] and found.setdefault((min(own), max(own)), pair)[0] != pair[0]:
                raise BadValue("This pair has another correlation too.", "Keep one.")
        except BadValue as bad:
            records.problems.add(pair.where, bad.cause, bad.remedy)
    if len({*chain(*found)}) > MAX_LINKED:
        cause = f"Over {MAX_LINKED} tasks are in Correlations."
        records.problems.add(records.where_header(), cause, "Use Moves with, or set fewer pairs.")
    return found


def _kept(inputs: Inputs) -> tuple[set[int], set[int]]:
    """The tasks whose starts, and those whose finishes, are wanted trial by trial."""
    spans = set(slipping_rows(inputs).values())
    starts = {span.first for span in spans if span.first is not None}
    finishes = {span.last for span in spans if span.last is not None}
    return starts, finishes | {*read_schedule(inputs).milestones}


def schedule_varies(inputs: Inputs) -> bool:
    uncertainty = read_uncertainty(inputs)
    return bool(uncertainty.ranges or uncertainty.covered or read_delays(inputs))


@once
def allowance(inputs: Inputs) -> Allowance | None:
    """For systemic risk, if there is any. A rerun overrides this to hold it."""
    uncertainty, schedule = read_uncertainty(inputs), read_schedule(inputs)
    if not uncertainty.covered:
        return None
    tasks, critical = schedule.project.tasks, schedule.plan.critical
    planned = sum(tasks[row].duration for row in critical)
    ranged = (row for row in critical if row in uncertainty.ranges)
    changes = np.array([uncertainty.ranges[row].minutes - tasks[row].duration for row in ranged])
    if not (planned and len(changes)):
        return Allowance()
    return Allowance.beside(planned, changes, uncertainty.correlation)


@once
def systemic_factors(inputs: Inputs) -> Floats | None:
    own = allowance(inputs)
    if own is None or not read_uncertainty(inputs).covered:
        return None
    return own.factors(inputs.setting(SEED), inputs.setting(TRIALS))


@once
def slips(inputs: Inputs) -> Slips:
    schedule, delays = read_schedule(inputs), dict[int, Floats]()
    for delay in read_delays(inputs):
        for task in delay.minutes:
            delays[task] = delays.get(task, 0) + added_by(inputs, delay, task)
    normal = NormalScores(inputs.setting(TRIALS), inputs.setting(SEED), _STREAM)
    with _refusing(inputs):
        factors = systemic_factors(inputs)
        drawn = DrawnDurations(schedule.project, read_uncertainty(inputs), normal, factors, delays)
        return Slips(forward(schedule.plan.graph, drawn, *_kept(inputs)), drawn.sds)


@contextmanager
def _refusing(inputs: Inputs) -> Iterator[None]:
    try:
        yield
    except TooLong:
        raise too_long(inputs) from None
    except Impossible as impossible:
        pairs, default = (
            _pairs(inputs, read_uncertainty(inputs).ranges),
            inputs.setting(DEFAULT_CORRELATION),
        )
        raise impossible_refusal(impossible, pairs, str, default) from None

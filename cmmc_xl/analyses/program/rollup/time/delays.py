"""The risks that delay tasks, in the same trials in which they cost money."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.experts.topics import topic_key
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.draws import bounds_are_absolute, normal_scores_for
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.analyses.program.rollup.running import before_time, read_program
from cmmc_xl.analyses.program.schema import RISK, RISK_CHANCE, RISK_RANGE, RISKS, WBS, code_key
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.durations import in_days, read_lengths
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.risks import ELEMENT_LEFT_OUT, risk_rows
from cmmc_xl.engine.arrays import Flags, Floats, arranged_like
from cmmc_xl.engine.rollup.simulate import free_risks
from cmmc_xl.engine.sampling import generator, midpoints
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import BadValue, is_blank, quote


class Delay(NamedTuple):
    name: str
    code: str
    """The risk's key in the roll-up."""
    chance: float
    minutes: Mapping[int, TypedRange]
    """For each task that it delays, in that one's working time."""


@once
def read_delays(inputs: Inputs) -> list[Delay]:
    if not (records := inputs.find(RISKS)) or not any(map(records.has, t.DELAY_COLUMNS[1:])):
        return []
    rows = read_wbs(inputs).rows if inputs.has(WBS) else {}
    records, found = risk_rows(inputs).records, []
    cells = zip(*map(records.cells, t.DELAY_COLUMNS), strict=True)
    for row, (name, (_, *figures)) in enumerate(zip(records.column(RISK), cells, strict=True)):
        left_out = records.exclusions.get(records.lines[row])
        if all(map(is_blank, figures)) or (left_out and left_out.reason == ELEMENT_LEFT_OUT):
            continue
        view, code = records.only([row]), f"risk {code_key(name or '')}"
        chance = rows[code].probability if code in rows else _chance(inputs, view)
        minutes = {task: _minutes(inputs, view, task) for task in _tasks(inputs, view, name)}
        known = {task: typed for task, typed in minutes.items() if typed}
        found += [Delay(name, code, chance, known)] if known and chance else []
    inputs.problems.raise_any()
    return sorted(found, key=lambda delay: delay.code)


def _chance(inputs: Inputs, risk: Records) -> float | None:
    panel = pooled(inputs).get(topic_key(risk, 0, RISK_RANGE))
    own: float | None = risk.column(RISK_CHANCE)[0]
    return own if panel is None or panel.chance is None else panel.chance


def _tasks(inputs: Inputs, risk: Records, name: str) -> list[int]:
    schedule, (text,) = read_schedule(inputs), risk.column(t.DELAYED)
    tasks = schedule.rows
    if not text and len(schedule.active) > 1:
        risk.problem(0, t.DELAYED, "This risk has a Delay, but no task.", "Say which it delays.")
        return []
    names = (
        [text] if text and tasks.knows(text) else [*filter(str.strip, re.split("[,;]", text or ""))]
    )
    try:
        rows = [tasks.find(each.strip()) for each in names] or [*schedule.active]
        for summary in tasks.summaries.intersection(rows):
            raise BadValue(f"{quote(tasks.label(summary))} is a summary.", "Name a task under it.")
    except BadValue as bad:
        risk.problem(0, t.DELAYED, bad.cause, bad.remedy)
        return []
    if not (open_ones := [row for row in rows if row is not None and row in schedule.ranges]):
        said = f"{quote(name)} delays nothing, as its task is finished or left out."
        inputs.cautions[said] = None
    return open_ones


def _minutes(inputs: Inputs, risk: Records, task: int) -> TypedRange | None:
    own = read_schedule(inputs).project.tasks[task].calendar.pattern
    (typed,) = read_lengths(inputs, risk, in_days(t.DELAY, risk, own, signed=True))
    return typed and typed.times(own.day)


def added_by(inputs: Inputs, delay: Delay, task: int) -> Floats:
    """What it adds to a task in each trial."""
    occurs, added = occurrences(inputs)[delay.code], np.zeros(inputs.setting(TRIALS), np.float32)
    if count := int(occurs.sum()):
        sizes = delay.minutes[task].distribution(bounds_are_absolute(inputs)).ordered(count)
        # A trial keeps its rank, so a lower chance leaves the others much as they were.
        ranks = generator(inputs.setting(SEED), "delay", delay.code).random(len(occurs))
        added[occurs] = arranged_like(sizes, ranks[occurs])
    return added


@once
def occurrences(inputs: Inputs) -> dict[str, Flags]:
    """By risk, the trials in which it occurs. One that is in no WBS is drawn by itself."""
    delays = read_delays(inputs)
    rows = read_program(inputs).elements if inputs.has(WBS) else {}
    in_wbs = [each.code for each in delays if each.code in rows and each.chance < 1]
    found: dict[str, Flags] = {}
    if any(rows[code].varies for code in in_wbs):
        trials = before_time(inputs)
        found = {code: occurs for code in in_wbs if (occurs := trials.to_go(code) != 0).any()}
    if free := [code for code in in_wbs if code not in found]:
        found |= free_risks(read_program(inputs), normal_scores_for(inputs), free)
    for delay in (each for each in delays if each.code not in found):
        luck = generator(inputs.setting(SEED), "occurs", delay.code)
        found[delay.code] = luck.permutation(midpoints(inputs.setting(TRIALS))) < delay.chance
    return found

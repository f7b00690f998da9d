"""What the base and each option come to."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.choices import BASE, OPTIONS
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.subjects import subjects
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.program.funding.gap import first_year_short, gaps_of
from cmmc_xl.analyses.program.rollup.results import total_of
from cmmc_xl.analyses.program.schedule.results import chance_of_both, project_finish
from cmmc_xl.analyses.program.schema import FUNDING_LINE, WBS
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.reports.decisions.cases import base_of, decided, edited, tried
from cmmc_xl.analyses.reports.decisions.discounting import present_value
from cmmc_xl.analyses.reports.decisions.options import Option, Unknown, in_words, read_options
from cmmc_xl.analyses.reports.decisions.values import like
from cmmc_xl.cells.problems import InputError, Problem, refusal
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.goal_seek import goal_seek
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import BadValue, quote

_CLOSE_ENOUGH = 2e-5
"""How far below the funded amount, as a share of it, a solved budget may be."""


class Solution(NamedTuple):
    """Of design to cost."""

    unknown: Unknown
    value: float | None
    """None where no value gives the funded amount the wanted confidence."""
    funded: Estimate
    """The estimate that has that amount as its limit."""


@dataclass(frozen=True)
class OptionOutcome:
    """It keeps only trials, so that each option's own run can be freed."""

    name: str
    changes: str
    estimate: Estimate
    present_value: Estimate | None
    funded_chance: float
    line_chance: float
    first_year_short: int | None
    finish: Estimate | None = None
    joint_chance: float = math.nan
    cautions: Sequence[str] = ()
    solution: Solution | None = None


@once
def option_outcomes(inputs: Inputs) -> list[OptionOutcome]:
    """The base comes first."""
    found = [_outcome(inputs, inputs, BASE, "The workbook as it is")]
    for option in read_options(inputs):
        try:
            found.append(_of_option(inputs, option, found[0]))
        except InputError as error:
            inputs.problems.extend(_as_its_own(problem, option) for problem in error.problems)
    inputs.problems.raise_any()
    return found


def _as_its_own(problem: Problem, option: Option) -> Problem:
    """A problem of the edited workbook is not one of the real cell that it names."""
    if problem.where in (option.where, *option.typed_at.values()):
        return problem
    where = option.typed_at.get(problem.where)
    at = "" if where else f" at {problem.where}"
    cause = f"With {quote(option.name)}, there is a problem{at}: {problem.cause}"
    return Problem(where or option.where, cause, f"{problem.remedy} Do that with a row of Options.")


def _of_option(inputs: Inputs, option: Option, base: OptionOutcome) -> OptionOutcome:
    edits, changes, solution = option.edits(), option.described, None
    if option.unknown:
        solution = _solved(inputs, option, option.unknown)
        lever = option.unknown.lever
        if solution.value is None:
            changes = [*changes, f"{lever.label}: as it is, since no value fits the funded amount"]
        else:
            edits = option.edits(solution.value)
            changes = [*changes, in_words(lever, like(lever.now, solution.value))]
    with tried(edited(inputs, edits)) as other:
        outcome = _outcome(inputs, other, option.name, "; ".join(changes))
    if not (solution or edits.simulation) and _are_the_same(outcome, base):
        cause = f"{quote(option.name)} changes nothing in {quote(base_of(inputs).name)}."
        remedy = "Check its items and values, or type no under Include."
        raise refusal(option.where, cause, remedy)
    _refuse_idle_changes(inputs, option, outcome, solution.value if solution else None)
    new = [caution for caution in other.cautions if caution not in inputs.cautions]
    if not math.isclose(spent := outcome.estimate.spent, base.estimate.spent):
        was, now = map(base.estimate.measure.words, (base.estimate.spent, spent))
        new.append(f"What is spent goes from {was} to {now}, which no decision can change.")
    cautions = [f"With {quote(option.name)}: {caution}" for caution in new]
    return replace(outcome, cautions=cautions, solution=solution)


def _refuse_idle_changes(
    inputs: Inputs, option: Option, outcome: OptionOutcome, solved: float | None
) -> None:
    """What is typed on a sum counts only where its rows have nothing of their own."""
    for change in (each for each in option.changes if each.lever.is_on_a_sum):
        others = replace(option, changes=[each for each in option.changes if each is not change])
        with suppress(InputError), tried(edited(inputs, others.edits(solved))) as other:
            without = _outcome(inputs, other, "", "")
            if _are_the_same(outcome, without):
                cause = "This is on a sum, whose rows have their own, so it changes nothing."
                inputs.problems.add(change.lever.where, cause, "Change those rows instead.")


def _outcome(inputs: Inputs, other: Inputs, name: str, changes: str) -> OptionOutcome:
    estimate, funded = _estimate(inputs, other), _funded(inputs, other)
    has_line = other.has(FUNDING_LINE) and other.has(WBS) and gaps_of(other).is_tested.any()
    finish = project_finish(other) if has_schedule(other) else None
    both = (
        chance_of_both(other, funded.limit, finish.limit)
        if finish and funded and other.has(WBS)
        else math.nan
    )
    return OptionOutcome(
        name,
        changes,
        _bare(estimate),
        present_value(other),
        funded.chance(funded.limit) if funded else math.nan,
        gaps_of(other).joint_chance if has_line else math.nan,
        first_year_short(other) if has_line else None,
        finish and _bare(finish),
        both,
    )


def _estimate(inputs: Inputs, other: Inputs) -> Estimate:
    subject, base = decided(inputs), base_of(inputs)
    if subject not in subjects(other) or has_schedule(other) != has_schedule(inputs):
        cause = f"There is no longer an estimate of {quote(base.name)}."
        raise refusal(OPTIONS.name, cause, "Keep it, and give each row its years.")
    estimate = summary_of(other, subject).estimate
    if estimate.measure != base.measure:
        cause = f"{quote(base.name)} is in other money than the base."
        raise refusal(OPTIONS.name, cause, "Keep its unit and its prices.")
    return estimate


def _funded(inputs: Inputs, other: Inputs) -> Estimate | None:
    """The funded amount may be in the prices of the other total."""
    totals = [_estimate(inputs, other), *([total_of(other)] if other.has(WBS) else [])]
    return next((each for each in totals if each.limit is not None), None)


def _bare(estimate: Estimate) -> Estimate:
    trials = estimate.trials
    return Estimate(
        estimate.name,
        estimate.sample,
        estimate.point,
        estimate.measure,
        estimate.limit,
        joint=lambda: trials,
        exact=estimate.exact,
        spent=estimate.spent,
    )


def _are_the_same(first: OptionOutcome, second: OptionOutcome) -> bool:
    def figures(outcome: OptionOutcome) -> Floats:
        discounted = outcome.present_value or outcome.estimate
        chances = [outcome.estimate.point, outcome.funded_chance, outcome.line_chance]
        finish = outcome.finish or outcome.estimate
        chances += [finish.point, finish.limit or 0.0]
        return np.concatenate([outcome.estimate.trials, discounted.trials, finish.trials, chances])

    ours, theirs = figures(first), figures(second)
    return np.allclose(ours, theirs, 1e-12, 0, equal_nan=True)


def _solved(inputs: Inputs, option: Option, unknown: Unknown) -> Solution:
    confidence, runs = inputs.setting(CONFIDENCE), dict[float, Estimate]()

    def run(value: float) -> Estimate:
        if value not in runs:
            with tried(edited(inputs, option.edits(value))) as other:
                if (funded := _funded(inputs, other)) is None:
                    cause = "There is no funded amount to solve for."
                    remedy = "Give Funded amount in Settings, or the output cell a Budget."
                    raise refusal(unknown.lever.where, cause, remedy)
                runs[value] = _bare(funded)
        return runs[value]

    def excess(value: float) -> float:
        try:
            funded = run(value)
        except (InputError, BadValue):
            return math.nan
        return funded.percentile(confidence) - (funded.limit or 0.0)

    tolerance = _CLOSE_ENOUGH * abs(run(unknown.start).limit or 0.0)
    value = goal_seek(excess, unknown.start, tolerance, unknown.is_whole)
    if len(runs) > 1 and len(set(map(excess, runs))) == 1:
        cause = f"{quote(unknown.lever.label)} does not move the budget."
        raise refusal(unknown.lever.where, cause, "Solve for something that does.")
    return Solution(unknown, value, run(unknown.start if value is None else value))

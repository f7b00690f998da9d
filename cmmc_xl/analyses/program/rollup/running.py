"""Puts the WBS in the unit and the prices of its total, and rolls it up."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from cmmc_xl.analyses.core.ranges.draws import (
    compared_with,
    impossible_refusal,
    normal_scores_for,
    pairs_apply,
)
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.rollup.actuals import elements_to_go
from cmmc_xl.analyses.program.rollup.stretching import stretches, time_varies
from cmmc_xl.analyses.program.rollup.years.moved import MovedYears
from cmmc_xl.analyses.program.schema import POINT
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.price_factors import PriceFactors, price_factors
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import taken_estimates, unit_factors
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.copula import Impossible
from cmmc_xl.engine.rollup.results import TreeTrials
from cmmc_xl.engine.rollup.simulate import Program, roll_up, weighted_sums
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key, quote

if TYPE_CHECKING:
    from cmmc_xl.analyses.program.rollup.joined import Joined

T = TypeVar("T")


@once
def converted_rows(inputs: Inputs) -> dict[str, RangeRow]:
    """Each row, with the rate that brings its cost to go to the unit and prices of the total."""
    wbs, factors = read_wbs(inputs), dict(unit_factors(inputs))
    for code, own in price_factors(inputs).items():
        factors[code] = factors.get(code, 1.0) * own.to_go
    if inputs.today is inputs:  # A baseline runs as it was kept.
        _check_taken_once(inputs)
    inputs.problems.raise_any()
    return {code: replace(r, rate=r.rate * factors.get(code, 1.0)) for code, r in wbs.rows.items()}


def _check_taken_once(inputs: Inputs) -> None:
    """A risk, or a row with a Rate of its own, is a share of what it takes and no second copy."""
    taken = taken_estimates(inputs)
    rows = [row for row in read_wbs(inputs).rows.values() if row.source and row.probability == 1]
    for whole in rows if len(taken) > 1 else ():
        estimate = taken[key(whole.source or "")]
        within = {part.key for part in estimate.parts()} if estimate.spent else set()
        for part in rows:
            if key(part.source or "") in within and part.rate == whole.rate:
                cause = (
                    f"{quote(part.source)} would count twice, as {whole.where} takes all of "
                    f"{quote(estimate.name)}."
                )
                inputs.problems.add(part.where, cause, "Take either the whole or its elements.")


@once
def _own_program(inputs: Inputs) -> Program:
    """With each row as it would be alone."""
    wbs = read_wbs(inputs)
    elements = elements_to_go(inputs, converted_rows(inputs))
    pairs = {codes: pair.correlation for codes, pair in wbs.pairs.items() if pairs_apply(inputs)}
    inputs.problems.raise_any()
    return Program(wbs.tree, elements, inputs.setting(DEFAULT_CORRELATION), pairs)


@once
def joined(inputs: Inputs) -> "Joined | None":
    """The WBS with the workbook's formulas, if those move any row, or there are output cells."""
    if not read_wbs(inputs).links:
        return None
    compared_with(inputs)  # It samples from its own inputs, so a rerun beside them needs another.
    # Imported here, so that a plain WBS does not load the evaluator of formulas.
    from cmmc_xl.analyses.program.rollup.joined import join

    return join(inputs, _own_program(inputs), converted_rows(inputs))


@once
def read_program(inputs: Inputs) -> Program:
    if whole := joined(inputs):
        return whole.program
    program = _own_program(inputs)
    elements = dict(program.elements)
    for code, (stretch,) in stretches(inputs, in_trials=False).items():
        point = elements[code].point * float(stretch)
        elements[code] = replace(elements[code], worked_point=point, is_moved=time_varies(inputs))
    return replace(program, elements=elements) if growing_rows(inputs) else program


def is_all_spent(inputs: Inputs) -> bool:
    program = read_program(inputs)
    spent = program.spent[TOTAL]
    if not spent or any(element.varies for element in program.elements.values()):
        return False
    return abs(program.to_go({})[TOTAL]) <= 1e-9 * abs(spent)


def rolled_up(inputs: Inputs) -> TreeTrials:
    """Every row's trials.

    Only the latest are kept, among these inputs and their reruns, as they can take 400 MB.
    """
    normal_scores_for(inputs)  # Callers rest on these even where the trials are there already.
    read_program(inputs)
    by_time = stretches(inputs, in_trials=True)
    latest: dict[Inputs, TreeTrials] = inputs.shared.setdefault(rolled_up, {})
    if inputs not in latest:
        latest.clear()
        latest[inputs] = _roll_up(inputs, by_time)
    return latest[inputs]


def before_time(inputs: Inputs) -> TreeTrials:
    """The trials before any row grows with the schedule, which show when each risk occurs."""
    return _roll_up(inputs, {}) if growing_rows(inputs) else rolled_up(inputs)


def _roll_up(inputs: Inputs, by_time: Mapping[str, Floats]) -> TreeTrials:
    def stretched(rows: Mapping[str, Floats]) -> dict[str, Floats]:
        return {code: rows[code] * stretch for code, stretch in by_time.items()}

    normal = normal_scores_for(inputs)
    if whole := joined(inputs):
        return _run(inputs, partial(whole.roll_up, normal=normal, stretches=by_time), whole.program)
    return _run(inputs, partial(roll_up, normal=normal, rework=stretched), read_program(inputs))


@once
def moved_years(inputs: Inputs) -> MovedYears:
    """Those of the rows whose formulas move money between years."""
    if (whole := joined(inputs)) is None or not whole.formulas.years:
        return MovedYears(inputs.setting(TRIALS))
    rolled_up(inputs)
    return whole.years


@once
def points_to_go(inputs: Inputs) -> dict[str, float]:
    """Each row's point estimate, less what it has spent."""
    wbs, program, stated = read_wbs(inputs), read_program(inputs), {}
    for code, point in wbs.points.items():
        factors = price_factors(inputs).get(code, PriceFactors())
        stated[code] = (point - program.spent[code] / factors.spent) * factors.to_go
        if program.spent[code] > 0 and stated[code] < -1e-9 * program.spent[code]:
            records, row = wbs.places[code]
            cause = "This is less than what the row has spent."
            raise refusal(records.where(row, POINT), cause, "Include that in it, or clear it.")
    return program.to_go(stated)


@once
def points(inputs: Inputs) -> Floats:
    """Each row's point estimate at completion, in the order of the tree's codes."""
    spent, to_go = read_program(inputs).spent, points_to_go(inputs)
    return np.array([spent[code] + to_go[code] for code in read_wbs(inputs).tree.codes])


def sums_of_rows(inputs: Inputs, weightings: Sequence[Mapping[str, float]]) -> list[Floats]:
    """The trials of the sum of all rows, and then of each weighted sum of their costs to go.

    Under an assumption only those are wanted, and the rows' trials are not kept.
    """
    program = read_program(inputs)
    everything = dict.fromkeys(program.elements, 1.0)
    others = [weights for weights in weightings if weights != everything]
    is_rolled_up = inputs in inputs.shared.get(rolled_up, ())
    if (
        inputs.is_assumed
        and program.varying
        and not (is_rolled_up or joined(inputs) or growing_rows(inputs))
    ):
        normal = normal_scores_for(inputs)
        alone = partial(weighted_sums, normal=normal, weightings=[everything, *others])
        to_go, *sums = _run(inputs, alone, program)
        total = to_go + program.spent[TOTAL]
    else:
        rollup = rolled_up(inputs)
        total = rollup.trials[-1].copy()
        to_go = total - program.spent[TOTAL]
        sums = [rollup.weighted_sum(weights) for weights in others]
    return [total, *(to_go if w == everything else sums[others.index(w)] for w in weightings)]


def _run(inputs: Inputs, simulate: Callable[[Program], T], program: Program) -> T:
    try:
        return simulate(program)
    except Impossible as impossible:
        if program.correlation == 1 and not impossible.by_themselves:
            return simulate(replace(program, pairs={}))  # Then every row is in step.
        wbs = read_wbs(inputs)
        raise impossible_refusal(impossible, wbs.pairs, wbs.shown, program.correlation) from None

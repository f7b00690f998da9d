"""Systemic risk: what moves a whole estimate, beyond the ranges and the risks that were typed."""

import math
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH, SYSTEMIC_RISK, Driver, Estimate, Part
from cmmc_xl.analyses.core.rerun import Overrides, rerun
from cmmc_xl.analyses.core.settings import SEED, TRIALS
from cmmc_xl.analyses.program.outside.model import growth_of, read_record
from cmmc_xl.analyses.program.outside.schema import NONE, REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup.coverage import coverage, likely_points
from cmmc_xl.analyses.program.rollup.running import read_program, sums_of_rows
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.rollup import growth
from cmmc_xl.inputs.reader import Inputs, once


@dataclass(frozen=True, eq=False)
class SystemicRisk:
    covered: float
    """The most likely cost of the rows that it applies to."""
    factor: Estimate
    """What that part is multiplied by."""
    trials: Floats
    """What it adds to the total."""
    shift: Floats
    """The part of that which is the record's move of the median."""

    @property
    def part(self) -> Part:
        return Part(SYSTEMIC_RISK, SYSTEMIC_RISK, 0.0, self.trials)

    def driver(self, scale: float = 1) -> Driver:
        low, high = (scale * self.covered * (self.factor.percentiles(LOW_AND_HIGH) - 1)).tolist()
        return Driver(SYSTEMIC_RISK, low, high, scale * self.trials)


class _Sums(NamedTuple):
    """Trials of the rows, all together and as `Coverage` weights them."""

    total: Floats
    covered: Floats
    shifted: Floats
    steady: Floats


@once
def is_wanted(inputs: Inputs) -> bool:
    """With nothing uncertain, only a class or a record asks for it."""
    named = inputs.setting(REFERENCE_CLASS)
    return named != NONE and bool(named or read_record(inputs) or read_program(inputs).varying)


@once
def _sums(inputs: Inputs) -> _Sums:
    return _Sums(*sums_of_rows(inputs, coverage(inputs) if is_wanted(inputs) else [{}, {}, {}]))


def plain_trials(inputs: Inputs) -> Floats:
    """The total's, without systemic risk."""
    return _sums(inputs).total


@once
def shift(inputs: Inputs) -> float:
    """How far the record moves the median, in logs. A rerun overrides this to hold it."""
    steady, points = coverage(inputs).steady, likely_points(inputs)
    costs = math.fsum(weight * max(points[code], 0.0) for code, weight in steady.items())
    skew = float(np.median(_sums(inputs).steady)) - _point(inputs, steady)
    own_growth = math.log(max(1 + skew / costs, 1e-9)) if costs else 0.0
    return growth.shift(growth_of(inputs), own_growth, len(read_record(inputs)))


@once
def systemic_risk(inputs: Inputs) -> SystemicRisk | None:
    sums = _sums(inputs)
    if not sums.covered.any():
        return None
    ordered = growth.factors(growth_of(inputs), inputs.setting(TRIALS))
    factors = growth.in_trial_order(ordered, inputs.setting(SEED))
    by = math.exp(shift(inputs)) if sums.shifted.any() else 1.0
    moved = (by - 1) * sums.shifted
    trials = (sums.covered + moved) * factors - sums.covered
    point = _point(inputs, coverage(inputs).covered)
    return SystemicRisk(point, Estimate(SYSTEMIC_RISK, by * factors, 1.0), trials, moved * factors)


def plain_rerun(
    inputs: Inputs, tied_rows: Collection[str], estimate: Callable[[Inputs], Estimate]
) -> Callable[[], Estimate] | None:
    """For an estimate that the schedule moves through these rows. None if it needs no rerun."""
    if not tied_rows:
        return None
    from cmmc_xl.analyses.program.rollup.time.trials import read_uncertainty

    def run() -> Estimate:
        # Not `once`, as a rerun under other assumptions would take over these inputs.
        if plain_rerun not in inputs.derived:
            inputs.derived[plain_rerun] = rerun(inputs, Overrides(settings={REFERENCE_CLASS: NONE}))
        found = estimate(inputs.derived[plain_rerun])
        return found.plain or found  # An option holds `is_wanted`.

    return run if read_uncertainty(inputs).covered else None


def multiplier(inputs: Inputs, code: str) -> Floats | float:
    """In each trial, what systemic risk makes of a rise of 1 in a row."""
    if (systemic := systemic_risk(inputs)) is None:
        return 1.0
    covered, shifted = coverage(inputs).covered[code], coverage(inputs).shifted[code]
    by = math.exp(shift(inputs)) if _sums(inputs).shifted.any() else 1.0
    return 1 - covered + (covered + (by - 1) * shifted) * systemic.factor.sample / by


def _point(inputs: Inputs, weights: Mapping[str, float]) -> float:
    return math.fsum(weight * likely_points(inputs)[code] for code, weight in weights.items())

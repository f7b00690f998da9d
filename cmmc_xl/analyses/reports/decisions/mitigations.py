"""What each mitigation saves, alone and as they are bought in turn."""

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.choices import MAX_MITIGATIONS_RERUN
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.program.rollup.running import rolled_up
from cmmc_xl.analyses.program.rollup.systemic import multiplier
from cmmc_xl.analyses.program.rollup.time.delays import read_delays
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.decisions.cases import assuming, base_of, decided, tried
from cmmc_xl.analyses.reports.decisions.register import Mitigation, read_mitigations
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs, once

_MOST_RERUN = 5
"""Up to so many are each given a run of their own."""
_MOST_UNEXPLAINED = 0.02


class Bought(NamedTuple):
    mitigation: Mitigation
    saving: float
    """How far the budget falls if it alone is bought."""
    mean_saving: float
    running_cost: float
    budget: float
    """Once it and those before it are bought, without what they cost."""

    @property
    def with_costs(self) -> float:
        return self.budget + self.running_cost


class BuyingOrder(NamedTuple):
    base: float
    """The budget with none."""
    bought: list[Bought]

    @property
    def worthwhile(self) -> list[Bought]:
        """As far down as gives the least budget with their costs."""
        totals = [self.base, *(each.with_costs for each in self.bought)]
        return self.bought[: totals.index(min(totals))]


@once
def ranking(inputs: Inputs) -> BuyingOrder:
    mitigations, base = read_mitigations(inputs), base_of(inputs)
    confidence = inputs.setting(CONFIDENCE)
    delaying = {each.code for each in read_delays(inputs)} if slipping_rows(inputs) else set()
    has_delays = any(each.code in delaying for each in mitigations)
    is_many = len(mitigations) > _MOST_RERUN and not has_delays
    savings = _savings(inputs, mitigations) if is_many else None
    if savings is None and len(mitigations) > MAX_MITIGATIONS_RERUN:
        return BuyingOrder(base.percentile(confidence), [])

    @cache
    def with_bought(numbers: frozenset[int]) -> tuple[float, float]:
        if savings is None:
            with tried(_mitigated(inputs, [mitigations[n] for n in numbers])) as other:
                trials = _trials(inputs, other)
        else:
            trials = base.trials - np.isin(range(len(savings)), [*numbers]) @ savings
        estimate = Estimate("", trials)
        return estimate.percentile(confidence), estimate.mean

    budget, alone = base.percentile(confidence), []
    for number, mitigation in enumerate(mitigations):
        lower, mean = with_bought(frozenset([number]))
        alone.append(Bought(mitigation, _less(budget, lower), _less(base.mean, mean), 0.0, 0.0))
    order = sorted(range(len(alone)), key=lambda number: _rank(alone[number]))
    bought, cost = [], 0.0
    for count, number in enumerate(order, 1):
        cost += mitigations[number].cost
        left = with_bought(frozenset(order[:count]))[0]
        bought.append(alone[number]._replace(running_cost=cost, budget=left))
    return BuyingOrder(budget, bought)


def _less(before: float, after: float) -> float:
    return 0.0 if math.isclose(before, after, rel_tol=1e-12) else before - after


def saving_for_cost(each: Bought) -> float:
    if each.mitigation.cost:
        return each.saving / each.mitigation.cost
    return math.copysign(math.inf, each.saving) if each.saving else 0.0


def _rank(each: Bought) -> tuple[float, float, str]:
    return -saving_for_cost(each), -each.saving, each.mitigation.code


def _mitigated(inputs: Inputs, mitigations: Sequence[Mitigation]) -> Inputs:
    wbs = read_wbs(inputs)
    rows = {**wbs.rows, **{each.code: each.row for each in mitigations}}
    other = assuming(inputs, {read_wbs: replace(wbs, rows=rows)})
    rolled_up(other)
    return other


def _trials(inputs: Inputs, other: Inputs) -> Floats:
    return decided(inputs).estimate(other).trials


def _savings(inputs: Inputs, mitigations: Sequence[Mitigation]) -> Floats | None:
    """What each takes off each trial, from one run with them all. None if those do not add up.

    A risk's fall reaches the total through fees, formulas and inflation. The weight that it has
    there is found by least squares.
    """
    falls = np.array([rolled_up(inputs).rows[each.code] for each in mitigations])
    other = _mitigated(inputs, mitigations)
    for fall, each in zip(falls, mitigations, strict=True):
        fall -= rolled_up(other).rows[each.code]
        fall *= multiplier(inputs, each.code)
    saved = base_of(inputs).trials - _trials(inputs, other)
    sizes = np.linalg.norm(falls, axis=1)
    moving = falls[sizes > 0] / sizes[sizes > 0, None]
    weights, _, rank, _ = np.linalg.lstsq(moving @ moving.T, moving @ saved, rcond=1e-9)
    unexplained = np.linalg.norm(saved - weights @ moving)
    if rank < len(moving) or unexplained > _MOST_UNEXPLAINED * np.linalg.norm(saved):
        return None
    falls[sizes > 0] = weights[:, None] * moving
    return falls

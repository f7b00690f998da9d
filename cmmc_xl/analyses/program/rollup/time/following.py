"""How the rows' amounts and years follow the schedule."""

import math
from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import Driver, Estimate
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.rollup.running import points_to_go, rolled_up
from cmmc_xl.analyses.program.rollup.time.trials import slips
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.ties import (
    Span,
    Tie,
    as_planned,
    calendar_of,
    costs_begin,
    in_fiscal_years,
    priced,
)
from cmmc_xl.engine.arrays import Floats, Ints, ratio
from cmmc_xl.inputs.reader import Inputs, once

SLIP = "The schedule's slip"
_HORIZON = 0.99
"""The budget has years for so many of the trials. What the others spend later is in its last."""


class Timed(NamedTuple):
    """A span's moments, by trial or in the plan alone."""

    starts: Ints
    finishes: Ints


def timed(inputs: Inputs, span: Span, in_trials: bool) -> Timed:
    """The part of it that is still to come."""
    plan = as_planned(inputs, span)
    if not in_trials:
        return Timed(*(np.array([moment], np.int32) for moment in plan))
    dates, now = slips(inputs).dates, costs_begin(inputs, read_schedule(inputs))
    if span.first is None or span.last is None:
        return Timed(np.full_like(dates.end, plan.start), np.maximum(dates.end, plan.start))
    starts = np.maximum(dates.starts[span.first], now)
    return Timed(starts, np.maximum(dates.finishes[span.last], starts))


@once
def stretches_of(inputs: Inputs, in_trials: bool) -> dict[str, Floats]:
    """What each growing row's cost to go is multiplied by."""

    @cache
    def stretch(tie: Tie) -> Floats:
        calendar, own = (
            calendar_of(read_schedule(inputs), tie.span),
            timed(inputs, tie.span, in_trials),
        )
        start, finish = map(calendar.working_at, priced(inputs, tie.span))
        if finish <= start:
            return np.ones(len(own.starts))
        longer = (calendar.working(own.finishes) - calendar.working(own.starts)) / (finish - start)
        grown: Floats = 1 + tie.share * (longer - 1)
        return grown

    return {code: stretch(tie) for code, tie in growing_rows(inputs).items()}


class YearMover:
    """Takes what is planned for a fiscal year to the years in which a span puts it.

    Within a year, money is spent evenly over the part that the span covers. Time between the
    span's ends stretches evenly, and time beyond either end moves with that end.
    """

    def __init__(self, inputs: Inputs, span: Span, in_trials: bool = True) -> None:
        self._start, self._finish = in_fiscal_years(inputs, priced(inputs, span)).tolist()
        self._starts, self._finishes = in_fiscal_years(inputs, timed(inputs, span, in_trials))

    def _moved(self, time: float) -> Floats:
        length = self._finish - self._start
        through = min(max((time - self._start) / length, 0), 1) if length else 1
        slip = (self._starts - self._start) * (1 - through) + (
            self._finishes - self._finish
        ) * through
        moved: Floats = time + slip
        return moved

    def _ends(self, year: int) -> tuple[Floats, Floats]:
        start, finish = max(self._start, year), min(self._finish, year + 1)
        if start > finish or (
            start == finish and not year <= self._start == self._finish < year + 1
        ):
            start, finish = year, year + 1
        return self._moved(start), self._moved(finish)

    def last_year(self, year: int) -> int:
        """The last that the budget needs for money that is planned for this one."""
        return max(math.ceil(np.quantile(self._ends(year)[1], _HORIZON) - 1e-9) - 1, year)

    def add(self, grid: Floats, years: Ints, first_open: int, year: int, amounts: Floats) -> None:
        """`grid` is by year and trial."""
        starts, finishes = self._ends(year)
        lengths = np.maximum(finishes - starts, 1e-9)
        ends = math.floor(starts.min()), math.ceil(finishes.max() - 1e-9) - 1
        first, last = np.clip(ends, max(first_open, years[0]), years[-1]).tolist()
        before: Floats | float = 0.0
        for own in range(first, last):
            share = ((own + 1 - starts) / lengths).clip(0, 1)
            grid[own - years[0]] += amounts * (share - before)
            before = share
        grid[max(first, last) - years[0]] += amounts * (1 - before)


def slip_driver(inputs: Inputs, weights: Mapping[str, float]) -> list[Driver]:
    """What time adds to a total in which each row counts by its weight."""
    rows, points = rolled_up(inputs), points_to_go(inputs)
    planned = stretches_of(inputs, False)
    effect, alone = np.zeros((2, inputs.setting(TRIALS)))
    for code, stretch in stretches_of(inputs, True).items():
        effect += weights[code] * (rows.to_go(code) - without_time(inputs, code))
        alone += weights[code] * points[code] * (np.nan_to_num(ratio(stretch, planned[code])) - 1)
    driver = Estimate(SLIP, alone, 0.0).as_driver()
    return [driver._replace(effect=effect)] if np.ptp(alone) else []


def without_time(inputs: Inputs, code: str) -> Floats:
    """A growing row's cost to go, were the schedule to go as planned."""
    over = ratio(stretches_of(inputs, False)[code], stretches_of(inputs, True)[code])
    return rolled_up(inputs).to_go(code) * np.nan_to_num(over)

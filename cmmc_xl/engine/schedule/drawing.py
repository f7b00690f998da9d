"""Draws each task's duration as a pass comes to it.

A network may have thousands of ranges. So each is looked up from its normal score, with no sorting
and no matrix. Only the tasks in a set pair go through the copula.
"""

import math
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from cmmc_xl.engine.arrays import Floats, Ints
from cmmc_xl.engine.normal import normal_scores
from cmmc_xl.engine.ranges.copula import NormalScores, Pairs, correlated_scores
from cmmc_xl.engine.ranges.distributions import Distribution
from cmmc_xl.engine.ranges.sample import loading_for
from cmmc_xl.engine.sampling import NamedBits
from cmmc_xl.engine.schedule.events import Arc
from cmmc_xl.engine.schedule.tasks import Project

_COMMON = "common"
"""In the copula, the factor that the tasks with no set pair share."""
_STRATA = 1_024
_STEPS_IN_AN_SD = 256
_REACH = 8 * _STEPS_IN_AN_SD
"""Scores are whole steps, counted from this far below zero."""


@cache
def _strata() -> Ints:
    """For each step of a score, the equally likely stratum that it is in."""
    edges = ndtri(np.arange(1, _STRATA) / _STRATA) * _STEPS_IN_AN_SD + _REACH
    return np.searchsorted(edges, np.arange(2 * _REACH))


def _steps(scores: Floats) -> Ints:
    return np.rint(scores * _STEPS_IN_AN_SD).astype(np.int16)


@lru_cache(maxsize=4)
def _noise(loading: float) -> Ints:
    """Equally likely values of the part of a score that is a task's own."""
    return _steps(max(1 - loading**2, 0) ** 0.5 * normal_scores(2**16))


class TaskRange(NamedTuple):
    name: str
    """Its random stream. Tasks that move in step share one."""
    minutes: Floats
    """Its equally likely durations, from `tabulated`."""


def tabulated(spread: Distribution) -> Floats:
    return np.maximum(spread.ordered(_STRATA), 0).astype(np.float32)


@dataclass(frozen=True)
class Uncertainty:
    ranges: Mapping[int, TaskRange]
    correlation: float
    pairs: Pairs
    """Between the names of streams."""
    covered: Collection[int] = ()
    """The tasks that systemic risk stretches."""


class DrawnDurations:
    """Raises `Impossible` for pairs that cannot be."""

    def __init__(
        self,
        project: Project,
        uncertainty: Uncertainty,
        normal: NormalScores,
        factors: Floats | None = None,
        delays: Mapping[int, Floats] = {},
    ) -> None:
        """`factors` are those of systemic risk, and `delays` what risks add to tasks."""
        self.trials = normal.trials
        self._bits = NamedBits(normal.seed, normal.stream, normal.trials)
        self._tasks, self._uncertainty, self._delays = project.tasks, uncertainty, delays
        self._factors = None if factors is None else factors.astype(np.float32)
        self._weights = np.full(self.trials, 1 / self.trials, np.float32)
        self.sds = np.zeros(len(project.tasks))
        """Of each duration that has been drawn, in working minutes."""
        loading = loading_for(uncertainty.correlation)
        paired = dict.fromkeys(chain.from_iterable(uncertainty.pairs), loading)
        has_others = any(own.name not in paired for own in uncertainty.ranges.values())
        loadings = paired | ({_COMMON: 1.0} if has_others else {})
        scores = dict(correlated_scores(loadings, {}, uncertainty.pairs, normal))
        self._common = _steps(loading * scores.pop(_COMMON, np.zeros(1))) + _REACH
        self._paired = {name: _steps(each) + _REACH for name, each in scores.items()}
        self._noise = _noise(loading)

    def of(self, task: int) -> Ints | int:
        minutes: Any = self._tasks[task].duration
        if (own := self._uncertainty.ranges.get(task)) is not None:
            minutes = own.minutes.take(_strata()).take(self._scores(own.name), mode="clip")
        if self._factors is not None and task in self._uncertainty.covered:
            minutes = minutes * self._factors
        if task in self._delays:
            minutes = np.maximum(minutes + self._delays[task], 0)
        if isinstance(minutes, int):
            return minutes
        whole: Ints = np.rint(minutes, out=minutes).astype(np.int32)
        minutes -= minutes @ self._weights
        self.sds[task] = math.sqrt(minutes @ minutes / self.trials)
        return whole

    def lag(self, arc: Arc, task: int | None) -> Ints | int:
        """A lag in working time stands for work, and so stretches as work does."""
        source, covered = arc.source.task, self._uncertainty.covered
        is_work = arc.calendar is not None and not arc.calendar.is_clock
        if arc.is_share and source is not None:
            factors: Any = self.of(source) / self._tasks[source].duration
        elif is_work and self._factors is not None and source in covered and task in covered:
            factors = self._factors
        else:
            return arc.lag
        stretched: Ints = np.rint(arc.lag * factors).astype(np.int32)
        return stretched

    def _scores(self, name: str) -> Ints:
        if name in self._paired:
            return self._paired[name]
        bits = self._bits.draw(name)
        scores: Ints = self._common + self._noise.take(bits, mode="wrap")
        return scores

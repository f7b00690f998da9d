"""How far actuals stray from their estimates, for systemic risk (AACE's term).

A project's growth, ln(actual / estimate), is μ + σ·t₆. Offices differ in μ and σ, so a prior from
public projects is updated on a grid by the office's own record.

Such a fit would take a few large overruns for strays. So the forecast mixes it with the record
itself, smoothed, as the predictive distribution of a Dirichlet process does.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.measures import POINTS, Outcomes
from cmmc_xl.engine.sampling import generator, midpoints

CAP = 10.0
"""No draw is more than so many times the median, or less than that share of it.

In money, a t distribution has no finite mean.
"""
SHARE_OF_SPREAD = 0.8
"""Of growth's spread, the part that typed ranges do not account for."""
HALF_WEIGHT_AT = 3
"""The number of past estimates at which their median counts for as much as the ranges' does."""

_MOST_OWN_GROWTH = float(np.log(1.5))
"""Ranges that lean further say something of this estimate that no record should undo."""
_BIAS_SCALE = 0.059
"""Between offices, μ is a t₃ of this scale."""
_LOG_SCATTER_SD = 0.51
_WORTH_OF_THE_FIT = 10
"""In past projects, against the record itself."""
_BANDWIDTH = 0.5
"""Of the record's smoothing, as a share of σ."""
_WIDEST_BOX = ((-7.0, 7.0), (-5.3, 2.5))
"""Of the grid: for μ in its stretched coordinate, and for ln σ."""
_GRID = (61, 41)
_ZOOMS = 3
_NEGLIGIBLE = 14.0
"""A cell whose log weight is this far below the largest counts for nothing."""
_STEPS = np.sinh(np.linspace(-7, 7, 281))
"""Where the distribution function is tabulated, in units of the scatter."""
_BATCH = 250


class GrowthPrior(NamedTuple):
    """What is usual among offices of one kind."""

    bias: float
    """The centre of μ."""
    log_scatter: float
    """The mean of ln σ."""


class _Grid(NamedTuple):
    """A value of each for every cell."""

    bias: Floats
    scatter: Floats
    log_weight: Floats


@dataclass(frozen=True, eq=False)
class Growth:
    """The predictive distribution of the next project's growth."""

    prior: GrowthPrior
    record: Floats
    """The growth of each past project."""

    def quantiles(self, probabilities: ArrayLike) -> Floats:
        median, reach = self.median, np.log(CAP)
        values: Floats = np.interp(np.asarray(probabilities), self._below, self._values)
        return values.clip(median - reach, median + reach)

    @cached_property
    def median(self) -> float:
        return float(np.interp(0.5, self._below, self._values))

    def ratios(self, count: int) -> Floats:
        """Equally likely values of actual / estimate, in rising order."""
        return np.exp(self.quantiles(midpoints(count)))

    @cached_property
    def as_prior(self) -> GrowthPrior:
        """The posterior means, to stand for offices like this one."""
        grid = self._grid
        weights = _normalised(grid.log_weight)
        return GrowthPrior(float(weights @ grid.bias), float(weights @ np.log(grid.scatter)))

    def leave_one_out(self) -> Outcomes:
        """Each past ratio, with the forecast from the others."""
        grid, points, above = self._grid, [], []
        for start in range(0, len(self.record), _BATCH):
            left_out = self.record[start : start + _BATCH]
            weights = _normalised(grid.log_weight - _log_likelihoods(left_out, *grid[:2]))
            others = self._smoothed - self._kernels(left_out)
            mixed = _mixture(weights @ self._table, others, len(self.record) - 1)
            for growth, below in zip(left_out, mixed, strict=True):
                points.append(np.interp(POINTS, below, self._values))
                above.append(1 - np.interp(growth, self._values, below))
        return Outcomes(np.exp(self.record), np.exp(points), np.array(above))

    @cached_property
    def _grid(self) -> _Grid:
        """A long record pins μ and σ down, so the grid closes in on where they lie."""
        box = _WIDEST_BOX
        for _ in range(_ZOOMS):
            axes = [np.linspace(*ends, count) for ends, count in zip(box, _GRID, strict=True)]
            grid = self._on(*axes)
            counts = (grid.log_weight > grid.log_weight.max() - _NEGLIGIBLE).reshape(_GRID)
            box = _around(axes[0], counts.any(axis=1)), _around(axes[1], counts.any(axis=0))
        return grid

    def _on(self, stretched: Floats, log_scatter: Floats) -> _Grid:
        """μ goes by the sinh of its coordinate, which suits the long tails of its prior."""
        cells = np.meshgrid(stretched, log_scatter, indexing="ij")
        stretched, log_scatter = (each.ravel() for each in cells)
        t = np.sinh(stretched)
        bias = self.prior.bias + _BIAS_SCALE * t
        scatter = np.exp(log_scatter)
        log_weight = np.log(np.cosh(stretched)) - 2 * np.log1p(t**2 / 3)
        log_weight -= ((log_scatter - self.prior.log_scatter) / _LOG_SCATTER_SD) ** 2 / 2
        for start in range(0, len(self.record), _BATCH):
            some = self.record[start : start + _BATCH]
            log_weight += _log_likelihoods(some, bias, scatter).sum(axis=0)
        return _Grid(bias, scatter, log_weight)

    @cached_property
    def _values(self) -> Floats:
        bias, log_scatter = self.as_prior
        values: Floats = bias + np.exp(log_scatter) / 2 * _STEPS
        return values

    @cached_property
    def _table(self) -> Floats:
        """By cell, the chance of no more than each of `_values`."""
        bias, scatter, _ = self._grid
        return _t6_cdf((self._values - bias[:, None]) / scatter[:, None])

    def _kernels(self, growth: Floats) -> Floats:
        """The same by past project."""
        bandwidth = _BANDWIDTH * np.exp(self.as_prior.log_scatter)
        return _t6_cdf((self._values - growth[:, None]) / bandwidth)

    @cached_property
    def _smoothed(self) -> Floats:
        """How many of the past projects lie below each of `_values`."""
        counts: Floats = self._kernels(self.record).sum(axis=0)
        return counts

    @cached_property
    def _below(self) -> Floats:
        fitted = _normalised(self._grid.log_weight) @ self._table
        return _mixture(fitted, self._smoothed, len(self.record))


def shift(growth: Growth, own_growth: float, count: int) -> float:
    """How far, in logs, `count` past estimates move a roll-up whose own median has `own_growth`.

    The ranges' skew is part of the same growth, so only the difference is added.
    """
    usual = min(max(own_growth, -_MOST_OWN_GROWTH), _MOST_OWN_GROWTH)
    return count / (count + HALF_WEIGHT_AT) * (growth.median - usual)


def factors(growth: Growth, count: int) -> Floats:
    """Equally likely multiples of a roll-up's trial, before the `shift`, in rising order."""
    spread = growth.quantiles(midpoints(count)) - growth.median
    multiples: Floats = np.exp(SHARE_OF_SPREAD * spread)
    return multiples


def in_trial_order(ordered: Floats, seed: int) -> Floats:
    """Rising values, put in the order that the trials' systemic growth of cost has."""
    return generator(seed, "systemic risk").permutation(ordered)


def _mixture(fitted: Floats, counts: Floats, count: int) -> Floats:
    return (_WORTH_OF_THE_FIT * fitted + counts) / (_WORTH_OF_THE_FIT + count)


def _t6_cdf(t: Floats) -> Floats:
    """The closed form for six degrees of freedom is far quicker than SciPy's general one."""
    x = t / np.sqrt(6 + t * t)
    squared = x * x
    chances: Floats = 0.5 + x * (15 - squared * (10 - 3 * squared)) / 16
    return chances


def _log_likelihoods(growth: Floats, bias: Floats, scatter: Floats) -> Floats:
    """By project and cell, up to a constant."""
    t = (growth[:, None] - bias) / scatter
    values: Floats = -3.5 * np.log1p(t * t / 6) - np.log(scatter)
    return values


def _normalised(log_weights: Floats) -> Floats:
    weights: Floats = np.exp(log_weights - log_weights.max(axis=-1, keepdims=True))
    weights /= weights.sum(axis=-1, keepdims=True)
    return weights


def _around(axis: Floats, counts: Flags) -> tuple[float, float]:
    """The part of an axis that counts, with a step to spare on each side."""
    first, last = np.flatnonzero(counts)[[0, -1]]
    return float(axis[max(first - 1, 0)]), float(axis[min(last + 1, len(axis) - 1)])

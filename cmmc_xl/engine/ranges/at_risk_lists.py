"""The distributions of @RISK that are given by lists of values, weights or probabilities."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from cmmc_xl.engine.arrays import Flags, Floats, Ints, ratio
from cmmc_xl.engine.ranges.at_risk import RiskFunction


class Pieces(NamedTuple):
    """Stretches of values, a row for each, on which the density is a straight line."""

    lows: Floats
    highs: Floats
    weights: Floats
    tilts: Floats
    """From -1, where the density falls to zero, to 1, where it rises from zero."""

    @property
    def is_valid(self) -> Flags:
        are_sound = (self.lows <= self.highs) & (self.weights >= 0)
        return np.asarray(are_sound.all(axis=0) & (self.weights.sum(axis=0) > 0))

    @property
    def mean(self) -> Floats:
        means = (self.lows + self.highs) / 2 + (self.highs - self.lows) * self.tilts / 6
        return np.asarray((means * self.weights).sum(axis=0) / self.weights.sum(axis=0))

    def quantile(self, u: Floats) -> Floats:
        shares = self.weights / self.weights.sum(axis=0)
        ends = shares.cumsum(axis=0)
        at = _rows_reaching(ends, u), np.arange(ends.shape[1])
        within = np.clip(1 - (ends[at] - u) / shares[at], 0, 1)
        tilt = self.tilts[at]
        along = ratio(2 * within, 1 - tilt + np.sqrt((1 - tilt) ** 2 + 4 * tilt * within))
        return np.asarray(self.lows[at] + (self.highs - self.lows)[at] * np.nan_to_num(along))


def _rows_reaching(ends: Floats, u: Floats) -> Ints:
    if ends.shape[1] == 1:
        return ends[:-1, 0].searchsorted(u)
    return sum((u > end for end in ends[:-1]), np.zeros(u.shape, int))


def _pieces(lows: Floats, highs: Floats, weights: Floats, tilts: Floats | float = 0.0) -> Pieces:
    return Pieces(*np.broadcast_arrays(lows, highs, weights, tilts))


def _between(first: Floats | float, rows: Floats, last: Floats | float) -> Floats:
    return np.array(np.broadcast_arrays(first, *rows, last))


def _discrete(values: Floats, weights: Floats) -> Pieces:
    # In rising order, so that rank correlation and truncation apply to the values.
    values, weights = np.broadcast_arrays(values, weights)
    order = values.argsort(axis=0)
    values, weights = (np.take_along_axis(array, order, axis=0) for array in (values, weights))
    return _pieces(values, values, weights)


def _cumulative(low: Floats, high: Floats, values: Floats, probabilities: Floats) -> Pieces:
    edges = _between(low, values, high)
    # A last probability that is a sum may pass 1 in its last digit.
    weights = np.diff(_between(0.0, probabilities.round(14), 1.0), axis=0)
    return _pieces(edges[:-1], edges[1:], weights)


def _general(low: Floats, high: Floats, values: Floats, heights: Floats) -> Pieces:
    edges = _between(low, values, high)
    heights = _between(0.0, np.where(heights < 0, np.nan, heights), 0.0)
    sums = heights[:-1] + heights[1:]
    tilts = np.nan_to_num(np.diff(heights, axis=0) / sums)
    return _pieces(edges[:-1], edges[1:], sums * np.diff(edges, axis=0), tilts)


def _histogram(low: Floats, high: Floats, weights: Floats) -> Pieces:
    edges = np.linspace(low, high, len(weights) + 1)
    return _pieces(edges[:-1], edges[1:], weights)


def _function(name: str, parameters: Sequence[str], pieces: Callable[..., Pieces]) -> RiskFunction:
    """One that has a minimum and a maximum before its lists is continuous."""
    has_ends = parameters[0] == "minimum"
    return RiskFunction(
        name,
        parameters,
        lambda u, *given: pieces(*given).quantile(u),
        lambda *given: pieces(*given).is_valid,
        lambda *given: pieces(*given).mean,
        shown="mean" if has_ends else "nearest value",
        lists=len(parameters) - 2 * has_ends,
    )


_CURVE = ("minimum", "maximum", "values", "probabilities")
SIMTABLE = RiskFunction(
    "RiskSimtable",
    ("values",),
    lambda u, values: values[0] + np.zeros_like(u),
    lambda values: np.isfinite(values[0]),
    lambda values: values[0],
    lists=1,
)
"""It has a value for each of several simulations, and is given them from the present one on."""
FUNCTIONS = [
    _function("RiskDiscrete", ("values", "weights"), _discrete),
    _function("RiskDuniform", ("values",), lambda values: _discrete(values, np.ones(1))),
    _function("RiskCumul", _CURVE, _cumulative),
    _function("RiskCumulD", _CURVE, lambda low, high, x, p: _cumulative(low, high, x, 1 - p)),
    _function("RiskGeneral", ("minimum", "maximum", "values", "weights"), _general),
    _function("RiskHistogrm", ("minimum", "maximum", "weights"), _histogram),
    SIMTABLE,
]

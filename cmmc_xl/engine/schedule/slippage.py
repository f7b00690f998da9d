"""How far real durations stray from their plans, for a schedule's systemic risk.

The figures are those of 157 finished projects in DSLIB (Batselier and Vanhoucke, 2015).
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from cmmc_xl.engine.arrays import Floats, arranged_like
from cmmc_xl.engine.normal import normal_scores
from cmmc_xl.engine.ranges.matrices import normal_correlation
from cmmc_xl.engine.rollup.growth import SHARE_OF_SPREAD, in_trial_order
from cmmc_xl.engine.sampling import generator

RATIOS = {0.1: 0.94, 0.5: 1.06, 0.8: 1.26, 0.9: 1.42}
"""Percentiles of actual over planned duration."""
WITH_COST = 0.27
"""The rank correlation of that ratio with the growth of cost."""
_COUNTED = 0.5
"""The part of the ranges' own lean and spread that is taken to be in those ratios already.

Were it all of them, widening a range would not move the date.
"""


def _growth(scores: Floats) -> Floats:
    """In logs. It is straight in the normal score between the percentiles, and beyond them."""
    knots, logs = ndtri([*RATIOS]), np.log([*RATIOS.values()])
    slopes = np.diff(logs) / np.diff(knots)
    beyond = slopes[0] * np.minimum(scores - knots[0], 0) + slopes[-1] * np.maximum(
        scores - knots[-1], 0
    )
    growth: Floats = np.interp(scores, knots, logs) + beyond
    return growth


class Allowance(NamedTuple):
    """How much of that growth a network's own ranges leave to systemic risk."""

    shift: float = math.log(RATIOS[0.5])
    share_of_spread: float = 1.0

    @classmethod
    def beside(cls, planned: float, ranges: Floats, correlation: float) -> "Allowance":
        """For a critical path of this length, whose uncertain tasks each have a row of `ranges`.

        Those are equally likely changes from their planned durations.
        """
        lean, sds = float(ranges.mean(axis=1).sum()) / planned, ranges.std(axis=1) / planned
        sd = math.sqrt((1 - correlation) * sds @ sds + correlation * sds.sum() ** 2)
        width = 2 * ndtri(0.9) * sd / max(1 + lean, 1) / math.log(RATIOS[0.9] / RATIOS[0.1])
        share = math.sqrt(max(1 - _COUNTED * width**2, SHARE_OF_SPREAD**2))
        return cls(max(cls().shift - _COUNTED * math.log1p(max(lean, 0)), 0), share)

    def factors(self, seed: int, trials: int) -> Floats:
        """By trial, what the durations are multiplied by."""
        scores, loading = normal_scores(trials), float(normal_correlation(WITH_COST))
        of_cost, own = in_trial_order(scores, seed), generator(seed, "slip").permutation(scores)
        pattern = loading * of_cost + math.sqrt(1 - loading**2) * own
        spread = arranged_like(_growth(scores), pattern) - math.log(RATIOS[0.5])
        factors: Floats = np.exp(self.shift + self.share_of_spread * spread)
        return factors

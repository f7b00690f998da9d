"""An uncertain quantity: its distribution, its chance of occurring, and what it moves with."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.distributions import Distribution


@dataclass(frozen=True)
class Variable:
    spread: Distribution
    probability: float = 1.0
    """The chance that it occurs. In the other trials it is zero."""
    group: str = field(default="", kw_only=True)
    """Variables of one group move in step: their trials have the same ranks."""

    @property
    def point(self) -> float:
        """Its part of the point estimate, which for a risk is zero."""
        return self.spread.point if self.probability == 1 else 0.0

    @property
    def varies(self) -> bool:
        if self.spread.varies:
            return self.probability > 0
        return 0 < self.probability < 1 and self.spread.point != 0

    def occurrences(self, trials: int) -> int:
        return round(self.probability * trials)

    def ordered(self, trials: int) -> Floats:
        """Every trial's value, in rising order. Correlation only decides which trial gets which."""
        count = self.occurrences(trials)
        values = self.spread.ordered(count)
        if count == trials:
            return values
        savings, costs = np.split(values, [np.searchsorted(values, 0)])
        return np.concatenate([savings, np.zeros(trials - count), costs])


@dataclass
class Company:
    """Variables that were sampled together, and how they were correlated."""

    variables: Mapping[str, Variable] = field(default_factory=dict)
    loadings: Mapping[str, float] = field(default_factory=dict)
    pairs: Mapping[tuple[str, str], float] = field(default_factory=dict)

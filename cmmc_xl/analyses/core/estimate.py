"""The one result. Every percentile, chance, allocation and share of variance is computed here."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike

from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.engine.arrays import Floats, Ints, chance_within, percentiles, ratio

_NEIGHBOURS = 0.1
"""The share of the trials, on each side of the budget, that its allocation looks at."""
LOW_AND_HIGH = (0.1, 0.9)
"""The percentiles between which a driver is moved."""
EXTREMES = (0.001, 0.999)
"""The same for one whose P10 and P90 are equal."""
SYSTEMIC_RISK = "Systemic risk"
"""The name and the key of that part and driver. Every other key is in lower case."""


class Part(NamedTuple):
    """A piece of an estimate, such as a WBS element or a year. Those of level 0 add up to it."""

    key: str
    """It tells the same piece in a baseline."""
    label: str
    point: float
    trials: Floats
    """In step with the estimate's."""
    level: int = 0
    cause: Floats | None = None
    """For the effect of an input, that input's own trials."""
    is_own: bool = False
    """It is all that its parent would be, were no risk to fall on that."""


class Driver(NamedTuple):
    """Something uncertain, and the estimate's change from its point when that alone moves."""

    name: str
    low: float
    high: float
    effect: Floats | None = None
    """What it adds in each trial, if the model can tell."""
    is_rare: bool = False
    """Its P10 and P90 are the same, and so it is moved between its extremes."""
    weight: float = 1.0
    """What `effect` must be multiplied by."""


class ClosedForm(Protocol):
    def quantiles(self, probabilities: ArrayLike) -> Floats: ...

    def above(self, cost: Floats) -> Floats: ...


def _nothing() -> list[Any]:
    return []


@dataclass(frozen=True, eq=False)
class Estimate:
    """What every model returns. Whatever costs time or memory is a function, called on demand."""

    name: str
    sample: Floats
    """Equally likely outcomes."""
    point: float = math.nan
    measure: Measure = Measure()  # noqa: RUF009 - it is frozen
    limit: float | None = None
    """What it is tested against, such as a funded amount or a deadline."""
    limit_name: str = "budget"
    limit_note: str = ""
    """A sentence on how that was read."""
    as_of: str = ""
    """When `spent` was counted, such as "the end of FY2026"."""
    opening: str = ""
    """How a sentence on it starts, if not with its name and "is"."""
    caption: str = ""
    """What an axis calls it, if not by its name."""
    method: str = ""
    """How it was made, in a few words with no full stop."""
    joint: Callable[[], Floats] | None = None
    """Its trials, where the sample is not in step with those of the model's other estimates."""
    is_joint: bool = False
    """Its model gives all its correlation with the model's others, so the default adds none."""
    is_judged: Callable[[], bool] = bool
    """It rests on typed ranges, and not on actuals or absolute limits, so systemic risk applies."""
    plain: "Estimate | None" = None
    """The same trials less what systemic risk adds to the costs, if it adds any."""
    plain_rerun: "Callable[[], Estimate] | None" = None
    """Runs it with no systemic risk at all, where a schedule that has some moves it."""
    exact: ClosedForm | None = None
    """For percentiles and chances, where they have a closed form."""
    spent: float = 0.0
    """The part of every outcome that is past."""
    parts: Callable[[], Sequence[Part]] = _nothing
    """In the order in which they are shown, each parent before its own parts."""
    elements: Callable[[], Iterable[Part]] | None = None
    """The highest of its elements, one at a time, where those are not among its `parts`."""
    years: Callable[[], Sequence[Part]] = _nothing
    appropriations: Callable[[], Sequence[Part]] = _nothing
    drivers: Callable[[], Sequence[Driver]] = _nothing
    evidence: Callable[[], list[str]] = _nothing
    """Sentences on how well such ranges have held."""
    tie_out: Callable[[], str] = str
    """A sentence on how it agrees with the workbook's own figure."""
    funding: Callable[[], str] = str
    """Sentences on whether a funding line suffices."""
    cautions: Callable[[], list[str]] = _nothing
    """What anyone who quotes it must know."""

    @cached_property
    def trials(self) -> Floats:
        """In step with its parts' and with those of the model's other estimates."""
        return self.joint() if self.joint else self.sample

    @property
    def without_systemic_risk(self) -> "Estimate | None":
        """As Reference class none gives it. None if it has no systemic risk."""
        return self.plain_rerun() if self.plain_rerun else self.plain

    @cached_property
    def ordered(self) -> Floats:
        is_sorted = (self.sample[1:] >= self.sample[:-1]).all()
        return self.sample if is_sorted else np.sort(self.sample)

    @cached_property
    def mean(self) -> float:
        # Measured from one trial, so that a constant's mean is that constant to the last bit.
        first = self.sample[0]
        mean = float(first + (self.sample - first).mean())
        return 0.0 if abs(mean) < 1e-9 * self.sd else mean

    @cached_property
    def sd(self) -> float:
        return float((self.sample - self.sample[0]).std())

    @property
    def is_certain(self) -> bool:
        """Nothing in it was given as uncertain, which is no ground for any confidence."""
        least, most = self.ordered[[0, -1]].tolist()
        return self.exact is None and math.isclose(least, most, rel_tol=1e-12)

    @property
    def cv(self) -> float:
        """NaN for a date, and for a mean of zero."""
        return math.nan if self.measure.is_date or not self.mean else self.sd / abs(self.mean)

    @property
    def median(self) -> float:
        return self.percentile(0.5)

    def percentile(self, probability: float) -> float:
        return float(self.percentiles([probability])[0])

    def percentiles(self, probabilities: ArrayLike) -> Floats:
        wanted = np.asarray(probabilities, float)
        if self.exact:
            return self.exact.quantiles(wanted)
        return percentiles(self.ordered, wanted)

    def chance(self, limit: float | None) -> float:
        """The chance of an outcome no higher than this. NaN with no limit, or no uncertainty."""
        if limit is None or math.isnan(limit) or self.is_certain:
            return math.nan
        if self.exact:
            return 1 - float(self.exact.above(np.array(limit)))
        return chance_within(self.sample, limit)

    def sampling_error(self, probability: float) -> float:
        """A percentile's 95% margin of error, were the trials independent."""
        reach = 1.96 * math.sqrt(probability * (1 - probability) / len(self.sample))
        low, high = self.percentiles([max(probability - reach, 0), min(probability + reach, 1)])
        return float(high - low) / 2

    @cached_property
    def _order(self) -> Ints:
        return np.argsort(self.trials, kind="stable")

    def allocate(self, pieces: Sequence[Floats] | Floats, confidence: float) -> Floats:
        """What each piece comes to, on average, in the trials where this is at its percentile.

        Every piece is averaged with the same weights, so the amounts add up at every level, and
        none lies outside what its piece can cost.
        """
        order = self._order
        middle = int(confidence * (len(order) - 1))
        share = min(_NEIGHBOURS, confidence / 2, (1 - confidence) / 2)
        reach = max(1, round(len(order) * share))
        rows = [*pieces, self.trials]
        below = _weighted_means(rows, order[middle::-1][:reach])
        above = _weighted_means(rows, order[middle + 1 :][:reach])
        gap = above[-1] - below[-1]
        between = (self.percentile(confidence) - below[-1]) / gap if gap else 0.5
        amounts: Floats = below + (above - below) * between
        return amounts[:-1]

    def variance_shares(self, pieces: Sequence[Floats] | Floats) -> Floats:
        """Each piece's covariance with this, over its variance. NaN where that is zero."""
        deviations = self.trials - self.mean
        products = [(row - row.mean()) @ deviations if np.ptp(row) else 0.0 for row in pieces]
        return ratio(products, deviations @ deviations)

    def driver_shares(self, drivers: Sequence[Driver]) -> Floats:
        """Their shares of the variance. Without trials, each is as the square of its swing."""
        effects = [driver.effect for driver in drivers if driver.effect is not None]
        if effects:
            return np.nan_to_num(self.variance_shares(effects) * [each.weight for each in drivers])
        squares = np.array([(driver.high - driver.low) ** 2 for driver in drivers])
        return np.nan_to_num(ratio(squares, squares.sum()))

    def driver_ends(self) -> tuple[Floats, bool]:
        """Its P10 and P90 or, for a risk rarer than one in ten, its extremes; and which."""
        ends = self.percentiles(LOW_AND_HIGH)
        is_rare = bool(ends[0] == ends[1])
        return (self.percentiles(EXTREMES) if is_rare else ends), is_rare

    def as_driver(self, weight: float = 1) -> Driver:
        """Its effect on a sum that moves by `weight` times as much as it does."""
        ends, is_rare = self.driver_ends()
        low, high = ((ends - self.point) * weight).tolist()
        return Driver(self.name, low, high, self.sample, is_rare)

    def after(self, spent: float) -> "Estimate":
        """The cost at completion, where this is the cost to go."""
        trials = self.trials + spent
        return replace(self, sample=trials, joint=None, point=self.point + spent, spent=spent)


def chance_of_all(estimates: Sequence[Estimate]) -> float:
    """The chance that every estimate with a limit stays within it at once. NaN with no limits."""
    limited = [(each.trials, each.limit) for each in estimates if each.limit is not None]
    if not limited or all(each.is_certain for each in estimates if each.limit is not None):
        return math.nan
    overruns = [(trials - limit) / (abs(limit) or 1) for trials, limit in limited]
    return chance_within(1 + np.max(overruns, axis=0), 1)


def frontier(
    cost: Estimate, finish: Estimate, confidence: float, count: int
) -> list[tuple[float, float]]:
    """Dates, each with the least amount for which the two together have this confidence."""
    order = np.argsort(finish.trials, kind="stable")
    dates, costs = finish.trials[order], cost.trials[order]
    needed = math.ceil(confidence * len(order) - 1e-9)
    # The curve is steepest at its start, and its far end is a few stray trials.
    places = needed - 1 + np.linspace(0, 0.99, count) ** 2 * (len(order) - needed)
    found = []
    for day in np.unique(dates[places.astype(int)]).tolist():
        within = costs[: np.searchsorted(dates, day, "right")]
        found.append((day, float(np.partition(within, needed - 1)[needed - 1])))
    return found


def _weighted_means(rows: Sequence[Floats], nearest_first: Ints) -> Floats:
    weights = np.arange(len(nearest_first), 0, -1.0)
    weights /= weights.sum()
    near = (row.take(nearest_first) for row in rows)
    return np.array([values[0] + (values - values[0]) @ weights for values in near])

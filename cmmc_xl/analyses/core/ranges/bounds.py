"""What Min and Max mean: absolute limits, or two percentiles.

Rules: Ranges
- What `Min` and `Max` mean is set by the row's `Bounds`, else by headers such as "Low (P10)" and
  "High (P90)", else by the setting. A middle column headed P50 is the median. Low and High,
  Optimistic and Pessimistic, and Best case and Worst case are read as the ends.
- With absolute bounds, `PERT` has the mean (Min + 4 × Most likely + Max) / 6, and `lognormal` has
  the triangle's mean and variance. `normal` has its ends three standard deviations out, with one
  for each side. For that and for `uniform`, a blank `Most likely` is the midpoint.
- A tail never turns a cost into a saving or back: it stops at a quarter of the end nearer to zero,
  so that dividing by it has a finite mean. A share stops a quarter of its gap short of 100%.
- Raising one of the three figures never lowers a row's P50 or P80, except that a higher `Min`
  narrows the range, which matters with `Bounds` under 60% or an absolute `PERT`.
- A risk's `Probability` is rounded to a whole number of trials, and must give at least one.
"""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.core.settings import ABSOLUTE, BOUNDS, percentile_header
from cmmc_xl.engine.ranges import fitting
from cmmc_xl.engine.ranges.distributions import Mixture, ThreePoint
from cmmc_xl.inputs.reader import Inputs

_TYPED_DEFAULT = "70%"
_ROOM_LEFT = 0.25
"""Of the way from Min or Max to its limit, the part that no trial enters."""
_STATED = re.compile(
    r"(?<![a-z])p ?(\d+(?:\.\d+)?)(?!\d)|(\d+(?:\.\d+)?) ?(?:st|nd|rd|th|%ile|percentile|pct)", re.I
)
_PERCENTAGE = re.compile(r"[(\[] ?(\d+(?:\.\d+)?) ?%")


@dataclass(frozen=True)
class Bounds:
    percentiles: tuple[float, float] | None = None
    """Those that Min and Max are. None for absolute limits."""
    middle_is_median: bool = False

    @classmethod
    def holding(cls, share: float) -> "Bounds":
        """With this share of the outcomes between Min and Max, and equal tails."""
        return cls() if share == 1 else cls(fitting.equal_tails(share))

    @property
    def are_absolute(self) -> bool:
        return self.percentiles is None

    @property
    def share(self) -> float:
        low, high = self.percentiles or (0, 1)
        return round(high - low, 12)

    @property
    def words(self) -> str:
        """What Min and Max were read as."""
        if self.percentiles is None:
            return "absolute limits"
        return " and ".join(map(percentile_header, self.percentiles))


@dataclass(frozen=True)
class TypedRange:
    """A range as it was typed, with Below and Above worked out."""

    low: float
    mode: float
    high: float
    shape: str = "triangular"
    bounds: Bounds = Bounds()
    is_share: bool = False
    """It is a part of a whole, and so stays within 100% if its high does."""
    factors: tuple[float, float] | None = None
    """What Below and Above multiply by, where they were given around zero."""
    is_relative: tuple[bool, bool] = (False, False)
    """For each end, whether it was given as Below or Above."""
    views: tuple[tuple[float, "TypedRange"], ...] = ()
    """Experts' ranges with their weights. They are drawn instead, and `mode` is only the point."""

    def with_views(self, views: Iterable[tuple[float, "TypedRange"]]) -> "TypedRange":
        """Its ends become the outermost. Whose view is whose changes no digit."""
        ordered = sorted(views, key=lambda each: (each[1].mode, each[1].low, each[1].high, each[0]))
        low = min(self.mode, *(view.low for _, view in ordered))
        high = max(self.mode, *(view.high for _, view in ordered))
        return replace(self, low=low, high=high, factors=None, views=tuple(ordered))

    def widened(self, by: float) -> "TypedRange":
        views = tuple((weight, view.widened(by)) for weight, view in self.views)
        return replace(self, low=self.low - by, high=self.high + by, views=views)

    def times(self, factor: float) -> "TypedRange":
        """For a positive factor."""
        low, mode, high = (factor * value for value in (self.low, self.mode, self.high))
        views = tuple((weight, view.times(factor)) for weight, view in self.views)
        return replace(self, low=low, mode=mode, high=high, views=views)

    @property
    def varies(self) -> bool:
        return self.low < self.high

    @property
    def around_one(self) -> "TypedRange":
        """Its `factors` as a range, for a formula that is zero only as the workbook stands."""
        low, high = self.factors or (1, 1)
        return replace(self, low=low, mode=1, high=high, factors=None)

    def left(self, share: float, is_over: bool = False) -> "TypedRange":
        """The range of the cost to go, once this share of Most likely is spent.

        Min and Max are for the whole, so what is spent comes off them, and Below and Above apply to
        what is left. Nothing is left of work that `is_over`.
        """
        if is_over:
            return replace(self, low=0.0, mode=0.0, high=0.0, views=())
        if self.views:
            spent = share * self.mode
            views = ((weight, view._less(spent)) for weight, view in self.views)
            return replace(self, mode=self.mode - spent).with_views(views)
        ends = zip((self.low, self.high), self.is_relative, strict=True)
        low, high = (e * (1 - share) if relative else e - share * self.mode for e, relative in ends)
        low = max(low, 0.0) if self.low >= 0 else low
        high = min(high, 0.0) if self.high <= 0 else high
        mode = self.mode * (1 - share)
        return replace(self, low=min(low, mode, high), mode=mode, high=max(low, mode, high))

    def _less(self, spent: float) -> "TypedRange":
        """A view that spending has overtaken has nothing left at those points."""
        stop = max if spent > 0 else min
        low, mode, high = (stop(value - spent, 0.0) for value in (self.low, self.mode, self.high))
        return replace(self, low=low, mode=mode, high=high) if spent else self

    def distribution(self, absolute: bool = False) -> ThreePoint | Mixture:
        """What is sampled. With `absolute`, Min and Max are limits whatever Bounds says."""
        if not self.views:
            return self._fitted(absolute)
        views = ((weight, replace(view, is_share=self.is_share)) for weight, view in self.views)
        return Mixture(tuple((weight, view._fitted(absolute)) for weight, view in views), self.mode)

    def _fitted(self, absolute: bool) -> ThreePoint:
        typed = ThreePoint(self.low, self.mode, self.high, self.shape)
        percentiles = self.bounds.percentiles
        if absolute or percentiles is None:
            return fitting.within_bounds(typed)
        return fitting.at_percentiles(
            typed, percentiles, self._limits, self.bounds.middle_is_median
        )

    @property
    def _limits(self) -> tuple[float, float]:
        """The floor and the ceiling of its tails.

        A tail turns no cost into a saving, no saving into a cost, and no share into more than the
        whole. It stops short of those, so that dividing by it, or by the rest, has a finite mean.
        """
        floor, ceiling = fitting.UNLIMITED
        if self.low >= 0:
            floor = _ROOM_LEFT * self.low
        if self.high <= 0:
            ceiling = _ROOM_LEFT * self.high
        elif self.is_share and self.high <= 1:
            ceiling = 1 - _ROOM_LEFT * (1 - self.high)
        return floor, ceiling


def share_of(bounds: str) -> float:
    """The share of outcomes that a value of Bounds stands for."""
    return 1.0 if bounds == ABSOLUTE else round(float(bounds.removesuffix("%")) / 100, 12)


def typed_share(inputs: Inputs) -> float:
    """The share of outcomes within a typed range whose own Bounds is blank."""
    return share_of(inputs.setting(BOUNDS) or _TYPED_DEFAULT)


def expert_share(inputs: Inputs) -> float:
    """The share of outcomes within experts' impacts, which the papers take as absolute limits."""
    return share_of(inputs.setting(BOUNDS) or ABSOLUTE)


def stated_percentile(header: str) -> float | None:
    """The probability in a header such as "Low (P10)" or "90th percentile"."""
    match = _STATED.search(header)
    return float(match[1] or match[2]) / 100 if match else None


def stated_percentiles(low: str, high: str) -> tuple[float | None, float | None]:
    """The percentiles in two headers.

    "Low (10%)" and "High (90%)" count too, as they add up to 100%.
    """
    shares = [float(match[1]) for header in (low, high) if (match := _PERCENTAGE.search(header))]
    if len(shares) == 2 and sum(shares) == 100 and shares[0] < shares[1]:
        return shares[0] / 100, shares[1] / 100
    return stated_percentile(low), stated_percentile(high)


def how_read(ranges: Iterable[TypedRange | None]) -> str:
    """A sentence on how Min and Max were read. It is empty if no range has any width."""
    counts = Counter(typed.bounds.words for typed in ranges if typed and typed.varies)
    if not counts:
        return ""
    if len(counts) == 1:
        return f"Min and Max were read as {next(iter(counts))}."
    readings = [f"as {words} in {counted(count, 'row')}" for words, count in counts.most_common()]
    return f"Min and Max were read {listing(readings)}."


def setting_in_words(inputs: Inputs) -> str:
    """The setting Bounds, for the basis of estimate."""
    typed = Bounds.holding(typed_share(inputs)).words
    experts = Bounds.holding(expert_share(inputs)).words
    return (
        f"In a WBS, risks, uncertain cells and learning curves, Min and Max are read as {typed}, "
        f"unless a row or its headers say otherwise. Experts' impacts are read as {experts}. "
        "Size min and Size max are always absolute limits."
    )

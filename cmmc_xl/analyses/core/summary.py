"""What is said of one estimate: its finding, its tiles, and the marks on its S-curve.

This is content alone, which a sheet, the headline and the basis all take.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from cmmc_xl.analyses.core.estimate import Driver, Estimate, Part
from cmmc_xl.analyses.core.model import Model
from cmmc_xl.analyses.core.phrases import amount, chance, counted, rounded_difference
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.core.subjects import Subject
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.pages.decimals import tile_decimals

MOST_FINDINGS = 5


class Tile(NamedTuple):
    label: str
    value: Value
    style: str = "amount"


class Mark(NamedTuple):
    """A labelled point on an S-curve."""

    label: str
    value: float
    chance: float


@dataclass(frozen=True)
class Summary:
    estimate: Estimate
    confidence: float

    @property
    def level(self) -> str:
        """Such as P80."""
        return percentile_header(self.confidence)

    @cached_property
    def budget(self) -> float:
        return self.estimate.percentile(self.confidence)

    @property
    def exists(self) -> bool:
        """False where the model has no estimate that it can defend."""
        return math.isfinite(self.budget) and math.isfinite(self.estimate.point)

    @cached_property
    def decimals(self) -> int:
        """Of every amount, in words and in tiles."""
        estimate = self.estimate
        if estimate.measure.kind != "amount":
            return 0 if estimate.measure.is_date else 3
        figures = [self.budget, estimate.point, estimate.median, estimate.mean]
        return tile_decimals([*figures, self.budget - estimate.point])

    @property
    def reserve(self) -> float:
        """Taken after rounding, so that the figures add up as they are shown."""
        if self.estimate.measure.is_date:
            return math.floor(self.budget) - math.floor(self.estimate.point)
        return rounded_difference(self.budget, self.estimate.point, self.decimals)

    def words(self, value: float) -> str:
        return self.estimate.measure.words(value, self.decimals if value else 0)

    @property
    def claim(self) -> str:
        """How the finding begins, with no full stop."""
        estimate = self.estimate
        opening = estimate.opening or f"{estimate.name} is"
        budget = self.words(self.budget) + estimate.measure.in_prices
        if estimate.is_certain:
            return f"{opening[0].upper()}{opening[1:]} {budget}"
        at_most = "no later than" if estimate.measure.is_date else "no more than"
        return f"With {self.confidence * 100:.10g}% confidence, {opening} {at_most} {budget}"

    @property
    def _made_up_of(self) -> str:
        change = "plus a reserve of" if self.reserve >= 0 else "less"
        point = self.words(self.estimate.point)
        return f"the point estimate of {point} {change} {self.words(abs(self.reserve))}"

    @property
    def first_sentence(self) -> str:
        if self.estimate.is_certain:
            return f"{self.claim}."
        if self.estimate.measure.kind == "amount":
            return f"{self.claim}: {self._made_up_of}."
        return f"{self.claim}, against a point estimate of {self.words(self.estimate.point)}."

    @property
    def against_point(self) -> str:
        """What the first sentence adds to the claim, as a sentence of its own."""
        if self.estimate.is_certain:
            return ""
        if self.estimate.measure.kind == "amount":
            return f"That is {self._made_up_of}."
        return f"The point estimate is {self.words(self.estimate.point)}."

    @property
    def finding(self) -> str:
        if not self.exists:
            return f"{self.estimate.name} has no estimate. {self.estimate.method}."
        if self.estimate.is_certain:
            more = " Nothing in it is uncertain, so it has no range." + self._to_go
        else:
            more = self._to_go + self._without_systemic_risk
        return self.first_sentence + more + self.against_limit

    @property
    def _to_go(self) -> str:
        estimate = self.estimate
        if not estimate.spent:
            return ""
        left = rounded_difference(self.budget, estimate.spent, self.decimals)
        when = f"As of {estimate.as_of}" if estimate.as_of else "So far"
        return f" {when}, {self.words(estimate.spent)} is spent, and {self.words(left)} is to go."

    @property
    def _without_systemic_risk(self) -> str:
        plain = self.estimate.without_systemic_risk
        if plain is None:
            return ""
        if plain.is_certain:
            return " That reserve is all for systemic risk."
        budget = self.words(plain.percentile(self.confidence))
        return f" Without systemic risk, the {self.level} is {budget}."

    @property
    def limit_in_words(self) -> str:
        """It was typed, and so keeps three digits of its own."""
        assert self.estimate.limit is not None
        return self.estimate.measure.words(self.estimate.limit, self._limit_decimals)

    @property
    def _limit_decimals(self) -> int:
        return max(self.decimals, tile_decimals([self.estimate.limit]))

    @property
    def against_limit(self) -> str:
        return f"{self._chance_within_limit} {self.estimate.limit_note}".rstrip()

    @property
    def _chance_within_limit(self) -> str:
        estimate = self.estimate
        if estimate.limit is None:
            return ""
        if estimate.is_certain:
            is_equal = math.isclose(self.budget, estimate.limit)
            side = "within" if is_equal or self.budget < estimate.limit else "beyond"
            return f" It is {side} the {estimate.limit_name} of {self.limit_in_words}."
        within = chance(estimate.chance(estimate.limit))
        said = f" The chance of staying within the {estimate.limit_name} of {self.limit_in_words}"
        said += f" is {within}."
        gap = rounded_difference(self.budget, estimate.limit, self._limit_decimals)
        if estimate.measure.kind != "amount" or not gap:
            return said
        size = estimate.measure.words(abs(gap), self._limit_decimals)
        side = "short of" if gap > 0 else "more than"
        return f"{said} That amount is {size} {side} the {self.level}."

    @property
    def headline(self) -> str:
        """The finding, and the range that tiles and charts would show beside it."""
        low, high = self.estimate.percentiles([0.1, 0.9]).tolist()
        if not (self.exists and low < high):
            return self.finding
        return f"{self.finding} Its 80% range is {self.words(low)} to {self.words(high)}."

    def figure(self, value: float) -> Value:
        """For a tile, whose format is that of an amount."""
        return value if self.estimate.measure.kind == "amount" else self.words(value)

    @property
    def tiles(self) -> list[Tile]:
        estimate = self.estimate
        is_date = estimate.measure.is_date
        reserve = counted(int(self.reserve), "day") if is_date else self.figure(self.reserve)
        budget = self.figure(self.budget)
        if estimate.is_certain:
            budget = reserve = math.nan
        return [
            Tile(f"Budget at {self.level}", budget),
            Tile("Point estimate", self.figure(estimate.point)),
            Tile(f"Reserve to {self.level}", reserve),
            Tile("Chance within the point estimate", estimate.chance(estimate.point), "chance"),
            Tile("P50", self.figure(estimate.median)),
            Tile("Mean", self.figure(estimate.mean)),
            Tile("CV", estimate.cv, "percent"),
        ]

    @property
    def marks(self) -> dict[str, Mark | None]:
        """By kind. A mark that would stand on another is left out."""
        estimate = self.estimate
        if estimate.is_certain:
            point = self._mark("Point estimate", estimate.point, 0.5)
            return {"Budget": None, "Median": None, "Point": point, "Funded": None}
        same = self.words(estimate.point) == self.words(estimate.median)
        budget = self._mark(self.level, self.budget, self.confidence)
        median = self._mark("Point and P50" if same else "P50", estimate.median, 0.5)
        point = self._mark("Point estimate", estimate.point, estimate.chance(estimate.point))
        limit = None
        if estimate.limit is not None:
            word = estimate.limit_name.split()[0]
            label = word[0].upper() + word[1:]
            within = estimate.chance(estimate.limit)
            limit = self._mark(label, estimate.limit, within, self._limit_decimals)
        if self.confidence == 0.5:
            return {"Budget": budget, "Median": None, "Point": point, "Funded": limit}
        return {
            "Budget": budget,
            "Median": median,
            "Point": None if same else point,
            "Funded": limit,
        }

    def _mark(self, label: str, value: float, within: float, decimals: int = 0) -> Mark:
        """A currency sign fits in a label, but a unit in words is left to the axis."""
        decimals = max(decimals, self.decimals)
        figure = self.estimate.measure.words(value, decimals)
        if " " in figure and not self.estimate.measure.is_date:
            figure = amount(value, decimals=decimals)
        return Mark(f"{label} {figure}", value, within)

    def allocated(self, parts: Sequence[Part]) -> list[tuple[Part, float]]:
        """Each part with its share of the budget."""
        amounts = self.estimate.allocate([part.trials for part in parts], self.confidence)
        return list(zip(parts, amounts.tolist(), strict=True))

    @cached_property
    def drivers(self) -> list[tuple[Driver, float]]:
        """Each with its share of the variance, the largest first."""
        drivers = self.estimate.drivers()
        shares = self.estimate.driver_shares(drivers).tolist()
        return sorted(zip(drivers, shares, strict=True), key=lambda pair: (-pair[1], pair[0].name))


@once
def summary_of(inputs: Inputs, subject: Subject) -> Summary:
    return Summary(subject.estimate(inputs), inputs.setting(CONFIDENCE))


def findings(inputs: Inputs, model: Model) -> list[str]:
    """For the headline, a line on each of a model's first few estimates."""
    estimates = model.estimates(inputs, MOST_FINDINGS)
    lines = [Summary(estimate, inputs.setting(CONFIDENCE)).headline for estimate in estimates]
    if more := len(model.code.names(inputs)) - len(lines):
        lines.append(f"{model.table.name} has {more:,} more.")
    return lines

"""What the formulas that move money between years have put in each year."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from cmmc_xl.engine.arrays import Floats, Ints

if TYPE_CHECKING:
    from cmmc_xl.analyses.program.wbs.ties import Span


@dataclass
class MovedYears:
    """Costs to go, in the base year's prices."""

    trials: int
    spans: "Mapping[str, Span]" = field(default_factory=dict)
    """For the rows that the schedule moves too."""
    slipping: "dict[tuple[Span, str, int], Floats]" = field(default_factory=dict)
    """Those rows' part of `amounts`."""
    amounts: dict[tuple[str, int], Floats] = field(default_factory=dict)
    """By the key of an appropriation, and a year."""
    means: dict[str, dict[int, float]] = field(default_factory=dict)
    """By row and year."""
    appropriations: dict[str, str] = field(default_factory=dict)
    """By row."""

    def add(self, code: str, appropriation: str, years: Ints, amounts: Floats, part: slice) -> None:
        """`amounts` are by year, for some of the trials."""
        self.appropriations[code], means = appropriation, self.means.setdefault(code, {})
        sums = (amounts.sum(axis=1) / self.trials).tolist()
        for place in np.flatnonzero(amounts.any(axis=1)).tolist():
            year = int(years[place])
            if (appropriation, year) not in self.amounts:
                self.amounts[appropriation, year] = np.zeros(self.trials)
            self.amounts[appropriation, year][part] += amounts[place]
            if code in self.spans:
                own = self.spans[code], appropriation, year
                self.slipping.setdefault(own, np.zeros(self.trials))[part] += amounts[place]
            means[year] = means.get(year, 0.0) + sums[place]

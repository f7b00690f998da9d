"""What every result in Python has."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from html import escape

import pandas as pd

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.phrases import figure
from cmmc_xl.analyses.core.plots import measure
from cmmc_xl.analyses.core.settings import CONFIDENCE, as_percentiles, percentile_header
from cmmc_xl.analyses.reports.decisions import option_pages
from cmmc_xl.analyses.reports.decisions.mitigation_pages import mitigations_table
from cmmc_xl.analyses.reports.decisions.narrowing_pages import narrowing_table
from cmmc_xl.analyses.reports.selection import all_cautions
from cmmc_xl.inputs.declare import Column, Kind
from cmmc_xl.inputs.frames import to_frame
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import argument

_POINTS = Column(
    "percentiles",
    Kind("a list", lambda cell, unit: as_percentiles(str(cell).split(", "))),
    "",
    True,
)
USUAL_POINTS = (10, 50, 80, 90)
Points = float | Iterable[float]


def probabilities(points: Points) -> list[float]:
    several = points if isinstance(points, Iterable) else [points]
    wanted: list[float] = argument(_POINTS, ", ".join(map(str, several)))
    return wanted


class Result(ABC):
    """It prints as a table of its percentiles, followed by its cautions."""

    _inputs: Inputs
    _index = "Name"

    @abstractmethod
    def _estimates(self) -> Iterable[Estimate]: ...

    def percentiles(self, points: Points = USUAL_POINTS) -> pd.DataFrame:
        """Each estimate's percentiles.

        Parameters
        ----------
        points : iterable of float, default (10, 50, 80, 90)
            From 0.1 to 99.9.

        Returns
        -------
        pandas.DataFrame
            A row per estimate, and a column per point, headed P10, P50 and so on.
        """
        wanted, estimates = probabilities(points), [*self._estimates()]
        rows = [estimate.percentiles(wanted) for estimate in estimates]
        index = pd.Index([estimate.name for estimate in estimates], name=self._index)
        return pd.DataFrame(rows, index, [*map(percentile_header, wanted)], dtype=float)

    @property
    def cautions(self) -> list[str]:
        """What anyone who quotes these figures must know, as a refresh of the same tables says."""
        return all_cautions(self._inputs, without=["funding"])

    @property
    def option_results(self) -> pd.DataFrame:
        """The base, and then each option of the table ``options``, on the same trials."""
        return to_frame(option_pages.options_table(self._inputs))

    @property
    def present_values(self) -> pd.DataFrame:
        """The same as present values, given a ``discount_rate``."""
        return to_frame(option_pages.present_values_table(self._inputs))

    @property
    def design_to_cost(self) -> pd.DataFrame:
        """What each option whose value is ``solve`` has found."""
        return to_frame(option_pages.solutions_table(self._inputs))

    @property
    def mitigations(self) -> pd.DataFrame:
        """Those that ``risks`` prices, in the order in which to buy them."""
        return to_frame(mitigations_table(self._inputs))

    @property
    def narrowing(self) -> pd.DataFrame:
        """How far the budget would fall if each row, risk or uncertain cell were known."""
        return to_frame(narrowing_table(self._inputs))

    def _shown(self) -> pd.DataFrame:
        confidence = round(100 * self._inputs.setting(CONFIDENCE), 6)
        return self.percentiles(sorted({*USUAL_POINTS, confidence}))

    def _title(self) -> str:
        first = next(iter(self._estimates()), None)
        return measure(type(self).__name__, first.measure.label if first else "")

    def __repr__(self) -> str:
        table = self._shown().to_string(float_format=figure, max_rows=20)
        return "\n".join([self._title(), table, *(f"Caution: {each}" for each in self.cautions)])

    def _repr_html_(self) -> str:
        table = self._shown().to_html(float_format=figure, max_rows=20)
        cautions = (f"<p>Caution: {escape(each)}</p>" for each in self.cautions)
        return "\n".join([f"<p><b>{escape(self._title())}</b></p>", table, *cautions])

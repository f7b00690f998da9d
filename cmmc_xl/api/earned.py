"""A forecast from a DataFrame of earned value."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.models.earned import results
from cmmc_xl.analyses.models.earned.forecast import cost_of, elements_of, finish_of
from cmmc_xl.analyses.models.earned.schema import HISTORY
from cmmc_xl.api.frames import as_dates, inputs_of
from cmmc_xl.api.result import Result
from cmmc_xl.inputs.frames import to_frame


class EarnedValue(Result):
    """The cost at completion and the finish of work under way, as calibrated ranges.

    Parameters
    ----------
    history : pandas.DataFrame
        The ``Earned value`` table: ``Date``, ``EV``, ``AC`` and ``BAC``, and any of ``PV``,
        ``EAC`` and ``WBS``. Dates to come have ``PV`` alone.
    **options
        The workbook's settings, such as ``earned_value_figures``, ``cost_unit`` and ``seed``.

    Raises
    ------
    InputError
        With every problem, each naming its row and column.

    Examples
    --------
    >>> import pandas as pd
    >>> from cmmc_xl import EarnedValue
    >>> history = pd.DataFrame(
    ...     {"Date": ["2027-01-31", "2027-02-28", "2027-03-31", "2027-04-30"], "BAC": 400}
    ... ).assign(PV=[100, 200, 300, 400], EV=[90, 170, None, None], AC=[100, 200, None, None])
    >>> cost, finish = EarnedValue(history).table["P50"]
    >>> round(cost), f"{finish:%d %B}"
    (437, '08 May')
    """

    def __init__(self, history: pd.DataFrame, **options: Any) -> None:
        self._inputs = inputs_of({HISTORY: history}, options)
        self._cost = cost_of(self._inputs)

    def _estimates(self) -> Iterable[Estimate]:
        return [self._cost, *elements_of(self._inputs).values()]

    @property
    def table(self) -> pd.DataFrame:
        """The ``Completion`` table: a row for the cost, and one of dates for the finish."""
        table = to_frame(results.completion_table(self._inputs))
        return _with_dates(table, [*table.columns[1:]])

    @property
    def formulas(self) -> pd.DataFrame:
        """The usual formulas and the contractor's figure, with the chance of each."""
        return _with_dates(to_frame(results.formulas_table(self._inputs)), ["Figure"])

    @property
    def performance(self) -> pd.DataFrame:
        """PV, EV, AC, CPI, SPI and SPI(t) at each status date."""
        table = to_frame(results.performance_table(self._inputs))
        return table.assign(Date=as_dates(table["Date"]))

    @property
    def elements(self) -> pd.DataFrame:
        """For a history by element, each one's cost at completion."""
        return to_frame(results.elements_table(self._inputs))

    @property
    def trials(self) -> pd.DataFrame:
        """A row per trial, with the ``Cost``, any ``Finish``, and each element's cost."""
        columns: dict[str, Any] = {results.COST: self._cost.trials}
        if finish := finish_of(self._inputs):
            columns[results.FINISH] = as_dates(pd.Series(finish.trials))
        columns |= {each.name: each.trials for each in elements_of(self._inputs).values()}
        return pd.DataFrame(columns, copy=True)


def _with_dates(table: pd.DataFrame, headers: list[str]) -> pd.DataFrame:
    is_finish = table["Quantity"] == results.FINISH
    for header in headers:
        days = as_dates(table[header].where(is_finish))
        table[header] = days.astype(object).where(is_finish, table[header])
    return table

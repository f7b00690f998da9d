"""A schedule on DataFrames that have the headers of the input tables."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.program.schedule import results
from cmmc_xl.analyses.program.schedule.estimates import named_trials
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.tasks.schema import SCHEDULE
from cmmc_xl.api.frames import as_dates, inputs_of, with_dates
from cmmc_xl.api.result import USUAL_POINTS, Points, Result


class Schedule(Result):
    """A network of tasks, with the date of each milestone as a range.

    Parameters
    ----------
    tasks : pandas.DataFrame
        The ``Schedule`` table: ``Task``, ``Duration``, ``Predecessors``, and any range.
    **options
        Further tables, such as ``calendars``, ``risks`` and ``wbs``, and the workbook's settings,
        such as ``start_date``, ``status_date``, ``need_date`` and ``reference_class``.

    Raises
    ------
    InputError
        With every problem, each naming its row and column.

    Examples
    --------
    >>> import pandas as pd
    >>> from cmmc_xl import Schedule
    >>> tasks = pd.DataFrame(
    ...     {"Task": ["A", "B"], "Duration": [10, 5], "Predecessors": [None, "A"]}
    ... )
    >>> finish = Schedule(tasks, start_date="2027-01-04").table.iloc[-1]
    >>> f"{finish['Point estimate']:%d %B}", f"{finish['P80']:%d %B}"
    ('22 January', '28 January')
    """

    def __init__(self, tasks: pd.DataFrame, **options: Any) -> None:
        self._inputs = inputs_of({SCHEDULE: tasks}, options)
        self._finish = results.project_finish(self._inputs)

    def _estimates(self) -> Iterable[Estimate]:
        return [*(each for _, each in results.milestones(self._inputs)), self._finish]

    def percentiles(self, points: Points = USUAL_POINTS) -> pd.DataFrame:
        """As for any result, but as dates."""
        return super().percentiles(points).apply(as_dates)

    @property
    def table(self) -> pd.DataFrame:
        """The ``Finish`` table: each milestone to come, and last the whole project."""
        return with_dates(results.finish_table(self._inputs))

    @property
    def tasks(self) -> pd.DataFrame:
        """Each open task's planned dates, its criticality and its effect on the finish."""
        return with_dates(results.tasks_table(self._inputs))

    @property
    def joint(self) -> pd.DataFrame:
        """Given a ``wbs``, the chance of meeting an amount and a date together."""
        return with_dates(results.joint_table(self._inputs))

    @property
    def trials(self) -> pd.DataFrame:
        """A row per trial, with each milestone's date, the finish and any ``wbs``'s cost."""
        days = {name: as_dates(pd.Series(own)) for name, own in named_trials(self._inputs)}
        cost = [results.cost_beside(self._inputs)] if self._inputs.has(WBS) else []
        return pd.DataFrame(days).assign(**{each.name: each.trials for each in cost})

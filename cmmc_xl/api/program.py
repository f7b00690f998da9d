"""A WBS roll-up on DataFrames that have the headers of the input tables."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.program.rollup import cases, findings, results
from cmmc_xl.analyses.program.rollup.achieved import correlations_table
from cmmc_xl.analyses.program.schema import CORRELATIONS, RISKS, WBS
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.record import inputs_read_table
from cmmc_xl.api.frames import inputs_of
from cmmc_xl.api.result import Result
from cmmc_xl.inputs.frames import to_frame


class Rollup(Result):
    """A work breakdown structure and its risks, summed trial by trial.

    Parameters
    ----------
    wbs : pandas.DataFrame
        The ``WBS`` table. Read its codes as text, since 1.1 and 1.10 differ. Rows that are sums of
        other rows are recognised, and count once.
    correlations : pandas.DataFrame, optional
        The ``Correlations`` table, with the columns ``A``, ``B`` and ``Correlation``, or a square
        matrix whose index and columns are codes.
    risks : pandas.DataFrame, optional
        The ``Risks`` table. Each risk falls on the element that its ``WBS`` names.
    **options
        Further tables and the workbook's settings, in lower case with underscores. Rows with a
        ``From`` need the tables behind that estimate, such as ``history`` and ``projects``, or
        ``cer_data`` and ``cer_inputs``. ``sources`` maps your headers and answers questions, and
        ``past_estimates`` informs systemic risk. The settings include ``bounds``,
        ``reference_class``, ``default_correlation``, ``funded_amount`` and ``seed``.

    Raises
    ------
    InputError
        With every problem and question, each naming its row and column.

    Examples
    --------
    >>> import pandas as pd
    >>> from cmmc_xl import Rollup
    >>> wbs = pd.DataFrame(
    ...     [["1", 180, 200, 380], ["1.1", 80, 100, 180], ["1.2", 100, 100, 200]],
    ...     columns=["WBS", "Min", "Most likely", "Max"],
    ... )
    >>> rollup = Rollup(wbs, bounds="absolute", default_correlation=1)
    >>> rollup.total["point"], round(rollup.total["budget"], 1)
    (200.0, 295.3)

    A risk adds to the element that it falls on:

    >>> risks = pd.DataFrame(
    ...     {"Risk": ["Retest"], "Probability": [0.25], "WBS": ["1.2"], "Most likely": [40]}
    ... )
    >>> means = Rollup(wbs, risks=risks, bounds="absolute").trials.mean()
    >>> round(float(means["1.2"]), 1)
    143.3
    """

    def __init__(
        self,
        wbs: pd.DataFrame,
        correlations: pd.DataFrame | None = None,
        risks: pd.DataFrame | None = None,
        **options: Any,
    ) -> None:
        if isinstance(correlations, pd.DataFrame) and _is_matrix(correlations):
            correlations = correlations.rename_axis(index="WBS")
        tables = {WBS: wbs, CORRELATIONS: correlations, RISKS: risks}
        self._inputs = inputs_of(tables, options)
        self._total = results.total_of(self._inputs)

    def _estimates(self) -> Iterable[Estimate]:
        return [self._total]

    @property
    def table(self) -> pd.DataFrame:
        """The ``Rollup`` table: every row, risk and sum, and last the total."""
        return to_frame(results.rollup_table(self._inputs))

    @property
    def total(self) -> dict[str, float]:
        """The total's figures.

        They are ``point``, ``point_percentile``, ``mean``, ``cv``, ``median``, ``budget``,
        ``reserve``, ``spent`` and ``budget_without_systemic_risk``. With a ``funded_amount``,
        ``funded_percentile`` is the chance that it is enough.
        """
        total = self._total
        confidence = self._inputs.setting(CONFIDENCE)
        budget = total.percentile(confidence)
        figures = {
            "point": total.point,
            "point_percentile": total.chance(total.point),
            "mean": total.mean,
            "cv": total.cv,
            "median": total.median,
            "budget": budget,
            "reserve": budget - total.point,
        }
        plain = total.without_systemic_risk or total
        figures["budget_without_systemic_risk"] = plain.percentile(confidence)
        figures["spent"] = total.spent
        if self._inputs.setting(FUNDED) is not None:
            figures["funded_percentile"] = cases.funded_chance(self._inputs, total)
        return figures

    @property
    def bounds(self) -> pd.DataFrame:
        """The total with ``Min`` and ``Max`` as they were read, and as absolute limits."""
        return to_frame(cases.bounds_table(self._inputs))

    @property
    def systemic_risk(self) -> pd.DataFrame:
        """What it rests on and covers, and the budget with it and without."""
        return to_frame(findings.systemic_table(self._inputs))

    @property
    def cases(self) -> pd.DataFrame:
        """The total with the default correlation as set, at 0 and at 1."""
        return to_frame(cases.cases_table(self._inputs))

    @property
    def correlations(self) -> pd.DataFrame:
        """The rank correlations that were requested, beside those that the trials have."""
        return to_frame(correlations_table(self._inputs))

    @property
    def inputs_read(self) -> pd.DataFrame:
        """What each column was read as, and which rows were sums or were left out."""
        return to_frame(inputs_read_table(self._inputs))

    @property
    def trials(self) -> pd.DataFrame:
        """A row per trial, and a column per row of `table`, by its code or else its name."""
        lines = results.trials_by_line(self._inputs)
        codes = [*map(read_wbs(self._inputs).shown, lines)]
        return pd.DataFrame(np.transpose([*lines.values()]), columns=codes)


def _is_matrix(frame: pd.DataFrame) -> bool:
    """Whether it has the same labels on both axes, as a matrix from `DataFrame.corr` does."""
    return set(map(str, frame.index)) == set(map(str, frame.columns))

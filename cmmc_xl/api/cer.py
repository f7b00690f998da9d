"""Estimates from minimal datasets, on DataFrames with the workbook's headers."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.settings import CONFIDENCE, SEED, percentile_header
from cmmc_xl.analyses.models.cer import advice, results, schema
from cmmc_xl.analyses.models.cer.comparison import compare
from cmmc_xl.analyses.models.cer.estimates import estimate_of
from cmmc_xl.analyses.models.cer.study import results as study_results
from cmmc_xl.analyses.models.cer.study.model import StudyPlan, read_plan
from cmmc_xl.api.frames import inputs_of
from cmmc_xl.api.result import Points, Result, probabilities
from cmmc_xl.inputs.frames import to_frame
from cmmc_xl.inputs.records import argument
from cmmc_xl.inputs.sources import SOURCES


class Cer(Result):
    """The eight methods, fitted to `data` and applied to `programs`.

    Parameters
    ----------
    data : DataFrame
        The table CER data: Program, Cost, and a column per driver. A driver can be an amount, a
        calendar year, a flag or a category.
    programs : DataFrame, optional
        The table CER inputs: Program, and the drivers to use. Without it, a typical program is
        estimated.
    drivers : DataFrame, optional
        The table CER drivers, with limits and priors.
    sources : DataFrame, optional
        The table Sources, which maps your headers to ours and answers questions about cells.
    scatter : float, default 0.5
        The setting Assumed scatter: the CV of programs about their CER, where they are too few
        to show it.
    confidence : float, default 0.8
        The percentile in the column At confidence of `estimates`.
    **options
        Further tables, such as `indices`, and the workbook's settings, such as `base_year`.

    Raises
    ------
    InputError
        If an input cannot be read. It names each cell at fault.

    Examples
    --------
    >>> import pandas as pd
    >>> from cmmc_xl import Cer
    >>> lots = pd.DataFrame({"Cost": [11.9, 9.7, 8.3], "Unit": [2.9, 12, 28]})
    >>> cer = Cer(lots, pd.DataFrame({"Program": ["Lot 4"], "Unit": [106]}))
    >>> round(float(cer.percentiles().loc["Lot 4", "P50"]), 2)
    6.79
    """

    def __init__(
        self,
        data: pd.DataFrame,
        programs: pd.DataFrame | None = None,
        drivers: pd.DataFrame | None = None,
        *,
        sources: pd.DataFrame | None = None,
        scatter: float = schema.SCATTER.default,
        confidence: float = CONFIDENCE.default,
        **options: Any,
    ) -> None:
        frames = {
            schema.DATA: data,
            schema.INPUTS: programs,
            schema.DRIVERS: drivers,
            SOURCES: sources,
        }
        settings = {"assumed_scatter": scatter, "confidence": confidence}
        self._inputs = inputs_of(frames, settings | options)
        self._comparison = compare(self._inputs)

    def _estimates(self) -> Iterable[Estimate]:
        return (estimate_of(self._inputs, row) for row in range(len(self._comparison.programs)))

    @property
    def estimates(self) -> pd.DataFrame:
        """The CERs table: a row per program and method."""
        return to_frame(results.cers_table(self._inputs))

    @property
    def fits(self) -> pd.DataFrame:
        """Each method's equation, fit statistics, and leave-one-out error and hit rates."""
        return to_frame(results.fits_table(self._inputs))

    @property
    def coefficients(self) -> pd.DataFrame:
        """Each fitted method's coefficients, with their standard errors, t and p-values."""
        return to_frame(results.coefficients_table(self._inputs))

    @property
    def residuals(self) -> pd.DataFrame:
        """Each past program's fitted cost, residual and leverage, by least squares."""
        return to_frame(results.residuals_table(self._inputs))

    @property
    def advice(self) -> dict[str, str]:
        """For each program, which method to use and why."""
        programs = self._comparison.programs
        return {name: advice.advice(self._comparison, row) for row, name in enumerate(programs)}

    def percentiles(
        self, percentiles: Points = (10, 50, 90), method: str | None = None
    ) -> pd.DataFrame:
        """Each program's cost at some percentiles.

        Parameters
        ----------
        percentiles : sequence of float, default (10, 50, 90)
            From 0.1 to 99.9.
        method : str, optional
            One of the eight methods. Without it, the option `cer_method` decides, whose default
            is the one recommended for each program.

        Returns
        -------
        DataFrame
            A row per program, with columns P10, P50 and so on.

        Examples
        --------
        >>> import pandas as pd
        >>> from cmmc_xl import Cer
        >>> data = pd.DataFrame({"Program": ["A"], "Cost": [100], "Weight": [10]})
        >>> cer = Cer(data, pd.DataFrame({"Program": ["B"], "Weight": [20]}))
        >>> round(float(cer.percentiles([50]).loc["B", "P50"]))
        200
        """
        points = sorted(set(probabilities(percentiles)))
        chosen = argument(schema.METHOD, method) if method else self._inputs.setting(schema.METHOD)
        values = self._comparison.quantiles(chosen, *points).T
        index = pd.Index(self._comparison.programs, name=schema.PROGRAM.header)
        return pd.DataFrame(values, index, [*map(percentile_header, points)])


class ObscuredStudy(Result):
    """The obscured-viewpoint study of a given CER, or of one fitted to `data`.

    Parameters
    ----------
    data : DataFrame, optional
        The table CER data, from which any part of the true CER that is not given is fitted.
    seed : int, optional
        The seed of the population and of the runs.
    **options
        The columns of CER study: `form`, `constant`, `slope`, `low`, `high`, `noise`,
        `population`, `revealed`, `runs`, `min_slope` and `max_slope`.

    Examples
    --------
    >>> from cmmc_xl import ObscuredStudy
    >>> study = ObscuredStudy(form="power", constant=421.68, slope=0.7708, low=100, high=10_000)
    >>> [round(value) for value in study.reference]
    [1000, 86573]
    """

    def __init__(
        self, data: pd.DataFrame | None = None, *, seed: int = SEED.default, **options: float | str
    ) -> None:
        known = {c.header.lower().replace(" ", "_") for c in schema.STUDY.columns[1:-1]}
        if unknown := sorted(options.keys() - known):
            raise TypeError(f"{unknown[0]} is not one of the options: {', '.join(sorted(known))}")
        row = pd.DataFrame([{schema.STUDY_NAME.header: "Study", **options}])
        self._inputs = inputs_of({schema.STUDY: row, schema.DATA: data}, {"Seed": seed})
        plan = read_plan(self._inputs)
        assert plan is not None
        self._plan: StudyPlan = plan

    def _estimates(self) -> Iterable[Estimate]:
        """Each method's estimates, over the runs in which it had one."""
        runs = ((str(method), values.dropna().to_numpy()) for method, values in self.runs.items())
        return (Estimate(method, values) for method, values in runs if len(values))

    @property
    def reference(self) -> tuple[float, float]:
        """The middle of the range, and the true CER's cost there."""
        return self._plan.study.x.item(), self._plan.study.reference.item()

    @property
    def runs(self) -> pd.DataFrame:
        """Each run's estimates, with a column per method."""
        return pd.DataFrame({m: self._plan.study.estimates(m)[:, 0] for m in study_results.NAMES})

    @property
    def methods(self) -> pd.DataFrame:
        """Each method's bias, spread, hit rate and share of indefensible fits."""
        return to_frame(study_results.methods_table(self._plan))

    @property
    def wins(self) -> pd.DataFrame:
        """How often the row's method is nearer the reference than the column's."""
        return to_frame(study_results.wins_table(self._plan))

    @property
    def errors(self) -> pd.DataFrame:
        """Typical errors, by the number revealed and the position in the range."""
        return to_frame(study_results.errors_table(self._plan))

    @property
    def hit_rates(self) -> pd.DataFrame:
        """The hit rates of the 80% ranges, by the number revealed and the position in the range."""
        return to_frame(study_results.hits_table(self._plan))

"""A simulation through a closed workbook's own formulas."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from cmmc_xl.analyses import TABLES, inputs_from
from cmmc_xl.analyses.core.estimate import Estimate, chance_of_all
from cmmc_xl.analyses.program.marks.host import applies
from cmmc_xl.analyses.program.marks.schema import OUTPUTS, UNCERTAIN
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.simulation import results
from cmmc_xl.analyses.program.simulation.estimates import named_trials
from cmmc_xl.analyses.program.uncertain import MODEL
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import simulated
from cmmc_xl.analyses.reports.decisions import has_options
from cmmc_xl.analyses.reports.decisions.outcomes import option_outcomes
from cmmc_xl.api.frames import inputs_of
from cmmc_xl.api.result import Result
from cmmc_xl.cells.problems import refusal
from cmmc_xl.hosts.file import FileHost
from cmmc_xl.inputs.frames import to_frame
from cmmc_xl.inputs.locate import locate
from cmmc_xl.inputs.settings import SETTINGS


class Simulation(Result):
    """Simulate a workbook through its own formulas. The file is only read.

    Parameters
    ----------
    path : str or path-like
        An .xlsx or .xlsm file.
    cells : DataFrame, optional
        The table Uncertain cells, whose `Cell` is text: an address such as "Inputs!C7", or a
        defined name. By default, the workbook's own table. @RISK's functions count in any case.
    outputs : DataFrame, optional
        The table Output cells. By default, the workbook's own table or, failing that, its cells
        with RiskOutput.
    **options
        Settings, such as `seed`, `trials`, `bounds` and `default_correlation`, and other input
        tables, such as `correlations` or those behind a From. Each takes the place of the
        workbook's own.

    Attributes
    ----------
    table : DataFrame
        Outcomes: a row per output, with its point estimate, mean, CV and percentiles. A date is
        given as Excel's serial number.
    checked : int
        How many cells' saved values were reproduced before the trials were run.
    chance_within_budgets : float
        The chance that every output with a Budget stays within it. NaN with no budgets.

    Raises
    ------
    InputError
        With every problem, such as a formula that cannot be reproduced or trials that end in
        errors.

    Examples
    --------
    >>> import cmmc_xl, pandas as pd, tempfile, xlsxwriter
    >>> folder = tempfile.TemporaryDirectory()
    >>> with xlsxwriter.Workbook(path := f"{folder.name}/estimate.xlsx") as book:
    ...     sheet = book.add_worksheet("Model")
    ...     _ = sheet.write_row("A1", [12, 50]), sheet.write_formula("C1", "=A1*B1", value=600)
    >>> cells = pd.DataFrame({"Cell": ["Model!A1"], "Name": ["Months"], "Min": [10], "Max": [20]})
    >>> outputs = pd.DataFrame({"Cell": ["Model!C1"], "Name": ["Cost"]})
    >>> simulation = cmmc_xl.Simulation(path, cells, outputs, bounds="absolute")
    >>> simulation.table[["Name", "Point estimate", "Mean", "P80"]].round()
       Name  Point estimate   Mean    P80
    0  Cost           600.0  700.0  800.0
    >>> list(simulation.trials)
    ['Months', 'Cost']
    >>> folder.cleanup()
    """

    def __init__(
        self,
        path: str | PathLike[str],
        cells: pd.DataFrame | None = None,
        outputs: pd.DataFrame | None = None,
        **options: Any,
    ) -> None:
        given = inputs_of({UNCERTAIN: cells, OUTPUTS: outputs}, options)
        with FileHost(Path(path)) as host:
            tables = {name: grid for name, grid in given.grids.items() if name != SETTINGS.name}
            settings = {name: each for name, each in given.settings.items() if each.has_row}
            grids = locate(host, TABLES) | tables
            self._inputs = inputs = inputs_from(grids, host, settings=settings)
            if not applies(inputs) and inputs.has(WBS):
                cause = "There is no output cell to watch."
                raise refusal(OUTPUTS.name, cause, "Give outputs, or use cmmc_xl.refresh.")
            simulated(inputs)
            self.table = to_frame(results.outcomes_table(inputs))
            if has_options(inputs):
                option_outcomes(inputs)  # They need the workbook, which is about to be closed.
        self.checked = read_simulation(inputs).formulas.checked
        self.chance_within_budgets = chance_of_all([*self._estimates()])

    def _estimates(self) -> Iterable[Estimate]:
        return MODEL.estimates(self._inputs)

    def _title(self) -> str:
        return "Simulation"

    def _shown(self) -> pd.DataFrame:
        """Outputs differ in their units, and some are dates."""
        table = super()._shown()
        measures = (estimate.measure for estimate in self._estimates())
        rows = [
            map(measure.words, row) for measure, row in zip(measures, table.values, strict=True)
        ]
        return pd.DataFrame(rows, table.index, table.columns)

    @property
    def trials(self) -> pd.DataFrame:
        """A column per uncertain cell and per output, headed by its Name, and a row per trial."""
        names, columns = zip(*named_trials(self._inputs), strict=True)
        return pd.DataFrame(np.transpose(columns), columns=names)

    @property
    def cautions(self) -> list[str]:
        """What anyone who quotes the outputs must know, about them and the estimates they take."""
        own = next(iter(self._estimates())).cautions()
        return list(dict.fromkeys([*self._inputs.cautions, *own]))

    @property
    def drivers(self) -> pd.DataFrame:
        """Each input's share of the focus output's variance, and its swing from P10 to P90."""
        return to_frame(results.drivers_table(self._inputs))

    @property
    def years(self) -> pd.DataFrame:
        """Each output that is a row of years, with the allocation of its total's percentile."""
        return to_frame(results.years_table(self._inputs))

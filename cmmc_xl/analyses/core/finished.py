"""What has finished, and so has an actual in place of a forecast."""

from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.prices import measure_of, to_base_year
from cmmc_xl.analyses.core.plots import short
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, shown


class Finished(NamedTuple):
    """What something that may once have been estimated came to."""

    name: str
    actual: float
    measure: Measure

    def as_an_estimate(self, inputs: Inputs) -> Estimate:
        return Estimate(
            self.name,
            np.full(inputs.setting(TRIALS), self.actual),
            self.actual,
            self.measure,
            spent=self.actual,
            opening=f"the actual of {short(self.name, 60)}, which is finished, is",
            method="Its actual",
        )


def not_included(inputs: Inputs, past: Records, column: Column, unit: str) -> dict[str, Finished]:
    """The rows that are not included. They are scored, as leaving out misses would flatter."""
    rows = past.not_included()
    if not rows or not rows.has(column):
        return {}
    actuals = to_base_year(inputs, rows, rows.column(column, unit), unit)
    named = zip(map(shown, rows.peek(rows.spec.columns[0])), actuals, strict=True)
    measure = measure_of(inputs, unit)
    return {key(name): Finished(name, actual, measure) for name, actual in named if actual}

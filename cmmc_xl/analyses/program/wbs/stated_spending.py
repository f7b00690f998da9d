"""What a row's own cells say that it has spent, for the readers that the whole WBS rests on."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.program.wbs.closed import closed_through, may_have_actuals
from cmmc_xl.analyses.program.wbs.fiscal_columns import read_fiscal_columns, typed_spent
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.outline import wbs_outline
from cmmc_xl.analyses.program.wbs.rows import unit_setting
from cmmc_xl.inputs.reader import Inputs, once


class StatedSpending(NamedTuple):
    typed: float | None = None
    """Its Spent."""
    closed_share: float = 0.0
    """Of its columns of years."""

    def of(self, amount: float, rate: float = 1.0) -> float:
        """In the unit of the row's `amount`, which is the one before its `rate`."""
        return amount * self.closed_share if self.typed is None else self.typed / (rate or 1)


@once
def stated_spending(inputs: Inputs) -> dict[int, StatedSpending]:
    """By line of the WBS."""
    if not may_have_actuals(inputs):
        return {}
    records = wbs_outline(inputs).sheet.records
    setting, shares = unit_setting(inputs, records), [0.0] * len(records)
    if through := closed_through(inputs):
        fiscal = read_fiscal_columns(inputs, records, LIKELY, setting)
        values = fiscal.values[[fiscal.rows[line] for line in records.lines]]
        closed, whole = values[:, np.array([*fiscal.columns]) <= through].sum(1), values.sum(1)
        shares = np.divide(closed, whole, out=np.zeros(len(whole)), where=whole != 0).tolist()
    found = map(StatedSpending, typed_spent(inputs, records, setting), shares)
    return dict(zip(records.lines, found, strict=True))


def used_reserves(inputs: Inputs, wbs: Wbs, codes: Sequence[str]) -> dict[str, float]:
    """In each row's own unit. A percentage of the closed years' costs is no spending."""
    found = {}
    for code in filter(wbs.table_rows.__contains__, codes):
        estimate = wbs.rows[code]
        stated = stated_spending(inputs).get(wbs.records.lines[wbs.table_rows[code]])
        if stated and estimate.typed:
            amount = 0.0 if code in wbs.derived or code in wbs.bases else estimate.typed.mode
            found[code] = stated.of(amount, estimate.rate / wbs.factor)
    return {code: amount for code, amount in found.items() if amount}

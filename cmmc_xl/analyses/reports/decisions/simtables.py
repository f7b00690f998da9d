"""Whether the estimate rests on RiskSimtable, whose further values are options."""

from typing import TYPE_CHECKING

from cmmc_xl.analyses.program.marks.host import applies
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.cells.problems import InputError
from cmmc_xl.inputs.reader import Inputs

if TYPE_CHECKING:
    from cmmc_xl.formulas.risk import RiskCall


def simtables_read(inputs: Inputs) -> "list[RiskCall]":
    """It raises nothing, as the model's own reader reports its problems."""
    try:
        if not (inputs.host and (applies(inputs) or _has_linked_rows(inputs))):
            return []
        # Imported here, so that other workbooks do not load the evaluator of formulas.
        from cmmc_xl.analyses.program.uncertain.model import read_simulation
        from cmmc_xl.formulas.risk_syntax import SIMTABLE

        calls = (each.call for each in read_simulation(inputs).calls.values())
        return [call for call in calls if call.function == SIMTABLE]
    except InputError:
        return []


def _has_linked_rows(inputs: Inputs) -> bool:
    if not inputs.has(WBS):
        return False
    from cmmc_xl.analyses.program.wbs.reading import read_wbs  # Only a WBS needs its reader.

    return bool(read_wbs(inputs).links)

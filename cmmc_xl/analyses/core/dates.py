"""The workbook's own way of counting days."""

from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.cells.addresses import Area
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.settings import SETTINGS


@once
def date_measure(inputs: Inputs, table: TableSpec) -> Measure:
    """Dates that were typed as text do not show which day the workbook counts from."""
    grids = (inputs.today.grids.get(each.name) for each in (SETTINGS, table))
    areas = [grid.origin for grid in grids if grid and isinstance(grid.origin, Area)]
    if inputs.host is None or not areas:
        return Measure(kind="date")
    return Measure(kind="date", from_1904=inputs.host.contents(areas[0].sheet).from_1904)

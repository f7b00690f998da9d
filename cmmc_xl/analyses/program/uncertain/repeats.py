"""A range that is given twice for one amount: to its row, and to its cell or the input it shows."""

import math
from collections.abc import Mapping

from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.formulas import links
from cmmc_xl.inputs.reader import Inputs


def repeated_ranges(inputs: Inputs, cells: Mapping[str, tuple[Area, RangeRow]]) -> dict[str, str]:
    """By code, the rows whose range is that of the uncertain cell which they show, and its name.

    Two different ranges for the very same cell are a problem.
    """
    if not cells or not inputs.has(WBS):
        return {}
    wbs, names, found = read_wbs(inputs), {area: name for name, (area, _) in cells.items()}, {}
    for code, link in wbs.links.items():
        row = wbs.rows.get(code)
        own = row.typed if row and row.typed and row.typed.varies else None
        if code in wbs.marks and row and (own or row.source):
            area, other = cells.get(wbs.marks[code], (link.area, None))
            if other and _are_alike(own, other.typed):
                found[code] = wbs.marks[code]
            elif other:
                cause = f"{area} has a range here, and another as the row {wbs.label(code)}."
                inputs.problems.add(other.where, cause, "Keep one of the two.")
        elif own or wbs.marks.get(code) in cells:
            own = own or cells[wbs.marks[code]][1].typed
            # A risk's own impact may be an uncertain cell, as well as show one.
            is_impact = link.area in names and code not in wbs.marks
            shown = (
                names[link.area]
                if is_impact and link.area
                else _input_shown(inputs, link.area, names)
            )
            if shown and _are_alike(own, cells[shown][1].typed):
                found[code] = shown
    return found


def _input_shown(inputs: Inputs, cell: Area | None, names: Mapping[Area, str]) -> str | None:
    """The uncertain cell that this one is a bare link to."""
    book = workbook(inputs)
    targets = (links.target(book, each) for each in links.chain(book, cell))
    return next((names[each] for each in targets if each and each in names), None)


def _are_alike(one: TypedRange | None, other: TypedRange | None) -> bool:
    if one is None or other is None:
        return False
    ends = ((one.low, other.low), (one.high, other.high))
    return all(math.isclose(a, b, rel_tol=1e-6) for a, b in ends)

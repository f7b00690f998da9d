"""The owner's contingency is their reserve. As a cost, it would put a reserve on a reserve."""

import re
from dataclasses import replace

from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.program.following.contingency import is_contingency
from cmmc_xl.analyses.program.schema import CONTINGENCY
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.stated_spending import used_reserves
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs

_TOTAL_OF = re.compile(r"^\W*(sub-?)?total( of)?\b|\b(sub-?)?total\W*$", re.I)


def without_reserves(inputs: Inputs, wbs: Wbs) -> Wbs:
    """A risk, a model's estimate, a row that draws and one that is given a range stay as costs."""
    reserves, for_risks = {code for code in wbs.rows if _is_named_so(wbs, code)}, set[str]()
    if wbs.links:
        # Imported here, so that a plain WBS does not load the evaluator of formulas.
        from cmmc_xl.analyses.program.wbs.reserve_cells import reserves_among

        reserves, for_risks = reserves_among(inputs, wbs, reserves)
    named = [
        code
        for code, row in wbs.rows.items()
        if row.typed
        and not row.typed.views
        and row.probability == 1
        and code not in wbs.marks
        and code in reserves
    ]
    if not named or len(named) == len(wbs.rows) or inputs.setting(CONTINGENCY) == "cost":
        return wbs
    rows, used = dict(wbs.rows), used_reserves(inputs, wbs, named)
    bases = {code: base for code, base in wbs.bases.items() if code not in used}
    for code in named:
        spent = used.get(code, 0.0)
        rows[code] = replace(rows[code], typed=TypedRange(spent, spent, spent))
        if place := wbs.places.get(code):
            place.records.remark(place.row, "The workbook's own reserve, which is not a cost.")
    points = {code: point for code, point in wbs.points.items() if code not in named}
    for code in named:
        for above in wbs.lineage(code):  # A stated sum has the reserve in it.
            if above != TOTAL:
                points.pop(above, None)
    # Where the total adds a risk's own impact, the risk must not read the zero that is put there.
    zeroed = {cell for code in for_risks for cell in wbs.links[code].cells}
    links = {
        code: link
        for code, link in wbs.links.items()
        if not wbs.is_a_risk(code) or zeroed.isdisjoint(link.cells)
    }
    return replace(wbs, rows=rows, bases=bases, points=points, reserves=named, links=links)


def _is_named_so(wbs: Wbs, code: str) -> bool:
    """By its own name, or by that of a sum above it, such as "Total contingency"."""
    entries = (wbs.entries[each] for each in wbs.lineage(code) if each != TOTAL)
    names = ((entry.name or entry.code).removesuffix(": own estimate") for entry in entries)
    return any(is_contingency(_TOTAL_OF.sub("", name)) for name in names)

"""Which rows systemic risk covers: those that rest on judgment.

It spares estimates that were learned from actuals, absolute limits, credits and @RISK's inputs.

Rules: Systemic risk
- It applies to the total of a WBS or of `Total cell`, and to an output that equals it. A total of
  fixed costs has it only if you give a class or a record.
- It covers typed ranges and fixed costs, a learning curve that rests on a typed first unit, and
  formulas of typed ranges. A fee is covered as its rows are. It does not cover absolute limits,
  credits, what is learned from actuals, or rows that rest only on draws of @RISK or `RAND`.
- From P10 to P90, its factor is 0.77 to 1.30 for `all`, 0.69 to 1.44 for `software`, 0.85 to 1.17
  for `construction`, 0.71 to 1.41 for `defense development` and 0.83 to 1.20 for `defense
  production`.
- Only actual over estimate counts in `Past estimates`, so rows need no common unit. If a project's
  quantity changed, add the cost of that to its estimate.
- It can lower the budget beside a good record. With a long record, the record sets the median and
  the ranges only the width, so raising a `Min` can lower the P80.
"""

import math
from collections.abc import Mapping
from typing import NamedTuple

from cmmc_xl.analyses.core.ranges.causes import Cause, cause_of, rests_on_judgment
from cmmc_xl.analyses.program.outside.model import read_record
from cmmc_xl.analyses.program.rollup.running import joined, read_program
from cmmc_xl.analyses.program.wbs.followers import rows_followed
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.taken import taken_estimates
from cmmc_xl.inputs.reader import Inputs, once

_MOST_SHARE = 4.0
"""A base that nets to nearly nothing must not magnify its own scatter without end."""


class Coverage(NamedTuple):
    """Each gives the rows a weight."""

    covered: Mapping[str, float]
    shifted: Mapping[str, float]
    """The part whose median the record moves. Risks come on top of that."""
    steady: Mapping[str, float]
    """The rows whose skew is set against the record's growth. No risk moves their median."""


@once
def coverage(inputs: Inputs) -> Coverage:
    wbs, behind = read_wbs(inputs), _behind_rows(inputs)
    judged = {code for code in wbs.rows if _is_judged(inputs, code, behind)}
    own = {code: float(code in judged and not _is_a_credit(inputs, code)) for code in wbs.rows}
    covered = _with_followers(inputs, own)
    if not read_record(inputs):
        return Coverage(covered, covered, {})
    risks = {c for c, row in wbs.rows.items() if row.probability < 1 or wbs.is_a_risk(c)}
    risks |= {code for code, causes in behind.items() if causes & Cause.RISK}
    none = dict.fromkeys(risks, 0.0)
    shifted = _with_followers(inputs, own | none) | none
    steady = dict.fromkeys(judged - risks - rows_followed(inputs).keys(), 1.0)
    # A range on a sum is a row that follows others, but its skew is the estimate's own.
    ranged = (code for code in rows_followed(inputs) if wbs.sum_over(code) in wbs.marks)
    steady |= {code: shifted[code] for code in ranged if code not in wbs.places}
    return Coverage(covered, shifted, steady)


def _is_a_credit(inputs: Inputs, code: str) -> bool:
    """Were a credit to grow with the costs, a worse record could lower the budget."""
    element = read_program(inputs).elements[code]
    return (element.point or element.spread.point) < 0


def _typed_rows(wbs: Wbs) -> list[str]:
    """Those that stand for a sum's formula, or for a reserve, have no bounds of their own."""
    made = {*wbs.differences, *wbs.reserves}
    return [code for code in wbs.rows if code in wbs.places and code not in made]


def _behind_rows(inputs: Inputs) -> dict[str, Cause]:
    """The formulas are searched only if the cells behind a row could change its case."""
    if not joined(inputs):
        return {}
    from cmmc_xl.analyses.program.uncertain.causes import behind, every_cause

    wbs, estimates = read_wbs(inputs), taken_estimates(inputs)
    rows = (cause_of(inputs, wbs.rows[code], estimates) for code in _typed_rows(wbs))
    if len(every_cause(inputs) | {cause & ~Cause.RISK for cause in rows}) == 1:
        return {}
    links = {code: wbs.links[code] for code in wbs.rows if code in wbs.links}
    return behind(
        inputs, {code: [*each.cells, *filter(None, [each.rate])] for code, each in links.items()}
    )


def _is_judged(inputs: Inputs, code: str, behind: Mapping[str, Cause]) -> bool:
    """Its own range decides, or else that of a sum above it, or else the cells that move it."""
    wbs = read_wbs(inputs)
    row = wbs.rows[code]
    if row.typed is None or row.typed.varies:
        return bool(cause_of(inputs, row, taken_estimates(inputs)) & Cause.JUDGMENT)
    marked = [wbs.marks[each] for each in wbs.lineage(code) if each in wbs.marks]
    if causes := behind.get(code) or (marked and _of_cell(inputs, marked[0])):
        return rests_on_judgment(causes)
    return bool(cause_of(inputs, row, {}) & Cause.JUDGMENT)


def _of_cell(inputs: Inputs, name: str) -> Cause:
    from cmmc_xl.analyses.program.uncertain.causes import of_cells

    return of_cells(inputs).get(name, Cause(0))


def _with_followers(inputs: Inputs, own: Mapping[str, float]) -> dict[str, float]:
    """A fee, a tax or a discount has the share that the costs which it follows have."""
    wbs = read_wbs(inputs)
    typed = {own[code] for code in _typed_rows(wbs)}
    if len(typed) == 1:
        return dict.fromkeys(own, typed.pop())
    points = likely_points(inputs)
    waiting = dict(rows_followed(inputs))
    shares = {code: share for code, share in own.items() if code not in waiting}
    while waiting:
        ready = [code for code, read in waiting.items() if waiting.keys().isdisjoint(read)]
        for code in ready or [*waiting]:  # Two sums' differences may each follow the other.
            read = [each for each in waiting.pop(code) if each in shares]
            net = math.fsum(points[each] for each in read)
            if net > 0:  # Where a credit comes off the base, the costs are more than all of it.
                share = math.fsum(shares[each] * points[each] for each in read) / net
                shares[code] = min(max(share, 0.0), _MOST_SHARE)
            else:
                shares[code] = max((shares[each] for each in read), default=own[code])
    return shares


@once
def likely_points(inputs: Inputs) -> dict[str, float]:
    """Of the cost to go. A stated Point estimate moves no trial, and so no budget."""
    return read_program(inputs).to_go({})

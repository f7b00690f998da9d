"""The total that a table shows, and what its rows come to."""

import re
from typing import NamedTuple

from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy
from cmmc_xl.analyses.program.hierarchy.outline import Label, Node, amount_of

_GRAND = re.compile(r"grand|overall|g[eé]n[eé]ral|gesamt|总计|総計", re.I)


class ShownTotal(NamedTuple):
    row: int | None
    """None if the table shows no total."""
    amount: float
    of_rows: float
    """The sum of every cost as the office counts it, with those that are not included."""
    rounding: float
    is_checkable: bool
    """Not if a model gives a row, or the user has accepted a difference."""


def shown_total(outline: Hierarchy) -> ShownTotal:
    costs = outline.total.costs()
    differences = sum(node.difference or 0.0 for node in outline.total.descendants())
    is_accepted = any(node.line.declared_sum and not node.difference for node in outline.nodes)
    is_checkable = not is_accepted and not any(cost.line.modelled for cost in costs)
    node = _whole(outline) or _labelled(outline, costs)
    rounding = sum(each.line.rounding for each in (*costs, node) if each)
    row, amount = (node.row, node.amount or 0.0) if node else (None, 0.0)
    return ShownTotal(row, amount, amount_of(costs) + differences, rounding, is_checkable)


def _whole(outline: Hierarchy) -> Node | None:
    """A row that was found to be the sum of all the others."""
    wholes = [outline.total]
    while len(priced := [n for n in wholes[-1].children if n.is_cost or n.costs()]) == 1:
        if not priced[0].sums_its_rows:
            break
        wholes.append(priced[0])
    repeats = [node for node in outline.nodes if node.repeats in wholes]
    is_short = any(whole.difference for whole in wholes)  # A repeat then lacks that difference.
    shown = [*wholes, *repeats] if is_short else [*repeats[::-1], *wholes]
    return next((node for node in shown if node.row is not None and node.amount), None)


def _labelled(outline: Hierarchy, costs: list[Node]) -> Node | None:
    """The last row, if its words make it the table's one total."""
    totals = [
        node
        for node in outline.nodes
        if node.line.label is Label.ONLY_TOTAL and node.line.may_be_sum and node.amount
        if not node.line.names_a_part
    ]
    if not totals or any(cost.position > totals[-1].position for cost in costs):
        return None
    return totals[-1] if len(totals) == 1 or _GRAND.search(totals[-1].line.name) else None

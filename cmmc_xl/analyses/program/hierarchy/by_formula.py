"""The sums that formulas show: by adding rows, by marking them up, or by passing them over."""

import re
from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy
from cmmc_xl.analyses.program.hierarchy.outline import Label, Node, amount_of, in_order
from cmmc_xl.analyses.program.hierarchy.placing import place_sum

_INCLUSIVE = re.compile(r"\b(inc|incl|including|with|after)\b", re.I)
_LEAST_AFTER_A_DISCOUNT = 0.5


def place_formulas(outline: Hierarchy) -> None:
    """Make each row whose formula sums others their parent."""
    for node in outline.nodes:
        if node.line.reads and node.amount and not node.own_cost:
            _take_mark_up(outline, node)
    _take_sums_passed_over(outline)
    reached = {n: _reached(outline, n.line.adds) for n in outline.nodes if n.line.adds}
    covered = {node: [part for part in parts if part.is_cost] for node, parts in reached.items()}
    unplaced = [node for node in covered if not node.children]
    for node in sorted(unplaced, key=lambda node: (len(covered[node]), len(reached[node]))):
        place_sum(node, covered[node])
    for costs in covered.values():
        for cost in costs:
            cost.in_formula = True


def _reached(outline: Hierarchy, rows: Iterable[int]) -> list[Node]:
    """These rows, and those that they add up, directly or through other sums."""
    seen, waiting = dict[Node, None](), [outline.nodes[row] for row in rows]
    while waiting:
        if (part := waiting.pop()) not in seen:
            seen[part] = None
            waiting += part.children or (outline.nodes[row] for row in part.line.adds)
    return [*seen]


def _take_mark_up(outline: Hierarchy, node: Node) -> None:
    """A parent or a total such as =SUM(C3:C5)*1.1 is a sum whose difference counts.

    Any other row with such a formula, as a fee has, is a cost beside those rows.
    """
    line, amount = node.line, abs(node.amount or 0.0)
    reached = _reached(outline, line.reads)
    costs = node.costs() or [part for part in reached if part.is_cost]
    if node.children:
        own = {part.row for part in node.descendants()}
        adds = [row for row in line.reads if row in own]
        is_sum = {cost for cost in costs if cost.amount} <= set(reached)
        is_sum &= amount >= _LEAST_AFTER_A_DISCOUNT * abs(amount_of(costs))
    else:
        adds = [*line.reads]
        is_total = line.label is Label.ONLY_TOTAL or (line.label and _INCLUSIVE.search(line.name))
        # With less, it may be a SUMIF that picks some of them. A typed sum would count twice.
        terms = [cost for cost in costs if not cost.line.label]
        is_sum = bool(is_total or line.adds) and amount >= abs(amount_of(terms))
        is_sum &= not node.equals(terms)
    if is_sum and adds and not any(cost.line.modelled for cost in costs):
        node.line = replace(line, adds=adds, declared_sum=True, keeps_difference=True)
        node.is_sum = True


def _take_sums_passed_over(outline: Hierarchy) -> None:
    """A total that takes a row, but not the rows beside it that add up to it, takes it as a sum."""
    priced = [node for node in outline.nodes if node.row is not None and node.amount]
    # The first of several coded branches is no grand total, though it comes first.
    is_one_branch = sum(bool(node.code) for node in outline.total.children) < 2
    ends = [node for node in priced[:1] + priced[-1:] if is_one_branch or not node.children]
    for total in [node for node in priced if node.line.adds and (node.line.label or node in ends)]:
        costs = in_order(outline.total.costs())
        others = set(costs).difference(_reached(outline, total.line.adds))
        for place, node in enumerate(costs):
            if node in others or node.children or not node.line.may_be_sum:
                continue
            # Only the grand total is known to cover every cost.
            is_called = node.line.label or node.line.starts_with_total
            if not (is_called or total in ends):
                continue
            for side in (range(place - 1, -1, -1), range(place + 1, len(costs))):
                beside = takewhile(others.__contains__, (costs[n] for n in side))
                run = [cost for cost in beside if not cost.line.label]
                if len(run) > (0 if is_called else 1) and node.equals(run):
                    rows = sorted(cost.row for cost in run if cost.row is not None)
                    node.line, node.is_sum = replace(node.line, adds=rows), True
                    break

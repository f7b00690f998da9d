"""Gives a tree new amounts, and keeps its shape."""

import math
from collections.abc import Sequence

from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy
from cmmc_xl.analyses.program.hierarchy.outline import Line, Node


def are_same_rows(old: Sequence[Line], new: Sequence[Line]) -> bool:
    was, now = ([(line.code, line.name, line.parent) for line in lines] for lines in (old, new))
    return was == now


def reprice(outline: Hierarchy, old: Sequence[Line], new: Sequence[Line]) -> None:
    """A typed sum follows its rows. One that has changed too keeps what it has beyond them."""
    changes: dict[Node, float] = {}
    for node in reversed([*outline.total.descendants()]):
        below = math.fsum(changes[child] for child in node.children)
        own = 0.0
        if node.row is not None:
            was, now = old[node.row].amount, new[node.row].amount
            own = (now or 0.0) - (was or 0.0)
            if node.amount is None and not node.children:
                node.amount = None if now is None else 0.0
        if node.difference is not None and own:
            node.difference += own - below
            changes[node] = own
        else:
            changes[node] = below if node.sums_its_rows else below + own
        if node.amount is not None:
            node.amount += changes[node] if node.sums_its_rows else own

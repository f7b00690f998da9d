"""Finds which rows of a cost breakdown are sums of others, so that each cost counts once.

The signs are taken from the surest to the weakest:

1. A Parent column and dotted codes state the hierarchy (`codes`).
2. A formula that adds other rows makes a sum (`by_formula`).
3. Other patterns of codes, and rows' levels, suggest a hierarchy (`patterns`).
4. A row that equals the rows beside it is a sum if it is marked as one, by its label or by having
   no code, or if chance cannot explain the equality (`arithmetic` and `unmarked`).

Every sum's amount must then equal its rows'. What cannot be settled becomes a `Doubt`.
"""

import math
from collections.abc import Collection, Sequence
from dataclasses import replace

from cmmc_xl.analyses.program.hierarchy.arithmetic import Search
from cmmc_xl.analyses.program.hierarchy.by_formula import place_formulas
from cmmc_xl.analyses.program.hierarchy.codes import Hierarchy, heading_key
from cmmc_xl.analyses.program.hierarchy.outline import (
    Ambiguity,
    Doubt,
    Line,
    Node,
    amount_of,
    in_order,
)
from cmmc_xl.analyses.program.hierarchy.patterns import Guesses, follow_codes, follow_levels
from cmmc_xl.analyses.program.hierarchy.placing import place_headings, place_sum
from cmmc_xl.analyses.program.hierarchy.reconcile import (
    check_sums,
    check_suspects,
    drop_restated_sums,
)
from cmmc_xl.analyses.program.hierarchy.unmarked import Verdict, judge
from cmmc_xl.analyses.program.schema import code_key

_MOST_PASSES = 4


def stated(lines: Sequence[Line]) -> Hierarchy:
    """The tree of rows whose hierarchy is settled.

    A parent that has an amount has a cost of its own.
    """
    outline = Hierarchy([replace(line, may_be_sum=line.amount is None) for line in lines])
    follow_codes(outline, Guesses())  # An implied parent has no row to state its own parent on.
    for node in outline.nodes:
        node.own_cost = bool(node.children) and node.amount is not None
    return outline


def infer(lines: Sequence[Line]) -> Hierarchy:
    """The tree of a breakdown, with its questions. A row that only repeats a sum has no parent."""
    outline, guesses = Hierarchy(lines), Guesses()
    for node in outline.nodes:
        node.is_sum = bool(node.line.adds)
    _mark_own_costs(outline)
    for follow in (follow_codes, follow_levels):
        _price_shares(outline)
        follow(outline, guesses)
    _price_shares(outline)
    for node in outline.nodes:
        # A breakdown often lists more levels than it has priced.
        if node.children and node.amount and not node.is_sum and not node.terms():
            node.own_cost = True
    place_formulas(outline)
    marked = _marked(outline)
    verdict = _find_sums(outline, marked)
    drop_restated_sums(outline)
    check_sums(outline, guesses)
    outline.questions += (
        Doubt(m.node, Ambiguity.PERHAPS_CHANCE, m.costs())
        for m in verdict.doubtful
        if m.node.parent
    )
    unconfirmed = _unconfirmed(outline, marked)
    suspects = marked & unconfirmed
    if verdict.has_unmarked_sums:
        suspects |= _oversized(outline, unconfirmed)
    check_suspects(outline, suspects - {match.node for match in verdict.doubtful})
    for node in reversed([*outline.total.descendants()]):
        if node.is_sum and not node.children:  # It added up a summary, which is gone.
            node.move_under(None)
    place_headings(outline.nodes)
    return outline


def _mark_own_costs(outline: Hierarchy) -> None:
    """Mark the parents that are costs.

    Where numbering starts at zero, 2.0 is a cost like 2.1, and far less than their sum.
    """
    parents = [node for node in outline.nodes if node.children and node.amount is not None]
    zero_ended = [node for node in parents if heading_key(node.code) != code_key(node.code)]
    small = [node for node in zero_ended if 2 * (node.amount or 0) < amount_of(node.terms())]
    if 2 * len(small) > len(zero_ended):
        for node in zero_ended:
            node.own_cost = not (node.is_sum or node.line.declared_sum)
    for node in parents:
        node.own_cost |= not node.line.may_be_sum


def _price_shares(outline: Hierarchy) -> None:
    """Turn each percentage into an amount, as far as its base is known."""
    for node in outline.nodes:
        if node.line.share_of and (base := outline.find(node.line.share_of, node)):
            terms = [base] if base.amount is not None else base.terms()
            costs = (term for term in terms if term is base or term.children or not term.line.label)
            node.amount = (node.line.amount or 0.0) * amount_of(costs)


def _marked(outline: Hierarchy) -> set[Node]:
    """The costs that look like sums: by their label, or by lacking the code that most rows have."""
    costs = outline.total.costs()
    coded = 2 * sum(node.line.lacks_code for node in costs) <= len(costs) + 1
    return {
        node
        for node in costs
        if node.line.may_be_sum and not node.children
        if node.line.label
        or node.line.declared_sum
        or (coded and node.line.lacks_code and node.parent is outline.total)
    }


def _unconfirmed(outline: Hierarchy, marked: set[Node]) -> set[Node]:
    """The costs that could still be sums, as no sum needs them to be costs."""
    found, waiting = set(), list(outline.total.children)
    while waiting:
        node = waiting.pop()
        if not node.children:
            is_open = not node.confirmed and (node in marked or not node.in_formula)
            if node.is_cost and node.line.may_be_sum and is_open:
                found.add(node)
        elif node.is_sum or not node.reconciles():
            waiting += node.children
        else:
            # Only its terms are confirmed: one of them may itself fail to add up.
            waiting += (term for term in node.terms() if term.children)
    return found


def _find_sums(outline: Hierarchy, marked: set[Node]) -> Verdict:
    """Place the sums that are certain. The last verdict has those to ask about.

    Marked rows are tried alone first, so that no chance equality gets in their way. It takes
    further passes where some sums are above their rows and others below.
    """
    # Once the user has said that one ordinary row is a sum, others are likely to be.
    answered = (node.line for node in marked if node.line.declared_sum)
    verdict = Verdict(has_unmarked_sums=any(not (a.label or a.lacks_code) for a in answered))
    for only_marked in (True, False) if marked else (False,):
        for _ in range(_MOST_PASSES):
            verdict = _best_verdict(outline, marked, only_marked, verdict.has_unmarked_sums)
            for match in verdict.sums:
                match.node.is_sum = True
            for match in reversed(verdict.sums):  # The innermost first.
                place_sum(match.node, costs := match.costs())
                # Rows with no code that add up among themselves may be a summary of the others.
                if not marked.issuperset(costs):
                    for cost in match.vouches_for():
                        cost.confirmed = True
            if not verdict.sums:
                break
    return verdict


def _best_verdict(
    outline: Hierarchy, marked: set[Node], only_marked: bool, established: bool
) -> Verdict:
    """The better of two verdicts: with the sums below their rows, or above them."""
    costs, candidates = in_order(outline.total.costs()), _unconfirmed(outline, marked)
    untried = candidates - marked if only_marked else set()
    candidates = {n for n in candidates - untried if n in marked or n.amount}
    if not candidates:
        return Verdict(has_unmarked_sums=established)
    headings = sorted(n.position for n in outline.nodes if n.row is not None and not n.is_cost)
    readings = (
        Search(rows, candidates, marked, headings, untried).best() for rows in (costs, costs[::-1])
    )
    verdicts = [(judge(found, costs, marked, established), score) for score, found in readings]
    return max(verdicts, key=lambda v: (bool(v[0].sums), bool(v[0].sums or v[0].doubtful), v[1]))[0]


def _oversized(outline: Hierarchy, unconfirmed: Collection[Node]) -> set[Node]:
    """Rows larger than any confirmed cost. A sum with no mark that is out of date shows only so."""
    confirmed = (node.amount or 0.0 for node in outline.total.costs() if node not in unconfirmed)
    largest = max(confirmed, default=math.inf)
    return {node for node in unconfirmed if (node.amount or 0.0) > largest}

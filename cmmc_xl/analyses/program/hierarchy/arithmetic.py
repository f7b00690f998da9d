"""Sums that only the arithmetic shows: rows that equal a run of the costs beside them.

The rows are read in order, as a shift-reduce parser reads words. A row that equals the last few
items replaces them, so that sums of sums are found too. One equality by chance would spoil every
sum around it, so a beam search keeps the likeliest few readings until the end.
"""

import math
import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

from cmmc_xl.analyses.program.hierarchy.evidence import evidence, evidence_of_range
from cmmc_xl.analyses.program.hierarchy.outline import Label, Node
from cmmc_xl.inputs.sums import Rounded, fill_the_table, runs_adding_up_to

_BEAM = 8
_MOST_BEHIND = 8.0
"""A reading that is this much less likely than the best is given up."""
_ODDS_AGAINST_A_SUM = math.log(5)
_MARK = 6.0
"""The evidence of a label, or of a missing code."""
_SET_APART = re.compile(r"[0. -]+|(.*\D)?9+")
_MOST_FOR_ONE_ROW = 2.0
"""Two costs are often the same, to any number of digits."""


@dataclass(frozen=True, eq=False)
class Match:
    """A row that equals the sum of the items beside it."""

    node: Node
    parts: Sequence["Node | Match"]
    evidence: float
    """The evidence of the arithmetic alone."""
    whole: bool
    """The run goes back to the start of a group, or to the sum before."""
    single: bool
    """Only one of the items is large enough to show in the sum."""
    stands_out: bool
    """Its words, its code or its place make it worth a question, however round its amount is."""
    stops_short: bool
    """Beyond its farthest item are rows in no sum, so that item may be their sum, out of date."""

    def nested(self) -> Iterator["Node | Match"]:
        waiting = list(self.parts)
        while waiting:
            yield (part := waiting.pop())
            if isinstance(part, Match):
                waiting += part.parts

    def costs(self) -> list[Node]:
        return [part for part in self.nested() if isinstance(part, Node)]

    def vouches_for(self) -> list[Node]:
        """The rows that it shows to be costs."""
        return [cost for cost in self.costs() if not (self.stops_short and cost is self.parts[-1])]


def leave_no_row(sums: Sequence[Match], costs: Sequence[Node]) -> bool:
    sizes = [(match.node.amount or 0.0, len([*match.nested()])) for match in sums]
    return fill_the_table(sizes, len(costs)) and not any(match.single for match in sums)


class _Item(NamedTuple):
    """An entry of the parser's stack."""

    node: Node
    first: int
    """The place of the first row that it covers."""
    match: Match | None
    earlier: "_Item | None"


class Search:
    """A beam search over `costs`, in the order given, so that each sum follows its rows."""

    def __init__(
        self,
        costs: Sequence[Node],
        candidates: Collection[Node],
        marked: Collection[Node],
        headings: Sequence[float],
        untried: Collection[Node] = (),
    ) -> None:
        """`untried` are the rows that a later search will try as sums."""
        self.untried = untried
        self.costs, self.candidates, self.marked = costs, candidates, marked
        self.codes = {node.code for node in costs}
        self.sizes = sorted(abs(node.amount or 0.0) for node in costs)
        self.has_credits = any((node.amount or 0.0) < 0 for node in costs)
        above = [set(node.ancestors()) for node in costs]
        self.depths = [len(nodes) for nodes in above]
        self.shared_depths = [0, *(len(a & b) for a, b in pairwise(above))]
        """How many ancestors each row has in common with the one before it."""
        sections = [(node.parent, bisect_left(headings, node.position)) for node in costs]
        self.starts_group = [True, *(a != b for a, b in pairwise(sections))]

    def best(self) -> tuple[float, list[Match]]:
        """The likeliest reading's score, and its outermost sums."""
        beam: list[tuple[float, _Item | None]] = [(0.0, None)]
        for place, node in enumerate(self.costs):
            readings: list[tuple[float, _Item | None]] = [
                (score, _Item(node, place, None, top)) for score, top in beam
            ]
            if node in self.candidates:
                for score, top in beam:
                    readings += ((score + gain, item) for gain, item in self._sums(place, top))
                readings.sort(key=lambda reading: -reading[0])
            beam = [r for r in readings[:_BEAM] if r[0] > readings[0][0] - _MOST_BEHIND]
        finished = []
        for score, top in beam:
            matches = []
            while top:
                if top.match:
                    matches.append(top.match)
                top = top.earlier
            finished.append((score + (_MARK if leave_no_row(matches, self.costs) else 0), matches))
        return max(finished, key=lambda reading: reading[0])

    def _sums(self, place: int, top: _Item | None) -> Iterator[tuple[float, _Item]]:
        """Each way to read a row as a sum, with what it adds to the score."""
        node = self.costs[place]
        marked = node in self.marked
        total = Rounded(node.amount or 0.0, node.line.rounding)
        beside = (item.node for item in self._beside(place, top))
        parts = (Rounded(part.amount or 0.0, node.rounding_of(part)) for part in beside)
        for run in runs_adding_up_to(total, parts, marked and self.has_credits):
            items = [*islice(self._beside(place, top), run.length)]
            first, earlier = items[-1].first, items[-1].earlier
            if not marked and self.shared_depths[first] > self.depths[place]:
                continue
            stops_short = earlier is not None and earlier.match is None
            if stops_short and self._may_be_an_untried_sum(items[-1]):
                continue
            match = self._match(node, items, stops_short)
            gain = match.evidence - _ODDS_AGAINST_A_SUM
            if marked:
                mark = 2 * _MARK if node.line.label is Label.ONLY_TOTAL else _MARK
                gain += mark + 1 if match.whole else mark
            elif match.stands_out:
                gain += _ODDS_AGAINST_A_SUM
            if gain > -_ODDS_AGAINST_A_SUM:
                yield gain, _Item(node, first, match, earlier)

    def _may_be_an_untried_sum(self, item: _Item) -> bool:
        """Put under a sum now, such a row would be parted from its own rows, and count twice."""
        node = item.node
        if item.match or node not in self.untried:
            return False
        beside = (each.node for each in self._beside(item.first, item.earlier))
        parts = (Rounded(part.amount or 0.0, node.rounding_of(part)) for part in beside)
        runs = runs_adding_up_to(Rounded(node.amount or 0.0, node.line.rounding), parts, False)
        return any(run.length > 1 for run in runs)

    def _beside(self, place: int, top: _Item | None) -> Iterator[_Item]:
        """The items before a row. One with no mark can only sum those with the same parent."""
        marked = self.costs[place] in self.marked
        end = place
        while top and (marked or self.shared_depths[end] >= self.depths[place]):
            yield top
            end, top = top.first, top.earlier

    def _match(self, node: Node, items: Sequence[_Item], stops_short: bool) -> Match:
        whole = not stops_short or self.starts_group[items[-1].first]
        found = evidence(node, [item.node for item in items])
        single = sum(abs(item.node.amount or 0.0) > 2 * node.line.rounding for item in items) < 2
        if single:
            found = min(found / 2, _MOST_FOR_ONE_ROW)
        else:
            found += self._size_evidence(node) + math.log(0.8 if whole else 0.6 / len(items))
            found += evidence_of_range(node, [item.node for item in items])
        stands_out = whole and not single and self._stands_out(node, items)
        parts = [item.match or item.node for item in items]
        return Match(node, parts, found, whole, single, stands_out, stops_short)

    def _stands_out(self, node: Node, items: Sequence[_Item]) -> bool:
        """Whether it stands out, by its words, a code such as 0 or 1.99, or totalling the rest."""
        if node.line.starts_with_total:
            return True
        if _SET_APART.fullmatch(node.code) and node.code[:-1] + "8" not in self.codes:
            return True
        if node is not self.costs[-1] or items[-1].first != 0:
            return False
        # With no codes, nothing says that it is one row among equals.
        return (not node.code and len(items) > 2) or any(
            bool(c.code) != bool(node.code) or c.parent is not node.parent for c in self.costs
        )

    def _size_evidence(self, node: Node) -> float:
        """The evidence of a row's size.

        A sum is larger than most rows, and may be far larger than any.
        """
        size, count = abs(node.amount or 0.0), len(self.sizes)
        as_large = count - bisect_left(self.sizes, size / 2)
        lead = size / self.sizes[-2] if self.sizes[-2] else 1.0
        return math.log(count / as_large * min(max(lead, 1.0), 10.0))

"""The hierarchy that a breakdown states outright, by a Parent column and by dotted codes."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

from cmmc_xl.analyses.program.hierarchy.outline import Ambiguity, Doubt, Line, Node
from cmmc_xl.analyses.program.schema import TOP_LEVEL, code_key

TOP = "Total"
"""As a Parent, it puts a row at the top level."""
_ABBREVIATION = re.compile(r"[^\W\d]\.\s")
_JUST_BEFORE = 2**-12
_LETTERS_AND_NUMBER = re.compile(r"[^\W\d_]*[ -]?(\d+)")
_ZERO_LEVELS = re.compile(r"(\.0+)+$")


def dotted_parent(code: str) -> str:
    """The parent of a dotted code, such as 1.2 for 1.2.3.

    The dot of "Misc. items" starts no level.
    """
    return "" if _ABBREVIATION.search(code) else code.removesuffix(".").rpartition(".")[0].strip()


def heading_key(code: str) -> str:
    """The key that a heading such as 2.0 or 2.1.0 stands for."""
    return _ZERO_LEVELS.sub("", code_key(code))


class Hierarchy:
    """Every row under its stated parent, or else under the total."""

    def __init__(self, lines: Sequence[Line]) -> None:
        self.total = Node(Line(), None, len(lines))
        self.nodes = [Node(line, n, n, line.code, line.amount) for n, line in enumerate(lines)]
        """A node for each row, and then the implied parents."""
        self.questions: list[Doubt] = []
        self.by_code: dict[str, Node] = {}
        self.by_name = defaultdict[str, list[Node]](list)
        for node in self.nodes:
            self._index(node)
            if node.line.name:
                self.by_name[code_key(node.line.name)].append(node)
        # The shortest first, so that 1.0 rather than 1.0.0 stands for 1.
        for key in sorted(self.by_code, key=len):
            self.by_code.setdefault(heading_key(key), self.by_code[key])
        for one, other in pairwise(self.nodes):
            self._stand_in(one, other)
            self._stand_in(other, one)
        for node in self.nodes:  # The list grows as parents are implied.
            self._attach(node)
        for node in reversed(list(self.total.descendants())):
            node.has_stated_rows = bool(node.children)
            if node.row is None:
                node.position = min(child.position for child in node.children) - _JUST_BEFORE

    def find(self, text: str, near: Node) -> Node | None:
        """The row with this code or else this name, the nearest above if several have it."""
        if node := self.by_code.get(code_key(text)):
            return node
        named = self.by_name.get(code_key(text), [])
        above = [node for node in named if node.position < near.position]
        return above[-1] if above else next(iter(named), None)

    def _index(self, node: Node) -> None:
        if not node.code:
            return
        first = self.by_code.setdefault(code_key(node.code), node)
        if first is node:
            return
        # A subtotal often has the code of its heading.
        if not node.line.label and (first.amount is not None or node.amount is None):
            self.questions.append(Doubt(node, Ambiguity.REPEATED_CODE, [first]))
        node.code, node.line = "", replace(node.line, lacks_code=True)

    def _stand_in(self, heading: Node, beside: Node) -> None:
        """WP2 stands for the missing parent of T2.1, or of 2.1, in the row next to it."""
        implied = code_key(dotted_parent(beside.code))
        ours, theirs = (_LETTERS_AND_NUMBER.fullmatch(code) for code in (heading.code, implied))
        if ours and theirs and ours[1] == theirs[1] != heading.code and heading.line.may_be_sum:
            self.by_code.setdefault(implied, heading)

    def _attach(self, node: Node) -> None:
        parent = self._stated_parent(node) if node.line.parent else self._dotted_parent(node)
        if parent is not self.total and node in parent.ancestors():
            self.questions.append(Doubt(node, Ambiguity.CIRCULAR_PARENT, [parent]))
            parent = self.total
        node.move_under(parent)

    def _stated_parent(self, node: Node) -> Node:
        code = node.line.parent
        if code_key(code) in TOP_LEVEL and code_key(code) not in self.by_code:
            return self.total
        parent = self.find(code, node) or self._coded(code)
        return self.total if parent is node else parent

    def _dotted_parent(self, node: Node) -> Node:
        code = dotted_parent(node.code)
        if self.by_code.get(heading_key(node.code)) is node:
            while code and heading_key(code) == heading_key(node.code):
                code = dotted_parent(code)  # As 2.1.0 stands for 2.1, its parent is 2.
        return self._coded(code) if code else self.total

    def _coded(self, code: str) -> Node:
        """The node with this code. It is made if need be, as a parent needs no row of its own."""
        if (node := self.by_code.get(code_key(code))) is None:
            node = self.by_code[code_key(code)] = Node(Line(), None, 0, code)
            self.nodes.append(node)
        return node

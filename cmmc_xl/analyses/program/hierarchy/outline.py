"""A breakdown's rows, the tree that they are put in, and the questions that remain."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto

from cmmc_xl.inputs.sums import adds_up

_TOO_SMALL_TO_MATTER = 0.001
_PARTIAL = re.compile(r"sub|sous|zwischen|小|소|под|\d", re.I)


class Label(IntEnum):
    """How strongly a row's words say that it is a sum."""

    NONE = 0
    MENTIONS_TOTAL = 1
    """Such as "Total hardware"."""
    ONLY_TOTAL = 2
    """Such as "Subtotal" or "Total cost"."""


@dataclass(frozen=True)
class Line:
    """What one row of a breakdown shows."""

    code: str = ""
    amount: float | None = None
    rounding: float = 0.0
    """Half a unit of the amount's last digit."""
    name: str = ""
    lacks_code: bool = False
    """The table has a column of codes, and this row's is blank."""
    parent: str = ""
    label: Label = Label.NONE
    starts_with_total: bool = False
    """Such as "Total Air Vehicle" or "Total Force training", which only the amounts tell apart."""
    ends: tuple[float, float] | None = None
    """Its Min and Max."""
    adds: Sequence[int] = ()
    """The rows that its formula adds up."""
    reads: Sequence[int] = ()
    """The rows that its formula reads, if that does more than add them and Sources is silent."""
    levels: Sequence[int] = ()
    """Its depth by each of the sheet's signs, such as row grouping and indentation."""
    share_of: str = ""
    """The code of the row that `amount` is a share of."""
    modelled: bool = False
    """Its cost comes from a model, so a typed sum cannot be checked against it."""
    may_be_sum: bool = True
    """False for a risk, a share, a model's estimate, or a row that the user says is no sum."""
    declared_sum: bool = False
    """The user says that it is a sum, in Sources or by a formula such as =SUM(C3:C5)*1.1."""
    keeps_difference: bool = False
    """The user also says that what its rows do not account for is a cost."""

    @property
    def names_a_part(self) -> bool:
        """For a sum, whether it is called a subtotal or has a number, as no grand total does."""
        return bool(_PARTIAL.search(self.name))


@dataclass(eq=False)
class Node:
    """A row, or a parent that the rows imply."""

    line: Line
    row: int | None
    """Its row, or None for an implied parent and for the total."""
    position: float
    code: str = ""
    amount: float | None = None
    parent: "Node | None" = field(default=None, repr=False)
    children: "dict[Node, None]" = field(default_factory=dict, repr=False)
    is_sum: bool = False
    """A formula or the arithmetic shows that it adds up other rows."""
    is_subtotal: bool = False
    """It is such a sum, and no code or level had put those rows under it."""
    own_cost: bool = False
    """It has rows under it, yet its amount is a cost of its own."""
    has_stated_rows: bool = False
    """A Parent column or dotted codes put rows under it."""
    confirmed: bool = False
    """A sum that the arithmetic found counts it as a cost."""
    in_formula: bool = False
    difference: float | None = None
    """What its rows do not account for, if that is to be counted."""
    repeats: "Node | None" = field(default=None, repr=False)
    """For a sum that was taken out of the tree, the node that has the same rows."""

    def move_under(self, parent: "Node | None") -> None:
        if self.parent:
            del self.parent.children[self]
        self.parent = parent
        if parent:
            parent.children[self] = None

    def ancestors(self) -> Iterator["Node"]:
        node = self
        while node.parent:
            node = node.parent
            yield node

    def descendants(self) -> Iterator["Node"]:
        """The nodes under it, each before its own rows (pre-order)."""
        waiting = list(reversed(self.children))
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    @property
    def is_cost(self) -> bool:
        """Whether its own amount is part of the total."""
        if self.amount is None or self.is_sum:
            return False
        return self.own_cost or not self.children

    @property
    def sums_its_rows(self) -> bool:
        return bool(self.children) and not self.own_cost

    def costs(self) -> list["Node"]:
        """The rows under it that are costs."""
        return [node for node in self.descendants() if node.is_cost]

    def terms(self) -> list["Node"]:
        """The rows that an analyst would add up to check it: the nearest that show an amount."""
        found, waiting = [], list(self.children)
        while waiting:
            node = waiting.pop()
            if node.amount is not None and (node.children or not node.is_sum):
                found.append(node)
            if node.amount is None or node.own_cost:
                waiting += node.children
        return found

    def equals(self, parts: Sequence["Node"]) -> bool:
        """Whether its amount is their sum, within the rounding shown."""
        if self.amount is None or not parts:
            return False
        rounding = self.line.rounding + sum(map(self.rounding_of, parts))
        return adds_up(self.amount, [part.amount or 0.0 for part in parts], rounding)

    def nearly_equals(self, parts: Sequence["Node"]) -> bool:
        """As `equals`, or so near the sum of several that the difference does not matter."""
        whole = amount_of(parts)
        is_near = abs((self.amount or 0.0) - whole) <= _TOO_SMALL_TO_MATTER * abs(whole)
        return self.equals(parts) or (len(parts) > 1 and is_near)

    def rounding_of(self, part: "Node") -> float:
        """A part's rounding.

        Under a sum of 30.9, a part that shows 10 is 10.0 and not anything from 9.5 to 10.5.
        """
        return min(part.line.rounding, self.line.rounding)

    def reconciles(self) -> bool:
        return self.equals(self.terms()) or self.equals(self.costs())


def amount_of(nodes: Iterable[Node]) -> float:
    return math.fsum(node.amount or 0.0 for node in nodes)


def in_order(nodes: Iterable[Node]) -> list[Node]:
    return sorted(nodes, key=lambda node: node.position)


class Ambiguity(Enum):
    REPEATED_CODE = auto()
    CIRCULAR_PARENT = auto()
    DIFFERENCE = auto()
    """It is the sum of `rows`, yet its amount is not theirs."""
    PERHAPS_DIFFERENCE = auto()
    """The same, if it is a sum at all."""
    PERHAPS_CHANCE = auto()
    """It equals the sum of `rows`, which could be chance."""
    NO_CODE = auto()
    PERHAPS_A_MEMO = auto()
    """Its words or its place suggest that it is no further cost."""


@dataclass(frozen=True)
class Doubt:
    node: Node
    ambiguity: Ambiguity
    rows: Sequence[Node] = ()

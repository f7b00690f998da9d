"""The rows of a roll-up: what each is called, where it was typed, and how to refer to it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cmmc_xl.analyses.program.hierarchy.codes import heading_key
from cmmc_xl.analyses.program.schema import code_key
from cmmc_xl.engine.rollup.tree import TOTAL, Tree
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import quote, suggestion


class RowPlace(NamedTuple):
    records: Records
    row: int


@dataclass(frozen=True)
class Entry:
    code: str
    """Its code as typed, which is blank for a row that has none."""
    name: str
    parent: str
    """Its parent's key."""
    position: tuple[float, ...]
    place: RowPlace | None = None

    @property
    def shown(self) -> str:
        return self.code or self.name

    @property
    def label(self) -> str:
        return f"{self.code} {self.name}".strip()


@dataclass
class Elements:
    """The rows of a roll-up. They go by keys, which also name their random streams."""

    entries: dict[str, Entry] = field(default_factory=dict)
    known: dict[str, str] = field(default_factory=dict)
    """The key that each code stands for, by the code's own key."""
    named: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    left_out: set[str] = field(default_factory=set)
    """The keys of the codes and names of rows that are not included."""
    sums: dict[str, str] = field(default_factory=dict)
    """For a row that has both an estimate and rows under it, the key of their sum."""
    covered: dict[str, str] = field(default_factory=dict)
    """By the keys of their codes and names, the rows that gave way to a sum, with its name."""

    def copy(self) -> "Elements":
        named = defaultdict(list, {name: [*keys] for name, keys in self.named.items()})
        left_out, sums = {*self.left_out}, {**self.sums}
        return Elements({**self.entries}, {**self.known}, named, left_out, sums, self.covered)

    def add(self, key: str, entry: Entry) -> None:
        self.entries[key] = entry
        self.known.setdefault(code_key(entry.shown), key)
        self.named[code_key(entry.name)].append(key)

    def make_room_under(self, key: str, suffix: str = "own estimate") -> str:
        """Put a row's estimate under a sum that takes its code, and return the sum's key."""
        if key not in self.sums:
            entry, self.sums[key] = self.entries[key], f"{key} sum"
            self.entries[self.sums[key]] = entry
            name = f"{entry.label}: {suffix}".replace(" :", ":")
            self.entries[key] = replace(
                entry, code="", name=name, parent=self.sums[key], position=(*entry.position, 0)
            )
        return self.sums[key]

    def ancestors(self, key: str) -> Iterator[str]:
        while key != TOTAL:
            yield (key := self.entries[key].parent)

    def tree(self) -> Tree:
        keys = sorted(self.entries, key=lambda key: self.entries[key].position)
        return Tree({key: self.entries[key].parent for key in keys})

    def find(self, text: str) -> str | None:
        """The key of the row that has this code, alone has this name, or has both ("1.2 Motor")."""
        if key := self.known.get(code_key(text)):
            return key
        if len(named := self.named.get(code_key(text), [])) == 1:
            return named[0]
        code, _, name = text.strip().partition(" ")
        key = self.known.get(code_key(code)) or self.known.get(heading_key(code))
        return key if not name or key in self.named.get(code_key(name.lstrip("-–: ")), ()) else None

    def is_left_out(self, text: str) -> bool:
        return code_key(text) in self.left_out and self.find(text) is None

    def references(self, records: Records, column: Column) -> list[str | None]:
        """The key that each cell names. A problem is noted if it names none."""
        keys = []
        cells = zip(records.column(column), records.cells(column), strict=True)
        for row, (text, cell) in enumerate(cells):
            keys.append(self.find(text) if text else None)
            if isinstance(cell, float) and text and "." in text and text + "0" in self.known:
                cause = f"This is a number, so it could mean {text} or {text}0."
                records.problem(row, column, cause, "Format the cell as Text and type it again.")
            elif text and keys[-1] is None:
                cause = f"The WBS has no code {quote(text)} that is included."
                hint = suggestion(text, (e.name for e in self.entries.values() if not e.code))
                records.problem(row, column, cause, f"{hint}Use a code from the WBS column.")
        return keys

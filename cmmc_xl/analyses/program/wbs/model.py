"""The WBS as it has been read."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.program.following.links import RowLink
from cmmc_xl.analyses.program.schema import RISKS
from cmmc_xl.analyses.program.wbs.elements import Entry, RowPlace
from cmmc_xl.analyses.program.wbs.pairs import Pair
from cmmc_xl.analyses.program.wbs.shown_total import ShownTotal
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.rollup.tree import TOTAL, Tree
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.records import Records


@dataclass(frozen=True)
class Wbs:
    """Everything goes by the keys of `tree`. Its leaves are `rows`, and the rest are sums."""

    tree: Tree
    entries: Mapping[str, Entry]
    rows: Mapping[str, RangeRow]
    rated: Collection[str]
    """The rows whose Rate is given."""
    differences: Collection[str]
    """The rows that are what a sum has beyond the rows under it."""
    bases: Mapping[str, str]
    """What each percentage is of."""
    pairs: Mapping[tuple[str, str], Pair]
    points: Mapping[str, float]
    """The point estimates that were stated."""
    notes: Mapping[str, str]
    unit: str
    unit_setting: Column
    """The setting that gives the unit of a column whose header has none."""
    records: Records
    factor: float
    """What turns the table's amounts into the unit of the total."""
    shown_total: ShownTotal
    amounts: Mapping[str, float]
    """Each row's Most likely, as the table has it."""
    left_out: Collection[int]
    """The table's rows that are not included."""
    links: Mapping[str, RowLink] = field(default_factory=dict)
    """Where each is in the workbook, if any formula could move one."""
    total_cell: Area | None = None
    """That of the owner's total, where there are `links`."""
    derived: Collection[str] = ()
    """The rows that formulas work out from others, as they do a fee or a tax."""
    repriced: Collection[str] = ()
    """The rows that go into formulas in the base year's prices."""
    follow_prices: Collection[str] = ()
    """The rows that are worked out from those, and so need no conversion of their own."""
    zeroed: Collection[Area] = ()
    """The cells of rows that are not included, which formulas take as zero."""
    absent: Collection[Area] = ()
    """For a baseline, those of them whose rows have been added since."""
    marks: Mapping[str, str] = field(default_factory=dict)
    """For each row or sum that Uncertain cells gives a range, the key of its name there."""
    reserves: Collection[str] = ()
    """The rows that are the owner's contingency, and so cost nothing here."""
    reserve_inputs: Sequence[Area] = ()
    """The rates of contingency in the owner's formulas, which are taken as zero."""

    @cached_property
    def places(self) -> dict[str, RowPlace]:
        """Where each was typed. A sum of a row's own estimate and its risks has that row's."""
        return {key: entry.place for key, entry in self.entries.items() if entry.place}

    @cached_property
    def table_rows(self) -> dict[str, int]:
        """The row of `records` for each that was typed there, and not on Risks."""
        return {key: row for key, (records, row) in self.places.items() if records is self.records}

    def is_a_risk(self, key: str) -> bool:
        """Whether it was typed on Risks."""
        return key in self.places and self.places[key].records.spec is RISKS

    def is_own_estimate(self, key: str) -> bool:
        """Whether it was put under a sum that took its code."""
        entry = self.entries[key]
        parent = self.entries.get(entry.parent)
        return bool(entry.place and parent and parent.place == entry.place)

    def is_split(self, key: str) -> bool:
        """Whether it is the sum that has taken the code of a row's own estimate."""
        return any(map(self.is_own_estimate, self.tree.children[key]))

    def is_a_cost(self, key: str) -> bool:
        """Whether a row's cell holds its cost, which that of a risk or a percentage does not."""
        return self.rows[key].probability == 1 and key not in self.bases

    def lineage(self, key: str) -> Iterator[str]:
        """Itself, then its parent, and so on up to the total."""
        yield key
        while key != TOTAL:
            yield (key := self.entries[key].parent)

    def sum_over(self, key: str) -> str:
        """The nearest sum above it that has cells, or else the total."""
        _, *above = self.lineage(key)
        return next((each for each in above if each in self.links), TOTAL)

    def descendants(self, key: str) -> Iterator[str]:
        for child in self.tree.children[key]:
            yield child
            yield from self.descendants(child)

    def shown(self, key: str) -> str:
        """Its code, or its name if it has none. The total and systemic risk have no entry."""
        return self.entries[key].shown if key in self.entries else key or "Total"

    def label(self, key: str) -> str:
        """Its code and its name."""
        return self.entries[key].label if key in self.entries else self.shown(key)

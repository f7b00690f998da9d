"""A planned change to one block, which is checked before any change is made."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cmmc_xl.cells.addresses import LAST_COLUMN, LAST_ROW, Area
from cmmc_xl.cells.problems import Problem, first_few
from cmmc_xl.cells.values import Value
from cmmc_xl.host import Host, Outline

Write = tuple[Area, Sequence[Sequence[Value]]]

_MOST_NAMED = 8


class Restyling(NamedTuple):
    area: Area
    style: Mapping[str, Any]
    width: float | None = None


@dataclass
class Move:
    name: str
    old: Area
    new: Area
    writes: list[Write] = field(default_factory=list)
    emptied: list[Area] = field(default_factory=list)
    theirs: Collection[int] = ()
    """The sheet's columns that a user has added to the table."""
    columns: Sequence[int] = ()
    """The sheet's column for each of the block's."""
    restylings: list[Restyling] = field(default_factory=list)

    def make(self, host: Host) -> None:
        for area in self.emptied:
            clear_cells(host, area)
        if self.new != self.old:
            host.resize(self.name, self.old, self.new)
        for restyling in self.restylings:
            host.restyle(*restyling)
        for area, rows in self.writes:
            host.write(area, rows)


def clear_cells(host: Host, area: Area) -> None:
    host.write(area, [[None] * area.width] * area.height)


def beyond(area: Area, other: Area) -> list[Area]:
    """The parts of `area` below and right of `other`, which has the same first cell."""
    below = replace(area, top=other.bottom + 1)
    beside = replace(area, left=other.right + 1, bottom=min(area.bottom, other.bottom))
    return [part for part in (below, beside) if part.height > 0 and part.width > 0]


def is_empty(cell: object) -> bool:
    return cell is None or cell == ""


def obstacles(
    host: Host,
    outline: Outline,
    moves: Sequence[Move],
    freed: Sequence[Area] = (),
    only: Move | None = None,
) -> Iterator[Problem]:
    """Problems for whatever the blocks, or `only` one, would grow over.

    The `freed` areas are emptied first, and so are in nobody's way.
    """
    totals = {name.casefold() for name in outline.totals}
    tables = {name: area for name, area in outline.tables.items() if area not in freed}
    planned = {move.name: move.new for move in moves}
    for move in [only] if only else moves:
        totals_rows = 1 if move.name.casefold() in totals else 0
        old, new = (replace(a, bottom=a.bottom + totals_rows) for a in (move.old, move.new))
        growth = f"{move.name} must grow from {old.a1} to {new.a1}"
        if new.bottom > LAST_ROW or new.right > LAST_COLUMN:
            yield Problem(
                old, f"{growth}, past the sheet's edge.", "Move it, or shorten the input."
            )
            continue
        for gained in beyond(new, old):
            others = tables | planned
            if name := next((n for n, a in others.items() if _meets(a, gained, move)), None):
                remedy = "Insert rows or columns between the two, or move one of them."
                if name in planned:
                    remedy = "Redraw the sheet or delete it, and it is drawn with room for both."
                yield Problem(others[name], f"{growth}, but {name} is in the way.", remedy)
            elif cells := occupied(host, gained, move.theirs, freed):
                listed = first_few([cell.a1 for cell in cells], _MOST_NAMED)
                yield Problem(
                    cells[0],
                    f"{growth}, which would overwrite what is in {listed}.",
                    "Move those cells out of that range, and try again.",
                )


def _meets(other: Area, gained: Area, move: Move) -> bool:
    return other is not move.new and other.overlap(gained) is not None


def occupied(
    host: Host, area: Area, theirs: Collection[int] = (), freed: Sequence[Area] = ()
) -> list[Area]:
    """The cells that hold something, but for formulas in the columns `theirs`."""
    used = area.overlap(host.extent(area.sheet))
    if used is None:
        return []
    formulas = host.formulas(used)
    cells = {cell for cell in formulas if cell.left not in theirs}
    for down, row in enumerate(host.read(used)):
        filled = (used.cell(down, across) for across, cell in enumerate(row) if not is_empty(cell))
        cells.update(cell for cell in filled if cell not in formulas)
    return sorted(cell for cell in cells if not any(map(cell.overlap, freed)))

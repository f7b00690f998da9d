"""Where in a grid a table's header is, and which of its columns are ours."""

import re
from collections.abc import Sequence

from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.answers import IGNORE
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.grid import Grid, header_key, split_brackets, split_unit
from cmmc_xl.inputs.typed import is_blank, key, shown

_HEADER_ROWS = 200
_TITLE_ROWS = 20


class Header:
    """The row that names a table's columns, helped by the next one if headers are merged."""

    def __init__(self, grid: Grid, row: int, titles: list[str], whole: Sequence[str] = ()) -> None:
        names = set(map(header_key, whole))
        ignored = {header_key(a.header) for a in grid.answers.columns if a.read_as == IGNORE}
        self.row, self.typed = row, titles
        self.titles = [
            "" if ignored and ignored & {header_key(t), header_key(split_unit(t)[0])} else t
            for t in titles
        ]
        """As `typed`, but blank for a column that is ignored or passed over."""
        for index in grid.passed_over.keys() & range(len(titles)):
            self.titles[index] = ""
        self.renames = {header_key(ours): theirs for ours, theirs in grid.renames.items()}
        self._found: dict[Column, list[int]] = {}
        self._exact: dict[str, list[int]] = {}
        self._bare: dict[str, list[int]] = {}
        self._loose: dict[str, list[int]] = {}
        for index, title in enumerate(self.titles):
            if title:
                self._exact.setdefault(header_key(title), []).append(index)
            if title and header_key(title) not in names:
                self._bare.setdefault(header_key(split_brackets(title)[0]), []).append(index)
                self._loose.setdefault(header_key(split_unit(title)[0]), []).append(index)

    def find(self, name: str, aliases: Sequence[str] = ()) -> list[int]:
        """The columns with this header: more than one if it is repeated."""
        if found := self._named(self.renames.get(header_key(name), name)):
            return found
        if header_key(name) in self.renames:
            return []
        return next(filter(None, (self._unmapped(self._named(alias)) for alias in aliases)), [])

    def of(self, column: Column) -> list[int]:
        """As `find`, and failing that under the looser spellings of a column that has many."""
        if column not in self._found:
            found = self.find(column.header, column.aliases)
            is_mapped = header_key(column.header) in self.renames
            if not found and not is_mapped:
                found = self._loosely(column) or self._stand_in(column)
            if not is_mapped and column.kind.measure == "amount":
                # Once it is mapped to Below, "Min (%)" is no longer Min.
                found = [i for i in found if "%" not in self.titles[i] or self._unmapped([i])]
            self._found[column] = found
        return self._found[column]

    def ours(self, spec: TableSpec) -> set[int]:
        return {index for column in spec.columns for index in self.of(column)}

    def missing(self, spec: TableSpec) -> list[str]:
        return [column.header for column in spec.columns if column.required and not self.of(column)]

    def _loosely(self, column: Column) -> list[int]:
        if column.kind.measure and (column.required or column.aliases):
            for name in (column.header, *column.aliases):
                if found := self._unmapped(self._loose.get(header_key(name), [])):
                    return found
        spellings = (self._exact, self._bare, self._loose) if column.pattern else ()
        matches = {
            index
            for indexes in spellings
            for spelling, found in indexes.items()
            if re.fullmatch(column.pattern, spelling)
            for index in found
        }
        return self._unmapped(sorted(matches))

    def _stand_in(self, column: Column) -> list[int]:
        """A required column takes one that is mapped to its alias, as a WBS's code takes Name."""
        mapped = (self.renames.get(header_key(alias)) for alias in column.aliases)
        title = next(filter(None, mapped), "")
        return self._named(title) if title and column.required else []

    def _named(self, name: str) -> list[int]:
        return self._exact.get(header_key(name)) or self._bare.get(header_key(name), [])

    def _unmapped(self, indexes: list[int]) -> list[int]:
        """A header that Sources maps to one column is no other column's usual header."""
        mapped = {index for theirs in self.renames.values() for index in self._named(theirs)}
        return [index for index in indexes if index not in mapped]


def find_header(spec: TableSpec, grid: Grid) -> Header:
    """The first row that has the required headers or, failing that, the most of them.

    A row with only one of our headers may be part of a title block, such as "Name: Falcon", so it
    gives way to a row soon after it that has more.
    """
    if grid.header_lines:
        return header_in(spec, grid, grid.header_lines)
    best, lone = Header(grid, 0, []), None
    for row in range(min(len(grid.rows), _HEADER_ROWS)):
        if lone and row > lone.row + _TITLE_ROWS:
            break
        header = header_in(spec, grid, [row])
        header = _with_second_row(spec, grid, header) or _split(spec, grid, header) or header
        if not header.missing(spec):
            ours = {found[0] for column in spec.columns if (found := header.of(column))}
            if len(ours) > 1:
                return header
            lone = lone or (header if ours else None)
        if _header_score(spec, header) > _header_score(spec, best):
            best = header
    return lone or best


def header_in(spec: TableSpec, grid: Grid, lines: Sequence[int]) -> Header:
    """The header in one line, or in two. A title in two is both halves, unless only one is ours."""
    lower = Header(grid, lines[-1], [*map(shown, grid.rows[lines[-1]])])
    if len(lines) == 1:
        return lower
    upper = header_in(spec, grid, lines[:1])
    halves = zip(upper.typed, lower.typed, strict=True)
    both = Header(grid, lower.row, [f"{above} {below}".strip() for above, below in halves])
    titles = {i: header.typed[i] for header in (upper, lower, both) for i in header.ours(spec)}
    return Header(grid, lower.row, [titles.get(i, title) for i, title in enumerate(both.typed)])


def _split(spec: TableSpec, grid: Grid, upper: Header) -> Header | None:
    """Join the next row if the header of an amount runs on into it, as "Most" does in "likely"."""
    line = upper.row + 1
    if line == len(grid.rows) or min(len(words_in(grid.rows[n])) for n in (upper.row, line)) < 2:
        return None
    joined, lower = header_in(spec, grid, [upper.row, line]), header_in(spec, grid, [line])
    amounts = (i for c in spec.columns if c.kind.measure == "amount" for i in joined.of(c))
    runs_on = any(joined.typed[i] not in (upper.typed[i], lower.typed[i]) for i in amounts)
    is_whole = not lower.missing(spec) and len(lower.ours(spec)) >= len(joined.ours(spec))
    return joined if runs_on and not (is_whole and upper.missing(spec)) else None


def _header_score(spec: TableSpec, header: Header) -> tuple[int, bool, bool]:
    """How much a row looks like the header. A row of several texts is likelier than a title."""
    count = sum(map(bool, header.titles))
    return -len(header.missing(spec)), count > 1, count > 0


def _with_second_row(spec: TableSpec, grid: Grid, upper: Header) -> Header | None:
    """Join a row of sub-headers or units, which has nothing under the first column's header."""
    first = upper.of(spec.columns[0])
    if not first or upper.row + 1 == len(grid.rows):
        return None
    cells = grid.rows[upper.row + 1]
    if not is_blank(cells[first[0]]) or not all(map(is_word, cells)):
        return None
    ours = upper.ours(spec)
    known = {header_key(c.header) for c in spec.columns}
    # A group's title has an empty cell after it. A lone title's sub-header is its unit.
    spans = [not title for title in upper.typed[1:]] + [False]
    titles, group = [], ""
    for index, (above, below) in enumerate(zip(upper.typed, map(shown, cells), strict=True)):
        group = above or group
        if not below:
            titles.append(above)
        elif header_key(f"{group} {below}") in known:
            titles.append(f"{group} {below}")
        elif index in ours or below.startswith(("(", "[")) or (above and not spans[index]):
            if len(below) > 20 or key(below) in ("yes", "no"):
                return None  # A row of data that lacks its name.
            titles.append(f"{above} ({below.strip('()[]')})")
        else:
            unit = "" if split_unit(below)[1] else split_unit(group)[1]
            titles.append(f"{below} ({unit})" if unit == "%" else below)
    joined = Header(grid, upper.row + 1, titles)
    # With one required column, a nameless row of words is data unless it adds a header.
    lone = sum(c.required for c in spec.columns) == 1
    gained = any(joined.find(c.header) and not upper.find(c.header) for c in spec.columns)
    amounts = (i for c in spec.columns if c.kind.measure for i in upper.of(c))
    has_units = not all(is_blank(cells[index]) for index in amounts)
    return joined if gained or spec.others or (has_units and not lone) else None


def words_in(cells: Sequence[Cell]) -> list[int]:
    """The columns that are filled, in a row that has nothing but words."""
    if not all(map(is_word, cells)):
        return []
    return [index for index, cell in enumerate(cells) if not is_blank(cell)]


def is_word(cell: Cell) -> bool:
    return is_blank(cell) or (isinstance(cell, str) and not re.match(r"\W*\d", cell))

"""A rectangle of cells from any door, and where in it a table's header and rows are."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.formats import display
from cmmc_xl.cells.values import UNCALCULATED, Cell
from cmmc_xl.host import Host, RowState
from cmmc_xl.inputs.answers import IGNORE, Replies
from cmmc_xl.inputs.declare import Column, TableSpec, Unpivoted
from cmmc_xl.inputs.typed import is_blank, key, shown
from cmmc_xl.inputs.units import is_money, is_unit
from cmmc_xl.pages.page import TABLE_PREFIX

_HEADER_ROWS = 200
_TITLE_ROWS = 20
_ROWS_OF_TITLES = 4
_BRACKETED_UNIT = re.compile(r"(.*?)(?:[(\[]([^()\[\]]*)[)\]]|(%))", re.S)
_PERCENTILE = r"\s*(?:P ?\d+|\d+ ?(?:%|st|nd|rd|th)(?: ?(?:percentile|%?ile|pctl?))?)\s*"
_WHICH_PERIODS = ("prior", "previous", "past", "out", "outer", "later", "future", "fiscal")
_PERCENTILE_REMARK = re.compile(
    rf"\s*[(\[]{_PERCENTILE}[)\]]|(?<=[(\[]){_PERCENTILE}[,;]\s*|[,;]{_PERCENTILE}(?=[)\]])", re.I
)


class Stray(NamedTuple):
    where: Area
    cells: Sequence[Cell]


class Added(NamedTuple):
    """A cell that comes from the table Added columns."""

    where: Area | str
    number_format: str = "General"
    for_every_row: bool = False


@dataclass(frozen=True, eq=False)
class Grid:
    rows: Sequence[Sequence[Cell]]
    origin: Area | str
    """Where the cells are in a workbook, or words for a DataFrame or a function's argument."""
    anchor: str = ""
    """The Excel table or defined name that they came from."""
    renames: Mapping[str, str] = field(default_factory=dict)
    """Our header to the user's own."""
    open_ended: bool = False
    """It ends where its sheet's cells do, so a row typed below it would be part of it."""
    is_table: bool = False
    host: Host | None = None
    """The workbook, for what values do not tell: formulas, formats and hidden rows."""
    formats: Sequence[Sequence[str]] | None = None
    """Each cell's number format, from a door that has no host."""
    answers: Replies = field(default_factory=Replies)
    settled: bool = False
    """It holds cells as they were once understood, so nothing in it is guessed or questioned."""
    strays: Sequence[Stray] = ()
    """What is typed under an Excel table and apart from it, or right under a typed range."""
    header_lines: Sequence[int] = ()
    """The one or two rows of its header, where our own headers would not lead to them."""
    passed_over: Mapping[int, str] = field(default_factory=dict)
    """By column, why it is not ours although it has our header."""
    original: "Grid | None" = None
    """The grid that this one was unpivoted from."""
    places: Sequence[Sequence[tuple[int, int]]] = ()
    """Each cell's row and column in `original`."""
    added: Mapping[tuple[int, int], Added] = field(default_factory=dict)
    """By row and column."""
    own_width: int | None = None
    """How many of the columns are the user's own, if any cell was added."""
    is_found: bool = False
    """It was put together from cells that lie apart, which `added` names."""
    title: str = ""
    """What the words around those cells say of them."""
    random: Sequence[tuple[int, int]] = ()
    """The cells that hold their point values here, and a draw in the workbook."""

    def where(self, row: int, column: int, header: str = "") -> Area | str:
        if added := self.added.get((row, column)):
            return added.where
        if self.own_width is not None and column >= self.own_width:
            column = 0
        if self.original:
            row, column = self.places[row][column]
            return self.original.where(row, column, shown(self.original.rows[0][column]))
        if isinstance(self.origin, Area):
            return self.origin.cell(row, column)
        place = f"{self.origin}, row {row}" if row else f"{self.origin}, header"
        return f"{place}, column {header}" if header else place

    def is_our_table(self, spec: TableSpec) -> bool:
        return self.is_table and key(self.anchor) == key(spec.excel_name)

    @property
    def as_typed(self) -> Sequence[Sequence[Cell]]:
        """The rows without the cells that were added, or that any calculation may change."""
        rows = [list(row) for row in self.rows] if self.added or self.random else []
        for row, column in self.random:
            rows[row][column] = UNCALCULATED
        for row, column in self.added:
            rows[row][column] = None
        return rows or self.rows

    def row_number(self, row: int) -> int:
        """The number by which a user knows a row."""
        if self.is_found and isinstance(cell := self.where(row, 0), Area):
            return cell.top
        if self.original:
            return self.original.row_number(self.places[row][0][0])
        return self.origin.top + row if isinstance(self.origin, Area) else row

    def unpivoted(self, table: Unpivoted) -> "Grid":
        rows = [[cell for cell, _, _ in row] for row in table]
        places = [[(down, across) for _, down, across in row] for row in table]
        return replace(self, rows=rows, host=None, formats=None, original=self, places=places)

    @cached_property
    def formulas(self) -> dict[tuple[int, int], str]:
        """By row and column."""
        if not (self.host and isinstance(area := self.origin, Area)):
            return {}
        found = self.host.formulas(area).items()
        # An array formula fills a range, which may start outside the grid.
        filled = ((cells.overlap(area), text) for cells, text in found)
        return {
            (row - area.top, column - area.left): text
            for cells, text in filled
            if cells
            for row in range(cells.top, cells.bottom + 1)
            for column in range(cells.left, cells.right + 1)
        }

    @cached_property
    def rows_above(self) -> Sequence[Sequence[Cell]]:
        """Those of the titles just over a range or a table of the user's, up to any other table."""
        area = self.origin
        if not (self.host and isinstance(area, Area)) or self.anchor.startswith(TABLE_PREFIX):
            return []
        if area.top == 1:
            return []
        top = max(area.top - _ROWS_OF_TITLES, 1)
        rows = self.host.read(replace(area, top=top, bottom=area.top - 1))[::-1]
        return [*takewhile(lambda row: float not in map(type, row), rows)][::-1]

    @cached_property
    def row_states(self) -> list[RowState]:
        if self.original:
            return [self.original.row_states[row[0][0]] for row in self.places]
        if self.host and isinstance(self.origin, Area):
            return self.host.row_states(self.origin)
        return [RowState(hidden=False, level=0)] * len(self.rows)

    @cached_property
    def number_formats(self) -> Sequence[Sequence[str]]:
        if not self.added:
            return self._own_formats()
        width = len(self.rows[0])
        codes = [[*row, *["General"] * (width - len(row))] for row in self._own_formats()]
        for (row, column), added in self.added.items():
            codes[row][column] = added.number_format
        return codes

    def names(self, column: int) -> list[str]:
        """A column as text. Numbers such as 1.1 and 1.10 differ if their formats show them so."""
        texts = [shown(row[column]) for row in self.rows]
        counts = Counter(texts)
        for line, text in enumerate(texts):
            if type(cell := self.rows[line][column]) is float and counts[text] > 1:
                texts[line] = with_decimals(cell, self.number_formats[line][column])
        return texts

    def indents(self, column: int) -> list[int]:
        """The indent setting of each cell in a column."""
        if self.host and isinstance(area := self.origin, Area) and column < area.width:
            return self.host.indents(area.cell(0, column).sized(len(self.rows), 1))
        return [0] * len(self.rows)

    def _own_formats(self) -> Sequence[Sequence[str]]:
        if self.original:
            codes = self.original.number_formats
            return [[codes[down][across] for down, across in row] for row in self.places]
        if self.host and isinstance(self.origin, Area):
            return self.host.number_formats(self.origin)
        return self.formats or [["General"] * max(map(len, self.rows), default=0)] * len(self.rows)


def with_decimals(number: float, number_format: str) -> str:
    decimals = display(number_format).decimals
    return f"{number:.{decimals}f}" if decimals else shown(number)


@lru_cache(maxsize=4096)
def header_key(header: str) -> str:
    plain = key(header).strip("?:*")
    return plain[:1] + plain[1:].replace("-", "")  # The first may be a minus sign, as in "-%".


@lru_cache(maxsize=4096)
def split_unit(header: str) -> tuple[str, str]:
    """A header's name and its unit, from "Size (KLOC)", "Size, KLOC" or "Size in KLOC"."""
    name, unit = _split_brackets(header)
    words = [] if unit else name.split()
    for count in range(min(len(words) - 1, 4), 0, -1):
        last = " ".join(words[-count:])
        # "Start year", "Prior years" and "Option M" end in no unit.
        is_measure = count == 1 and is_unit(last) and _can_only_be_a_unit(last)
        if is_money(last) or (is_measure and words[-2].casefold() not in _WHICH_PERIODS):
            return " ".join(words[:-count]).rstrip(" ,-:"), last.removeprefix("in ")
    return name, unit


def _can_only_be_a_unit(word: str) -> bool:
    singular = ("year", "yr", "month", "week", "day", "hour", "in", "pm", "mo", "fp")
    return len(word) > 1 and not word[0].isdigit() and word.casefold() not in singular


def _split_brackets(header: str) -> tuple[str, str]:
    """A percentile, as in "Low (P10)", is no part of the name and no unit."""
    plain = _PERCENTILE_REMARK.sub("", header[:300])
    match = _BRACKETED_UNIT.fullmatch(plain.rstrip(" ?:*"))
    if match:
        return match[1].strip(), match[2] or match[3] or ""
    return plain if len(header) <= 300 else header, ""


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
                self._bare.setdefault(header_key(_split_brackets(title)[0]), []).append(index)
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

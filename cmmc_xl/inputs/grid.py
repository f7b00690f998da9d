"""A rectangle of cells from any door, and how the titles in it are spelt."""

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
from cmmc_xl.inputs.answers import Replies
from cmmc_xl.inputs.declare import TableSpec, Unpivoted
from cmmc_xl.inputs.typed import key, shown
from cmmc_xl.inputs.units import is_money, is_unit
from cmmc_xl.pages.page import TABLE_PREFIX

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
    name, unit = split_brackets(header)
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


def split_brackets(header: str) -> tuple[str, str]:
    """A percentile, as in "Low (P10)", is no part of the name and no unit."""
    plain = _PERCENTILE_REMARK.sub("", header[:300])
    match = _BRACKETED_UNIT.fullmatch(plain.rstrip(" ?:*"))
    if match:
        return match[1].strip(), match[2] or match[3] or ""
    return plain if len(header) <= 300 else header, ""

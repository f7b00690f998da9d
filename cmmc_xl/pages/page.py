"""What goes on a sheet of ours, described apart from how it gets there.

A page is drawn once. After that only its blocks' values and extents change, so that whatever
users add or restyle survives. Styles, widths, rules, unnamed text and the set of blocks, charts and
series must therefore not depend on the data; titles, named text and the number of rows may.
"""

import math
import re
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal, Self, TypeAlias

from cmmc_xl.cells.addresses import Area, quoted
from cmmc_xl.cells.values import Formula, Value, literal
from cmmc_xl.pages.styles import STYLES

TABLE_PREFIX = "CMMC_"
NAME_PREFIX = "_cmmc_"
NOT_AVAILABLE = "n/a"
FIRST_ROW = 6
"""Rows above this one hold the marking, the title, a note and the status."""

_LONGEST_LINK = 150


@dataclass(frozen=True)
class Field:
    """A table's column. `style` is a key of `styles.STYLES`."""

    header: str
    style: str = "amount"
    width: float = 11
    help: str = ""
    validation: Mapping[str, Any] | None = field(default=None, compare=False)
    """XlsxWriter's data validation options, for a column that users fill in."""
    typed: bool = False
    """In a result table, the column is the user's to type in, and the page leaves it empty.

    An entry stays with its row, as `Table.key` identifies it, and keeps the row if that goes.
    """
    decimals: int | None = None
    """Laying out a result page sets this from the column's numbers."""


@dataclass(frozen=True)
class Rule:
    """A conditional format, with its formula written for the block's first row of values."""

    formula: str
    style: str
    columns: str = ""
    """Letters such as "C:E", where it is not for the whole block."""


@dataclass
class Table:
    """The Excel table `CMMC_<name>`, whose name is letters only. It grows downwards."""

    name: str
    fields: Sequence[Field]
    rows: Sequence[Sequence[Value]]
    at: str = ""
    """The first header cell. Without one, the table is chart data, right of the printed page."""
    rules: Sequence[Rule] = ()
    varying: str = ""
    """A pattern for the headers that come and go with the settings, such as percentiles."""
    validations: Mapping[tuple[int, int], Mapping[str, Any]] = field(default_factory=dict)
    """For single cells, by row and column of the body from 0."""
    key: int = 0
    """How many first columns identify a row. By default, as few as tell the rows apart."""
    scope: str = ""
    """The header of a further column that identifies a row, wherever it stands."""
    prefix: str = ""
    """That of its page's hidden names, on a sheet that several pages share."""
    cell_styles: Mapping[tuple[int, int], str] = field(default_factory=dict)
    """On an input sheet, for single cells as in `validations`, in place of their column's."""
    same_decimals: bool = False
    """Its amounts are figures and their differences, which add up only if rounded alike."""

    @classmethod
    def of(cls, name: str, columns: Mapping[Field, Iterable[Any]], **options: Any) -> Self:
        """From columns, which may be arrays. NaN becomes "n/a"; None is a gap in a chart."""
        values = [[_plain(v) for v in _listed(column)] for column in columns.values()]
        return cls(name, list(columns), list(zip(*values, strict=True)), **options)

    @classmethod
    def by_rows(
        cls, name: str, fields: Sequence[Field], rows: Iterable[Iterable[Any]], **options: Any
    ) -> Self:
        """From rows, with NaN as in `of`."""
        return cls(name, fields, [[_plain(value) for value in row] for row in rows], **options)

    @property
    def headers(self) -> list[str]:
        return [f.header for f in self.fields]

    @property
    def widths(self) -> list[float]:
        return [f.width for f in self.fields]

    @property
    def values(self) -> list[Sequence[Value]]:
        """The header and the body. An Excel table has at least one row."""
        return [self.headers, *(self.rows or [[None] * len(self.fields)])]

    def style(self, down: int, across: int) -> str:
        style = self.fields[across].style
        right = STYLES[style].get("align") == "right"
        return style if down else "header right" if right else "header"

    def varies(self, header: str) -> bool:
        return bool(self.varying and re.fullmatch(self.varying, header))

    def only(self, headers: Collection[str]) -> Self:
        """The table without its other columns."""
        places = [n for n, header in enumerate(self.headers) if header in headers]
        rows = [[row[n] for n in places] for row in self.rows]
        return replace(self, fields=[self.fields[n] for n in places], rows=rows)

    def decimals_of(self, across: int) -> int | None:
        return self.fields[across].decimals

    def records(self) -> list[dict[str, Value]]:
        headers = self.headers
        return [dict(zip(headers, row, strict=True)) for row in self.rows]


def _listed(column: Any) -> Iterable[Any]:
    return column.tolist() if hasattr(column, "tolist") else column  # type: ignore[no-any-return]


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else NOT_AVAILABLE
    return value.item() if hasattr(value, "item") else value


@dataclass
class Cells:
    """Cells outside a table, found again through the sheet's hidden name `_cmmc_<name>`.

    A block with no name is drawn once and never rewritten. A named one may gain or lose rows.
    """

    name: str
    rows: Sequence[Sequence[Value]]
    at: str
    """The first cell. A range, for a single value, is merged so that its text can wrap."""
    styles: Sequence[Sequence[str]] = (("plain",),)
    """By row and column; the last of each repeats."""
    rules: Sequence[Rule] = ()
    decimals: Sequence[int | None] = ()
    """By column. Laying out a result page sets these for a row of figures, such as tiles."""
    span: int = 1
    """How many columns are merged for each value. The others of them hold None."""

    @property
    def values(self) -> list[Sequence[Value]]:
        return list(self.rows)

    def decimals_of(self, across: int) -> int | None:
        return self.decimals[across] if self.decimals else None

    def style(self, down: int, across: int) -> str:
        styles = self.styles[min(down, len(self.styles) - 1)]
        return styles[min(across, len(styles) - 1)]


def text(at: str, value: Value, style: str = "plain", name: str = "") -> Cells:
    """One cell. Give it a name if its value can change."""
    return Cells(name, [[value]], at, [[style]])


@dataclass(frozen=True)
class Link(Formula):
    """A cell that opens another of our sheets. A refresh points it at the sheet's real name."""

    sheet: str = ""


def link(sheet: str, words: str = "") -> Link:
    """For a table or a named block. `sheet` is the other page's `Page.sheet`."""
    words = (words or sheet)[:_LONGEST_LINK]
    target = literal(f"#{quoted(sheet)}!A1")
    return Link(f"=HYPERLINK({target},{literal(words)})", words, sheet=sheet)


Block: TypeAlias = Table | Cells


@dataclass(frozen=True)
class Series:
    """Column `y` of a table on the same page, against column `x`."""

    table: Table
    x: str
    y: str
    look: Literal["line", "thin", "dash", "points", "ticks", "fill", "gap", "overlay"] = "line"
    """`fill` is a bar, and `gap` an unseen one that makes the bars stacked on it float.

    `overlay` is a line over the bars of a column chart.
    """
    colour: str = "main"
    label: str | None = None
    """Its entry in the legend: the header of `y` by default, and none if empty."""
    options: Mapping[str, Any] = field(default_factory=dict)
    """XlsxWriter's series options, laid over the house style."""
    spread: tuple[str, str] | None = None
    """Columns that hold error bars' lengths, below and above `y`."""
    caption: str = ""
    """A column whose first cell names the series."""
    caption_at: Literal["above", "below", "left", "right"] | None = "right"
    """Where that name is shown beside the series' last point, if it is."""


@dataclass(frozen=True)
class Axis:
    title: str = ""
    style: str = "amount"
    options: Mapping[str, Any] = field(default_factory=dict)
    """XlsxWriter's axis options, laid over the house style."""
    log: bool = False
    """A logarithmic scale. Leave values of zero or less out of its data, as None."""


@dataclass(frozen=True)
class Chart:
    """A native chart. `x` is the axis of the series' `x` column, even where bars lie flat."""

    title: str
    kind: Literal["scatter", "line", "column", "bar"]
    at: str
    """The range of cells that it covers."""
    series: Sequence[Series]
    x: Axis = Axis()
    y: Axis = Axis()
    stacked: bool = False
    font_size: float = 9
    """The least. It is enlarged on a sheet that is shrunk to print."""
    titles_at: str = ""
    """The first of the three cells that hold its titles. Laying out its page sets this."""


@dataclass
class Page:
    """A sheet. One that is rewritten holds at least one table, by which it is found again."""

    sheet: str
    title: str
    note: str
    widths: Sequence[float]
    """Of the printed columns, from A."""
    blocks: Sequence[Block]
    charts: Sequence[Chart] = ()
    role: Literal["guide", "input", "result"] = "result"
    landscape: bool = True
    one_page: bool = False
    """Shrink the height to one page, as well as the width."""
    frozen: bool = False
    """Keep the rows down to `FIRST_ROW`, a table's header, in view and on each printed page."""
    spare_columns: int = 0
    """Kept free on the right, for a table that can grow wider than `widths`."""
    joins: str = ""
    """The page on whose sheet it is drawn, on the right, if the two are drawn at one time."""
    sections: Sequence[Area] = ()
    """For pages that have been joined, the printed columns of each."""
    earlier: "Page | None" = None
    """The page with what only an earlier release's sheet has room for, such as its tiles."""
    heights: Mapping[int, float] = field(default_factory=dict)
    """In points, by row. Other rows fit their wrapped text."""
    repeated_columns: int = 0
    """Laying out sets this for a table too wide to read on one page: the columns on each page."""
    headings: Sequence[int] = ()
    """Rows within a block that are headings, and so must not end a printed page."""
    first: bool = False
    """In a workbook that we made, it becomes the first sheet and the one that opens."""
    hidden_lists: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """What later refreshes need to know about the sheet. See `hidden_names`."""

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    def prints(self, block: Block) -> bool:
        return bool(block.at) and Area.parse(block.at).left <= len(self.widths)

    def area(self, block: Block) -> Area:
        """Where a block with an `at` is first drawn."""
        values = block.values
        return Area.parse(block.at, self.sheet).sized(len(values), len(values[0]))

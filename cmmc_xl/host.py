"""The few things that we ask of a workbook, whether it is a closed file or open in Excel."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple, Protocol

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell, Value
from cmmc_xl.pages.page import Page

PRINT_AREA = "Print_Area"
"""The defined name that holds a sheet's print area."""
_RANGES = re.compile(r"!([^!,]+)(?:,|$)")


@dataclass(frozen=True)
class Name:
    """A defined name. `scope` is its sheet, or None for the workbook; `formula` has no "="."""

    name: str
    scope: str | None
    formula: str

    @cached_property
    def area(self) -> Area | None:
        try:
            return Area.parse(self.formula, self.scope or "")
        except ValueError:
            return None

    @property
    def areas(self) -> list[Area]:
        """For a name of several ranges on its own sheet, such as a print area."""
        with suppress(ValueError):
            return [Area.parse(part, self.scope or "") for part in _RANGES.findall(self.formula)]
        return []


@dataclass(frozen=True)
class Outline:
    """What a workbook holds, short of its cells."""

    sheets: Sequence[str]
    """The worksheets, in order."""
    tables: dict[str, Area]
    """Each Excel table's header and body, without its totals row."""
    names: Sequence[Name]
    """The defined names, including hidden ones and print areas."""
    other_sheets: Sequence[str] = ()
    """Chart sheets and the like: they hold no cells, but their names are taken."""
    totals: Collection[str] = ()
    """The tables that have a totals row, which `resize` moves."""

    @cached_property
    def folded_tables(self) -> dict[str, Area]:
        return {name.casefold(): area for name, area in self.tables.items()}

    def table(self, name: str) -> Area | None:
        """Find a table by its name in any letter case, as Excel does."""
        return self.folded_tables.get(name.casefold())

    @cached_property
    def _print_areas(self) -> dict[str | None, list[Area]]:
        return {name.scope: name.areas for name in self.names if name.name == PRINT_AREA}

    def print_area(self, sheet: str) -> list[Area]:
        return self._print_areas.get(sheet, [])


class RowState(NamedTuple):
    hidden: bool
    """Whether it is hidden by hand, by a filter or inside a collapsed group."""
    level: int
    """The outline level, which is 0 for a row in no group."""


class Written(NamedTuple):
    """A formula as it reads in the cell at `row` and `column`. Copies of it may share one."""

    text: str
    row: int
    column: int
    kind: Literal["plain", "array", "dynamic", "table"] = "plain"
    """A plain formula intersects ranges implicitly, an array formula fills a fixed range, a
    dynamic one may spill, and a table is a what-if data table."""
    fills: Area | None = None
    """The range that it fills now, if that is more than its own cell."""


@dataclass(frozen=True)
class Contents:
    """All that a sheet's calculation depends on. Cells are keyed by row and column."""

    values: dict[tuple[int, int], Cell]
    """The cells that are not empty. Numbers need not be marked as dates or percentages."""
    formulas: dict[tuple[int, int], Written]
    """A formula that fills a range is listed once, at its first cell."""
    hidden_rows: Collection[int] = ()
    filtered: bool = False
    """Whether a filter is hiding rows."""
    concealed: bool = False
    """Whether the sheet's protection may be hiding formulas, which then look like constants."""
    from_1904: bool = False


class Host(Protocol):
    """Every method moves a whole block, and raises `InputError` for what a user can put right."""

    def outline(self) -> Outline: ...

    def extent(self, sheet: str) -> Area:
        """The range from A1 to the last row and column in use."""

    def read(self, area: Area) -> list[list[Cell]]:
        """The cells' values, with every digit. Of merged cells, only the first holds one."""

    def formulas(self, area: Area) -> dict[Area, str]:
        """The cells that hold a formula, each with its text."""

    def contents(self, sheet: str) -> Contents:
        """The whole sheet, for calculating its formulas."""

    def rounds_as_displayed(self) -> bool:
        """Whether "Set precision as displayed" is on, which rounds each result as it is shown."""

    def row_states(self, area: Area) -> list[RowState]:
        """The state of each of the area's rows."""

    def number_formats(self, area: Area) -> list[list[str]]:
        """Each cell's format code, in English, such as "General" or "#,##0.0"."""

    def indents(self, area: Area) -> list[int]:
        """The indent setting of each cell in the area's first column, which is 0 for none."""

    def object_count(self, sheet: str) -> int:
        """How many charts, shapes, pictures, comments and pivot tables the sheet holds."""

    def object_references(self) -> list[tuple[str, str]]:
        """The formulas that are in no cell, such as charts' series, each after its own sheet."""

    def footer(self, sheet: str) -> str:
        """The middle of the printed page's footer, with its "&" codes."""

    def prepare(self, sheets: Collection[str], adding: bool) -> None:
        """Called before the first change, to refuse sheets that cannot be changed or added."""

    def add(self, pages: Sequence[Page], before: Mapping[str, str] = {}) -> None:
        """Draw pages as new sheets. Their sheet and table names are free.

        Each goes in front of the existing sheet that `before` gives for it, or else last.
        """

    def remove(self, sheets: Collection[str]) -> None:
        """Delete sheets of ours that nothing of the user's refers to."""

    def show(self, sheet: str) -> None:
        """Make this the sheet that the workbook opens on."""

    def define(self, sheet: str, name: str, formula: str) -> None:
        """Create or change a hidden name of the sheet's. `formula` is a number or one text."""

    def set_footer(self, sheet: str, text: str) -> None:
        """Replace what `footer` gives."""

    def restyle(self, area: Area, style: Mapping[str, Any], width: float | None = None) -> None:
        """Change the cells' `num_format`, `text_wrap`, `align` and `bg_color`, where given.

        The keys are XlsxWriter's, and others are ignored. `width` is for the area's columns.
        """

    def unlist(self, table: str) -> None:
        """Turn a table that no formula of the user's reads into plain cells."""

    def write(self, area: Area, rows: Sequence[Sequence[Value]]) -> None:
        """Set values, keeping the cells' formats. None empties a cell, and text stays text."""

    def resize(self, name: str, old: Area, new: Area) -> None:
        """Move the bottom right corner of a table, or of a name on `old`'s sheet.

        Cells gained take the format of the last row or column, cells lost drop theirs, and chart
        series that spanned a table's column follow it.
        """

    def set_print_area(self, areas: Sequence[Area]) -> None:
        """Replace the print area of their sheet, which has one. Each starts a printed page."""

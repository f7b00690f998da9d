"""One input table, read column by column. A cell that cannot be read becomes a problem."""

import copy
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems, refusal
from cmmc_xl.cells.values import Cell, fifteen_digits
from cmmc_xl.inputs import answers, as_shown, data_rows
from cmmc_xl.inputs.declare import TEXT, Column, TableSpec
from cmmc_xl.inputs.grid import Grid, header_key, split_unit
from cmmc_xl.inputs.headers import Header, find_header
from cmmc_xl.inputs.meaning import Meaning, meaning_of, said_about, stated_unit
from cmmc_xl.inputs.typed import (
    BadValue,
    is_blank,
    key,
    nearest,
    number_in,
    quote,
    refuse_error,
    shown,
)
from cmmc_xl.inputs.units import conversion
from cmmc_xl.pages.page import TABLE_PREFIX

_HOW_TO_ADD = (
    ' To leave your sheet as it is, type it on Added columns ("cmmc add-sheet" or "Add sheet").'
)


@dataclass(frozen=True)
class Exclusion:
    table: str
    name: str
    reason: str
    where: Area | str


class Records:
    """A table's rows of data. Methods count rows from 0, among those that are still included.

    A "line" is a row of the grid, and an "index" one of its columns. Views of some of the rows
    share what they learn with the whole.
    """

    def __init__(
        self,
        spec: TableSpec,
        grid: Grid,
        problems: Problems,
        setting: Callable[[Column], Any] = lambda setting: None,
    ) -> None:
        if spec.unpivot and not grid.settled and (table := spec.unpivot(grid)):
            grid = grid.unpivoted(table)
        self.spec, self.grid, self.problems, self.setting = spec, grid, problems, setting
        self.header = find_header(spec, grid)
        self.exclusions: dict[int, Exclusion] = {}
        """The rows that are left out, by line."""
        self.remarks: dict[int, str] = {}
        """What is unusual about a line that is not left out."""
        self.row_answers: dict[int, str] = {}
        """What Sources says that a line is."""
        self.parsed: dict[str, dict[int, Any]] = {}
        """The values that have been read, by header and line."""
        self.used: dict[int, Column] = {}
        """What each index has been read as."""
        self.descriptions = dict(grid.passed_over)
        """A reader's own words on what an index was read as, or why it was not."""
        self.assumed_units: dict[str, str] = {}
        """By our header, the unit that a reader has found for a column that states none."""
        self.lines: list[int] = []
        """The line of each record."""
        self._meanings: dict[tuple[int, str, str], Meaning] = {}
        self._substitutes: dict[str, dict[int, Cell]] = {}
        self._read_cells: dict[int, dict[int, Cell]] = {}
        self._all_lines: list[int] = []
        lacking = [c for c in spec.columns if c.required and not self.require(c)]
        self.complete = not lacking
        if self.complete:
            self.lines = self._all_lines = data_rows.filled_lines(self)
            self._leave_out_what_is_not_data()

    def __len__(self) -> int:
        return len(self.lines)

    # Columns

    def index(self, column: Column) -> int | None:
        found = self.header.of(column)
        if len(found) > 1 and not column.may_be_own:
            first, second = (self.header.titles[index] for index in found[:2])
            same = header_key(first) == header_key(second)
            self.problems.add(
                self.grid.where(self.header.row, found[1]),
                f"{self.spec.name} has two columns called {quote(column.header)}.",
                "Rename or remove one."
                if same
                else f"Map {column.header} to {quote(first)} or to {quote(second)} in Sources.",
            )
        return found[0] if found else None

    def has(self, column: Column) -> bool:
        return self.index(column) is not None

    def applies(self, column: Column) -> bool:
        """Whether the column is read, which it is not while the setting that it needs is blank."""
        return column.needs is None or self.setting(column.needs) not in (None, "")

    def require(self, column: Column) -> bool:
        if self.has(column):
            return True
        wanted = self.header.renames.get(header_key(column.header), column.header)
        close = nearest(wanted, self.other_headers())
        remedy = (
            f"If {quote(close)} is that column, rename it" if close else "Give a column that header"
        )
        self.problems.add(
            self.grid.where(self.header.row, self.header.titles.index(close) if close else 0),
            f"{self.spec.name} has no column {quote(wanted)}.",
            f"{remedy}, or map your own header to it in Sources.",
        )
        return False

    def other_headers(self) -> list[str]:
        """The headers that the table's declaration does not name."""
        ours = self.header.ours(self.spec)
        return [title for i, title in enumerate(self.header.titles) if title and i not in ours]

    def title(self, column: Column) -> str:
        """The user's own header for the column."""
        index = self.index(column)
        return "" if index is None else self.header.titles[index]

    def stated_unit(self, column: Column) -> str:
        """The unit that the column's own header states, or that Sources gives it."""
        stated = stated_unit(self.grid, column, self.title(column))
        return stated or self.assumed_units.get(column.header, "")

    def unit(self, column: Column) -> str:
        """Its stated unit, or else that of its setting."""
        return self.stated_unit(column) or (column.unit and self.setting(column.unit)) or ""

    # Values

    def cells(self, column: Column) -> list[Cell]:
        """What the cells mean, before they are checked against the column's kind."""
        if (index := self.index(column)) is None:
            return [None] * len(self)
        self.used.setdefault(index, column)
        cells = self.peek(column)
        if column.kind.measure:
            self._read_cells.setdefault(index, {}).update(zip(self.lines, cells, strict=True))
        return cells

    def column(self, column: Column, unit: str = "") -> list[Any]:
        """Typed values: the default for a blank, and None where a problem has been noted.

        With `unit`, amounts are converted to it from the column's own.
        """
        if (index := self.index(column)) is None:
            if column.required:
                self.require(column)
            return [column.default] * len(self)
        cells, own_unit = self.cells(column), self.unit(column)
        questions = self._meaning(column, index).questions
        values: list[Any] = []
        asked: dict[tuple[str, str], int] = {}  # One answer settles all the cells that are alike.
        known: dict[tuple[type, Cell], Any] = {}
        for row, (line, cell) in enumerate(zip(self.lines, cells, strict=True)):
            if question := questions.get(line):
                if asked.setdefault((question.cause, question.remedy), row) == row:
                    self.problem(row, column, question.cause, question.remedy)
            elif (type(cell), cell) not in known:
                try:
                    known[type(cell), cell] = parse(column, cell, own_unit)
                except BadValue as bad:
                    self.problem(row, column, bad.cause, bad.remedy)
            values.append(None if question else known.get((type(cell), cell)))
        if (factor := conversion(own_unit, unit)) is None:
            is_set = column.unit is not None and self.setting(column.unit) == unit
            wanted = f"the setting {column.unit.header} is" if column.unit and is_set else "we need"
            cause = f"This column is in {quote(own_unit)}, but {wanted} {quote(unit)}."
            cause += " One does not convert to the other."
            self.problems.add(self.where_header(column), cause, "Use one unit.")
        elif factor != 1:
            values = [value and fifteen_digits(value * factor) for value in values]
            self.read_as(column, f"{column.header}, converted from {own_unit} to {unit}")
        self.parsed.setdefault(column.header, {}).update(zip(self.lines, values, strict=True))
        return values

    def peek(self, column: Column) -> list[Cell]:
        """A look at `cells` that does not count as reading the column."""
        if (index := self.index(column)) is None:
            return [None] * len(self)
        rows, changed = self.grid.rows, self._meaning(column, index).changed
        return [changed[line] if line in changed else rows[line][index] for line in self.lines]

    def as_typed(self, column: Column) -> list[Cell]:
        """The cells themselves, whatever their neighbours suggest."""
        index = self.index(column)
        return [None if index is None else self.grid.rows[line][index] for line in self.lines]

    def numbers(self, column: Column) -> list[float | None]:
        """A look at the column's numbers that notes no problem, and does not count as reading."""
        return [number_in(cell) for cell in self.peek(column)]

    def names(self, remedy: str = "Give each row a name of its own.") -> list[str]:
        """The first column, in which no name may come twice. Without it, rows are numbered."""
        column = self.spec.columns[0]
        if not self.has(column) and not column.required:
            numbered = [f"Row {self.grid.row_number(line)}" for line in self.lines]
            self.substitute(column, dict(enumerate(numbered)))
            return numbered
        names = self.column(column)
        data_rows.ask_about_shared_names(self)
        first: dict[str, int] = {}
        for row, name in enumerate(names):
            if name and (earlier := first.setdefault(key(name), row)) != row:
                self.problem(
                    row,
                    column,
                    f"{quote(name)} is also at {self.where(earlier, column)}.",
                    remedy,
                )
        return [name or "" for name in names]

    def substitute(self, column: Column, cells: Mapping[int, Cell]) -> None:
        """Give `understood` cells, by row, that a reader has worked out from the workbook."""
        by_line = {self.lines[row]: cell for row, cell in cells.items()}
        self._substitutes.setdefault(column.header, {}).update(by_line)

    def substitute_alike(self, line: int, columns: Iterable[Column]) -> None:
        """Give every row the substitutes that this line has in these columns."""
        for cells in (self._substitutes.get(column.header, {}) for column in columns):
            if line in cells:
                cells |= dict.fromkeys(self.lines, cells[line])

    def understood(self) -> dict[str, dict[int, Cell]]:
        """Plain cells, by header and line, that give the same result in a `settled` grid."""
        ours = {column.header: column for column in self.spec.columns}
        others = {c.header: c for c in self.used.values() if c.header not in ours}
        added = {name: Column(name, TEXT, "") for name in self._substitutes}
        found = {}
        for header, column in (ours | added | others | ours).items():
            index, substitutes = self.index(column), self._substitutes.get(header, {})
            if index is not None or substitutes:
                cells = dict(zip(self.lines, self.peek(column), strict=True))
                if index is not None:
                    cells |= self._read_cells.get(index, {})
                cells |= substitutes
                unit = self.stated_unit(column)
                title = f"{header} ({unit})" if unit and unit != split_unit(header)[1] else header
                found[title] = {line: cells[line] for line in self.lines}
        return found

    # What a sheet tells beyond its values

    def formulas(self, column: Column) -> list[str | None]:
        index = self.index(column)
        return [None if index is None else self.grid.formulas.get((n, index)) for n in self.lines]

    def number_formats(self, column: Column) -> list[str]:
        index, codes = self.index(column), self.grid.number_formats
        return ["General" if index is None else codes[line][index] for line in self.lines]

    def rounding(self, column: Column) -> list[float]:
        """Half a unit of the last digit that each cell shows, and 0 where it holds no number."""
        if (index := self.index(column)) is None:
            return [0.0] * len(self)
        held = (self.grid.rows[line][index] for line in self.lines)
        return list(map(as_shown.rounding, held, self.number_formats(column), self.numbers(column)))

    def indents(self, column: Column) -> list[int]:
        if (index := self.index(column)) is None:
            return [0] * len(self)
        indents = self.grid.indents(index)
        return [indents[line] for line in self.lines]

    def outline_levels(self) -> list[int]:
        return [self.grid.row_states[line].level for line in self.lines]

    # Problems and questions

    def where(self, row: int, column: Column) -> Area | str:
        return self.grid.where(self.lines[row], self.index(column) or 0, column.header)

    def where_header(self, column: Column | None = None) -> Area | str:
        return self.grid.where(self.header.row, self.index(column or self.spec.columns[0]) or 0)

    def problem(self, row: int, column: Column, cause: str, remedy: str) -> None:
        if (self.lines[row], self.index(column)) not in self.grid.added:
            remedy += self.how_to_add(column)
        self.problems.add(self.where(row, column), cause, remedy)

    def how_to_add(self, column: Column) -> str:
        """The end of a remedy, where the column is one that a user's own sheet lacks."""
        is_own_sheet = self.grid.host and not self.grid.anchor.startswith(TABLE_PREFIX)
        index = self.index(column)
        is_lacking = index is None or (self.header.row, index) in self.grid.added
        return _HOW_TO_ADD if is_own_sheet and is_lacking else ""

    def titles_above(self) -> list[str]:
        """The texts over the header, which may give the table's unit and prices."""
        grid = self.grid.original or self.grid
        top = (
            min(row for cells in self.grid.places for row, _ in cells) if self.grid.original else 0
        )
        rows = [[grid.title or None], *grid.rows_above, *grid.rows[: top + self.header.row]]
        return [shown(cell) for row in rows for cell in row if isinstance(cell, str)]

    def answer(self, row: int) -> str | None:
        """`SUM`, `NOT_A_SUM`, `SUM_AND_REST` or `LEAVE_OUT`, if Sources says what the row is."""
        said = self.row_answers.get(self.lines[row])
        return None if said == answers.INCLUDE_ROW else said

    def is_explained(self, column: Column) -> bool:
        """Whether Sources says what the column is in, or it has been through its questions."""
        return self.grid.settled or bool(said_about(self.grid, column, self.title(column)))

    def how_to_answer(
        self, read_as: Sequence[str], row: int | None = None, column: Column | None = None
    ) -> str:
        """The remedy of a question about a row or a column."""
        entry = "" if row is None else data_rows.entry_for(self, self.lines[row])
        header = self.title(column) if column and row is None else ""
        return self.grid.answers.how_to(self.spec.name, header, entry, read_as)

    # The account of what was read

    def read_as(self, column: Column, words: str) -> None:
        """Say what a column was read as, where its header does not."""
        if (index := self.index(column)) is not None:
            self.used.setdefault(index, column)
            self.descriptions[index] = words

    def pass_over(self, column: Column, reason: str) -> None:
        """Say why a column is not read. The headline then does not mention it."""
        if (index := self.index(column)) is not None:
            self.used.pop(index, None)
            self.descriptions[index] = reason

    def remark(self, row: int, words: str) -> None:
        self.remarks[self.lines[row]] = words

    # Views

    def reserving(self, headers: Iterable[str]) -> Self:
        """A view in which these headers are whole names, never another name and a unit."""
        view = copy.copy(self)
        view.header = Header(self.grid, self.header.row, self.header.typed, [*headers])
        return view

    def noting(self, problems: Problems) -> Self:
        """A view whose problems go elsewhere, for a trial reading."""
        view = copy.copy(self)
        view.problems = problems
        return view

    def only(self, rows: Iterable[int]) -> Self:
        """A view of some of the rows."""
        view = copy.copy(self)
        view.lines = [self.lines[row] for row in rows]
        return view

    def not_included(self) -> Self:
        """A view of the rows with no under Include, whose problems are not noted."""
        view = self.noting(Problems())
        view.lines = [n for n, x in self.exclusions.items() if x.reason == data_rows.NOT_INCLUDED]
        view._all_lines, view._meanings, view.parsed = view.lines, {}, {}
        view._substitutes, view._read_cells = {}, {}
        return view

    def apart(self, rows: Iterable[int]) -> Self:
        """A view of rows that have a unit and a kind of their own, such as those on one item."""
        view = self.only(rows)
        view._all_lines, view._meanings = view.lines, {}
        view.assumed_units = dict(self.assumed_units)
        return view

    def without(self, reasons: Mapping[int, str]) -> Self:
        """A view of the other rows. These are listed, with their reasons, in the run record."""
        for row, reason in reasons.items():
            line, where = self.lines[row], self.where(row, self.spec.columns[0])
            name = self.label(line) or f"Row {self.grid.row_number(line)}"
            self.exclusions[line] = Exclusion(self.spec.name, name, reason, where)
        return self.only(row for row in range(len(self)) if row not in reasons)

    def label(self, line: int) -> str:
        """What a line is called: its first column's cell, or else its first text."""
        cells, index = self.grid.rows[line], self.index(self.spec.columns[0])
        texts = (shown(cell) for cell in cells if isinstance(cell, str) and not is_blank(cell))
        return ("" if index is None else shown(cells[index])) or next(texts, "")

    @cached_property
    def line_names(self) -> dict[int, list[str]]:
        return data_rows.line_names(self)

    @cached_property
    def lines_called(self) -> dict[str, list[int]]:
        """The lines that each entry of Sources would mean, by its key."""
        return data_rows.lines_called(self)

    def _leave_out_what_is_not_data(self) -> None:
        for find in data_rows.STEPS:
            if reasons := find(self):
                self.lines = self._all_lines = self.without(reasons).lines
                self._meanings.clear()  # What is left out says nothing about the rest.
            if not self.complete:
                break

    def _meaning(self, column: Column, index: int) -> Meaning:
        asked = (index, column.kind.measure, self.unit(column))
        if asked not in self._meanings:
            self._meanings[asked] = meaning_of(self, column, index, self._all_lines)
        return self._meanings[asked]


def parse(column: Column, cell: Cell, unit: str = "") -> Any:
    """One cell's value, or `BadValue`."""
    refuse_error(cell)
    if not is_blank(cell):
        return column.kind.parse(cell, unit)
    if column.required:
        named = column.kind.parse is TEXT.parse
        remedy = (
            "Fill it in, unmerging it if need be." if named else f"Enter {column.kind.described}."
        )
        raise BadValue(f"{column.header} is blank.", remedy)
    return column.default


def argument(column: Column, cell: Cell) -> Any:
    """A function's argument, read as the column's cells are, or `InputError`."""
    try:
        return parse(column, cell)
    except BadValue as bad:
        raise refusal(column.header, bad.cause, bad.remedy) from None

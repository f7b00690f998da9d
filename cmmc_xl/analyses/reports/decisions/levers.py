"""What must be typed, and where, to give one thing a new value."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import reduce
from operator import or_
from typing import cast

from cmmc_xl.analyses.core.choices import VALUE
from cmmc_xl.analyses.core.experts.topics import topics
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.money.schema import END_YEAR, PROFILE, START_YEAR, YEARS
from cmmc_xl.analyses.core.ranges.schema import AMOUNT, LIKELY, RANGE
from cmmc_xl.analyses.models.learning.schema import LOTS, QUANTITY
from cmmc_xl.analyses.program.following.followed import survey
from cmmc_xl.analyses.program.following.links import Role, RowLink
from cmmc_xl.analyses.program.marks.formats import formatted_values
from cmmc_xl.analyses.program.marks.host import from_1904, workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import Marked, marked
from cmmc_xl.analyses.program.marks.schema import RANGE as CELL_RANGE
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.schema import IMPACT, RISKS, WBS
from cmmc_xl.analyses.program.tasks.schema import DURATION, REMAINING, SCHEDULE
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.decisions.by_year import (
    ADD_THE_YEAR,
    adding_up_to,
    amounts_by_year,
    cells_scaled,
    columns_scaled,
    is_by_year,
    started_in,
    year_column,
    year_of,
)
from cmmc_xl.analyses.reports.decisions.cases import Edits
from cmmc_xl.analyses.reports.decisions.items import (
    ImpliedParent,
    Item,
    TableRow,
    code_of,
    column_called,
    input_names,
    mark_of,
    row_of,
)
from cmmc_xl.analyses.reports.decisions.placing import Typist
from cmmc_xl.analyses.reports.decisions.values import (
    as_entered,
    for_cell,
    like,
    plain_number,
)
from cmmc_xl.analyses.reports.decisions.views import ViewChange, view_change
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas import links
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.inputs.declare import INCLUDE, RAW, Column
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import parse
from cmmc_xl.inputs.settings import SETTING, SETTINGS, Given
from cmmc_xl.inputs.settings import VALUE as SETTING_VALUE
from cmmc_xl.inputs.typed import (
    BadValue,
    is_blank,
    key,
    number,
    number_in,
    quote,
    shown,
    suggestion,
)

_CLEARS = ("blank", "(blank)", "clear")
INCLUDES = {
    **dict.fromkeys(("no", "n", "false", "leaveout", "leftout", "exclude", "remove", "drop"), "no"),
    **dict.fromkeys(("yes", "y", "true", "include"), "yes"),
}
_VALUES = {
    WBS: LIKELY,
    RISKS: IMPACT,
    SCHEDULE: DURATION,
    UNCERTAIN: CELL_RANGE.likely,
    LOTS: QUANTITY,
}
"""What a blank Column means."""
_FIGURES = [column.header for column in RANGE.figures]
_REPLACES = {
    "Min": ["Below"],
    "Below": ["Min"],
    "Max": ["Above"],
    "Above": ["Max"],
    "Years": ["End year"],
    "End year": ["Years"],
    "Most likely": ["From"],
    "From": _FIGURES,
}
"""Other ways to say the same, which are cleared."""


@dataclass(frozen=True)
class Lever:
    """One thing that an option can set."""

    inputs: Inputs
    item: Item
    column: Column | None
    where: Area | str
    """The option's Value."""

    @property
    def label(self) -> str:
        match self.item:
            case Column():
                return self.item.header
            case Area():
                names = {mark.area: mark.name for mark in marked(self.inputs)[UNCERTAIN]}
                return (input_names(self.inputs) | names).get(self.item) or str(self.item)
        mark = isinstance(self.item, TableRow) and mark_of(self.inputs, self.item)
        name = mark.name if mark else self.item.label
        is_value = self.column in (None, INCLUDE, *_VALUES.values()) and self.column is not QUANTITY
        return name if is_value or not self.column else f"{name}, {self.column.header}"

    @property
    def now(self) -> Cell:
        """What it is in the workbook."""
        inputs, item = self.inputs, self.item
        if isinstance(item, Column):
            return cast(Cell, inputs.setting(item))
        if isinstance(item, Area):
            return formatted_values(inputs, [item])[item]
        if not (isinstance(item, TableRow) and self.column):
            return None
        if not is_blank(cell := item.view.peek(self.column)[0]):
            return cell
        if self.column is CELL_RANGE.likely and (mark := mark_of(inputs, item)):
            return math.fsum(map(workbook(inputs).number, cells_of(mark.area)))
        code = code_of(inputs, item) if self.column in (LIKELY, IMPACT) else None
        return read_wbs(inputs).amounts.get(code) if code else None

    def edits(self, value: Cell, earlier: Edits | None = None) -> Edits:
        """Raises `BadValue`. A Start year moves along what `earlier` has typed in a row's years."""
        if self.column is INCLUDE:
            value = INCLUDES.get(key(shown(value)), value)
            parse(INCLUDE, value)
        if self.column is DURATION and isinstance(self.item, TableRow):
            _refuse_if_only_remaining_counts(self.item)
        value = None if key(shown(value)) in _CLEARS else value
        if self.moves_years and isinstance(self.item, TableRow):
            return self._of_start(self.item, value, earlier or Edits())
        edits = self._cells_for(value)
        edits.views = self._views(value, edits.cells) if pooled(self.inputs) else []
        return edits

    @property
    def moves_years(self) -> bool:
        is_timing = self.column in (START_YEAR, YEARS, END_YEAR, PROFILE)
        return is_timing and isinstance(self.item, TableRow) and is_by_year(self.inputs, self.item)

    @property
    def is_on_a_sum(self) -> bool:
        row = self.item
        if not (isinstance(row, TableRow) and row.records.spec is WBS) or self.column is INCLUDE:
            return False
        return code_of(self.inputs, row) is None and _is_sum(self.inputs, row)

    def _cells_for(self, value: Cell) -> Edits:
        match self.item:
            case Column():
                return self._of_setting(self.item, value)
            case Area():
                return self._of_cell(self.item, value)
            case ImpliedParent():
                edits = (self._typist.in_row(row, INCLUDE, value) for row in self.item.rows)
                return reduce(or_, edits, Edits())
        assert self.column
        if self.column is CELL_RANGE.likely and (mark := mark_of(self.inputs, self.item)):
            return self._of_mark(mark, value)
        if self.column in (LIKELY, IMPACT) and value is not None:
            return self._of_amount(self.item, self.column, value)
        return self._typist.in_row(self.item, self.column, value)

    def clearing(self, value: Cell) -> Edits:
        """Empties what would contradict it, such as Above for a new Max."""
        edits = Edits()
        if isinstance(self.item, TableRow) and self.column and key(shown(value)) not in _CLEARS:
            others = _REPLACES.get(self.column.header, [])
            for column in (c for c in self.item.records.spec.columns if c.header in others):
                if not is_blank(self.item.view.peek(column)[0]):
                    edits |= self._typist.in_row(self.item, column, None)
        return edits

    def ends_times(self, factor: float) -> Edits:
        """Its Min and Max in proportion, where it is the middle of a range."""
        row, edits = self.item, Edits()
        if isinstance(row, Area):
            marks = (mark for mark in marked(self.inputs)[UNCERTAIN] if mark.area == row)
            row = next((row_of(self.inputs, mark) for mark in marks), row)
        if not isinstance(row, TableRow):
            return edits
        header = self.column.header if self.column else LIKELY.header
        names = (f"{header} min", f"{header} max")
        names = ("Min", "Max") if self.column in (None, *_VALUES.values()) else names
        for column in (c for c in row.records.spec.columns if c.header in names):
            cell = row.view.peek(column)[0]
            if (end := plain_number(cell)) is not None and not row.view.formulas(column)[0]:
                edits |= self._typist.in_row(row, column, like(cell, end * factor))
        return edits

    @property
    def _typist(self) -> Typist:
        return Typist(self.inputs, self.where)

    def _views(self, value: Cell, cells: Collection[Area]) -> list[ViewChange]:
        """Those of its row, and of any uncertain cells that it types in."""
        marks = marked(self.inputs)[UNCERTAIN]
        rows = [row_of(self.inputs, mark) for mark in marks if any(map(mark.area.overlap, cells))]
        rows += [self.item] if isinstance(self.item, TableRow) else []
        places = {(row.records.spec.name, row.line) for row in rows}
        own = (topic for topic in topics(self.inputs).all if topic.key[:2] in places)
        header = (self.column or LIKELY).header
        return [*filter(None, (view_change(topic, header, self.now, value) for topic in own))]

    def _of_start(self, row: TableRow, value: Cell, earlier: Edits) -> Edits:
        start = parse(START_YEAR, value) if self.column is START_YEAR else None
        if start is None or start != int(start):
            cause = f"{quote(row.label)} has its years in fiscal-year columns."
            raise BadValue(cause, "Give a whole Start year, or each year's header under Column.")
        return started_in(self._typist, row, int(start), earlier)

    def _of_setting(self, setting: Column, value: Cell) -> Edits:
        given = Given(parse(setting, value, _unit_of(self.inputs, setting)), self.where)
        own = self.inputs.where(setting)
        if isinstance(own, Area) and self.inputs.host:
            return Edits({own: as_entered(value)})
        return Edits(settings={setting.header: given})

    def _of_cell(self, cell: Area, value: Cell) -> Edits:
        old = formatted_values(self.inputs, [cell])[cell]
        value = for_cell(old, value, from_1904(self.inputs))
        if isinstance(value, float) and (total := adding_up_to(self.inputs, cell)):
            return cells_scaled(self._typist, total[0], value * total[1])
        return self._typist.in_cells({cell: value})

    def _of_mark(self, mark: Marked, value: Cell) -> Edits:
        if mark.area == mark.area.cell():
            return self._of_cell(mark.area, value)
        link = RowLink(Role.ROW, [(cell, 1.0) for cell in cells_of(mark.area)])
        return cells_scaled(self._typist, link, number(value))

    def _of_amount(self, row: TableRow, likely: Column, value: Cell) -> Edits:
        inputs, code = self.inputs, code_of(self.inputs, row)
        wbs = read_wbs(inputs)
        if code in wbs.differences or (
            code is None and row.records.spec is WBS and _is_sum(inputs, row)
        ):
            raise BadValue(f"{quote(row.label)} is a sum of other rows.", "Change one of those.")
        unit = row.records.unit(replace(likely, unit=wbs.unit_setting))
        if code is None or code in wbs.bases:
            return self._typist.in_row(row, likely, value)
        amount = AMOUNT.parse(value, unit)
        if row.records.grid.is_found and code in wbs.links:
            return cells_scaled(self._typist, wbs.links[code], amount)
        edits = columns_scaled(self._typist, row, amount)
        is_their_sum = is_blank(row.view.peek(likely)[0]) or _adds_its_years(inputs, row, likely)
        if edits is None or not is_their_sum:
            edits = (edits or Edits()) | self._typist.in_row(row, likely, amount)
        return self._typist.in_cells(edits.cells) | Edits(entries=edits.entries)

    def change_in_total(self, value: Cell) -> float | None:
        """How far a new value for one of a row's years moves their sum."""
        year = year_of(self.column.header) if self.column else 0
        if not (
            year
            and isinstance(self.item, TableRow)
            and (values := amounts_by_year(self.inputs, self.item))
        ):
            return None
        return (number_in(value) or 0.0) - values.get(year, 0.0)


def lever_for(inputs: Inputs, item: Item, header: str, value: Cell, where: Area | str) -> Lever:
    """`header` is the option's Column. Raises `BadValue` about that."""
    leaves_out = not header and key(shown(value)) in INCLUDES
    if isinstance(item, ImpliedParent):
        if not (leaves_out or key(header) == key(INCLUDE.header)):
            cause = f"{quote(item.label)} has no row of its own, so it can only be left out."
            raise BadValue(cause, "Change the rows under it.")
        return Lever(inputs, item, INCLUDE, where)
    if not isinstance(item, TableRow):
        if header and key(header) not in (key(VALUE.header), key(LIKELY.header)):
            cause = f"This Item has only a value, and no {quote(header)}."
            raise BadValue(
                cause, "Clear Column. To give a cell a range, list it in Uncertain cells."
            )
        return Lever(inputs, item, None, where)
    spec = item.records.spec
    if leaves_out:
        return Lever(inputs, item, INCLUDE, where)
    if column := header and column_called(item.records, header):
        return _beside(inputs, item, column, where) or Lever(inputs, item, column, where)
    if key(header) in ("", key(VALUE.header)) and spec in _VALUES:
        return Lever(inputs, item, _VALUES[spec], where)
    if lever := _beside(inputs, item, Column(header, RAW, ""), where):
        return lever
    if year_of(header) and spec in (WBS, RISKS):
        if item.records.grid.is_found:
            raise BadValue(f"This row has no cell for {header}.", ADD_THE_YEAR)
        return Lever(inputs, item, year_column(item.records, year_of(header)), where)
    known = [*filter(None, item.records.header.titles), *(c.header for c in spec.columns)]
    if not header:
        raise BadValue(f"A row of {spec.name} has several values.", "Say which, under Column.")
    remedy = f"{suggestion(header, known)}Give one of its headers."
    raise BadValue(f"{spec.name} has no column {quote(header)}.", remedy)


def _beside(inputs: Inputs, row: TableRow, column: Column, where: Area | str) -> Lever | None:
    """The owner's own cell under that header, in the row of a line item that was found."""
    grid = row.records.grid
    is_ours = column in row.records.spec.columns
    if is_ours or not grid.is_found or not isinstance(own := grid.where(row.line, 0), Area):
        return None
    known = survey(inputs)
    sheet = known.book.sheet(own.sheet)
    year = year_of(column.header)
    for across in range(1, sheet.saved.shape[1]):
        place = sheet, own.top, across
        title, period = known.captions.header(place), known.captions.period(place)
        is_named = key(column.header) in (key(title), key(split_unit(title)[0]))
        if is_named or (year and period and period.year == year):
            return Lever(inputs, area_of(place), None, where)
    return None


def _refuse_if_only_remaining_counts(task: TableRow) -> None:
    if not is_blank(task.view.peek(REMAINING)[0]):
        cause = f"{quote(task.label)} has a Remaining, so its Duration no longer sets its finish."
        raise BadValue(cause, "Type Remaining under Column, and give what would be left.")


def _is_sum(inputs: Inputs, row: TableRow) -> bool:
    places = read_wbs(inputs).places.values()
    return any(records.spec is WBS and records.lines[n] == row.line for records, n in places)


def _adds_its_years(inputs: Inputs, row: TableRow, likely: Column) -> bool:
    formula, where = row.view.formulas(likely)[0], row.view.where(0, likely)
    return bool(formula and isinstance(where, Area) and links.summed(formula, where))


def _unit_of(inputs: Inputs, setting: Column) -> str:
    """As in the row "Funded amount ($M)"."""
    records = inputs.find(SETTINGS)
    for row, name in enumerate(records.cells(SETTING) if records else ()):
        if records and records.where(row, SETTING_VALUE) == inputs.where(setting):
            return split_unit(shown(name))[1]
    return ""

"""Where a value for a row of a table is typed."""

import math
from dataclasses import dataclass

from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.analyses.program.marks.schema import RANGE as CELL_RANGE
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.reports.decisions.cases import Edits
from cmmc_xl.analyses.reports.decisions.items import TableRow, row_of
from cmmc_xl.analyses.reports.decisions.values import as_entered, for_column
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.edits import TableEdit
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import is_blank


@dataclass(frozen=True)
class Typist:
    inputs: Inputs
    where: Area | str
    """The option's Value, which any problem with an entry names."""

    def in_row(self, row: TableRow, column: Column, value: Cell) -> Edits:
        """In the workbook's own cell where there is one, so that formulas follow."""
        records, line = row
        grid, index = records.grid, records.index(column)
        if index is None:
            return self._entry(row, grid, line, column, value)
        value = for_column(row.view, column, value) if column.kind.measure else value
        if grid.original:
            grid, (line, index) = grid.original, grid.places[line][index]
        is_own = (line, index) not in grid.added and index < (grid.own_width or math.inf)
        if grid.host and is_own and isinstance(cell := grid.where(line, index), Area):
            return Edits({cell: as_entered(value)})
        return self._entry(row, grid, line, index if records.grid.original else column, value)

    def _entry(
        self, row: TableRow, grid: Grid, line: int, column: Column | int, value: Cell
    ) -> Edits:
        table = row.records.spec.name
        return Edits(
            entries=[TableEdit(table, line, grid.where(line, 0), column, value, self.where)]
        )

    def in_cells(self, cells: dict[Area, Cell]) -> Edits:
        """A Most likely on Uncertain cells would stand in for the value, and so takes it too."""
        edits = Edits(cells)
        for mark in (mark for mark in marked(self.inputs)[UNCERTAIN] if mark.area in cells):
            row, likely = row_of(self.inputs, mark), CELL_RANGE.likely
            if not (is_blank(row.view.peek(likely)[0]) or row.view.formulas(likely)[0]):
                edits |= self.in_row(row, likely, cells[mark.area])
        return edits

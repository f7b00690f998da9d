"""Entries in the input tables that no cell of the workbook holds, for trying a change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.grid import Added, Grid
from cmmc_xl.inputs.headers import find_header


class TableEdit(NamedTuple):
    """One cell of a table, which may be in a column that the table lacks."""

    table: str
    line: int
    row: Area | str
    """Where that line is, by which it is known if the table has been put together afresh."""
    column: Column | int
    cell: Cell
    where: Area | str
    """What a problem with it names."""


def with_edits(spec: TableSpec, grid: Grid, edits: Sequence[TableEdit]) -> Grid:
    if not (own := [edit for edit in edits if edit.table == spec.name]):
        return grid
    header, rows = find_header(spec, grid), [list(row) for row in grid.rows]
    added, appended = dict(grid.added), dict[Column, int]()
    for edit in own:
        column = edit.column
        if isinstance(column, int):
            index = column
        elif found := header.of(column):
            index = found[0]
        elif (index := appended.setdefault(column, len(rows[0]))) == len(rows[0]):
            for line, row in enumerate(rows):
                row.append(column.header if line == header.row else None)
            added[header.row, index] = Added(edit.where)
        line = _line_of(grid, edit)
        rows[line][index] = edit.cell
        if not (grid.is_found and (line, index) in added):
            added[line, index] = Added(edit.where)
    return replace(grid, rows=rows, added=added, own_width=grid.own_width or len(grid.rows[0]))


def _line_of(grid: Grid, edit: TableEdit) -> int:
    lines = sorted(range(len(grid.rows)), key=lambda line: abs(line - edit.line))
    for line in lines:
        if grid.where(line, 0) == edit.row:
            return line
    cause = "The other changes take this row out of the total."
    raise refusal(edit.where, cause, "Remove one of them.")

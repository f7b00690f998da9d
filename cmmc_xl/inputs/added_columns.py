"""The table Added columns: what a user's own table lacks, typed in ours and joined to its rows.

Rules: Added columns
- They are read as if they were in your table. They fill only its blanks, in its unit.
- `Row` is a code, a name or `row 12`. Other text in the table, such as a category, picks all the
  rows that have it, and a blank picks every row. The most exact entry wins.
- A `Below` and `Above` for several rows pass over those with a `Min`, `Max`, `From` or `Percent
  of`.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.cells.values import Cell, fifteen_digits
from cmmc_xl.inputs.as_shown import as_shown
from cmmc_xl.inputs.declare import NUMBER, PROSE, RAW, TEXT, Column, TableSpec
from cmmc_xl.inputs.grid import Added, Grid, split_unit, with_decimals
from cmmc_xl.inputs.headers import Header, find_header
from cmmc_xl.inputs.meaning import stated_unit
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import (
    has_percent_sign,
    is_blank,
    key,
    number_in,
    quote,
    shown,
    suggestion,
)
from cmmc_xl.inputs.units import conversion, is_unit

TABLE = Column("Table", TEXT, "Which of our tables this adds to, such as WBS.", True, width=14)
ROW = Column(
    "Row",
    TEXT,
    "The row's code or name, or any other text that it has, such as a category. A blank means "
    "every row.",
    default="",
    width=28,
)
NOTE = Column("Note", PROSE, "Where the figures come from.", default="", width=40)
ADDED_COLUMNS = TableSpec(
    "Added columns",
    "Optional. Give the rows of your own sheets what they lack, such as a range, an appropriation "
    "or years. Any column of that table can be added here.",
    [TABLE, ROW, NOTE],
    others="the columns to add",
)

_BY_NAME, _BY_OTHER_TEXT, _EVERY_ROW = range(3)
"""How closely an entry picks its rows. The closest one wins."""
_OTHER_ESTIMATES = ("Min", "Max", "From", "Percent of")
_RELATIVE_RANGE = ("Below", "Above")
_REMARKS = re.compile(r"\b(note|comment|remark|basis|rationale|assumption|predecessor)s?\b", re.I)


class _Entry(NamedTuple):
    """One cell of Added columns, for one line of the user's table."""

    closeness: int
    row: int
    column: Column
    line: int


def with_added_columns(
    spec: TableSpec, grid: Grid, additions: Records, known: Collection[str]
) -> Grid:
    """The grid, with the entries for it filled in. `known` names the tables that there are."""
    tables = additions.column(TABLE)
    for row, name in enumerate(tables):
        if name and key(name) not in map(key, known):
            cause = f"{quote(name)} is not one of this workbook's input tables."
            remedy = f"{suggestion(name, known)}Use our name for it, as Sources does, such as WBS."
            additions.problem(row, TABLE, cause, remedy)
    columns = [Column(title, RAW, "") for title in additions.other_headers()]
    cells = {column: additions.column(column) for column in columns}
    rows = [row for row, table in enumerate(tables) if key(table or "") == key(spec.name)]
    columns = [c for c in columns if any(cells[c][row] is not None for row in rows)]
    if not columns:
        return grid
    if spec.unpivot and spec.unpivot(grid):
        cause = f"{spec.name} is rearranged as it is read, so nothing can be added to its rows."
        additions.problem(rows[0], TABLE, cause, "Delete this row.")
        return grid

    header, table = find_header(spec, grid), [list(row) for row in grid.rows]
    formats = {column: additions.number_formats(column) for column in columns}
    indexes, added = {}, dict[tuple[int, int], Added]()
    for column in columns:
        indexes[column] = index = _index_for(spec, header, column, len(table[0]))
        if index == len(table[0]):
            for line, cells_of_line in enumerate(table):
                cells_of_line.append(column.header if line == header.row else None)
            added[header.row, index] = Added(additions.where_header(column))
        elif index < len(header.titles):
            source = split_unit(column.header)[1]
            target = stated_unit(grid, column, header.titles[index])
            for row in rows:
                cell = _in_unit(cells[column][row], formats[column][row], source, target)
                if cell is not cells[column][row]:
                    cells[column][row], formats[column][row] = cell, "General"

    chosen: dict[tuple[int, int], _Entry] = {}
    entries = _entries(spec, grid, header, additions, rows, columns)
    for entry in sorted(entries, key=lambda entry: entry.closeness):
        closeness, row, column, line = entry
        place, cell = (line, indexes[column]), cells[column][row]
        if cell is None or (closeness and _has_other_estimate(spec, header, table, entry)):
            continue
        if is_blank(there := table[line][place[1]]):
            table[line][place[1]], chosen[place] = cell, entry
            where = additions.where(row, column)
            added[place] = Added(where, formats[column][row], closeness == _EVERY_ROW)
        elif there != cell and closeness == (chosen[place][0] if place in chosen else _BY_NAME):
            other = added[place].where if place in added else grid.where(*place)
            cause = f"This row already has {quote(there)} as its {column.header}, at {other}."
            additions.problem(row, column, cause, "Keep one.")
    return replace(grid, rows=table, added={**grid.added, **added}, own_width=len(grid.rows[0]))


def _in_unit(cell: Cell, number_format: str, source: str, target: str) -> Cell:
    """A number for a column of the user's. Unless it converts, it keeps its unit, as text."""
    is_bare = number_in(cell) is not None and not has_percent_sign(cell)
    if not (is_bare and (is_unit(source) or source == "%")) or key(source) == key(target):
        return cell
    cell = as_shown(cell, number_format, NUMBER, source)
    factor = conversion(source, target) if is_unit(source) and is_unit(target) else None
    if factor and isinstance(cell, float):
        return fifteen_digits(cell * factor)
    return f"{shown(cell)} {source}" if shown(cell)[-1].isdigit() else cell


def _index_for(spec: TableSpec, header: Header, added: Column, next_free: int) -> int:
    """The user's own column of that kind, if there is one, whose blanks are then filled."""
    name = key(split_unit(added.header)[0])
    alone = Header(Grid([], ""), 0, [added.header])
    kinds = (c for c in spec.columns if key(c.header) == name or (c.kind.measure and alone.of(c)))
    ours = next(kinds, added)
    return next(iter(header.of(ours)), next_free)


def _has_other_estimate(
    spec: TableSpec, header: Header, table: list[list[Cell]], entry: _Entry
) -> bool:
    """A Below and Above for many rows pass over those that have a range from elsewhere."""
    if key(entry.column.header) not in map(key, _RELATIVE_RANGE):
        return False
    own = {i for c in spec.columns if c.header in _OTHER_ESTIMATES for i in header.of(c)}
    titles = enumerate(table[header.row])
    own |= {i for i, title in titles if split_unit(shown(title))[0] in _OTHER_ESTIMATES}
    return not all(is_blank(table[entry.line][index]) for index in own)


def _entries(
    spec: TableSpec,
    grid: Grid,
    header: Header,
    additions: Records,
    rows: Iterable[int],
    columns: list[Column],
) -> Iterator[_Entry]:
    naming = {i for c in spec.columns[:2] if not c.kind.measure for i in header.of(c)}
    lines = range(header.row + 1, len(grid.rows))
    picked = defaultdict[tuple[int, str], list[int]](list)
    for index, title in enumerate(header.typed):
        # A remark may mention any row, so it picks none.
        if index in naming or not _REMARKS.search(title):
            closeness, texts = _BY_NAME if index in naming else _BY_OTHER_TEXT, grid.names(index)
            for line in lines:
                if texts[line] and (index in naming or isinstance(grid.rows[line][index], str)):
                    picked[closeness, key(texts[line])].append(line)
    for line in lines:
        picked[_BY_NAME, key(f"row {grid.row_number(line)}")].append(line)
    picked[_EVERY_ROW, ""] = [n for n in lines if _is_data(spec, header, grid.rows[n])]
    typed = additions.column(ROW)
    cells, formats = additions.cells(ROW), additions.number_formats(ROW)
    for row in rows:
        wanted = key(typed[row] or "")
        if isinstance(number := cells[row], float):
            alike = [name for n, name in picked if n == _BY_NAME and number_in(name) == number]
            if len(alike) > 1 and formats[row] == "General":
                cause = f"As a number, this may be {' or '.join(map(quote, alike))}."
                additions.problem(row, ROW, cause, "Format the cell as Text, and type it again.")
                continue
            wanted = with_decimals(number, formats[row]) if len(alike) > 1 else wanted
        levels = (_BY_NAME, _BY_OTHER_TEXT, _EVERY_ROW)
        if (level := next((n for n in levels if (n, wanted) in picked), None)) is None:
            names = (shown(grid.rows[line][index]) for line in lines for index in naming)
            cause = f"{spec.name} has no row {quote(typed[row])}."
            remedy = f"{suggestion(typed[row], names)}Correct it, or delete this row."
            additions.problem(row, ROW, cause, remedy)
            continue
        yield from (_Entry(level, row, c, n) for n in picked[level, wanted] for c in columns)


def _is_data(spec: TableSpec, header: Header, cells: Iterable[Cell]) -> bool:
    """A heading or a note is no row to fill in. In a breakdown, a heading may have a code too."""
    filled = {index: cell for index, cell in enumerate(cells) if not is_blank(cell)}
    if not spec.own_sums:
        return len(filled) > 1
    ours = {index: column for column in spec.columns for index in header.of(column)}
    return any(
        (ours[i].kind.measure or ours[i].header == "From") if i in ours else number_in(cell)
        for i, cell in filled.items()
    )

"""An account of the input: what each table, column and unusual row was read as, or why not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import INCLUDE, TableSpec
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.headers import find_header
from cmmc_xl.inputs.locate import Finder, Place
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.sums import is_only_total_label
from cmmc_xl.inputs.typed import is_blank, key, number_in, quote, shown


class AccountEntry(NamedTuple):
    table: str
    kind: Literal["Table", "Column", "Row", "Cells"]
    name: str
    where: Area | str
    read_as: str
    notable: Literal["", "numbers", "hidden", "cells"] = ""
    """Why the headline mentions it: unread numbers, a hidden row that counts, or unread cells."""


def account(inputs: Inputs, specs: Sequence[TableSpec]) -> list[AccountEntry]:
    """The account of the inputs, to be taken once every reader has run."""
    entries: list[AccountEntry] = []
    for name, grid in inputs.grids.items():
        records = inputs.read_so_far.get(name)
        if records is None or not records.spec.kept:
            entries += _table(name, grid, records)
    if inputs.host:
        finder = Finder(inputs.host)
        for spec in (spec for spec in specs if not spec.kept):
            entries += _beside(finder, spec, inputs.grids.get(spec.name))
            entries += _elsewhere(finder, spec, inputs)
    return entries


def _table(name: str, grid: Grid, records: Records | None) -> Iterator[AccountEntry]:
    entry = AccountEntry(name, "Table", grid.anchor or name, grid.origin, "")
    if records is not None and not (records or records.exclusions):
        yield entry._replace(read_as="It has no rows.")
    elif records is None or not any(c is not INCLUDE for c in records.used.values()):
        yield entry._replace(read_as="Not read: nothing that was calculated needs it.")
    else:
        count = sum(line not in records.exclusions for line in records.lines)
        layout = ", once rearranged" if records.grid.original else ""
        yield entry._replace(read_as=f"{count:,} {'row' if count == 1 else 'rows'}{layout}.")
        yield from _rearranged_columns(records) if records.grid.original else _columns(records)
        yield from _rows(records)
    for where, cells in grid.strays:
        label = shown(next(cell for cell in cells if not is_blank(cell)))
        yield AccountEntry(name, "Row", label, where, "Not read: it is under the table, not in it.")


def _has_numbers(cells: Sequence[Cell]) -> bool:
    filled = [cell for cell in cells if not is_blank(cell)]
    numbers = sum(isinstance(cell, float) or _is_amount(cell) for cell in filled)
    return 2 * numbers > len(filled)


def _is_amount(cell: Cell) -> bool:
    """Whether a cell is an amount, such as "12" or "12 kg", but not "12 more to come"."""
    return number_in(cell) is not None and len(shown(cell).split()) <= 2


def _columns(records: Records) -> Iterator[AccountEntry]:
    header, grid = records.header, records.grid
    declared = {index: c for c in records.spec.columns for index in header.of(c)}
    for index, title in enumerate(header.typed):
        column, words = records.used.get(index), records.descriptions.get(index)
        entry = AccountEntry(records.spec.name, "Column", title, grid.where(header.row, index), "")
        if column:
            unit = records.stated_unit(column)
            in_unit = f", in {unit}" if unit and unit not in column.header else ""
            added = ", from Added columns" if (header.row, index) in grid.added else ""
            yield entry._replace(read_as=(words or column.header + in_unit) + added)
            continue
        cells = [grid.rows[line][index] for line in records.lines]
        is_empty = all(map(is_blank, cells))
        if words:
            yield entry._replace(read_as=f"Not read. {words}")
        elif title and not header.titles[index]:
            yield entry._replace(read_as="Not read: Sources says to ignore it.")
        elif title or not is_empty:
            ours = declared.get(index)
            if is_empty:
                why = "it is empty"
            elif ours is None:
                why = "it is not one of our columns" if title else "it has no header"
            elif ours.needs and not records.applies(ours):
                why = f"the setting {ours.needs.header} is blank"
            else:
                why = "no figure depends on it"
            is_text = ours is not None and not ours.kind.measure and not ours.needs
            notable = not is_text and _has_numbers(cells)
            yield entry._replace(read_as=f"Not read: {why}.", notable="numbers" if notable else "")


def _rearranged_columns(records: Records) -> Iterator[AccountEntry]:
    grid, original = records.grid, records.grid.original
    assert original
    top = min(row for places in grid.places for row, _ in places)
    read_as: dict[int, dict[str, None]] = {}
    for places in grid.places[records.header.row + 1 :]:
        for index, (row, column) in enumerate(places):
            if index in records.used and row > top:
                read_as.setdefault(column, {})[records.used[index].header] = None
    # In a matrix, a column may only mirror the row that has its name.
    names = {shown(cell) for row in grid.rows[records.header.row + 1 :] for cell in row[:2]}
    for column, title in enumerate(map(shown, original.rows[top])):
        cells = [row[column] for row in original.rows[top + 1 :]]
        entry = AccountEntry(records.spec.name, "Column", title, original.where(top, column), "")
        if column in read_as:
            yield entry._replace(read_as=", ".join(read_as[column]))
        elif title in names:
            yield entry._replace(read_as="The same as the row of that name.")
        elif is_only_total_label(title):
            yield entry._replace(read_as="A total of the other columns.")
        elif not all(map(is_blank, cells)):
            yield entry._replace(
                read_as="Not read.", notable="numbers" if _has_numbers(cells) else ""
            )


def _rows(records: Records) -> Iterator[AccountEntry]:
    grid, name = records.grid, records.spec.name
    first = records.index(records.spec.columns[0]) or 0
    known = {*records.lines, *records.exclusions}
    for line in range(records.header.row + 1, len(grid.rows)):
        words, notable = [records.remarks[line]] if line in records.remarks else [], False
        if line in records.exclusions:
            words = [f"Left out. {records.exclusions[line].reason}"]
        elif line not in known:
            if not all(map(is_blank, grid.rows[line])):
                words = ["Not read: it has nothing in our columns."]
        elif notable := grid.row_states[line].hidden:
            words.append("Hidden or filtered, and read like any other.")
        if words:
            entry = AccountEntry(
                name, "Row", records.label(line), grid.where(line, first), " ".join(words)
            )
            yield entry._replace(notable="hidden") if notable else entry


def _beside(finder: Finder, spec: TableSpec, grid: Grid | None) -> Iterator[AccountEntry]:
    """Numbers to the right of our table, on its own sheet."""
    if not (grid and grid.is_our_table(spec)):
        return
    assert isinstance(grid.origin, Area)
    used = finder.host.extent(grid.origin.sheet)
    if used.right <= grid.origin.right:
        return
    area = replace(used, top=grid.origin.top, left=grid.origin.right + 1)
    area = area.sized(min(area.height, 1_000), min(area.width, 200))
    if any(table.overlap(area) for table in finder.outline.tables.values()):
        return
    if any(isinstance(cell, float) for row in finder.host.read(area) for cell in row):
        words = "Not read: these cells are beside the table, not in it."
        yield AccountEntry(spec.name, "Cells", f"Numbers beside {spec.name}", area, words, "cells")


def _elsewhere(finder: Finder, spec: TableSpec, inputs: Inputs) -> Iterator[AccountEntry]:
    """Rows that look meant for a table, in a place that it is not read from."""
    areas = [grid.origin for grid in inputs.grids.values() if isinstance(grid.origin, Area)]
    disowned = (finder.users(location) for location in inputs.ignored_locations)
    areas += [place.area for place in disowned if place]
    ours = finder.ours(spec)
    if ours and not any(map(ours.area.overlap, areas)) and _has_rows(finder, spec, ours):
        words = (
            f"Not read: Sources takes {spec.name} from elsewhere. To add to those rows, use "
            "Added columns."
        )
        yield AccountEntry(
            spec.name, "Cells", f"The rows of {ours.anchor}", ours.area, words, "cells"
        )
    taken = finder.our_sheets | {area.sheet for area in areas}
    grid = inputs.grids.get(spec.name)
    in_use = grid is not None and not all(is_blank(c) for row in grid.rows[1:] for c in row)
    for name, sheet in finder.sheets.items():
        # "Risk register" may well be meant for Risks, if that has nothing else.
        alike = not in_use and re.search(rf"\b{spec.name.removesuffix('s')}s?\b", sheet, re.I)
        unused = (alike or name == key(spec.name)) and sheet not in taken
        if unused and (place := finder.sheet(sheet)) and _has_rows(finder, spec, place):
            words = (
                f"Not read. To read it, give it as the Location of {spec.name} in Sources. "
                'If it is your own, do the same with Read as "ignore".'
            )
            yield AccountEntry(
                spec.name, "Cells", f"The sheet {quote(sheet)}", place.area, words, "cells"
            )


def _has_rows(finder: Finder, spec: TableSpec, place: Place) -> bool:
    start = finder.start(place)
    if spec.unpivot and spec.unpivot(start):
        return True
    header = find_header(spec, start)
    indexes = {index for column in spec.columns for index in header.of(column)}
    cells = (row[index] for row in start.rows[header.row + 1 :] for index in indexes)
    if key(place.area.sheet) == key(spec.name) and spec.optional:
        if any(isinstance(cell, float) for row in start.rows for cell in row):
            return True
        resembles = any(header.of(column) for column in spec.columns if column.required)
    else:
        resembles = len(indexes) > 1 and not header.missing(spec)
    return resembles and not all(map(is_blank, cells))

"""Inputs that lie between a baseline and today's: some of the changes are made, and some not."""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping

from cmmc_xl.analyses import TRACKED
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.program.following.schema import INPUT_CELL, INPUT_VALUE, INPUT_VALUES
from cmmc_xl.analyses.program.marks.schema import OWN_VALUE, UNCERTAIN
from cmmc_xl.analyses.program.schema import MAX_DEPTH, PARENT, WBS, code_key
from cmmc_xl.analyses.reports.changes.causes import column_cause, only_shows, setting_cause
from cmmc_xl.analyses.reports.changes.snapshot import TRACKING, Kept, RowKey, Snapshot
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column, TableSpec
from cmmc_xl.inputs.grid import header_key
from cmmc_xl.inputs.settings import SETTINGS
from cmmc_xl.inputs.typed import number_in, shown


def mixture(old: Snapshot, new: Snapshot, made: Collection[str]) -> Snapshot:
    """The baseline, with the changes of the causes in `made`.

    It estimates what both sides do, and whatever else a From needs.
    """
    needed = _named_in_from(old, new, made)
    tables = (spec for spec in TRACKING if spec is not SETTINGS)
    mixed = {spec: _table(*_both(old, new, spec), made, needed[spec]) for spec in tables}
    _follow(mixed, old, new, OWN_VALUE, _of_rows)
    _follow(mixed, old, new, LIKELY, _of_inputs)
    return {SETTINGS: _settings(old[SETTINGS], new[SETTINGS], made), **mixed}


def _both(old: Snapshot, new: Snapshot, spec: TableSpec) -> tuple[Kept, Kept]:
    """A side that lacks the model which a table is part of takes the other side's table."""
    whole = TRACKING[spec].part_of
    sides = [side for side in (old, new) if whole is None or side[whole].rows] or [old, new]
    return sides[0][spec], sides[-1][spec]


def _named_in_from(
    old: Snapshot, new: Snapshot, made: Collection[str]
) -> defaultdict[TableSpec, set[RowKey]]:
    needed: defaultdict[TableSpec, set[RowKey]] = defaultdict(set)
    for tracked in TRACKED:
        if tracked.from_column:
            side = new if tracked.cause in made else old
            column = header_key(tracked.from_column.header)
            named = {(code_key(shown(r.get(column))),) for r in side[tracked.spec].rows.values()}
            for spec, table in side.items():
                needed[spec] |= named & table.rows.keys()
    return needed


def _settings(old: Kept, new: Kept, made: Collection[str]) -> Kept:
    rows = {
        identity: row
        for side, is_new in ((old, False), (new, True))
        for identity, row in side.rows.items()
        if (setting_cause(identity[0]) in made) is is_new and not only_shows(identity[0])
    }
    return Kept(SETTINGS, old.titles | new.titles, rows)


def _table(old: Kept, new: Kept, made: Collection[str], needed: set[RowKey]) -> Kept:
    tracked = TRACKING[new.spec]

    def sides(cause: str) -> list[Kept]:
        """The side to take a cause's cells from, and then the one to fall back on."""
        both = [new, old] if cause in made else [old, new]
        filled = [side for side in both if side.rows]
        return filled if tracked.essential and filled else both

    rows: Collection[RowKey] = sides(tracked.cause)[0].rows
    if tracked.estimated:
        rows = sorted((old.rows.keys() & new.rows) | needed)
    mixed = Kept(new.spec, rows={identity: {} for identity in rows})
    for column in old.titles | new.titles:
        donors = sides(column_cause(new, column))
        if tracked.follows_model and column not in new.declared:
            donors = [side for side in donors if column in side.titles]
        # A row that the first side lacks brings all its cells, in columns that it lacks too.
        borrows = any(identity not in donors[0].rows for identity in rows)
        titled = donors if borrows else donors[:1]
        titles = [g.titles[column] for g in titled if column in g.titles]
        if titles:
            mixed.titles[column] = titles[0]
            for identity, cells in mixed.rows.items():
                cells[column] = next(
                    (g.rows[identity].get(column) for g in donors if identity in g.rows), None
                )
    if new.closed:
        _with_actuals_apart(mixed, sides(tracked.cause)[0], old, new)
    return mixed


def _with_actuals_apart(mixed: Kept, donor: Kept, old: Kept, new: Kept) -> None:
    """Where Most likely is the sum of a row's years, a closed year's change moves it as actuals."""
    likely, years = header_key(LIKELY.header), mixed.titles.keys() - new.declared

    def total(row: Mapping[str, Cell], columns: Collection[str]) -> float:
        return math.fsum(number_in(row.get(column)) or 0.0 for column in columns)

    for identity in mixed.rows.keys() & old.rows.keys() & new.rows.keys():
        rows = old.rows[identity], new.rows[identity]
        if all(math.isclose(total(row, years), total(row, [likely])) for row in rows):
            own = mixed.rows[identity]
            if gap := total(own, new.closed) - total(donor.rows[identity], new.closed):
                own[likely] = total(own, [likely]) + gap


def _follow(
    mixed: Snapshot,
    old: Snapshot,
    new: Snapshot,
    column: Column,
    values: Callable[[Snapshot], Mapping[RowKey, float | None]],
) -> None:
    """An uncertain cell that repeats another table's figure keeps in step with that figure.

    One edit would otherwise be two causes, of which each undoes some of the other.
    """
    own, now = header_key(column.header), values(mixed)
    sides = [(side[UNCERTAIN].rows, values(side)) for side in (old, new)]
    for identity, row in mixed[UNCERTAIN].rows.items():
        pairs = [(cells.get(identity, {}).get(own), other.get(identity)) for cells, other in sides]
        repeats = all(isinstance(a, float) and b and math.isclose(a, b) for a, b in pairs)
        if repeats and now.get(identity) is not None:
            row[own] = now[identity]


def _of_inputs(side: Snapshot) -> dict[RowKey, float | None]:
    """By uncertain cell, the value that the workbook's typed inputs have for it."""
    cell, value = header_key(INPUT_CELL.header), header_key(INPUT_VALUE.header)
    typed = {row.get(cell): number_in(row.get(value)) for row in side[INPUT_VALUES].rows.values()}
    return {identity: typed.get(row.get(cell)) for identity, row in side[UNCERTAIN].rows.items()}


def _of_rows(side: Snapshot) -> dict[RowKey, float]:
    """Each row's Most likely, with those of the rows that name it as their Parent."""
    likely, parent = header_key(LIKELY.header), header_key(PARENT.header)
    wbs, found = side[WBS], defaultdict[RowKey, float](float)
    for identity, row in wbs.rows.items():
        amount = number_in(row.get(likely)) or 0.0
        for _ in range(MAX_DEPTH):
            found[identity] += amount
            identity = (code_key(shown(wbs.rows[identity].get(parent))),)
            if identity not in wbs.rows:
                break
    return found

"""Reads the options: each a name, and what would be typed to try it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from cmmc_xl.analyses.core.choices import (
    BASE,
    COLUMN,
    ITEM,
    MAX_OPTIONS,
    NOTE,
    OPTION,
    OPTIONS,
    VALUE,
)
from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.core.subjects import read_models
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import marked
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.tasks.schema import DURATION
from cmmc_xl.analyses.reports.decisions.by_year import total_moved
from cmmc_xl.analyses.reports.decisions.cases import Edits, read_areas
from cmmc_xl.analyses.reports.decisions.items import TableRow, item_in, row_at, same_amount
from cmmc_xl.analyses.reports.decisions.levers import INCLUDES, Lever, lever_for
from cmmc_xl.analyses.reports.decisions.placing import Typist
from cmmc_xl.analyses.reports.decisions.simtables import simtables_read
from cmmc_xl.analyses.reports.decisions.values import as_entered, like, plain_number
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.formulas import risk
from cmmc_xl.formulas.influence import Influence
from cmmc_xl.inputs.declare import INCLUDE, Column
from cmmc_xl.inputs.misspellings import fits
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import BadValue, key, quote, shown

_SOLVES = {"solve": False, "?": False, "solvewhole": True}
"""Whether each asks for a whole number."""
_TYPED_NAME, _TYPED_VALUE = (replace(column, required=False) for column in (OPTION, VALUE))


class Unknown(NamedTuple):
    """A value to solve for."""

    lever: Lever
    start: float
    is_whole: bool


class Change(NamedTuple):
    lever: Lever
    value: Cell


@dataclass
class Option:
    name: str
    where: Area | str
    changes: list[Change] = field(default_factory=list)
    unknown: Unknown | None = None
    typed_at: dict[object, Area | str] = field(default_factory=dict)
    """For each cell, entry and setting that it sets, the Value that does."""
    simulation: int = 0
    described: list[str] = field(default_factory=list)

    def edits(self, solved: float | None = None) -> Edits:
        """With a value for its unknown, or else with that as it is."""
        changes, edits = self.changes, Edits(simulation=self.simulation)
        if self.unknown and solved is not None:
            lever, start, _ = self.unknown
            own = [*_for_each_view(Change(lever, like(lever.now, solved)))]
            for each in own if start else ():
                edits |= each.lever.ends_times(solved / start)
            changes = [*changes, *own]
        totals = defaultdict[tuple[Inputs, TableRow], float](float)
        for lever, value in changes:
            edits |= lever.clearing(value)
            change = lever.change_in_total(value)
            if change is not None and isinstance(lever.item, TableRow):
                totals[lever.inputs, lever.item] += change
        for (inputs, row), change in totals.items():
            edits |= total_moved(Typist(inputs, self.where), row, change)
        for lever, value in sorted(changes, key=lambda each: each.lever.moves_years):
            edits |= lever.edits(value, edits)
        return edits


def _for_each_view(change: Change) -> Iterator[Change]:
    """Rows that are several experts' views of one amount all take it."""
    yield change
    lever = change.lever
    for row in same_amount(lever.inputs, lever.item) if isinstance(lever.item, TableRow) else ():
        yield change._replace(lever=replace(lever, item=row))


@once
def read_options(inputs: Inputs) -> list[Option]:
    read_models(inputs)
    options = [*_typed_options(inputs), *_simulations(inputs)]
    inputs.problems.raise_any()
    _check_cells(inputs, options)
    if len(options) > MAX_OPTIONS:
        cause = f"There are {len(options):,} options, and the limit is {MAX_OPTIONS}."
        inputs.problems.add(options[MAX_OPTIONS].where, cause, "Type no under Include for some.")
    inputs.problems.raise_any()
    return options


def _typed_options(inputs: Inputs) -> list[Option]:
    if not (records := inputs.find(OPTIONS)):
        return []
    records.column(NOTE)
    records.cells(OPTION)
    names, options = _names(records), dict[str, Option]()
    rows = zip(records.column(COLUMN), records.column(_TYPED_VALUE), strict=True)
    for row, (header, value) in enumerate(rows):
        name, column = names[records.lines[row]], OPTION
        if name is None:
            records.without({row: "Its option is not included."})
            continue
        try:
            _check_name(name)
            option = options.setdefault(key(name), Option(name, records.where(row, OPTION)))
            column = ITEM
            item = item_in(inputs, records, row, header or "")
            if isinstance(item, Area) and not header and key(shown(value)) in INCLUDES:
                item = row_at(inputs, item) or item
            column = COLUMN
            lever = lever_for(inputs, item, header or "", value, records.where(row, VALUE))
            column = VALUE
            _add(option, lever, value)
        except BadValue as bad:
            records.problems.add(records.where(row, column), bad.cause, bad.remedy)
    records.parsed[ITEM.header] = dict(zip(records.lines, records.cells(ITEM), strict=True))
    records.parsed[OPTION.header] = names
    return [*options.values()]


def _names(records: Records) -> dict[int, str | None]:
    """By line. A blank continues the row above, and is None if that option is left out."""
    names: dict[int, str | None] = {}
    above: str | None = ""
    for line in sorted({*records.lines, *records.not_included().lines}):
        if own := shown(records.grid.rows[line][records.index(OPTION) or 0]):
            above = own if line in records.lines else None
        names[line] = above
    return names


def _check_name(name: str) -> None:
    if not name:
        raise BadValue("Option is blank.", "Give it a name.")
    if key(name) == key(BASE):
        raise BadValue(f"{BASE} is the workbook as it is.", "Give this option another name.")


def _add(option: Option, lever: Lever, value: Cell) -> None:
    if value is None:
        raise BadValue("Value is blank.", 'Type the new value, or "blank" to clear the cell.')
    if shown(value).startswith("+"):
        raise BadValue("This looks like an amount to add.", "Type the new value itself.")
    if (word := key(shown(value))) in _SOLVES:
        if option.unknown:
            raise BadValue("An option can solve for only one value.", "Make this another option.")
        option.unknown = _unknown(lever, _SOLVES[word])
        edits = lever.edits(like(lever.now, option.unknown.start))
        if fixed := _uncertain_formulas(lever.inputs, edits.cells):
            cause = f"A value in {fixed[0]} would take away the uncertainty that its formula has."
            raise BadValue(cause, "Solve for a cell that this formula reads.")
    else:
        edits = lever.edits(value)
        option.changes += _for_each_view(Change(lever, value))
        option.described.append(in_words(lever, value))
    for place in [(lever.item, lever.column)] if lever.moves_years else edits.values:
        if (earlier := option.typed_at.setdefault(place, lever.where)) != lever.where:
            raise BadValue(f"This option also sets that at {earlier}.", "Keep one.")


def _unknown(lever: Lever, is_whole: bool) -> Unknown:
    has_unit = lever.column is DURATION and isinstance(as_entered(lever.now), str)
    if has_unit or (start := plain_number(lever.now)) is None:
        cause = f"{quote(lever.label)} holds no plain number to start from."
        raise BadValue(cause, "Give it one in the workbook.")
    column = lever.item if isinstance(lever.item, Column) else lever.column
    if column and fits(column, [start]) and not fits(column, [start + 1e-3]):
        is_whole = start.is_integer() and column.kind.measure != "chance"
    return Unknown(lever, float(round(start)) if is_whole else start, is_whole)


def in_words(lever: Lever, value: Cell) -> str:
    if lever.column is INCLUDE:
        is_in = parse(INCLUDE, INCLUDES.get(key(shown(value)), value))
        is_a_range = isinstance(lever.item, TableRow) and lever.item.records.spec is UNCERTAIN
        return f"{'With' if is_in else 'Without'} {'the range of ' * is_a_range}{lever.label}"
    if isinstance(value, Percent):
        return f"{lever.label}: {value * 100:.6g}%"
    is_short = type(value) is float and abs(value) < 1e6
    return f"{lever.label}: {f'{value:.6g}' if is_short else shown(value)}"


def _simulations(inputs: Inputs) -> list[Option]:
    """The first value of each RiskSimtable is the base, and each further one an option."""
    if not (tables := simtables_read(inputs)):
        return []
    counts = {table.cell: risk.simulations_in(workbook(inputs), table) for table in tables}
    shortest = min(counts, key=counts.__getitem__)
    count = min(counts[shortest], MAX_OPTIONS + 1)
    if count < max(counts.values()):
        limit = (
            f"{shortest} has no more values" if count == counts[shortest] else "that is the limit"
        )
        inputs.cautions[f"RiskSimtable has {counted(count, 'simulation')}, as {limit}."] = None
    cells = listing([*map(str, counts)], 3)
    return [
        Option(
            f"Simulation {n + 1}", shortest, simulation=n, described=[f"Value {n + 1} of {cells}"]
        )
        for n in range(1, count)
    ]


def _check_cells(inputs: Inputs, options: Sequence[Option]) -> None:
    """Refuse a cell that nothing reads, and tell of a formula whose uncertainty is typed away."""
    cells = [
        *{cell: None for option in options for cell in option.typed_at if isinstance(cell, Area)}
    ]
    outside = [cell for cell in cells if not any(map(cell.overlap, read_areas(inputs)))]
    if outside:
        book = workbook(inputs)
        influence = Influence(book, [[], *([book.place(cell)] for cell in outside)])
        influence.on_cells(book.place(c) for area in read_areas(inputs) for c in cells_of(area))
        influence.on_formulas(influence.read.copy())
        unread = {cell for cell in outside if book.place(cell) not in influence.read}
        for option in options:
            for where in dict.fromkeys(option.typed_at.values()):
                own = [cell for cell, at in option.typed_at.items() if at == where]
                if unread.issuperset(own):
                    cause = f"Nothing in the estimate reads {own[0]}."
                    inputs.problems.add(where, cause, "Name a cell that the total depends on.")
    for option in options:
        if fixed := _uncertain_formulas(inputs, option.edits().cells):
            inputs.cautions[
                f"{quote(option.name)} types over {listing(fixed, 3)}, whose formula is uncertain "
                "in the base. To keep its range, change what that formula reads."
            ] = None


def _uncertain_formulas(inputs: Inputs, cells: Collection[Area]) -> list[str]:
    if not cells:
        return []
    book, marks = workbook(inputs), marked(inputs)[UNCERTAIN]
    formulas = [cell for cell in cells if book.sheet(cell.sheet).is_formula(cell.top, cell.left)]
    ranged = [book.place(c) for mark in marks if not mark.is_blank for c in cells_of(mark.area)]
    influence = Influence(book, [ranged])
    return [str(cell) for cell in formulas if influence.on_formulas([book.place(cell)])]

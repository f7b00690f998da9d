"""From an untouched workbook to a refreshed Brief, by way of its own total."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

from cmmc_xl.analyses import SETTINGS, TABLES, inputs_from
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.phrases import counted, figure, listing
from cmmc_xl.analyses.core.ranges.schema import CHANCE, DEFAULT_CORRELATION, FROM, RATE
from cmmc_xl.analyses.core.settings import BOUNDS, COST_UNIT, TRIALS
from cmmc_xl.analyses.program.following import offers
from cmmc_xl.analyses.program.following.choosing import likely_totals, named_total
from cmmc_xl.analyses.program.following.followed import (
    HOW_TO_NAME,
    Survey,
    followed,
    survey,
    total_cell,
    wbs_behind,
)
from cmmc_xl.analyses.program.marks import schema as marks
from cmmc_xl.analyses.program.marks.linking import link_to
from cmmc_xl.analyses.program.marks.marked import is_the_rest, marked
from cmmc_xl.analyses.program.outside.schema import ALL, REFERENCE_CLASS
from cmmc_xl.analyses.program.rollup.tie_out import tie_out
from cmmc_xl.analyses.program.schema import CONTINGENCY, MAX_DRAWS, RISKS, TOTAL_CELL, WBS
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.short_list import ShortListed, short_list
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell, Value
from cmmc_xl.formulas.randomness import Randomness
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.formulas.workbook import Workbook
from cmmc_xl.host import Host
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.locate import Finder, locate
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.settings import SETTING, VALUE
from cmmc_xl.inputs.settings import SETTINGS as SETTINGS_TABLE
from cmmc_xl.inputs.typed import key, number_in
from cmmc_xl.inputs.years import is_period
from cmmc_xl.publish.input_tables import append_rows
from cmmc_xl.workflow.entries import set_settings
from cmmc_xl.workflow.running import Refreshed, refresh
from cmmc_xl.workflow.starting import attach_starter, inputs_in_use

_MOST_OTHERS = 3
_ROOM_FOR_RISKS = 200
_COLUMNS = [column for column in marks.UNCERTAIN.columns if column not in (FROM, RATE, CHANCE)]
_NEXT = "Next, give ranges on the sheet Uncertain cells, and refresh."
_THE_REST: dict[Column, Value] = {
    marks.CELL: marks.THE_REST,
    marks.NOTE: "Below and Above here go to each line item that has no range of its own.",
}


def start(
    host: Host,
    total: Area | str | None = None,
    progress: Callable[[str], object] = lambda step: None,
) -> Refreshed:
    """`total` is a cell, an address or a defined name. Nothing is written unless it can be read."""
    progress("Looking for the total")
    inputs = Inputs(inputs_in_use(host, invented=False).grids, SETTINGS, host)
    if total is None and (inputs.has(WBS) or total_cell(inputs)):
        return refresh(host, progress=progress)
    likely = likely_totals(inputs)
    if not (total or likely):
        raise refusal("Workbook", "No cell was found that adds up an estimate.", HOW_TO_NAME)
    chosen = named_total(inputs, total) if total else likely[0]
    trial = _as_started(inputs, chosen)
    entries = short_list(trial, chosen)
    offered = _offers(inputs, chosen, entries)
    said = [*_about_the_total(trial, chosen, likely), *offered.values()]
    settings: dict[Column, Value] = dict.fromkeys(offered)
    if (trials := _most_trials(trial)) < inputs.setting(TRIALS):
        settings[TRIALS] = trials
    _add_sheets(host, inputs, chosen, entries, settings)
    result = refresh(host, progress=progress, shared=_still_known(inputs))
    headline = [*said, *result.headline, _NEXT]
    return replace(result, headline=headline, notices=[*said, *result.notices, _NEXT])


def adds_up_rows(host: Host, cell: Area) -> bool:
    """Whether a selected cell could be meant as the total."""
    inputs = Inputs({}, SETTINGS, host)
    known = survey(inputs)
    is_sum = known.reach.rows(known.book.place(cell)).bit_count() > 1
    return cell == cell.cell() and (is_sum or cell in likely_totals(inputs))


def _as_started(inputs: Inputs, total: Area) -> Inputs:
    """The workbook as it will be read, which finds any problem before a sheet is added."""
    rows: list[list[Cell]] = [
        [SETTING.header, VALUE.header],
        [TOTAL_CELL.header, total.absolute],
        [TRIALS.header, 1024],
    ]
    grids = dict(inputs.grids) if inputs.has(WBS) else {WBS.name: wbs_behind(inputs, total)}
    trial = Inputs(grids | {SETTINGS_TABLE.name: Grid(rows, "Settings")}, SETTINGS, inputs.host)
    trial.shared = inputs.shared
    read_wbs(trial)
    # A range that is there already may replace a formula that cannot be calculated.
    if not (inputs.has(WBS) or inputs.has(marks.UNCERTAIN)):
        tie_out(trial)
    return trial


def _still_known(inputs: Inputs) -> dict[type, object]:
    """The owner's formulas are not read again, unless they might read a sheet that was changed."""
    if inputs.grids:
        return {}
    known = survey(inputs)
    known.book.notice_new_sheets()
    return {Survey: known, Workbook: known.book, Randomness: known.randomness}


def _most_trials(inputs: Inputs) -> int:
    """The power of two that leaves room for some risks beside the rows."""
    rows = len(read_wbs(inputs).tree.codes) + _ROOM_FOR_RISKS
    return int(2 ** ((MAX_DRAWS // rows).bit_length() - 1))


def _offers(inputs: Inputs, total: Area, entries: Sequence[ShortListed]) -> dict[Column, str]:
    """The settings that would use what the workbook has already, each with a line to say so."""
    found = {}
    if count := sum(entry.has_own_range for entry in entries):
        found[marks.OWN_RANGES] = f"a Low and a High for {counted(count, 'cell')}"
    for setting, spec in offers.TABLES.items():
        grid = None if inputs.has(spec) else offers.own_table(inputs, spec)
        if grid and not (spec is RISKS and offers.is_drawn_already(inputs, grid, total)):
            found[setting] = f"{spec.name.lower()} at {grid.origin}"
    return {
        setting: f"It has {what}. To use those, type yes beside {setting.header} in Settings."
        for setting, what in found.items()
    }


def _add_sheets(
    host: Host,
    inputs: Inputs,
    total: Area,
    entries: Sequence[ShortListed],
    further: Mapping[Column, Value],
) -> None:
    """Rows that Uncertain cells has already stay as they are."""
    listed = marked(inputs)[marks.UNCERTAIN]
    cells, names = {mark.area for mark in listed}, {key(mark.name) for mark in listed}
    rows: list[dict[Column, Value]] = [
        {marks.CELL: link_to(inputs, entry.cell), marks.NAME: entry.name, marks.NOTE: entry.note}
        for entry in entries
        if entry.cell not in cells and key(entry.name) not in names
    ]
    records = inputs.find(marks.UNCERTAIN)
    if not records or not any(map(is_the_rest, records.cells(marks.CELL))):
        rows.append(_THE_REST)
    link = link_to(inputs, total)
    settings: dict[Column, Value] = {TOTAL_CELL: link, **further}
    settings |= dict.fromkeys((CONTINGENCY, COST_UNIT, FUNDED, BOUNDS))
    settings[REFERENCE_CLASS] = ALL
    settings[DEFAULT_CORRELATION] = DEFAULT_CORRELATION.default
    table = {column: [row.get(column) for row in rows] for column in _COLUMNS}
    # Sources tells a refresh that a sheet of the owner's with one of our names is not meant for us.
    sheets = Finder(host).sheets
    has_our_names = any(key(spec.name) in sheets for spec in TABLES)
    starter = Starter([], {marks.UNCERTAIN: table}, settings)
    attach_starter(host, starter, with_sources=has_our_names and not inputs.grids)
    if records is not None and records.grid.is_table and rows:
        by_header = [{column.header: cell for column, cell in row.items()} for row in rows]
        append_rows(host, records.grid.anchor, by_header)
    chosen: dict[Column, Value] = {TOTAL_CELL: link}
    if inputs.setting(REFERENCE_CLASS) is None:
        chosen[REFERENCE_CLASS] = ALL
    set_settings(host, inputs_from(locate(host, TABLES)), chosen)


def _about_the_total(inputs: Inputs, chosen: Area, likely: Sequence[Area]) -> list[str]:
    known = survey(inputs)

    def value(cell: Area) -> str:
        return figure(number_in(known.book.value(cell)) or 0.0, 6)

    def described(cell: Area) -> str:
        label = known.captions.of_total(known.book.place(cell))
        return f"{cell} ({', '.join(filter(None, [label, value(cell)]))})"

    items = counted(len(read_wbs(inputs).rows), "line item")
    lines = [f"The total is {described(chosen)}, with {items}."]
    tree = followed(inputs)
    own_rows = {area_of(item.place) for item in tree.root.leaves()} if tree else set()
    rivals = [cell for cell in likely if value(cell) != value(chosen) and cell not in own_rows]
    rivals = [
        cell for cell in rivals if not is_period(known.captions.header(known.book.place(cell)))
    ]
    if others := rivals[:_MOST_OTHERS]:
        named = listing([*map(described, others)], joiner="or")
        lines.append(f"It might instead be {named}. To change it, start again from that cell.")
    return lines

"""Reads a simulation: its inputs, its outputs, and the formulas between them."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cmmc_xl.analyses.core.experts.topics import topic_key
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.ranges.reader import RangeRow, read_rows
from cmmc_xl.analyses.core.ranges.schema import FROM, RangeColumns
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.marks import schema
from cmmc_xl.analyses.program.marks.host import applies, from_1904, has_crystal_ball, workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import Marked, Output, marked, read_outputs, saved_values
from cmmc_xl.analyses.program.marks.sorting import check_order
from cmmc_xl.analyses.program.schema import MAX_LINKED, WBS
from cmmc_xl.analyses.program.uncertain import at_risk
from cmmc_xl.analyses.program.uncertain.at_risk import RiskInput
from cmmc_xl.analyses.program.uncertain.network import Network, network_of
from cmmc_xl.analyses.program.uncertain.pairs import CellPair, read_pairs
from cmmc_xl.analyses.program.uncertain.repeats import repeated_ranges
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.the_rest import range_of_the_rest
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell
from cmmc_xl.formulas import risk
from cmmc_xl.formulas.flow import Flow
from cmmc_xl.formulas.influence import Influence, members
from cmmc_xl.formulas.precedents import bounds
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, number_in, quote, suggestion

CRYSTAL_BALL = (
    "This workbook has Crystal Ball's assumptions, which are stored in a form that cannot be read."
)
_HOW_TO_MARK = (
    'Add the sheets with "cmmc attach --template model", or select the cells and click "{}" on '
    "the CMMC tab."
)


@dataclass(frozen=True)
class UncertainCell:
    name: str
    cell: Area
    saved: Cell
    """What the workbook shows."""
    row: RangeRow
    note: str
    is_whole: bool | None
    """None leaves it to the formulas."""


@dataclass(frozen=True, eq=False)
class CellModel:
    """Inputs and outputs go by the keys of their names."""

    cells: Mapping[str, UncertainCell]
    every_call: Mapping[str, RiskInput]
    unlisted: Collection[str]
    """The calls that are listed only as a part of one that combines them."""
    pairs: Mapping[tuple[str, str], CellPair]
    outputs: Mapping[str, Output]
    """Each row of years is followed by its cells."""
    focus: str
    network: Network
    repeated: Collection[str]
    """The WBS rows whose range is that of the uncertain cell which they show, and counts once."""
    factors: Collection[str]
    """The cells whose draws multiply their formulas, as those give zero for now."""

    @property
    def formulas(self) -> Flow:
        return self.network.flow

    @cached_property
    def calls(self) -> dict[str, RiskInput]:
        """Those that are sampled."""
        return {name: each for name, each in self.every_call.items() if not each.call.combines}

    @cached_property
    def combined(self) -> dict[str, RiskInput]:
        """The calls that make one input of others, such as RiskMakeInput."""
        return {name: each for name, each in self.every_call.items() if each.call.combines}

    @property
    def inputs(self) -> dict[str, UncertainCell | RiskInput]:
        """As the results list them."""
        return {name: each for name, each in self.named.items() if name not in self.unlisted}

    @property
    def named(self) -> dict[str, UncertainCell | RiskInput]:
        return {**self.cells, **self.every_call}


@once
def passed_over(inputs: Inputs) -> list[Output]:
    """@RISK's outputs that describe its last simulation, and so have no value in a trial."""
    if inputs.has(schema.OUTPUTS) or not applies(inputs):
        return []
    outputs = read_outputs(inputs)
    cells = set(risk.after_simulation(workbook(inputs), (output.area for output in outputs)))
    return [output for output in outputs if output.area in cells]


def outputs_by_key(inputs: Inputs) -> dict[str, Output]:
    listed = read_outputs(inputs) if applies(inputs) else []
    skipped = {output.area for output in passed_over(inputs)}
    listed = [output for output in listed if output.area not in skipped]
    if not listed and applies(inputs) and inputs.has(WBS):
        wbs = read_wbs(inputs)
        areas = bounds(link.area for link in wbs.links.values() if link.area)
        listed = [Output("WBS total", area, None, is_total=True) for area in areas[:1]]
    return {key(each.name): each for output in listed for each in (output, *output.years)}


@once
def read_simulation(inputs: Inputs) -> CellModel:
    outputs, cells, pairs = outputs_by_key(inputs), _uncertain_cells(inputs), read_pairs(inputs)
    inputs.problems.raise_any()
    if not outputs and not inputs.has(WBS):
        cause = CRYSTAL_BALL if has_crystal_ball(inputs) else "There is no output cell to watch."
        if passed_over(inputs):
            cause = "Every output reads a statistic of @RISK's last simulation, such as RiskMean."
        button = "Mark uncertain" if has_crystal_ball(inputs) and not cells else "Mark output"
        raise refusal(schema.OUTPUTS.name, cause, _HOW_TO_MARK.format(button))
    _refuse_too_many(inputs, len(cells), len(outputs))
    repeated = repeated_ranges(inputs, {name: (c.cell, c.row) for name, c in cells.items()})
    for code, name in repeated.items():
        if (again := read_wbs(inputs).marks.get(code, name)) != name:
            del cells[again]
    own = {name: output for name, output in outputs.items() if not output.is_total}
    areas = {name: cell.cell for name, cell in cells.items()}
    replacing = {name for name, c in cells.items() if not (c.row.typed and c.row.typed.factors)}
    network = network_of(inputs, areas, own, replacing)
    factors = _as_factors(cells, network)
    cells |= factors
    if cells and not own and not network.moved:
        cause = "No amount in the WBS reads an uncertain cell, and there is no output cell."
        raise refusal(schema.OUTPUTS.name, cause, _HOW_TO_MARK.format("Mark output"))
    found, unlisted = at_risk.read_calls(inputs, network, {*cells, *outputs})
    calls = {name: each for name, each in found.items() if not each.call.combines}
    found = found if cells or calls else {}  # With nothing to combine, RiskMakeInput is no input.
    _refuse_too_many(inputs, len(cells) + len(calls), len(outputs))
    if not (cells or calls or inputs.has(WBS)):
        cause = "No cell that the outputs depend on is uncertain."
        inputs.problems.add(schema.UNCERTAIN.name, cause, _HOW_TO_MARK.format("Mark uncertain"))
    by_key = {name: given.call for name, given in calls.items()}
    pairs |= at_risk.matrix_pairs(workbook(inputs), by_key, inputs.problems)
    _refuse_too_linked(inputs, cells, pairs)
    focus = _focus(inputs, outputs)
    inputs.problems.raise_any()
    return CellModel(
        cells, found, unlisted, pairs, outputs, focus, network, repeated, factors.keys()
    )


def _as_factors(cells: Mapping[str, UncertainCell], network: Network) -> dict[str, UncertainCell]:
    """Below and Above on an option that is switched off apply wherever a trial switches it on."""
    found = {}
    for name in network.scaled.values():
        cell = cells[name]
        if cell.row.typed and cell.row.typed.factors:
            found[name] = replace(cell, row=replace(cell.row, typed=cell.row.typed.around_one))
    return found


def _uncertain_cells(inputs: Inputs) -> dict[str, UncertainCell]:
    marks, records = _in_use(inputs), inputs.find(schema.UNCERTAIN)
    if not records:
        return {}
    if range_of_the_rest(inputs) and not inputs.has(WBS):
        cause = f"{schema.THE_REST} has a range, but there are no line items."
        inputs.problems.add(records.where_header(), cause, "Give Total cell in Settings.")
    check_order(inputs, records, marks)
    records = records.only(mark.row for mark in marks)
    saved = [_saved(inputs, mark.area) for mark in marks]
    kept = records.numbers(schema.OWN_VALUE) if records.grid.settled else [None] * len(marks)
    own = [value if isinstance(value, int | float) else None for value in saved]
    typed = zip(records.cells(schema.RANGE.likely), records.cells(FROM), strict=True)
    blank = [row for row, cells in enumerate(typed) if all(map(is_blank, cells))]
    columns = RangeColumns(*(schema.dated(c, from_1904(inputs)) for c in schema.RANGE.all))
    values = {
        row: (marks[row].area, saved[row] if kept[row] is None else kept[row]) for row in blank
    }
    stand_ins = _stand_ins(records, columns, values)
    own = [stand_ins.get(row, value) for row, value in enumerate(own)]
    rows = read_rows(inputs, records, columns, own_values=own)
    for n, row in enumerate(rows):
        if row and (panel := pooled(inputs).get(topic_key(records, n, columns))):
            rows[n] = panel.mixed_row(row)
    _keep(inputs, records, marks, stand_ins)
    found = zip(
        marks, saved, rows, records.column(schema.NOTE), _whole_numbers(records), strict=True
    )
    return {
        key(mark.name): UncertainCell(mark.name, mark.area, value, row, note, is_whole)
        for mark, value, row, note, is_whole in found
        if row
    }


def _keep(
    inputs: Inputs, records: Records, marks: Sequence[Marked], stand_ins: Mapping[int, float]
) -> None:
    """Give a baseline the cells' own values. Those of line items and sums move with the WBS."""
    of_wbs = {*read_wbs(inputs).marks.values()} if inputs.has(WBS) else set()
    rows = {row: value for row, value in stand_ins.items() if key(marks[row].name) in of_wbs}
    records.substitute(schema.RANGE.likely, {r: v for r, v in stand_ins.items() if r not in rows})
    if rows:
        records.substitute(schema.OWN_VALUE, rows)


def _whole_numbers(records: Records) -> list[bool | None]:
    """Under that header, a column of figures is the owner's."""
    figures = map(number_in, records.peek(schema.WHOLE))
    if any(figure not in (None, 0, 1) for figure in figures):
        return [None] * len(records)
    return records.column(schema.WHOLE)


def _in_use(inputs: Inputs) -> list[Marked]:
    """Beside a WBS, a row that is still blank is only an offer, unless it fixes a formula."""
    marks = marked(inputs)[schema.UNCERTAIN]
    if not marks or not inputs.has(WBS):
        return marks
    book, rows = (
        workbook(inputs),
        {a for link in read_wbs(inputs).links.values() for a in link.areas},
    )

    def fixes_a_formula(area: Area) -> bool:
        return area not in rows and book.sheet(area.sheet).is_formula(area.top, area.left)

    def is_left_out(area: Area) -> bool:
        cells = [cell for cell in cells_of(area) if book.number(cell)]
        return bool(cells) and zeroed.issuperset(cells)

    zeroed = set(read_wbs(inputs).zeroed)
    gone = {mark.row: "Its line item is not included." for mark in marks if is_left_out(mark.area)}
    inputs.table(schema.UNCERTAIN).without(gone)
    marks = [mark for mark in marks if mark.row not in gone]
    return [mark for mark in marks if not mark.is_blank or fixes_a_formula(mark.area)]


def _saved(inputs: Inputs, area: Area) -> Cell:
    values = saved_values(inputs)
    if area == area.cell():
        return values[area]
    return math.fsum(map(workbook(inputs).number, cells_of(area)))


def _stand_ins(
    records: Records, columns: RangeColumns, cells: Mapping[int, tuple[Area, Cell]]
) -> dict[int, float]:
    """For each row whose Most likely is blank, its cell's own value, or what serves instead."""
    found = {}
    lows, highs, shapes = map(records.column, (columns.low, columns.high, columns.distribution))
    for row, (cell, value) in cells.items():
        ends = sorted(end for end in (lows[row], highs[row]) if end is not None)
        own = value if isinstance(value, int | float) else number_in(value)
        if own is not None and (len(ends) < 2 or ends[0] <= own <= ends[1]):
            found[row] = own
            continue
        found[row] = sum(ends) / 2
        # A fixed value, a uniform and a normal are complete without a most likely value.
        if len(ends) < 2 or (ends[0] < ends[1] and shapes[row] not in ("uniform", "normal")):
            holds = "nothing" if value is None else quote(value)
            outside = "" if own is None else ", which is not between Min and Max"
            cause = f"Most likely is blank, and {cell} holds {holds}{outside}."
            records.problem(row, columns.likely, cause, "Type a number in Most likely.")
    return found


def cut_off(inputs: Inputs) -> list[UncertainCell]:
    """The uncertain cells that feed the formula of another, which its range then replaces."""
    book, simulation = workbook(inputs), read_simulation(inputs)
    cells = [simulation.cells[name] for name in simulation.network.typed]
    replaced = [
        c.cell for c in cells if book.sheet(c.cell.sheet).is_formula(c.cell.top, c.cell.left)
    ]
    constants = [cell for cell in simulation.cells.values() if cell.cell not in replaced]
    replaced += simulation.network.held
    influence = Influence(book, [[], *([book.place(cell.cell)] for cell in constants)])
    read = influence.on_formulas(map(book.place, replaced)) >> 1
    return [constants[number] for number in members(read)]


def _refuse_too_many(inputs: Inputs, uncertain: int, outputs: int) -> None:
    for count, limit, spec in (
        (uncertain, schema.MAX_UNCERTAIN, schema.UNCERTAIN),
        (outputs, schema.MAX_OUTPUTS, schema.OUTPUTS),
    ):
        if count > limit:
            cause = f"There are {count:,} {spec.name.lower()}, and the limit is {limit:,}."
            raise refusal(spec.name, cause, "Keep those that matter most.")
    count = uncertain + outputs
    trials = inputs.setting(TRIALS)
    if count * trials > schema.MAX_DRAWS:
        cause = f"{count:,} uncertain cells and outputs are too many for {trials:,} trials."
        remedy = f"Set Trials to {schema.MAX_DRAWS // count:,} or fewer."
        raise refusal(inputs.where(TRIALS), cause, remedy)


def _refuse_too_linked(
    inputs: Inputs, cells: Mapping[str, UncertainCell], pairs: Mapping[tuple[str, str], CellPair]
) -> None:
    linked = {name for name, cell in cells.items() if cell.row.source}.union(*pairs)
    if len(linked) > MAX_LINKED:
        cause = f"{len(linked):,} inputs have a From or are in Correlations."
        cause += f" The limit is {MAX_LINKED}."
        inputs.problems.add(schema.UNCERTAIN.name, cause, "Leave more to Default correlation.")


def _focus(inputs: Inputs, outputs: Mapping[str, Output]) -> str:
    name = inputs.setting(schema.FOCUS)
    if name and key(name) not in outputs:
        hint = suggestion(name, (output.name for output in outputs.values()))
        cause = f"{quote(name)} is not the name of an output cell."
        inputs.problems.add(inputs.where(schema.FOCUS), cause, f"{hint}Correct it, or clear it.")
    return key(name) if name else next(iter(outputs), "")

"""What changes in a trial, and what is read off: one flow for the WBS and the output cells."""

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from cmmc_xl.analyses.program.following.followed import followed
from cmmc_xl.analyses.program.following.links import Cells, Role, RowLink
from cmmc_xl.analyses.program.marks.host import has_marked_cells, workbook
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import Output
from cmmc_xl.analyses.program.marks.schema import OUTPUTS
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.uncertain.held import kept_parameters, replaced_by_ranges
from cmmc_xl.analyses.program.wbs.closed import closed_through, may_have_actuals, wants_a_budget
from cmmc_xl.analyses.program.wbs.followers import takes_a_mix
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.risk_cells import risks_by_cells
from cmmc_xl.analyses.program.wbs.timing import read_timings
from cmmc_xl.analyses.program.wbs.year_cells import YearCell, closed_cells, year_cells
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.formulas.flow import Flow, Group
from cmmc_xl.formulas.influence import Influence, members
from cmmc_xl.inputs.reader import Inputs

CELL, OUTPUT, RATE, CHANCE = "cell: ", "output: ", "rate: ", "chance: "
"""Before a name, each makes a key of the flow. A row's or a sum's key is its code."""
_MANY_ROWS = 50


def code_in(key: str) -> str:
    """The row whose amount, Rate or Probability a key stands for."""
    return key.removeprefix(RATE).removeprefix(CHANCE)


@dataclass(frozen=True, eq=False)
class Network:
    flow: Flow
    terms: Mapping[str, Cells]
    """The cells of each key."""
    typed: Mapping[str, Area]
    """The uncertain cells that take their draws in place of what they hold."""
    scaled: Mapping[str, str]
    """The groups that an uncertain cell's draws scale, each with that cell's name."""
    drawn: Collection[str]
    """The groups that the roll-up's own draws scale."""
    risks: Mapping[str, Mapping[str, float]]
    """The groups on which risks fall, each with its share of those risks."""
    zeros: Sequence[Area]
    """The owner's rates of contingency, and the cells of rows that are not included."""
    held: Mapping[Area, float]
    """Other cells that have one value in every trial."""
    moved: Sequence[str]
    """The WBS's rows, rates and probabilities that the flow must work out."""
    joint: Collection[str]
    """The outputs that the roll-up's rows or risks move."""
    closed: Mapping[str, Collection[Area]]
    """For each row and sum, its cells that hold what is spent."""
    years: Mapping[str, Sequence[YearCell]]
    """The rows whose formulas may move money between years."""


def network_of(
    inputs: Inputs,
    cells: Mapping[str, Area],
    outputs: Mapping[str, Output],
    replacing: Collection[str],
) -> Network:
    """`replacing` names the cells whose ranges can stand in for their formulas."""
    wbs = read_wbs(inputs) if inputs.has(WBS) else None
    builder = _Builder(inputs)
    watched = [cell for output in outputs.values() for cell in cells_of(output.area)]
    if wbs:
        builder.add_wbs(wbs, cells, watched)
    if wbs and wbs.links:
        builder.held |= replaced_by_ranges(inputs, wbs, replacing, watched)
        builder.held |= kept_parameters(inputs, wbs)
    for name, area in cells.items():
        if name not in builder.scaled.values():
            builder.add_cell(name, area)
    for name, output in outputs.items():
        builder.sums[OUTPUT + name] = [(cell, 1.0) for cell in cells_of(output.area)]
    return builder.network(outputs)


class _Builder:
    def __init__(self, inputs: Inputs) -> None:
        self._inputs, self._book = inputs, workbook(inputs)
        self.groups: dict[str, Group] = {}
        self.sums: dict[str, Cells] = {}
        self.typed: dict[str, Area] = {}
        self.scaled: dict[str, str] = {}
        self.held: dict[Area, float] = {}
        self._drawn: set[str] = set()
        self._risks: dict[str, dict[str, float]] = {}
        self._zeros: list[Area] = []
        self._taken: set[Area] = set()
        self._closed: dict[str, frozenset[Area]] = {}
        self._constants: set[Area] = set()
        self._years: dict[str, list[YearCell]] = {}

    def add_wbs(self, wbs: Wbs, cells: Mapping[str, Area], outputs: Collection[Area]) -> None:
        risks = risks_by_cells(self._inputs, wbs, outputs)
        today = read_wbs(self._inputs.today).amounts if wbs.links else {}
        for code, link in wbs.links.items():
            self._add_years(wbs, code, link)
            is_marked = wbs.marks.get(code) in cells
            is_drawn = self._is_drawn(wbs, code, today)
            if (is_marked or is_drawn or code in risks) and self._taken.isdisjoint(link.cells):
                self._add_group(code, Group(link.amount, link.parts, link.role is Role.ROW))
                self.scaled |= {code: wbs.marks[code]} if is_marked else {}
                self._risks |= {code: risks[code]} if code in risks else {}
                self._drawn |= {code} if is_drawn else set()
            elif link.role is Role.DIFFERENCE:
                self.sums[code] = [*self._difference(wbs, code)]
            elif link.role is not Role.SUM:
                self.sums[code] = link.amount
            for kind, cell in ((RATE, link.rate), (CHANCE, link.chance)):
                if cell and (kind == CHANCE or self._book.number(cell)):
                    self.sums[kind + code] = [(cell, 1.0)]
        if followed(self._inputs) and wbs.links.keys() == read_wbs(self._inputs.today).links.keys():
            self._add_shortcuts(wbs)
        zeros = (*wbs.reserve_inputs, *wbs.zeroed)
        self._zeros = [cell for cell in zeros if cell not in cells.values()]

    def _add_years(self, wbs: Wbs, code: str, link: RowLink) -> None:
        inputs = self._inputs
        is_a_cost = link.role is Role.ROW and wbs.is_a_cost(code) and code not in wbs.reserves
        if may_have_actuals(inputs) and (is_a_cost or link.role is Role.SUM):
            self._closed[code] = closed_cells(inputs, link, closed_through(inputs))
            self._constants.update(self._closed[code] if is_a_cost else ())
        has_factors = any(self._book.number(cell) for cell in (link.rate, link.chance) if cell)
        if is_a_cost and wants_a_budget(inputs) and not (has_factors or takes_a_mix(inputs, code)):
            timing = read_timings(inputs).rows.get(code)
            if timing and timing.by_column and len(years := year_cells(inputs, link)) > 1:
                self._years[code] = years

    def _add_shortcuts(self, wbs: Wbs) -> None:
        """A plain sum of drawn rows is added from their amounts, and not from all their cells."""
        for code in wbs.tree.order({}):
            link = wbs.links.get(code)
            if link is None or link.role is not Role.SUM or len(link.amount) > 1:
                continue
            if link.parts and code in self.groups:
                continue  # Its years must be scaled too.
            below = [_linked_at(wbs, child) for child in wbs.tree.children[code]]
            rows = [row for row in below if row in wbs.links and not wbs.is_a_risk(row)]
            if link.is_exact and sum(row in self._drawn for row in rows) > _MANY_ROWS:
                for row in (r for r in rows if r in self.sums and wbs.links[r].role is Role.ROW):
                    self._add_group(row, Group(self.sums.pop(row), wbs.links[row].parts))
            if link.is_exact and all(row in self.groups for row in rows):
                members = [(row, wbs.links[row].weight / link.weight) for row in rows]
                self._add_group(code, Group(link.amount, is_wanted=False, members=members))

    def _is_drawn(self, wbs: Wbs, code: str, today: Mapping[str, float]) -> bool:
        """Whether the row's cells would hold other numbers, were its draws typed in."""
        link = wbs.links[code]
        if link.role is not Role.ROW or not link.amount or not wbs.is_a_cost(code):
            return False
        if any(isinstance(cell, str) and cell for cell in map(self._book.value, link.cells[:1])):
            return False  # No sum counts a number that is typed as text.
        typed = wbs.rows[code].typed
        if typed is None or typed.varies or typed.factors or code in wbs.repriced:
            return True
        if code in growing_rows(self._inputs):
            return True
        if code in wbs.reserves:
            return True  # A formula that gives zero for now may give more in a trial.
        if may_have_actuals(self._inputs):
            return True  # Its formula moves only what it has left.
        return not math.isclose(typed.mode, today.get(code, 0.0), rel_tol=1e-12)

    def _add_group(self, key: str, group: Group) -> None:
        self.groups[key] = group._replace(closed=self._closed.get(key, ()))
        self._taken.update(group.cells)

    def _difference(self, wbs: Wbs, code: str) -> Iterator[tuple[Area, float]]:
        """Its parent's cells, less those of the rows that the parent's formula reads."""
        parent = wbs.sum_over(code)
        if parent not in wbs.links:
            return
        counted = [(parent, 1.0), *((each, -1.0) for each in self._rows_read(wbs, parent))]
        for each, sign in counted:
            link = wbs.links[each]
            yield from ((cell, sign * link.weight * share) for cell, share in link.amount)

    def _rows_read(self, wbs: Wbs, parent: str) -> list[str]:
        below = [code for code in wbs.descendants(parent) if code in wbs.links]
        below = [code for code in below if not wbs.is_a_risk(code)]
        if not followed(self._inputs):
            places = [[*map(self._book.place, wbs.links[code].cells)] for code in below]
            own = map(self._book.place, wbs.links[parent].cells)
            read = Influence(self._book, [[], *places]).on_formulas(own) >> 1
            below = [below[number] for number in members(read)]
        found = set(below)
        return [code for code in below if found.isdisjoint(wbs.lineage(wbs.entries[code].parent))]

    def add_cell(self, name: str, area: Area) -> None:
        if area == area.cell():
            self.typed[name] = area
        elif self._taken.isdisjoint(cells := cells_of(area)):
            self._closed[CELL + name] = frozenset(self._constants.intersection(cells))
            self._add_group(CELL + name, Group([(cell, 1.0) for cell in cells], is_wanted=False))
            self.scaled[CELL + name] = name
        else:
            cause = "Some of these cells have another range too."
            raise refusal(area, cause, "In Uncertain cells, keep one of the two.")

    def _filtered(self, terms: Mapping[str, Cells]) -> frozenset[Area]:
        """As in @RISK, its outputs leave out the trials in which they are errors. No cost may."""
        inputs = self._inputs
        rows = read_wbs(inputs).rows.values() if inputs.has(WBS) else ()
        if inputs.has(OUTPUTS) or any(row.source for row in rows):
            return frozenset()
        costs = {key: cells for key, cells in terms.items() if not key.startswith(OUTPUT)}
        links = read_wbs(inputs).links.values() if inputs.has(WBS) else ()
        needed = {cell for cell, _ in _cells(costs)}.union(*(link.cells for link in links))
        return frozenset(cell for cell, _ in _cells(terms) if cell not in needed)

    def network(self, outputs: Collection[str]) -> Network:
        typed = [*self.typed.values(), *self._zeros]
        held = {cell: value for cell, value in self.held.items() if cell not in typed}
        typed += held
        terms = self.sums | {key: group.amount for key, group in self.groups.items()}
        is_strict = has_marked_cells(self._inputs) and bool(self.typed or self.scaled or outputs)
        # A baseline's variants mostly have the same cells, which are then parsed and checked once.
        years = {code: [each.cell for each in cells] for code, cells in self._years.items()}
        keys = (*self.groups,), (*self.sums,), (*years,), (*self._closed.values(),)
        filtered = self._filtered(terms)
        same = (Flow, frozenset(typed), is_strict, filtered, keys, _cells(terms))
        if same not in self._inputs.shared:
            self._inputs.shared[same] = Flow(
                self._book,
                typed,
                self.groups,
                self.sums,
                is_strict,
                self._constants,
                years,
                filtered,
            )
        flow: Flow = self._inputs.shared[same]
        wanted = [*self.sums, *(key for key, group in self.groups.items() if group.is_wanted)]
        of_wbs = [key for key in wanted if not key.startswith(OUTPUT)]
        moved = [key for key in of_wbs if flow.is_reached(key) or key in self.scaled]
        own = {*self._drawn, *self._risks}
        joint = {
            name for name in outputs if not own.isdisjoint(flow.groups_behind([OUTPUT + name]))
        }
        return Network(
            flow,
            terms,
            self.typed,
            self.scaled,
            self._drawn,
            self._risks,
            self._zeros,
            held,
            moved,
            joint,
            self._closed,
            {code: cells for code, cells in self._years.items() if flow.has_moving_years(code)},
        )


def _linked_at(wbs: Wbs, code: str) -> str:
    """A sum of a row's own estimate and its risks has its cells under that estimate."""
    return next(filter(wbs.is_own_estimate, wbs.tree.children[code]), code)


def _cells(terms: Mapping[str, Cells]) -> tuple[tuple[Area, float], ...]:
    return tuple(term for each in terms.values() for term in each)

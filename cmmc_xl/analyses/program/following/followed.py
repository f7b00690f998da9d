"""The WBS that lies behind the setting Total cell."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from cmmc_xl.analyses.core.money.schema import (
    ACTUALS_THROUGH,
    APPROPRIATION,
    BASE_YEAR,
    PRICE_YEAR,
    SPENT,
)
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.core.settings import COST_UNIT
from cmmc_xl.analyses.program.following import naming, typed_totals, years
from cmmc_xl.analyses.program.following.captions import Captions
from cmmc_xl.analyses.program.following.contingency import is_contingency
from cmmc_xl.analyses.program.following.items import CostItem, follow
from cmmc_xl.analyses.program.following.links import Cells, Role, RowLink
from cmmc_xl.analyses.program.following.reach import Reach
from cmmc_xl.analyses.program.following.spent import SpentCell, spent_beside
from cmmc_xl.analyses.program.following.units import prices_of, unit_of
from cmmc_xl.analyses.program.marks.formats import formatted_values
from cmmc_xl.analyses.program.marks.host import randomness, take_at_points, workbook
from cmmc_xl.analyses.program.schema import CODE, MAX_ROWS, NAME, NOTE, PARENT, TOTAL_CELL
from cmmc_xl.analyses.program.tasks.schema import TIME_COLUMNS, has_schedule
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.formulas import links
from cmmc_xl.formulas.addends import Adding, Weighted
from cmmc_xl.formulas.sheet import Place, area_of
from cmmc_xl.inputs.grid import Added, Grid
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import BadValue, number_in, quote, shown
from cmmc_xl.inputs.units import without_prices

_LARGEST_FACTOR = 3
HOW_TO_NAME = (
    "Select the total's cell and click Start from my total, or run cmmc start with --total and its "
    "address, such as Summary!F40."
)


class Survey:
    """What is known of a workbook's sums and labels."""

    def __init__(self, inputs: Inputs) -> None:
        self.book = workbook(inputs)
        self.randomness = randomness(inputs)
        self.adding = Adding(self.book)
        self.reach = Reach(self.adding)
        self.captions = Captions(self.book)
        self._parameters: dict[Area, set[Place]] = {}

    def parameters(self, total: Area) -> set[Place]:
        """The fixed cells that shape the draws behind a total."""
        if total not in self._parameters:
            self._parameters[total] = self.randomness.parameters([self.book.place(total)])
        return self._parameters[total]

    def draws_from(self, table: Grid, line: int, total: Area) -> bool:
        """Whether a number in a table's row is among those."""
        columns = (n for n, cell in enumerate(table.rows[line]) if isinstance(cell, float))
        cells = (table.where(line, column) for column in columns)
        places = (self.book.place(cell) for cell in cells if isinstance(cell, Area))
        return not self.parameters(total).isdisjoint(places)


def survey(inputs: Inputs) -> Survey:
    if Survey not in inputs.shared:
        inputs.shared[Survey] = Survey(inputs)
    found: Survey = inputs.shared[Survey]
    return found


def total_cell(inputs: Inputs) -> Area | None:
    """What today's setting points at. Raises `InputError` unless that is a cell with a number."""
    today = inputs.today
    typed, where = today.setting(TOTAL_CELL), today.where(TOTAL_CELL)
    if typed is None or today.host is None:
        return None
    book = workbook(today)
    cell = links.target(book, where) if isinstance(where, Area) else None
    if cell is None and isinstance(typed, str):
        cell = links.resolve(book, typed.removeprefix("="))
    if cell is None or cell != cell.cell():
        cause = f"{quote(shown(typed))} is not a link to one cell of this workbook."
        raise refusal(where, cause, "Type = and click the total, or give its defined name.")
    take_at_points(today, [cell])
    if number_in(book.value(cell)) is None:
        cause = f"The total, {cell}, holds {quote(book.value(cell))}, which is not a number."
        raise refusal(cell, cause, "Correct it, or point Total cell in Settings at another.")
    return cell


class Row(NamedTuple):
    code: str
    name: str
    parent: str
    amount: float | None
    """None for a sum."""
    link: RowLink
    item: CostItem
    """For a difference, its parent."""


@dataclass(frozen=True, eq=False)
class Followed:
    root: CostItem
    captions: Captions
    unit: str

    @property
    def cell(self) -> Area:
        return area_of(self.root.place)

    @cached_property
    def names(self) -> dict[CostItem, str]:
        return naming.names_of(self.root, self.captions) | {self.root: "Total"}

    @cached_property
    def rows(self) -> list[Row]:
        """In the order of the table, which has no row for the total."""
        codes = naming.codes_of(self.root, self.captions)
        titles = self.names | codes
        return [*self._rows_under(self.root, titles)]

    @cached_property
    def closed_years(self) -> set[int]:
        return years.closed_years(self.captions, self.root)

    def by_year(self, row: Row) -> dict[int, float]:
        if row.link.role is Role.DIFFERENCE:
            return years.rest_by_year(self.captions, row.item)
        return years.by_year(self.captions, row.item) if row.link.role is Role.ROW else {}

    @cached_property
    def reserve_inputs(self) -> list[Area]:
        """The rates of contingency that sums are marked up by, and line items' own."""
        sums = (item for item in (self.root, *self.root.descendants()) if item.rest)
        single = (box[:3] for item in sums for box in item.inner if box.shape == (1, 1))
        typed = [place for place in single if not place[0].is_formula(*place[1:])]
        rates = (p for p in typed if 0 < (number_in(self.captions.cell(*p)) or 0) < 1)
        found = [place for place in rates if is_contingency(self.captions.nearest(place))]
        found += (place for item in self.root.leaves() for place in self._reserves_beside(item))
        return [*dict.fromkeys(map(area_of, found))]

    def _reserves_beside(self, item: CostItem) -> Iterator[Place]:
        """The amounts and rates in its row that are under a header for contingency."""
        sheet, row, own = item.place
        headers = self.captions.row(sheet, self.captions.header_row(item.place))
        for column, header in enumerate(headers):
            if column == own or not isinstance(header, str) or not is_contingency(header):
                continue
            place = sheet, row, column
            number = number_in(self.captions.cell(*place)) or 0.0
            # A zero for a factor, such as 1.15, would take the whole row away.
            is_a_factor = 1 <= number <= _LARGEST_FACTOR and place not in dict(item.parts)
            if number and not is_a_factor:
                yield place

    def _rows_under(self, parent: CostItem, titles: dict[CostItem, str]) -> Iterator[Row]:
        for item in parent.children:
            amount = None if item.children else item.amount
            yield Row(titles[item], self.names[item], titles[parent], amount, link_of(item), item)
            yield from self._rows_under(item, titles)
        if parent.rest and not parent.is_exact:
            name = f"Added by the formula of {self.names[parent]}"
            yield Row(name, name, titles[parent], parent.rest, RowLink(Role.DIFFERENCE), parent)


def link_of(item: CostItem) -> RowLink:
    weight = item.cells[0][1]

    def relative(cells: Weighted) -> Cells:
        return [(area_of(place), share / weight) for place, share in cells]

    role = Role.SUM if item.children else Role.REPEAT if item.is_repeat else Role.ROW
    parts = [] if item.parts == item.cells else relative(item.parts)
    inner = [box.area for box in item.inner] if item.children else []
    return RowLink(role, relative(item.cells), parts, weight, inner, item.is_exact)


def followed(inputs: Inputs) -> Followed | None:
    """The tree that the WBS was made from, if it was."""
    found: Followed | None = inputs.shared.get(Followed)
    return found


def wbs_behind(inputs: Inputs, total: Area) -> Grid:
    """Raises `InputError` if the total has no line items, or too many."""
    known = survey(inputs)
    root = follow(known.adding, known.reach, known.book.place(total))
    if not root.children:
        if grid := typed_totals.table_of(known.captions, root.place, _unit(inputs, root)):
            return replace(grid, title=prices_of(known.captions, root))
        raise refusal(total, "This cell adds up no line items.", HOW_TO_NAME)
    if (count := len(root.leaves())) > MAX_ROWS:
        cause = f"This total has {count:,} line items, and the limit is {MAX_ROWS:,}."
        raise refusal(total, cause, "Start from a subtotal, or type the subtotals into a WBS.")
    known.captions.learn(item.place for item in root.descendants())
    tree = inputs.shared[Followed] = Followed(root, known.captions, _unit(inputs, root))
    return _grid(inputs, tree)


def _unit(inputs: Inputs, root: CostItem) -> str:
    return unit_of(inputs, survey(inputs).captions, root, by_format=not inputs.setting(COST_UNIT))


def _grid(inputs: Inputs, tree: Followed) -> Grid:
    unit = tree.unit
    in_unit = f" ({unit})" if unit else ""
    rows = tree.rows
    notes = (row.link.amount and naming.note_of(row.item.place, tree.captions) for row in rows)
    columns: dict[str, Sequence[Cell]] = {
        CODE.header: [_as_code(row.code) for row in rows],
        NAME.header: [None if row.name == row.code else row.name for row in rows],
        PARENT.header: [_as_code(row.parent) for row in rows],
        LIKELY.header + in_unit: [row.amount for row in rows],
        NOTE.header: [note or None for note in notes],
    }
    own = (Role.ROW, Role.SUM)
    by_item = _spent(inputs, tree, (row.item for row in rows))
    spent = [by_item.get(row.item) if row.link.role in own else None for row in rows]
    spent_header = _spent_header(unit, spent)
    if any(each and number_in(each.amount) for each in spent):
        columns[spent_header] = [each.amount if each else None for each in spent]
    closed = {year for year in tree.closed_years if year <= _through(inputs, tree)}
    if by_year := years.columns(inputs, [*map(tree.by_year, rows)], closed):
        paying = [years.beside(tree.captions, row.item, APPROPRIATION) for row in rows]
        columns |= by_year | ({APPROPRIATION.header: paying} if any(paying) else {})
    if inputs.setting(BASE_YEAR):
        prices = [_price_year(tree, row) for row in rows]
        columns |= {PRICE_YEAR.header: prices} if any(prices) else {}
    for column in TIME_COLUMNS if has_schedule(inputs) else ():
        tied = [
            row.link.role in own and years.beside(tree.captions, row.item, column) for row in rows
        ]
        columns |= {column.header: [each or None for each in tied]} if any(tied) else {}
    added = {(0, 0): Added(tree.cell)}
    for line, (row, beside) in enumerate(zip(rows, spent, strict=True), 1):
        cell = Added(area_of(row.item.place))
        for index, header in enumerate(columns):
            is_spent = beside and header == spent_header
            added[line, index] = Added(area_of(beside.place)) if beside and is_spent else cell
    cells = [[*columns], *map(list, zip(*columns.values(), strict=True))]
    origin, title = f"The rows behind {tree.cell}", prices_of(tree.captions, tree.root)
    return Grid(cells, origin, settled=True, added=added, is_found=True, title=title)


def _price_year(tree: Followed, row: Row) -> str | None:
    return years.beside(tree.captions, row.item, PRICE_YEAR) if row.link.role is Role.ROW else None


def _through(inputs: Inputs, tree: Followed) -> int:
    """The setting overrules the headers, as an open year's "actual" is its amount so far."""
    return inputs.setting(ACTUALS_THROUGH) or max(tree.closed_years, default=0)


def _spent(inputs: Inputs, tree: Followed, items: Iterable[CostItem]) -> dict[CostItem, SpentCell]:
    """A cell that shows a percentage is that share of its item."""
    unit, through = tree.unit or inputs.setting(COST_UNIT), _through(inputs, tree)
    beside = {item: spent_beside(tree.captions, item, unit, through) for item in items}
    found = {item: each for item, each in beside.items() if each}
    values = formatted_values(inputs, (area_of(each.place) for each in found.values()))
    for item, each in found.items():
        if isinstance(share := values[area_of(each.place)], Percent):
            found[item] = each._replace(amount=share * item.amount)
    return found


def _spent_header(unit: str, cells: Sequence[SpentCell | None]) -> str:
    """It keeps any prices that the owner's header names."""
    if prices := next((each.prices for each in cells if each and each.prices), ""):
        unit = f"{prices} {without_prices(unit) or '$'}"
    return f"{SPENT.header} ({unit})" if unit else SPENT.header


def spent_of_total(inputs: Inputs) -> tuple[float, Area] | None:
    tree = followed(inputs)
    found = _spent(inputs, tree, [tree.root]).get(tree.root) if tree else None
    amount = number_in(found.amount) if found else None
    return (amount, area_of(found.place)) if found and amount else None


def _as_code(title: str) -> str:
    """Only a space shows that a label such as "Etc..." is not a mistyped code."""
    try:
        return str(CODE.kind.parse(title, ""))
    except BadValue:
        return f"{title} (row)"

"""An owner's cost table under its own headers: which columns name and price its rows.

What is found here stands in for rows of Sources. It never overrides one, nor a header of ours.
"""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems
from cmmc_xl.formulas.references import ranges_in
from cmmc_xl.inputs.added_columns import with_added_columns
from cmmc_xl.inputs.declare import TableSpec
from cmmc_xl.inputs.grid import Grid, header_key, split_unit
from cmmc_xl.inputs.headers import Header, find_header, header_in, is_word, words_in
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, key, number_in, shown
from cmmc_xl.inputs.years import is_period, mentions_period

LIKELY, RATE = "Most likely", "Rate"

# Patterns match a header in lower case, without its unit, spaces and hyphens.
_MONEY = r"(cost|price|amount|estimate)"
_AMOUNT = re.compile(rf"(total|line|extended|ext\.?|estimated|point|base)?{_MONEY}|(line)?total")
_EXTENDED = re.compile(rf"(total|extended|ext\.?){_MONEY}?|linetotal")
_QUANTITY = re.compile(r"qty\.?|quantity|units|count|hours|days")
_UNIT_PRICE = re.compile(r"(unit)?(rate|price)|unitcost|(cost|price)?(each|(per|/)\w+)")
_CODE = re.compile(r"(task|item|line|activity|cost)?(id|no\.?|number|#|ref\.?|code)|account")
_MOST_COLUMNS = 100
_MOST_ROWS = 200

Figures = dict[int, float]
"""A column's numbers other than 0, by line."""


class _Table(NamedTuple):
    """A row of words, and the lines with numbers under it."""

    top: int
    lines: list[int]


def with_owners_columns(spec: TableSpec, grid: Grid, additions: Records | None) -> Grid:
    """The grid, with the columns that our own headers and Sources leave unexplained."""
    if spec.own_sums:
        grid = _with_names_and_amounts(spec, grid, additions)
    if {LIKELY, RATE} <= {column.header for column in spec.columns}:
        grid = _without_included_rate(spec, grid)
    return grid


def _columns(spec: TableSpec, header: Header, *names: str) -> list[int]:
    return [i for column in spec.columns if column.header in names for i in header.of(column)]


def _unread(spec: TableSpec, header: Header) -> list[int]:
    ours = header.ours(spec)
    return [i for i, title in enumerate(header.titles[:_MOST_COLUMNS]) if title and i not in ours]


def _headed(header: Header, pattern: re.Pattern[str]) -> list[int]:
    names = (header_key(split_unit(title)[0]) for title in header.titles)
    return [index for index, name in enumerate(names) if pattern.fullmatch(name)]


def _figures(grid: Grid, header: Header, index: int) -> Figures:
    lines = range(header.row + 1, len(grid.rows))
    return {line: value for line in lines if (value := number_in(grid.rows[line][index]))}


# Names and amounts


def _with_names_and_amounts(spec: TableSpec, grid: Grid, additions: Records | None) -> Grid:
    usual = find_header(spec, grid)
    is_named = not usual.missing(spec)
    likely = _columns(spec, usual, LIKELY)
    if is_named and likely and header_key(LIKELY) not in usual.renames:
        return grid
    if (table := _cost_table(spec, grid, usual)) is None:
        return grid
    own = grid
    if not (is_named and abs(usual.row - table.top) <= 1 and (likely or _headed(usual, _AMOUNT))):
        own = replace(grid, header_lines=_header_lines(spec, grid, table))
    own = replace(own, renames={**_names(spec, own, table), **grid.renames})
    header = find_header(spec, own)
    if _columns(spec, header, LIKELY):
        return own
    amounts = _amounts(spec, own, header)
    lacking = len(table.lines if amounts is None else _figures(own, header, amounts))
    if is_named and 2 * _count_estimates(spec, grid, additions) >= lacking:
        return grid
    if amounts is None:
        return own
    return replace(own, renames={LIKELY: header.titles[amounts], **own.renames})


def _tables(grid: Grid) -> Iterator[_Table]:
    table, candidates = None, list[int]()
    for line, cells in enumerate(grid.rows):
        if len(words_in(cells)) > 1:
            candidates.append(line)
        numbers = {index for index, cell in enumerate(cells) if number_in(cell) is not None}
        if not numbers:
            continue
        # A section's heading has words too, but none over the numbers.
        tops = [top for top in candidates if max(numbers) in words_in(grid.rows[top])]
        tops = tops or [top for top in candidates if table is None]
        if tops and tops[-1] < _MOST_ROWS:
            yield (table := _Table(tops[-1], []))
        if table:
            table.lines.append(line)
        candidates = []


def _cost_table(spec: TableSpec, grid: Grid, usual: Header) -> _Table | None:
    """The first table that has a header for amounts or is the largest. Later ones are questions."""
    tables = [*_tables(grid)]
    headers = [header_in(spec, grid, _header_lines(spec, grid, table)) for table in tables]
    pairs = list(zip(tables, headers, strict=True))
    if is_mapped := header_key(LIKELY) in usual.renames:
        pairs = [(table, header) for table, header in pairs if _columns(spec, header, LIKELY)]
    largest = max((len(table.lines) for table, _ in pairs), default=0)
    if not usual.missing(spec):
        code = spec.columns[0]
        is_ours = any(key(code.header) in key(usual.titles[index]) for index in usual.of(code))
        is_ours |= header_key(code.header) in usual.renames
        own = next((table for table, _ in pairs if abs(table.top - usual.row) <= 1), None)
        if is_ours or (own and len(own.lines) == largest):
            return own
        has_years = any(map(mentions_period, usual.titles))
        if not is_mapped and (has_years or _columns(spec, usual, "From", "Min", "Max")):
            return own
    priced = (t for t, header in pairs if len(t.lines) == largest or _headed(header, _AMOUNT))
    return next(priced, None)


def _header_lines(spec: TableSpec, grid: Grid, table: _Table) -> tuple[int, ...]:
    """Two lines, if it takes the one below or above to say which column has the amounts."""
    top, first = table.top, grid.rows[table.lines[0]]
    below = words_in(grid.rows[top + 1])
    choices = [(top, top + 1)] if any(number_in(first[index]) for index in below) else []
    choices += [(top - 1, top)] if top and len(words_in(grid.rows[top - 1])) > 1 else []
    for lines in choices:
        header = header_in(spec, grid, lines)
        if _columns(spec, header, LIKELY) or _headed(header, _AMOUNT):
            return lines
    return (top,)


def _names(spec: TableSpec, grid: Grid, table: _Table) -> dict[str, str]:
    """Where no column names the rows, the one whose words differ most does, and any IDs."""
    header, (code, name) = find_header(spec, grid), spec.columns[:2]
    unread, found = _unread(spec, header), {}
    cells = {index: [grid.rows[line][index] for line in table.lines] for index in unread}
    ids = [index for index in _headed(header, _CODE) if index in unread]
    has_levels = ids and any("." in shown(cell) for cell in cells[ids[0]])
    if ids and (not header.of(code) or (has_levels and header.of(code) == header.of(name))):
        found[code.header] = header.titles[ids[0]]
    words = {i: {*filter(None, filter(is_word, cells[i]))} for i in unread if i not in ids}
    if not header.of(code) and any(words.values()):
        # A note may differ in every row too, but the names come before it.
        most = max(map(len, words.values()))
        wordy = next(index for index, own in words.items() if 4 * len(own) >= 3 * most)
        found[name.header] = header.titles[wordy]
    return {ours: title for ours, title in found.items() if header_key(ours) not in header.renames}


def _amounts(spec: TableSpec, grid: Grid, header: Header) -> int | None:
    """The one column that is headed as amounts, and cannot be a quantity or a unit's price."""
    if header_key(LIKELY) in header.renames or any(map(mentions_period, header.titles)):
        return None
    columns = range(min(len(header.titles), _MOST_COLUMNS))
    figures = {index: _figures(grid, header, index) for index in columns}
    found = [index for index in _headed(header, _AMOUNT) if figures.get(index)]
    extended = [index for index in found if index in _headed(header, _EXTENDED)]
    factors = {i for p in (_QUANTITY, _UNIT_PRICE) for i in _headed(header, p) if figures.get(i)}

    def is_whole(index: int) -> bool:
        others = factors.union(found) - {index}
        shares = (share_including(spec, grid, header, factor, index) for factor in others)
        return not others or any(share > 0.5 for share in shares)

    found = extended or [*filter(is_whole, found)]
    return found[0] if len(found) == 1 else None


def _count_estimates(spec: TableSpec, grid: Grid, additions: Records | None) -> int:
    """How many rows have an estimate without a Most likely of the owner's."""
    if additions:
        grid = with_added_columns(spec, grid, additions.noting(Problems()), ())
    header = find_header(spec, grid)
    rows = grid.rows[header.row + 1 :]
    if any(map(mentions_period, header.titles)):
        return len(rows)
    given, shapes = _columns(spec, header, LIKELY, "From"), _columns(spec, header, "Distribution")
    return sum(
        any(not is_blank(row[index]) for index in given)
        or any(key(shown(row[index])) in ("uniform", "normal", "gaussian") for index in shapes)
        for row in rows
    )


# Rates


def share_including(spec: TableSpec, grid: Grid, header: Header, rate: int, amount: int) -> float:
    """The share of the rows whose amount is their rate times a quantity, or is worked out from it.

    A lump sum, whose rate is its amount, counts neither way.
    """
    rates, amounts = _figures(grid, header, rate), _figures(grid, header, amount)
    lines = [n for n in rates.keys() & amounts if rates[n] not in (1, amounts[n])]

    def is_product(line: int, index: int) -> bool:
        ratio = abs((number_in(grid.rows[line][index]) or 0) * rates[line] / amounts[line])
        return any(math.isclose(ratio, 1e3**power, rel_tol=0.01) for power in range(4))

    def reads_rate(line: int) -> bool:
        cell, formula = grid.where(line, rate), grid.formulas.get((line, amount), "")
        return isinstance(cell, Area) and cell in ranges_in(formula, cell.sheet)

    quantities = {*_unread(spec, header), *_columns(spec, header, RATE)} - {rate, amount}
    quantities = {index for index in quantities if not is_period(header.titles[index])}
    counts = [sum(is_product(line, index) for line in lines) for index in quantities]
    return max([*counts, sum(map(reads_rate, lines))]) / max(len(lines), 1)


def may_include_rate(spec: TableSpec, grid: Grid, header: Header, rate: int, amount: int) -> bool:
    """Whether the headers or some of the figures suggest it."""
    if (header.row, rate) not in grid.added:
        is_money = amount in _headed(header, _AMOUNT)
        if is_money and (_headed(header, _QUANTITY) or amount in _headed(header, _EXTENDED)):
            return True
    return share_including(spec, grid, header, rate, amount) >= 0.5


def _without_included_rate(spec: TableSpec, grid: Grid) -> Grid:
    header = find_header(spec, grid)
    rates, amounts = _columns(spec, header, RATE), _columns(spec, header, LIKELY)
    if not (rates and amounts) or header_key(RATE) in header.renames:
        return grid
    rated = _figures(grid, header, rates[0])
    sources = (grid.rows[line][i] for line in rated for i in _columns(spec, header, "From"))
    # One product may be chance, and a row with a From needs its rate.
    if len(rated) < 2 or not all(map(is_blank, sources)):
        return grid
    if share_including(spec, grid, header, rates[0], amounts[0]) <= 0.5:
        return grid
    return replace(grid, passed_over={rates[0]: "The amounts include it already."})

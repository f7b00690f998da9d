"""Entries of Added columns that the hierarchy of the WBS would leave without effect."""

import math
from collections import defaultdict
from collections.abc import Collection

from cmmc_xl.analyses.core.money.schema import BASE_YEAR, PHASING_COLUMNS, PRICE_YEAR
from cmmc_xl.analyses.core.ranges.schema import ABOVE, FROM, RATE
from cmmc_xl.analyses.program.wbs.pruning import not_included
from cmmc_xl.cells.addresses import Area
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import is_blank, quote, shown
from cmmc_xl.inputs.years import year_named


def check_added_cells(records: Records, estimated: Collection[int]) -> None:
    """Refuse entries that would have no effect. `estimated` has the rows that are no sums."""
    if records.grid.added:
        _refuse_entries_on_headings(records)
        _refuse_hidden_entries(records.only(r for r in range(len(records)) if r not in estimated))
        ask_about_added_prices(records.only(sorted(estimated)))


def ask_about_added_prices(records: Records) -> None:
    """A Price year for every row suits typed amounts and rates. A From has prices of its own."""
    base, index = records.setting(BASE_YEAR), records.index(PRICE_YEAR)
    if base is None or index is None:
        return
    rows = zip(records.lines, *map(records.peek, (PRICE_YEAR, FROM, RATE)), strict=True)
    for line, year, source, rate in rows:
        added = records.grid.added.get((line, index))
        is_modelled = not is_blank(source) and is_blank(rate)
        if added and added.for_every_row and is_modelled and year_named(shown(year)) != base:
            name = quote(records.label(line))
            cause = f"This is for every row, but {name} has a From, with prices of its own."
            remedy = f"Give {name} its own Price year here: {base} leaves that estimate as it is."
            records.problems.add(added.where, cause, remedy)


def _refuse_entries_on_headings(records: Records) -> None:
    lines = defaultdict[Area | str, set[int]](set)
    grid = records.grid
    found_width = (grid.own_width or math.inf) if grid.is_found else 0
    for (line, index), added in grid.added.items():
        if index >= found_width:
            lines[added.where].add(line)
    unused = records.exclusions.keys() - {records.lines[row] for row in not_included(records)}
    refused: dict[int, Area | str] = {}
    for where, picked in lines.items():
        if picked <= unused:
            refused.setdefault(min(picked), where)
    for line, where in refused.items():
        row = records.exclusions[line]
        cause = f"{quote(row.name)} is left out, so this would have no effect. {row.reason}"
        remedy = "Name the rows or their subtotal, or leave Row blank for every row."
        records.problems.add(where, cause, remedy)


def _refuse_hidden_entries(sums: Records) -> None:
    """An entry for every row would keep a sum's rows from taking the sum's own."""
    for column in filter(sums.has, (*PHASING_COLUMNS, ABOVE)):
        index, cells = sums.index(column), sums.grid.added.items()
        general = {line: a.where for (line, i), a in cells if i == index and a.for_every_row}
        if not general:
            continue
        for line, cell in zip(sums.lines, sums.peek(column), strict=True):
            is_same = shown(cell) == shown(sums.grid.rows[next(iter(general))][index or 0])
            if not (is_blank(cell) or is_same or line in general or not sums.applies(column)):
                cause = (
                    f"This is for every row, so those under {quote(sums.label(line))} would not "
                    f"take its {column.header}."
                )
                remedy = "Name the rows or the sums that it is for."
                sums.problems.add(next(iter(general.values())), cause, remedy)

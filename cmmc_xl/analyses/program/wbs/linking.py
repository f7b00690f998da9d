"""Joins the WBS to the workbook's cells, and to the ranges that Uncertain cells gives them."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from difflib import SequenceMatcher

from cmmc_xl.analyses.core.money.schema import BASE_YEAR
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.program.following.followed import followed
from cmmc_xl.analyses.program.following.input_values import kept_as_left_out
from cmmc_xl.analyses.program.following.links import Role, RowLink
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.marks.marked import Marked, marked
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.schema import CONTINGENCY, RISKS, code_key
from cmmc_xl.analyses.program.tasks.schema import has_schedule
from cmmc_xl.analyses.program.wbs.cells import left_out_cells, links_of, total_of_table
from cmmc_xl.analyses.program.wbs.closed import may_have_actuals, reads_years
from cmmc_xl.analyses.program.wbs.elements import Entry
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.own_draws import RowDraws, has_draws
from cmmc_xl.analyses.program.wbs.row_prices import EACH_YEAR, row_prices
from cmmc_xl.analyses.program.wbs.the_rest import range_of_the_rest, with_the_rest
from cmmc_xl.analyses.program.wbs.year_cells import year_cells
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.rollup.tree import Tree
from cmmc_xl.formulas.influence import Influence, members
from cmmc_xl.formulas.links import target
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key


def linked(inputs: Inputs, wbs: Wbs, today: Wbs) -> Wbs:
    """A baseline keeps no formulas, so its rows go by those of `today`."""
    is_today = wbs.records is today.records
    if links_of not in inputs.shared:
        inputs.shared[links_of] = links_of(inputs.today, today)
    known: Mapping[str, RowLink] = inputs.shared[links_of]
    renamed = {} if is_today else _renamed(wbs, today)
    links = {renamed.get(code, code): link for code, link in known.items()}
    links = {
        code: link
        for code, link in links.items()
        if code in wbs.tree.children and (code in wbs.rows) is (link.role is not Role.SUM)
    }
    ranged = [mark for mark in marked(inputs)[UNCERTAIN] if not mark.is_blank]
    own = {code: link for code, link in links.items() if link.role in (Role.ROW, Role.SUM)}
    owners = {area: code for code, link in own.items() for area in link.areas}
    marks = {owners[mark.area]: key(mark.name) for mark in ranged if mark.area in owners}
    marks = {
        code: name for code, name in marks.items() if code not in wbs.rows or wbs.is_a_cost(code)
    }
    wbs = replace(wbs, links=links, marks=marks, total_cell=total_of_table(inputs, today))
    if (tree := followed(inputs)) and inputs.setting(CONTINGENCY) == "reserve":
        wbs = replace(wbs, reserve_inputs=RowDraws(inputs, wbs).without_draws(tree.reserve_inputs))
    if range_of_the_rest(inputs) or reads_years(inputs) or may_have_actuals(inputs):
        wbs = replace(wbs, derived=derived_rows(inputs, wbs))
    if inputs.setting(BASE_YEAR) and wbs.derived:
        wbs = _with_prices_followed(inputs, wbs)
    zeroed = left_out_cells(inputs, wbs) if is_today else kept_as_left_out(inputs)
    added = [code for code in today.rows if renamed.get(code, code) not in wbs.entries]
    costs = (
        known[c] for c in added if c in known and known[c].role is Role.ROW and today.is_a_cost(c)
    )
    absent = [cell for link in costs for cell in link.cells if cell not in zeroed]
    wbs = replace(wbs, zeroed=[*zeroed, *absent], absent=absent)
    if range_of_the_rest(inputs):
        wbs = with_the_rest(inputs, wbs, _covered(inputs, wbs, ranged))
    varies = any(row.is_uncertain for row in wbs.rows.values())
    if ranged or varies or inputs.has(RISKS) or has_schedule(inputs) or has_draws(inputs, wbs):
        return _with_differences(wbs, ranged)
    return wbs


def _renamed(kept: Wbs, today: Wbs) -> dict[str, str]:
    """The baseline's code for each of today's that has taken its place among the same rows."""
    old, new = (
        [code for code in wbs.tree.parents if code in wbs.table_rows and not wbs.is_split(code)]
        for wbs in (kept, today)
    )
    found: dict[str, str] = {}
    for kind, a, b, c, d in SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        if kind == "replace" and b - a == d - c:
            found |= dict(zip(new[c:d], old[a:b], strict=True))
    return {
        now: was
        for now, was in found.items()
        if now not in kept.entries and was not in today.entries
    }


def derived_rows(inputs: Inputs, wbs: Wbs) -> set[str]:
    """The rows that are worked out from others, as a fee or a tax is."""
    return {code for code, others in rows_read(inputs, wbs).items() if others} | {*wbs.differences}


def rows_read(inputs: Inputs, wbs: Wbs) -> dict[str, set[str]]:
    """For each row, the other rows that its formulas read."""
    book = workbook(inputs)
    rows = [code for code, link in wbs.links.items() if link.role is Role.ROW]
    influence = Influence(book, [[], *(map(book.place, wbs.links[code].cells) for code in rows)])
    found = {}
    for code, link in wbs.links.items():
        if link.role is Role.DIFFERENCE:
            found[code] = {*wbs.descendants(wbs.sum_over(code))} - {code}
        elif link.role is not Role.SUM:
            search = influence.on_formulas if link.role is Role.ROW else influence.on_cells
            read = search(map(book.place, link.cells)) >> 1
            found[code] = {rows[number] for number in members(read)} - {code}
    return found


def _with_prices_followed(inputs: Inputs, wbs: Wbs) -> Wbs:
    """A fee with no Price year is one on base-year amounts. If all have one, each is converted."""
    years, own = row_prices(inputs, wbs.records, wbs.records), wbs.table_rows
    priced = {code for code, row in own.items() if code in wbs.rows and years[row]}
    reads = {c: read for c, read in rows_read(inputs, wbs).items() if not wbs.is_a_risk(c)}
    followers: set[str] = set()
    while more := {c for c, read in reads.items() if read & (priced | followers)} - followers:
        followers |= more
    undated = (c for c in followers & priced if not year_cells(inputs, wbs.links[c]))
    tree = followed(inputs)
    by_year = {code_key(row.code) for row in tree.rows if tree.by_year(row)} if tree else set()
    priced -= {code for code in undated if years[own[code]] == EACH_YEAR and code not in by_year}
    if followers <= priced:
        return wbs
    return replace(wbs, repriced=priced - followers, follow_prices=followers)


def _covered(inputs: Inputs, wbs: Wbs, marks: Collection[Marked]) -> set[str]:
    """The rows that have a range already: their own, a draw, a sum's, or those of their base."""
    found, areas = set(wbs.derived), {mark.area for mark in marks}
    found.update(RowDraws(inputs, wbs).private(wbs.rows))
    for code in wbs.rows:
        cell = wbs.links[code].area if code in wbs.links else None
        shows_one = cell and cell == cell.cell() and target(workbook(inputs), cell) in areas
        if shows_one or not wbs.marks.keys().isdisjoint(wbs.lineage(code)):
            found.add(code)
    return found


def _with_differences(wbs: Wbs, marks: Collection[Marked]) -> Wbs:
    """A row of zero under each sum that may come to more than its rows in some trials."""
    entries, rows, links = dict(wbs.entries), dict(wbs.rows), dict(wbs.links)
    have_one = {wbs.sum_over(c) for c, link in wbs.links.items() if link.role is Role.DIFFERENCE}
    for code, link in wbs.links.items():
        if link.role is not Role.SUM or code in have_one:
            continue
        if code in wbs.marks or (link.is_exact and _has_mark_within(wbs, code, marks)):
            name = f"Range of {wbs.label(code)}"
        elif not link.is_exact:
            name = f"Added by the formula of {wbs.label(code)}"
        else:
            continue
        last = max(wbs.entries[each].position for each in wbs.descendants(code))
        entries[own := f"formula of {code}"] = Entry("", name, code, (*last, 1))
        rows[own] = RangeRow(None, TypedRange(0, 0, 0), wbs.factor, 1.0, "", link.area or name)
        links[own] = RowLink(Role.DIFFERENCE)
    order = sorted(entries, key=lambda code: entries[code].position)
    tree = Tree({code: entries[code].parent for code in order})
    derived = {*wbs.derived, *(rows.keys() - wbs.rows.keys())}
    return replace(wbs, tree=tree, entries=entries, rows=rows, links=links, derived=derived)


def _has_mark_within(wbs: Wbs, code: str, marks: Collection[Marked]) -> bool:
    """Such as one year's subtotal, which is between a sum and its rows."""
    link = wbs.links[code]
    between = [*link.inner, *link.cells]
    near = [mark.area for mark in marks if any(map(mark.area.overlap, between))]
    if not near:
        return False
    below: set[Area] = set()
    for each in wbs.descendants(code):
        below.update(wbs.links[each].cells if each in wbs.links else ())
    return any(area.cell() not in below for area in near)

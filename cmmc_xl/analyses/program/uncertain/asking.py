"""The uncertain cells, as topics for the experts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

from cmmc_xl.analyses.core.experts.topics import Topic, in_unit
from cmmc_xl.analyses.core.experts.values import ANSWERED_AMOUNT
from cmmc_xl.analyses.core.ranges.schema import CHANCE, FROM
from cmmc_xl.analyses.program.following.followed import Row, followed, survey
from cmmc_xl.analyses.program.following.units import unit_of
from cmmc_xl.analyses.program.marks import schema
from cmmc_xl.analyses.program.marks.formats import formatted_values
from cmmc_xl.analyses.program.marks.host import from_1904
from cmmc_xl.analyses.program.marks.labels import cells_of
from cmmc_xl.analyses.program.marks.marked import Marked, is_the_rest, listed_cells
from cmmc_xl.analyses.program.wbs.asking import (
    amount_of,
    as_a_reserve,
    at_completion,
    money_in_words,
    with_spending,
)
from cmmc_xl.analyses.program.wbs.cells import with_parts
from cmmc_xl.analyses.program.wbs.outline import wbs_outline
from cmmc_xl.analyses.program.wbs.rows import total_unit
from cmmc_xl.cells.problems import Problems
from cmmc_xl.cells.values import Date, Percent
from cmmc_xl.inputs.as_shown import currency_sign
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import number_in, shown
from cmmc_xl.inputs.units import is_unit

_LARGEST_SHARE = 2


class _LineItem(NamedTuple):
    row: Row
    records: Records
    """A view of its one row of the WBS."""
    groups: list[str]
    """The sums that it is in."""


def cell_topics(inputs: Inputs) -> Iterator[Topic]:
    records, marks = inputs.table(schema.UNCERTAIN), listed_cells(inputs)[schema.UNCERTAIN]
    saved = formatted_values(inputs, (cell for mark in marks for cell in cells_of(mark.area)))
    likely = schema.dated(schema.RANGE.likely, from_1904(inputs))
    for mark in marks:
        row, cells = records.only([mark.row]), [saved[cell] for cell in cells_of(mark.area)]
        quiet = row.noting(Problems())
        [own], [chance] = quiet.column(likely), quiet.column(CHANCE)
        own = sum(number_in(cell) or 0.0 for cell in cells) if own is None else own
        topic = Topic(
            mark.name,
            row,
            schema.RANGE,
            likely.kind,
            partial(str, mark.name),
            own,
            is_risk=chance not in (None, 1),
            source=shown(row.peek(FROM)[0]),
            spellings=[str(mark.area), split_unit(mark.name)[0]],
            cells=cells_of(mark.area),
        )
        if isinstance(cells[0], Date):
            yield replace(topic, form="date", wording=partial(str, f"{mark.name}, as a date"))
        elif isinstance(cells[0], Percent):
            yield replace(topic, form="percent", wording=partial(str, f"{mark.name}, in percent"))
        else:
            kind = topic.kind if abs(own) <= _LARGEST_SHARE else ANSWERED_AMOUNT
            yield _as_an_amount(inputs, replace(topic, kind=kind), mark)
    for n in (n for n, cell in enumerate(records.peek(schema.CELL)) if is_the_rest(cell)):
        obstacle = "List the line items to ask about, each in a row of its own."
        yield Topic(
            schema.THE_REST, records.only([n]), schema.RANGE, likely.kind, str, obstacle=obstacle
        )


def _as_an_amount(inputs: Inputs, topic: Topic, mark: Marked) -> Topic:
    if item := _line_items(inputs).get((mark.area.sheet, mark.area.top, mark.area.left)):
        return _as_a_line_item(inputs, topic, item)
    if is_unit(unit := split_unit(mark.name)[1]):
        return replace(topic, unit=unit)
    hint = cache(partial(_unit_beside, inputs, mark))
    return replace(topic, wording=lambda: in_unit(mark.name, hint()), priced=hint)


def _as_a_line_item(inputs: Inputs, topic: Topic, item: _LineItem) -> Topic:
    """One that the total takes a multiple of is in the unit of its own sheet."""
    today, weight = inputs.today, item.row.link.weight
    unit = total_unit(today, item.records)
    if weight != 1:
        unit = unit_of(today, survey(today).captions, item.row.item, by_format=True)
    money = money_in_words(today, item.records, unit)
    words = amount_of(topic.title, unit, money)
    words += at_completion(today, item.records, unit if weight == 1 else None)
    topic = with_spending(today, topic, item.records, weight) if inputs is today else topic
    topic = replace(topic, obstacle=as_a_reserve(inputs, topic.title))
    priced = partial(str, money)
    return replace(topic, unit=unit, groups=item.groups, wording=partial(str, words), priced=priced)


def _unit_beside(inputs: Inputs, mark: Marked) -> str:
    """A unit in the cell beside it, in its header or in its format."""
    if split_unit(mark.name)[1]:
        return ""
    assert inputs.host
    known = survey(inputs)
    sheet, row, column = place = known.book.place(mark.area)
    beside = [shown(known.captions.cell(sheet, row, column + step)) for step in (1, -1)]
    texts = [*beside, split_unit(known.captions.header(place))[1]]
    units = [text for text in texts if is_unit(text.partition("/")[0].strip())]
    return next(iter(units), "") or currency_sign(inputs.host.number_formats(mark.area)[0][0])


@once
def _line_items(inputs: Inputs) -> dict[tuple[str, int, int], _LineItem]:
    """By first cell, the rows behind the owner's total."""
    if (tree := followed(inputs)) is None:
        return {}
    records, found = wbs_outline(inputs.today).sheet.records, {}
    parents = {row.code: row.parent for row in tree.rows}
    for n, line in enumerate(records.lines):
        row, groups = tree.rows[line - 1], list[str]()
        name = row.parent
        while name in parents:
            groups, name = [*groups, name], parents[name]
        for area in with_parts(inputs.today, row.link).areas:
            found[area.sheet, area.top, area.left] = _LineItem(row, records.only([n]), groups)
    return found

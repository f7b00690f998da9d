"""The rows of the WBS and of Risks, as topics for the experts."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, partial

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.experts.topics import QUANTITY, Topic, in_unit
from cmmc_xl.analyses.core.experts.values import ANSWERED_AMOUNT
from cmmc_xl.analyses.core.money.prices import prices_of_table
from cmmc_xl.analyses.core.money.schema import BASE_YEAR, SPENT
from cmmc_xl.analyses.core.money.stated import THEN_YEAR, in_words
from cmmc_xl.analyses.core.phrases import amount
from cmmc_xl.analyses.core.ranges.schema import FROM, RANGE, RATE, SHARE, RangeColumns
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.analyses.program.following.contingency import is_contingency
from cmmc_xl.analyses.program.schema import CONTINGENCY, FALLS_ON, PERCENT_OF, RISK, RISK_RANGE, WBS
from cmmc_xl.analyses.program.tasks.schema import DELAY, has_schedule
from cmmc_xl.analyses.program.wbs.closed import may_have_actuals
from cmmc_xl.analyses.program.wbs.elements import Entry
from cmmc_xl.analyses.program.wbs.outline import wbs_outline
from cmmc_xl.analyses.program.wbs.risks import risk_rows
from cmmc_xl.analyses.program.wbs.row_prices import prices_of_row, row_prices
from cmmc_xl.analyses.program.wbs.rows import header_unit, total_unit
from cmmc_xl.analyses.program.wbs.same_rows import SameRows
from cmmc_xl.analyses.program.wbs.stated_spending import stated_spending
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import Problems
from cmmc_xl.inputs.declare import FRACTION
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, shown
from cmmc_xl.inputs.units import has_prices, is_money, without_prices

_A_SUM = "It is a sum. Ask about its rows, or list its cell on Uncertain cells and ask about that."
_HAS_VIEWS = (
    "Its table has a row for each expert already. Add one there, or keep one row and move their "
    "ranges to Elicitation, with its name under Item."
)


def wbs_topics(inputs: Inputs) -> Iterator[Topic]:
    sheet, breakdown, same_rows = wbs_outline(inputs)
    elements, records = breakdown.elements, sheet.records
    for code, entry in elements.entries.items():
        whole = elements.entries[elements.sums.get(code, code)]
        if entry.place is None or code in elements.sums.values():
            continue
        row, label = entry.place.row, whole.label
        above = [elements.entries[each] for each in elements.ancestors(code) if each]
        topic = _topic(inputs, records.only([row]), RANGE, label, same_rows)
        topic = replace(topic, own=sheet.own_values[row] if topic.own is None else topic.own)
        is_a_risk = sheet.is_risk(row)
        obstacle = topic.obstacle or (
            "" if is_a_risk else as_a_reserve(inputs, whole.name or whole.code)
        )
        yield replace(
            with_spending(inputs, topic, topic.records),
            is_risk=is_a_risk,
            spellings=[name for name in (whole.code, whole.name) if name],
            groups=_names_of(above),
            obstacle=obstacle if code in breakdown.estimates else _A_SUM,
            yields=records.grid.is_found or records.grid.settled,
        )


def risk_topics(inputs: Inputs) -> Iterator[Topic]:
    if not inputs.has(WBS):
        yield from _delay_topics(inputs) if has_schedule(inputs) else ()
        return
    same_rows, elements = risk_rows(inputs), wbs_outline(inputs).breakdown.elements
    records = same_rows.records
    for row, cells in enumerate(zip(records.peek(RISK), records.peek(FALLS_ON), strict=True)):
        name, element = map(shown, cells)
        code = elements.find(element) if element else None
        above = (
            [elements.entries[c] for c in (code, *elements.ancestors(code)) if c] if code else []
        )
        topic = _topic(inputs, records.only([row]), RISK_RANGE, name, same_rows)
        yield replace(topic, is_risk=True, groups=_names_of(above))


def _delay_topics(inputs: Inputs) -> Iterator[Topic]:
    """With no WBS, a risk has no cost to ask about."""
    records = risk_rows(inputs).records
    for row, name in enumerate(map(shown, records.peek(RISK))):
        view, source = records.only([row]), DELAY.likely.header
        yield Topic(name, view, RISK_RANGE, ANSWERED_AMOUNT, str, is_risk=True, source=source)


def _names_of(entries: Iterable[Entry]) -> list[str]:
    return [name for e in entries for name in (e.code, e.name, e.label)]


def _entry_called(inputs: Inputs, name: str) -> Entry | None:
    elements = wbs_outline(inputs).breakdown.elements
    return elements.entries.get(elements.find(name) or "")


def _topic(
    inputs: Inputs, row: Records, columns: RangeColumns, title: str, same_rows: SameRows
) -> Topic:
    source, base = (shown(row.peek(column)[0]) for column in (FROM, PERCENT_OF))
    if base:
        kind = FRACTION if inputs.today is not inputs else SHARE
        [own] = row.noting(Problems()).column(replace(columns.likely, kind=FRACTION))
        words = partial(_as_a_share, inputs, title, base)
        priced = partial(_percent_of, inputs, base)
        topic = Topic(title, row, columns, kind, words, own, form="percent", priced=priced)
    else:
        unit = _unit(inputs, row, columns)
        [own] = row.noting(Problems()).column(replace(columns.likely, kind=ANSWERED_AMOUNT))
        words = partial(_as_an_amount, inputs, row, title, unit)
        topic = Topic(title, row, columns, ANSWERED_AMOUNT, words, own, unit, source=source)
        topic = replace(topic, priced=cache(partial(_priced, inputs, row, unit)))
    cell = row.where(0, columns.likely)
    return replace(
        topic,
        obstacle=_HAS_VIEWS if row.lines[0] in same_rows.by_line else "",
        cells=[cell] if isinstance(cell, Area) and row.formulas(columns.likely)[0] else [],
    )


def with_spending(inputs: Inputs, topic: Topic, row: Records, weight: float = 1.0) -> Topic:
    """`row` is its row of the WBS, whose amount is `weight` times its own."""
    stated = stated_spending(inputs).get(row.lines[0])
    if not stated or not topic.own or topic.form != "amount" or topic.source:
        return topic
    spent = stated.of(topic.own, weight * (row.numbers(RATE)[0] or 1))
    is_closed = (
        math.isclose(stated.closed_share, 1) or key(shown(topic.records.peek(ASK)[0])) == "no"
    )
    return replace(topic, spent=spent, is_finished=is_closed and math.isclose(spent, topic.own))


def as_a_reserve(inputs: Inputs, name: str) -> str:
    """The obstacle, if this is the owner's contingency. Views would make it a cost."""
    if not is_contingency(name) or inputs.setting(CONTINGENCY) == "cost":
        return ""
    return f"It is your own reserve. To ask about it as a cost, set {CONTINGENCY.header} to cost."


def _percent_of(inputs: Inputs, base: str) -> str:
    entry = _entry_called(inputs, base)
    return f"% of {(entry.name or entry.code) if entry else base}"


def _priced(inputs: Inputs, row: Records, unit: str) -> str:
    return (unit or QUANTITY) if _has_a_rate(row) else money_in_words(inputs, row, unit)


def _has_a_rate(row: Records) -> bool:
    return row.numbers(RATE)[0] not in (None, 1)


def _unit(inputs: Inputs, row: Records, columns: RangeColumns) -> str:
    """That of the row's own figures, which is the one before any Rate."""
    stated = header_unit(row, columns)
    if not _has_a_rate(row):
        return stated or total_unit(inputs, wbs_outline(inputs).sheet.records)
    return next(
        (unit for unit in (stated, inputs.setting(UNIT)) if unit and not is_money(unit)), ""
    )


def _as_a_share(inputs: Inputs, title: str, base: str) -> str:
    entry = _entry_called(inputs, base)
    base = entry.label if entry else base
    if may_have_actuals(inputs):
        return f"{title} from now on, as a percentage of what is still to be spent on {base}"
    return f"{title}, as a percentage of {base}"


def _as_an_amount(inputs: Inputs, row: Records, title: str, unit: str) -> str:
    if _has_a_rate(row):
        return f"the quantity of {title}" + (f", in {unit}" if unit else ", before its rate")
    words = amount_of(title, unit, money_in_words(inputs, row, unit))
    return words + at_completion(inputs, row, unit)


def amount_of(title: str, unit: str, money: str) -> str:
    return in_unit(f"the {'cost' if has_prices(unit) else 'amount'} of {title}", money)


def money_in_words(inputs: Inputs, row: Records, unit: str) -> str:
    """Such as "$K at FY2026 prices"."""
    prices = prices_of_table(row)
    if inputs.setting(BASE_YEAR) and has_prices(unit):
        [year] = row_prices(inputs, row, wbs_outline(inputs).sheet.records)
        prices = prices_of_row(inputs, year)
        if year and year.then_year and year.year:
            return f"{without_prices(unit) or 'money'} of the FY{year.year} budget"
    if not prices:
        return unit
    money = without_prices(unit) or "money"
    if prices == THEN_YEAR:
        return f"then-year {money}, with inflation included"
    return f"{money} at {in_words(prices)}"


def at_completion(inputs: Inputs, row: Records, unit: str | None) -> str:
    """Words for a row of a program that is under way. With no `unit`, they give no amount."""
    if row.spec is not WBS or not may_have_actuals(inputs):
        return ""
    [spent] = row.numbers(SPENT)
    past = f"the {amount(spent, unit)}" if spent and unit is not None else "all"
    return f", at completion and with {past} that is spent"

"""Each curve's first unit and slope, as topics for the experts."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from cmmc_xl.analyses.core.experts.topics import QUANTITY, Topic, in_unit
from cmmc_xl.analyses.core.experts.values import ANSWERED_AMOUNT
from cmmc_xl.analyses.core.money.prices import measure_of
from cmmc_xl.analyses.core.money.schema import PRICE_YEAR
from cmmc_xl.analyses.core.ranges.schema import RATE
from cmmc_xl.analyses.models.learning.model import cost_unit
from cmmc_xl.analyses.models.learning.schema import CURVES, FIRST_UNIT, FIRST_UNIT_FROM, ITEM, SLOPE
from cmmc_xl.cells.problems import Problems
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import shown


def curve_topics(inputs: Inputs) -> Iterator[Topic]:
    records = inputs.table(CURVES)
    for n, name in enumerate(map(shown, records.peek(ITEM))):
        row = records.only([n])
        quiet = row.noting(Problems())
        # A unit in the header is converted whatever the Rate, and so the views must be too.
        is_a_quantity = any(row.numbers(RATE)) and not row.stated_unit(FIRST_UNIT.likely)
        unit = "" if is_a_quantity else cost_unit(inputs)
        [first] = quiet.column(FIRST_UNIT.likely, unit)
        money = _in_money(inputs, row, unit)
        asked = in_unit(f"the cost of the first unit of {name}", money)
        words = partial(str, f"{asked}, before its rate" if any(row.numbers(RATE)) else asked)
        topic = Topic(f"{name}: first unit", row, FIRST_UNIT, ANSWERED_AMOUNT, words, first, unit)
        source = shown(row.peek(FIRST_UNIT_FROM)[0])
        priced = partial(str, QUANTITY if is_a_quantity else money)
        yield replace(topic, source=source, groups=[name], priced=priced)
        said = f"the learning slope of {name}: 90% means that each doubling takes 10% off the cost"
        [slope] = quiet.column(SLOPE.likely)
        topic = Topic(f"{name}: slope", row, SLOPE, SLOPE.likely.kind, partial(str, said), slope)
        yield replace(topic, form="percent", groups=[name])


def _in_money(inputs: Inputs, row: Records, unit: str) -> str:
    if not unit:
        return ""
    if year := shown(row.peek(PRICE_YEAR)[0]):
        return f"{unit} at the prices of {year}"
    return measure_of(inputs, unit).label

"""Reads each item's lots, and what is given of its curve.

Rules: Lots
- Lots are built in the order of their years, and then of their rows. An item's estimate is the sum
  of its lots to come, which share one curve in each trial.
- With actual lots, a fixed first unit or slope is held, and a range or a `From` is updated. With
  both fixed, that curve is used, with a caution if the lots are over 10% off it.
- `First unit` and `Slope` in the results are the least-squares fit, or your range as updated.
  `Forecast first unit` and `Forecast slope` are those of the point estimate.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from cmmc_xl.analyses.core.experts.topics import topic_key
from cmmc_xl.analyses.core.experts.views import pooled
from cmmc_xl.analyses.core.money.prices import cost_unit_setting, to_base_year, unit_of_results
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import read_ranges
from cmmc_xl.analyses.core.ranges.schema import RATE, RangeColumns
from cmmc_xl.analyses.core.settings import COST_UNIT, TRIALS, UNIT
from cmmc_xl.analyses.models.learning import schema
from cmmc_xl.analyses.models.learning.schema import ACTUAL, CURVES, FIRST_UNIT, ITEM, LOTS, SLOPE
from cmmc_xl.engine.arrays import Floats, Ints
from cmmc_xl.engine.years.learning import Lots
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, quote, suggestion


@dataclass(frozen=True)
class GivenCurve:
    """An item's row of Learning curves."""

    theory: str = schema.THEORY.default
    prior_units: int = 0
    first_unit: TypedRange | None = None
    source: str | None = None
    """The estimate that gives the first unit instead."""
    rate: float | None = None
    price_factor: float = 1.0
    slope: TypedRange | None = None
    note: str = ""
    row: Records | None = None


@dataclass(frozen=True, eq=False)
class Item:
    name: str
    years: Ints
    lots: Lots
    actuals: Floats
    """Each lot's cost in base-year prices, or NaN for a lot to estimate."""
    notes: Sequence[str]
    given: GivenCurve

    @property
    def bought(self) -> Ints:
        return np.flatnonzero(~np.isnan(self.actuals))

    @property
    def to_come(self) -> Ints:
        return np.flatnonzero(np.isnan(self.actuals))


@once
def cost_unit(inputs: Inputs) -> str:
    """The workbook's unit of cost or, where it has none, the unit in these tables' headers."""
    tables = (inputs.find(LOTS), ACTUAL), (inputs.find(CURVES), FIRST_UNIT.likely)
    stated = next(filter(None, (t.stated_unit(column) for t, column in tables if t)), "")
    stated = unit_of_results(inputs, stated)
    return inputs.setting(COST_UNIT) or stated or inputs.setting(UNIT)


def item_names(inputs: Inputs) -> dict[str, str]:
    """The items' names as they were first typed, by key."""
    records = inputs.find(LOTS)
    names: dict[str, str] = {}
    for name in filter(None, _with_units(records).column(ITEM) if records else ()):
        names.setdefault(key(name), name)
    return names


def _with_units(records: Records) -> Records:
    empty = [row for row, count in enumerate(records.column(schema.QUANTITY)) if count == 0]
    return records.without(dict.fromkeys(empty, "The lot has no units."))


@once
def read_items(inputs: Inputs) -> dict[str, Item]:
    """The items, by the key of each name. Raises `InputError` with every problem."""
    records, unit = _with_units(inputs.table(LOTS)), cost_unit(inputs)
    if not records:
        inputs.problems.add(records.where_header(), "No lot has any units.", "Fill in Quantity.")
    items, years, quantities, notes = map(
        records.column, (ITEM, schema.YEAR, schema.QUANTITY, schema.NOTE)
    )
    typed = records.column(replace(ACTUAL, unit=cost_unit_setting(inputs)), unit=unit)
    actuals = np.array(to_base_year(inputs, records, typed, unit, years), float)
    names, given = item_names(inputs), _read_given(inputs)
    inputs.problems.raise_any()
    rows: dict[str, list[int]] = defaultdict(list)
    for row in sorted(range(len(records)), key=years.__getitem__):
        rows[key(items[row])].append(row)
    found = {}
    for item, name in names.items():
        own, curve = rows[item], given.get(item, GivenCurve())
        lots = Lots.in_turn([quantities[row] for row in own], curve.theory, curve.prior_units)
        own_years, own_notes = np.array(years)[own], [notes[row] for row in own]
        found[item] = Item(name, own_years, lots, actuals[own], own_notes, curve)
        _check_item(found[item], records.only(own))
    _check_size(inputs, list(found.values()))
    inputs.problems.raise_any()
    return found


def _read_given(inputs: Inputs) -> dict[str, GivenCurve]:
    if not (records := inputs.find(CURVES)):
        return {}
    unit, known = cost_unit(inputs), item_names(inputs)
    firsts = _ranges(inputs, records, FIRST_UNIT, unit=cost_unit_setting(inputs), convert_to=unit)
    slopes = _ranges(inputs, records, SLOPE)
    theories, built, sources, rates, notes = map(
        records.column,
        (schema.THEORY, schema.PRIOR_UNITS, schema.FIRST_UNIT_FROM, RATE, schema.NOTE),
    )
    priced = [
        1.0 if first or source else None for first, source in zip(firsts, sources, strict=True)
    ]
    factors = to_base_year(inputs, records, priced, unit)
    given = {}
    for row, name in enumerate(records.names()):
        if name and key(name) not in known:
            remedy = f"{suggestion(name, known.values())}List its lots there, or delete this row."
            records.problem(row, ITEM, f"{quote(name)} has no rows in Lots.", remedy)
        if sources[row] and firsts[row]:
            records.problem(row, FIRST_UNIT.likely, "The row also has From.", "Clear one of them.")
        if rates[row] and not sources[row] and not firsts[row]:
            cause = "Rate converts a first unit, and this row gives none."
            records.problem(row, RATE, cause, "Clear it. The learning rate goes under Slope.")
        given[key(name)] = GivenCurve(
            theories[row],
            built[row],
            firsts[row],
            sources[row],
            rates[row],
            factors[row] or 1.0,
            slopes[row],
            notes[row],
            records.only([row]),
        )
    return given


def _ranges(
    inputs: Inputs, records: Records, columns: RangeColumns, **options: Any
) -> list[TypedRange | None]:
    """With any views of the experts'."""
    panels = [pooled(inputs).get(topic_key(records, row, columns)) for row in range(len(records))]
    middles = [panel.middle if panel else None for panel in panels]
    typed = read_ranges(inputs, records, columns, own_values=middles, **options)
    return [p.mixed_range(own) if p and own else own for p, own in zip(panels, typed, strict=True)]


def _check_item(item: Item, lots: Records) -> None:
    given = item.given
    if len(item.lots) > schema.MAX_LOTS_OF_ITEM:
        cause = f"{quote(item.name)} has {len(item.lots):,} lots."
        lots.problem(0, ITEM, cause, f"Combine them into {schema.MAX_LOTS_OF_ITEM} or fewer.")
    if len(item.bought):
        return
    needs = {FIRST_UNIT.likely: given.first_unit or given.source, SLOPE.likely: given.slope}
    for column in (column for column, value in needs.items() if not value):
        cause = f"{quote(item.name)} has no actual lots, and no {column.header}."
        remedy = f"Give its {column.header} in Learning curves, or the Actual of a lot."
        where = given.row.where(0, column) if given.row else lots.where(0, ACTUAL)
        lots.problems.add(where, cause, remedy)


def _check_size(inputs: Inputs, items: Sequence[Item]) -> None:
    counts = [max(len(item.to_come), 1) for item in items] or [1]
    most = min(schema.MAX_DRAWS // sum(counts), schema.MAX_DRAWS_OF_ITEM // max(counts))
    if inputs.setting(TRIALS) > most:
        cause = "That is too many trials for so many lots."
        inputs.problems.add(inputs.where(TRIALS), cause, f"Use {most:,} or fewer.")

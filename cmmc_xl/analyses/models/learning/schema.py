"""The input tables and settings of learning curves."""

from dataclasses import replace

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.money.kinds import YEAR_KIND, is_dash
from cmmc_xl.analyses.core.money.schema import APPROPRIATION, PRICE_YEAR
from cmmc_xl.analyses.core.ranges.schema import FROM, RATE, range_columns
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import (
    FRACTION,
    INCLUDE,
    POSITIVE,
    PROSE,
    TEXT,
    Column,
    TableSpec,
    choice,
    whole,
)
from cmmc_xl.inputs.typed import BadValue, has_percent_sign, key, number, quote, shown

MAX_LOTS = 2_000
MAX_LOTS_OF_ITEM = 100
MAX_DRAWS = 50_000_000
"""Lots to estimate, times trials."""
MAX_DRAWS_OF_ITEM = 8_000_000
MAX_UNITS = 10**9


def _slope(cell: Cell, unit: str) -> float:
    """No slope is near both 0.85 and 85, so either means 85%."""
    value = FRACTION.parse(cell, "") if has_percent_sign(cell) else number(cell, "%")
    value = value / 100 if value > 50 and not has_percent_sign(cell) else value
    if not 0.5 < value <= 1.5:
        raise BadValue(
            f"{quote(cell)} is not a slope above 50% and up to 150%.",
            "Type 85% if each doubling of the quantity takes 15% off the cost.",
        )
    return float(value)


def _actual(cell: Cell, unit: str) -> float | None:
    is_to_come = is_dash(cell) or key(shown(cell)) in ("tbd", "tbc")
    return None if is_to_come else float(POSITIVE.parse(cell, unit))


FOCUS = Column(
    "Focus item",
    TEXT,
    "The item to chart and summarise, on the Brief or else on a sheet of its own. "
    "A blank means the first with lots to come.",
)

ITEM = Column("Item", TEXT, "What is being built.", True, width=22)
YEAR = Column(
    "Year",
    YEAR_KIND,
    "The fiscal year that pays for the lot. Lots are built in the order of their years.",
    True,
    width=9,
    aliases=["FY", "Fiscal year"],
)
QUANTITY = Column(
    "Quantity",
    whole(0, MAX_UNITS),
    "The units in this lot alone.",
    True,
    width=10,
    aliases=["Qty", "Units", "Lot quantity", "Lot size"],
)
ACTUAL = Column(
    "Actual",
    replace(POSITIVE, parse=_actual),
    "The whole lot's recurring cost. Leave it blank for a lot to estimate.",
    aliases=["Actual cost", "Actuals"],
)
_PRICED_BY = replace(APPROPRIATION, help="The index for its Price year, if Indices has several.")
NOTE = Column(
    "Note", PROSE, "Where the figures come from.", default="", width=40, aliases=["Notes"]
)
LOTS = TableSpec(
    "Lots",
    "Optional. List each item's lots, with the actual cost of those already bought.",
    [ITEM, YEAR, QUANTITY, ACTUAL, PRICE_YEAR, _PRICED_BY, INCLUDE, NOTE],
    limit=MAX_LOTS,
)

THEORY = Column(
    "Theory",
    choice(
        "unit",
        "cumulative average",
        also=dict.fromkeys(("Crawford", "unit theory"), "unit")
        | dict.fromkeys(
            ("Wright", "cum avg", "cum average", "cumulative", "cumulative-average", "CAC"),
            "cumulative average",
        ),
    ),
    "Whether the slope is that of each unit's cost, or of the average so far. A blank means unit.",
    default="unit",
    width=18,
)
_FIRST_UNIT = range_columns("First unit", POSITIVE)
FIRST_UNIT = replace(
    _FIRST_UNIT,
    likely=replace(
        _FIRST_UNIT.likely,
        help="The cost of unit 1. Alone, it is fixed. With a blank, it is fitted to actual lots.",
        aliases=["T1", "First unit cost"],
    ),
)
_SLOPE = range_columns("Slope", replace(FRACTION, described="a slope, such as 90%", parse=_slope))
SLOPE = replace(
    _SLOPE,
    likely=replace(
        _SLOPE.likely,
        help="90% means that each doubling of the quantity takes 10% off the cost. Alone, it is "
        "fixed. With a blank, it is fitted to actual lots.",
    ),
)
FIRST_UNIT_FROM = replace(
    FROM,
    help="In place of First unit, the name of a CER program or another estimate that gives it.",
    aliases=["First unit from"],
)
PRIOR_UNITS = Column(
    "Prior units",
    whole(0, MAX_UNITS),
    "Units that were built before the first lot, such as prototypes.",
    default=0,
    width=8,
    aliases=["Previous units", "Units before"],
)
CURVES = TableSpec(
    "Learning curves",
    "Optional. Give what you know of each item's first unit and slope. Actual lots give the rest.",
    [
        ITEM,
        THEORY,
        *FIRST_UNIT.all,
        FIRST_UNIT_FROM,
        RATE,
        *SLOPE.all,
        PRIOR_UNITS,
        PRICE_YEAR,
        _PRICED_BY,
        ASK,
        NOTE,
    ],
    limit=MAX_LOTS,
)

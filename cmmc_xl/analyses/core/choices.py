"""The input table and the setting of a decision."""

import re
from dataclasses import replace
from typing import NamedTuple

from cmmc_xl.analyses.core.money.kinds import INFLATION_KIND
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import INCLUDE, PROSE, RAW, TEXT, Column, Kind, TableSpec
from cmmc_xl.inputs.typed import BadValue, shown

MAX_OPTIONS = 50
MAX_MITIGATIONS = 500
MAX_MITIGATIONS_RERUN = 50
"""Where one shortens a delay, or their savings interact, each needs two runs of its own."""
BASE = "Base"

OPTION = Column(
    "Option",
    TEXT,
    "Its name. Rows with the same name are one option, and a blank continues the row above.",
    True,
    width=26,
    aliases=["Option name", "Alternative", "Scenario"],
)
ITEM = Column(
    "Item",
    replace(RAW, described="a name, a code or a link to a cell"),
    "What changes: the code or name of a row, a risk, an uncertain cell, a task or a setting. For "
    "any other cell, type = and click it.",
    True,
    width=30,
)
COLUMN = Column(
    "Column",
    TEXT,
    "Which of that row's columns, such as Max, Probability, Start year or Include. A blank means "
    "its value.",
    default="",
    width=16,
)
VALUE = Column(
    "Value",
    RAW,
    'What you would type there. "no" leaves a row out, "blank" clears the cell, and "solve" finds '
    "the value at which the funded amount has the wanted confidence.",
    True,
    width=14,
    aliases=["New value"],
)
NOTE = Column("Note", PROSE, "Why it is considered.", default="", width=44, aliases=["Notes"])
OPTIONS = TableSpec(
    "Options",
    "Optional. List other ways to do it, with a row for each thing that differs.",
    [OPTION, ITEM, COLUMN, VALUE, INCLUDE, NOTE],
    limit=1_000,
    is_usual_name=True,
)


class DiscountRate(NamedTuple):
    rate: float
    is_real: bool

    def __str__(self) -> str:
        return f"{self.rate * 100:.10g}% {'real' if self.is_real else 'nominal'}"


_KIND_OF_RATE = re.compile(r"[(,]? ?\b(real|nominal)\b\)?", re.I)


def _discount_rate(cell: Cell, unit: str) -> DiscountRate:
    """The word may be beside the figure, or in the setting's own name."""
    words = {word.lower() for word in _KIND_OF_RATE.findall(f"{shown(cell)} {unit}")}
    if len(words) > 1:
        raise BadValue("This says both real and nominal.", "Keep one.")
    figure = _KIND_OF_RATE.sub("", cell).strip() if isinstance(cell, str) else cell
    rate = INFLATION_KIND.parse(figure, _KIND_OF_RATE.sub("", unit).strip(", "))
    return DiscountRate(rate, "nominal" not in words)


DISCOUNT_RATE = Column(
    "Discount rate",
    Kind('a yearly rate, such as "2% real"', _discount_rate, "input left"),
    'For present values. "2% real" discounts constant prices, and "4.3% nominal" then-year money. '
    "A rate alone is real.",
)

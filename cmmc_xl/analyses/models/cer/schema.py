"""The input tables and settings of CERs."""

from dataclasses import replace

from cmmc_xl.analyses.core.money.schema import PRICE_YEAR
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import (
    FRACTION,
    INCLUDE,
    NOT_NEGATIVE,
    NUMBER,
    POSITIVE,
    PROSE,
    TEXT,
    Column,
    Kind,
    TableSpec,
    choice,
    whole,
)
from cmmc_xl.inputs.typed import BadValue, key, quote, shown

MAX_PROGRAMS = 2_000
MAX_DRIVERS = 20
OWN_DATA = "CER data"


def _scatter(cell: Cell, unit: str) -> float:
    if not 0.01 <= (value := FRACTION.parse(cell, unit)) <= 3:
        raise BadValue(f"{quote(cell)} is not from 1% to 300%.", "Type it as 50% or 0.5.")
    return float(value)


METHOD = Column(
    "CER method",
    choice(
        *("recommended", "analogy", "scaled analogy", "average", "linear"),
        *("power", "MUPE", "ZMPE", "Bayesian"),
    ),
    "The method that the CER chart and the WBS use.",
    default="recommended",
)
SCATTER = Column(
    "Assumed scatter",
    replace(FRACTION, parse=_scatter),
    "The CV of programs about their CER, assumed where the data are too few to show it.",
    default=0.5,
)
FOCUS = Column(
    "Focus program",
    TEXT,
    "The program to chart and summarise, on the Brief or else on a sheet of its own. "
    "A blank means the first.",
)

PROGRAM = Column(
    "Program",
    TEXT,
    "A name of its own.",
    True,
    width=24,
    aliases=["Programme", "Project", "Name", "Program name", "System"],
)
PAST_PROGRAM = replace(
    PROGRAM,
    required=False,
    help="A name of its own. Without this column, the programs are numbered.",
)
COST = Column(
    "Cost", NUMBER, "What it cost. A program with a blank or NA here is left out.", True, unit=UNIT
)
NOTE = Column(
    "Note", PROSE, "Anything that a reviewer should know.", default="", width=44, aliases=["Notes"]
)
DATA = TableSpec(
    OWN_DATA,
    "Give each past program's cost, and a column for each driver, such as weight.",
    [PAST_PROGRAM, COST, PRICE_YEAR, INCLUDE, NOTE],
    others="one column per driver",
    is_history=True,
    limit=MAX_PROGRAMS,
)
INPUTS = TableSpec(
    "CER inputs",
    "Give the drivers of each program to estimate. Only the drivers with a column here are used.",
    [PROGRAM, INCLUDE, NOTE],
    others="one column per driver to use, headed as in CER data",
    limit=MAX_PROGRAMS,
)


def driver_column(header: str) -> Column:
    return Column(
        header,
        replace(NUMBER, validation=None),
        "An amount, a year, yes or no, or a category. Use the same header on both sheets.",
        True,
        width=16,
    )


def _belief(name: str, meaning: str) -> list[Column]:
    return [
        Column(
            f"Min {name}", NUMBER, f"The least plausible {name}: {meaning}. A blank means no limit."
        ),
        Column(f"Max {name}", NUMBER, f"The greatest plausible {name}. A blank means no limit."),
        Column(f"Prior {name}", NUMBER, f"The {name} of a published CER, or your own best guess."),
        Column(
            f"Prior {name} SD", POSITIVE, f"How far off the prior {name} may be: one SD.", width=17
        ),
    ]


DRIVER = Column("Driver", TEXT, "The header of a driver's column in CER data.", True, width=20)
EXPONENT = [
    replace(c, width=max(c.width, 14)) for c in _belief("exponent", "b in cost = a × driver^b")
]
SLOPE = _belief("slope", "the cost of one more unit")
DRIVERS = TableSpec(
    "CER drivers",
    "Optional. State what is plausible for a driver, or a prior for the Bayesian CER.",
    [DRIVER, *EXPONENT, *SLOPE, NOTE],
)

_SIZES = whole(3, 1_000)
_FITTED = "Leave it blank to take it from CER data."
STUDY_NAME = Column("Study", TEXT, "Give it a name to run it.", True, width=26)
FORM = Column("Form", choice("linear", "power"), f"The true CER's form. {_FITTED}", width=9)
CONSTANT = Column("Constant", NUMBER, f"a in a + b × x, or in a × x^b. {_FITTED}", width=10)
GRADIENT = Column(
    "Slope",
    NUMBER,
    f"b: the slope or the exponent. {_FITTED}",
    width=9,
    aliases=["Exponent", "Slope or exponent"],
)
LOW = Column("Low", NUMBER, f"The low end of the driver's range. {_FITTED}", width=9)
HIGH = Column("High", NUMBER, f"The high end of the driver's range. {_FITTED}", width=9)
NOISE = Column(
    "Noise",
    NOT_NEGATIVE,
    "The most that a program strays from the CER: in cost for a line, in logs for a power curve. "
    "A blank means a tenth of the CER's rise over the range, or as much as in CER data.",
    width=9,
)
POPULATION = Column(
    "Population",
    Kind(
        f'{_SIZES.described}, or "{OWN_DATA}"',
        lambda cell, unit: (
            OWN_DATA if key(shown(cell)) == key(OWN_DATA) else _SIZES.parse(cell, unit)
        ),
    ),
    f'How many programs to make up. A blank means 45. Type "{OWN_DATA}" to use your own instead.',
    default=45,
)
REVEALED = Column(
    "Revealed", whole(1, 30), "How many an analyst sees. A blank means 4.", default=4, width=10
)
RUNS = Column(
    "Runs", whole(100, 100_000), "How many analysts. A blank means 10,000.", default=10_000, width=9
)
LEAST = Column(
    "Min slope", NUMBER, "The least b that could be defended. A blank means 0.", width=10
)
MOST = Column("Max slope", NUMBER, "The greatest b that could be defended.", width=10)
STUDY = TableSpec(
    "CER study",
    "Optional. Fill in one row to see how much an estimate depends on which programs you have. "
    "A name alone studies your CER data.",
    [
        STUDY_NAME,
        FORM,
        CONSTANT,
        GRADIENT,
        LOW,
        HIGH,
        NOISE,
        POPULATION,
        REVEALED,
        RUNS,
        LEAST,
        MOST,
        INCLUDE,
    ],
    limit=100,
)

"""The input tables and settings of a CMMC model."""

from dataclasses import replace

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.money.schema import PRICE_YEAR
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.analyses.models.cmmc.scales import DEFAULT_SCALE, SCALE_KIND
from cmmc_xl.engine.cmmc import METHODS
from cmmc_xl.inputs.declare import (
    INCLUDE,
    NOT_NEGATIVE,
    POSITIVE,
    PROSE,
    TEXT,
    Column,
    TableSpec,
    choice,
)

MAX_PROJECTS = 2_000
MAX_INDIRECT = 400
"""Pairs of a factor and a `When`."""
MAX_DRAWS = 30_000_000
"""Factors and such pairs, times trials: all are held in memory at once."""
MAX_FORECAST_TRIALS = 100_000_000
"""New projects times trials."""
MAX_GROUPS = 100

METHOD = Column(
    "Method",
    choice(*METHODS),
    "The method that the summary uses. Only calibrated allows for how far projects scatter.",
    default=METHODS[0],
)
SIZE_UNIT = Column("Size unit", TEXT, "The unit of size, such as function points.", default="")
FOCUS = Column(
    "Focus project",
    TEXT,
    "The new project to chart and summarise, on the Brief or else on a sheet of its own. "
    "A blank means the first.",
)

GROUP_BY = Column(
    "Group by",
    TEXT,
    "The header of a column of the projects, such as Language. History then learns each group's "
    "own base.",
)

FACTOR = Column(
    "Factor", TEXT, "A short name. It is also the header of its column of levels.", True, width=22
)
DESCRIPTION = Column("Description", PROSE, "What the factor means.", default="", width=30)
SCALE = Column(
    "Scale",
    SCALE_KIND,
    "Its ratings from least to most impact, evenly spaced, such as VH, H, M, L, VL. "
    "A blank means 0, 1, 2, 3.",
    default=DEFAULT_SCALE,
    width=11,
)
LEVEL_TEXTS = [
    Column(f"Level {level}", PROSE, f"{meaning}, in words for the experts.", default="", width=22)
    for level, meaning in enumerate(
        ["The case with no impact", "A little impact", "Much impact", "The most impact"]
    )
]
AFFECTS = Column(
    "Affects",
    choice("Defects", "Detection"),
    "In a defect model: whether it adds defects, or helps to find them.",
)
FACTORS = TableSpec(
    "Factors",
    "List what makes one of your projects cost more than another of the same size.",
    [FACTOR, DESCRIPTION, SCALE, *LEVEL_TEXTS, AFFECTS, INCLUDE],
)


PROJECT = Column("Project", TEXT, "A name of its own.", True, width=22)
SIZE = Column(
    "Size", POSITIVE, "In the same unit for all projects.", True, width=10, unit=SIZE_UNIT
)
ACTUAL = Column(
    "Actual",
    POSITIVE,
    "What it took. A project with a blank here is unfinished, and is left out.",
    width=11,
    aliases=["Actuals"],
    unit=UNIT,
)
FOUND = Column(
    "Found", NOT_NEGATIVE, "In a defect model: the defects that QA found.", width=9, unit=UNIT
)
SLIPPED = Column(
    "Slipped", NOT_NEGATIVE, "In a defect model: the defects found later.", width=9, unit=UNIT
)
NOTE = Column("Note", PROSE, "Anything that a reviewer should know.", default="", width=34)
TO_RATE = replace(ASK, help="Type yes to have the experts rate this project on their forms.")
PAST = TableSpec(
    "Past projects",
    "Give each finished project's size, its actual, and its level on each factor.",
    [PROJECT, SIZE, ACTUAL, PRICE_YEAR, FOUND, SLIPPED, TO_RATE, INCLUDE, NOTE],
    others="one column per factor, with the project's level",
    is_history=True,
    limit=MAX_PROJECTS,
)


def _sized(*ends: str) -> list[str]:
    return [alias for end in ends for alias in (f"Size {end}", f"Size ({end})", f"{end} size")]


_SIZE = "size that it could have. A blank means Size."
SIZE_MIN = Column(
    "Size min",
    POSITIVE,
    f"The least {_SIZE}",
    aliases=_sized("min", "minimum", "low"),
    unit=SIZE_UNIT,
)
SIZE_MAX = Column(
    "Size max",
    POSITIVE,
    f"The greatest {_SIZE}",
    aliases=_sized("max", "maximum", "high"),
    unit=SIZE_UNIT,
)
BUDGET = Column("Budget", POSITIVE, "The summary gives the chance of staying within it.", unit=UNIT)
NEW = TableSpec(
    "New projects",
    'Give each project to estimate its size and levels. A level may be a range ("1 to 2") or "?".',
    [PROJECT, SIZE, SIZE_MIN, SIZE_MAX, BUDGET, TO_RATE, INCLUDE],
    others='one column per factor, with a level, a range ("1 to 2") or "?"',
    limit=MAX_PROJECTS,
)

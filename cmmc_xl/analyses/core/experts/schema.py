"""The tables of experts and of their answers."""

from dataclasses import replace

from cmmc_xl.analyses.core.ranges.schema import CHANCE, ROW_BOUNDS
from cmmc_xl.inputs.declare import (
    FRACTION,
    NOT_NEGATIVE,
    PROSE,
    RAW,
    TEXT,
    YES_NO,
    Column,
    TableSpec,
    listed,
    whole,
)
from cmmc_xl.inputs.layouts import one_row_per_expert

MAX_EXPERTS = 100

ASK = Column(
    "Ask", YES_NO, "Type yes to put this row on the experts' forms.", default=False, width=7
)
ROW_EXPERT = Column(
    "Expert",
    TEXT,
    "Whose range this is. Rows that give one amount for different experts are mixed, not added.",
    default="",
    width=14,
)

_FACTOR = listed("Factors", "Factor")
EXPERT = Column("Expert", TEXT, "Who gave this answer.", True, width=16)
RATED = Column("Factor", _FACTOR, "The factor that it is about.", default="", width=24)
ITEM = Column(
    "Item",
    TEXT,
    "In place of Factor, the WBS row, risk, uncertain cell or learning curve that it is about.",
    default="",
    width=26,
)
_MEANS = (
    "extra that the factor adds at its worst level, compared with its best. For an Item, its value "
    "in that row's own unit and prices."
)
MIN = Column("Min", FRACTION, f"The least {_MEANS}", True, width=10, aliases=["Minimum"])
LIKELY = Column("Most likely", FRACTION, f"The most likely {_MEANS}", True)
MAX = Column("Max", FRACTION, f"The greatest {_MEANS}", True, width=10, aliases=["Maximum"])
CORNERS = (MIN, LIKELY, MAX)
PROBABILITY = replace(CHANCE, help="For an Item that is a risk, its chance.", default=None)
WHEN = Column(
    "When",
    _FACTOR,
    "An indirect factor. The row then gives the impact when that one is at its worst too.",
    width=22,
)
ROUND = Column(
    "Round",
    whole(0, 1_000),
    "An answer replaces the same expert's answer from an earlier round. A blank means 1.",
    default=1,
    width=8,
)
WEIGHT = Column(
    "Weight",
    NOT_NEGATIVE,
    "How much this expert counts beside the others. Give it on any one of their rows. "
    "A blank means 1.",
    width=8,
)
RATIONALE = Column(
    "Rationale",
    PROSE,
    'The expert\'s reasons. "withdraw" takes back whatever they gave earlier and leave blank here.',
    default="",
    width=50,
)
RATED_PROJECT = Column(
    "Rated project",
    TEXT,
    "In place of an impact, a project to rate on Factor.",
    default="",
    width=20,
)
RATING = Column("Rating", RAW, "That project's level, in the expert's view.", width=9)
FORM_BOUNDS = replace(
    ROW_BOUNDS,
    header="Form bounds",
    help="The Bounds that the expert's form gave. A blank means today's.",
    aliases=["Bounds"],
)
FORM_UNIT = Column(
    "Unit",
    TEXT,
    "The unit and prices in which an Item was asked for. They must still be its row's.",
    default="",
    width=20,
)
QUERY = Column(
    "Form query",
    PROSE,
    "What was wrong with an answer on a form. The row is not used until this is cleared.",
    default="",
    width=50,
)
HISTORY = Column(
    "Form history", PROSE, "The numbers that forms gave, and those they replaced.", width=44
)
"""It tells the analyst's edit from an expert's correction, and keeps what a form replaced."""
QUERIED = "Queried."
"""In a row's history. To clear its query is then to vouch for its numbers."""

ENTRIES = (*CORNERS, PROBABILITY, RATING)
"""Where an answer's own values are."""
PARTS = {"range": CORNERS, "chance": (PROBABILITY,), "rating": (RATING,)}
"""Each can be given, replaced or withdrawn apart from the others."""
ABOUT_FACTORS = [EXPERT, RATED, *CORNERS, WHEN, ROUND, WEIGHT, RATIONALE]
ELICITATION = TableSpec(
    "Elicitation",
    "Give a row for each expert and question: how much a factor adds at its worst, or the range "
    "of an Item.",
    [*ABOUT_FACTORS, ITEM, PROBABILITY, RATED_PROJECT, RATING, FORM_UNIT, FORM_BOUNDS, QUERY],
    limit=100_000,
    unpivot=one_row_per_expert,
)
COLLECTED = TableSpec(
    "Collected answers",
    "Answers from forms, where Elicitation is a sheet of your own. The two are read as one.",
    ELICITATION.columns,
    limit=ELICITATION.limit,
)
ANSWERS = (ELICITATION, COLLECTED)
QUESTION_KEYS = [EXPERT, RATED, ITEM, WHEN, RATED_PROJECT, ROUND]


def for_any_question() -> list[Column]:
    """The columns of a new sheet. A format in percent would turn a typed 1,000 into 10."""
    plain = replace(FRACTION, style="input number", validation=None)
    corners = [replace(corner, kind=plain) for corner in CORNERS]
    return [EXPERT, RATED, ITEM, *corners, PROBABILITY, ROUND, WEIGHT, RATIONALE]


MEMBER = replace(EXPERT, help="The name by which they appear on forms and in the basis.", width=22)
OTHER_NAMES = Column(
    "Also known as", TEXT, "Other spellings, with semicolons between them.", default="", width=26
)
SUBJECTS = Column(
    "Subjects",
    PROSE,
    "What to ask them, with semicolons between: rows, WBS parents, factors, projects, or a whole "
    "table such as Risks. A blank means everything.",
    default="",
    width=44,
)
LEFT = Column(
    "Left", YES_NO, "With yes they get no form. Their answers still count.", default=False, width=8
)
ROSTER = TableSpec(
    "Expert roster",
    "Optional. Say who is on the panel, and what to ask each of them.",
    [MEMBER, OTHER_NAMES, SUBJECTS, LEFT],
    limit=10 * MAX_EXPERTS,
)

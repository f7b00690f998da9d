"""The input tables, columns and settings of prices and phasing."""

from cmmc_xl.analyses.core.money import kinds
from cmmc_xl.analyses.core.money.index_layouts import as_long_table
from cmmc_xl.analyses.core.money.periods import SPENT_HEADER
from cmmc_xl.inputs.declare import POSITIVE, TEXT, Column, TableSpec, choice

MAX_YEARS = 100
"""From the first year of a budget to its last."""
MAX_APPROPRIATIONS = 30

# The causes of change.
INDICES_CHANGE, PHASING, ACTUALS = "Indices", "Phasing", "Actuals"

BASE_YEAR = Column(
    "Base year",
    kinds.YEAR_KIND,
    "The fiscal year whose prices the results are in. Nothing is phased or inflated without it.",
)
INFLATION = Column(
    "Inflation",
    kinds.INFLATION_KIND,
    "One yearly rate, such as 2.1%, in place of Indices.",
    aliases=["Inflation rate"],
)
INDEX_SOURCE = Column(
    "Index source",
    TEXT,
    "Who published the indices or the rate, and when. The basis of estimate records it.",
    default="",
)
DEFAULT_APPROPRIATION = Column(
    "Default appropriation",
    TEXT,
    "The appropriation of amounts that name none, such as past costs.",
    default="",
)
OBLIGATIONS, EXPENDITURES = "obligations", "expenditures"
PAST_COSTS = Column(
    "Past costs",
    choice(OBLIGATIONS, EXPENDITURES, also={"outlays": EXPENDITURES}),
    "What then-year costs in Past projects and CER data are. Obligations take the weighted "
    "index, and expenditures the raw one.",
    default=OBLIGATIONS,
)

ACTUALS_THROUGH = Column(
    "Actuals through",
    kinds.YEAR_KIND,
    "The last closed fiscal year. What the WBS has up to it is spent, and has no range or reserve.",
    aliases=["Actuals thru", "Closed through", "Last closed year"],
)
STATUS_DATE = Column(
    "Status date",
    kinds.DATE_KIND,
    "The day up to which Spent and earned value are actual. The Brief gives it as its as-of date.",
    aliases=["As of", "As-of date", "Data date"],
)
NEED_DATE = Column(
    "Need date",
    kinds.DATE_KIND,
    "When the work is wanted. A schedule or earned value gives the chance of meeting it.",
)

SPENT = Column(
    "Spent",
    kinds.AMOUNT_OR_DASH,
    "What it has cost so far, after Rate and in the row's own prices. Most likely includes it.",
    width=10,
    pattern=SPENT_HEADER,
)
PRICE_YEAR = Column(
    "Price year",
    kinds.PRICE_YEAR_KIND,
    "2015 means constant 2015 prices, and TY2015 then-year money of FY2015. A blank is the "
    "base year. It needs Base year in Settings.",
    width=9,
    aliases=["Dollar year"],
    needs=BASE_YEAR,
)
APPROPRIATION = Column(
    "Appropriation",
    TEXT,
    "The kind of money that pays for it, as Indices names it. A blank takes its parent's.",
    default="",
    width=15,
    aliases=["Appn", "Appn.", "Approp", "Approp.", "Color of money", "Colour of money"],
    needs=BASE_YEAR,
)
START_YEAR = Column(
    "Start year",
    kinds.START_KIND,
    "The first fiscal year of its spending, or 2027.5 for half way through one. With a blank, it "
    "is spread as its lots, its base row or its parent are.",
    width=8,
    aliases=["Start FY"],
    needs=BASE_YEAR,
)
END_YEAR = Column(
    "End year",
    kinds.YEAR_KIND,
    "The last fiscal year of its spending, in place of Years.",
    width=8,
    aliases=["End FY", "Finish FY", "Finish year", "Final year", "Last FY"],
    needs=BASE_YEAR,
)
YEARS = Column(
    "Years",
    kinds.duration(MAX_YEARS),
    "How many fiscal years it is spread over. A blank is 1.",
    width=7,
    needs=BASE_YEAR,
)
PROFILE = Column(
    "Profile",
    kinds.PROFILE_KIND,
    "How it is spread over those years. A blank is uniform. Front-loaded spends 60% by half time, "
    "bell 50% and back-loaded 40%.",
    width=14,
    needs=BASE_YEAR,
)
PHASING_COLUMNS = (APPROPRIATION, START_YEAR, YEARS, END_YEAR, PROFILE, PRICE_YEAR)
"""What WBS and Risks gain."""
PHASING_CAUSES = dict.fromkeys(PHASING_COLUMNS[:-1], PHASING)

YEAR = Column(
    "Year",
    kinds.INDEX_YEAR_KIND,
    "The fiscal year. A transition quarter (197T or TQ) is left out.",
    True,
    width=9,
    aliases=["FY", "Fiscal year"],
)
RAW = Column(
    "Raw",
    POSITIVE,
    "The index of constant prices, on any base year.",
    True,
    aliases=["Raw index", "Raw inflation index", "Raw indices"],
)
WEIGHTED = Column(
    "Weighted",
    POSITIVE,
    "The index of then-year budget money, on the same base year. With none, Raw serves for both.",
    aliases=["Weighted index", "Weighted inflation index", "Weighted indices", "Wtd"],
)
SERIES = Column(
    APPROPRIATION.header,
    TEXT,
    "The appropriation that this index is for. A blank serves all that have none of their own.",
    default="",
    width=22,
    aliases=APPROPRIATION.aliases,
)
INDICES: TableSpec = TableSpec(
    "Indices",
    "Optional. Paste your inflation indices, and fill in the setting Index source.",
    [YEAR, RAW, WEIGHTED, SERIES],
    limit=20_000,
    unpivot=lambda grid: as_long_table(INDICES, grid),
)


CLOSED_YEARS = TableSpec(
    "Closed years",
    "The last year that the WBS's own headers mark as actual, and what stands beside its total as "
    "spent. They are found, and never typed.",
    [Column("Table", TEXT, "Whose headers those are.", True), ACTUALS_THROUGH, SPENT],
)

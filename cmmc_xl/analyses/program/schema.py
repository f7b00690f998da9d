"""The input tables and settings of a roll-up."""

import re
from dataclasses import replace

from cmmc_xl.analyses.core.experts.schema import ASK, ROW_EXPERT
from cmmc_xl.analyses.core.money.kinds import AMOUNT_OR_DASH, YEAR_KIND
from cmmc_xl.analyses.core.money.periods import is_later, is_prior, is_spent
from cmmc_xl.analyses.core.money.schema import PHASING_COLUMNS, SERIES, SPENT, YEAR
from cmmc_xl.analyses.core.ranges.schema import (
    CHANCE,
    FROM,
    LIKELY,
    MOVES_WITH,
    RANGE,
    RATE,
    correlation_kind,
)
from cmmc_xl.analyses.program.budget_layouts import as_long_budget
from cmmc_xl.analyses.program.matrix import as_pairs
from cmmc_xl.analyses.program.tasks.schema import DELAY_COLUMNS, TIME_COLUMNS
from cmmc_xl.cells.values import Cell, Date
from cmmc_xl.inputs.declare import (
    INCLUDE,
    NOT_NEGATIVE,
    NUMBER,
    PROBABILITY,
    PROSE,
    RAW,
    TEXT,
    YES_NO,
    Column,
    TableSpec,
    choice,
    listed,
)
from cmmc_xl.inputs.typed import BadValue, key, quote, shown

MAX_ROWS = 3_000
MAX_LINKED = 300
"""Rows that have a From or are in Correlations, which take a full matrix."""
MAX_DRAWS = 50_000_000
"""Rows, risks and implied parents, times trials."""
MAX_DEPTH = 12
TOP_LEVEL = {"total", "top", "root", "none", "n/a", "na", "null", "-", "0"}
"""The keys of the words that, as a Parent, mean the top level."""


def code_key(code: str) -> str:
    return key(code).removesuffix(".")


def _code(cell: Cell, unit: str) -> str:
    if isinstance(cell, Date):
        raise BadValue(
            f"The cell holds a date ({shown(cell)}): Excel turns some codes into dates.",
            "Format the cell as Text and type the code again.",
        )
    code = shown(cell)
    parts = code_key(code).split(".")
    malformed = not all(parts) or len(parts) > MAX_DEPTH or re.fullmatch(r"\d+(,\d+)+", code)
    if malformed and " " not in code:  # A name may have any punctuation.
        remedy = f"Put a dot between levels, as in 1.2.3, for up to {MAX_DEPTH} levels."
        raise BadValue(f"{quote(cell)} is not a WBS code.", remedy)
    return code


TOTAL_CELL = Column(
    "Total cell",
    replace(RAW, described="a link to a cell, or a defined name"),
    "The workbook's own total: type = and click it. With no WBS, its formulas give the line items.",
)
CONTINGENCY = Column(
    "Own contingency",
    choice("reserve", "cost"),
    "A contingency in the workbook's own total is its reserve, and is left out of the costs.",
    default="reserve",
)

OWN_RISKS = Column(
    "Use own risks",
    YES_NO,
    "With yes, and no Risks table of ours, the risk register that the workbook has is read.",
    default=False,
)
OWN_INDICES = Column(
    "Use own indices",
    YES_NO,
    "With yes, and no Indices table of ours, the inflation indices that the workbook has are read.",
    default=False,
)

_CODE_KIND = replace(TEXT, described="a code such as 1.2.3", parse=_code)
_CODE_HEADERS = ["WBS code", "WBS number", "WBS no.", "WBS #", "WBS ID", "WBS ref", "WBS element"]
_NAME_HEADERS = ["Element", "Cost element", "WBS name", "Description", "Title", "Item"]

CODE = Column(
    "WBS",
    _CODE_KIND,
    "A code such as 1.2.3, or your own, such as 411. A parent needs no row of its own.",
    True,
    width=8,
    aliases=[*_CODE_HEADERS, "Code of account", "Cost code", "Code", "Name", *_NAME_HEADERS],
)
NAME = Column("Name", PROSE, "What it is.", default="", width=32, aliases=_NAME_HEADERS)
PARENT = Column(
    "Parent",
    _CODE_KIND,
    "The code of the row that it is part of, where its own code does not show that.",
    default="",
    width=8,
    aliases=["Parent code", "Parent WBS", "Parent ID", "Parent account"],
)
LEVEL = Column(
    "Level",
    replace(TEXT, described="a whole number"),
    "Its depth in the breakdown, where neither its code nor Parent shows that.",
    width=6,
    aliases=["WBS level", "Outline level", "Indenture level"],
)
PERCENT_OF = Column(
    "Percent of",
    _CODE_KIND,
    "The code of the row that this one is a percentage of.",
    width=9,
    aliases=["% of"],
)
POINT = Column(
    "Point estimate",
    NUMBER,
    "Your own figure, to compare with. A blank means the most likely value, a model's median, "
    "or nothing for a risk.",
    width=10,
)
NOTE = Column(
    "Note", PROSE, "Where the figures come from.", default="", width=44, aliases=["Notes"]
)
WBS = TableSpec(
    "WBS",
    "Give each element a From and Rate, or Min, Most likely and Max, or Most likely alone.",
    [
        CODE,
        NAME,
        PARENT,
        LEVEL,
        FROM,
        RATE,
        *RANGE.all,
        CHANCE,
        PERCENT_OF,
        MOVES_WITH,
        POINT,
        SPENT,
        *PHASING_COLUMNS,
        *TIME_COLUMNS,
        ASK,
        ROW_EXPERT,
        INCLUDE,
        NOTE,
    ],
    limit=MAX_ROWS,
    own_sums=True,
)

_LISTED = replace(listed(WBS.name, CODE.header), parse=_code)

RISK = Column(
    "Risk",
    PROSE,
    "What might happen.",
    True,
    width=36,
    aliases=[
        "Risk name",
        "Risk title",
        "Risk description",
        "Risk event",
        "Title",
        "Name",
        "Description",
        "Risk ID",
    ],
)
RISK_CHANCE = replace(CHANCE, help="The chance that it occurs.", required=True, default=None)
FALLS_ON = Column(
    "WBS",
    _LISTED,
    "The code of the element that it falls on. With a blank, it falls on the total.",
    width=8,
    aliases=[*_CODE_HEADERS, "Element", "Cost element"],
)
IMPACT_HEADERS = ["Cost impact", "Impact", "Cost if it occurs", "Consequence", "Cost"]
IMPACT = replace(
    LIKELY,
    help="What it most likely costs if it occurs. A saving is negative.",
    aliases=[*LIKELY.aliases, *IMPACT_HEADERS],
)
RISK_RANGE = replace(RANGE, likely=IMPACT)
MITIGATION_COST = Column(
    "Mitigation cost",
    NOT_NEGATIVE,
    "What it would cost to lessen this risk. It is no part of the estimate.",
    width=11,
    aliases=["Cost of mitigation", "Cost to mitigate", "Response cost", "Treatment cost"],
    may_be_own=True,
)
RESIDUAL_CHANCE = Column(
    "Residual probability",
    PROBABILITY,
    "Its chance once that is paid for. A blank leaves the chance as it is.",
    width=11,
    pattern=r"(residual|postmitigation|mitigated)(probability|prob\.?|likelihood|chance)",
    may_be_own=True,
)
RESIDUAL_IMPACT = Column(
    "Residual impact",
    NUMBER,
    "Its Most likely once that is paid for. Its range shrinks in proportion.",
    width=10,
    pattern=r"(residual|postmitigation|mitigated)(cost)?(impact|consequence|cost)",
    may_be_own=True,
)
MITIGATION_COLUMNS = (MITIGATION_COST, RESIDUAL_CHANCE, RESIDUAL_IMPACT)
RISKS = TableSpec(
    "Risks",
    "Optional. List what may or may not happen, with its chance and its cost if it does.",
    [
        RISK,
        RISK_CHANCE,
        FALLS_ON,
        FROM,
        RATE,
        *RISK_RANGE.all,
        PERCENT_OF,
        MOVES_WITH,
        *PHASING_COLUMNS,
        *DELAY_COLUMNS,
        *MITIGATION_COLUMNS,
        ASK,
        ROW_EXPERT,
        INCLUDE,
        NOTE,
    ],
    limit=MAX_ROWS,
)

_ONE_OF_A_PAIR = r"(wbs|code|element|item|row|risk|input|variable)"
FIRST = Column(
    "A",
    _LISTED,
    "A WBS code, or the name of a risk, an uncertain cell or a task.",
    True,
    pattern=f"{_ONE_OF_A_PAIR}[a1]",
)
SECOND = Column("B", _LISTED, "Another.", True, pattern=f"{_ONE_OF_A_PAIR}[b2]")
CORRELATION = Column(
    "Correlation",
    correlation_kind(-1),
    "Their rank correlation, from -1 to 1.",
    True,
    width=13,
    aliases=["Rho", "Coefficient", "Correlation coefficient", "Rank correlation"],
)
REASON = replace(NOTE, help="Why they move together.", width=70)
CORRELATIONS = TableSpec(
    "Correlations",
    "Optional. Set the pairs that should not have the default correlation, or paste a matrix.",
    [FIRST, SECOND, CORRELATION, REASON],
    limit=45_000,
    unpivot=as_pairs,
)


def amount_column(table: TableSpec) -> Column:
    """The column that holds a row's own amount."""
    return IMPACT if table is RISKS else LIKELY


PRIOR_YEARS, TO_COMPLETE = "prior years", "to complete"


def _budget_year(cell: Cell, unit: str) -> int | str:
    if is_prior(shown(cell)) or is_spent(shown(cell)):
        return PRIOR_YEARS
    return TO_COMPLETE if is_later(shown(cell)) else int(YEAR_KIND.parse(cell, unit))


BUDGET_YEAR = replace(
    YEAR,
    kind=replace(YEAR_KIND, parse=_budget_year),
    help='The fiscal year, "Prior years" or "To complete".',
)
BUDGETED = Column(
    "Amount",
    AMOUNT_OR_DASH,
    "What that year's budget provides, in then-year money unless the header says otherwise.",
    True,
    aliases=["Funded", "Funding", "Funds", "Budget", "TOA", "Budget authority", "Appropriated"],
)
BUDGET_SERIES = replace(SERIES, help="The kind of money, as the WBS names it. A blank is all.")
BUDGET_LINE = Column(
    "Line",
    TEXT,
    "Its line within the appropriation. The lines of one appropriation are added up.",
    default="",
    aliases=["Line item", "Budget line", "BLI", "PE", "Program element", "Project"],
)
FUNDING_LINE: TableSpec = TableSpec(
    "Funding line",
    "Optional. Paste the budget that the program has, with the years down or across.",
    [BUDGET_YEAR, BUDGETED, BUDGET_SERIES, BUDGET_LINE],
    unpivot=lambda grid: as_long_budget(FUNDING_LINE, grid),
)

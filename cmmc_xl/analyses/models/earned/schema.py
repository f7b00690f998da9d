"""The table of earned value, and its setting."""

from cmmc_xl.analyses.core.money.kinds import AMOUNT_OR_DASH, DATE_KIND
from cmmc_xl.cells.values import Date
from cmmc_xl.inputs.declare import (
    INCLUDE,
    POSITIVE,
    PROSE,
    TEXT,
    Column,
    TableSpec,
    Unpivoted,
    choice,
)
from cmmc_xl.inputs.grid import Grid
from cmmc_xl.inputs.headers import find_header

MAX_ELEMENTS = 200
CUMULATIVE, BY_PERIOD = "cumulative", "by period"

_RUNNING = r"(cumulative|cum\.?|todate|itd|ctd)"
_PERIODIC = r"((current|this)?(period|month)|monthly|weekly|current|cur\.?|incremental)"


def _pair(header: str, names: str, help: str) -> tuple[Column, Column]:
    """A measure's column, and the one for its figures by period."""
    running = rf"{_RUNNING}?[,:]?({names})[,:]?{_RUNNING}?"
    periodic = rf"{_PERIODIC}[,:]?({names})|({names})[,:]?{_PERIODIC}"
    instead = f"In place of {header}: the figure for that period alone."
    return (
        Column(header, AMOUNT_OR_DASH, help, pattern=running),
        Column(f"Period {header}", AMOUNT_OR_DASH, instead, pattern=periodic),
    )


DATE = Column(
    "Date",
    DATE_KIND,
    "The last day of the period. Dates to come have PV alone.",
    True,
    width=13,
    aliases=["Status date", "Period end", "Period ending", "Month", "Report date", "As of"],
)
PLANNED = _pair("PV", "pv|bcws|plannedvalue", "Planned value (BCWS), to date. It gives the finish.")
EARNED = _pair("EV", "ev|bcwp|earnedvalue", "Earned value (BCWP), to date.")
ACTUAL = _pair("AC", "ac|acwp|actualcosts?", "Actual cost (ACWP), to date.")
BUDGET = Column(
    "BAC",
    POSITIVE,
    "The budget at completion, without management reserve. A blank is the one before.",
    aliases=["Budget at completion"],
)
OWN_FIGURE = Column(
    "EAC",
    AMOUNT_OR_DASH,
    "The contractor's own estimate at completion. The latest is given its chance.",
    aliases=["LRE", "Contractor EAC", "Contractor's EAC", "Latest revised estimate"],
)
ELEMENT = Column(
    "WBS",
    TEXT,
    "For a history by element, its code or name. A WBS row can name that in From.",
    default="",
    aliases=["Element", "WBS element", "Control account"],
)
NOTE = Column("Note", PROSE, "Anything that a reviewer should know.", default="", width=36)
AMOUNTS = (*PLANNED, *EARNED, *ACTUAL, BUDGET, OWN_FIGURE)
HISTORY: TableSpec = TableSpec(
    "Earned value",
    "Optional. Paste the history of PV, EV and AC, with the plan's dates to come.",
    [DATE, *AMOUNTS, ELEMENT, INCLUDE, NOTE],
    limit=20_000,
    unpivot=lambda grid: _with_dates_down(HISTORY, grid),
)

FIGURES = Column(
    "Earned value figures",
    choice(
        CUMULATIVE, BY_PERIOD, also=dict.fromkeys(("period", "monthly", "per period"), BY_PERIOD)
    ),
    "Whether PV, EV and AC are cumulative, or each for its own period.",
    default=CUMULATIVE,
)


def _with_dates_down(spec: TableSpec, grid: Grid) -> Unpivoted | None:
    """A history that has its dates across, and a row for each measure, turned on its side."""
    dated = (n for n, row in enumerate(grid.rows) if sum(isinstance(c, Date) for c in row) > 2)
    if (top := next(dated, None)) is None or any(map(find_header(spec, grid).of, EARNED)):
        return None
    first = next(n for n, cell in enumerate(grid.rows[top]) if isinstance(cell, Date))
    lines = range(top, len(grid.rows))
    columns = range(max(first - 1, 0), len(grid.rows[top]))
    table = [[(grid.rows[line][column], line, column) for line in lines] for column in columns]
    table[0][0] = DATE.header, top, columns[0]
    return table if first else None

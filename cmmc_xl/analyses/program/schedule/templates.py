"""The schedule's template, and an invented example."""

from collections.abc import Sequence

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.family import Starter
from cmmc_xl.analyses.core.money.funded import FUNDED
from cmmc_xl.analyses.core.money.schema import BASE_YEAR, INFLATION, NEED_DATE, STATUS_DATE
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION, LIKELY, MAX, MIN
from cmmc_xl.analyses.core.settings import BOUNDS, MARKING, TITLE, UNIT
from cmmc_xl.analyses.program.outside.schema import REFERENCE_CLASS
from cmmc_xl.analyses.program.schema import (
    CODE,
    FALLS_ON,
    IMPACT,
    NAME,
    RISK,
    RISK_CHANCE,
    RISKS,
    WBS,
)
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.cells.values import Value
from cmmc_xl.inputs.declare import Column

_STEPS = [
    "In Settings, give the Start date, and the Need date if there is one.",
    "On Schedule, list the tasks with their durations and predecessors, or paste them from "
    "Microsoft Project. Or click Import schedule, or run cmmc import-schedule, to read a file.",
    "Give the uncertain tasks a Min and a Max, or a Below and an Above.",
    "For cost that follows time, give rows of a WBS a From task, a To task and their "
    "Time-dependent share. A risk can have a Task and a Delay.",
]
TYPED = [t.TASK, t.NAME, t.DURATION, *t.RANGE.figures[:1], *t.RANGE.figures[2:], t.PREDECESSORS]
_SETTINGS: dict[Column, Value] = {
    **dict.fromkeys((t.START_DATE, STATUS_DATE, NEED_DATE, BOUNDS, REFERENCE_CLASS)),
    DEFAULT_CORRELATION: DEFAULT_CORRELATION.default,
}
_TASKS: list[list[Value]] = [
    ["1", "System design", 80, 70, 110, None],
    ["2", "Design review", 0, None, None, "1"],
    ["3", "Build the bus", 180, 165, 230, "2"],
    ["4", "Build the camera", 170, 150, 260, "2"],
    ["5", "Write flight software", 200, 170, 290, "1SS+50d"],
    ["6", "Build the ground system", 160, 140, 200, "2FS+20d"],
    ["7", "Hardware delivered", 0, None, None, "3, 4"],
    ["8", "Integrate", 60, 50, 90, "7, 5FF+20d"],
    ["9", "Test in vacuum", 50, 45, 75, "8"],
    ["10", "Ready to ship", 0, None, None, "9"],
    ["11", "Rehearse operations", 30, 25, 40, "10, 6"],
    ["12", "Ready for launch", 0, None, None, "11"],
]
_ROWS: list[list[Value]] = [
    ["1", "Program office", 8, 9, 10.5, "1", "12", 1.0],
    ["2", "System design", 5, 6, 8, "1", "1", 0.7],
    ["3", "Bus", 17, 19, 23, "3", "3", 0.3],
    ["4", "Camera", 20, 23.5, 32, "4", "4", 0.4],
    ["5", "Flight software", 8, 10, 14, "5", "5", 0.8],
    ["6", "Ground system", 6, 7, 9, "6", "6", 0.3],
    ["7", "Integration and test", 7, 8, 10, "8", "11", 0.9],
]
_RISKS: list[list[Value]] = [
    ["The detector is late", 0.3, "4", None, None, None, "4", 20, 40, 80],
    ["A vacuum test must be repeated", 0.2, "7", 0.6, 1, 2, "9", 15, 25, 45],
]


def _table(columns: Sequence[Column], rows: Sequence[Sequence[Value]]) -> dict[Column, list[Value]]:
    return {column: [row[n] for row in rows] for n, column in enumerate(columns)}


def template() -> Starter:
    columns = [*TYPED, t.COMPLETE, ASK, t.NOTE]
    return Starter(_STEPS, {t.SCHEDULE: _table(columns, [])}, _SETTINGS)


def example() -> Starter:
    ends = MIN, LIKELY, MAX
    tasks = [t.TASK, t.NAME, t.DURATION, t.RANGE.low, t.RANGE.high, t.PREDECESSORS]
    holidays: list[list[Value]] = [
        [None, f"{year}-12-24", f"{year}-12-31", None, "The winter break."]
        for year in range(2027, 2030)
    ]
    tables = {
        t.SCHEDULE: _table(tasks, _TASKS),
        t.CALENDARS: _table(t.CALENDARS.columns, holidays),
        WBS: _table([CODE, NAME, *ends, *t.TIME_COLUMNS], _ROWS),
        RISKS: _table([RISK, RISK_CHANCE, FALLS_ON, MIN, IMPACT, MAX, *t.DELAY_COLUMNS], _RISKS),
    }
    settings: dict[Column, Value] = {
        TITLE: "Small satellite (invented example)",
        MARKING: "EXAMPLE: INVENTED DATA",
        UNIT: "$M",
        t.START_DATE: "2027-03-01",
        NEED_DATE: "2029-06-29",
        FUNDED: "$125M then-year",
        BASE_YEAR: 2027,
        INFLATION: "2.2%",
    }
    return Starter(_STEPS, tables, _SETTINGS | settings)

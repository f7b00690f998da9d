"""The input tables, columns and settings of a schedule."""

from dataclasses import replace
from itertools import chain

from cmmc_xl.analyses.core.experts.schema import ASK
from cmmc_xl.analyses.core.ranges.schema import (
    DISTRIBUTION,
    MOVES_WITH,
    ROW_BOUNDS,
    RangeColumns,
    range_columns,
)
from cmmc_xl.analyses.program.tasks.kinds import DAYS, HOURS, MOMENT, duration_kind
from cmmc_xl.engine.schedule.calendars import FIVE_DAYS
from cmmc_xl.engine.schedule.tasks import Constraint
from cmmc_xl.inputs.declare import (
    FRACTION,
    INCLUDE,
    PROBABILITY,
    PROSE,
    RAW,
    TEXT,
    Column,
    TableSpec,
    choice,
    whole,
)
from cmmc_xl.inputs.headers import find_header
from cmmc_xl.inputs.reader import Inputs

MAX_TASKS = 10_000
MAX_LINKS = 50_000
MAX_TASK_DRAWS = 200_000_000
"""Tasks times trials."""
MAX_KEPT = 50_000_000
"""Milestones, and tasks that the WBS names, times trials."""
MAX_CALENDARS = 200
CAUSE = "Schedule"

TASK = Column(
    "Task",
    TEXT,
    "Its ID, by which other rows name it.",
    True,
    width=9,
    aliases=["ID", "Task ID", "Activity ID", "Unique ID", "Activity", "Task name", "Name"],
)
NAME = Column(
    "Name",
    PROSE,
    "What it is.",
    default="",
    width=36,
    aliases=["Task name", "Activity name", "Description"],
)
_LENGTH = duration_kind(FIVE_DAYS)
DURATION = Column(
    "Duration",
    _LENGTH,
    'In working days, or with a unit, as in "3 weeks". A milestone has 0.',
    True,
    width=9,
    aliases=["Original duration", "Planned duration", "Most likely"],
)
RANGE = replace(range_columns(kind=_LENGTH, hint="It is a duration."), likely=DURATION)
PREDECESSORS = Column(
    "Predecessors",
    replace(RAW, described='a list such as "3, 12SS+5d"', style=TEXT.style),
    'The tasks that it waits for, such as "3, 12SS+5d". A link is FS unless it says SS, FF or SF.',
    width=18,
    aliases=["Predecessor", "Depends on", "Preds"],
)
PARENT = Column("Parent", TEXT, "The summary task that it is under.", default="", width=9)
LEVEL = Column(
    "Outline level",
    whole(0, 100),
    "In place of Parent. A row is a summary of the deeper rows that follow it.",
    width=8,
    aliases=["Level"],
)
AUTOMATIC, MANUAL, START_MILESTONE = "automatic", "manual", "start milestone"
EFFORT, INACTIVE = "level of effort", "inactive"
MODE = Column(
    "Task mode",
    choice(
        AUTOMATIC,
        MANUAL,
        START_MILESTONE,
        EFFORT,
        INACTIVE,
        also={"auto scheduled": AUTOMATIC, "auto": AUTOMATIC, "manually scheduled": MANUAL},
    ),
    "A manual task keeps its Start. A level of effort, or an inactive task, holds nothing up.",
    default=AUTOMATIC,
    width=14,
)
CALENDAR = Column(
    "Calendar",
    TEXT,
    'A name from Calendars, or "7 days" or "24 hours". A blank is the project\'s own.',
    default="",
    width=16,
    aliases=["Task calendar"],
)
SOONEST = "As soon as possible"
_CONSTRAINT = choice(
    SOONEST,
    *(each.value for each in Constraint),
    also={
        "ASAP": SOONEST,
        **dict(
            zip(
                ("SNET", "FNET", "SNLT", "FNLT", "MSO", "MFO", "ALAP"),
                (c.value for c in Constraint),
                strict=False,
            )
        ),
    },
)
CONSTRAINT = Column(
    "Constraint",
    _CONSTRAINT,
    "A limit on its dates.",
    width=21,
    aliases=["Constraint type", "Primary constraint"],
)
CONSTRAINT_DATE = Column("Constraint date", MOMENT, "The date of that limit.", width=16)
SECOND_CONSTRAINT = Column("Second constraint", _CONSTRAINT, "Another.", width=21)
SECOND_DATE = Column("Second constraint date", MOMENT, "The date of that one.", width=16)
CONSTRAINTS = {CONSTRAINT: CONSTRAINT_DATE, SECOND_CONSTRAINT: SECOND_DATE}
ACTUAL_START = Column("Actual start", MOMENT, "When it started.", width=16)
ACTUAL_FINISH = Column("Actual finish", MOMENT, "When it finished.", width=16)
COMPLETE = Column(
    "% complete",
    FRACTION,
    "The share of its duration that is done.",
    width=9,
    aliases=["Percent complete", "Complete", "% done", "Progress", "Duration % complete"],
)
REMAINING = Column(
    "Remaining",
    _LENGTH,
    "In place of % complete, the duration that is left.",
    width=10,
    aliases=["Remaining duration"],
)
RESUME = Column("Resume", MOMENT, "What is left of it starts no earlier than this.", width=16)
PROGRESS = (ACTUAL_START, ACTUAL_FINISH, COMPLETE, REMAINING, RESUME)
START = Column(
    "Start",
    MOMENT,
    "Your scheduling program's date, to check ours against.",
    width=16,
    aliases=["Start date"],
)
FINISH = Column(
    "Finish",
    MOMENT,
    "The same for its finish.",
    width=16,
    aliases=["Finish date", "End", "End date"],
)
NOTE = Column(
    "Note", PROSE, "Where the figures come from.", default="", width=40, aliases=["Notes"]
)
SCHEDULE = TableSpec(
    "Schedule",
    "Optional. List the tasks, with their durations and predecessors, or import them. One row will "
    "do for a whole program.",
    [
        TASK,
        NAME,
        DURATION,
        *(column for column in RANGE.all if column is not DURATION),
        MOVES_WITH,
        PREDECESSORS,
        PARENT,
        LEVEL,
        MODE,
        CALENDAR,
        *chain.from_iterable(CONSTRAINTS.items()),
        *PROGRESS,
        START,
        FINISH,
        ASK,
        INCLUDE,
        NOTE,
    ],
    limit=MAX_TASKS,
    is_usual_name=True,
)

PROJECT_CALENDAR = "Project"
CALENDAR_NAME = Column(
    "Calendar",
    TEXT,
    f"Its name. A blank, or {PROJECT_CALENDAR}, is the project's own.",
    default="",
    width=26,
)
WHICH_DAYS = Column(
    "Days",
    DAYS,
    'Weekdays such as "Mon-Sat", or one date.',
    True,
    width=16,
    aliases=["Day", "Date"],
)
THROUGH = Column("Through", MOMENT, "For a run of dates, the last.", aliases=["To", "Until"])
WORKED = Column(
    "Hours",
    HOURS,
    'A number, or times such as "08:00-16:00". A blank is 8 for weekdays, and a holiday for dates.',
    width=26,
)
CALENDARS = TableSpec(
    "Calendars",
    "Optional. List the schedule's holidays, and any week that is not Monday to Friday.",
    [CALENDAR_NAME, WHICH_DAYS, THROUGH, WORKED, NOTE],
    limit=20_000,
    is_usual_name=True,
)

START_DATE = Column("Start date", MOMENT, "When the schedule starts.", aliases=["Project start"])
SUCCESSOR, PREDECESSOR, PROJECT, ELAPSED = "successor", "predecessor", "project", "24 hours"
LAG_CALENDAR = Column(
    "Lag calendar",
    choice(SUCCESSOR, PREDECESSOR, PROJECT, ELAPSED),
    "Whose calendar a lag is counted in. Project uses the successor's, and Primavera mostly the "
    "predecessor's.",
    default=SUCCESSOR,
)
RETAINED, OVERRIDE = "retained logic", "progress override"
OUT_OF_SEQUENCE = Column(
    "Out of sequence",
    choice(RETAINED, OVERRIDE),
    "With retained logic, the rest of a task that started early still waits for its predecessors.",
    default=RETAINED,
)
_MONTHS = ["January", "February", "March", "April", "May", "June", "July", "August"]
_MONTHS += ["September", "October", "November", "December"]
YEAR_STARTS = Column(
    "Fiscal year starts",
    choice(*_MONTHS, also={month[:3]: month for month in _MONTHS}),
    "The month that sets the schedule's dates against fiscal years. A year is named for its end.",
    default="October",
)
SETTINGS = [START_DATE, LAG_CALENDAR, OUT_OF_SEQUENCE, YEAR_STARTS]

FROM_TASK = Column(
    "From task",
    TEXT,
    "Its work runs from the start of this task. A blank takes its parent's.",
    default="",
    width=9,
    may_be_own=True,
)
TO_TASK = Column(
    "To task",
    TEXT,
    "To the finish of this one. If only one of the two is given, it is both.",
    default="",
    width=9,
    may_be_own=True,
)
TIME_DEPENDENT = Column(
    "Time-dependent",
    replace(PROBABILITY, measure="share"),
    "The share of its cost that grows with the time between those tasks, or else with that of the "
    "whole schedule.",
    width=11,
    may_be_own=True,
)
TIME_COLUMNS = (FROM_TASK, TO_TASK, TIME_DEPENDENT)
"""What the WBS gains."""
DELAYED = Column(
    "Task",
    TEXT,
    "The task or tasks of Schedule that it delays.",
    default="",
    width=9,
    may_be_own=True,
)
_DELAY = range_columns("Delay", _LENGTH, "It is in working days, or has a unit.")
DELAY = RangeColumns(*(replace(column, may_be_own=True) for column in _DELAY.all))
DELAY = replace(
    DELAY,
    likely=replace(DELAY.likely, help="The working days that it most likely adds to that task."),
    distribution=DISTRIBUTION,
    bounds=ROW_BOUNDS,
)
DELAY_COLUMNS = (DELAYED, DELAY.low, DELAY.likely, DELAY.high)
"""What Risks gains."""


def month_number(inputs: Inputs) -> int:
    """That of the first month of a fiscal year."""
    return _MONTHS.index(inputs.setting(YEAR_STARTS)) + 1


def has_schedule(inputs: Inputs) -> bool:
    """An office's own sheet of that name may be no network, and is then left alone."""
    if (grid := inputs.grids.get(SCHEDULE.name)) is None:
        return False
    is_plain = grid.host and not (grid.anchor or inputs.is_mapped(SCHEDULE))
    if (
        is_plain
        and inputs.setting(START_DATE) is None
        and not find_header(SCHEDULE, grid).of(PREDECESSORS)
    ):
        return False
    return inputs.has(SCHEDULE)

"""The schedule: finish dates, and the chance of meeting cost and date together."""

from cmmc_xl.analyses.core.family import Analysis, Family, Template
from cmmc_xl.analyses.core.model import Model, Tracked
from cmmc_xl.analyses.core.money.schema import ACTUALS, NEED_DATE
from cmmc_xl.analyses.program import tasks
from cmmc_xl.analyses.program.tasks import schema as t

_TEMPLATES = f"{__name__}.templates"
MODEL = Model(
    t.SCHEDULE,
    f"{__name__}.estimates",
    [t.SCHEDULE],
    noun="Schedule",
    is_schedule=True,
    condition=t.has_schedule,
)
FAMILY = Family(
    position=44,
    tables=[t.SCHEDULE, t.CALENDARS],
    settings=[*t.SETTINGS, NEED_DATE],
    setting_causes=dict.fromkeys(t.SETTINGS, t.CAUSE),
    topics={t.SCHEDULE: f"{tasks.__name__}.durations:task_topics"},
    analyses=[
        Analysis(
            "schedule",
            "Schedule",
            "When each milestone comes, which tasks drive that, and cost and date together.",
            f"{__name__}.pages",
            [t.SCHEDULE],
            "Finish",
            condition=t.has_schedule,
        )
    ],
    models=[MODEL],
    tracked=[
        Tracked(t.SCHEDULE, t.CAUSE, column_causes=dict.fromkeys(t.PROGRESS, ACTUALS), since=3),
        Tracked(t.CALENDARS, t.CAUSE, [t.CALENDAR_NAME, t.WHICH_DAYS], since=3),
    ],
    templates=[Template("schedule", "Finish dates, from a schedule", f"{_TEMPLATES}:template")],
    examples=[
        Template("schedule", "A small satellite's cost and date together", f"{_TEMPLATES}:example")
    ],
)

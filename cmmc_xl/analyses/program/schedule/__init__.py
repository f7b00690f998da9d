"""The schedule: finish dates, and the chance of meeting cost and date together."""

from cmmc_xl.analyses.core.family import Family
from cmmc_xl.analyses.program.tasks import schema as t

FAMILY = Family(position=44, tables=[t.SCHEDULE, t.CALENDARS], settings=t.SETTINGS)

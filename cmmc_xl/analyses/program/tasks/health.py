"""Whether our dates are the scheduling program's, and whether the schedule can slip at all."""

from typing import NamedTuple

from cmmc_xl.analyses.core.phrases import counted, listing
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.kinds import Moment
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.cells.problems import first_few
from cmmc_xl.engine.schedule.calendars import WorkCalendar
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import quote


class Agreement(NamedTuple):
    compared: int
    """The open tasks that have saved dates."""
    differing: list[str]

    def __str__(self) -> str:
        same = self.compared - len(self.differing)
        said = f"We reproduce the saved dates of {same:,} of {counted(self.compared, 'open task')}."
        if self.differing:
            said += f" Those that differ: {listing([*map(quote, self.differing)], 10)}."
        return said if self.compared else ""


def _same(calendar: WorkCalendar, saved: Moment | None, ours: int, is_finish: bool) -> bool:
    """To the working minute, or to the day if no time was saved."""
    if saved is None:
        return True
    first, last = (calendar.working_at(saved.at(end)) for end in (False, True))
    if saved.minute is None and first < last:
        time = calendar.working_at(ours)
        return first < time <= last if is_finish else first <= time < last
    return abs(calendar.working_at(ours) - first) <= 1


@once
def agreement(inputs: Inputs) -> Agreement:
    schedule = read_schedule(inputs)
    starts, finishes = schedule.rows.dates[t.START], schedule.rows.dates[t.FINISH]
    compared, differing = [row for row in schedule.ranges if starts[row] or finishes[row]], []
    for row in compared:
        task = schedule.project.tasks[row]
        start = _same(task.calendar, starts[row], schedule.plan.starts[row], False)
        finish = _same(task.calendar, finishes[row], schedule.plan.finishes[row], True)
        if not (start and finish if task.takes_time else start or finish):
            differing.append(schedule.rows.label(row))
    return Agreement(len(compared), differing)


def cannot_slip(inputs: Inputs) -> str:
    """A caution, or nothing."""
    schedule = read_schedule(inputs)
    rows, tasks = schedule.rows, schedule.project.tasks
    leading = {link.source for task in tasks for link in task.links}
    ends = [row for row in schedule.ranges if leading.isdisjoint(rows.lineage(row))]
    ends.sort(key=schedule.plan.finishes.__getitem__)
    manual = [row for row in schedule.ranges if rows.modes[row] == t.MANUAL]
    hard = (row for row in schedule.ranges if any(each.is_hard for each in tasks[row].constraints))
    kinds = {
        "open end": ends[:-1],
        "hard constraint": [row for row in hard if rows.modes[row] != t.MANUAL],
        "manual task": manual,
    }
    found = [
        f"{counted(len(own), noun)} ({first_few([rows.ids[row] for row in own], 3)})"
        for noun, own in kinds.items()
        if own
    ]
    if not found:
        return ""
    return (
        f"Of {counted(len(schedule.ranges), 'open task')}, the schedule has {listing(found)}. No "
        "slip passes through those, so its dates may be too sure."
    )

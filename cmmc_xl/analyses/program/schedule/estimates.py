"""The schedule's one estimate, its finish, and its part of the export and the basis."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import partial

from cmmc_xl.analyses.core.document import Document
from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.model import ModelCode
from cmmc_xl.analyses.core.phrases import counted, listing, percent
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION
from cmmc_xl.analyses.core.settings import BOUNDS
from cmmc_xl.analyses.program.rollup.time.delays import read_delays
from cmmc_xl.analyses.program.rollup.time.trials import read_uncertainty
from cmmc_xl.analyses.program.schedule import findings
from cmmc_xl.analyses.program.schedule.results import PROJECT_FINISH, milestones, project_finish
from cmmc_xl.analyses.program.schema import RISKS, WBS
from cmmc_xl.analyses.program.tasks import schema as t
from cmmc_xl.analyses.program.tasks.health import agreement
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs


def _estimates(inputs: Inputs, wanted: Collection[str]) -> Iterator[Estimate]:
    yield replace(
        project_finish(inputs),
        drivers=partial(findings.drivers, inputs),
        evidence=partial(findings.evidence, inputs),
        tie_out=lambda: str(agreement(inputs)),
        cautions=partial(findings.cautions, inputs),
    )


def named_trials(inputs: Inputs) -> list[tuple[str, Floats]]:
    """Each is a day, as the workbook counts them."""
    label = read_schedule(inputs).rows.label
    found = [(f"Milestone {label(row)}", each.trials) for row, each in milestones(inputs)]
    return [*found, (PROJECT_FINISH, project_finish(inputs).trials)]


def _write_basis(page: Document, inputs: Inputs) -> None:
    schedule = read_schedule(inputs)
    links = sum(len(task.links) for task in schedule.project.tasks)
    page.section("The schedule")
    page.add(
        "Network",
        f"{counted(len(schedule.active), 'task')} and {counted(links, 'link')}, by the critical "
        f"path method in each trial. Resources are not levelled. {agreement(inputs)}".strip(),
    )
    page.add("Systemic risk", findings.systemic_sentence(inputs))
    page.header("Task", "Working days to come", "Min", "Most likely", "Max", "")
    for row in page.listed([*read_uncertainty(inputs).ranges], t.SCHEDULE.name):
        typed = schedule.ranges[row].times(1 / schedule.project.tasks[row].calendar.pattern.day)
        page.add(
            schedule.rows.ids[row], schedule.rows.names[row], [typed.low, typed.mode, typed.high]
        )
    for delay in page.listed(read_delays(inputs), RISKS.name):
        tasks = listing([*map(schedule.rows.label, delay.minutes)])
        row, minutes = next(iter(delay.minutes.items()))
        days = minutes.times(1 / schedule.project.tasks[row].calendar.pattern.day)
        page.add(
            delay.name,
            f"A chance of {percent(delay.chance)} that it delays {tasks}.",
            [days.low, days.mode, days.high],
        )
    for code in page.listed([*growing_rows(inputs)], WBS.name):
        (first, last), share = growing_rows(inputs)[code]
        ends = [schedule.rows.label(row) for row in (first, last) if row is not None]
        time = " to ".join(dict.fromkeys(ends)) or "the whole schedule"
        page.add(
            read_wbs(inputs).label(code), f"{percent(share)} of it grows with the time of {time}."
        )


CODE = ModelCode(
    read=read_uncertainty,
    names=lambda inputs: [PROJECT_FINISH],
    estimates=_estimates,
    write_basis=_write_basis,
    assumptions=[DEFAULT_CORRELATION, BOUNDS, t.LAG_CALENDAR, t.OUT_OF_SEQUENCE],
    export=named_trials,
)

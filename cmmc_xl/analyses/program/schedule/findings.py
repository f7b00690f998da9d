"""What is said of the schedule."""

from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH, SYSTEMIC_RISK, Driver, Estimate
from cmmc_xl.analyses.core.phrases import chance, listing
from cmmc_xl.analyses.core.ranges.schema import MOVES_WITH
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.summary import Summary
from cmmc_xl.analyses.program.marks.schema import UNCERTAIN
from cmmc_xl.analyses.program.rollup.time.delays import added_by, read_delays
from cmmc_xl.analyses.program.rollup.time.trials import read_uncertainty, slips, systemic_factors
from cmmc_xl.analyses.program.schedule.results import cost_beside, joint_table, project_finish
from cmmc_xl.analyses.program.schema import MITIGATION_COST, RISKS, WBS
from cmmc_xl.analyses.program.tasks.health import agreement, cannot_slip
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.schedule.calendars import DAY
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.records import Records
from cmmc_xl.inputs.typed import key, shown


def summary(inputs: Inputs) -> Summary:
    return Summary(project_finish(inputs), inputs.setting(CONFIDENCE))


def joint_sentence(inputs: Inputs) -> str:
    """Nothing without a WBS."""
    if not inputs.has(WBS):
        return ""
    cost, dates = (
        Summary(cost_beside(inputs), inputs.setting(CONFIDENCE)),
        project_finish(inputs).measure,
    )
    target = next(
        row for row in joint_table(inputs).records() if row["Target"] != "The point estimates"
    )
    amount, day, both = (target[header] for header in ("Funded amount", "Need date", "Chance"))
    if not (isinstance(amount, float) and isinstance(day, float) and isinstance(both, float)):
        return ""
    money = cost.limit_in_words if amount == cost.estimate.limit else cost.words(amount)
    return (
        f"The chance of both {money} or less and a finish by {dates.words(day)} is {chance(both)}."
    )


def for_the_brief(inputs: Inputs) -> str:
    return f"{summary(inputs).finding} {joint_sentence(inputs)}".strip()


def systemic_sentence(inputs: Inputs) -> str:
    if (factors := systemic_factors(inputs)) is None:
        return "The dates have no systemic risk, without which their ranges are mostly too narrow."
    low, high = Estimate("", factors).percentiles(LOW_AND_HIGH).tolist()
    return (
        f"For systemic risk, the durations to come are multiplied by {low:.2f} to {high:.2f} in "
        "80% of trials, from how 157 public projects slipped."
    )


def evidence(inputs: Inputs) -> list[str]:
    held = " From the plan alone, such 80% ranges held the finishes of 44 of 51 real projects."
    return [systemic_sentence(inputs) + ("" if systemic_factors(inputs) is None else held)]


def cautions(inputs: Inputs) -> list[str]:
    schedule, found = read_schedule(inputs), [cannot_slip(inputs)]
    has_progress = any(task.actual_start for task in schedule.project.tasks)
    if has_progress and schedule.ranges and not schedule.project.status:
        found.append("The schedule has progress but no Status date, so overdue work is not moved.")
    found.append(_labels_on_costs(inputs))
    risks = None if inputs.has(WBS) else inputs.find(RISKS)
    if risks and any(risks.peek(MITIGATION_COST)):
        found.append("Mitigations are ranked only with a WBS. To try one here, make it an option.")
    if (saved := agreement(inputs)).differing:
        found.append(f"{saved} Start and Finish are only checked: links and constraints set dates.")
    return [*filter(None, found)]


def _labels_on_costs(inputs: Inputs) -> str:
    def labels(records: Records) -> dict[str, str]:
        return {key(shown(cell)): shown(cell) for cell in records.peek(MOVES_WITH) if cell}

    own = labels(read_schedule(inputs).rows.records)
    costs = filter(None, map(inputs.find, (WBS, RISKS, UNCERTAIN)))
    shared = {own[label] for records in costs for label in labels(records) if label in own}
    if not shared:
        return ""
    return (
        f"Moves with joins tasks to tasks and costs to costs, so {listing(sorted(shared), 3)} does "
        "not join the two. For a cost that follows a task, give it a Time-dependent share."
    )


def drivers(inputs: Inputs) -> list[Driver]:
    """In days. Each is its own P10 and P90, times how often its task is critical."""
    schedule, critical = read_schedule(inputs), slips(inputs).dates.criticality

    def driver(name: str, row: int, minutes: Floats, planned: float) -> Driver:
        pattern = schedule.project.tasks[row].calendar.pattern
        days = critical[row] * 7 / (pattern.day * pattern.days_a_week)
        return Estimate(name, minutes, planned).as_driver(days)._replace(effect=None)

    found = [
        driver(schedule.rows.label(row), row, own.minutes, schedule.project.tasks[row].duration)
        for row, own in read_uncertainty(inputs).ranges.items()
        if critical[row]
    ]
    for delay in read_delays(inputs):
        row = max(delay.minutes, key=critical.__getitem__)
        found.append(driver(delay.name, row, added_by(inputs, delay, row), 0))
    if (factors := systemic_factors(inputs)) is not None:
        left = (schedule.plan.end - schedule.now) / DAY
        found.append(Estimate(SYSTEMIC_RISK, factors, 1.0).as_driver(left)._replace(effect=None))
    return found

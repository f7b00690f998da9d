"""The pages of the schedule: its milestones, its tasks, and cost and date together."""

from dataclasses import replace
from datetime import date

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import percent
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.program.rollup.time.trials import read_uncertainty
from cmmc_xl.analyses.program.schedule import findings, results
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.tasks.health import agreement
from cmmc_xl.analyses.program.tasks.reading import read_schedule
from cmmc_xl.engine.schedule.calendars import DAY
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Chart, Field, Page, Rule, Series, Table
from cmmc_xl.pages.styles import COLOURS

SHEET = "Finish"
_MOST_BARS = 12
_MOST_POINTS = 1_000
_DAYS_IN_A_MONTH = 365.25 / 12


def time_line(inputs: Inputs, at: str) -> Chart:
    """Of many milestones, some that are evenly spread."""
    rows, schedule = results.finish_table(inputs).records(), read_schedule(inputs)
    some = [
        rows[n] for n in np.unique(np.linspace(0, len(rows) - 1, _MOST_BARS).round().astype(int))
    ]
    origin = results.serial_of(inputs, date.fromordinal(schedule.now // DAY))
    days = np.array([[row[header] for header in ("P10", "P50", "P90")] for row in some], float)
    axis = f"Months after {results.project_finish(inputs).measure.words(origin)}"
    names, months = [str(row["Name"]) for row in some], (days - origin).clip(0) / _DAYS_IN_A_MONTH
    return plots.ranges("FinishBars", "When each milestone comes", at, axis, names, months)


def _finish(inputs: Inputs) -> Page:
    table = replace(results.finish_table(inputs), at="A23", rules=[Rule('=$I24=""', "chosen")])
    note = f"{findings.summary(inputs).finding} {findings.systemic_sentence(inputs)}"
    return Page(
        SHEET, "When it finishes", note, table.widths, [table], [time_line(inputs, "A6:I21")]
    )


def _tasks(inputs: Inputs) -> Page:
    table = replace(results.tasks_table(inputs), at="A6")
    top = [
        (str(row["Name"] or row["Task"]), row["Effect"])
        for row in table.records()[:10]
        if row["Effect"]
    ]
    axis = Axis("Criticality times the SD of its duration (working days)")
    chart = plots.bars(
        "TaskBars", "The tasks that move the finish most", "H6:H26", axis, top, "0.0"
    )
    note = f"The open tasks, by their effect on the finish. {agreement(inputs)}".strip()
    title, widths = "Which tasks drive the finish", [*table.widths, 2, 64]
    return Page("Tasks", title, note, widths, [table], [chart], joins=SHEET)


def scatter(inputs: Inputs, at: str) -> Chart:
    cost, finish = results.cost_beside(inputs), results.project_finish(inputs)
    level = percent(inputs.setting(CONFIDENCE))
    fields = [Field("Date", "date"), Field("Cost"), Field("Label", "text")]
    latest, dearest = finish.percentile(0.998), cost.percentile(0.998)
    some = zip(finish.trials[:_MOST_POINTS], cost.trials[:_MOST_POINTS], strict=True)
    shown = ((day, amount) for day, amount in some if day <= latest and amount <= dearest)
    trials = Table.by_rows("JointTrials", fields[:2], shown)
    curve = [(day, amount, f"{level} for both") for day, amount in results.frontier_of(inputs)]
    edge = Table.by_rows("JointFrontier", fields, curve)
    first = results.joint_table(inputs).records()[0]
    day, amount, name = (first[header] for header in ("Need date", "Funded amount", "Target"))
    corner = [(finish.percentile(0.001), amount), (day, amount), (day, cost.percentile(0.001))]
    target = Table("JointTarget", fields, [(*point, name) for point in corner])
    dots = {
        "marker": {
            "type": "circle",
            "size": 3,
            "fill": {"color": COLOURS["light"]},
            "border": {"none": True},
        }
    }
    series = [
        Series(trials, "Date", "Cost", "points", "light", "Trials", dots),
        Series(edge, "Date", "Cost", "line", "main", caption="Label", caption_at=None),
        Series(target, "Date", "Cost", "dash", "second", caption="Label", caption_at=None),
    ]
    x = Axis("Finish", "date", {"num_format": "mmm yyyy", "num_font": {"rotation": -30}})
    y = Axis(plots.measure("Cost", cost.measure.label))
    return Chart("Cost against date", "scatter", at, series, x, y)


def _joint(inputs: Inputs) -> Page:
    table, money = (
        replace(results.joint_table(inputs), at="A28"),
        results.cost_beside(inputs).measure.label,
    )
    note = f"{findings.joint_sentence(inputs)} {f'In {money}.' if money else ''}".strip()
    widths = [field.width + 4 for field in table.fields]
    return Page(
        "Joint confidence",
        "Cost and date together",
        note,
        widths,
        [table],
        [scatter(inputs, "A6:F26")],
        one_page=True,
    )


def pages(inputs: Inputs) -> list[Page]:
    return [_finish(inputs), _tasks(inputs), *([_joint(inputs)] if inputs.has(WBS) else [])]


def headline(inputs: Inputs) -> list[str]:
    return [*filter(None, [findings.summary(inputs).headline, findings.joint_sentence(inputs)])]


REPORT = Report(read_uncertainty, pages, headline, findings.cautions)

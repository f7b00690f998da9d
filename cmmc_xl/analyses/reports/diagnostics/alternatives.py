"""The Alternatives sheet: the new projects against each other, and one with a factor improved."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import amount, chance
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.models.cmmc.model import axis_title, read_model, unit_of
from cmmc_xl.analyses.models.cmmc.results import PROJECT, forecasts
from cmmc_xl.analyses.models.cmmc.scales import DEFAULT_SCALE
from cmmc_xl.analyses.reports.diagnostics.common import bars, rerun_with, subject
from cmmc_xl.engine.arrays import Floats, ratio
from cmmc_xl.engine.cmmc import METHODS, variants
from cmmc_xl.engine.cmmc.projects import Projects
from cmmc_xl.engine.contest import contest
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.pages.page import Axis, Block, Field, Page, Table, text
from cmmc_xl.pages.styles import NUMBERS

_TABLES = 26
_NEEDED = Field("At confidence", help="The percentile that the Confidence setting names.")
_SEPARATE = Field(
    "If unrelated",
    "chance",
    help="The chance of being the least if each also has its own unexplained scatter.",
)


@once
def alternatives_table(inputs: Inputs) -> Table:
    model, points = read_model(inputs), forecasts(inputs).points

    def trials_of(one_job: bool, rows: Sequence[int]) -> Iterator[Floats]:
        """Projects that are ways to do one job share their unexplained scatter."""
        found = model.estimator.trials(model.projects.only(list(rows)), model.method, one_job)
        return (trials for *_, trials in found)

    result, separate = (
        contest(partial(trials_of, one_job), len(model.projects), model.focus)
        for one_job in (True, False)
    )
    chosen = slice(None), -1, METHODS.index(model.method)

    def against_focus(values: Floats) -> list[float | None]:
        return [None if row == model.focus else v for row, v in enumerate(values.tolist())]

    below = Field("Below focus", "chance", help="The chance of less than the focus project.")
    extra = Field("Mean difference", help="From the focus project.")
    columns = {
        PROJECT: model.projects.names,
        Field("Median"): points[0.5][chosen],
        _NEEDED: points[inputs.setting(CONFIDENCE)][chosen],
        Field("Cheapest", "chance", help="The chance of being the least of all."): result.cheapest,
        below: against_focus((1 + result.below - result.above) / 2),
        extra: against_focus(result.extra),
        _SEPARATE: separate.cheapest,
    }
    return Table.of("Alternatives", columns, at=f"A{_TABLES}")


@once
def improvements_table(inputs: Inputs) -> Table:
    model = read_model(inputs)
    estimator, project, order = model.estimator, subject(model), model.panel.as_listed
    scales = [factor.scale or DEFAULT_SCALE for factor in model.panel.factors]
    steps = np.array([1 / (len(scale.ratings) - 1) for scale in scales])
    better, rows = variants.improved(estimator, project, steps), []

    def needed(one: Projects) -> float:
        return rerun_with(inputs, estimator, one).percentile(inputs.setting(CONFIDENCE))

    now = needed(project)
    for f in order:
        ends = [(p.low[row, f], p.high[row, f]) for p, row in ((project, 0), (better, f))]
        before, after = (scales[f].describe(*pair) for pair in ends)
        if np.isnan(ends[0][0]):
            then, note = np.nan, "Its level is unknown."
        elif ends[0] == ends[1]:
            then, note = now, "At its best already."
        else:
            then, note = needed(better.only([f])), None
        name, saving = model.panel.factors[f].name, now - then
        rows.append([name, before, after, then, saving, float(ratio(saving, now)), note])
    fields = [
        *(Field("Factor", "wrap"), Field("Level", "general"), Field("Improved", "general")),
        *(_NEEDED, Field("Reduction"), Field("Share", "percent1"), Field("Note", "wrap")),
    ]
    return Table.by_rows("Improvements", fields, rows, at=f"I{_TABLES}")


def _ranked(table: Table, header: str) -> tuple[list[str], Floats]:
    """The names and values of the rows that have a number in this column."""
    column = table.headers.index(header)
    rows = [row for row in table.rows if isinstance(row[column], float)]
    return [str(row[0]) for row in rows], np.array([row[column] for row in rows], float)


def headline(inputs: Inputs) -> list[str]:
    lines, level = [], percentile_header(inputs.setting(CONFIDENCE))
    names, chances = _ranked(alternatives_table(inputs), "Cheapest")
    if len(names) > 1:
        best = int(chances.argmax())
        separate = _ranked(alternatives_table(inputs), _SEPARATE.header)[1][best]
        lines.append(
            f"{names[best]} is the lowest of the new projects in {chance(chances[best])} of trials "
            f"if they are ways to do one job, and in {chance(separate)} if they are unrelated jobs."
        )
    names, savings = _ranked(improvements_table(inputs), "Reduction")
    if savings.max(initial=0) > 0:
        saved = amount(savings.max(), unit_of(inputs))
        lines.append(
            f"{subject(read_model(inputs)).names[0]}: improving "
            f"{names[savings.argmax()]} by one level lowers {level} most, by {saved}."
        )
    return lines


def pages(inputs: Inputs) -> list[Page]:
    model, level = read_model(inputs), percentile_header(inputs.setting(CONFIDENCE))
    name = plots.short(subject(model).names[0])
    quantity = axis_title(inputs, model.estimator.quantities[-1])
    left, right = alternatives_table(inputs), improvements_table(inputs)
    compared = (
        "As ways to do one job, the new projects share the factors' impacts, the base and the "
        "unexplained scatter. Their ranges of size and level are independent. If unrelated, each "
        f"has its own scatter too. Below focus and Mean difference compare with {name}."
        if len(model.projects) > 1
        else "To compare ways of doing one job, give each a row in New projects."
    )
    improved = (
        f"{name}, with one factor a level better and all else the same. The reductions do not "
        "add up exactly, and leave out what the improvement would cost. To see another project, "
        "name it as Focus project in Settings."
    )
    blocks: list[Block] = [
        text(f"A{_TABLES - 4}", "Which is the cheapest?", "heading"),
        text(f"A{_TABLES - 3}:G{_TABLES - 1}", compared, "note", "compared"),
        left,
        text(f"I{_TABLES - 4}", "What would improving a factor save?", "heading"),
        text(f"I{_TABLES - 3}:O{_TABLES - 1}", improved, "note", "improved"),
        right,
    ]
    share = Axis("Share of trials", "percent", {"min": 0, "max": 1.1})
    title, savings = f"{name}: the largest reductions in {level}", _ranked(right, "Reduction")
    names, shares = _ranked(left, "Cheapest")
    chances = names, np.where(shares < 0.005, 0, shares)  # A bar of 0% would be an empty one.
    charts = [
        bars(
            "CheapestBars",
            "Chance of being the cheapest",
            "A6:G20",
            share,
            *chances,
            NUMBERS["chance"],
        ),
        bars("ImprovementBars", title, "I6:O20", Axis(quantity), *savings, NUMBERS["amount"]),
    ]
    how = f"{quantity} is by the {model.method} method, and At confidence is {level}."
    note = " ".join([*headline(inputs), how])
    widths = [24, 11, 14, 10, 13, 17, 13, 2, 24, 8, 10, 14, 11, 8, 21]
    return [Page("Alternatives", "Alternatives", note, widths, blocks, charts)]


REPORT = Report(read_model, pages, headline)

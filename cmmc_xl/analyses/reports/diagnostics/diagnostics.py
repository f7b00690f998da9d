"""The Diagnostics sheet: the causal model, and each of its links checked against history."""

import math

import numpy as np

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.models.cmmc.model import read_model
from cmmc_xl.analyses.reports.diagnostics import picture
from cmmc_xl.analyses.reports.diagnostics.common import FINDING, MOST_BARS, flagged
from cmmc_xl.engine.arrays import ratio
from cmmc_xl.engine.cmmc import checks
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.pages.page import (
    NOT_AVAILABLE,
    Axis,
    Block,
    Cells,
    Chart,
    Field,
    Page,
    Series,
    Table,
    text,
)

MOST_TESTED = 1_000
_TOP = 7
_TABLE = _TOP + picture.ROWS + 5
_FIELDS = [
    Field("Factor", "wrap"),
    Field("Acts through", "wrap", help="For an indirect factor, the one whose impact it changes."),
    Field(
        "Most alike", "wrap", help="The factor whose past levels follow this one's most closely."
    ),
    Field("Correlation", "ratio", help="Of the two factors' levels in the past projects."),
    Field("Experts say", "percent", help="The mean impact at the worst level."),
    Field("History says", "percent", help="The impact that fits the past projects best."),
    Field("History low", "percent", help="The lower end of history's 90% interval."),
    Field("History high", "percent", help="The upper end of history's 90% interval."),
    Field("p", "p", help="Tests the experts against history, allowing for the number of factors."),
    FINDING,
]


@once
def checks_table(inputs: Inputs) -> Table:
    model, rows = read_model(inputs), []
    estimator, factors = model.estimator, model.panel.factors
    means, levels = estimator.model.mean, estimator.history.levels
    alike, constant = checks.companions(estimator), np.ptp(levels, axis=0) == 0
    verdicts = np.full((len(means), 4), np.nan)
    if len(means) <= MOST_TESTED:
        verdicts = np.transpose(checks.verdicts(estimator))
    for term, factor, through in picture.links(model):
        (impact, low, high, p), r = verdicts[term], alike.correlation[factor]
        other, findings = factors[alike.factor[factor]].name, []
        if constant[factor] and len(levels) > 1 and (scale := factors[factor].scale):
            level = scale.rating(levels[0, factor])
            findings.append(f"Never varies (always {level}): its impact rests on the experts.")
        if alike.together[factor]:
            way = "with" if r > 0 else "against"
            findings.append(f"Moves {way} {other}: they may measure the same thing.")
        if p < checks.FALSE_ALARMS:
            way = "lower" if impact < means[term] else "higher"
            findings.append(f"History puts its impact {way} than the experts do.")
        rows.append(
            [
                *(factors[factor].name, None if through is None else factors[through].name),
                *(None if math.isnan(r) else other, r, means[term], impact, low, high, p),
                " ".join(findings) or None,
            ]
        )
    rules = [flagged("J", _TABLE + 1)]
    return Table.by_rows("FactorChecks", _FIELDS, rows, at=f"A{_TABLE}", rules=rules)


def headline(inputs: Inputs) -> list[str]:
    estimator = read_model(inputs).estimator
    names = [*dict.fromkeys(str(row[0]) for row in checks_table(inputs).rows if row[-1])]
    found = f"Factors to look at: {listing(names)}." if names else "No factor is flagged."
    if len(estimator.history) < checks.FEWEST_TO_TEST:
        found += f" History needs {checks.FEWEST_TO_TEST} past projects to check the experts."
    elif len(estimator.model.mean) > MOST_TESTED:
        found += f" With over {MOST_TESTED:,} arrows, the experts are not checked against history."
    return [found]


def pages(inputs: Inputs) -> list[Page]:
    table = checks_table(inputs)
    captions = ["Indirect factors", None, "Direct factors", None, None, None, "Estimated"]
    blocks: list[Block] = [
        Cells("", [captions], f"A{_TOP - 1}", [["tile"]]),
        picture.picture(read_model(inputs), _TOP),
        text(
            f"A{_TABLE - 5}:J{_TABLE - 5}",
            "An arrow shows the experts' mean impact at the factor's highest level. An indirect "
            "factor's impact is added to that of the factor that it points to.",
            "small",
        ),
        text(f"A{_TABLE - 3}", "The factors against the past projects", "heading"),
        text(
            f"A{_TABLE - 2}:J{_TABLE - 1}",
            "History's impact is fitted to the past projects, for one factor at a time. A wide "
            "interval means that they say little, and n/a that they say nothing. It is flagged "
            "when p is below 0.05, which allows for the experts' own ranges and for the number of "
            "factors. A flag is a question for the next workshop; it changes no estimate.",
            "note",
        ),
        table,
    ]
    widths = [24, 21, 24, 15, 14, 20, 15, 13, 8, 56]
    note = headline(inputs)[0]
    return [Page("Diagnostics", "The causal model", note, widths, blocks, [_chart(table)])]


def _chart(table: Table) -> Chart:
    numbers = slice(table.headers.index("Experts say"), table.headers.index("p"))
    judged = [row for row in table.rows if NOT_AVAILABLE not in row[numbers]]
    values = np.array([row[numbers] for row in judged], float).reshape(-1, 4)
    gaps = ratio(abs(values[:, 1] - values[:, 0]), values[:, 3] - values[:, 2])
    shown = np.sort(np.argsort(-gaps)[:MOST_BARS])
    experts, history, low, high = values[shown].T
    columns = {"Experts": experts, "History": history, "Low": low, "High": high}
    columns |= {"Down": history - low, "Up": high - history}
    data = Table.of(
        "FactorImpacts",
        {
            Field("Factor", "text", 24): [
                plots.short(str(judged[i][0]), 20) for i in shown.tolist()
            ],
            **{Field(header, "percent"): column for header, column in columns.items()},
        },
    )
    interval = "History, with its 90% interval"
    series = [
        Series(data, "Factor", "History", "points", "light", interval, spread=("Down", "Up")),
        Series(data, "Factor", "Experts", "points"),
        # The ends make the axis reach them, which error bars alone do not.
        *(Series(data, "Factor", end, "ticks", "light", "") for end in ("Low", "High")),
    ]
    some = f": the {MOST_BARS} clearest gaps of {len(judged):,}" if len(judged) > MOST_BARS else ""
    some = some if judged else ": nothing to compare"
    x = Axis(options={"num_font": {"rotation": -45}})
    y = Axis("Impact at the highest level", "percent")
    at = f"I{_TOP - 1}:J{_TOP + picture.ROWS - 1}"
    return Chart(f"Experts and history{some}", "line", at, series, x, y)


REPORT = Report(read_model, pages, headline)

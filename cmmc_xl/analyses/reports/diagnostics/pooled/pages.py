"""The pooled study's sheets."""

from dataclasses import replace

from cmmc_xl.analyses.core import plots
from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.core.settings import TITLE
from cmmc_xl.analyses.models.cmmc import evaluation
from cmmc_xl.analyses.models.cmmc.backtest import claimed_chart
from cmmc_xl.analyses.reports.diagnostics.pooled import figures
from cmmc_xl.analyses.reports.diagnostics.pooled.study import (
    models_table,
    pooled,
    read_study,
    subsets_table,
)
from cmmc_xl.engine.cmmc import METHODS
from cmmc_xl.engine.measures import LEVELS, Outcomes
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Axis, Block, Chart, Page, Rule, Table, text


def pages(inputs: Inputs) -> list[Page]:
    return [_study_page(inputs), _subsets_page(inputs), _models_page(inputs)]


def headline(inputs: Inputs) -> list[str]:
    rates = (f"{method} {o.hits(0.8).mean():.0%}" for method, o in _by_method(inputs).items())
    return [f"{_extent(inputs)}. Actuals within their 80% range: {', '.join(rates)}."]


def _by_method(inputs: Inputs) -> dict[str, Outcomes]:
    return {method: pooled(read_study(inputs), method) for method in METHODS}


def _extent(inputs: Inputs) -> str:
    members = read_study(inputs)
    projects = sum(member.projects for member in members)
    return f"{projects:,} past projects of {counted(len(members), 'model')}"


def _significant(column: str, row: int) -> Rule:
    return Rule(f"=AND(ISNUMBER({column}{row}),{column}{row}<0.05)", "bold", f"{column}:{column}")


def _section(heading: str, name: str, table: Table, row: int, tests: str) -> list[Block]:
    """One of a backtest's tables, less its Quantity, with p-values in the columns `tests`."""
    rules = [_significant(column, row + 2) for column in tests]
    body = Table(name, table.fields[1:], [r[1:] for r in table.rows], f"A{row + 1}", rules)
    return [text(f"A{row}", heading, "heading"), body]


def _study_page(inputs: Inputs) -> Page:
    methods = _by_method(inputs)
    results = {("", method): outcomes for method, outcomes in methods.items()}
    blocks = [
        text(
            "A21:P21",
            "A box spans the middle half of the projects and changes colour at the median. Its "
            "whiskers reach the furthest project within 1.5 box lengths; the rest are not drawn.",
            "small",
        ),
        *_section(
            "Table II. Hit rates, with their 90% interval, and relative widths",
            *("PoolHitRates", evaluation.hit_rates_table(results), 23, "HIO"),
        ),
        *_section(
            "Wilcoxon tests of one method's hits against another's",
            *("PoolComparisons", evaluation.comparisons_table(results), 32, "FG"),
        ),
        *_section(
            "Table III. Quantile-based fractions, tested against equal shares",
            *("PoolFractions", evaluation.fractions_table(results), 57, "I"),
        ),
    ]
    note = (
        f"{_extent(inputs)}, each forecast from its model's other projects. Tables and figures are "
        "numbered as in Kläs et al. A p in bold is significant, at below 0.05."
    )
    widths = [12, 12, 8, 9, 8, 10, 12, 14, 12, 12, 9, 9, 9, 12, 13, 34]
    title = inputs.setting(TITLE) or "Pooled study"
    return Page("Pooled study", title, note, widths, blocks, _charts(methods))


def _charts(methods: dict[str, Outcomes]) -> list[Chart]:
    claimed = claimed_chart("All models", {**methods}, "L41:P55")
    claims = replace(claimed.series[0].table, name="PoolClaims")
    return [
        figures.boxes(
            *("PoolErrors", "Figure 4a. Error of the median", "A6:D20"),
            Axis("MRE", "percent", {"min": 0}),
            {method: o.mre for method, o in methods.items()},
        ),
        figures.boxes(
            *("PoolWidths", "Figure 4b. Width of the 50% and 80% ranges", "E6:K20"),
            Axis("Width over the median", "general", {"min": 0}),
            {f"{m} {level:.0%}": o.widths(level) for level in LEVELS for m, o in methods.items()},
        ),
        figures.boxes(
            *("PoolChances", "Figure 4c. Chance of more than the actual", "L6:P20"),
            Axis("Ideally a box from 25% to 75%", "percent", plots.PROBABILITY),
            {method: o.above for method, o in methods.items()},
        ),
        figures.fractions(methods, "A41:K55"),
        replace(claimed, series=[replace(series, table=claims) for series in claimed.series]),
    ]


def _subsets_page(inputs: Inputs) -> Page:
    table = replace(subsets_table(inputs), at="A22", rules=[_significant("K", 23)])
    note = (
        "Each criterion splits the models in two. The cut-offs are in Settings, where a blank "
        "means the median. MMRE is the classic method's. A p in bold is below 0.05. With few "
        "models, a difference may be due to the models themselves rather than to the criterion."
    )
    widths = [16, 12, 11, *[10] * 6, 14, 10, 28]
    chart = figures.subsets(table, "A6:L20")
    title = "Table IV. Hit rates and relative widths of subsets"
    return Page("Subsets", title, note, widths, [table], [chart], one_page=True)


def _models_page(inputs: Inputs) -> Page:
    table = replace(models_table(read_study(inputs)), at="A6")
    note = (
        "MMRE and Pred(.25) judge the classic median, as in the paper, and then the calibrated "
        "one. Hit rates are those of the 80% ranges."
    )
    widths = [24, 34, 15, *[10] * 5, *[11.5] * 5]
    return Page("Models", "Table I. The models", note, widths, [table], frozen=True)


REPORT = Report(read_study, pages, headline)

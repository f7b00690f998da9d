"""The CER pages: one program by every method, every program's estimates, and the fits."""

import numpy as np

from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.money.prices import priced_unit
from cmmc_xl.analyses.core.phrases import counted
from cmmc_xl.analyses.core.settings import CONFIDENCE, percentile_header
from cmmc_xl.analyses.core.summary import Summary, findings
from cmmc_xl.analyses.models.cer import (
    MODEL,
    advice,
    cautions,
    equations,
    objections,
    results,
    schema,
)
from cmmc_xl.analyses.models.cer.charts import fit_chart, range_chart
from cmmc_xl.analyses.models.cer.comparison import Comparison, compare
from cmmc_xl.analyses.models.cer.estimates import estimate_of
from cmmc_xl.analyses.models.cer.model import read_model
from cmmc_xl.analyses.models.cer.residuals import Residuals
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.cer.forecast import TRUNCATION
from cmmc_xl.engine.cer.methods import METHODS
from cmmc_xl.engine.measures import mean
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.inputs.typed import key, quote, suggestion
from cmmc_xl.pages.page import Block, Field, Page, Rule, Table, text

_WIDEST_EQUATION = 40
"""Any wider, and the page of fits is too small to read in print."""


def read(inputs: Inputs) -> int:
    """The place of the program in focus."""
    programs, focus = read_model(inputs).programs, inputs.setting(schema.FOCUS)
    keys = [key(name) for name in programs]
    if focus and key(focus) not in keys:
        cause = f"{quote(focus)} is not in {schema.INPUTS.name}."
        remedy = f"{suggestion(focus, programs)}Leave it blank for the first."
        raise refusal(inputs.where(schema.FOCUS), cause, remedy)
    return keys.index(key(focus)) if focus else 0


def pages(inputs: Inputs) -> list[Page]:
    return [_one_program(inputs), _estimates(inputs), _fits(inputs)]


def headline(inputs: Inputs) -> list[str]:
    """With no CER inputs, the one program is a typical one."""
    typical = Summary(estimate_of(inputs, 0), inputs.setting(CONFIDENCE))
    return findings(inputs, MODEL) or [typical.headline]


def headline_cautions(inputs: Inputs) -> list[str]:
    comparison = compare(inputs)
    return cautions.cautions(
        comparison, inputs.setting(schema.METHOD), range(len(comparison.programs))
    )


def _methods(comparison: Comparison, program: int) -> Table:
    low, estimates, high = np.transpose(list(comparison.ranges(program).values()))
    remarks = [
        f"{equations.basis(comparison, m, program) if np.isfinite(estimate) else ''} "
        f"{objections.notes(comparison, m)[program]}".strip()
        for m, estimate in zip(METHODS, estimates, strict=True)
    ]
    best, tests = comparison.recommended[program], [comparison.backtest[m] for m in METHODS]
    rule = "One program: scaled analogy. Two to four: that or the average. n − k ≥ 3: a fitted CER."
    columns = {
        results.METHOD: METHODS,
        Field("Advice", "text"): ["use this" if m == best else None for m in METHODS],
        Field("Handbook rule", "text", help=rule): [
            advice.handbook(comparison, m, program) for m in METHODS
        ],
        Field("Estimate"): estimates,
        Field("P10"): low,
        Field("P90"): high,
        results.MMRE: [test.mmre for test in tests],
        results.HIT_RATE: [mean(test.hits(0.8)) for test in tests],
        Field("Basis", "wrap"): remarks,
    }
    rules = [
        Rule('=$B29<>""', "chosen"),
        Rule("=NOT(ISNUMBER($D29))", "muted"),
        Rule('=ISNUMBER(FIND("Not defensible",$I29))', "warning"),
    ]
    return Table.of("CERMethods", columns, at="A28", rules=rules)


def _one_program(inputs: Inputs) -> Page:
    comparison, program = compare(inputs), read(inputs)
    unit = priced_unit(inputs, comparison.unit)
    shown = comparison.method(inputs.setting(schema.METHOD), program) or "average"
    blocks: list[Block] = [
        text("A5:I5", comparison.programs[program], "heading", "result"),
        text("A6:I7", advice.advice(comparison, program), "paragraph", "advice"),
        _methods(comparison, program),
    ]
    charts = [
        fit_chart(comparison, shown, program, unit, "A8:H26"),
        range_chart("CERRanges", comparison.ranges(program), shown, unit, "I8:I26"),
    ]
    n, k = comparison.data.x.shape
    note = (
        f"From {counted(n, 'past program')} and {counted(k, 'driver')}. MMRE (the mean "
        "relative error) and the hit rate come from estimating each past program from the others; "
        "with few programs they are rough."
    )
    widths = [16, 10, 15, 11, 11, 11, 9, 12, 76]
    return Page("CER", "Cost estimating relationship", note, widths, blocks, charts)


def _estimates(inputs: Inputs) -> Page:
    table, unit = results.cers_table(inputs), priced_unit(inputs, compare(inputs).unit)
    funded = percentile_header(inputs.setting(CONFIDENCE))
    note = (
        f"{f'In {unit}. ' if unit else ''}At confidence is {funded}. The power estimate is a "
        f"median; MUPE and ZMPE give means. {TRUNCATION}"
    )
    return Page("CER estimates", "CER estimates", note, table.widths, [table], joins="CER")


def _fits(inputs: Inputs) -> Page:
    table = results.fits_table(inputs)
    blocks: list[Block] = [
        table,
        text("A17", "Coefficients", "heading"),
        results.coefficients_table(inputs, "A18"),
        text(
            "H17:N17",
            f"Residuals of the {Residuals.of(compare(inputs)).method} fit",
            "heading",
            "residuals",
        ),
        results.residuals_table(inputs, "H18"),
    ]
    note = (
        "SE is in cost for a line, in logs for a power curve, and a share of cost for MUPE and "
        "ZMPE. A power curve's R² is of the logs. Bayesian errors are posterior SDs. MMRE, Pred "
        "and the hit rates come from estimating each past program from the others."
    )
    widths = [min(width, _WIDEST_EQUATION) for width in table.widths]
    return Page("CER fits", "CER fits", note, widths, blocks, joins="CER")


REPORT = Report(read, pages, headline, headline_cautions)

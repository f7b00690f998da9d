"""The Cross-check page."""

import numpy as np

from cmmc_xl.analyses.core.family import Report
from cmmc_xl.analyses.core.phrases import amount
from cmmc_xl.analyses.core.settings import UNIT
from cmmc_xl.analyses.models.cer import advice, cautions, objections, schema
from cmmc_xl.analyses.models.cer.charts import range_chart
from cmmc_xl.analyses.models.cer.comparison import Comparison
from cmmc_xl.analyses.models.cer.model import CerModel, Dataset
from cmmc_xl.analyses.models.cmmc.model import read_model
from cmmc_xl.analyses.models.cmmc.results import PROJECT, forecasts
from cmmc_xl.engine.arrays import Floats, ratio
from cmmc_xl.engine.cer.beliefs import Beliefs
from cmmc_xl.engine.cer.methods import METHODS, RECOMMENDED
from cmmc_xl.engine.cmmc import METHODS as CMMC_METHODS
from cmmc_xl.inputs.reader import Inputs
from cmmc_xl.pages.page import Block, Field, Page, Rule, Table, text


def _comparison(inputs: Inputs) -> Comparison:
    model, beliefs = read_model(inputs), Beliefs(scatter=inputs.setting(schema.SCATTER))
    past, new = model.estimator.history, model.projects
    data = Dataset.of(past.names, ["Size"], past.size[:, None], past.actual, beliefs)
    return Comparison(CerModel(data, list(new.names), new.size.mode[:, None]))


def _table(comparison: Comparison, cmmc: Floats) -> Table:
    estimate = comparison.estimates[RECOMMENDED].estimate[0]
    low, high = comparison.quantiles(RECOMMENDED, 0.1, 0.9)
    verdicts = np.select([cmmc < low, cmmc > high], ["below range", "above range"], "in range")
    columns = {
        PROJECT: comparison.programs,
        Field("CMMC P50"): cmmc,
        Field("CMMC is", "text", 13): verdicts,
        Field(
            "Difference", "change", help="How far CMMC's median is from the CER's estimate."
        ): ratio(cmmc, estimate) - 1,
        Field("Recommended", "text", 15): comparison.recommended,
        Field("Estimate", width=10): estimate,
        Field("P10", width=10): low,
        Field("P90", width=10): high,
        **{Field(m, width=max(len(m), 10)): comparison.estimates[m].estimate[0] for m in METHODS},
    }
    rules = [Rule('=OR($C23="below range",$C23="above range")', "warning", "B:D")]
    return Table.of("CrossCheck", columns, at="A22", rules=rules)


def pages(inputs: Inputs) -> list[Page]:
    model = read_model(inputs)
    if not len(model.projects):
        return []
    comparison, focus, unit = _comparison(inputs), model.focus, inputs.setting(UNIT)
    method, quantity = CMMC_METHODS.index(model.method), model.estimator.quantities[0]
    cmmc = np.array([forecasts(inputs).points[p][:, 0, method] for p in (0.1, 0.5, 0.9)])
    table, own = _table(comparison, cmmc[1]), f"CMMC {model.method}"
    ranges = {own: cmmc[:, focus], **comparison.ranges(focus)}
    alone = amount(float(comparison.estimates[RECOMMENDED].estimate[0, focus]))
    remarks = [
        f"CMMC's median is {amount(float(cmmc[1, focus]))}, and size alone gives {alone}.",
        advice.advice(comparison, focus),
        cautions.extrapolations(comparison)[focus],
        *objections.faults(comparison),
    ]
    blocks: list[Block] = [
        text("A5:P5", comparison.programs[focus], "heading", "project"),
        text("A6:D20", "\n\n".join(filter(None, remarks)), "paragraph", "advice"),
        table,
    ]
    note = (
        f"{quantity}{f' in {unit}' if unit else ''}, from the past projects' "
        "size and actual alone, at each project's most likely size. A CMMC estimate outside the "
        "recommended method's P10 to P90 is not wrong, but its factors should explain why."
    )
    chart = range_chart("CrossCheckRanges", ranges, own, unit or quantity, "E6:P20")
    return [
        Page("Cross-check", "Cross-check", note, table.widths, blocks, [chart], joins="Hit rates")
    ]


REPORT = Report(read_model, pages)

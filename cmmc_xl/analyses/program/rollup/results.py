"""The roll-up's figures and result tables, which the sheets and the Python API share."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from cmmc_xl.analyses.core.estimate import SYSTEMIC_RISK, Estimate
from cmmc_xl.analyses.core.money.measure import Measure
from cmmc_xl.analyses.core.money.prices import measure_of, prices_of_table
from cmmc_xl.analyses.core.ranges.schema import LIKELY
from cmmc_xl.analyses.core.settings import (
    CONFIDENCE,
    PERCENTILE_HEADER,
    PERCENTILES,
    percentile_field,
)
from cmmc_xl.analyses.program.rollup.funded import funded, has_two_readings
from cmmc_xl.analyses.program.rollup.running import points, read_program, rolled_up
from cmmc_xl.analyses.program.rollup.systemic import plain_rerun, plain_trials, systemic_risk
from cmmc_xl.analyses.program.schema import amount_column
from cmmc_xl.analyses.program.wbs.closed import as_of
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.distributions import Mixture, ThreePoint
from cmmc_xl.engine.rollup.simulate import Element
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.units import has_prices
from cmmc_xl.pages.page import Field, Table

TOTAL_NAME = "Total"
NOTE = Field("Note", "wrap", 40)


@once
def total_of(inputs: Inputs) -> Estimate:
    measure = _measure(inputs)
    plain = Estimate(
        TOTAL_NAME,
        plain_trials(inputs),
        float(points(inputs)[-1]),
        measure,
        limit=funded(inputs, measure),
        limit_name="funded amount",
        limit_note=f"That takes it to be{measure.in_prices}." if has_two_readings(inputs) else "",
        spent=read_program(inputs).spent[TOTAL],
        as_of=as_of(inputs),
        opening="the total is",
        method="The WBS",
    )
    total = replace(plain, plain_rerun=plain_rerun(inputs, growing_rows(inputs), total_of))
    if systemic := systemic_risk(inputs):
        trials = plain.sample + systemic.trials
        return replace(total, sample=trials, method="The WBS, with systemic risk", plain=plain)
    return total


def _measure(inputs: Inputs) -> Measure:
    """With no Base year, a total that was followed is in the constant prices that it names."""
    wbs = read_wbs(inputs)
    measure = measure_of(inputs, wbs.unit)
    if measure.prices or not (wbs.records.grid.is_found and has_prices(wbs.unit)):
        return measure
    titled = Measure.of(wbs.unit, prices_of_table(wbs.records))
    return titled if titled.price_year else measure


def trials_by_line(inputs: Inputs) -> dict[str, Floats]:
    """The trials of each row and sum, then of any systemic risk, and last of the total."""
    lines = {code: trials for code, trials in rolled_up(inputs).rows.items() if code != TOTAL}
    if systemic := systemic_risk(inputs):
        lines[SYSTEMIC_RISK] = systemic.trials
    return lines | {TOTAL: total_of(inputs).trials}


def points_by_line(inputs: Inputs) -> dict[str, float]:
    by_code = dict(zip(read_wbs(inputs).tree.codes, points(inputs).tolist(), strict=True))
    return {code: by_code.get(code, 0.0) for code in trials_by_line(inputs)}


@once
def means(inputs: Inputs) -> dict[str, float]:
    return {code: Estimate("", trials).mean for code, trials in trials_by_line(inputs).items()}


@once
def allocated(inputs: Inputs) -> dict[str, float]:
    """Each line's part of the total's percentile at Confidence."""
    total, lines = total_of(inputs), trials_by_line(inputs)
    confidence = inputs.setting(CONFIDENCE)
    amounts = total.allocate([*lines.values()], confidence).tolist()
    return dict(zip(lines, amounts, strict=True)) | {TOTAL: total.percentile(confidence)}


def kind_of(element: Element | None) -> str:
    if element is None:
        return "sum"
    if element.probability < 1:
        return "risk"
    if element.of is not None:
        return "percentage"
    if element.is_moved and not element.varies:
        return "formula"
    if isinstance(element.spread, Mixture):
        return "experts' views"
    if not isinstance(element.spread, ThreePoint):
        return "model"
    return element.spread.shape if element.varies else "fixed"


def _kind_in(inputs: Inputs, code: str) -> str:
    wbs, element = read_wbs(inputs), read_program(inputs).elements.get(code)
    if code in wbs.reserves:
        return "own reserve"
    if element and code in wbs.marks:
        return "uncertain cell"
    is_only_time = code in growing_rows(inputs) and kind_of(element) in ("formula", "fixed")
    return "time-dependent" if is_only_time else kind_of(element)


def rollup_table(inputs: Inputs) -> Table:
    lines, wanted = trials_by_line(inputs), inputs.setting(PERCENTILES)
    cvs = []
    spreads = []
    for code, trials in lines.items():
        row = Estimate(code, trials)
        cvs.append(np.nan if code == SYSTEMIC_RISK else row.cv)
        spreads.append(row.percentiles(wanted))
    codes, names, kinds, parents = zip(*(_labels(inputs, code) for code in lines), strict=True)
    point = np.array([*points_by_line(inputs).values()])
    budget = np.array([*allocated(inputs).values()])
    shares = total_of(inputs).variance_shares([*lines.values()])
    share = "Its covariance with the total, over the total's variance."
    cv = "The standard deviation over the mean, for a cost whose mean is not zero."
    columns: dict[Field, Iterable[Any]] = {
        Field("WBS", "text", 13): codes,
        Field("Name", "wrap", 34): names,
        Field("Kind", "text", 12): kinds,
        Field("Part of", "wrap", 12): parents,
        Field("Point estimate", width=13): point,
        Field("Allocated", width=13, help="Its part of the budget."): budget,
        Field("Reserve", width=12, help="Allocated, less the point estimate."): budget - point,
        Field("Share of variance", "percent", 9, share): shares,
        Field("Mean", width=13): means(inputs).values(),
        Field("CV", "percent", 7, cv): cvs,
    }
    for probability, values in zip(wanted, np.transpose(spreads), strict=True):
        columns[percentile_field(probability)] = values
    cell = Field("Cell", "wrap", 20, "Where its amount is in the workbook.")
    columns[cell] = [_cell_of(read_wbs(inputs), code) for code in lines]
    spent = np.array([read_program(inputs).spent.get(code, 0.0) for code in lines])
    columns[Field("Spent", width=13, help="What is past, and has no range.")] = spent
    columns[Field("To go", width=13, help="Allocated, less what is spent.")] = budget - spent
    return Table.of("Rollup", columns, varying=PERCENTILE_HEADER)


def _labels(inputs: Inputs, code: str) -> tuple[str | None, str | None, str, str | None]:
    """A line's code, name, kind and parent."""
    wbs = read_wbs(inputs)
    if code == TOTAL:
        return TOTAL_NAME, None, kind_of(None), None
    if code == SYSTEMIC_RISK:
        return SYSTEMIC_RISK, SYSTEMIC_RISK, "systemic", TOTAL_NAME
    entry, kind = wbs.entries[code], _kind_in(inputs, code)
    return entry.code or None, entry.name or None, kind, wbs.shown(entry.parent)


def _cell_of(wbs: Wbs, code: str) -> str | None:
    where: Area | str | None = None
    if code == TOTAL:
        row = wbs.shown_total.row
        where = wbs.total_cell or (None if row is None else wbs.records.where(row, LIKELY))
    elif code in wbs.links:
        where = wbs.links[code].area
    elif place := wbs.places.get(code):
        where = place.records.where(place.row, amount_column(place.records.spec))
    return str(where) if isinstance(where, Area) else None

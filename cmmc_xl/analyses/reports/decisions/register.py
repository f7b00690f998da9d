"""Reads the mitigations that a risk register prices.

Registers have such columns for their own use, so an entry that cannot be read stops nothing. It
is left out, with a caution.
"""

from dataclasses import replace
from statistics import fmean
from typing import NamedTuple

from cmmc_xl.analyses.core.choices import MAX_MITIGATIONS
from cmmc_xl.analyses.core.money.kinds import is_dash
from cmmc_xl.analyses.core.phrases import figure, listing
from cmmc_xl.analyses.core.ranges.bounds import TypedRange
from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.core.ranges.schema import AMOUNT, SHARE
from cmmc_xl.analyses.program.schema import (
    IMPACT,
    MITIGATION_COLUMNS,
    MITIGATION_COST,
    RESIDUAL_CHANCE,
    RESIDUAL_IMPACT,
    RISK_CHANCE,
    RISK_RANGE,
    WBS,
)
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.program.wbs.rows import header_unit
from cmmc_xl.analyses.program.wbs.taken import taken_estimates
from cmmc_xl.cells.problems import Problems
from cmmc_xl.cells.values import Cell
from cmmc_xl.inputs.declare import Column
from cmmc_xl.inputs.meaning import is_about
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.records import Records, parse
from cmmc_xl.inputs.typed import is_blank, key, shown
from cmmc_xl.inputs.units import conversion


class Mitigation(NamedTuple):
    code: str
    """Its risk's."""
    name: str
    cost: float
    """In the unit of the total."""
    row: RangeRow
    """The risk once it is bought."""


@once
def read_mitigations(inputs: Inputs) -> list[Mitigation]:
    if not inputs.has(WBS):
        return []
    wbs, faults = read_wbs(inputs), Problems()
    codes = [code for code in wbs.rows if wbs.is_a_risk(code)]
    found = []
    for code in codes:
        records, row = wbs.places[code]
        view = records.only([row]).noting(own := Problems())
        mitigation = _mitigation(inputs, code, view)
        faults.extend(own.found)
        if mitigation and not own.found:
            found.append(mitigation)
    if faults.found:
        first, *others = faults.found
        more = f" See also {listing([str(each.where) for each in others], 4)}." if others else ""
        inputs.cautions[f"A mitigation is left out. {first}{more}"] = None
    if len(found) > MAX_MITIGATIONS:
        said = f"There are {len(found):,} mitigations, and none is ranked beyond a limit of"
        inputs.cautions[f"{said} {MAX_MITIGATIONS}."] = None
        return []
    return found


def _mitigation(inputs: Inputs, code: str, view: Records) -> Mitigation | None:
    wbs = read_wbs(inputs)
    filled = [column for column in MITIGATION_COLUMNS if _is_filled(view.cells(column)[0])]
    if not filled:
        return None
    for column in filled:
        if len(view.header.of(column)) > 1:
            cause = f"Two columns may be {column.header}."
            view.problems.add(view.where_header(column), cause, "Map it to one in Sources.")
    if MITIGATION_COST not in filled:
        view.problem(0, MITIGATION_COST, "It has no cost.", "Type one, even 0.")
        return None
    cost = _cost(wbs, view)
    if filled == [MITIGATION_COST]:
        if cost:
            remedy = "Give its Residual probability or Residual impact."
            view.problem(0, MITIGATION_COST, "It does not say what is left of the risk.", remedy)
        return None
    row = wbs.rows[code]
    if RESIDUAL_CHANCE in filled and (chance := _chance(view)) is not None:
        row = replace(row, probability=chance)
    if RESIDUAL_IMPACT in filled and (share := _share_left(inputs, code, view)) is not None:
        free = replace(row, source=None, typed=TypedRange(0, 0, 0))  # It may still cost time.
        row = replace(row, rate=row.rate * share) if share else free
    return None if cost is None else Mitigation(code, wbs.label(code), cost, row)


def _is_filled(cell: Cell) -> bool:
    return not (is_blank(cell) or is_dash(cell) or key(shown(cell)) in ("n/a", "na", "none"))


def _cost(wbs: Wbs, view: Records) -> float | None:
    """With no unit of its own, it has that of the impacts."""
    of_impacts = header_unit(view, RISK_RANGE)
    if view.stated_unit(MITIGATION_COST) or conversion(of_impacts, wbs.unit) is None:
        return _amount(view, MITIGATION_COST, wbs.unit)
    cost = _amount(view, MITIGATION_COST, of_impacts or wbs.unit)
    return cost and cost * (conversion(of_impacts, wbs.unit) or 1.0)


def _amount(view: Records, column: Column, unit: str) -> float | None:
    if not view.stated_unit(column):
        view = view.only([0])
        view.assumed_units = {**view.assumed_units, column.header: unit}
    amount: float | None = view.column(column, unit)[0]
    return amount


def _rating(view: Records, column: Column, rated: Column) -> Cell:
    """What Sources says that the same word or score means before mitigation."""
    entry = key(shown(view.as_typed(column)[0]))
    answers = (a for a in view.grid.answers.entries if is_about(a, rated, view.title(rated)))
    return next((answer.read_as for answer in answers if key(answer.entry) == entry), None)


def _chance(view: Records) -> float | None:
    if (rating := _rating(view, RESIDUAL_CHANCE, RISK_CHANCE)) is not None:
        return float(parse(RISK_CHANCE, rating))
    chance: float | None = view.column(RESIDUAL_CHANCE)[0]
    return chance


def _share_left(inputs: Inputs, code: str, view: Records) -> float | None:
    wbs = read_wbs(inputs)
    row, unit = wbs.rows[code], header_unit(view, RISK_RANGE) or wbs.unit
    if (rating := _rating(view, RESIDUAL_IMPACT, IMPACT)) is not None:
        residual = parse(IMPACT, rating, unit)
    elif code in wbs.bases:
        residual = view.column(replace(RESIDUAL_IMPACT, kind=SHARE))[0]
    else:
        residual = _amount(view, replace(RESIDUAL_IMPACT, kind=AMOUNT), unit)
    if not residual:
        return None if residual is None else 0.0
    before = row.typed.mode if row.typed else taken_estimates(inputs)[key(row.source or "")].point
    if row.typed and row.typed.views:
        weights, views = zip(*row.typed.views, strict=True)
        before = fmean([view.mode for view in views], weights)
    if residual * before <= 0:
        cause = f"The risk's own impact is {figure(before)}, which cannot be scaled to this."
        remedy = "Give both the same sign." if before else "For a shorter delay, use an option."
        view.problem(0, RESIDUAL_IMPACT, cause, remedy)
        return None
    return float(residual / before)

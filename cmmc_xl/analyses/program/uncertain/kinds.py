"""What kind of number each uncertain cell is, which decides how it is drawn.

The formulas tell, when they are tried on and just beside whole numbers. A cell's format does not.

Rules: Whole numbers and shares
- An input is drawn as whole numbers if the formulas single one out, step between two, or use it as
  a switch, and if it is named as a calendar year. One of which they single out only some values
  takes the nearest. `Drawn as` says which, and `Whole number` overrides it.
- Absolute limits are widened by a half first, so that each end gets its share. To say how often a
  switch is on, give it a `Most likely` of 1 and a `Probability`.
- An input from 0 to 1 is a share, and stays within 100%, unless it is added into the total or is
  named as money or a rate.
"""

import math
import re
from dataclasses import replace
from enum import Enum
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.ranges.reader import RangeRow
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.uncertain.alone import (
    each_alone,
    levels_in,
    points_in,
    variables_with,
)
from cmmc_xl.analyses.program.uncertain.calculating import (
    CellTrials,
    names_a_share,
    names_money,
    taken_estimates,
)
from cmmc_xl.analyses.program.uncertain.model import UncertainCell, read_simulation
from cmmc_xl.analyses.program.uncertain.probing import Probe, Response, responses
from cmmc_xl.analyses.program.uncertain.under_way import spent_in_cell, spread_to_go
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.ranges.distributions import (
    Distribution,
    Drawn,
    Listed,
    Mixture,
    ThreePoint,
    Whole,
)
from cmmc_xl.inputs.reader import Inputs, once

_MOST_TRIED = 12
_YEARS = (1900, 2200)
_MOST_MARK_UP = 2
_WIDEST_YEARS = 30
_WHEN = re.compile(r"\b(year|yr|fy|start|begin|end|finish)", re.I)
_A_RATE = re.compile(r"\b(per|exchange)\b", re.I)
_MOST_LISTED = 4_000
"""The widest range in which every whole number is tried, for those that are singled out."""


class CellKind(Enum):
    ANY = "any number"
    SHARE = "a share, up to 100%"
    COUNT = "whole numbers"
    CHOICE = "whole numbers, Min to Max"
    """Such as a year or a switch. The formulas may not provide for other values."""
    LISTED = "the values that the formulas look for"
    """Such as the first of each month, or the sizes in a table."""


class _Candidate(NamedTuple):
    """A cell whose kind is in question."""

    low: float
    high: float
    probe: Probe

    @property
    def is_whole(self) -> bool:
        return _are_whole(self.low, self.probe.point, self.high)


def spread_of(
    inputs: Inputs, name: str, kind: CellKind, absolute: bool = False, correlation: float = 0
) -> Distribution:
    """A cell's distribution if it occurs."""
    row = read_simulation(inputs).cells[name].row
    if row.typed and kind is CellKind.SHARE:
        row = replace(row, typed=replace(row.typed, is_share=True))
    if spent := spent_in_cell(inputs, name):
        return spread_to_go(inputs, name, spent, absolute, correlation)
    spread = row.spread(taken_estimates(inputs), absolute, correlation)
    if kind in (CellKind.ANY, CellKind.SHARE):
        return spread
    if isinstance(spread, Drawn):
        return replace(spread, trials=np.floor(spread.trials + 0.5), point=_nearest(spread.point))
    if kind is CellKind.LISTED:
        return Listed(spread, _listed(inputs)[name])
    return _as_whole(row, spread, absolute, kind)


def _as_whole(row: RangeRow, spread: ThreePoint | Mixture, absolute: bool, kind: CellKind) -> Whole:
    assert row.typed
    low, high = row.typed.low * row.rate, row.typed.high * row.rate
    if absolute or row.typed.bounds.are_absolute:
        # Or the two ends would each get only half of a whole number's share.
        wider = row.typed.times(row.rate).widened(0.5)
        if row.typed.shape != "lognormal":
            spread = wider.distribution(absolute=True)
        kind = CellKind.CHOICE
    if kind is CellKind.CHOICE:
        return Whole(spread, _nearest(low), _nearest(high))
    return Whole(spread, 1 if _nearest(low) > 0 else -math.inf, math.inf)


def _nearest(value: float) -> float:
    return float(math.floor(value + 0.5))


@once
def kinds(inputs: Inputs) -> dict[str, CellKind]:
    found = dict.fromkeys(read_simulation(inputs).cells, CellKind.ANY)
    for name, (candidate, response) in _tried(inputs).responses.items():
        found[name] = _kind(inputs, name, candidate, response)
    return found | dict.fromkeys(_listed(inputs), CellKind.LISTED)


class _Tried(NamedTuple):
    responses: dict[str, tuple[_Candidate, Response]]
    alone: CellTrials | None
    """Each input by itself, were every cell any number."""


@once
def _tried(inputs: Inputs) -> _Tried:
    """A run costs much the same for any few trials, so the next one is made within this."""
    simulation, candidates = read_simulation(inputs), {}
    for name, cell in simulation.cells.items():
        if name not in simulation.factors and (candidate := _candidate(inputs, cell)):
            candidates[name] = candidate
    if not candidates:
        return _Tried({}, None)
    spreads = {name: spread_of(inputs, name, CellKind.ANY) for name in simulation.cells}
    plain = variables_with(inputs, spreads)
    beside = each_alone(points_in(inputs, plain), levels_in(inputs, plain))
    found, alone = responses(inputs, {n: each.probe for n, each in candidates.items()}, beside)
    return _Tried({name: (each, found[name]) for name, each in candidates.items()}, alone)


def alone_already(inputs: Inputs) -> CellTrials | None:
    return _tried(inputs).alone if set(kinds(inputs).values()) == {CellKind.ANY} else None


@once
def _listed(inputs: Inputs) -> dict[str, tuple[float, ...]]:
    """For a wide range in which the formulas single out only some whole numbers, those."""
    probes = {}
    for name, (tried, response) in _tried(inputs).responses.items():
        wholes = np.arange(math.ceil(tried.low), min(tried.high, tried.low + _MOST_LISTED) + 0.5)
        is_wide = _MOST_TRIED <= tried.high - tried.low <= _MOST_LISTED
        is_typed = read_simulation(inputs).cells[name].row.typed is not None
        if (
            is_wide
            and is_typed
            and _singles_out(tried, response)
            and not response.singled_out.all()
        ):
            probes[name] = Probe(tried.probe.point, wholes.tolist())
    found = {}
    for name, response in responses(inputs, probes, {})[0].items():
        values = np.array(probes[name].wholes)[response.singled_out]
        if len(values) > 1 and (np.diff(values) > 1).all():
            found[name] = tuple(values.tolist())
    return found


def _candidate(inputs: Inputs, cell: UncertainCell) -> _Candidate | None:
    spread = cell.row.spread(taken_estimates(inputs))
    if not spread.varies:
        return None
    ordered = spread.ordered(inputs.setting(TRIALS))
    if typed := cell.row.typed:
        low, high = typed.low * cell.row.rate, typed.high * cell.row.rate
        looks_whole = _are_whole(spread.point) or _are_whole(low, high)
    else:
        low, high = _nearest(ordered[0]), _nearest(ordered[-1])
        looks_whole = isinstance(cell.saved, float) and _are_whole(cell.saved)
    if cell.is_whole or (looks_whole and cell.is_whole is None):
        least = max(_nearest(ordered[0]), 1) if low >= 1 else _nearest(ordered[0])
        wholes = _wholes(low, spread.point, high)
        return _Candidate(low, high, Probe(spread.point, wholes, [least, _nearest(ordered[-1])]))
    return _Candidate(low, high, Probe(spread.point, [])) if _may_pass_the_whole(cell.row) else None


def _may_pass_the_whole(row: RangeRow) -> bool:
    """Whether it could be a share, and would then be drawn otherwise."""
    if row.typed is None or row.typed.low < 0 or row.typed.high * row.rate > 1:
        return False
    return replace(row.typed, is_share=True).distribution() != row.typed.distribution()


def is_a_year(value: float) -> bool:
    return _YEARS[0] <= value <= _YEARS[1]


def _are_whole(*values: float) -> bool:
    return all(float(value).is_integer() for value in values)


def _wholes(low: float, point: float, high: float) -> list[float]:
    """Each one that the range reaches or, of many, the ends and those next to the point."""
    first, last = math.floor(low), math.ceil(high)
    if last - first < _MOST_TRIED:
        return [*map(float, range(first, last + 1))]
    near = {first, last, *(_nearest(point) + step for step in (-1, 0, 1))}
    return sorted(float(whole) for whole in near if first <= whole <= last)


def _kind(inputs: Inputs, name: str, tried: _Candidate, response: Response) -> CellKind:
    cell = read_simulation(inputs).cells[name]
    is_an_amount = _is_an_amount(inputs, name, response)
    if tried.probe.wholes:
        if _singles_out(tried, response):
            return CellKind.CHOICE
        if _looks_like_a_choice(cell.name, tried) and not is_an_amount:
            return CellKind.CHOICE
        if cell.is_whole or _has_steps(tried, response):
            is_year = is_a_year(tried.low) and is_a_year(tried.high)
            stays = is_year or _has_two_values(tried) or response.fails_at_extremes
            return CellKind.CHOICE if stays else CellKind.COUNT
    return CellKind.SHARE if _may_pass_the_whole(cell.row) and not is_an_amount else CellKind.ANY


def _singles_out(tried: _Candidate, response: Response) -> bool:
    """A formula that sets zero apart is more often guarding an amount than choosing a case."""
    wholes = np.array(tried.probe.wholes)
    counts = (tried.low <= wholes) & (wholes <= tried.high) & (wholes != 0)
    return bool((response.singled_out & counts).any())


def _looks_like_a_choice(name: str, tried: _Candidate) -> bool:
    """A switch that only multiplies, or a year, is whole though no total jumps at it."""
    is_switch = (tried.low, tried.high) == (0, 1) and not names_a_share(name)
    is_year = is_a_year(tried.low) and tried.high - tried.low <= _WIDEST_YEARS
    return tried.is_whole and (is_switch or (is_year and bool(_WHEN.search(name))))


def _has_two_values(tried: _Candidate) -> bool:
    return tried.is_whole and tried.high - tried.low == 1


def _has_steps(tried: _Candidate, response: Response) -> bool:
    """One step is a threshold, unless there is room for no more."""
    steps = response.steps
    in_a_row = steps[1:] & steps[:-1] & (np.diff(tried.probe.wholes) == 1)
    return bool(steps.any() if _has_two_values(tried) else in_a_row.any())


def _is_an_amount(inputs: Inputs, name: str, response: Response) -> bool:
    """A cost of 0.9 million may pass 1. It is a line item, is added in, or is so named."""
    wbs = read_wbs(inputs) if inputs.has(WBS) else None
    is_a_line_item = wbs is not None and name in wbs.marks.values()
    is_added = 0.999 < response.slope / (wbs.factor if wbs else 1) < _MOST_MARK_UP
    label = read_simulation(inputs).cells[name].name
    is_a_rate = bool(_A_RATE.search(label)) and not names_a_share(label)
    return is_a_line_item or is_added or is_a_rate or names_money(label)

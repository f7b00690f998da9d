"""How far the budget would fall if one quantity were known, and proved to be its mean."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import Driver, Estimate
from cmmc_xl.analyses.core.phrases import listing
from cmmc_xl.analyses.core.settings import CONFIDENCE
from cmmc_xl.analyses.core.summary import summary_of
from cmmc_xl.analyses.program.funding.elements import row_factors
from cmmc_xl.analyses.program.marks.host import applies
from cmmc_xl.analyses.program.rollup.parts import own_trials, slip_drivers
from cmmc_xl.analyses.program.rollup.running import joined, read_program, rolled_up
from cmmc_xl.analyses.program.rollup.systemic import multiplier
from cmmc_xl.analyses.program.rollup.years.factors import has_then_year
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import sample_of, simulated, variables
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.analyses.reports.decisions.cases import assuming, base_of, decided, tried
from cmmc_xl.engine.arrays import Floats, ratio
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs, once

_MOST_RERUN = 20
"""So many uncertain cells, those that seem to matter most, are put through the formulas again."""


class Narrowed(NamedTuple):
    name: str
    kind: str
    fall: float


@once
def narrowed(inputs: Inputs) -> list[Narrowed]:
    """The largest fall first."""
    found = [*_of_rows(inputs), *_of_cells(inputs), *_of_time(inputs)]
    return sorted(found, key=lambda each: (-each.fall, each.name))


def _fall(inputs: Inputs, trials: Floats) -> float:
    """Knowing a quantity takes away its spread, and on average none of its cost."""
    base, confidence = base_of(inputs), inputs.setting(CONFIDENCE)
    known = Estimate("", trials)
    fall = base.percentile(confidence) - base.mean - known.percentile(confidence) + known.mean
    return fall if abs(fall) > 1e-9 * base.sd else 0.0


def _without(inputs: Inputs, effect: Floats, scale: Floats | float) -> float:
    return _fall(inputs, base_of(inputs).trials - (effect - effect.mean()) * scale)


def _of_rows(inputs: Inputs) -> Iterator[Narrowed]:
    if not inputs.has(WBS):
        return
    wbs, program = read_wbs(inputs), read_program(inputs)
    weights = program.weights(row_factors(inputs) if has_then_year(inputs) else {TOTAL: 1.0})
    drivers = _drivers(inputs) if joined(inputs) else {}
    groups = defaultdict[tuple[str, str], list[str]](list)
    for code in sorted(wbs.rows):
        element = program.elements[code]
        if element.varies or (element.is_moved and element.probability < 1):
            groups[element.group, "" if element.group else code].append(code)
    for codes in groups.values():
        trials = base_of(inputs).trials.copy()
        for code in codes:
            effect, scale = _own_effect(inputs, code, weights[code], drivers.get(wbs.label(code)))
            trials -= (effect - effect.mean()) * scale * multiplier(inputs, code)
        kind = "risk" if wbs.rows[codes[0]].probability < 1 else "row"
        name = listing([*map(wbs.label, codes)], 3)
        yield Narrowed(name, "rows in step" if codes[1:] else kind, _fall(inputs, trials))


def _own_effect(
    inputs: Inputs, code: str, weight: float, driver: Driver | None
) -> tuple[Floats, Floats | float]:
    """A row's own draws, and what the total moves by for each unit of those."""
    rollup, element = rolled_up(inputs), read_program(inputs).elements[code]
    if driver and driver.effect is not None:
        is_a_risk = element.probability < 1 and element.of is None
        return rollup.to_go(code) if is_a_risk else driver.effect, driver.weight
    if element.of is None:
        return own_trials(inputs, code), weight
    base = rollup.to_go(element.of)
    return np.nan_to_num(ratio(rollup.to_go(code) - element.arrears, base)), weight * base


def _of_time(inputs: Inputs) -> Iterator[Narrowed]:
    """The schedule as a whole, by what it adds to the rows' amounts."""
    if growing_rows(inputs):
        factors = row_factors(inputs) if has_then_year(inputs) else {TOTAL: 1.0}
        growth = multiplier(inputs, min(growing_rows(inputs)))
        for driver in slip_drivers(inputs, factors):
            assert driver.effect is not None
            yield Narrowed(driver.name, "schedule", _without(inputs, driver.effect, growth))


@once
def _drivers(inputs: Inputs) -> dict[str, Driver]:
    return {driver.name: driver for driver, _ in summary_of(inputs, decided(inputs)).drivers}


def _of_cells(inputs: Inputs) -> Iterator[Narrowed]:
    if not (joined(inputs) if inputs.has(WBS) else applies(inputs)):
        return
    simulation, sample = read_simulation(inputs), sample_of(inputs)
    names = {given.name: name for name, given in simulation.inputs.items() if name in sample}
    drivers = [driver for driver in _drivers(inputs).values() if driver.name in names]
    # A cell that only a risk reads moves nothing while no risk occurs, and so is no driver.
    others = (label for label, name in names.items() if variables(inputs)[name].varies)
    drivers += [Driver(label, 0, 0) for label in others if label not in _drivers(inputs)]
    groups = {name: each.group or name for name, each in variables(inputs).items()}
    seen = set()
    for driver in drivers:
        if (group := groups[names[driver.name]]) in seen:
            continue
        seen.add(group)
        together = [label for label, name in names.items() if groups[name] == group]
        if len(seen) <= _MOST_RERUN or (driver.effect is None and len(seen) <= 2 * _MOST_RERUN):
            held = {names[label]: _held(inputs, names[label]) for label in together}
            with tried(assuming(inputs, {sample_of: sample | held})) as other:
                fall = _fall(inputs, decided(inputs).estimate(other).trials)
        elif driver.effect is None:
            continue
        else:
            fall = _without(inputs, driver.effect, driver.weight)
        yield Narrowed(listing(together, 3), "cells in step" if together[1:] else "cell", fall)


def _held(inputs: Inputs, name: str) -> Floats:
    """At the draw whose value is nearest the mean, which is one that the cell can have."""
    values = simulated(inputs).inputs[name]
    nearest = np.nanargmin(np.abs(values - np.nanmean(values)))
    return np.full(len(values), sample_of(inputs)[name][nearest])

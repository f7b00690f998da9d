"""How much of an output's uncertainty, and of its budget, comes from each input."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.estimate import LOW_AND_HIGH, Driver, Part
from cmmc_xl.analyses.program.rollup.swings import changes_in, swings
from cmmc_xl.analyses.program.simulation.outcomes import outcome, systemic_risk_in
from cmmc_xl.analyses.program.uncertain.alone import LEVELS
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import one_at_a_time, simulated
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell, Percent
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.ranges.effects import response, weights_for
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key

INTERACTIONS = "Interactions"
_OWN_FIGURE = "The workbook's own values"
_P10, _P90 = (LEVELS.tolist().index(level) for level in LOW_AND_HIGH)


@dataclass(frozen=True, eq=False)
class Effects:
    """Arrays have a row per input, in the order of `CellModel.inputs`."""

    effects: Floats
    """Each input's effect in each trial, and last the rest. They add up to the output."""
    at_point: Floats
    """The effect of each input's point value, where that is not the value in its cell."""
    values: Floats
    """Each input's P10 and P90."""
    swings: Floats
    """The output's change from its point estimate at each of those, with the others held."""
    are_rare: Flags


@once
def effects_on(inputs: Inputs, output: str) -> Effects:
    """An input's effect is its one-at-a-time response, weighted to fit the trials.

    It is measured from the value in the input's cell, so that the rest is the workbook's own figure
    plus what the inputs do only together.
    """
    simulation, alone, run = read_simulation(inputs), one_at_a_time(inputs), simulated(inputs)
    names, changes, kept = [*simulation.inputs], alone.changes[output], outcome(inputs, output).kept
    total = run.outputs[output][kept]
    rows = np.empty((len(names) + 1, len(total)))
    effects, at_point, prior = rows[:-1], np.zeros(len(names)), np.ones(len(names))
    for row, name in enumerate(names):
        point, tried, change = alone.input_points[name], alone.tried[name], changes[row]
        saved = simulation.cells[name].saved if name in simulation.cells else None
        start = saved if isinstance(saved, float) else point
        values = np.append(run.inputs[name][kept], [point, start])
        if np.isfinite(tried).all() and np.abs(change).max() > 1e-12 * abs(alone.points[output]):
            curve = response(values, np.append(point, tried), np.append(0, change))
        else:  # It has no effect by itself, but may have one once a risk occurs.
            curve, prior[row] = values, 0
        curve = np.nan_to_num(curve - np.nan_to_num(curve[-1]))
        effects[row], at_point[row] = curve[:-2], curve[-2]
    unused = set(simulation.formulas.unused)
    effects[[given.cell in unused for given in simulation.inputs.values()]] = 0
    weights = weights_for(effects, total, prior)
    effects *= weights[:, None]
    rows[-1] = total - effects.sum(axis=0)
    # A risk rarer than one in ten is zero at its P90, so it is shown as occurring.
    tried = np.array([*alone.tried.values()])
    rare = (tried[:, _P10] == tried[:, _P90])[:, None]
    ends = np.where(rare, [0, -1], [_P10, _P90])
    values, swings = (np.take_along_axis(array, ends, axis=1) for array in (tried, changes))
    return Effects(rows, at_point * weights, values, swings, rare[:, 0])


class Tried(NamedTuple):
    driver: Driver
    cell: Area | None
    like: Cell
    """A value in its format."""
    ends: Floats
    """Its own P10 and P90."""
    key: str | None = None
    """For an uncertain cell or an @RISK call, that of its name."""


def tried_on(inputs: Inputs, output: str) -> list[Tried]:
    """Each uncertain quantity, with what it does to the output."""
    simulation, whole = read_simulation(inputs), outcome(inputs, output)
    if whole.is_joint:
        changes = changes_in(inputs, whole.code, output) * whole.factor
        pairs = zip(swings(inputs), changes, strict=True)
        listed = [
            Tried(s.driver(each), s.cell, s.like, s.ends, None if s.is_row else s.key)
            for s, each in pairs
            if each.any()
        ]
        if systemic := systemic_risk_in(inputs, output):
            ends = systemic.factor.percentiles(LOW_AND_HIGH) - 1
            listed.append(Tried(systemic.driver(whole.factor), None, Percent(0), ends))
        return listed
    if not simulation.inputs:
        return []
    found, listed = effects_on(inputs, output), []
    for row, (name, each) in enumerate(simulation.inputs.items()):
        low, high = found.swings[row].tolist()
        driver = Driver(each.name, low, high, found.effects[row], bool(found.are_rare[row]))
        like = simulation.cells[name].saved if name in simulation.cells else None
        listed.append(Tried(driver, each.cell, like, found.values[row], name))
    return listed


def drivers(inputs: Inputs, output: str) -> list[Driver]:
    return [each.driver for each in tried_on(inputs, output)]


def parts(inputs: Inputs, output: str) -> list[Part]:
    """The output with each cell as it stands, what each input adds, and what they add together."""
    simulation, whole = read_simulation(inputs), outcome(inputs, output)
    if whole.is_joint or np.isnan(whole.point) or not simulation.inputs:
        return []
    found = effects_on(inputs, output)
    left = float(one_at_a_time(inputs).points[output] - found.at_point.sum())
    saved = None if simulation.calls else simulation.outputs[output].saved
    own = float(saved) if isinstance(saved, float) else left
    rest = found.effects[-1]
    listed = [Part(_OWN_FIGURE, _OWN_FIGURE, own, np.full_like(rest, own))]
    for row, (name, given) in enumerate(simulation.inputs.items()):
        drawn = simulated(inputs).inputs[name][whole.kept]
        listed.append(Part(name, given.name, found.at_point[row], found.effects[row], cause=drawn))
    return [*listed, Part(INTERACTIONS, INTERACTIONS, left - own, rest - own)]


def years_of(inputs: Inputs, output: str) -> list[Part]:
    """The cells of an output that is a row of years."""
    parts = []
    for year in read_simulation(inputs).outputs[output].years:
        found = outcome(inputs, key(year.name))
        parts.append(Part(key(year.name), year.label, found.point, found.trials))
    return parts


def years_and_rest(inputs: Inputs, output: str) -> list[Part]:
    """The same with any systemic risk, so that they add up to the output."""
    parts = years_of(inputs, output)
    if systemic := systemic_risk_in(inputs, output):
        parts.append(
            systemic.part._replace(trials=systemic.trials * outcome(inputs, output).factor)
        )
    return parts

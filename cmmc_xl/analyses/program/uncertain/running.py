"""Samples the uncertain cells, and runs the trials."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from cmmc_xl.analyses.core.ranges.draws import (
    bounds_are_absolute,
    impossible_refusal,
    normal_scores_for,
    pairs_apply,
)
from cmmc_xl.analyses.core.ranges.schema import DEFAULT_CORRELATION
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.uncertain.alone import (
    LEVELS,
    each_alone,
    levels_in,
    place_of,
    points_in,
    variables_with,
)
from cmmc_xl.analyses.program.uncertain.calculating import CellTrials, calculate, in_the_total
from cmmc_xl.analyses.program.uncertain.checks import check_simulation
from cmmc_xl.analyses.program.uncertain.kinds import alone_already, kinds, spread_of
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.copula import Impossible
from cmmc_xl.engine.ranges.sample import correlate, loading_for
from cmmc_xl.engine.ranges.variables import Variable
from cmmc_xl.inputs.reader import Inputs, once


@dataclass(frozen=True, eq=False)
class OneAtATime:
    """Each input tried at its `LEVELS`, while the others stay at their point values."""

    input_points: Mapping[str, float]
    points: Mapping[str, float]
    """The outputs' point estimates."""
    tried: Mapping[str, Floats]
    changes: Mapping[str, Floats]
    """For each output, its change from its point: a row per input, and a column per level."""


@once
def variables(inputs: Inputs, absolute: bool = False, default: float = 0) -> dict[str, Variable]:
    spreads = {
        n: spread_of(inputs, n, kind, absolute, default) for n, kind in kinds(inputs).items()
    }
    return variables_with(inputs, spreads)


@once
def points_of(inputs: Inputs) -> dict[str, float]:
    return points_in(inputs, variables(inputs))


def _levels(inputs: Inputs) -> dict[str, Floats]:
    return levels_in(inputs, variables(inputs))


def _try_each(
    inputs: Inputs,
    base: Mapping[str, float],
    levels: Mapping[str, Floats],
    run: CellTrials | None = None,
) -> OneAtATime:
    """Try every input in one run, unless that has been made already."""
    # Errors are left for the real trials to report, since their count means something.
    run = run or calculate(inputs, each_alone(base, levels), errors_as_nan=True, rows=True)
    return OneAtATime(
        {name: float(values[0]) for name, values in run.inputs.items()},
        {name: float(values[0]) for name, values in run.outputs.items()},
        {name: run.inputs[name][place_of(number)] for number, name in enumerate(levels)},
        {
            name: np.nan_to_num(values[1:] - values[0]).reshape(-1, len(LEVELS))
            for name, values in run.outputs.items()
        },
    )


@once
def _sampled_alone(inputs: Inputs) -> OneAtATime:
    return _try_each(inputs, points_of(inputs), _levels(inputs), alone_already(inputs))


@once
def one_at_a_time(inputs: Inputs) -> OneAtATime:
    """Only the trials can give the levels of a call that combines others."""
    simulation = read_simulation(inputs)
    if not simulation.combined:
        return _sampled_alone(inputs)
    levels = _levels(inputs)
    for name in simulation.combined:
        drawn = _trials(inputs).inputs[name]
        known = np.sort(drawn[np.isfinite(drawn)]) if np.isfinite(drawn).any() else drawn
        levels[name] = known[(LEVELS * len(known)).astype(int)]
    return _try_each(inputs, points_of(inputs), {name: levels[name] for name in simulation.inputs})


@once
def directions(inputs: Inputs) -> dict[str, int]:
    """For each uncertain cell, 1 if the total rises with it, -1 if it falls, and otherwise 0."""
    return {name: int(np.sign(rise)) for name, rise in _rises(inputs).items()}


@once
def _rises(inputs: Inputs) -> dict[str, float]:
    """How far the total moves between each cell's lower levels and its upper ones."""
    cells, alone = read_simulation(inputs).cells, _sampled_alone(inputs)
    rises = _rises_in(inputs, alone)
    # A risk that is switched off at the point values hides the effect of its own size.
    off = {name: alone.tried[name][-1] for name in cells if alone.input_points[name] == 0}
    if any(off.values()) and not all(rises[name] for name in cells):
        switched_on = _rises_in(inputs, _try_each(inputs, points_of(inputs) | off, _levels(inputs)))
        rises = {name: rise or switched_on[name] for name, rise in rises.items()}
    return {name: rises[name] for name in cells}


def _rises_in(inputs: Inputs, alone: OneAtATime) -> dict[str, float]:
    changes = in_the_total(inputs, alone.changes)
    if changes is None:
        return dict.fromkeys(alone.tried, 0.0)
    half = len(LEVELS) // 2
    rises = (changes[:, -half:] - changes[:, :half]).sum(axis=1)
    points = {name: np.array(point) for name, point in alone.points.items()}
    rises[np.abs(rises) <= 1e-12 * np.abs(in_the_total(inputs, points) or 0)] = 0
    return dict(zip(alone.tried, rises.tolist(), strict=True))


@once
def falling(inputs: Inputs) -> set[str]:
    """The cells that fall as the others rise. Those that move in step go by their joint effect."""
    groups = {
        name: cell.row.group or (name,) for name, cell in read_simulation(inputs).cells.items()
    }
    joint = defaultdict[object, float](float)
    for name, rise in _rises(inputs).items():
        joint[groups[name]] += rise
    return {name for name, group in groups.items() if joint[group] < 0}


@once
def sample_of(inputs: Inputs) -> dict[str, Floats]:
    simulation = read_simulation(inputs)
    if not simulation.inputs:
        return {}
    normal = normal_scores_for(inputs, "cells")
    default = inputs.setting(DEFAULT_CORRELATION)
    uncertain = variables(inputs, bounds_are_absolute(inputs), default)
    check_simulation(inputs, uncertain)
    loading = loading_for(default)
    loadings = {name: -loading if name in falling(inputs) else loading for name in simulation.cells}
    loadings |= dict.fromkeys(simulation.calls, 0.0)  # @RISK's inputs are independent by default.
    pairs = {names: pair.correlation for names, pair in simulation.pairs.items()}
    if not pairs_apply(inputs):  # No default touches the calls, so RiskCorrmat always holds.
        pairs = {names: value for names, value in pairs.items() if names[0] in simulation.calls}
    sampled = {name: variable.ordered(normal.trials) for name, variable in uncertain.items()}
    try:
        correlate(sampled, uncertain, loadings, pairs, normal)
    except Impossible as impossible:
        names = {name: given.name for name, given in simulation.named.items()}
        raise impossible_refusal(impossible, simulation.pairs, names.__getitem__, default) from None
    return sampled


@once
def _trials(inputs: Inputs) -> CellTrials:
    return calculate(inputs, sample_of(inputs))


@once
def simulated(inputs: Inputs) -> CellTrials:
    """Raises `InputError` if an output is not a number, in a trial or at the point values."""
    trials = _trials(inputs)
    if not trials.inputs:
        count = inputs.setting(TRIALS)
        return replace(trials, outputs={n: np.full(count, x[0]) for n, x in trials.outputs.items()})
    if np.isnan([*one_at_a_time(inputs).points.values()]).any():
        calculate(inputs, {name: np.array([x]) for name, x in points_of(inputs).items()}, rows=True)
    return trials


@once
def without_effect(inputs: Inputs) -> list[str]:
    """The uncertain cells that no output reads, or reads only where a switch is off."""
    simulation, effects = read_simulation(inputs), one_at_a_time(inputs).changes.values()
    if not simulation.cells:
        return []
    unused, points = set(simulation.formulas.unused), points_of(inputs)
    unread = [name for name, cell in simulation.cells.items() if cell.cell in unused]
    moves = np.any([changes.any(axis=1) for changes in effects], axis=0)
    idle = [
        name
        for name, moved in zip(simulation.cells, moves, strict=False)
        if not moved and name not in unread and variables(inputs)[name].varies
    ]
    if idle:  # They may matter together with other inputs, which only the trials can tell.
        held = {name: np.full(inputs.setting(TRIALS), points[name]) for name in idle}
        free, run = (calculate(inputs, sample_of(inputs) | each, True, True) for each in ({}, held))
        if all(np.array_equal(run.outputs[n], x) for n, x in free.outputs.items()):
            return unread + idle
    return unread

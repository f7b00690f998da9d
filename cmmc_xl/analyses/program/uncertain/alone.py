"""The trials in which each input is tried by itself."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.uncertain import at_risk
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.ranges.distributions import Distribution, ThreePoint
from cmmc_xl.engine.ranges.variables import Variable
from cmmc_xl.inputs.reader import Inputs

LEVELS = np.array([0.001, 0.1, 0.3, 0.5, 0.7, 0.9, 0.999])
"""The percentiles at which each input is tried by itself."""
_PROBABILITY = Variable(ThreePoint(0, 0.5, 1, "uniform"))
"""What is sampled for an @RISK call. Its parameters are only known as the formulas are run."""


def variables_with(inputs: Inputs, spreads: Mapping[str, Distribution]) -> dict[str, Variable]:
    """Every input that is sampled, given the cells' distributions."""
    simulation = read_simulation(inputs)
    found = {}
    for name, cell in simulation.cells.items():
        found[name] = Variable(spreads[name], cell.row.probability, group=cell.row.group)
    for name, given in simulation.calls.items():
        # Calls with one RiskSeed have the same random numbers, unless they are correlated.
        is_seeded = given.call.seed and not given.call.matrix
        group = f"RiskSeed {given.call.seed}" if is_seeded else ""
        found[name] = replace(_PROBABILITY, group=group)
    return found


def points_in(inputs: Inputs, variables: Mapping[str, Variable]) -> dict[str, float]:
    points = {name: variable.point for name, variable in variables.items()}
    return points | dict.fromkeys(read_simulation(inputs).every_call, at_risk.STATIC)


def levels_in(inputs: Inputs, variables: Mapping[str, Variable]) -> dict[str, Floats]:
    """Each listed input, at its `LEVELS`."""
    count, unlisted = inputs.setting(TRIALS), read_simulation(inputs).unlisted
    return {
        name: variable.ordered(count)[(LEVELS * count).astype(int)]
        for name, variable in variables.items()
        if name not in unlisted
    }


def place_of(number: int) -> slice:
    """The first trial is the base, and then each input has a trial for each level."""
    return slice(1 + number * len(LEVELS), 1 + (number + 1) * len(LEVELS))


def each_alone(base: Mapping[str, float], levels: Mapping[str, Floats]) -> dict[str, Floats]:
    count = place_of(len(levels)).start
    sampled = {name: np.full(count, float(value)) for name, value in base.items()}
    for number, (name, values) in enumerate(levels.items()):
        sampled[name][place_of(number)] = values
    return sampled

"""Tries uncertain cells on and just beside whole numbers, to see where the formulas jump."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.program.uncertain import at_risk
from cmmc_xl.analyses.program.uncertain.calculating import (
    CellTrials,
    calculate,
    in_the_total,
    taken_estimates,
)
from cmmc_xl.analyses.program.uncertain.model import UncertainCell, read_simulation
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.sampling import generator
from cmmc_xl.inputs.reader import Inputs

_NUDGE = 1e-6
_LEAST_JUMP = 1e-4
"""As a share of all that an output moves by. A smooth formula moves far less for a nudge."""
_LEAST_STEP = 0.05
"""As a share of what it moves by for each unit. A smaller step is some minor line's rounding."""
_MOST_SETTINGS = 12
_ROOM = 3_000
"""The trials up to which further settings of the other cells are tried."""


class Probe(NamedTuple):
    point: float
    wholes: Sequence[float]
    extremes: Sequence[float] = ()
    """Further values, at which only errors are looked for."""

    @property
    def places(self) -> list[float]:
        """The whole numbers, and then the half after each."""
        return [*self.wholes, *(whole + 0.5 for whole in self.wholes)]

    @property
    def values(self) -> list[float]:
        beside = [whole + nudge for whole in self.places for nudge in (-_NUDGE, 0, _NUDGE)]
        return [self.point, self.point + _NUDGE, *beside, *self.extremes]


class Response(NamedTuple):
    """The flags have an entry for each of the probe's whole numbers."""

    singled_out: Flags
    """Whether an output is other on it than on both sides of it."""
    steps: Flags
    """Whether an output steps there, by enough to matter, and not at the halves too."""
    fails_at_extremes: bool
    slope: float
    """Of the total, at the point."""


def responses(
    inputs: Inputs, probes: Mapping[str, Probe], beside: Mapping[str, Floats]
) -> tuple[dict[str, Response], CellTrials | None]:
    """It takes one run for all. One cell may matter only while another is at one of its ends.

    `beside` has further trials to make in that run, whose results come second.
    """
    if not probes:
        return {}, None
    simulation, places, count = read_simulation(inputs), {}, 0
    for name, probe in probes.items():
        places[name] = slice(count, count + len(probe.values))
        count = places[name].stop
    settings = min(max(_ROOM // count, 1), _MOST_SETTINGS) if len(simulation.cells) > 1 else 1
    sampled = {name: np.full((settings, count), at_risk.STATIC) for name in simulation.calls}
    for name, cell in simulation.cells.items():
        sampled[name] = np.repeat(_settings_of(inputs, cell)[:settings, None], count, axis=1)
        if name in probes:
            sampled[name][:, places[name]] = probes[name].values
    flat = {name: np.append(values, beside.get(name, ())) for name, values in sampled.items()}
    run = calculate(inputs, flat, errors_as_nan=True, rows=True)
    outputs = run.part(slice(settings * count)).outputs
    total = in_the_total(inputs, outputs)
    values = np.array([*outputs.values()]).reshape(-1, count)
    found = {}
    for name, place in places.items():
        slope = 0.0 if total is None else float(np.diff(total[place][:2])[0]) / _NUDGE
        found[name] = _response(probes[name], values[:, place], slope)
    return found, run.part(slice(settings * count, None))


def _settings_of(inputs: Inputs, cell: UncertainCell) -> Floats:
    """Its point, its ends, and then values from all over its range. Whole ones stay whole."""
    spread, typed = cell.row.spread(taken_estimates(inputs)), cell.row.typed
    drawn = spread.ordered(_MOST_SETTINGS - 3)
    ends = np.array([typed.high, typed.low]) * cell.row.rate if typed else drawn[[-1, 0]]
    if float(spread.point).is_integer():
        drawn = drawn.round()
    # A risk or a switch that is off would hide the cells that it multiplies.
    first = spread.point or ends[0]
    return np.array([first, *ends, *generator(0, "probe", cell.name).permutation(drawn)])


def _response(probe: Probe, values: Floats, slope: float) -> Response:
    """`values` has a row for each output and setting, and a column for each of the probe's."""
    count, end = len(probe.wholes), 2 + 3 * len(probe.places)
    fails = bool((np.isnan(values[:, end:]) & ~np.isnan(values[:, :1])).any())
    if not count:
        return Response(np.empty(0, bool), np.empty(0, bool), fails, slope)
    threes = values[:, 2:end].reshape(len(values), 2 * count, 3)
    known = np.nan_to_num(threes)
    span = np.ptp(known, axis=(1, 2), keepdims=True)
    noise = 1e-11 * np.abs(known).max(axis=(1, 2), keepdims=True)
    on, beside = threes[..., 1:2], threes[..., ::2]

    def jumps(least: float) -> Flags:
        """By row, place and side."""
        found: Flags = ~(np.abs(beside - on) <= least * span + noise) & ~np.isnan(on)
        return found

    singled_out = np.asarray(jumps(_LEAST_JUMP)[:, :count].all(axis=2).any(axis=0))
    steps = np.asarray(jumps(_LEAST_STEP / (np.ptp(probe.wholes) + 1)).any(axis=2))
    is_finer = steps[:, count:].sum(axis=1, keepdims=True) > 1
    return Response(singled_out, (steps[:, :count] & ~is_finer).any(axis=0), fails, slope)

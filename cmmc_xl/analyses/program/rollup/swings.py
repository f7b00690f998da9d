"""How far each row, risk and uncertain cell moves the total, and each output, by itself."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from cmmc_xl.analyses.core.estimate import EXTREMES, LOW_AND_HIGH, Driver, Estimate
from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.rollup.running import joined, read_program, rolled_up
from cmmc_xl.analyses.program.rollup.through import Reworked
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.uncertain.running import simulated, variables
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.values import Cell
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.rollup.simulate import amount_in
from cmmc_xl.inputs.reader import Inputs, once

_AT_ONCE = 1_500


@dataclass(frozen=True)
class Swing:
    """One uncertain quantity, tried at its P10 and at its P90."""

    key: str
    name: str
    is_row: bool
    cell: Area | None
    like: Cell
    """A value in its format."""
    ends: Floats
    is_rare: bool
    draws: Floats

    def driver(self, changes: Floats) -> Driver:
        """Its effect in each trial is taken to be in proportion to its draw."""
        low, high = changes.tolist()
        span = float(self.ends[1] - self.ends[0])
        slope = (high - low) / span if span and np.isfinite(span) else 0.0
        return Driver(self.name, low, high, np.nan_to_num(self.draws), self.is_rare, slope)


@once
def swings(inputs: Inputs) -> list[Swing]:
    return [*_of_rows(inputs), *_of_cells(inputs)]


def _of_rows(inputs: Inputs) -> Iterator[Swing]:
    whole, wbs, trials = joined(inputs), read_wbs(inputs), rolled_up(inputs)
    assert whole
    for code, element in whole.own.elements.items():
        link, is_chanced = wbs.links.get(code), code in whole.formulas.chanced
        if element.varies or is_chanced:
            values = trials.rows[code] if is_chanced else element.ordered(inputs.setting(TRIALS))
            own = trials.rows[code] if is_chanced else trials.draws.get(code, trials.to_go(code))
            if element.of is not None and code not in trials.draws:
                own = np.divide(
                    own, trials.to_go(element.of), out=np.zeros(len(own)), where=own != 0
                )
            ends, is_rare = Estimate("", values).driver_ends()
            cell = link.area if link else None
            yield Swing(code, wbs.label(code), True, cell, None, ends, is_rare, own)


def _of_cells(inputs: Inputs) -> Iterator[Swing]:
    simulation = read_simulation(inputs)
    for name, given in simulation.inputs.items():
        if name in simulation.combined or variables(inputs)[name].varies:
            drawn = simulated(inputs).inputs[name]
            like = simulation.cells[name].saved if name in simulation.cells else None
            known = drawn[np.isfinite(drawn)]
            ends, is_rare = Estimate("", known if len(known) else np.zeros(1)).driver_ends()
            yield Swing(name, given.name, False, given.cell, like, ends, is_rare, drawn)


def changes_in(inputs: Inputs, code: str | None, output: str = "") -> Floats:
    """By swing and end, the change in a row or a sum or else, with no `code`, in an output."""
    program = read_program(inputs)
    if code is None:
        return changes(inputs, lambda tried: tried.outputs[output])
    return changes(inputs, lambda tried: amount_in(program, tried.rows, code))


def changes(inputs: Inputs, figure: Callable[[Reworked], Floats]) -> Floats:
    """The same in any figure that can be worked out from every row, output and year."""
    found = [np.empty((0, 2))]
    for start in range(0, len(swings(inputs)), _AT_ONCE):
        values = figure(_tried(inputs, start))
        found.append(np.nan_to_num(values[1:] - values[0]).reshape(-1, 2))
    return np.concatenate(found)


def _tried(inputs: Inputs, start: int) -> Reworked:
    """Every row and output: at the point values, and then at each end of some of the swings."""
    whole, some = joined(inputs), swings(inputs)[start : start + _AT_ONCE]
    assert whole
    draws = whole.at_points(1 + 2 * len(some))
    rows = dict(draws.rows)
    for index, swing in enumerate(some):
        place = slice(1 + 2 * index, 3 + 2 * index)
        if swing.key in draws.luck and swing.is_row:
            draws.luck[swing.key][place] = np.where(swing.ends == 0, np.inf, -1.0)
        elif swing.is_row:
            rows[swing.key] = rows[swing.key].copy()
            rows[swing.key][place] = swing.ends
        elif swing.key in read_simulation(inputs).calls:
            draws.cells[swing.key][place] = EXTREMES if swing.is_rare else LOW_AND_HIGH
        else:
            draws.cells[swing.key][place] = swing.ends
    worked = whole.formulas.run(replace(draws, rows=rows), errors_as_nan=True)
    return replace(worked, rows=rows | worked.rows)


def drivers_of(inputs: Inputs, code: str | None, output: str = "") -> list[Driver]:
    return as_drivers(inputs, changes_in(inputs, code, output))


def as_drivers(inputs: Inputs, moves: Floats) -> list[Driver]:
    """The swings that make any of these changes."""
    return [s.driver(each) for s, each in zip(swings(inputs), moves, strict=True) if each.any()]

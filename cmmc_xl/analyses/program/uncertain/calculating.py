"""Calculates the workbook's formulas for many values of the uncertain cells at once."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from cmmc_xl.analyses.core.estimate import Estimate
from cmmc_xl.analyses.core.from_cells import named_estimates
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.marks.marked import Output
from cmmc_xl.analyses.program.schema import WBS
from cmmc_xl.analyses.program.uncertain import MODEL, at_risk
from cmmc_xl.analyses.program.uncertain.model import CellModel, read_simulation
from cmmc_xl.analyses.program.uncertain.network import OUTPUT, code_in
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.formulas.flow import Change, ChangeByYear, Flowed
from cmmc_xl.inputs.grid import split_unit
from cmmc_xl.inputs.reader import Inputs, once
from cmmc_xl.inputs.typed import key
from cmmc_xl.inputs.units import is_money

ROWS = "WBS rows"
"""Among the outputs, whose own keys have no spaces, the sum of the rows that formulas move."""
_SHARE = re.compile(r"\b(shares?|percent\w*|fraction|ratio)\b|%", re.I)
_MONEY = re.compile(
    r"\b(costs?|prices?|budget)\b\s*($|[(,:\d]|(of|per|for|by|in|at)\b)|[$€£¥]", re.I
)
"""As in "Unit cost" and "Cost of a repair", but not in "Price discount"."""


@dataclass(frozen=True, eq=False)
class CellTrials:
    """One run of the formulas. Everything goes by the key of its name."""

    inputs: Mapping[str, Floats]
    outputs: Mapping[str, Floats]
    """With the WBS's rows held as they are typed."""
    cautions: Sequence[str]

    def part(self, trials: slice) -> "CellTrials":
        inputs = {name: values[trials] for name, values in self.inputs.items()}
        outputs = {name: values[trials] for name, values in self.outputs.items()}
        return CellTrials(inputs, outputs, self.cautions)


@once
def taken_estimates(inputs: Inputs) -> dict[str, Estimate]:
    """Those that uncertain cells name in From."""
    rows = [cell.row for cell in read_simulation(inputs).cells.values()]
    return named_estimates(inputs, ((row.source, row.where) for row in rows if row.source), MODEL)


def flowed(
    simulation: CellModel,
    keys: Collection[str],
    sampled: Mapping[str, Floats],
    change: Change,
    trials: int,
    errors_as_nan: bool = False,
    by_year: ChangeByYear | None = None,
) -> tuple[Flowed, dict[str, Floats]]:
    """A run of the formulas, and each input's values in it."""
    network, calls = simulation.network, simulation.every_call
    draws = at_risk.Draws({calls[n].call: sampled[n] for n in calls if n in sampled}, trials)
    values: dict[Area, Floats] = dict.fromkeys(network.zeros, np.zeros(trials))
    values |= {cell: np.full(trials, value) for cell, value in network.held.items()}
    values |= {cell: sampled[name] for name, cell in network.typed.items()}
    run = network.flow.run(keys, values, change, trials, draws, errors_as_nan, by_year)
    return run, {**sampled, **{name: draws.values[given.call] for name, given in calls.items()}}


def on_top(drawn: Floats, calculated: Floats, usual: float) -> Floats:
    """A drawn amount, moved as far as its formula has moved from its usual value."""
    return drawn * (calculated / usual) if usual else drawn + calculated


def saved_amount(inputs: Inputs, key: str) -> float:
    terms = read_simulation(inputs).network.terms[key]
    return math.fsum(weight * workbook(inputs).number(cell) for cell, weight in terms)


def calculate(
    inputs: Inputs, sampled: Mapping[str, Floats], errors_as_nan: bool = False, rows: bool = False
) -> CellTrials:
    """With `rows`, there is the further output `ROWS`."""
    simulation = read_simulation(inputs)
    network, count = simulation.network, len(next(iter(sampled.values()), [0]))

    def change(key: str, calculated: Floats, part: slice) -> Floats:
        if key not in network.scaled:
            return calculated
        name = network.scaled[key]
        usual = 1.0 if name in simulation.factors else saved_amount(inputs, key)
        return on_top(sampled[name][part], calculated, usual)

    moved = network.moved if rows or simulation.calls else []
    names = [name for name, output in simulation.outputs.items() if not output.is_total]
    keys = [*(OUTPUT + name for name in names), *moved]
    run, drawn = flowed(simulation, keys, sampled, change, count, errors_as_nan)
    outputs = {name: run.sums[OUTPUT + name] for name in names}
    if rows and moved:
        outputs[ROWS] = reduce(np.add, (_weight(inputs, key) * run.sums[key] for key in moved))
    return CellTrials(drawn, outputs, run.cautions)


def _weight(inputs: Inputs, key: str) -> float:
    """About what the total gains for each unit of a row's cells, of its Rate or of its chance."""
    wbs = read_wbs(inputs)
    code = code_in(key)
    row = wbs.rows[code]
    if key != code:
        return row.rate * wbs.amounts.get(code, 1.0) / (saved_amount(inputs, key) or 1) or 1.0
    return row.rate * row.probability * wbs.links[code].weight


def in_the_total(inputs: Inputs, by_output: Mapping[str, Floats]) -> Floats | None:
    """Of some figures for each output and for `ROWS`, those of the total, if any are."""
    terms = [weight * by_output[name] for name, weight in _terms_of_total(inputs).items()]
    return reduce(np.add, terms) if terms else None


@once
def _terms_of_total(inputs: Inputs) -> dict[str, float]:
    """The total is the WBS's, where cells reach it. It never depends on the outputs' order."""
    simulation = read_simulation(inputs)
    outputs = {name: each for name, each in simulation.outputs.items() if not each.is_total}
    terms = defaultdict[str, float](float)
    if simulation.network.moved:
        terms[ROWS] = 1.0
    for row in read_wbs(inputs).rows.values() if inputs.has(WBS) else ():
        if (name := key(row.source or "")) in outputs:
            terms[name] += row.rate * row.probability
    if outputs and not terms:
        terms[max(outputs, key=lambda name: _likeness_to_a_total(outputs[name]))] = 1.0
    return terms


def _likeness_to_a_total(output: Output) -> tuple[bool, bool, bool, float, str]:
    """The largest cost ranks first, and a date last."""
    is_cost = names_money(output.name) or (output.has_own_unit and is_money(output.unit))
    is_amount = not (output.is_date or output.is_percent)
    size = abs(output.saved) if isinstance(output.saved, float) else 0.0
    return not output.label, is_amount, is_cost, size, str(output.area)


def names_money(name: str) -> bool:
    is_named = _MONEY.search(name) and not names_a_share(name)
    return bool(is_named) or is_money(split_unit(name)[1])


def names_a_share(name: str) -> bool:
    return bool(_SHARE.search(name))

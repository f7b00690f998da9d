"""Refuses an input that would move work into or out of the closed years.

Those keep their amounts in every trial, so such work would be lost, or counted twice.
"""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from cmmc_xl.analyses.core.settings import TRIALS
from cmmc_xl.analyses.program.following.links import Cells, Role
from cmmc_xl.analyses.program.marks.host import workbook
from cmmc_xl.analyses.program.uncertain import at_risk
from cmmc_xl.analyses.program.uncertain.alone import points_in
from cmmc_xl.analyses.program.uncertain.kinds import is_a_year
from cmmc_xl.analyses.program.uncertain.model import read_simulation
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.cells.problems import InputError
from cmmc_xl.engine.arrays import Flags, Floats
from cmmc_xl.engine.ranges.variables import Variable
from cmmc_xl.formulas.flow import Flow
from cmmc_xl.formulas.risk import RiskCall
from cmmc_xl.inputs.reader import Inputs

_CLOSED, _OPEN, _VALUE = "closed: ", "open: ", "value: "
_NOISE = 1e-9
_WIDEST_YEARS = 30
_CANCELLED = 0.5
"""Work has moved if the open years take up a change in the closed ones to within this share."""


class _Response(NamedTuple):
    """With an input at its point value, its lowest and its highest."""

    values: Floats
    closed: Floats
    """A row for each of the WBS's, with what its formulas give for the closed years."""
    open: Floats


def check_closed_years(inputs: Inputs, variables: Mapping[str, Variable]) -> None:
    """Notes a problem for each such input."""
    through, rows = closed_through(inputs), _rows_under_way(inputs)
    if not (through and rows):
        return
    for name, response in _responses(inputs, variables, rows).items():
        moved = _crosses(response) | _dates_the_past(response, through)
        if moved.any():
            given = read_simulation(inputs).named[name]
            label = read_wbs(inputs).label([*rows][moved.argmax()])
            inputs.problems.add(
                given.cell,
                f"{given.name} would move work of {label} into or out of the years to FY{through}, "
                "which are closed. That work would be lost, or counted twice.",
                "If it is known by now, give it no range. If not, have it date only what is left, "
                f"from FY{through + 1} on.",
            )


def _rows_under_way(inputs: Inputs) -> dict[str, tuple[Cells, Cells]]:
    """The closed and the open cells of each row that has both, and that formulas move."""
    network, found = read_simulation(inputs).network, dict[str, tuple[Cells, Cells]]()
    for code in filter(network.closed.get, network.moved):
        link, closed = read_wbs(inputs).links[code], network.closed[code]
        years = link.parts if dict(link.amount).keys().isdisjoint(closed) else link.amount
        past = [term for term in years if term[0] in closed]
        if link.role is Role.ROW and len(past) < len(years):
            found[code] = past, [term for term in years if term[0] not in closed]
    return found


def _responses(
    inputs: Inputs, variables: Mapping[str, Variable], rows: Mapping[str, tuple[Cells, Cells]]
) -> dict[str, _Response]:
    """Each input is tried by itself, with the closed cells calculated like any others."""
    simulation = read_simulation(inputs)
    typed, calls = simulation.network.typed, simulation.calls
    names, points = [*typed, *calls], points_in(inputs, variables)
    count = 1 + 2 * len(names)
    tried = {name: np.full(count, points[name]) for name in names}
    places = {name: [0, 1 + 2 * n, 2 + 2 * n] for n, name in enumerate(names)}
    for name, own in places.items():
        tried[name][own[1:]] = variables[name].ordered(inputs.setting(TRIALS))[[0, -1]]
    sums: dict[str, Cells] = {_VALUE + n: [(simulation.named[n].cell, 1.0)] for n in names}
    for code, cells in rows.items():
        sums[_CLOSED + code], sums[_OPEN + code] = cells
    chances = defaultdict[RiskCall, Floats](lambda: np.full(count, at_risk.STATIC))
    chances |= {given.call: tried[name] for name, given in calls.items()}
    values = {cell: tried[name] for name, cell in typed.items()}
    flow = Flow(workbook(inputs), values, {}, sums, is_strict=False)
    try:
        run = flow.run(sums, values, _unchanged, count, at_risk.Draws(chances, count), True)
    except InputError:  # The trials themselves need no closed cell's formula.
        return {}
    closed, to_come = (np.array([run.sums[kind + c] for c in rows]) for kind in (_CLOSED, _OPEN))
    return {
        name: _Response(run.sums[_VALUE + name][own], closed[:, own], to_come[:, own])
        for name, own in places.items()
    }


def _unchanged(key: str, amount: Floats, part: slice) -> Floats:
    return amount


def _changes(amounts: Floats) -> Floats:
    """At the input's two ends."""
    changes = amounts[:, 1:] - amounts[:, :1]
    return np.where(np.abs(changes) > _NOISE * np.abs(amounts[:, :1]), changes, 0.0)


def _crosses(response: _Response) -> Flags:
    """By row, whether the open years gain what the closed ones lose, or the other way round."""
    past, to_come = _changes(response.closed), _changes(response.open)
    return np.asarray((np.abs(past + to_come) < _CANCELLED * np.abs(past)).any(axis=1))


def _dates_the_past(response: _Response, through: int) -> Flags:
    """By row, whether it goes by a year that can be closed. Typed actuals show no other sign."""
    years = response.values
    are_whole = all(year.is_integer() and is_a_year(year) for year in years.tolist())
    are_years = are_whole and np.ptp(years) <= _WIDEST_YEARS
    is_past = are_years & (np.minimum(years[1:], years[0]) <= through)
    return np.asarray((is_past & (_changes(response.open) != 0)).any(axis=1))

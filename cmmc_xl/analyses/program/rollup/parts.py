"""The total's elements, and what drives it."""

from collections.abc import Mapping

from cmmc_xl.analyses.core.estimate import Driver, Estimate, Part
from cmmc_xl.analyses.program.rollup import results
from cmmc_xl.analyses.program.rollup.running import joined, points_to_go, read_program, rolled_up
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.schema import RISKS, code_key
from cmmc_xl.analyses.program.wbs.growing import growing_rows
from cmmc_xl.analyses.program.wbs.model import Wbs
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.engine.rollup.tree import TOTAL
from cmmc_xl.inputs.reader import Inputs


def parts(inputs: Inputs) -> list[Part]:
    wbs = read_wbs(inputs)
    points = results.points_by_line(inputs)
    trials = rolled_up(inputs).rows
    parts = []
    for code, level in wbs.tree.levels().items():
        part = Part(_part_key(wbs, code), wbs.label(code), points[code], trials[code], level)
        parts.append(part._replace(is_own=wbs.is_own_estimate(code)))
    systemic = systemic_risk(inputs)
    return [*parts, systemic.part] if systemic else parts


def _part_key(wbs: Wbs, code: str) -> str:
    """An element stays the same once a risk falls on it, but a risk that is moved is another."""
    place = wbs.entries[code].place
    if place and place.records.spec is RISKS:
        return code_key(f"{wbs.shown(code)} on {wbs.shown(wbs.entries[code].parent)}")
    return code_key(wbs.shown(code))


def drivers(inputs: Inputs) -> list[Driver]:
    if joined(inputs):
        from cmmc_xl.analyses.program.rollup.swings import drivers_of

        typed = drivers_of(inputs, TOTAL)
    else:
        typed = row_drivers(inputs, {TOTAL: 1.0})
    typed += slip_drivers(inputs, {TOTAL: 1.0})
    systemic = systemic_risk(inputs)
    return [*typed, systemic.driver()] if systemic else typed


def slip_drivers(inputs: Inputs, factors: Mapping[str, float]) -> list[Driver]:
    """The schedule, if any row grows with it."""
    if not growing_rows(inputs):
        return []
    from cmmc_xl.analyses.program.rollup.time.following import slip_driver

    return slip_driver(inputs, read_program(inputs).weights(factors))


def own_trials(inputs: Inputs, code: str) -> Floats:
    """A row's cost to go, were the schedule to go as planned."""
    if code not in growing_rows(inputs):
        return rolled_up(inputs).to_go(code)
    from cmmc_xl.analyses.program.rollup.time.following import without_time

    return without_time(inputs, code)


def row_drivers(inputs: Inputs, factors: Mapping[str, float]) -> list[Driver]:
    """For a WBS that no formula moves, and a total in which each code counts by its factor.

    A percentage row's share of the variance is its whole amount's, as in the roll-up. But only its
    own percentage moves it alone: the rest is the doing of its base.
    """
    wbs, program, rollup = read_wbs(inputs), read_program(inputs), rolled_up(inputs)
    weights, points = program.weights(factors), points_to_go(inputs)
    found = []
    for code in sorted(program.varying & wbs.rows.keys()):
        element, trials, label = program.elements[code], rollup.rows[code], wbs.label(code)
        if code in growing_rows(inputs):
            trials = own_trials(inputs, code) + element.spent
        if not element.varies and element.of is None:
            continue
        if element.of is None:
            alone = Estimate(label, trials, points[code] + element.spent).as_driver(weights[code])
        else:
            share = Estimate(label, element.ordered(len(trials)), element.point)
            alone = share.as_driver(weights[code] * points[element.of])
        found.append(alone._replace(effect=trials, weight=factors.get(code, 1.0)))
    return found

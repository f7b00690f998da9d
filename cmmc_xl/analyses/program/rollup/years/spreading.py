"""Each trial's cost by appropriation and fiscal year, in the base year's prices."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from cmmc_xl.analyses.program.rollup.coverage import coverage
from cmmc_xl.analyses.program.rollup.results import means
from cmmc_xl.analyses.program.rollup.running import (
    joined,
    moved_years,
    points_to_go,
    read_program,
    rolled_up,
)
from cmmc_xl.analyses.program.rollup.systemic import systemic_risk
from cmmc_xl.analyses.program.rollup.years.factors import read_funding
from cmmc_xl.analyses.program.rollup.years.moved import MovedYears
from cmmc_xl.analyses.program.rollup.years.phasing import as_shares, phasing_of
from cmmc_xl.analyses.program.wbs.closed import closed_through
from cmmc_xl.analyses.program.wbs.growing import slipping_rows
from cmmc_xl.analyses.program.wbs.reading import read_wbs
from cmmc_xl.engine.arrays import Floats
from cmmc_xl.inputs.reader import Inputs, once

if TYPE_CHECKING:
    from cmmc_xl.analyses.program.wbs.ties import Span

_ROWS_AT_ONCE = 128
Amounts: TypeAlias = tuple[int, int, Floats]
"""The places of an appropriation and a year, and what it has in each trial."""


@once
def row_points(inputs: Inputs) -> dict[str, float]:
    """Each row's point estimate to go, scaled to add up to any that a parent states."""
    tree, phased = read_wbs(inputs).tree, phasing_of(inputs).shares
    scaled = dict(points_to_go(inputs))
    spent = read_program(inputs).spent
    expected = {code: means(inputs)[code] - spent[code] for code in tree.codes}
    for code in reversed(tree.order({})):
        children = [c for c in tree.children[code] if c in phased or tree.children[c]]
        if not children:
            continue
        options = ([by[child] for child in children] for by in (scaled, expected))
        weights = next((w for w in options if sum(w)), [1.0] * len(children))
        factor = scaled[code] / sum(weights)
        scaled |= {child: weight * factor for child, weight in zip(children, weights, strict=True)}
    return scaled


def moved_grid(inputs: Inputs, moved: MovedYears, code: str) -> Floats:
    """The mean of a row whose formulas give its years."""
    phasing = phasing_of(inputs)
    grid = np.zeros(phasing.spent.shape)
    for year, mean in moved.means[code].items():
        grid[phasing.place(moved.appropriations[code], year)] = mean
    return grid


@once
def point_grid(inputs: Inputs) -> Floats:
    phasing, whole = phasing_of(inputs), joined(inputs)
    grid = phasing.spent.copy()
    for code, shares in phasing.shares.items():
        if whole and whole.points.years.means.get(code):
            shares = as_shares(moved_grid(inputs, whole.points.years, code))
        amounts = row_points(inputs)[code] * shares
        if code in slipping_rows(inputs):
            _add_moved(inputs, grid[..., None], slipping_rows(inputs)[code], _each_year(amounts))
        else:
            grid += amounts
    return grid


def spread(
    inputs: Inputs,
    to_go: Callable[[str], Floats],
    moved: MovedYears,
    weights: Mapping[str, float] | None = None,
) -> Floats:
    """By appropriation, year and trial, the rows' costs to go, each times its weight."""
    phasing = phasing_of(inputs)
    grid = np.zeros((*phasing.spent.shape, moved.trials))
    by_span = defaultdict["Span | None", dict[str, float]](dict)
    for code in phasing.shares:
        weight = 1.0 if weights is None else weights[code]
        if weight and code not in moved.means:
            by_span[slipping_rows(inputs).get(code)][code] = weight
    for span, rows in by_span.items():
        _add_moved(inputs, grid, span, _planned(inputs, rows, to_go))

    def weighted(appropriation: str, year: int, amounts: Floats) -> Amounts:
        weight = 1.0 if weights is None else _mean_weight(moved, weights, appropriation, year)
        return *phasing.place(appropriation, year), weight * amounts

    _add_moved(inputs, grid, None, (weighted(*at, own) for at, own in moved.amounts.items()))
    for (span, appropriation, year), amounts in moved.slipping.items():
        _add_moved(inputs, grid, None, [weighted(appropriation, year, -amounts)])
        _add_moved(inputs, grid, span, [weighted(appropriation, year, amounts)])
    return grid


def _planned(
    inputs: Inputs, weights: Mapping[str, float], to_go: Callable[[str], Floats]
) -> Iterator[Amounts]:
    """Some rows' costs, in the years that they are planned for."""
    phasing, shares = phasing_of(inputs), {}
    for code, weight in weights.items():
        own = phasing.shares[code]
        shares[code] = weight * phasing.reserve_shares.get(code, own)
        if code in phasing.reserve_shares:
            yield from _each_year(row_points(inputs)[code] * (weight * own - shares[code]))
    for kind in range(len(phasing.appropriations)):
        paid = [code for code, own in shares.items() if own[kind].any()]
        for start in range(0, len(paid), _ROWS_AT_ONCE):
            codes = paid[start : start + _ROWS_AT_ONCE]
            by_year = np.transpose([shares[code][kind] for code in codes])
            places = np.flatnonzero(by_year.any(axis=1))
            amounts = by_year[places] @ np.array([*map(to_go, codes)])
            yield from zip(repeat(kind), places.tolist(), amounts, strict=False)


def _each_year(grid: Floats) -> Iterator[Amounts]:
    return ((kind, place, grid[kind, place]) for kind, place in np.argwhere(grid).tolist())


def _add_moved(
    inputs: Inputs, grid: Floats, span: "Span | None", planned: Iterable[Amounts]
) -> None:
    """To a grid of trials, or of the plan alone. With no span, each stays in its year."""
    if span is None:
        for kind, place, amounts in planned:
            grid[kind, place] += amounts
        return
    from cmmc_xl.analyses.program.rollup.time.following import YearMover

    mover, years = YearMover(inputs, span, grid.shape[-1] > 1), phasing_of(inputs).years
    first_open = (closed_through(inputs) or 0) + 1
    for kind, place, amounts in planned:
        mover.add(grid[kind], years, first_open, int(years[place]), amounts)


def _mean_weight(
    moved: MovedYears, weights: Mapping[str, float], appropriation: str, year: int
) -> float:
    """Such rows' trials are only kept as their sum."""
    codes = [code for code, own in moved.appropriations.items() if own == appropriation]
    sizes = [abs(moved.means[code].get(year, 0.0)) for code in codes]
    return float(np.average([weights[code] for code in codes], weights=sizes)) if any(sizes) else 0


@once
def plain_grid(inputs: Inputs) -> Floats:
    """The costs to go, without systemic risk."""
    read_funding(inputs)
    return spread(inputs, rolled_up(inputs).to_go, moved_years(inputs))


@dataclass(frozen=True, eq=False)
class SystemicGrid:
    """Kept in its factors, as it would take as much memory as the costs do."""

    covered: Floats
    """By appropriation, year and trial."""
    scale: Floats
    """By trial, what it adds for each unit of those costs."""
    others: list[tuple[Floats, Floats]]
    """The rest of it: shares of appropriations and years, each with the trials that they spread."""

    def of(self, kind: int) -> Floats:
        """One appropriation's, by year and trial."""
        rest = (np.outer(shares[kind], trials) for shares, trials in self.others if trials.any())
        return sum(rest, self.covered[kind] * self.scale)


@once
def systemic_grid(inputs: Inputs) -> SystemicGrid | None:
    """In each trial, systemic risk falls as the costs that it covers do."""
    if (systemic := systemic_risk(inputs)) is None:
        return None
    covered, weights = plain_grid(inputs), coverage(inputs).covered
    if set(weights.values()) != {1}:
        covered = spread(inputs, rolled_up(inputs).to_go, moved_years(inputs), weights)
    totals = covered.sum(axis=(0, 1))
    is_empty = np.abs(totals) <= 1e-9 * np.abs(totals).max()
    taken = _reserves_taken(inputs, -float(systemic.shift.mean()))
    rest = systemic.trials - taken.sum() * systemic.shift
    scale = np.divide(rest, totals, out=np.zeros_like(rest), where=~is_empty)
    usual = as_shares(covered.mean(axis=-1))
    return SystemicGrid(covered, scale, [(taken, systemic.shift), (usual, rest * is_empty)])


def _reserves_taken(inputs: Inputs, taken: float) -> Floats:
    """What a good record takes comes first out of the ranges' own skew, and not a firm cost's year.

    These are the shares of it that each appropriation and year gives up in that way.
    """
    to_go = point_grid(inputs) - phasing_of(inputs).spent
    skew: Floats = np.maximum(plain_grid(inputs).mean(axis=-1) - to_go, 0)
    return skew / max(taken, float(skew.sum())) if taken > 0 else np.zeros_like(skew)


def trials_of(inputs: Inputs, kind: int) -> Floats:
    """One appropriation's whole cost, by year and trial."""
    trials: Floats = plain_grid(inputs)[kind] + phasing_of(inputs).spent[kind, :, None]
    if (systemic := systemic_grid(inputs)) is not None:
        trials += systemic.of(kind)
    return trials

"""The roll-up: sample the elements, and sum them up the tree."""

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, reduce
from typing import TypeAlias

import numpy as np

from cmmc_xl.engine.arrays import Flags, Floats, arranged_like
from cmmc_xl.engine.ranges.copula import NormalScores, Pairs
from cmmc_xl.engine.ranges.distributions import ThreePoint
from cmmc_xl.engine.ranges.sample import loading_for, scores_by_name
from cmmc_xl.engine.ranges.variables import Company, Variable
from cmmc_xl.engine.rollup.results import TreeTrials
from cmmc_xl.engine.rollup.tree import TOTAL, Tree

_SHARES = np.linspace(0, 1, 201)
Rework: TypeAlias = Callable[[Mapping[str, Floats]], Mapping[str, Floats]]
"""From every element's draws, the trials of those elements that formulas move."""


@dataclass(frozen=True)
class Element(Variable):
    """A row of a WBS that holds an estimate."""

    of: str | None = None
    """The code of the row that it is a fraction of."""
    worked_point: float | None = None
    """Its point value, if it has a formula that other rows or uncertain cells move."""
    is_moved: bool = False
    """Whether anything that moves it varies."""
    spent: float = 0.0
    """What it has cost already. All else here is about its cost to go."""
    arrears: float = 0.0
    """For a fraction, what is still to be paid on the part of its base that is spent."""

    @property
    def point(self) -> float:
        return super().point if self.worked_point is None else self.worked_point


@dataclass(frozen=True)
class Program:
    """Every code of the tree that has no children has an element."""

    tree: Tree
    elements: Mapping[str, Element]
    correlation: float = 0.0
    """The least rank correlation between two rows that are not in `pairs`."""
    pairs: Pairs = field(default_factory=dict)

    @cached_property
    def order(self) -> list[str]:
        return self.tree.order({c: e.of for c, e in self.elements.items() if e.of is not None})

    @cached_property
    def varying(self) -> set[str]:
        """The codes whose amounts can differ from trial to trial."""
        varying: set[str] = set()
        for code in self.order:
            element = self.elements.get(code)
            parts = self.tree.children[code] if element is None else [element.of]
            own = element and (element.varies or element.is_moved)
            if own or not varying.isdisjoint(parts):
                varying.add(code)
        return varying

    @cached_property
    def spent(self) -> dict[str, float]:
        spent: dict[str, float] = {}
        for code in self.order:
            below = (spent[child] for child in self.tree.children[code])
            spent[code] = self.elements[code].spent if code in self.elements else math.fsum(below)
        return spent

    def to_go(self, stated: Mapping[str, float]) -> dict[str, float]:
        """Each code's point estimate of that: as stated, or else from its most likely values."""
        points: dict[str, float] = {}
        for code in self.order:
            if code in stated:
                points[code] = stated[code]
            elif element := self.elements.get(code):
                base = 1 if element.of is None else points[element.of]
                points[code] = element.point * base + element.arrears
            else:
                points[code] = math.fsum(points[child] for child in self.tree.children[code])
        return points

    def weights(self, direct: Mapping[str, float] = {TOTAL: 1.0}) -> dict[str, float]:
        """How far a weighted sum of codes moves with each, with the fractions that follow it."""
        weights = dict.fromkeys(self.order, 0.0) | dict(direct)
        for code in reversed(self.order):
            for child in self.tree.children[code]:
                weights[child] += weights[code]
            element = self.elements.get(code)
            if element and element.of is not None:
                weights[element.of] += weights[code] * element.point
        return weights


def amount_in(program: Program, draws: Mapping[str, Floats], code: str) -> Floats:
    """A code's cost to go, from the elements' draws."""
    if (element := program.elements.get(code)) is None:
        return reduce(np.add, (amount_in(program, draws, c) for c in program.tree.children[code]))
    if element.of is None:
        return draws[code]
    return draws[code] * amount_in(program, draws, element.of) + element.arrears


def roll_up(program: Program, normal: NormalScores, rework: Rework | None = None) -> TreeTrials:
    """Raises `Circular` or `Impossible`."""
    codes, elements = program.tree.codes, program.elements
    trials = np.zeros((len(codes), normal.trials))
    rows = dict(zip(codes, trials, strict=True))
    for code, values in _sampled(program, normal):
        rows[code][:] = values
    paired = {code for pair in program.pairs for code in pair}
    fractions = {code: rows[code].copy() for code in paired if elements[code].of is not None}
    varying = program.varying
    draws = {}
    for code, values in (rework(rows) if rework else {}).items():
        if elements[code].varies:
            draws[code] = rows[code].copy()
        rows[code][:] = values
    for code in program.order:
        if code in elements and (base := elements[code].of) is not None:
            rows[code] *= rows[base]
            rows[code] += elements[code].arrears
        # Fixed amounts are added as the point estimate's are, which leaves no reserve of rounding.
        children = program.tree.children[code]
        if code not in elements:
            rows[code] += math.fsum(rows[child][0] for child in children if child not in varying)
        for child in filter(varying.__contains__, children):
            rows[code] += rows[child]
    trials += np.array([program.spent[code] for code in codes])[:, None]
    return TreeTrials(codes, trials, draws | fractions, program.spent)


def weighted_sums(
    program: Program, normal: NormalScores, weightings: Sequence[Mapping[str, float]]
) -> Floats:
    """For each weighting of the elements, the trials of their cost to go.

    It takes little memory, as each row is added in when it is drawn.
    """
    sums = np.zeros((len(weightings), normal.trials))

    def add(code: str, values: Floats) -> None:
        for row, weights in zip(sums, weightings, strict=True):
            if weight := weights.get(code):
                row += values if weight == 1 else weight * values

    bases = {code: e.of for code, e in program.elements.items() if e.of is not None}
    kept = {code: np.zeros(normal.trials) for code in (TOTAL, *bases, *bases.values())}
    holders = {TOTAL: TOTAL}  # For each code, the nearest kept row at or above it.
    for code in program.tree.levels():
        holders[code] = code if code in kept else holders[program.tree.parents[code]]
    for code, values in _sampled(program, normal):
        if holders[code] != TOTAL:
            kept[holders[code]] += values
        if code not in bases:
            add(code, values)
    for code in program.order:
        if code in bases:
            kept[code] *= kept[bases[code]]
            kept[code] += program.elements[code].arrears
            add(code, kept[code])
        if code in kept and code != TOTAL:
            kept[holders[program.tree.parents[code]]] += kept[code]
    return sums


def free_risks(program: Program, normal: NormalScores, codes: Collection[str]) -> dict[str, Flags]:
    """For risks that cost nothing, the trials in which they would occur if they cost something."""
    priced = {code: replace(program.elements[code], spread=ThreePoint(1, 1, 1)) for code in codes}
    whole = replace(program, elements={**program.elements, **priced})
    own = _loadings(program, normal.trials)
    sampled = Company({code: program.elements[code] for code in own}, own, program.pairs)
    beside = normal.beside if normal.beside.variables else sampled
    trials = _sampled(whole, replace(normal, company=Company(), beside=beside))
    return {code: values != 0 for code, values in trials if code in priced}


def _sampled(program: Program, normal: NormalScores) -> Iterator[tuple[str, Floats]]:
    """Each element's trials. Those of a fraction are not yet multiplied by its base."""
    elements, loadings = program.elements, _loadings(program, normal.trials)
    for code, scores in scores_by_name(elements, loadings, program.pairs, normal):
        yield code, arranged_like(elements[code].ordered(normal.trials), scores)
    for code in sorted(elements.keys() - loadings.keys()):
        yield code, elements[code].ordered(normal.trials)


def _loadings(program: Program, trials: int) -> dict[str, float]:
    """How closely each uncertain element follows the common factor.

    A fraction of another row follows it through that row already, so the fraction itself gets
    only what is still lacking. To tell, rows are linearised as (mean, common SD, own variance).
    """
    full = loading_for(program.correlation)
    loadings = {code: full for code, element in program.elements.items() if element.varies}
    if not any(program.elements[code].of is not None for code in loadings) or full in (0, 1):
        return loadings
    parts: dict[str, Floats] = {}
    for code in program.order:
        if (element := program.elements.get(code)) is None:
            parts[code] = sum((parts[c] for c in program.tree.children[code]), np.zeros(3))
            continue
        base, common, own = (1.0, 0.0, 0.0) if element.of is None else parts[element.of]
        values = element.ordered(trials)
        mean, spread = values.mean(), values.std() * abs(base)
        tried = np.array([full]) if element.of is None else full * _SHARES
        commons = abs(mean) * common + spread * tried
        owns = mean**2 * own + spread**2 * (1 - tried**2)
        enough = commons**2 >= full**2 * (commons**2 + owns)
        least = enough.argmax() if enough.any() else -1
        parts[code] = np.array([mean * base, commons[least], owns[least]])
        if code in loadings:
            loadings[code] = float(tried[least])
    return loadings

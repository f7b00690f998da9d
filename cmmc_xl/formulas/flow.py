"""Trials through a workbook in which some amounts are changed on top of their own formulas.

A typed cell is replaced. A group of cells, such as a row of years, is first calculated from all
that it depends on, then scaled to a new amount, and then typed in for the formulas after it.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, reduce
from graphlib import CycleError, TopologicalSorter
from operator import or_
from typing import NamedTuple, TypeAlias

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.cells.problems import refusal
from cmmc_xl.engine.ranges.at_risk import RiskDistribution
from cmmc_xl.formulas.influence import Influence, members
from cmmc_xl.formulas.model import FormulaModel
from cmmc_xl.formulas.precedents import bounds
from cmmc_xl.formulas.risk import RiskCall
from cmmc_xl.formulas.sheet import area_of
from cmmc_xl.formulas.trials import Draw
from cmmc_xl.formulas.values import Array
from cmmc_xl.formulas.workbook import Workbook

Terms: TypeAlias = Sequence[tuple[Area, float]]
"""A weighted sum of cells."""
Change: TypeAlias = Callable[[str, Array, slice], Array]
"""Gives a group's new amount, from its key, its calculated amount, and which trials those are."""
ChangeByYear: TypeAlias = Callable[[str, Array, slice, Array], Array]
"""The same for an amount that has years, from their calculated cells too, a row for each."""

_MOST_VALUES = 12_000_000
"""Of the groups' cells, and of the outputs, that are held at once."""


class Group(NamedTuple):
    amount: Terms
    parts: Terms = ()
    """Other cells with the same sum, such as the years of a row's total."""
    is_wanted: bool = True
    """Whether its own amount may be asked for. If not, it matters only to what reads it."""
    members: Sequence[tuple[str, float]] = ()
    """The keys, with weights, whose sum it is known to be. Its one cell is then not calculated."""
    closed: Collection[Area] = ()
    """Those of its cells that take no part of a change in its amount."""

    @property
    def cells(self) -> list[Area]:
        return [*dict.fromkeys(cell for cell, _ in (*self.amount, *self.parts))]


@dataclass
class Flowed:
    sums: dict[str, Array]
    cautions: list[str]


@dataclass
class _Batch:
    """Some of a run's trials, and the cells that have been typed in so far."""

    part: slice
    draw: Draw | None
    errors_as_nan: bool
    values: dict[Area, Array]
    change: Change
    by_year: ChangeByYear | None
    subtotals: dict[str, Array] = field(default_factory=dict)
    """For each group that has members, the sum of those so far."""
    cautions: list[str] = field(default_factory=list)

    @property
    def trials(self) -> int:
        return int(self.part.stop - self.part.start)

    def drawn(self, call: RiskCall, distribution: RiskDistribution, trials: Array) -> Array:
        assert self.draw
        return np.asarray(self.draw(call, distribution, trials + self.part.start))


class Flow:
    """`sums` are what may be wanted, beside the groups' amounts. No cell is in two groups.

    Unless `is_strict`, a formula that cannot be calculated keeps its value if it reads nothing that
    changes. `constants` keep their values whatever they read. `years` are the cells, year by
    year, of some of the groups and sums. `filtered` is as for `FormulaModel`.
    """

    def __init__(
        self,
        book: Workbook,
        typed: Collection[Area],
        groups: Mapping[str, Group],
        sums: Mapping[str, Terms],
        is_strict: bool,
        constants: Collection[Area] = (),
        years: Mapping[str, Sequence[Area]] = {},
        filtered: Collection[Area] = (),
    ) -> None:
        self._book, self._typed, self._groups, self._sums = book, set(typed), groups, sums
        self._constants, self._years, self._filtered = set(constants), years, filtered
        self._keys = ["the typed cells", *groups]
        places = [
            [*map(book.place, cells)] for cells in (typed, *(g.cells for g in groups.values()))
        ]
        influence = Influence(book, places, is_strict, map(book.place, constants))
        self._numbers = {key: number for number, key in enumerate(groups, 1)}
        self._reads: dict[str, int] = {}
        """By key, the groups that it depends on. The first bit is for the typed cells."""
        for key, terms in sums.items():
            cells = [*(cell for cell, _ in terms), *years.get(key, ())]
            self._reads[key] = influence.on_cells(map(book.place, cells))
        waiting = reduce(or_, self._reads.values(), 0)
        waiting |= sum(1 << n for n, group in enumerate(groups.values(), 1) if group.is_wanted)
        searched = 1
        while waiting := waiting & ~searched:
            searched |= waiting
            for number in members(waiting):
                key = self._keys[number]
                self._reads[key] = self._read_by(groups[key], influence) & ~(1 << number)
                waiting |= self._reads[key]
        self._sum_of = {m: (key, w) for key, group in groups.items() for m, w in group.members}
        self._read = set(map(area_of, influence.read))
        self._frozen = set(map(area_of, (*influence.opaque, *influence.constants)))
        self._models: dict[tuple[str, ...], FormulaModel] = {}
        self._boxes = influence.boxes
        self.statistics = influence.statistics

    def _read_by(self, group: Group, influence: Influence) -> int:
        if group.members:
            return sum(1 << self._numbers[key] for key, _ in group.members)
        calculated = [self._book.place(cell) for cell in group.cells if cell not in self._typed]
        return influence.on_formulas(calculated) | (len(calculated) < len(group.cells))

    def is_reached(self, key: str) -> bool:
        """Whether anything that changes, other than itself, can move it."""
        return bool(self._reads.get(key))

    def has_moving_years(self, key: str) -> bool:
        return key in self._years and self._is_calculated(key)

    def _is_calculated(self, key: str) -> bool:
        return self.is_reached(key) and not (key in self._groups and self._groups[key].members)

    def groups_behind(self, keys: Iterable[str]) -> set[str]:
        """All that they depend on, directly or not."""
        found, waiting = 0, reduce(or_, (self._reads[key] for key in keys), 0) & ~1
        while waiting:
            found |= waiting
            reads = (self._reads[self._keys[number]] for number in members(waiting))
            waiting = reduce(or_, reads, 0) & ~found & ~1
        return {self._keys[number] for number in members(found)}

    @cached_property
    def _checked(self) -> list[FormulaModel]:
        """The formulas behind all that is reached."""
        wanted = [*self._sums, *(key for key, group in self._groups.items() if group.is_wanted)]
        stages = self._stages([*filter(self.is_reached, wanted)])
        return [self._model(tuple(keys)) for keys in stages if self._is_calculated(keys[0])]

    @property
    def calls(self) -> list[RiskCall]:
        return [*dict.fromkeys(call for model in self._checked for call in model.calls)]

    @property
    def checked(self) -> int:
        """How many cells gave their saved values."""
        return sum(model.checked for model in self._checked)

    @property
    def calculated(self) -> int:
        return sum(model.calculated for model in self._checked)

    @property
    def unused(self) -> list[Area]:
        """The typed cells that reach nothing. A run may find that OFFSET reaches more."""
        return [*self._typed.intersection(*(model.unused for model in self._checked))]

    @property
    def path(self) -> list[Area]:
        """A rectangle on each sheet, around the cells in use that anything here depends on."""
        boxes = (box.in_use for box in self._boxes)
        areas = [box.area for box in boxes if box]
        areas += [area for model in self._models.values() for area in model.path]
        areas += [cell for terms in self._sums.values() for cell, _ in terms]
        return sorted(bounds(areas))

    def run(
        self,
        keys: Collection[str],
        values: Mapping[Area, Array],
        change: Change,
        trials: int,
        draw: Draw | None = None,
        errors_as_nan: bool = False,
        by_year: ChangeByYear | None = None,
    ) -> Flowed:
        """The sums and the groups' new amounts that `keys` name. Raises as `FormulaModel.run`.

        `by_year` takes the place of `change` for the keys that have moving years, and keeps
        whatever it wants of them.
        """
        stages = self._stages(keys)
        needed = [self._groups[key] for stage in stages for key in stage if key in self._groups]
        held = sum(cell in self._read for group in needed for cell in group.cells)
        size = max(_MOST_VALUES // max(held, 1), 1)
        kept = (key for key in keys if not (by_year and self.has_moving_years(key)))
        flowed = Flowed({key: np.empty(trials) for key in kept}, [])
        for start in range(0, trials, size):
            part = slice(start, min(start + size, trials))
            given = {
                cell: each[part] for cell, each in values.items() if cell not in self._constants
            }
            batch = _Batch(part, draw, errors_as_nan, given, change, by_year)
            for stage in stages:
                for key, amount in self._run_stage(stage, batch):
                    if key in flowed.sums:
                        flowed.sums[key][part] = amount
            flowed.cautions = flowed.cautions or batch.cautions
        return flowed

    def _stages(self, keys: Collection[str]) -> list[list[str]]:
        """Each stage needs only the earlier ones, and has few enough cells to hold at once."""
        wanted = {*keys, *self.groups_behind(keys)}
        needs = {
            key: [self._keys[number] for number in members(reads & ~1)]
            for key, reads in self._reads.items()
            if key in wanted
        }
        try:
            order = [*TopologicalSorter(needs).static_order()]
        except CycleError as error:
            first, second = (self._groups[key].cells[0] for key in error.args[1][:2])
            raise refusal(
                first,
                f"This amount and {second} depend on each other, and both have a range or a risk.",
                "Keep one of the two, or give ranges to their inputs instead.",
            ) from None
        levels: dict[str, int] = {}
        for key in order:
            levels[key] = max((levels[other] for other in needs[key]), default=0) + self.is_reached(
                key
            )
        by_level = defaultdict[tuple[int, bool], list[str]](list)
        for key in needs:
            by_level[levels[key], self._is_calculated(key)].append(key)
        return [piece for level in sorted(by_level) for piece in self._pieces(by_level[level])]

    def _pieces(self, keys: Sequence[str]) -> Iterator[list[str]]:
        piece, count = list[str](), 0
        for key in keys:
            cells = len(self._outputs(key))
            if piece and count + cells > _MOST_VALUES // 10_000:
                yield piece
                piece, count = [], 0
            piece.append(key)
            count += cells
        yield piece

    def _outputs(self, key: str) -> list[Area]:
        """The cells that must be calculated for it."""
        group = self._groups.get(key) or Group(self._sums[key])
        read = (cell for cell, _ in group.parts if cell in self._read or cell in group.closed)
        years = self._years[key] if self.has_moving_years(key) else ()
        return [*dict.fromkeys([*(cell for cell, _ in group.amount), *read, *years])]

    def _model(self, keys: tuple[str, ...]) -> FormulaModel:
        if keys not in self._models:
            reads = reduce(or_, (self._reads[key] for key in keys))
            earlier = (self._groups[self._keys[number]] for number in members(reads & ~1))
            given = {cell for group in earlier for cell in group.cells if cell in self._read}
            outputs = sorted({c for key in keys for c in self._outputs(key)} - self._constants)
            inputs = sorted(given | self._typed | self._frozen)
            self._models[keys] = FormulaModel(self._book, inputs, outputs, self._filtered)
        return self._models[keys]

    def _run_stage(self, keys: Sequence[str], batch: _Batch) -> Iterator[tuple[str, Array]]:
        calculated: Mapping[Area, Array] = {}
        if self._is_calculated(keys[0]):
            draw = batch.drawn if batch.draw else None
            run = self._model(tuple(keys)).run(
                batch.values, batch.trials, draw, batch.errors_as_nan
            )
            batch.cautions += run.cautions
            calculated = run.outputs
        for key in keys:
            found = {
                cell: calculated[cell] if cell in calculated else self._book.number(cell)
                for cell in self._outputs(key)
            }
            group = self._groups.get(key)
            amount = changed = np.zeros(batch.trials)
            for cell, weight in group.amount if group else self._sums[key]:
                amount += weight * found[cell]
            if batch.by_year and self.has_moving_years(key):
                years = np.empty((len(self._years[key]), batch.trials))
                for row, cell in zip(years, self._years[key], strict=True):
                    row[:] = found[cell]
                changed = batch.by_year(key, amount, batch.part, years)
            elif group:
                changed = batch.change(key, batch.subtotals.pop(key, amount), batch.part)
            if group:
                batch.values |= self._scaled(group, found, amount, changed)
            if key in self._sum_of:
                whole, weight = self._sum_of[key]
                batch.subtotals[whole] = batch.subtotals.get(whole, 0.0) + weight * changed
            yield key, changed

    def _scaled(
        self, group: Group, found: Mapping[Area, Array | float], old: Array, new: Array
    ) -> dict[Area, Array]:
        """The cells that others read, with the open ones in proportion. Zeros grow equally."""
        scaled: dict[Area, Array] = {}
        for terms in group.amount, group.parts:
            read = [cell for cell, _ in terms if cell in self._read and cell not in self._constants]
            if not read:
                continue
            closed = sum(weight * found[cell] for cell, weight in terms if cell in group.closed)
            is_zero = np.abs(old - closed) <= 1e-12 * np.abs(closed)
            factor = np.divide(new - closed, old - closed, out=np.ones(len(old)), where=~is_zero)
            weights = sum(weight for cell, weight in terms if cell not in group.closed) or 1
            added = np.where(is_zero, (new - closed) / weights, 0.0) if is_zero.any() else None
            for cell in read:
                if cell in group.closed:
                    scaled[cell] = np.broadcast_to(found[cell], len(old))
                elif added is None:
                    scaled[cell] = found[cell] * factor
                else:
                    scaled[cell] = found[cell] * factor + added
        return scaled

"""Calculates the path once, for many trials at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from cmmc_xl.cells.problems import Problem
from cmmc_xl.engine.ranges.at_risk import RiskDistribution
from cmmc_xl.formulas.blocks import Block, Result, block_of
from cmmc_xl.formulas.calculation import Calculation, Step
from cmmc_xl.formulas.risk import RiskCall
from cmmc_xl.formulas.sheet import Place, Sheet
from cmmc_xl.formulas.tracing import FIXED, UNSEEN, Trace
from cmmc_xl.formulas.values import (
    EMPTY,
    ERROR,
    MIXED,
    PENDING,
    VECTOR,
    Array,
    Value,
    all_numbers,
    box,
    collapsed,
    has_kind,
    highest_kind,
    simplest,
    stamped,
    without_blanks,
)
from cmmc_xl.formulas.workbook import Workbook

Draw: TypeAlias = Callable[[RiskCall, RiskDistribution, Array], Value]
"""Gives a call's values, from its distribution and the trials wanted. NaN becomes #NUM!."""

MOST_BYTES = 280_000_000
"""Of values held at once. Beyond it, the trials are run in batches."""

_VECTOR, _MIXED = box(VECTOR), box(MIXED)


def _own(value: Value) -> Value:
    """A copy of a row of an array, which would otherwise keep all of the array in memory."""
    return value if isinstance(value, float) or value.base is None else value.copy()


class Trials(Calculation):
    """`batch` numbers these trials among all of the run's.

    If the values held at once pass `MOST_BYTES`, the later half of the batch is dropped, and
    `trials` says how many remain.
    """

    def __init__(
        self,
        book: Workbook,
        trace: Trace,
        inputs: Mapping[Place, Value],
        batch: Array,
        draw: Draw | None,
    ) -> None:
        super().__init__(book, len(batch))
        self._trace, self._inputs, self._batch, self._draw = trace, inputs, batch, draw
        self._grids: dict[Sheet, Array] = {}
        self.origins: list[Place] = []
        """The cells in which errors arose. An error carries its place in this list, from 1."""
        self.swallowed: dict[Step, Array] = {}
        """The trials, as bits, in which a formula caught more errors than with the saved values."""
        for place, value in inputs.items():
            self._store(place, value)

    def grid(self, sheet: Sheet) -> Array:
        if (grid := self._grids.get(sheet)) is None:
            unknown = self._trace.marks[sheet] != FIXED
            grid = self._grids[sheet] = sheet.saved.copy()
            grid[: unknown.shape[0], : unknown.shape[1]][unknown] = PENDING
        return grid

    def run(self, path: Sequence[Step], releases: Sequence[Sequence[Step]]) -> None:
        """Calculate in order. A value that is needed after its release is calculated again."""
        for step, finished in zip(path, releases, strict=True):
            if step not in self.stored and step not in self.failed and self.attempt(step, {step}):
                self.settle(self._places(step)[:1])
            for old in finished:
                for place in self._places(old):
                    if self.vectors.pop(place, None) is not None:
                        self._grids[place[0]][place[1:]] = PENDING

    def _places(self, step: Step) -> list[Place]:
        if step.single:
            return [step.place]
        places = step.box.places(np.ones(step.box.shape, bool))
        return [place for place in places if place not in self._inputs]

    def calculate(self, step: Step) -> None:
        if step not in self._trace.varying and self._take_saved(step):
            return
        if problem := self._trace.checker.mismatches.get(step):
            self.failed[step] = problem
            return
        added = 1 if step.single else math.prod(step.box.shape)
        held = len(self.vectors) - len(self._inputs) + added
        while self.trials > 1 and 8 * self.trials * held > MOST_BYTES:
            self._halve()
        value = self.evaluate(step)
        if self.reached:
            self._trace.extend(step, self.reached)
        if type(self.catches) is not int:
            more = np.broadcast_to(np.asarray(self.catches) > step.catches, self.trials)
            if more.any():
                self.swallowed[step] = np.packbits(more)
        if step.single:
            self._store(step.place, value)
        else:
            block, (_, top, left) = block_of(value), step.place
            for place in self._places(step):
                self._store(place, _own(block.cell(place[1] - top, place[2] - left)))
        self.stored.add(step)

    def fitted(self, step: Step, result: Result) -> Any:
        whole = not step.single and self.subset is None and isinstance(result, Block)
        if whole and result.grid.shape == step.box.shape:  # type: ignore[union-attr]
            return result
        return super().fitted(step, result)

    def _halve(self) -> None:
        self.trials = -(-self.trials // 2)
        self._batch = self._batch[: self.trials]
        self.powers.clear()
        for place in list(self.vectors):
            self._store(place, simplest(self.vectors.pop(place)[: self.trials].copy()))

    def _take_saved(self, step: Step) -> bool:
        """For a cell off the path, which OFFSET may have reached, or which has no saved value."""
        if self._trace.mark(step.box) == UNSEEN:
            self._trace.search(step.box)
        if step in self._trace.varying:
            return False
        saved = self.book.saved
        saved.settle([step.place])
        if step in saved.failed:
            problem = saved.failed[step]
            cause = f"This cell has no saved value. {problem.cause}"
            self.failed[step] = Problem(
                problem.where, cause, "Open the workbook in Excel, and save it."
            )
        else:
            for place in self._places(step):
                self._store(place, saved.cell(*place))
        return True

    def _store(self, place: Place, value: Value) -> None:
        sheet, row, column = place
        if type(value) is float and value == value:
            self.grid(sheet)[row, column] = value
            return
        value = collapsed(value)
        if not (clean := all_numbers(value)) and highest_kind(np.asarray(value)) >= EMPTY:
            if place not in self._inputs:
                clean = all_numbers(value := collapsed(without_blanks(value)))
            if has_kind(value, ERROR):
                self.origins.append(place)
                value = stamped(value, len(self.origins))
        if isinstance(value, float):
            self.grid(sheet)[row, column] = value
            return
        self.vectors[place] = value
        self.grid(sheet)[row, column] = _VECTOR if clean else _MIXED

    def is_given(self, place: Place) -> bool:
        return place in self._inputs

    def draw(self, index: int, distribution: RiskDistribution) -> Value:
        if self._draw is None:
            return distribution.static
        call = self._trace.calls(self.book.step((self.sheet, self.row, self.column)))[index]
        if self.occurrence:
            call = replace(call, occurrence=self.occurrence)
        trials = self._batch if self.subset is None else self._batch[self.subset]
        return self._draw(call, distribution, trials)

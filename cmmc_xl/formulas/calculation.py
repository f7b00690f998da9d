"""Calculates formulas on demand, for one trial or for many at once."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from functools import reduce
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from cmmc_xl.cells.addresses import LAST_COLUMN
from cmmc_xl.cells.problems import Problem
from cmmc_xl.engine.ranges.at_risk import RiskDistribution, RiskFunction
from cmmc_xl.formulas.blocks import Range, Result, value_of
from cmmc_xl.formulas.parser import too_deep
from cmmc_xl.formulas.sheet import Box, Place, Sheet, area_of
from cmmc_xl.formulas.signals import DivergenceError, UnsupportedError
from cmmc_xl.formulas.syntax import Constant, Node
from cmmc_xl.formulas.values import (
    BLANK,
    EMPTY,
    UNKNOWN,
    VECTOR,
    Array,
    Value,
    as_array,
    boxed,
    highest_kind,
    kind_of,
    kinds,
    padded,
    reserve,
    simplest,
    without_blanks,
)

if TYPE_CHECKING:
    from cmmc_xl.formulas.workbook import Workbook

MOST_GROUPS = 150_000
"""In one run, how often formulas may be calculated for a group of trials on its own."""

Edges: TypeAlias = Callable[[int, int], tuple[int, int, int, int]]
"""A range's top, left, bottom and right, from the row and column of the formula that names it."""

_WHOLE_COLUMN = 65_535
_MOST_CELLS_CACHED = 4_000_000


@dataclass(eq=False)
class CompiledFormula:
    """A compiled formula, which serves all copies of it."""

    run: Callable[[Calculation], Result]
    reads: list[tuple[Sheet, Edges]]
    """The ranges that its text names, each once."""
    tree: Node = field(default=Constant(None))
    reaches: bool = False
    """Whether it also reads ranges that it works out, as OFFSET does."""
    opaque: bool = False
    """Whether it might depend on anything at all, as a VBA function might."""
    draws: bool = False
    """Whether it calls @RISK, XLRisk or RAND."""
    statistic: str = ""
    """Any function in it, such as RiskMean, whose saved value is all that we have."""
    is_exported: bool = False
    """Whether it is written in the language of Google Sheets."""
    spills: bool = False


@dataclass(eq=False, slots=True)
class Step:
    """A formula in its cell. `box` is larger than that cell for an array formula."""

    place: Place
    box: Box
    formula: CompiledFormula
    reads: list[Box]
    single: bool
    """Whether it fills only its own cell."""
    catches: int = 0
    """How many errors IFERROR and the like meet with the saved values."""


class PendingError(Exception):
    """These cells must be calculated first."""

    def __init__(self, places: list[Place]) -> None:
        self.places = places


class Calculation:
    """The values of a workbook's cells, and the formula that is being calculated among them.

    This class works with the saved values, and fills in those that are missing.
    """

    def __init__(self, book: Workbook, trials: int = 1) -> None:
        self.book: Workbook = weakref.proxy(book)  # A cycle would keep a live Excel open.
        self.trials, self.simulation = trials, book.simulation
        self.failed: dict[Step, Problem] = {}
        self.stored: set[Step] = set()
        self.vectors: dict[Place, Array] = {}
        self.variables: dict[object, Result] = {}
        self.remembered: dict[object, float] = {}
        self.powers: dict[object, Value] = {}
        self.reached: list[Box] = []
        self.invalid: dict[Place, RiskFunction] = {}
        """The cells with a call whose fixed arguments give no distribution."""
        self.catches: Any = 0
        self.subset: Array | None = None
        """The trials that are being calculated, if not all."""
        self.occurrence = ""
        """While RiskCompound draws a severity, the name of that draw."""
        self.sheet: Sheet
        self.row = self.column = self._groups = self._cached_cells = 0
        self._taken: list[Array] = []
        self._reaching: dict[Step, tuple[Value, Any]] = {}
        self._constant_ranges: dict[tuple[Sheet, int, int, int, int], Range] = {}

    def close(self) -> None:
        """Ranges refer back to their calculation, which would keep it and its trials in memory."""
        for held in self.vectors, self.variables, self.powers, self._constant_ranges:
            held.clear()

    def forget(self) -> None:
        """Drop what was worked out from cells whose values have since been changed."""
        self.remembered.clear()
        self.powers.clear()
        self._reaching.clear()
        self._constant_ranges, self._cached_cells = {}, 0

    def grid(self, sheet: Sheet) -> Array:
        return sheet.saved

    def cell(self, sheet: Sheet, row: int, column: int) -> Value:
        try:
            value: float = self.grid(sheet).item(row, column)
        except IndexError:
            return BLANK
        if value == value:
            return value
        if (vector := self.vectors.get((sheet, row, column))) is not None:
            return vector if self.subset is None else simplest(vector[self.subset])
        if kind_of(value) == UNKNOWN:
            raise PendingError([(sheet, row, column)])
        return value

    def range(self, sheet: Sheet, top: int, left: int, bottom: int, right: int) -> Range:
        found = self._constant_ranges.get((sheet, top, left, bottom, right))
        if found and found.grid.shape == self.shape(found):
            return found
        return Range(self, sheet, top, left, bottom, right)

    def reach(self, found: Range) -> Range:
        """Note a range that the formula worked out for itself."""
        self.reached.append(found.box)
        return found

    def shape(self, found: Range) -> tuple[int, int]:
        """Whole columns and rows are read only to just beyond the cells in use."""
        height, width = found.height, found.width
        if height >= _WHOLE_COLUMN or width == LAST_COLUMN:
            rows, columns = self.book.extent
            height = min(height, rows) if height >= _WHOLE_COLUMN else height
            width = min(width, columns) if width == LAST_COLUMN else width
        return height, width

    def read(self, found: Range) -> tuple[Array, int]:
        """A range's grid, and the highest kind in it."""
        height, width = self.shape(found)
        top, left = found.top, found.left
        grid = self.grid(found.sheet)[top : top + height, left : left + width]
        if grid.shape != (height, width):
            reserve(height * width, 1)
            grid, inside = np.full((height, width), BLANK), grid
            grid[: inside.shape[0], : inside.shape[1]] = inside
        if (highest := highest_kind(grid)) == UNKNOWN:
            raise PendingError(found.box.places(kinds(grid) == UNKNOWN))
        if highest < VECTOR:
            self._cached_cells += grid.size + 100
            if self._cached_cells > _MOST_CELLS_CACHED:
                self._constant_ranges, self._cached_cells = {}, 0
            self._constant_ranges[found.sheet, top, left, found.bottom, found.right] = found
        return grid, highest

    def branch(self, run: Callable[[Calculation], Result], trials: Array) -> Result:
        """Calculate, for all trials, a branch that only these take."""
        self._taken.append(trials)
        try:
            return run(self)
        finally:
            self._taken.pop()

    def catch(self, errors: Any) -> None:
        """Note where a function such as IFERROR has met an error."""
        if np.any(errors):
            masks = [mask for mask in self._taken if mask.ndim == 1]
            errors = reduce(np.logical_and, masks, errors)
            counts = errors.sum((0, 1)) if np.ndim(errors) == 3 else errors
            self.catches = self.catches + simplest(np.asarray(counts, float))

    def draw(self, index: int, distribution: RiskDistribution) -> Value:
        """The value of a call of @RISK or its like, by its place among the cell's calls."""
        return distribution.static

    def is_given(self, place: Place) -> bool:
        """Whether a cell's values were put in place of its formula."""
        return False

    def settle(self, places: Iterable[Place]) -> None:
        """Calculate cells, and first those that they turn out to need. It does not recurse."""
        stack, waiting = list(places), set[Step]()
        while stack:
            step = self.book.step(stack[-1])
            if self.is_pending(stack[-1]) and step not in self.failed:
                waiting.add(step)
                if needed := self.attempt(step, waiting):
                    stack += reversed(needed)
                    continue
            waiting.discard(step)
            stack.pop()

    def patiently(self, place: Place, run: Callable[[Calculation], Any]) -> Any:
        """Run code in a cell, once the cells that it needs have been calculated."""
        while True:
            self.sheet, self.row, self.column = place
            try:
                return run(self)
            except PendingError as pending:
                self.settle(pending.places)
                for needed in filter(self.is_pending, pending.places):
                    problem = self.failed[self.book.step(needed)]
                    cause = f"It needs {problem.where}, which has no saved value. {problem.cause}"
                    raise UnsupportedError(cause, problem.remedy) from None

    def recalculated(self, step: Step) -> Value:
        """A step's value, which is not stored. The ranges that it works out join its `reads`."""
        if step in self._reaching:  # Each search needs those ranges, and the check its value.
            known, self.catches = self._reaching[step]
            return known
        value: Value = self.patiently(step.place, lambda _: self.evaluate(step))
        if step.formula.reaches:
            step.reads += [box for box in dict.fromkeys(self.reached) if box not in step.reads]
            self._reaching[step] = value, self.catches
        return value

    def is_pending(self, place: Place) -> bool:
        sheet, row, column = place
        return kind_of(self.grid(sheet).item(row, column)) == UNKNOWN

    def attempt(self, step: Step, waiting: set[Step]) -> list[Place]:
        """Calculate a step, or fail it, or give the cells that it is waiting for."""
        try:
            self.calculate(step)
        except UnsupportedError as error:
            self.failed[step] = Problem(area_of(step.place), error.cause, error.remedy)
        except PendingError as pending:
            for place in pending.places:
                if (other := self.book.step(place)) in self.failed:
                    self.failed[step] = self.failed[other]
                    return []
                if other in waiting:
                    self.failed[step] = _circular(step, place)
                    return []
            return pending.places
        return []

    def calculate(self, step: Step) -> None:
        value = self.evaluate(step)
        step.catches = int(self.catches)
        self.grid(step.box.sheet)[step.box.slices] = as_array(value)[:, :, 0]
        self.stored.add(step)

    def evaluate(self, step: Step) -> Value:
        """A step's value, in the shape of its cells."""
        self.sheet, self.row, self.column = step.place
        self.catches, self.reached = 0, []
        try:
            result = step.formula.run(self)
            if type(result) is float and result == result and step.single:
                return result
            return self.fitted(step, result)  # type: ignore[no-any-return]
        except DivergenceError as divergence:
            labels = divergence.labels
        except RecursionError:  # Each case of IFS that splits the trials is a level too.
            raise too_deep() from None
        return self._in_groups(step, labels)

    def fitted(self, step: Step, result: Result) -> Any:
        return _fitted(step, result if type(result) is float else value_of(result))

    def _in_groups(self, step: Step, labels: Array) -> Value:
        order = np.argsort(labels, kind="stable")
        groups = np.split(order, np.flatnonzero(labels[order][1:] != labels[order][:-1]) + 1)
        self._groups += len(groups)
        if self._groups > MOST_GROUPS:
            raise UnsupportedError(
                "This formula must be calculated for few trials at a time, and such formulas have "
                f"passed the limit of {MOST_GROUPS:,} calculations.",
                "Use fewer trials, narrow its ranges, or round the uncertain values that it uses.",
            )
        result = np.empty((*step.box.shape, len(labels)))
        catches, reached, needed = np.zeros(len(labels), int), list[Box](), list[Place]()
        outer = self.subset
        for group in groups:
            self.subset = group if outer is None else outer[group]
            try:
                result[:, :, group] = self.evaluate(step)
                catches[group] = self.catches
            except PendingError as pending:
                needed += pending.places
            finally:
                self.subset = outer
            reached += self.reached
        if needed:
            raise PendingError(list(dict.fromkeys(needed)))
        self.catches, self.reached = catches, reached
        return simplest(result)


def _fitted(step: Step, value: Value) -> Value:
    """A value in the shape of the step's cells.

    A vector keeps its blanks until it is stored, when it is searched anyway.
    """
    if not step.single or (isinstance(value, np.ndarray) and value.ndim == 3):
        height, width = shape = step.box.shape
        array = as_array(value)
        # An error in place of a spill empties its other cells, so that is a change of size too.
        if step.formula.spills and array.shape[:2] != shape:
            raise UnsupportedError(
                f"The formula's spill can be {array.shape[0]} by {array.shape[1]} cells, where "
                f"the workbook has {height} by {width}.",
                "Give it a fixed size, with zeros in the cells that are not needed.",
            )
        array = padded(array, height, width)
        value = simplest(np.broadcast_to(array, (height, width, array.shape[2])))
    if type(value) is float:
        return 0.0 if value != value and kind_of(value) == EMPTY else value
    return boxed(value) if step.single else without_blanks(boxed(value))


def _circular(step: Step, needed: Place) -> Problem:
    through = "" if needed == step.place else f", through {area_of(needed)}"
    return Problem(
        area_of(step.place),
        f"This formula depends on its own result{through}.",
        "Remove the circular reference, for example by solving for the value with algebra.",
    )

"""Finds the cells that rest on a draw, and gives them their point values.

What such a cell has saved is one draw, or an error where its add-in was missing. It is no fact.
"""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from cmmc_xl.cells.addresses import Area
from cmmc_xl.engine.ranges.at_risk_names import EXCEL
from cmmc_xl.formulas.calculation import Step
from cmmc_xl.formulas.checking import agree
from cmmc_xl.formulas.compiler import Compiler
from cmmc_xl.formulas.risk_syntax import draws_in
from cmmc_xl.formulas.sheet import Box, Place, Sheet
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call
from cmmc_xl.formulas.values import ERROR, Array, as_array, kinds
from cmmc_xl.formulas.workbook import Workbook

_FIXED, _RANDOM, _UNSEEN = range(3)


def _has_a_call(step: Step) -> bool:
    """Whether the formula itself draws. RiskOutput alone does not."""
    return step.formula.draws and bool(draws_in(step.formula.tree))


def _calls_rand(step: Step) -> bool:
    return step.formula.draws and any(call.name in EXCEL for call in draws_in(step.formula.tree))


class Randomness:
    """A formula is random if it has a call that draws, or reads a random cell."""

    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._marks: dict[Sheet, Array] = {}
        self._settled: set[Box] = set()
        self._has_any = False

    def settle(self, places: Iterable[Place]) -> None:
        """Put these cells, and all that they read, at their point values. It does not recurse."""
        boxes = [Box(*place, *place[1:]) for place in places]
        with self._book.calculating():
            stack = [self._marked(boxes, _UNSEEN)]
            while stack:
                if (step := next(stack[-1], None)) is None:
                    stack.pop()
                else:
                    stack.append(self._visit(step))

    def is_random(self, place: Place) -> bool:
        """For a cell that has been settled."""
        return any(self._marked([Box(*place, *place[1:])], _RANDOM))

    def shows_a_draw(self, cell: Area) -> bool:
        """Whether a settled cell may show other than its point value, as any with RAND may."""
        place = self._book.place(cell)
        if not self.is_random(place):
            return False
        differs = self._book.shown_value(cell) != self._book.value(cell)
        return differs or any(map(_calls_rand, self.draws([place])))

    def behind(self, places: Iterable[Place], stops: Collection[Place] = ()) -> list[Step]:
        """The random formulas in and behind these cells, other than by way of `stops`."""
        cells = [*places]
        self.settle(cells)
        boxes = [Box(*place, *place[1:]) for place in cells]
        found = dict.fromkeys(self._marked(boxes, _RANDOM))
        waiting, seen = [*found], set(boxes)
        while waiting:
            reads = [box for box in waiting.pop().reads if box not in seen]
            seen.update(reads)
            for step in self._marked(reads, _RANDOM):
                if step not in found and step.place not in stops:
                    found[step] = None
                    waiting.append(step)
        return [*found]

    def draws(self, places: Iterable[Place], stops: Collection[Place] = ()) -> list[Step]:
        """Those of them that have a call of their own."""
        return [*filter(_has_a_call, self.behind(places, stops))]

    def arguments(self, places: Iterable[Place]) -> set[Place]:
        """The fixed cells that the calls behind these take their arguments from."""
        boxes = [box for step in self.draws(places) for box in self._arguments(step)]
        return self._fixed_behind(boxes, is_by_hand=False)

    def parameters(self, places: Collection[Place]) -> set[Place]:
        """Those, and the cells with which formulas make a distribution out of RAND."""
        boxes = [box for step in self.behind(places) if self._uses_rand(step) for box in step.reads]
        return self.arguments(places) | self._fixed_behind(boxes, is_by_hand=True)

    def _arguments(self, step: Step) -> list[Box]:
        found: list[Box] = []
        for call in draws_in(step.formula.tree):
            with self._book.calculating(), suppress(UnsupportedError):
                reads = Compiler(self._book, step.place, True).formula(call).reads
                found += (Box(sheet, *at(*step.place[1:])) for sheet, at in reads)
        return found

    def _uses_rand(self, step: Step) -> bool:
        """RAND may have a cell of its own."""
        if _calls_rand(step):
            return True
        trees = (each.formula.tree for each in self._marked(step.reads, _RANDOM))
        return any(isinstance(tree, Call) and tree.name == "RAND" for tree in trees)

    def _fixed_behind(self, boxes: Sequence[Box], is_by_hand: bool) -> set[Place]:
        """A formula with RAND may add up other rows too, so only its ranges within a row count."""
        found: set[Place] = set()
        waiting, seen = [*boxes], set[Box]()
        while waiting:
            box = waiting.pop().in_use
            if box is None or box in seen or (is_by_hand and box.top < box.bottom):
                continue
            seen.add(box)
            found.update(box.places(~box.sheet.has_formula[box.slices]))
            for step in self._marked([box], _FIXED):
                found.add(step.place)
                waiting += step.reads
        return found

    def _grid(self, sheet: Sheet) -> Array:
        """Each formula's mark, and -1 for other cells."""
        if sheet not in self._marks:
            self._marks[sheet] = np.where(sheet.has_formula, np.int8(_UNSEEN), np.int8(-1))
        return self._marks[sheet]

    def _marked(self, boxes: Iterable[Box], mark: int) -> Iterator[Step]:
        """The formulas that still have this mark when their turn comes."""
        for box in boxes:
            marks = self._grid(box.sheet)
            if box.is_cell:
                places = [box[:3]] if box.sheet.is_formula(box.top, box.left) else []
            else:
                places = box.places(marks[box.slices] == mark)
            for place in places:
                if marks.item(place[1:]) == mark:
                    yield self._book.step(place)

    def _visit(self, step: Step) -> Iterator[Step]:
        """Gives the precedents to visit first. A formula in a cycle sees the others as fixed."""
        marks = self._grid(step.box.sheet)
        marks[step.box.slices] = _FIXED
        if boxes := [box for box in step.reads if box not in self._settled]:
            yield from self._marked(boxes, _UNSEEN)
            self._settled.update(boxes)
        if step.formula.reaches and self._point_value(step) is not None:
            step.reads += [box for box in self._book.saved.reached if box not in step.reads]
            step.has_reached = not self._has_any  # A point value may yet move them.
            yield from self._marked(step.reads, _UNSEEN)
        if _has_a_call(step) or (self._has_any and any(self._marked(step.reads, _RANDOM))):
            self._has_any = True
            marks[step.box.slices] = _RANDOM
            self._take_point_value(step)

    def _point_value(self, step: Step) -> Array | None:
        saved = self._book.saved
        with suppress(UnsupportedError):
            return as_array(saved.patiently(step.place, lambda _: saved.evaluate(step)))[:, :, 0]
        return None

    def _take_point_value(self, step: Step) -> None:
        """A formula that is at fault keeps its saved value, so that the run can name its cause."""
        saved = self._book.saved
        if saved.is_pending(step.place):
            saved.settle([step.place])
            return
        point = self._point_value(step)
        if point is None or agree(point, step.box.sheet.saved[step.box.slices]).all():
            return
        if step.place not in saved.invalid or not (kinds(point) == ERROR).any():
            self._book.overwrite(step.box, point)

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
from cmmc_xl.formulas.marks import CellMarks, depth_first
from cmmc_xl.formulas.risk_syntax import draws_in
from cmmc_xl.formulas.sheet import Box, Place
from cmmc_xl.formulas.signals import UnsupportedError
from cmmc_xl.formulas.syntax import Call
from cmmc_xl.formulas.values import ERROR, as_array, kinds
from cmmc_xl.formulas.workbook import Workbook

_FIXED, _RANDOM, _UNSEEN = range(1, 4)


def _has_a_call(step: Step) -> bool:
    """Whether the formula itself draws. RiskOutput alone does not."""
    return step.formula.draws and bool(draws_in(step.formula.tree))


def _calls_rand(step: Step) -> bool:
    return step.formula.draws and any(call.name in EXCEL for call in draws_in(step.formula.tree))


class Randomness:
    """A formula is random if it has a call that draws, or reads a random cell."""

    def __init__(self, book: Workbook) -> None:
        self._book = book
        self._marks = CellMarks(book, lambda sheet: sheet.has_formula * np.int8(_UNSEEN))
        self._settled: set[Box] = set()
        self._has_any = False

    def settle(self, places: Iterable[Place]) -> None:
        """Put these cells, and all that they read, at their point values. It does not recurse."""
        boxes = [Box(*place, *place[1:]) for place in places]
        with self._book.calculating():
            depth_first(self._marks.steps(boxes, _UNSEEN), self._visit)

    def is_random(self, place: Place) -> bool:
        """For a cell that has been settled."""
        return any(self._marks.steps([Box(*place, *place[1:])], _RANDOM))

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
        found = dict.fromkeys(self._marks.steps(boxes, _RANDOM))
        waiting, seen = [*found], set(boxes)
        while waiting:
            reads = [box for box in waiting.pop().reads if box not in seen]
            seen.update(reads)
            for step in self._marks.steps(reads, _RANDOM):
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
        trees = (each.formula.tree for each in self._marks.steps(step.reads, _RANDOM))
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
            for step in self._marks.steps([box], _FIXED):
                found.add(step.place)
                waiting += step.reads
        return found

    def _visit(self, step: Step) -> Iterator[Step]:
        """Gives the precedents to visit first. A formula in a cycle sees the others as fixed."""
        self._marks.put(step, _FIXED)
        known = len(step.reads)
        if boxes := [box for box in step.reads if box not in self._settled]:
            yield from self._marks.steps(boxes, _UNSEEN)
            self._settled.update(boxes)
        if step.formula.reaches:
            with suppress(UnsupportedError):
                self._book.saved.recalculated(step)
            yield from self._marks.steps(step.reads[known:], _UNSEEN)
        if _has_a_call(step) or (self._has_any and any(self._marks.steps(step.reads, _RANDOM))):
            self._has_any = True
            self._marks.put(step, _RANDOM)
            self._take_point_value(step)

    def _take_point_value(self, step: Step) -> None:
        """A formula that is at fault keeps its saved value, so that the run can name its cause."""
        saved = self._book.saved
        if saved.is_pending(step.place):
            saved.settle([step.place])
            return
        try:
            point = as_array(saved.recalculated(step))[:, :, 0]
        except UnsupportedError:
            return
        if agree(point, step.box.sheet.saved[step.box.slices]).all():
            return
        if step.place not in saved.invalid or not (kinds(point) == ERROR).any():
            self._book.overwrite(step.box, point)
